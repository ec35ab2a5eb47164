# run-with: godot-physics, jolt
# timeout-s: 600
extends "res://tests/vehicle/vehicle_case.gd"
## Loads, drops (acceptance case 26), sleep, teleports, saved states and origin shifts (case 25).


func test_sag_per_added_load_is_the_spring_rate_given() -> void:
	add_ground()
	var cars := [spawn(make_bare_car(), at(-5, 0, 0)), spawn(make_bare_car(), at(5, 0, 0))]
	var suspension := RaycastVehicleSuspension.new()
	suspension.stiffness = 25000.0
	for car in cars:
		for wheel in car.get_wheels():
			wheel.suspension = suspension
	await simulate_ticks(2)
	cars[0].mass += 400.0
	cars[1].constant_force = Vector3.DOWN * 400.0 * GRAVITY
	await simulate_seconds(4.0)
	for car in cars:
		assert_within(-car.position.y, 400.0 * GRAVITY / 100000.0, 0.01, "the sag")
	cars[0].fit_suspension()
	await simulate_seconds(3.0)
	assert_near(cars[0].position.y, 0.0, 0.001, "the height after fitting")


func test_a_braked_car_does_not_creep_under_a_steady_push() -> void:
	add_ground()
	var car := spawn(make_test_car())
	car.brake = 1.0
	car.constant_force = Vector3(2000, 0, 2000)
	await simulate_seconds(5.0)
	var place := car.position
	await simulate_seconds(5.0)
	assert_near(car.position, place, 0.001, "the position")


func test_a_default_car_settles_within_three_seconds_of_a_drop() -> void:
	add_ground()
	var car := spawn(make_bare_car(), at(0, 2, 0))
	await simulate_seconds(3.0)
	assert_near(car.position, Vector3.ZERO, 0.01, "the position")
	assert_less(car.linear_velocity.length(), 0.01, "the speed")


func test_26_any_vehicle_comes_to_rest_from_five_metres_either_way_up() -> void:
	add_ground(Transform3D.IDENTITY, Vector3(300, 10, 100))
	var cars: Array[RaycastVehicle] = []
	for build in [[20, 0.5, 3], [20, 8, 16], [40000, 0.5, 16], [40000, 8, 3], [150, 3, 4]]:
		for roll in [0.0, PI]:
			var pose := at(15.0 * cars.size() - 70.0, 5, 0).rotated_local(Vector3.BACK, roll)
			cars.append(spawn(_make_odd_vehicle.callv(build), pose))
	await seconds_until(func() -> bool: return cars.all(func(car): return car.sleeping), 20.0)
	for car in cars:
		var what := "%d kg on %d wheels" % [car.mass, car.get_wheels().size()]
		assert_true(car.sleeping, what + " sleeps")
		assert_near(car.position.y, 0.0 if car.basis.y.y > 0.0 else 1.13, 0.03, what)


func _make_odd_vehicle(mass: float, frequency: float, wheel_count: int) -> RaycastVehicle:
	var car := RaycastVehicle.new()
	car.mass = mass
	var suspension := RaycastVehicleSuspension.new()
	suspension.frequency = frequency
	for index in wheel_count:
		var wheel := RaycastVehicleWheel.new()
		wheel.suspension = suspension
		var x: float = 0.0 if wheel_count == 3 and index == 2 else [-0.8, 0.8][index % 2]
		wheel.position = Vector3(
			x, wheel.radius, 2.0 - 4.0 * (index >> 1) / ((wheel_count - 1) >> 1)
		)
		car.add_child(wheel)
	return car


func test_at_rest_it_moves_under_a_millimetre_a_second_on_any_number_of_wheels() -> void:
	add_ground()
	var cars := [3, 4, 8, 16].map(
		func(count): return spawn(_make_odd_vehicle(150, 3, count), at(count * 5, 0.02, 0))
	)
	cars.map(func(car): car.can_sleep = false)
	await simulate_seconds(2.0)
	for tick in 30:
		await simulate_ticks(1)
		for car in cars:
			assert_less(car.linear_velocity.length(), 0.001, "the speed")
			assert_false(car.sleeping, "asleep")


func test_a_parked_car_sleeps_until_it_is_driven_hit_or_undermined() -> void:
	var ground := add_ground(
		at(1500, 900, 1500).rotated_local(Vector3.RIGHT, 0.1), Vector3(99, 4, 99)
	)
	var car := spawn(make_bare_car(), ground.transform.translated_local(Vector3.UP * 2))
	var is_asleep := func() -> bool: return car.sleeping
	var disturbances := [
		func() -> void: car.throttle = 1.0,
		func() -> void: car.apply_central_impulse(Vector3(0, 0, -2400)),
		func() -> void: car.get_wheels()[0].radius = 0.5,
		func() -> void: ground.free(),
	]
	for disturb in disturbances:
		assert_less(await seconds_until(is_asleep, 8.0), 8.0, "the time to fall asleep")
		var place := car.position
		await simulate_seconds(0.7)
		assert_equal(car.position, place, "the position asleep")
		disturb.call()
		await simulate_seconds(0.8)
		assert_false(car.sleeping, "asleep")
		assert_greater(car.position.distance_to(place), 0.02, "how far it moved")
		car.throttle = 0.0
		car.handbrake = 1.0


func test_a_teleport_rolls_on_with_no_jolt_and_no_skid() -> void:
	add_ground()
	var car := spawn(make_bare_car())
	await simulate_seconds(1.5)
	car.teleport(at(300, 0, 200).rotated_local(Vector3.UP, PI / 2), 30.0)
	for tick in 30:
		await simulate_ticks(1)
		assert_near(total_load(car), 1200.0 * GRAVITY, 0.02 * 1200.0 * GRAVITY, "the load")
		assert_false(car.slipping, "slipping")
	assert_near(car.position, Vector3(285, 0, 200), 0.7, "the position")
	assert_greater(car.gear, 2, "the gear")


func test_reset_upright_and_self_righting_each_put_it_back_on_its_wheels() -> void:
	add_ground(Transform3D.IDENTITY, Vector3(200, 4, 200))
	var cars: Array[RaycastVehicle] = []
	for roll in [PI, PI, PI / 2, PI]:
		var pose := at(cars.size() * 15, 1.5, 0).rotated_local(Vector3.UP, 1.0)
		cars.append(spawn(make_bare_car(), pose.rotated_local(Vector3.BACK, roll)))
	for car in cars.slice(1, 3):
		car.assists = RaycastVehicleAssists.new()
		car.assists.self_righting_enabled = true
	await simulate_seconds(2.0)
	cars[0].reset_upright()
	await simulate_seconds(5.0)
	assert_near(cars[0].rotation, Vector3(0, 1, 0), 0.05, "the rotation")
	for car in cars.slice(0, 3):
		assert_near(car.position.y, 0.0, 0.005, "the height")
		assert_equal(car.grounded_wheel_count, 4, "the wheels on the ground")
	assert_less(cars[3].basis.y.y, -0.9, "the roof of the car that was left alone")


func test_reset_upright_finds_room_on_its_own_side_of_a_wall_or_a_rail() -> void:
	add_ground(Transform3D.IDENTITY, Vector3(400, 4, 200))
	var cars: Array[RaycastVehicle] = []
	for height_m: float in [6.0, 0.8]:
		for turn: float in [0.0, 0.8, PI / 2, PI]:
			var x_m := 20.0 * cars.size()
			add_ground(at(x_m, height_m, -0.1), Vector3(18, height_m, 0.2))
			var car := spawn(make_bare_car(), at(x_m, 0, 30))
			cars.append(car)
			car.set_meta("pose", Transform3D(Basis(Vector3.UP, turn), Vector3(x_m, 1.5, 0.6)))
	# This one's centre of mass is beyond the edge of a deck.
	add_ground(at(0, 20, 65), Vector3(20, 1, 10))
	var leaning := spawn(make_bare_car(), at(0, 20, 65))
	var alone := spawn(make_bare_car(), at(-20, 0, 30))
	await simulate_ticks(2)
	for car in cars:
		car.teleport(car.get_meta("pose").rotated_local(Vector3.RIGHT, -1.4))
		car.reset_upright()
		car.set_meta("place", car.position)
	alone.reset_upright()
	leaning.teleport(at(0, 21.5, 59.7))
	leaning.reset_upright()
	await simulate_seconds(1.0)
	assert_near(leaning.position, Vector3(0, 20, 61.5), 0.6, "where one at an edge is")
	assert_near(alone.position, Vector3(-20, 0, 30), 0.02, "where one with room is")
	for car in cars:
		assert_between(car.position.z, 0.5, 3.0, "how far it is from the wall")
		assert_near(car.position, car.get_meta("place"), 0.08, "where it settles")
		assert_equal(car.grounded_wheel_count, 4, "the wheels on the ground")


func test_25_an_origin_shift_at_speed_makes_no_jump_in_load() -> void:
	add_ground(Transform3D.IDENTITY, Vector3(200, 4, 2000))
	var car := spawn(make_test_car(), Transform3D.IDENTITY, 50.0)
	var offsets := []
	add_origin(car, 64.0).shifted.connect(offsets.append)
	var wheel := car.get_wheels()[0]
	var worst := 0.0
	await simulate_ticks(2)
	for tick in 300:
		await simulate_ticks(1)
		worst = maxf(worst, absf(wheel.load / 3528.0 - 1.0))
		assert_near(wheel.contact_point, wheel.global_position, 1.0, "the contact")
	assert_greater(offsets.size(), 1, "the number of shifts")
	assert_between(worst, 0.0, 0.01, "25 jump in load")


func test_25_a_restored_state_replays_the_same_drive() -> void:
	add_ground()
	var car := spawn(make_sports_car(), Transform3D.IDENTITY, 15.0)
	await _weave(car)
	var saved := car.save_state()
	var endings := []
	for run in 3:
		await _weave(car)
		endings.append(car.save_state())
		assert_equal(car.restore_state(saved), OK)
	assert_false(endings[0] == saved, "the drive went nowhere")
	assert_true(endings[1] == endings[2], "two replays agree bit for bit")
	assert_true(endings[0] == endings[1], "the replay agrees with the drive bit for bit")


func _weave(car: RaycastVehicle) -> void:
	for tick in 120:
		car.throttle = 1.0
		car.steering = sin(tick / 15.0)
		car.handbrake = 1.0 if tick in range(60, 75) else 0.0
		await simulate_ticks(1)


func test_a_state_keeps_its_true_position_across_an_origin_shift() -> void:
	var car := make_bare_car()
	car.gravity_scale = 0.0
	spawn(car, at(4_900_000, 0, 0))
	add_origin(car, 64.0)
	await simulate_ticks(3)
	car.teleport(at(0.001, 0, 0))
	var saved := car.save_state()
	assert_near(saved[0], 4_900_000.0, 1024.0, "the true position")
	assert_near(saved[0] - roundf(saved[0]), 0.001, 1e-6, "its millimetre")
	car.teleport(at(3000, 0, 0))
	await simulate_ticks(3)
	assert_less(car.position.length(), 1024.0, "the place in the scene after a shift")
	car.restore_state(saved)
	await simulate_ticks(3)
	assert_near(car.save_state()[0], saved[0], 0.0003, "the true position, restored")
