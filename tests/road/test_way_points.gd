# run-with: godot-physics, jolt
extends "road_case.gd"
## Roads through way points.


func test_children_are_collected_only_when_asked_and_may_be_curved_and_closed() -> void:
	var road := add_road({segments = 2})
	var points := [add_way_point(road, Vector3.ZERO), add_way_point(road, Vector3(10, 0, 10), 90.0)]
	road.add_child(Node3D.new())
	assert_equal(road.get_active_way_points(), [], "the way points while off")
	road.auto_collect = true
	assert_equal(road.get_active_way_points(), points, "the way points")
	assert_near(road.get_skeleton()[1].origin, Vector3(5, 0, 5), 1e-5, "the chord's middle")
	road.use_curve = true
	assert_near(road.get_skeleton()[1].origin, Vector3(2.928932, 0, 7.071068), 1e-5, "the arc's")
	add_way_point(road, Vector3(20, 0, 0), 180.0)
	add_way_point(road, Vector3(10, 0, -10), 270.0)
	road.closed_path = true
	road.segments = 64
	assert_near(road.get_path_length(), TAU * 10.0, 0.01, "the lap")


func test_the_road_follows_each_kind_of_edit_by_the_next_frame() -> void:
	var road := add_road_through([Vector3.ZERO, Vector3(0, 0, 20), Vector3(0, 0, 40)])
	var last: RoadGeneratorWayPoint = road.get_child(2)
	last.position.y = 4.0
	last.scale.x = 20.0
	await simulate_ticks(2)
	assert_near(ground_at(Vector3(6, 2, 30)).y, 2.0, 0.01, "the raised, wider end")
	last.rotation_degrees.z = 20.0
	assert_near(road.get_end_pose().basis.get_euler().z, deg_to_rad(20.0), 1e-6, "the roll")
	last.starts_section = true
	await simulate_ticks(2)
	assert_true(cast_down(Vector3(0, 2, 30)).is_empty(), "there is a gap")
	last.free()
	road.move_child(road.get_child(0), 1)
	assert_near(road.get_end_pose().origin, Vector3.ZERO, 0.0, "the end once reordered")


func test_listed_way_points_may_be_anywhere_and_be_carried() -> void:
	var road := add_road({position = Vector3(100, 0, 0)})
	var carrier := Node3D.new()
	add_child(carrier)
	road.way_points.append(add_way_point(self, Vector3.ZERO))
	road.way_points.append(add_way_point(carrier, Vector3(0, 0, 20)))
	for step: float in [1.0, 2.0]:
		await simulate_ticks(3)
		carrier.position.z = 30.0 * step
		await simulate_ticks(3)
		assert_near(road.get_path_length(), 20.0 + 30.0 * step, 1e-4, "the length")
	road.position.x = 50.0
	await simulate_ticks(3)
	assert_near(ground_at(Vector3(1, 0, 79)), Vector3(1, 0, 79), 1e-3, "the road, which stays")


func test_moving_one_way_point_of_1400_rebuilds_two_pieces_at_most() -> void:
	var road := add_road_through(circle(1100.0, 1400), {closed_path = true})
	var meshes := pieces_of(road).map(func(piece: MeshInstance3D) -> Mesh: return piece.mesh)
	var bodies := bodies_of(road)
	var point: Node3D = road.get_child(704)
	point.position.y = 0.3
	await simulate_ticks(2)
	var new_meshes := pieces_of(road).filter(
		func(piece: Node) -> bool: return piece.mesh not in meshes
	)
	var new_bodies := bodies_of(road).filter(func(body: Node) -> bool: return body not in bodies)
	assert_equal([meshes.size(), new_meshes.size(), new_bodies.size()], [175, 2, 2])
	assert_equal(bodies_of(road).size(), 175, "the bodies")
	assert_near(ground_at(point.position), point.position, 2e-3, "the bump")


func test_a_road_laid_ahead_and_freed_behind_keeps_its_middle() -> void:
	var places := range(41).map(func(index: int) -> Vector3: return Vector3(0, 0, 20 * index))
	var road := add_road_through(places)
	var middle: Object = cast_down(Vector3(0, 0, 400)).collider
	for index in 8:
		road.get_child(0).free()
		add_way_point(road, Vector3(0, 0, 820 + 20 * index))
	await simulate_ticks(2)
	assert_equal(cast_down(Vector3(0, 0, 400)).collider, middle, "the body in the middle")
	assert_true(cast_down(Vector3(0, 0, 150)).is_empty(), "the old start is gone")
	assert_false(cast_down(Vector3(0, 0, 950)).is_empty(), "a miss on the new end")
	assert_equal(pieces_of(road).size(), 5, "the pieces")


func test_rays_never_miss_a_lap_beside_its_seams_or_between_them() -> void:
	var road := add_road_through(circle(700.0, 60), {closed_path = true, segments = 3})
	var worst_m := 0.0
	# Godot's rays can slip through the very edge that two triangles of one shape share.
	for pose in road.get_skeleton():
		for offset: Vector3 in [Vector3(-3, 0, -5e-4), Vector3(1, 0, 5e-4), Vector3(2, 0, -7)]:
			worst_m = maxf(worst_m, absf(ground_at(pose * offset).y))
	assert_less(worst_m, 1e-3, "the worst height")


func test_a_saved_road_gives_the_same_vertices() -> void:
	var road := add_road_through(circle(60.0, 11), {closed_path = true, segments = 3})
	road.get_child(3).rotation_degrees.z = 12.3
	road.get_child(5).starts_section = true
	road.generate()
	for is_listed: bool in [false, true]:
		if is_listed:
			road.way_points.assign(road.get_active_way_points())
			# Godot's `duplicate` loses track of a node that has an automatic name.
			for point in road.way_points:
				point.name = "Point%d" % point.get_index()
			road.auto_collect = false
		var copy: RoadGenerator = reloaded(road)
		add_child(copy)
		var fresh: RoadGenerator = road.duplicate()
		add_child(fresh)
		assert_true(arrays_of(copy) == arrays_of(fresh), "the copies have the same vertices")
		assert_equal(largest_gap(corners_of(copy).slice(0, 300), corners_of(road)), 0.0, "the gap")
		assert_false("sub_resource" in FileAccess.get_file_as_string("user://road.tscn"), "a mesh")


func test_a_way_point_5000_km_from_its_road_keeps_its_place_through_a_save_and_shifts() -> void:
	var origin := FloatingOrigin.new()
	origin.enabled = false
	add_child(origin)
	var draft := new_road({auto_collect = true, position = Vector3(0.3, 0.01, 0)})
	draft.rotation_degrees.y = 90.0
	for z_m: float in [0.0, 20.0, 5e6 + 0.123, 5e6 + 20.123]:
		var point := add_way_point(draft, Vector3.ZERO)
		point.precise_position = [0.0, 0.0, z_m]
		point.starts_section = z_m == 5e6 + 0.123
	var road: RoadGenerator = reloaded(draft)
	draft.free()
	add_child(road)
	# The turn is as a 32-bit basis holds it, which is not quite a right angle.
	var heading := road.basis.z
	var start_m := [0.3 + heading.x * (5e6 + 0.123), 0.01, heading.z * (5e6 + 0.123)]
	for trip in 2:
		origin.shift_to(5e6 - 100.0 * trip, 0.0, 0.0)
		await simulate_ticks(3)
		var start := origin.to_scene(start_m[0], start_m[1], start_m[2])
		assert_near(road.get_global_pose_at(20.0).origin, start, 1e-4, "the far section's start")
		assert_near(ground_at(start + Vector3.RIGHT * 0.002).y, 0.01, 1e-3, "just inside it")
		assert_true(cast_down(start + Vector3.LEFT * 0.002).is_empty(), "a miss just outside it")
		assert_near(road.get_nearest_distance(start + Vector3(7.001, 0, 1)), 27.001, 1e-4)
		assert_less(largest_gap([start + Vector3.BACK * 4.0], corners_of(road)), 3e-4, "the mesh")
		origin.shift_to(0.0, 0.0, 0.0)
		await simulate_ticks(3)
		assert_near(ground_at(Vector3(1, 0, 1)).y, 0.01, 1e-3, "the near section")


func test_far_pieces_move_with_their_road() -> void:
	var road := add_road({length = 4000.0})
	road.position.y = 7.0
	await simulate_ticks(3)
	assert_near(ground_at(Vector3(0, 7, 3900)).y, 7.0, 2e-3, "the far end")


func test_unusable_way_points_are_named() -> void:
	expect_logged("needs two or more way points")
	var road := add_road_through([Vector3.ZERO])
	add_way_point(road, Vector3(0, 0, 20))
	var third := add_way_point(road, Vector3(0, 0, 20))
	expect_logged("Way point 2 is in the same place")
	await simulate_ticks(2)
	third.position.z = 30.0
	third.scale.x = -1.0
	expect_logged("Way point 2 is left out")
	await simulate_ticks(2)
	road.way_points.assign(road.get_children())
	road.auto_collect = false
	await simulate_ticks(2)
	expect_logged("Entry 2 of `way_points` is empty or was freed")
	third.free()
	await simulate_ticks(2)
	assert_near(road.get_path_length(), 20.0, 1e-6, "the road that is left")
	assert_equal(road.get_setup_warnings().size(), 1, "the warnings")
	expect_logged("`precise_position.size()` is 1")
	road.get_child(0).precise_position = [1.0]


func test_a_way_point_at_nan_is_left_out_until_it_is_mended() -> void:
	var road := new_road({auto_collect = true})
	for z_m: float in [0.0, 10.0, NAN]:
		add_way_point(road, Vector3(0, 0, z_m))
	expect_logged("Way point 2 is left out")
	add_child(road)
	assert_near(road.get_path_length(), 10.0, 1e-6)
	road.get_child(2).position = Vector3(0, 0, 25)
	assert_near(road.get_path_length(), 25.0, 1e-6)


func test_a_way_point_made_top_level_stays_when_its_road_moves() -> void:
	var road := add_road_through([Vector3.ZERO, Vector3(0, 0, 40)])
	road.get_child(1).top_level = true
	await simulate_ticks(2)
	road.position.x = 10.0
	await simulate_ticks(2)
	assert_near(road.get_global_pose_at(99.0).origin, Vector3(0, 0, 40), 1e-4, "the end")


func test_a_clone_leaves_out_a_listed_way_point_that_was_freed() -> void:
	var road := new_road()
	for index in 3:
		road.way_points.append(add_way_point(road, Vector3(0, 0, 20 * index)))
	add_child(road)
	expect_logged("Entry 2 of `way_points`")
	road.get_child(2).free()
	await simulate_ticks(2)
	assert_near(road.clone().get_global_pose_at(99.0).origin, Vector3(0, 0, 40), 1e-4, "its end")
