# run-with: editor
@tool
extends "res://tests/endless/endless_case.gd"


func test_it_previews_round_the_editor_camera_and_saves_only_its_settings() -> void:
	var camera := EditorInterface.get_editor_viewport_3d().get_camera_3d()
	var marker := add_marker()
	marker.position = Vector3(500.0, 0.0, 9000.0)
	add_endless_road(marker, null, 42)
	while not endless.is_settled():
		await get_tree().process_frame
	await get_tree().process_frame
	var meshes := road.get_children(true).filter(func(child): return child is MeshInstance3D)
	assert_greater(meshes.size(), 12, "the pieces that are drawn")
	var nearest := road.get_nearest_point(camera.global_position)
	assert_less(nearest.distance_to(camera.global_position), 50.0, "the road's distance")
	assert_equal(marker.position, Vector3(500.0, 0.0, 9000.0), "the target")
	assert_equal(endless.get_setup_warnings().size(), 0, "the warnings")

	endless.target = null
	endless.owner = road
	var scene := PackedScene.new()
	scene.pack(road)
	assert_equal(scene.get_state().get_node_count(), 2, "the nodes that are saved")
	var copy: RoadGenerator = scene.instantiate()
	assert_equal(copy.get_child(0).seed, 42, "the seed")
	assert_equal([copy.way_points.size(), copy.segments], [0, 12], "the road's own path")
	copy.free()
