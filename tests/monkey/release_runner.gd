extends Node
## Runs a suite as a game's main scene, which is all that a release template will run.


func _ready() -> void:
	await get_tree().process_frame
	var tree := get_tree()
	# It must outlast a change of scene.
	tree.current_scene = null
	await preload("../framework/runner.gd").run_suite(tree.root)
	tree.quit()
