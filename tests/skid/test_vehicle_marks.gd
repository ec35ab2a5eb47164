# run-with: godot-physics, jolt
extends "res://tests/skid/skid_case.gd"
## Which vehicles a ribbon follows, and when their tyres mark.


func test_rolling_gentle_driving_and_cornering_inside_the_limit_leave_nothing() -> void:
	add_ground()
	var car := spawn(make_sports_car())
	var ribbon := add_ribbon(car)
	car.throttle = 0.3
	await simulate_seconds(8.0)
	assert_greater(car.speed, 10.0, "the speed reached")
	car.throttle = 0.0
	await simulate_seconds(1.0)
	car.throttle = 0.15
	var hardest_m_s2 := 0.0
	while hardest_m_s2 < 7.0 and car.steering < 1.0:
		car.steering += 0.004
		await simulate_ticks(1)
		hardest_m_s2 = maxf(hardest_m_s2, car.speed * car.angular_velocity.y)
	assert_greater(hardest_m_s2, 7.0, "the cornering reached")
	car.steering = 0.0
	car.throttle = 0.0
	car.brake = 0.3
	await simulate_seconds(2.0)
	assert_equal(ribbon.get_point_count(), 0, "the points")


func test_the_handbrake_lays_two_marks_under_the_rear_tyres_that_lighten_with_speed() -> void:
	add_ground()
	var car := spawn(make_sports_car(), Transform3D.IDENTITY, 20.0)
	var ribbon := add_ribbon(car)
	car.handbrake = 1.0
	await simulate_seconds(8.0)
	var wheel: RaycastVehicleWheel = car.get_node("RearLeft")
	var bounds := ribbon.get_bounds()
	assert_near(bounds.size.z, -car.position.z, 3.0, "the marks' length")
	assert_near(bounds.size.x, wheel.width - 2.0 * wheel.position.x, 0.1, "their span")
	assert_near(bounds.get_center().y, 0.02, 1e-3, "their height")
	assert_equal(count_marks(ribbon), 2, "the marks")
	assert_greater(alphas(ribbon)[200], 0.8, "the darkness at speed")
	assert_less(alphas(ribbon)[-10], 0.5, "the darkness at the end")
	assert_equal(alphas(ribbon)[-1], 0.0, "the darkness of the very end")


func test_the_front_tyres_mark_darker_under_braking_as_the_root_of_their_load() -> void:
	add_ground()
	var car := spawn_sliding(15.0)
	var ribbons := [add_ribbon(car), add_ribbon(car)]
	ribbons[0].wheel_indices = [0]
	ribbons[1].wheel_indices = [2]
	await simulate_seconds(1.1)
	# Braking at g with the mass 0.5 m up moves 0.2 of the weight from 40% behind to 60% in front.
	var ratio: float = alphas(ribbons[0])[-1] / alphas(ribbons[1])[-1]
	assert_near(ratio, sqrt((0.8 / 0.6) / (0.2 / 0.4)), 0.1, "front over rear")
	assert_equal(ribbons.map(count_marks), [1, 1], "the marks")


func test_one_missed_ray_does_not_end_a_mark_but_a_longer_gap_does() -> void:
	add_ground()
	var car := spawn_sliding(25.0)
	var ribbon := add_ribbon(car)
	var wheel := car.get_wheels()[0]
	ribbon.wheel_indices = [0]
	for gap_ticks in [1, 3]:
		await simulate_seconds(0.4)
		wheel.collision_mask = 2
		await simulate_ticks(gap_ticks)
		assert_true(wheel.in_air, "the ray missed")
		wheel.collision_mask = 0
		await simulate_seconds(0.2)
		assert_equal(count_marks(ribbon), 1 if gap_ticks == 1 else 2, "the marks")


func test_no_quad_spans_a_teleport() -> void:
	add_ground()
	var car := spawn_sliding(20.0)
	var ribbon := add_ribbon(car)
	await simulate_seconds(0.7)
	car.teleport(car.transform.translated(Vector3(6, 0, 0)), 20.0)
	await simulate_seconds(0.7)
	assert_greater(ribbon.get_bounds().size.x, 7.0, "the span of both slides")
	assert_less(longest_quad_m(ribbon), 0.5, "the longest quad")


func test_marks_keep_their_place_and_run_on_through_origin_shifts() -> void:
	var ground := add_ground()
	var car := spawn_sliding(28.0)
	var ribbon := add_ribbon(car)
	var origin := add_origin(car, 15.0)
	await simulate_seconds(0.3)
	var first_m := ground.to_local(corners_m(ribbon)[0])
	await simulate_seconds(2.0)
	assert_greater(ground.position.z, 14.0, "the distance shifted")
	assert_less(longest_quad_m(ribbon), 0.5, "the longest quad")
	assert_equal(count_marks(ribbon), 4, "the marks")
	origin.shift_to(4e6, 0.0, -3e6)
	origin.shift_to(0.0, 0.0, 0.0)
	assert_near(ground.to_local(corners_m(ribbon)[0]), first_m, 1e-3, "the first corner")


func test_assigned_added_and_grouped_vehicles_share_one_budget() -> void:
	add_ground()
	var cars := [0, 10, 20, 30].map(func(x_m): return spawn_sliding(20.0, at(x_m, 0, 0)))
	var ribbon := add_ribbon(cars[0])
	ribbon.max_points = 300
	ribbon.vehicle_group = &"racers"
	ribbon.add_vehicle(cars[1])
	for node: Node in [cars[1], cars[2], self]:
		node.add_to_group(&"racers")
	await simulate_seconds(1.0)
	assert_equal(ribbon.get_vehicles(), cars.slice(0, 3), "the vehicles")
	assert_equal(ribbon.get_point_count(), 300, "the points")
	assert_near(ribbon.get_bounds().end.x, 20.85, 0.1, "the right of the third car")
	ribbon.remove_vehicle(cars[1])
	cars[1].remove_from_group(&"racers")
	cars[2].free()
	await simulate_seconds(0.2)
	ribbon.clear()
	await simulate_seconds(0.2)
	assert_near(ribbon.get_bounds().size.x, 1.7, 0.1, "the span of the first car")


func test_marks_outlive_an_assigned_car_which_is_named_once() -> void:
	add_ground()
	var cars := [spawn_sliding(20.0), spawn_sliding(20.0, at(9, 0, 0))]
	var ribbon := add_ribbon(cars[0])
	ribbon.add_vehicle(cars[1])
	for index in 2:
		cars[index].name = "Wreck%d" % index
		expect_logged('`vehicle` "Wreck%d" was freed' % index)
	await simulate_seconds(0.5)
	var before_m := corners_m(ribbon)
	for car: Node in cars:
		car.free()
	await simulate_ticks(10)
	assert_equal(corners_m(ribbon).slice(0, -8 * 4), before_m, "the marks, less eight fades")
	assert_equal([ribbon.vehicle, ribbon.get_vehicles()], [null, []], "the freed vehicles")


func test_ribbons_inside_cars_share_a_budget_and_their_marks_last_as_long_as_the_level() -> void:
	var level := Node3D.new()
	add_child(level)
	add_ground().reparent(level)
	var players := [0, 10].map(_add_player.bind(level))
	await simulate_seconds(0.5)
	var ribbon: SkidMarkRibbon = players[0].find_child("Marks", true, false)
	var count := ribbon.get_point_count()
	assert_near(ribbon.get_bounds().size.x, 11.7, 0.1, "the span of both cars")
	for player: Node in players:
		player.free()
	await simulate_ticks(5)
	var newcomer := _add_player(50, self)
	ribbon = newcomer.find_child("Marks", true, false)
	assert_equal(ribbon.get_point_count(), count, "the points that the next car finds")
	await simulate_seconds(1.5)
	assert_near(ribbon.get_point_count(), 400, 8, "the points, less the ends of marks")
	level.free()
	assert_equal(ribbon.get_point_count(), 0, "the points without the level")


func test_a_wrong_wheel_index_warns_once_and_marks_nothing() -> void:
	add_ground()
	var ribbon := add_ribbon(spawn_sliding(20.0))
	ribbon.wheel_indices = [4, 9]
	expect_logged("`wheel_indices` has 4")
	await simulate_seconds(0.5)
	assert_equal(ribbon.get_point_count(), 0, "the points")
	assert_contains(ribbon.get_setup_warnings()[0], "has 4 wheels")


func test_with_no_source_it_warns_and_another_kind_of_body_is_refused() -> void:
	var car := spawn(make_bare_car())
	var ribbon := add_ribbon(car)
	var crate := RigidBody3D.new()
	add_child(crate)
	expect_logged("`vehicle` must be a RaycastVehicle or a VehicleBody3D, not a RigidBody3D")
	ribbon.vehicle = crate
	assert_equal([ribbon.vehicle, ribbon.get_setup_warnings().size()], [car, 0])
	ribbon.vehicle = null
	assert_contains(ribbon.get_setup_warnings()[0], "Assign `vehicle`")


## A node of its own round a sliding car, with a ribbon inside that.
func _add_player(x_m: float, parent: Node) -> Node:
	var player := Node3D.new()
	parent.add_child(player)
	var car := make_test_car()
	var ribbon := SkidMarkRibbon.new()
	ribbon.name = "Marks"
	ribbon.max_points = 400
	car.add_child(ribbon)
	player.add_child(car)
	car.teleport(at(x_m, 0, 0), 25.0)
	car.brake = 1.0
	return player
