# run-with: rendered-editor
# timeout-s: 600
@tool
extends "../road/editor_case.gd"


func test_a_button_adds_a_junction_in_one_step_which_is_picked_saved_and_follows() -> void:
	await open_level()
	var major := add_road({length = 60.0, position = Vector3(0, 0, -30)})
	var side := add_road({length = 40.0, rotation_degrees = Vector3(0, 90, 0)})
	await select(side)
	await one_step(click_button.bind("Add Junctions"))
	var junction: RoadGeneratorJunction = side.get_child(0)
	assert_equal(junction.roads, [major, side])
	assert_false("Mesh" in saved() or "Shape" in saved(), "whether the scene holds a mesh")
	await look_at_place(Vector3.ZERO, 40.0)
	EditorInterface.get_selection().clear()
	await click(Vector3(-1, 0, 2))
	assert_equal(selected(), [junction], "what a click picks")
	side.position.z = 12.0
	await frames(2)
	assert_near(junction.get_arm_global_pose(0).origin.z, 12.0 + 3.0 + 6.0, 0.06, "a mouth")

	EditorInterface.save_scene_as(level.scene_file_path, false)
	EditorInterface.reload_scene_from_path(level.scene_file_path)
	await frames(4)
	var root := EditorInterface.get_edited_scene_root()
	junction = root.get_child(1).get_child(0)
	assert_equal(junction.get_arm_count(), 3, "the arms after a reload")
	root.get_child(0).position.y = 30.0
	assert_contains(junction.get_setup_warnings()[0], "does not meet the other roads")
