# run-with: godot-physics, jolt
# timeout-s: 900
extends "traffic_case.gd"
## Junctions, the endless road, the far side of the world, and a real circuit.


func test_a_script_chooses_the_way_on_from_a_t() -> void:
	var roads := _add_meeting(false)
	var trips := []
	for name: String in ["hatchback", "truck"]:
		trips.append(start(make_ghost(name), roads[1], 110.0, {seed = trips.size()}, 8.0))
	var turning := start(make_ghost("truck"), roads[0], 100.0, {}, 8.0)
	var offers := []
	turning.driver.junction_approached.connect(
		func(_junction: RoadGeneratorJunction, choices: Array[RoadGenerator]) -> void:
			offers.append([turning.driver.next_road, choices.size()])
			turning.driver.next_road = roads[1]
	)
	var least_wheels := 6
	for step in 110:
		await simulate_seconds(0.2)
		least_wheels = mini(
			least_wheels, mini(turning.car.grounded_wheel_count, trips[1].car.grounded_wheel_count)
		)
	assert_equal(least_wheels, 6, "the trucks' wheels on the road")
	assert_equal(offers, [[roads[0], 2]])
	assert_equal([turning.driver.road, turning.driver.reverse], [roads[1], true])
	for trip: Trip in trips + [turning]:
		assert_equal(trip.driver.road, roads[1] if trip == turning else roads[0])
		trip.road = trip.driver.road
		assert_near(trip.lane_error_m(), 0.0, 0.2, "the lane afterwards")
		assert_greater(trip.car.position.length(), 25.0)


func test_cars_from_all_sides_share_a_crossroads() -> void:
	var roads := _add_meeting(true)
	var trips := []
	var crashes := [0]
	for index in 6:
		var settings := {reverse = index % 4 > 1, seed = index, turn_chance = 0.6}
		var back_m := 45.0 if index < 4 else 70.0
		var car := make_solid("truck" if index == 1 else "hatchback")
		count_crashes(car, crashes)
		trips.append(
			start(
				car,
				roads[index % 2],
				150.0 + (back_m if settings.reverse else -back_m),
				settings,
				8.0
			)
		)
	var has_left := func(trip: Trip) -> bool:
		return trip.car.position.length() > 20.0 and trip.car.position.dot(trip.car.basis.z) < 0.0
	var seconds := await follow([], 60.0, trips.all.bind(has_left))
	print("all across after %.1f s" % seconds)
	assert_less(seconds, 60.0)
	assert_equal(crashes[0], 0)
	assert_false(trips.any(func(trip: Trip) -> bool: return "stuck" in trip.signals))


func test_it_drives_an_endless_road_in_traffic_through_shifts_and_at_4900_km() -> void:
	var car := make_solid("sports_car")
	add_child(car)
	var origin := FloatingOrigin.new()
	origin.target = car
	origin.threshold = 100.0
	add_child(origin)
	var road: RoadGenerator = (
		load("res://addons/backroads/presets/roads/country_road.tscn").instantiate()
	)
	var endless := RoadGeneratorEndless.new()
	endless.target = car
	endless.lay_distance = 300.0
	road.add_child(endless)
	add_child(road)
	var driver := RaycastVehicleDriver.new()
	driver.road = road
	car.add_child(driver)
	var traffic := add_traffic(road, car, {count = 4, radius = 220.0, far_distance = 50.0})
	var crashes := [0]
	count_crashes(car, crashes)
	var shifts := []
	origin.shifted.connect(shifts.append)
	for distance_m: float in [0.0, 4_900_000.0]:
		endless.jump_to(distance_m)
		await simulate_ticks(3)
		var trip := Trip.new(driver)
		var worst_other_m := 0.0
		for step in 120 if is_long_run() else 28:
			await follow([trip], 1.0)
			for other in traffic.get_vehicles():
				var offset_m := absf(road.get_sideways_offset(other.global_position))
				worst_other_m = maxf(worst_other_m, absf(offset_m - 1.625))
		print(trip, " from %d m; traffic's lane error %.2f m" % [distance_m, worst_other_m])
		assert_greater(endless.get_distance() - distance_m, 250.0)
		assert_less(maxf(trip.worst_lane_error_m, worst_other_m), 0.45)
		assert_equal([trip.signals.size(), crashes[0], traffic.get_vehicles().size()], [0, 0, 4])
	assert_greater(shifts.size(), 5)


## The short form is the first 1.4 km, with La Source and Eau Rouge.
func test_the_v8_laps_spa_without_leaving_the_track() -> void:
	var path := reference_data_path("roads/Spa.csv")
	if path.is_empty():
		return
	var road := add_straight(1.0, {lane_count = 1, segments = 1})
	road.import_way_points(path)
	var settings := {max_speed = 100.0, grip_use = 0.8}
	var trip := start(make_ghost("sports_car", true), road, 0.0, settings)
	assert_true(trip.car.engine is EngineSimPlayer)
	var goal_m := road.get_path_length() if is_long_run() else 1400.0
	var seconds := await follow([trip], 300.0, func() -> bool: return trip.covered_m >= goal_m)
	print(trip, " in %.1f s" % seconds)
	assert_greater(trip.covered_m, goal_m)
	assert_greater(trip.least_margin_m, 0.0, "the tyres from the edge")
	assert_greater(goal_m / seconds, 25.0, "the mean speed")
	assert_true(trip.signals.is_empty())


## A major road along Z, and a minor one from -X that ends on it or crosses it.
func _add_meeting(is_crossroads: bool) -> Array[RoadGenerator]:
	var roads: Array[RoadGenerator] = []
	var far_m := Vector3(150 if is_crossroads else 0, 0, 0)
	for ends: Array in [[Vector3(0, 0, -150), Vector3(0, 0, 150)], [Vector3(-150, 0, 0), far_m]]:
		roads.append(add_straight(1.0, {auto_collect = true}))
		for end: Vector3 in ends:
			add_point(roads[-1], end)
	var junction := RoadGeneratorJunction.new()
	junction.roads.assign(roads)
	add_child(junction)
	junction.generate()
	return roads
