# run-with: godot-physics, jolt
# timeout-s: 600
extends "traffic_case.gd"
## Traffic round a target, and its far mode.


func test_it_keeps_the_same_cars_round_a_moving_target_with_no_camera() -> void:
	var road := add_straight(3000.0)
	var target := add_marker(Vector3(8, 0, 400))
	var traffic := add_traffic(road, target, {count = 8, radius = 250.0, far_distance = 60.0})
	var placings := []
	traffic.vehicle_placed.connect(placings.append)
	await simulate_ticks(3)
	var cars := traffic.get_vehicles()
	assert_equal(cars.size(), 8)
	assert_equal(
		cars.filter(func(car: Node) -> bool: return car.get_node("Driver").reverse).size(), 4
	)
	var least_gap_m := INF
	for step in 80:
		for tick in 12:
			target.position.z += 0.5
			await simulate_ticks(1)
		assert_equal(traffic.get_vehicles().size(), 8)
		for car in cars:
			var lane_m := 1.75 if car.get_node("Driver").reverse else -1.75
			assert_near(car.global_position.x, lane_m, 0.1, "the lane")
			assert_less(car.global_position.distance_to(target.position), 285.0)
		least_gap_m = minf(least_gap_m, _least_gap_m(cars))
	assert_greater(placings.size(), 12, "placings")
	assert_true(placings.all(cars.has), "only the first cars are used")
	assert_greater(least_gap_m, 15.0, "the least distance in a lane")


func test_the_same_seed_gives_the_same_traffic() -> void:
	var road := add_ring(150.0)
	var outcomes := []
	await simulate_ticks(1)
	for traffic_seed: int in [5, 5, 6]:
		var traffic := add_traffic(road, null, {count = 5, seed = traffic_seed})
		await simulate_seconds(1.0)
		var where := func(car: Node3D) -> Vector3: return car.global_position
		outcomes.append(traffic.get_vehicles().map(where))
		traffic.free()
	assert_equal(outcomes[0].size(), 5)
	assert_equal(outcomes[0], outcomes[1])
	assert_false(outcomes[0] == outcomes[2])


func test_cars_appear_only_out_of_sight_or_at_the_rim() -> void:
	var road := add_straight(3000.0)
	var camera := Camera3D.new()
	camera.transform = Transform3D(Basis(Vector3.UP, PI), Vector3(0, 2, 1500))
	add_child(camera)
	var traffic := add_traffic(road, null, {count = 0, radius = 300.0, far_distance = 10.0})
	await simulate_ticks(3)
	var places := []
	traffic.vehicle_placed.connect(
		func(car: Node3D) -> void: places.append(car.position.z - 1500.0)
	)
	traffic.count = 6
	await simulate_seconds(6.0)
	print("appeared at ", places)
	assert_equal(traffic.get_vehicles().size(), 6)
	assert_true(places.all(func(z_m: float) -> bool: return z_m < -39.0 or z_m > 250.0))
	assert_greater(places.max(), 250.0, "oncoming traffic")
	# Behind a hill, oncoming cars can start nearer.
	add_box(StaticBody3D.new(), at(0, 30, 1560), Vector3(60, 29, 2))
	places.clear()
	traffic.count = 10
	await simulate_seconds(1.0)
	assert_true(places.any(func(z_m: float) -> bool: return z_m > 60.0 and z_m < 250.0))


func test_a_jump_of_the_target_brings_every_car_in_the_same_tick() -> void:
	var origin := FloatingOrigin.new()
	origin.target = add_marker(Vector3(8, 0, 500))
	add_child(origin)
	var road := add_straight(1000.0, {auto_collect = true, segments = 1})
	for z_m: float in [0.0, 1000.0, 4_900_000.0, 4_901_000.0]:
		var point := add_point(road, Vector3.ZERO)
		point.precise_position = PackedFloat64Array([0.0, 0.0, z_m])
		point.starts_section = z_m == 4_900_000.0
	var traffic := add_traffic(road, origin.target, {count = 8, radius = 300.0})
	await simulate_seconds(0.5)
	var cars := traffic.get_vehicles()
	origin.teleport(origin.target, 8.0, 0.0, 4_900_500.0)
	for seconds: float in [1.0 / 60.0, 2.0]:
		await simulate_seconds(seconds)
		assert_equal(traffic.get_vehicles(), cars)
		assert_greater(_least_gap_m(cars), 8.0)
		for car in cars:
			var true_m := origin.to_true(car.global_position)
			assert_near(true_m[2], 4_900_500.0, 335.0)
			assert_near(absf(true_m[0]), 1.75, 0.1, "the lane")
			assert_near(true_m[1], 0.0, 0.05, "the height")
			assert_greater(car.speed, 5.0)


func test_the_far_mode_has_hysteresis_and_goes_by_cameras_and_the_target() -> void:
	var target := add_marker(Vector3(8, 0, 200))
	var settings := {count = 1, radius = 400.0, max_speed = 0.0}
	var traffic := add_traffic(add_straight(400.0), target, settings)
	await simulate_ticks(3)
	var car := traffic.get_vehicles()[0]
	var camera := Camera3D.new()
	for watcher: Node3D in [target, camera]:
		if watcher == camera:
			add_child(camera)
		for stop: Array in [
			[50, false], [120, false], [130, true], [105, true], [95, false], [140, true]
		]:
			watcher.position = car.global_position + Vector3.RIGHT * stop[0]
			await simulate_seconds(0.25)
			assert_equal(
				car.puppet, stop[1], "a puppet %d m from a %s" % [stop[0], watcher.get_class()]
			)
	traffic.far_distance = 0.0
	await simulate_seconds(0.25)
	assert_false(car.puppet)


func test_a_car_leaves_and_rejoins_the_simulation_without_a_jump() -> void:
	var road := add_course(
		[[60, 0], [120, 50, 0.04], [120, -60, -0.03], [200, 0]],
		7.0,
		{concave = -0.06, end_concave = -0.06}
	)
	for name: String in ["hatchback", "truck"]:
		var trip := start(make_ghost(name, true), road, 8.0, {max_speed = 16.0}, 16.0)
		await simulate_seconds(2.5)
		for switch in 4:
			var jumps := await _largest_steps(trip.car)
			print("%s, puppet %s: %s" % [name, trip.car.puppet, jumps])
			assert_less(jumps.position_m, 0.005, "the step in position")
			assert_less(jumps.speed_m_s, 0.1, "the step in speed")
			assert_less(jumps.heading_degrees, 0.1, "the step in heading")
			assert_less(jumps.suspension_m, 0.01, "the step in a wheel's height")
			assert_near(trip.lane_error_m(), 0.0, 0.25, "the lane")
			assert_near(trip.car.speed, 16.0, 1.5, "the speed")
		trip.car.free()


func test_a_freed_car_is_replaced_and_a_lower_count_frees_the_furthest() -> void:
	var traffic := add_traffic(add_ring(150.0), add_marker(Vector3(160, 0, 0)), {count = 4})
	await simulate_ticks(3)
	traffic.get_vehicles()[0].free()
	var taken := traffic.get_vehicles()[0]
	taken.reparent(self)
	await simulate_seconds(0.5)
	assert_equal(traffic.get_vehicles().size(), 4)
	assert_false(taken.puppet, "a car that was taken is simulated")
	traffic.count = 1
	await simulate_seconds(0.2)
	assert_equal(traffic.get_vehicles().size(), 1)


## Switches `puppet`, and gives the most that what is drawn differs in a tick, over the next 2.5 s,
## from carrying on as in the tick before.
func _largest_steps(car: RaycastVehicle) -> Dictionary:
	var most := {position_m = 0.0, speed_m_s = 0.0, heading_degrees = 0.0, suspension_m = 0.0}
	var poses: Array[Transform3D] = []
	var heights := []
	for tick in 150:
		if tick == 3:
			await get_tree().physics_frame
			car.puppet = not car.puppet
		await get_tree().process_frame
		poses.append(car.global_transform)
		heights.append(car.get_wheels().map(func(wheel: Node3D) -> float: return wheel.position.y))
		if tick < 2:
			continue
		var moves := [poses[-2].origin - poses[-3].origin, poses[-1].origin - poses[-2].origin]
		var yaws := [-3, -2, -1].map(
			func(back: int) -> float: return poses[back].basis.get_euler().y
		)
		var turns := [angle_difference(yaws[0], yaws[1]), angle_difference(yaws[1], yaws[2])]
		most.position_m = maxf(most.position_m, moves[0].distance_to(moves[1]))
		most.speed_m_s = maxf(most.speed_m_s, 60.0 * absf(moves[0].length() - moves[1].length()))
		most.heading_degrees = maxf(most.heading_degrees, rad_to_deg(absf(turns[0] - turns[1])))
		for wheel: int in heights[-1].size():
			most.suspension_m = maxf(
				most.suspension_m, absf(heights[-1][wheel] - heights[-2][wheel])
			)
	for key: String in most:
		most[key] = snappedf(most[key], 0.0001)
	return most


func _least_gap_m(cars: Array[RaycastVehicle]) -> float:
	var least_m := INF
	for index in cars.size():
		for other in cars.slice(0, index):
			var apart: Vector3 = other.global_position - cars[index].global_position
			least_m = minf(least_m, apart.length() if absf(apart.x) < 2.0 else INF)
	return least_m
