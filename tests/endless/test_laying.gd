# run-with: godot-physics, jolt
extends "res://tests/endless/endless_case.gd"


func test_the_road_is_there_before_the_target_at_any_speed_and_is_freed_behind() -> void:
	var marker := add_marker()
	add_origin(marker)
	add_endless_road(marker)
	await lay_all()
	var first_node_count := road.get_child_count(true)
	var misses := 0
	for step_m: float in [2.0, 30.0, 170.0, -170.0]:
		for tick in 40:
			slide(marker, step_m)
			misses += int(height_over_road_m(marker.global_position) > 1.1)
			await simulate_ticks(1)
			await get_tree().process_frame
	assert_equal(misses, 0, "the ticks with no road")
	await lay_all()
	assert_near(endless.get_distance(), 1100.0, 400.0, "the distance out")
	assert_near(road.get_path_length(), 1500.0, 300.0, "the length that is laid")
	assert_less(road.get_child_count(true), first_node_count + 10, "the pieces")


func test_a_frame_makes_one_mesh_or_one_collider_at_most() -> void:
	var marker := add_marker()
	add_endless_road(marker)
	await lay_all()
	var known := {}
	var kinds_by_frame := []
	for frame in 100:
		var kinds := {}
		for piece in road.get_children(true):
			var part: Object = piece.mesh if piece is MeshInstance3D else piece
			if part.get_instance_id() not in known:
				known[part.get_instance_id()] = true
				kinds[part.get_class()] = kinds.get(part.get_class(), 0) + 1
		if frame > 0 and kinds and kinds not in kinds_by_frame:
			kinds_by_frame.append(kinds)
		slide(marker, 5.0)
		await get_tree().process_frame
	# A collider has a body for the lanes and one for the shoulders.
	assert_equal(kinds_by_frame, [{"ArrayMesh": 1}, {"StaticBody3D": 2}], "what frames made")


func test_a_new_piece_is_announced_once_when_it_is_solid() -> void:
	var marker := add_marker()
	add_endless_road(marker)
	await lay_all()
	await get_tree().process_frame
	var heights_m := []
	var look_at_end := func() -> void:
		var end := road.get_global_pose_at(road.get_path_length() - 5.0)
		heights_m.append(height_over_road_m(end * Vector3(0.3, 1.0, 0.0)))
	road.generated.connect(look_at_end)
	for tick in 96:
		slide(marker, 5.0)
		await simulate_ticks(1)
	await lay_all()
	assert_near(heights_m.size(), 5, 1, "the signals in 480 m, for pieces of 96 m")
	assert_near(heights_m.max(), 1.0, 0.1, "the greatest height over the collider")


func test_a_player_who_turns_round_finds_the_same_road() -> void:
	var marker := add_marker()
	add_endless_road(marker, add_terrain())
	await lay_all()
	var start := marker.position
	var before := road.get_skeleton()
	for step_m: float in [90.0, -90.0]:
		for tick in 40:
			slide(marker, step_m)
			await simulate_ticks(1)
		var is_away := road.get_nearest_point(start).distance_to(start) > 1000.0
		assert_equal(is_away, step_m > 0.0, "whether the start is freed")
	marker.position = start
	await lay_all()
	var after := road.get_skeleton()
	assert_greater(before.size(), 300, "the cross-sections")
	assert_true(before.all(func(pose): return pose in after), "each is where it was")


func test_a_car_starts_on_the_road_and_jumps_to_4900_km() -> void:
	var car := add_car()
	var origin := add_origin(car)
	add_endless_road(car, add_terrain())
	await simulate_seconds(0.5)
	_assert_stands_in_its_lane(car)
	var promised := endless.get_true_position_at(FAR_M)
	endless.jump_to(FAR_M)
	assert_less(height_over_road_m(car.global_position), 1.0, "the road, in the same tick")
	assert_near(endless.get_distance(), FAR_M, 10.0, "the distance out")
	var middle := origin.to_scene(promised[0], promised[1], promised[2])
	assert_near(road.get_nearest_point(middle), middle, 0.001, "the promised place")
	assert_near(endless.get_global_pose_at(FAR_M).origin, middle, 0.001, "its pose")
	car.brake = 1.0
	await simulate_seconds(0.5)
	_assert_stands_in_its_lane(car)


func test_the_road_is_the_same_with_a_floating_origin() -> void:
	var marker := add_marker()
	add_endless_road(marker, add_terrain())
	road.transform = Transform3D(Basis(Vector3.UP, 2.0), Vector3(300.1, 20.0, -70.7))
	var without := [endless.get_true_position_at(5000.0), endless.get_true_position_at(-FAR_M)]
	add_origin(marker)
	for distance_m: float in [FAR_M, -3e6, 0.0]:
		endless.jump_to(distance_m)
		await simulate_ticks(3)
		assert_near(height_over_road_m(marker.global_position), 1.0, 0.1, "the height over it")
		var with := [endless.get_true_position_at(5000.0), endless.get_true_position_at(-FAR_M)]
		assert_equal(with, without, "two places")


func test_a_turned_road_heads_its_own_way_and_keeps_to_the_ground() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_PLAINS)
	var uncut := add_terrain(QuadTreeTerrainSettings.LAND_PLAINS)
	add_endless_road(add_marker(), terrain)
	road.transform = Transform3D(Basis(Vector3.UP, PI / 2.0), Vector3(1000.0, 500.0, 0.0))
	for distance_m: float in [20_000.0, 20_700.0, 21_400.0]:
		var place := endless.get_true_position_at(distance_m)
		assert_near(place[0], distance_m + 1000.0, 7.0, "its X")
		assert_near(place[1], uncut.get_height(place[0], place[2]), 3.0, "its height")


func test_the_road_ends_at_the_edge_of_the_world() -> void:
	var marker := add_marker()
	add_origin(marker)
	add_endless_road(marker, add_terrain(QuadTreeTerrainSettings.LAND_FLAT))
	endless.jump_to(1e9)
	await lay_all()
	assert_near(endless.get_distance(), 5e6 - 80.0, 70.0, "the distance out")
	var end := road.get_global_pose_at(road.get_path_length()).origin
	assert_less(end.distance_to(marker.global_position), 100.0, "the road that is left")


func test_with_no_target_it_follows_the_camera_and_leaves_it_alone() -> void:
	var camera := add_camera(Vector3(0.0, 300.0, 9000.0))
	add_endless_road(null)
	await lay_all()
	assert_equal(camera.position, Vector3(0.0, 300.0, 9000.0), "the camera")
	assert_near(road.get_nearest_point(camera.position).z, 9000.0, 1000.0, "the road's Z")


func test_the_road_gives_the_width_and_has_its_own_path_back() -> void:
	var marker := add_marker()
	add_endless_road(marker)
	assert_equal(road.get_width_at(50.0), 6.5, "the width")
	road.width = 9.0
	await simulate_ticks(2)
	assert_equal(road.get_width_at(50.0), 9.0, "the new width")
	endless.free()
	assert_near(road.get_path_length(), 100.0, 1e-6, "its own length")
	assert_equal(road.get_skeleton().size(), 13, "its own cross-sections")


func _assert_stands_in_its_lane(car: RaycastVehicle) -> void:
	var place := car.global_position
	var ahead := road.get_global_pose_at(road.get_nearest_distance(place)).basis.z
	assert_near(height_over_road_m(place), car.get_ride_height(), 0.05, "the car's height")
	assert_near(road.get_sideways_offset(place), -6.5 / 4.0, 0.1, "its lane")
	assert_near(-car.global_basis.z, ahead, 0.05, "its heading")
	assert_less(car.linear_velocity.length(), 0.7, "its speed")
