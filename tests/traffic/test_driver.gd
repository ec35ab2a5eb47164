# run-with: godot-physics, jolt
# timeout-s: 600
extends "traffic_case.gd"
## Other vehicles, changes of lane, and trouble.


func test_it_stops_behind_each_kind_of_body_and_goes_on_when_that_has_gone() -> void:
	var trips := []
	var obstacles: Array[Node3D] = [make_solid("truck"), make_stock_car(), make_crate()]
	obstacles[2].add_to_group("backroads_obstacles")
	for index in obstacles.size():
		var road := add_straight(400.0, {position = Vector3(30 * index, 0, 0)})
		obstacles[index].transform = lane_pose(road, 120.0).translated(Vector3.UP * 0.5)
		add_child(obstacles[index])
		trips.append(start(make_solid("hatchback"), road, 10.0, {}, 20.0))
	await follow(trips, 16.0)
	for index in obstacles.size():
		var trip: Trip = trips[index]
		var tail_m: float = [3.5, 2.0, 0.5][index]
		var gap_m := 120.0 - tail_m - trip.distance_m() + body_m(trip.car).position.z
		print("gap behind a %s: %.2f m" % [obstacles[index].get_class(), gap_m])
		assert_near(gap_m, 5.0, 1.2, "the gap")
		assert_near(trip.driver.get_obstacle_distance(), gap_m, 0.3)
		assert_equal(trip.driver.get_obstacle(), obstacles[index])
		assert_equal(trip.driver.state, RaycastVehicleDriver.STATE_WAITING)
		assert_greater(trip.car.gear, 0, "holding the brake selects no reverse")
		obstacles[index].free()
	await follow(trips, 4.0)
	for trip: Trip in trips:
		assert_greater(trip.car.speed, 5.0)
		assert_true(trip.signals.is_empty(), "waiting is not being stuck")


func test_two_trucks_pass_in_a_bend_of_a_country_road_without_slowing() -> void:
	var road := add_course([[40, 0], [120, 70], [40, 0]], 6.5)
	var trips := [
		start(make_solid("truck"), road, 30.0, {max_speed = 12.0}, 12.0),
		start(make_solid("truck"), road, 170.0, {max_speed = 12.0, reverse = true}, 12.0),
	]
	var crashes := [0]
	count_crashes(trips[0].car, crashes)
	for step in 16:
		await follow(trips, 0.4)
		assert_greater(minf(trips[0].car.speed, trips[1].car.speed), 11.0)
	assert_greater(trips[0].distance_m(), trips[1].distance_m())
	assert_equal(crashes[0], 0)


func test_it_changes_lane_smoothly() -> void:
	var road := add_straight(600.0, {width = 10.5, end_width = 10.5, lane_count = 3, markings = 3})
	var trips := []
	for name: String in ["sports_car", "truck"]:
		trips.append(start(make_ghost(name), road, 10.0, {}, 22.0))
	await simulate_seconds(1.0)
	var lanes := []
	for trip: Trip in trips:
		trip.driver.lane = 1
		trip.driver.lane_changed.connect(lanes.append)
	var overshoot_m := 0.0
	for step in 35:
		await follow(trips, 0.2)
		for trip: Trip in trips:
			overshoot_m = maxf(overshoot_m, trip.lane_error_m())
	assert_equal(lanes, [1, 1])
	assert_less(overshoot_m, 0.25, "the overshoot")
	for trip: Trip in trips:
		print(trip, ", overshoot %.2f m" % overshoot_m)
		assert_near(trip.lane_error_m(), 0.0, 0.1)
		assert_less(trip.worst_cornering, 2.5)


func test_it_turns_round_on_a_narrow_road() -> void:
	var road := add_straight(300.0, {shoulder_width = 1.0})
	var trips := []
	for name: String in ["hatchback", "truck", "tracked_carrier", "bare"]:
		var car := make_ghost(name)
		if name == "bare":
			car.drivetrain = RaycastVehicleDrivetrain.new()
			car.drivetrain.automatic = false
			car.drivetrain.coupling = RaycastVehicleDrivetrain.COUPLING_MANUAL_CLUTCH
		trips.append(start(car, road, 60.0))
		trips[-1].driver.reverse = true
	var seconds := await follow(trips, 90.0, have_signalled(trips, "recovered"))
	print("all turned after %.1f s" % seconds)
	for trip: Trip in trips:
		print(trip)
		assert_equal(trip.signals.slice(0, 2), ["stuck", "recovered"], trip.car.name)
		assert_greater(trip.least_margin_m, -1.0, "%s's tyres on the shoulders" % trip.car.name)
		assert_greater(trip.car.global_basis.z.z, 0.9, "its heading")


func test_it_backs_off_a_block_and_goes_round_it() -> void:
	var road := add_straight(300.0)
	add_box(StaticBody3D.new(), at(-2.0, 1.5, 25.0), Vector3(3, 1.5, 1))
	var trip := start(make_solid("hatchback"), road, 15.0, {max_speed = 5.0, reset_delay = 0.0})
	await follow([trip], 50.0, have_signalled([trip], "recovered"))
	assert_equal(trip.signals, ["stuck", "recovered"] as Array[String])
	assert_greater(trip.distance_m(), 28.0)
	assert_greater(trip.least_margin_m, 0.0)


func test_as_a_last_resort_it_is_put_back() -> void:
	var road := add_straight(300.0)
	add_box(StaticBody3D.new(), at(0.0, 2.0, 30.0), Vector3(9, 2, 6))
	var settings := {max_speed = 5.0, reset_delay = 3.0}
	var walled := start(make_ghost("bare"), road, 20.0, settings)
	var upturned := start(make_ghost("bare"), road, 100.0, settings)
	var left_alone := start(make_ghost("bare"), road, 200.0, {reset_delay = 0.0})
	for trip: Trip in [upturned, left_alone]:
		trip.car.teleport(
			trip.car.transform.rotated_local(Vector3.BACK, PI).translated(Vector3.UP * 1.3)
		)
	await simulate_seconds(13.0)
	for trip: Trip in [walled, upturned]:
		assert_equal(trip.signals, ["stuck", "returned_to_road"] as Array[String])
		assert_near(trip.lane_error_m(), 0.0, 0.2)
		assert_greater(trip.car.speed, 3.0)
	assert_greater(walled.distance_m(), 35.0, "beyond the wall")
	assert_equal(left_alone.signals, ["stuck"] as Array[String])
	assert_equal(left_alone.driver.state, RaycastVehicleDriver.STATE_STRANDED)


func test_it_has_no_hold_on_the_car_but_its_inputs() -> void:
	var road := add_course([[30, 0], [60, 70], [60, 0]])
	var driven := start(make_ghost("bare"), road, 8.0).car
	var copy := spawn(make_ghost("bare"), driven.global_transform)
	# After the driver, and before the vehicles' step.
	var relay := Node.new()
	relay.set_script(preload("relay.gd"))
	relay.from = driven
	relay.to = copy
	add_child(relay)
	await simulate_seconds(8.0)
	assert_greater(driven.global_position.x, 5.0)
	assert_near(copy.global_position, driven.global_position, 0.02, "a car with the same inputs")


func test_switched_off_it_lets_go_and_leaves_the_controls_alone() -> void:
	var trip := start(make_ghost("bare"), add_straight(200.0), 10.0)
	await simulate_seconds(1.0)
	assert_greater(trip.car.throttle, 0.0)
	trip.driver.enabled = false
	assert_equal(trip.car.throttle, 0.0)
	trip.car.steering = 0.25
	await simulate_ticks(3)
	assert_equal(trip.car.steering, 0.25)
	assert_equal(trip.driver.state, RaycastVehicleDriver.STATE_IDLE)


func test_it_carries_on_along_cloned_roads() -> void:
	var road := add_straight(30.0)
	var next := road.clone()
	next.bend_degrees.y = 40.0
	var last := next.clone()
	var trip := start(make_ghost("bare"), road, 10.0, {}, 10.0)
	var roads := []
	trip.driver.road_changed.connect(roads.append)
	await follow([], 15.0, have_signalled([trip], "end_reached"))
	assert_equal(roads, [next, last])
	assert_near(last.get_sideways_offset(trip.car.global_position), -1.75, 0.25)
