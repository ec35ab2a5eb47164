@tool
extends "job.gd"
## Loads each set-up on a thread, and changes scene or quits while its workers run.


func cases() -> Dictionary:
	var all := {}
	for set_up in SetUps.NAMES:
		all["load %s on a thread" % set_up] = _load_on_threads.bind(set_up)
		all["build %s on a thread" % set_up] = _build_on_thread.bind(set_up)
		if not Engine.is_editor_hint():
			all["change scene from " + set_up] = _change_scene.bind(set_up)
		for frame_count in [0, 2, 12]:
			all["quit %s in frame %d" % [set_up, frame_count]] = _quit.bind(set_up, frame_count)
	return all


func _load_on_threads(set_up: String) -> void:
	await open(set_up)
	await frames(2)
	for round_number in 2:
		stage.add_child(keep(await copy_through_file(level)), true)
		await frames(3)
	await close()


## A loading thread may also make nodes, ask them things and free them.
func _build_on_thread(set_up: String) -> void:
	var build := func() -> Node:
		SetUps.new().build(set_up).free()
		var built := SetUps.new().build(set_up)
		for road in built.find_children("*", "RoadGenerator", true, false):
			road.generate()
		return built
	act("build %s on a thread" % set_up)
	stage.add_child(keep(await on_thread(build)), true)
	await frames(4)
	await close()


func _change_scene(set_up: String) -> void:
	for frame_count in [1, 2, 3, 12]:
		act("change scene, and run %d frames" % frame_count)
		tree.change_scene_to_node(SetUps.new().build(set_up))
		await frames(frame_count)
	tree.unload_current_scene()
	await frames(2)


func _quit(set_up: String, frame_count: int) -> void:
	await close()
	act("build the set-up " + set_up)
	level = SetUps.new().build(set_up)
	tree.root.add_child(level)
	await frames(frame_count)
	for router in level.find_children("*", "RoadGeneratorRouter", true, false):
		router.effort = 10.0
		router.find_route_between(-500.0, -500.0, 500.0, 500.0)
	act("quit")
	printerr("@quit")
	tree.quit()
	# The runner waits two frames after a test, and would leak if they never came.
	for frame in 2:
		tree.emit_signal.call_deferred("process_frame")
