# run-with: godot-physics, jolt
extends "terrain_case.gd"
## A real car on the terrain, far from zero and through shifts.

const SPORTS_CAR := preload("res://addons/backroads/presets/sports_car.tscn")
## About 4,900 km, in whole chunks, so that a height map there is cut into the same triangles.
const TWIN_M := 32_112 * SMALLEST_CHUNK_M


func test_the_ride_over_the_same_ground_is_the_same_at_zero_and_at_4900_km() -> void:
	var near := await _ride(0.0)
	var far := await _ride(TWIN_M)
	var bounce_m_s := _root_mean_square(near.map(func(tick): return tick.velocity.y))
	assert_greater(bounce_m_s, 0.2, "the bounce of the ride")
	assert_greater(near[-1].position.length(), 150.0, "the distance driven")
	assert_less(_largest_difference(near, far, "position"), 0.01, "the gap in position")
	assert_less(_largest_difference(near, far, "velocity"), 0.01, "the gap in velocity")
	assert_less(_largest_difference(near, far, "loads"), 150.0, "the gap in wheel loads, N")
	assert_equal(far.map(func(tick): return tick.air), near.map(func(tick): return tick.air))


func test_a_shift_under_a_car_at_30_metres_a_second_changes_nothing() -> void:
	var still := await _ride(0.0, 30.0)
	var shifted := await _ride(0.0, 30.0, 0.0, 200)
	assert_less(_largest_difference(still, shifted, "velocity"), 0.01, "the gap in velocity")
	assert_equal(shifted.filter(func(tick): return tick.air > 0), [], "the ticks in the air")


func test_100_shifts_while_cornering_give_no_jump_and_no_lost_contact() -> void:
	var still := await _ride(0.0, 15.0, 0.2)
	var shifted := await _ride(0.0, 15.0, 0.2, 4)
	assert_greater(shifted[-1].shift_count, 99, "the number of shifts")
	assert_greater(absf(still[-1].heading_rad), 0.3, "how far it turned")
	assert_less(_largest_difference(still, shifted, "change"), 0.01, "the largest jump, m/s")
	assert_equal(shifted.filter(func(tick): return tick.air > 0), [], "the ticks in the air")


func test_a_car_drives_over_the_default_land_at_4900_km_on_grass() -> void:
	var terrain := add_terrain()
	terrain.rescue_enabled = false
	var car := _add_car(terrain, FAR_M, 20.0)
	car.throttle = 0.3
	var air_count := 0
	await simulate_seconds(1.0)
	for tick in 900:
		await simulate_ticks(1)
		air_count += int(car.get_wheels().all(func(wheel): return wheel.in_air))
	assert_equal(air_count, 0, "the ticks with every wheel in the air")
	assert_greater(car.position.length(), 200.0, "the distance driven")
	assert_equal(car.get_wheels()[0].surface_name, &"grass")


func test_a_car_that_lands_on_a_slope_at_50_metres_a_second_ends_above_the_ground() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	var slope := write_height_map("user://slope.r16", 16, func(column, _row): return column * 18.0)
	slope.cell_size = Vector2(50, 50)
	terrain.settings.layers.append(slope)
	var car: RaycastVehicle = SPORTS_CAR.instantiate()
	add_child(car)
	for attempt in 6:
		var above := Vector3.UP * (6.0 + 0.14 * attempt)
		car.teleport(Transform3D(Basis(), terrain.get_ground_position(Vector3.ONE) + above))
		car.linear_velocity = Vector3.DOWN * 50.0
		var lowest_m := INF
		for tick in 120:
			await simulate_ticks(1)
			lowest_m = minf(lowest_m, height_over_ground_m(terrain, car))
		# One tick of the fall is 0.83 m.
		assert_greater(lowest_m, -terrain.rescue_depth - 0.9, "the lowest that it got")
		assert_greater(height_over_ground_m(terrain, car), -0.1, "its height after 2 s")


func test_two_cars_50_km_apart_stay_on_the_ground_with_the_camera_at_neither() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_PLAINS)
	terrain.rescue_enabled = false
	add_camera(Vector3(0, 500, 9000), 100.0)
	var cars := []
	for x_m in [-25_000.0, 25_000.0]:
		cars.append(SPORTS_CAR.instantiate())
		add_child(cars[-1])
		var start := terrain.get_ground_position(Vector3(x_m, 0, 0)) + Vector3.UP * 0.2
		cars[-1].teleport(Transform3D(Basis(), start), 25.0)
		cars[-1].throttle = 0.3
	await simulate_seconds(12.0)
	for car in cars:
		assert_less(car.position.z, -200.0, "how far north a car got")
		assert_near(height_over_ground_m(terrain, car), 0.0, 0.5, "a car's height")


func test_a_chase_camera_goes_with_its_own_car_and_not_with_a_rival() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	var origin := add_origin()
	var cars := [SPORTS_CAR.instantiate(), SPORTS_CAR.instantiate()]
	cars[1].position.z = 8.0
	cars.map(add_child)
	var camera := RaycastVehicleCamera.new()
	camera.vehicle = cars[0]
	add_child(camera)
	await simulate_seconds(2.0)
	var from_car: Vector3 = camera.global_position - cars[0].position
	origin.teleport(cars[1], FAR_M + 10.0, 0, 0)
	assert_equal(origin.origin_x, 0.0, "the origin's X once the rival has gone")
	origin.teleport(cars[0], FAR_M, 0, 0)
	for tick in 30:
		await simulate_ticks(1)
		assert_near(camera.global_position - cars[0].position, from_car, 0.2, "the camera")
	assert_near(cars[1].position, Vector3(10, 0, 0), 0.2, "the rival")
	assert_near(height_over_ground_m(terrain, cars[0]), 0.0, 0.2, "the car's height")


func test_a_parked_car_follows_ground_that_an_edit_lowers() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	var car := _add_car(terrain, 70.0, 0.0)
	await simulate_seconds(5.0)
	assert_true(car.sleeping, "the car sleeps")
	terrain.settings.layers.append(QuadTreeTerrainFlatten.new())
	terrain.settings.layers[0].size = Vector2(500, 500)
	terrain.settings.layers[0].height = -1.0
	await simulate_seconds(3.0)
	assert_near(height_over_ground_m(terrain, car), 0.0, 0.2, "the car's height")


func _add_car(terrain: QuadTreeTerrain, place_m: float, speed_m_s: float) -> RaycastVehicle:
	var car: RaycastVehicle = SPORTS_CAR.instantiate()
	add_child(car)
	var origin := add_origin(car)
	origin.name = "Origin"
	origin.teleport(car, place_m, terrain.get_height(place_m, -place_m) + 0.1, -place_m)
	car.teleport(car.global_transform, speed_m_s)
	return car


## Seven seconds over waves, with a shift of about a kilometre at every so many ticks.
func _ride(place_m: float, speed_m_s := 25.0, steering := 0.0, shift_ticks := 0) -> Array:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	var waves := write_height_map(
		"user://waves.r16", 81, func(x, z): return 500.0 + 300.0 * sin(z) + 200.0 * cos(0.7 * x)
	)
	waves.cell_size = Vector2(8, 8)
	waves.max_height = 0.7
	waves.center_x = place_m
	waves.center_z = -place_m
	terrain.settings.layers.append(waves)
	await simulate_ticks(1)
	var car := _add_car(terrain, place_m, speed_m_s)
	var origin: FloatingOrigin = $Origin
	car.throttle = 0.15
	car.steering = steering
	var ticks := []
	var shift_count := 0
	await simulate_seconds(0.5)
	for tick in 420:
		var velocity_before := car.linear_velocity
		await simulate_ticks(1)
		if shift_ticks > 0 and tick % shift_ticks == 0:
			shift_count += 1
			origin.shift_to(900 * (shift_count % 2), 0, -500 * (shift_count % 2))
		var true_m := origin.to_true(car.position)
		var wheels := car.get_wheels()
		var record := {
			position = Vector3(true_m[0] - place_m, true_m[1], true_m[2] + place_m),
			velocity = car.linear_velocity,
			change = car.linear_velocity - velocity_before,
			heading_rad = car.rotation.y,
			loads = Vector4(wheels[0].load, wheels[1].load, wheels[2].load, wheels[3].load),
			air = wheels.filter(func(wheel): return wheel.in_air).size(),
			shift_count = shift_count,
		}
		ticks.append(record)
	for node in [car, origin, terrain]:
		node.free()
	return ticks


func _largest_difference(first: Array, second: Array, key: String) -> float:
	var ticks := range(first.size())
	return ticks.map(func(at): return (first[at][key] - second[at][key]).length()).max()


func _root_mean_square(values: Array) -> float:
	return sqrt(values.reduce(func(sum, value): return sum + value * value, 0.0) / values.size())
