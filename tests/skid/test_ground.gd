# run-with: godot-physics, jolt
extends "res://tests/skid/skid_case.gd"
## Marks on banks, crests, platforms and surfaces.


func test_both_edges_lie_at_the_offset_on_a_bank_whatever_the_car_leans() -> void:
	var bank := Transform3D(Basis(Vector3.BACK, deg_to_rad(25.0)), Vector3.ZERO)
	add_ground(bank, Vector3(100, 4, 100))
	var ribbon := add_ribbon(spawn_sliding(15.0, bank))
	await simulate_seconds(1.2)
	assert_greater(ribbon.get_point_count(), 150, "the points")
	assert_less(worst_height_error_m(ribbon, bank), 0.001, "the worst error")


func test_no_quad_sinks_into_a_crest_of_20_m_radius() -> void:
	var hill := add_ground(Transform3D.IDENTITY, Vector3.ONE)
	hill.position = Vector3.ZERO
	hill.set_meta("backroads_surface", "dirt")
	var faces := PackedVector3Array()
	for step in range(-100, 100):
		for corner in [[-5, 0], [-5, 1], [5, 0], [5, 0], [-5, 1], [5, 1]]:
			faces.append(Vector3(corner[0], 20, 0).rotated(Vector3.LEFT, (step + corner[1]) * 0.01))
	hill.get_child(0).shape = ConcavePolygonShape3D.new()
	hill.get_child(0).shape.set_faces(faces)
	await use_tick_rate(30)
	var start := at(0, 20, 0).rotated(Vector3.RIGHT, 0.3)
	var ribbon := add_ribbon(spawn(make_test_car(), start, 11.0))
	await simulate_seconds(1.1)
	var all_m := corners_m(ribbon)
	var heights_m := range(0, all_m.size(), 4).map(
		func(first: int) -> float:
			var middle_m: Vector3 = (all_m[first] + all_m[first + 3]) / 2.0
			return Vector2(middle_m.y, middle_m.z).length() - 20.0
	)
	assert_greater(ribbon.get_bounds().size.z, 11.0, "the length over the top")
	assert_near(heights_m.min(), 0.02, 0.005, "the lowest middle of a quad")
	assert_near(heights_m.max(), 0.02, 0.005, "the highest")


func test_marks_ride_a_platform_that_moves_and_turns_and_go_when_it_is_freed() -> void:
	for is_synced in [true, false]:
		var deck := AnimatableBody3D.new()
		deck.sync_to_physics = is_synced
		add_box(deck, Transform3D.IDENTITY, Vector3(80, 1, 80))
		var car := spawn_sliding(12.0)
		var ribbon := add_ribbon(car)
		var origin := add_origin(car, 5.0)
		var first_m := Vector3.ZERO
		for tick in 150:
			await simulate_ticks(1)
			var pose := deck.transform.translated(Vector3(0.03, 0.02, 0) * minf(tick / 20.0, 1.0))
			deck.transform = pose.rotated_local(Vector3.UP, 0.002)
			if tick == 20:
				first_m = deck.to_local(corners_m(ribbon)[0])
		await simulate_ticks(2)
		assert_greater(deck.position.y + origin.origin_y, 2.0, "the deck's rise")
		assert_less(origin.origin_z, -3.0, "the origin")
		assert_near(deck.to_local(corners_m(ribbon)[0]), first_m, 0.001, "the first corner")
		assert_less(worst_height_error_m(ribbon, deck.transform, 0.52), 0.001, "the worst error")
		deck.free()
		await simulate_ticks(2)
		assert_equal(ribbon.get_point_count(), 0, "the points without the deck")
		for node: Node in [ribbon, car, origin]:
			node.free()


func test_marks_on_still_ground_outlast_its_collider_unless_it_is_said_to_move() -> void:
	for does_move in [false, true]:
		var ground := add_ground()
		if does_move:
			ground.add_to_group("backroads_moving_ground")
		var car := spawn_sliding(5.0)
		var ribbon := add_ribbon(car)
		await simulate_seconds(1.0)
		ribbon.vehicle = null
		car.free()
		ground.position.y += 3.0
		await simulate_ticks(2)
		assert_near(ribbon.get_bounds().get_center().y, 3.02 if does_move else 0.02, 0.002)
		ground.free()
		await simulate_ticks(2)
		assert_equal(ribbon.get_point_count() == 0, does_move, "whether the marks have gone")


func test_soft_ground_takes_tracks_from_rolling_hard_ground_from_sliding_and_ice_none() -> void:
	var ground := add_surface("tarmac")
	var expected := {dirt = [4, 4], snow = [4, 4], sand = [4, 4], metal = [0, 4], ice = [0, 0]}
	for surface: String in expected:
		ground.set_meta("backroads_surface", surface)
		var counts := []
		for brake in [0.0, 1.0]:
			var car := spawn(make_test_car(), Transform3D.IDENTITY, 10.0)
			car.brake = brake
			var ribbon := add_ribbon(car)
			await simulate_seconds(0.5)
			counts.append(count_marks(ribbon))
			ribbon.free()
			car.free()
		assert_equal(counts, expected[surface], "the marks on " + surface)


func test_a_users_look_goes_by_surface_name_then_by_type_and_null_leaves_none() -> void:
	var mud := RaycastVehicleSurface.from_name("dirt")
	mud.surface_name = &"mud"
	add_surface(mud)
	var car := spawn(make_test_car(), Transform3D.IDENTITY, 10.0)
	var ribbon := add_ribbon(car)
	var wide := SkidMarkRibbonLook.from_name("snow")
	wide.width_scale = 3.0
	var tyre_m := car.get_wheels()[0].width
	ribbon.wheel_indices = [0]
	assert_near(await _new_width_m(ribbon), 1.4 * tyre_m, 0.005, "a rut's width")
	ribbon.looks = {&"dirt": wide}
	assert_near(await _new_width_m(ribbon), 3.0 * tyre_m, 0.005, "the width by type")
	ribbon.looks["mud"] = null
	assert_equal(await _new_width_m(ribbon), 0.0, "the width with no look")
	ribbon.looks.erase("mud")
	mud.takes_marks = false
	assert_equal(await _new_width_m(ribbon), 0.0, "the width where the surface takes none")


func _new_width_m(ribbon: SkidMarkRibbon) -> float:
	ribbon.clear()
	await simulate_seconds(0.3)
	return ribbon.get_bounds().size.x
