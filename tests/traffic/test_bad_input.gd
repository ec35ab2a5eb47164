extends "traffic_case.gd"
## Each mistake gets one clear message, and the cars stop safely.


func test_with_no_road_it_stops_the_car() -> void:
	add_ground()
	var car := make_solid("bare")
	var driver := RaycastVehicleDriver.new()
	car.add_child(driver)
	spawn(car, Transform3D.IDENTITY, 15.0)
	assert_contains(driver.get_setup_warnings()[0], "Assign `road`")
	expect_logged("It has no road to follow")
	await _check_stopped(car)


func test_when_its_road_is_freed_it_stops_in_its_lane() -> void:
	add_ground()
	var trip := start(
		make_solid("bare"), add_ring(100.0, {collision_enabled = false}), 0.0, {}, 14.0
	)
	await simulate_seconds(1.0)
	var radius_m := trip.car.position.length()
	trip.road.free()
	expect_logged("Its road has been freed")
	await _check_stopped(trip.car)
	assert_near(trip.car.position.length(), radius_m, 0.3)
	assert_equal(trip.driver.road, null)


func test_a_lane_out_of_range_stops_it_until_that_is_put_right() -> void:
	var trip := start(make_solid("bare"), add_straight(400.0), 10.0, {}, 12.0)
	expect_logged("`lane` is -1, but it must be")
	trip.driver.lane = -1
	assert_equal(trip.driver.lane, 0)
	for lane: int in [2, 99]:
		await simulate_seconds(2.0)
		assert_greater(trip.car.speed, 2.0)
		trip.driver.lane = lane
		expect_logged("`lane` is %d, but the road's lanes are 0 to 1" % lane)
		await _check_stopped(trip.car)
		assert_near(trip.car.position.x, -1.75, 0.1)
		trip.driver.lane = 0


func test_nan_is_refused_and_the_last_good_value_stays() -> void:
	var trip := start(make_solid("bare"), add_straight(400.0), 10.0, {max_speed = 9.0}, 9.0)
	var traffic := RaycastVehicleTraffic.new()
	var settings := {
		trip.driver: ["max_speed", "grip_use", "following_time", "reset_delay", "turn_chance"],
		traffic: ["radius", "clear_distance", "far_distance", "min_speed", "reverse_share"],
	}
	for node: Node in settings:
		for property: String in settings[node]:
			var good: float = node.get(property)
			expect_logged("`%s` is NaN" % property)
			node.set(property, NAN)
			assert_equal(node.get(property), good)
	expect_logged("`count` is -3")
	traffic.count = -3
	traffic.free()
	await simulate_seconds(0.5)
	expect_logged("linear_velocity")
	trip.car.linear_velocity = Vector3(NAN, 0, 0)
	await simulate_seconds(5.0)
	assert_near(trip.car.speed, 9.0, 0.5)
	assert_near(trip.lane_error_m(), 0.0, 0.1)


func test_its_vehicle_may_be_freed_while_it_drives_or_by_a_handler() -> void:
	var road := add_straight(30.0)
	var driver := RaycastVehicleDriver.new()
	driver.road = road
	driver.vehicle = spawn(make_ghost("bare"), lane_pose(road, 5.0))
	add_child(driver)
	await simulate_seconds(1.0)
	assert_greater(driver.vehicle.speed, 1.0)
	driver.vehicle.free()
	expect_logged("There is nothing to drive")
	var trip := start(make_ghost("bare"), road, 24.0)
	trip.driver.end_reached.connect(trip.car.queue_free)
	await simulate_seconds(4.0)
	assert_false(is_instance_valid(trip.car))


func test_a_rail_or_a_road_outside_the_scene_is_named() -> void:
	var road := add_straight(100.0)
	var trip := start(make_ghost("bare"), road, 10.0)
	trip.driver.road = add_straight(
		100.0, {algorithm = RoadGenerator.ALGORITHM_RAIL, position = Vector3.RIGHT * 20}
	)
	expect_logged("is a rail or a tube")
	await simulate_seconds(0.3)
	trip.driver.road = RoadGenerator.new()
	expect_logged("not in the vehicle's world")
	await simulate_seconds(0.3)
	expect_logged("`next_road` must be one of the roads")
	trip.driver.next_road = road
	trip.driver.road.free()
	trip.driver.road = road


func test_a_scene_that_is_no_vehicle_is_left_out() -> void:
	var crate := make_crate()
	var scene := PackedScene.new()
	scene.pack(crate)
	crate.free()
	var traffic := add_traffic(add_ring(150.0), null, {count = 6})
	traffic.vehicle_scenes = [scene, null, scene_of("bare"), PackedScene.new()]
	for entry: int in [0, 1, 3]:
		expect_logged("Entry %d of `vehicle_scenes` is left out" % entry)
	await simulate_seconds(0.3)
	assert_equal(traffic.get_vehicles().size(), 6)


func test_a_road_too_short_for_the_count_takes_what_fits() -> void:
	var traffic := add_traffic(
		add_ring(20.0), add_marker(Vector3(90, 0, 0)), {count = 30, far_distance = 10.0}
	)
	expect_logged("too short for a `count` of 30")
	await simulate_seconds(7.0)
	var cars := traffic.get_vehicles()
	assert_near(cars.size(), 12, 8)
	for car in cars:
		var is_clear := func(other: Node3D) -> bool:
			return other == car or other.position.distance_to(car.position) > 3.0
		assert_true(cars.all(is_clear))


func test_traffic_stops_when_its_road_is_freed_and_fills_the_next() -> void:
	add_ground()
	var traffic := add_traffic(
		add_ring(100.0, {collision_enabled = false}), null, {count = 3, max_speed = 12.0}
	)
	await simulate_seconds(0.5)
	traffic.road.free()
	expect_logged("It has no road with lanes")
	await _check_stopped(traffic.get_vehicles()[0])
	traffic.road = add_ring(200.0)
	await simulate_seconds(1.5)
	assert_equal(traffic.get_vehicles().size(), 3)
	for car in traffic.get_vehicles():
		assert_near(car.position.length(), 200.0, 2.0)


func _check_stopped(car: RaycastVehicle) -> void:
	await simulate_seconds(7.0)
	assert_near(car.speed, 0.0, 0.01, "the speed")
	assert_equal(car.handbrake, 1.0)
