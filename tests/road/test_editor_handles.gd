# run-with: rendered-editor
# timeout-s: 600
@tool
extends "editor_case.gd"


func test_each_handle_sets_its_property_in_one_step() -> void:
	var road := await _open_with_road()
	await one_step(drag.bind(Vector3(0, 0, 20), Vector3(0, 0, 26)))
	assert_near(road.length, 26.0, 0.02, "the length")
	await one_step(drag.bind(Vector3(-3, 0, 0), Vector3(-4, 0, 0)))
	assert_near(Vector2(road.width, road.end_width), Vector2(8, 8), 0.02, "the widths")
	await one_step(drag.bind(Vector3(4, 0, 26), Vector3(6, 0, 26)))
	assert_near(Vector2(road.width, road.end_width), Vector2(8, 12), 0.03, "the tapered widths")
	await one_step(drag.bind(Vector3(0, 2.6, 26), Vector3(0, 5.6, 26)))
	assert_near(road.end_height, 3.0, 0.02, "the height")


func test_the_bend_handle_swings_the_road_into_an_arc_on_a_turned_node() -> void:
	var road := await _open_with_road(
		{"position": Vector3(3, 1, 0), "rotation": Vector3(0, -0.5, 0)}
	)
	# Half way round a quarter circle of 20 m.
	var radius_m := 40.0 / PI
	var middle := Vector3(1.0 - sqrt(0.5), 0.0, sqrt(0.5)) * radius_m
	await one_step(drag.bind(road.to_global(Vector3(0, 0, 10)), road.to_global(middle)))
	assert_near(road.bend_degrees, Vector3(0, 90, 0), 0.1)
	assert_near(road.get_end_pose().origin, Vector3(radius_m, 0, radius_m), 0.05, "the end")


func test_a_tube_has_radius_handles_and_a_corner_a_size_handle() -> void:
	await open_level()
	var tube := add(RoadGenerator.new(), {"algorithm": RoadGenerator.ALGORITHM_TUBE})
	var corner := add(RoadGenerator.new(), {"algorithm": RoadGenerator.ALGORITHM_CORNER})
	corner.position.x = -3.0
	await look_at_place(Vector3(0, 0, 2), 8.0)
	await select(tube)
	await one_step(drag.bind(Vector3(0.5, 0, 4), Vector3(1.5, 0, 4)))
	assert_near(Vector2(tube.radius, tube.end_radius), Vector2(0.5, 1.5), 0.02, "the radii")
	await select(corner)
	await one_step(drag.bind(Vector3(-3, 0, 1), Vector3(-3, 0, 3)))
	assert_near(corner.size, 3.0, 0.02, "the size")


func test_the_mesh_follows_a_drag_and_the_collider_waits_for_its_end() -> void:
	var road := await _open_with_road()
	await pull(Vector3(0, 0, 20), Vector3(0, 0, 26))
	assert_near(_drawn_bounds(road).end.z, 26.0, 0.02, "the length drawn")
	assert_true(_is_solid(Vector3(0.5, 0, 18)), "the old collider is there")
	assert_false(_is_solid(Vector3(0.5, 0, 24)), "the collider has followed")
	await set_button(false)
	assert_true(_is_solid(Vector3(0.5, 0, 24)), "the collider has caught up")
	await select(null)
	await click(Vector3(2, 0, 24))
	assert_equal(selected(), [road], "the selection after a click on its new part")


func test_a_cancelled_drag_and_a_still_click_leave_no_step() -> void:
	await _open_with_road()
	var before := saved()
	await click(Vector3(0, 0, 20))
	await pull(Vector3(0, 0, 10), Vector3(4, 0, 10))
	assert_true(saved() != before, "the road has bent")
	await press_key(KEY_ESCAPE)
	await set_button(false)
	assert_equal(saved(), before)
	assert_equal(step_count(), 0)


func test_a_click_picks_a_road_or_its_way_point() -> void:
	var road := await _open_with_road({"segments": 2})
	await select(null)
	await click(Vector3(2, 0, 15))
	assert_equal(selected(), [road])
	await click(Vector3(9, 0, 24))
	assert_equal(selected(), [], "the selection after a click beside it")
	await select(road)
	await click_button("Create Way Points")
	await select(null)
	await click(Vector3(0, 0.2, 10))
	assert_equal(selected(), [road.get_child(1)])


func test_a_way_point_moves_and_widens_with_the_collider_held() -> void:
	var road := await _open_with_road({"segments": 2})
	await click_button("Create Way Points")
	var point: Node3D = road.get_child(1)
	await select(point)
	await one_step(drag.bind(Vector3(3, 0, 10), Vector3(5, 0, 10)))
	assert_near(point.scale.x, 10.0, 0.02, "its width")
	await pull(Vector3(0, 0, 10), Vector3(6, 0, 11))
	assert_near(_drawn_bounds(road).end.x, 11.0, 0.05, "the edge drawn")
	assert_false(_is_solid(Vector3(9, 0, 11)), "the collider has followed")
	await set_button(false)
	assert_true(_is_solid(Vector3(9, 0, 11)), "the collider has caught up")
	await undo()
	assert_near(point.position, Vector3(0, 0, 10), 1e-6)


func test_a_dragged_end_meets_another_road() -> void:
	var road := await _open_with_road({"length": 12.0})
	var start := Transform3D(Basis(Vector3.UP, 0.7), Vector3(7, 2, 22))
	add_road({"transform": start, "width": 4.0, "length": 8.0})
	await one_step(drag.bind(Vector3(0, 0, 12), start.origin + Vector3(0.3, 0, 0)))
	_assert_same_pose(road.get_end_pose(), start)
	assert_near(road.end_width, 4.0, 1e-4, "the width at the join")

	await undo()
	await click_button("Snap Ends")
	await drag(Vector3(0, 0, 12), start.origin)
	assert_equal(road.bend_degrees, Vector3.ZERO, "the bend with snapping off")
	await click_button("Snap Ends")


func test_a_dragged_way_point_meets_a_corners_open_edge() -> void:
	var road := await _open_with_road({"length": 12.0})
	add(RoadGenerator.new(), {"algorithm": RoadGenerator.ALGORITHM_CORNER, "size": 4.0})
	level.get_child(1).position = Vector3(-8, 0, 18)
	await click_button("Create Way Points")
	await select(road.get_child(1))
	await one_step(drag.bind(Vector3(0, 0, 12), Vector3(-5.7, 0, 20)))
	var edge := Transform3D(Basis(Vector3.UP, -PI / 2.0), Vector3(-6, 0, 20))
	_assert_same_pose(road.get_end_pose(), edge)
	assert_near(road.get_child(1).scale.x, 4.0, 1e-4, "the width at the join")


func test_a_road_moved_with_godots_own_tool_snaps_in_the_same_step() -> void:
	var first := await _open_with_road({"length": 12.0, "bend_degrees": Vector3(0, 40, 0)})
	var end := first.get_end_pose()
	var road := add_road({"position": end.origin + Vector3(-9, 0, 0.2), "length": 8.0})
	await select(road)
	await press_key(KEY_W)
	# The X arrow is 80 pixels long, at any distance.
	var arrow_px := on_screen(road.position + Vector3.RIGHT) - on_screen(road.position)
	var grip := road.position + Vector3.RIGHT * 95.0 / arrow_px.length() * _foreshortening()
	await one_step(drag.bind(grip, grip + Vector3(8.8, 0, 0)))
	_assert_same_pose(road.transform, end)
	await press_key(KEY_Q)


func _open_with_road(properties := {}) -> RoadGenerator:
	await open_level()
	var road := add_road(properties)
	await look_at_place(Vector3(0, 0, 13), 30.0)
	await select(road)
	return road


func _foreshortening() -> float:
	return Vector3.RIGHT.slide(camera.global_basis.z).length()


func _assert_same_pose(actual: Transform3D, expected: Transform3D) -> void:
	assert_near(actual.origin, expected.origin, 1e-4, "the join's place")
	assert_near(actual.basis.z, expected.basis.z, 1e-4, "the join's heading")
	assert_near(actual.basis.y, expected.basis.y, 1e-4, "the join's up")


func _drawn_bounds(road: RoadGenerator) -> AABB:
	var bounds := AABB()
	for piece: MeshInstance3D in road.find_children("*", "MeshInstance3D", true, false):
		bounds = bounds.merge(piece.global_transform * piece.get_aabb())
	return bounds


func _is_solid(place: Vector3) -> bool:
	var ray := PhysicsRayQueryParameters3D.create(place + Vector3.UP, place + Vector3.DOWN * 0.5)
	return not level.get_world_3d().direct_space_state.intersect_ray(ray).is_empty()
