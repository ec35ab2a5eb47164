# run-with: godot-physics, jolt
extends TestCase
## Our nodes in a sub-thread process group, which any ancestor's inspector can ask for.

const SetUps := preload("set_ups.gd")
const Values := preload("values.gd")
const REFUSAL := "does nothing in a sub-thread process group"


func test_a_terrain_says_so_once_and_works_when_moved_out() -> void:
	var terrain := QuadTreeTerrain.new()
	var group := _add_in_group(terrain)
	add_child(Camera3D.new())
	expect_logged(REFUSAL)
	await simulate_ticks(20)
	assert_equal(terrain.get_chunks().size(), 0, "the chunks in the group")
	group.remove_child(terrain)
	add_child(terrain)
	while terrain.get_chunks().is_empty():
		await get_tree().process_frame


func test_every_set_up_survives_it() -> void:
	# It writes the files that the set-ups read.
	Values.new()
	for set_up in SetUps.NAMES:
		var refusals := RefusalCounter.new()
		OS.add_logger(refusals)
		var level := SetUps.new().build(set_up)
		# Godot's own controls log errors there.
		for control in level.find_children("*", "Control", true, false):
			control.free()
		var group := _add_in_group(level)
		await simulate_ticks(3)
		group.free()
		OS.remove_logger(refusals)
		for refusal in refusals.count:
			expect_logged(REFUSAL)


func _add_in_group(node: Node) -> Node:
	var group := Node3D.new()
	group.process_thread_group = Node.PROCESS_THREAD_GROUP_SUB_THREAD
	group.add_child(node)
	add_child(group)
	return group


class RefusalCounter:
	extends Logger

	var count := 0

	func _log_error(_function, _file, _line, code, reason, _notify, _type, _traces) -> void:
		count += int(REFUSAL in code + reason)
