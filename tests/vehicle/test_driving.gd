# run-with: godot-physics, jolt
extends "res://tests/vehicle/vehicle_case.gd"
## The bare car and the sports car, driven by the four inputs alone.


func _spawn_both(speed := 0.0) -> Array[RaycastVehicle]:
	add_ground()
	return [
		spawn(make_bare_car(), at(-500, 0, 0), speed),
		spawn(make_sports_car(), at(500, 0, 0), speed)
	]


func test_a_new_car_stands_as_modelled_and_idles() -> void:
	var cars := _spawn_both()
	await simulate_seconds(0.9)
	for car in cars:
		assert_near(car.position.y, 0.0, 0.001, "the height")
		assert_near(total_load(car), car.mass * GRAVITY, 0.005 * car.mass * GRAVITY, "the load")
		assert_near(car.engine_rpm, 825.0, 30.0, "the idle")
		assert_true(car.is_in_group("backroads_terrain_bodies"), "in the terrain's group")
		for wheel in car.get_wheels():
			assert_near(wheel.global_position.y, wheel.radius, 0.001, "the hub's height")


func test_full_throttle_goes_straight_up_through_the_gears() -> void:
	var cars := _spawn_both()
	var shifts := [[], []]
	var times_s := [INF, INF]
	for index in 2:
		cars[index].throttle = 1.0
		cars[index].gear_changed.connect(func(gear: int) -> void: shifts[index].append(gear))
	for tick in 60 * 20:
		await simulate_ticks(1)
		for index in 2:
			if cars[index].speed_kmh > 100.0:
				times_s[index] = minf(times_s[index], tick / 60.0)
	assert_less(times_s[0], 7.5, "the bare car's time to 100 km/h")
	assert_less(times_s[1], 4.8, "the sports car's time to 100 km/h")
	for index in 2:
		assert_equal(shifts[index].slice(0, 3), [2, 3, 4], "the shifts")
		assert_near(absf(cars[index].position.x), 500.0, 1.0, "the line")


func test_the_brake_stops_then_reverses_and_the_throttle_drives_on() -> void:
	var cars := _spawn_both(20.0)
	for car in cars:
		car.brake = 1.0
	await simulate_seconds(2.1)
	for car in cars:
		assert_less(absf(car.speed), 1.0, "the speed after 2.1 s")
	await simulate_seconds(3.0)
	for car in cars:
		assert_equal(car.gear, -1, "the gear")
		assert_less(car.speed, -5.0, "the speed in reverse")
		car.brake = 0.0
		car.throttle = 1.0
	await simulate_seconds(5.0)
	for car in cars:
		assert_greater(car.speed, 5.0, "the speed forwards")


func test_full_lock_and_full_throttle_neither_spin_nor_roll_it() -> void:
	var cars := _spawn_both(25.0)
	var worst_degrees := [0.0, 0.0]
	var least_upright := 1.0
	for tick in 60 * 12:
		for index in 2:
			var car := cars[index]
			car.throttle = 1.0 if tick % 200 < 130 else 0.0
			car.steering = 1.0 if tick % 150 < 75 else -1.0
			worst_degrees[index] = maxf(worst_degrees[index], absf(sideslip_degrees(car)))
			least_upright = minf(least_upright, car.global_basis.y.y)
		await simulate_ticks(1)
	assert_less(worst_degrees.max(), 15.0, "the worst sideslip")
	assert_greater(least_upright, 0.98, "the cosine of the worst tilt")


func test_a_shift_before_the_first_tick_is_kept() -> void:
	add_ground()
	var car := make_bare_car()
	car.shift_down()
	spawn(car)
	await simulate_ticks(2)
	assert_equal(car.gear, 0, "the gear")


func test_positive_steering_turns_left() -> void:
	var cars := _spawn_both(10.0)
	for car in cars:
		car.steering = 0.5
	await simulate_seconds(1.0)
	for car in cars:
		assert_greater(car.angular_velocity.y, 0.3, "the yaw rate")
		assert_less(car.linear_velocity.x, -1.0, "the velocity to the right")


func test_handbrake_and_steering_at_60_kmh_swing_the_tail_out() -> void:
	var cars := _spawn_both(60.0 / 3.6)
	for car in cars:
		car.steering = 1.0
		car.handbrake = 1.0
	await simulate_seconds(1.0)
	for car in cars:
		assert_less(sideslip_degrees(car), -20.0, "the sideslip")
		assert_equal(car.get_wheels()[2].slide, 1.0, "a locked wheel's slide")


func test_a_teleport_after_reversing_drives_on_in_a_gear_that_suits() -> void:
	var cars := _spawn_both(-5.0)
	cars[1].drivetrain = cars[1].drivetrain.duplicate()
	cars[1].drivetrain.automatic = false
	for car in cars:
		assert_equal(car.gear, -1, "the gear for rolling backwards")
		car.teleport(car.transform, 50.0)
		car.throttle = 1.0
	for tick in 60:
		await simulate_ticks(1)
		for car in cars:
			assert_less(car.engine_rpm, car.redline_rpm, "the revs")
	for car in cars:
		assert_greater(car.speed, 50.0, "the speed")


func test_the_steering_feels_a_slide_a_kerb_and_split_grip() -> void:
	add_ground()
	var sliding := spawn(make_sports_car(), at(100, 0, 0), 25.0)
	sliding.linear_velocity = sliding.linear_velocity.rotated(Vector3.UP, 0.4)
	add_ground(at(199.2, 0.05, -4.5), Vector3(1, 1, 3))
	var striking := spawn(make_sports_car(), at(200, 0, 0), 28.0)
	add_ground(at(350, 0.001, 0), Vector3(100, 1, 400)).add_to_group("surface_ice")
	var braking := spawn(make_sports_car(), at(300, 0, 0), 25.0)
	braking.brake = 1.0
	var kick := 0.0
	for tick in 9:
		await simulate_ticks(1)
		kick = maxf(kick, absf(striking.force_feedback))
	assert_between(sliding.force_feedback, 0.2, 1.0, "the pull into a slide to the left")
	assert_between(kick, 0.1, 1.0, "the kick of a 5 cm kerb")
	assert_greater(absf(braking.force_feedback), 0.1, "the pull with ice under one side")
	assert_equal(signf(braking.steering_torque), 1.0, "its way, toward the tarmac")
