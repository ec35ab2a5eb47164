# run-with: godot-physics, jolt
# timeout-s: 600
extends "res://tests/vehicle/vehicle_case.gd"
## Acceptance cases 12 and 14 to 21. Every expected figure is worked out in docs/vehicle-model.md.

const RPM_PER_RAD_S := 60.0 / TAU


func _start(speed := 0.0, gear := 0) -> RaycastVehicle:
	add_ground(Transform3D.IDENTITY, Vector3(200, 4, 6000))
	var car := make_test_car()
	car.gear = gear
	return spawn(car, Transform3D.IDENTITY, speed)


func _start_in_the_air() -> RaycastVehicle:
	var car := make_test_car()
	car.gravity_scale = 0.0
	car.gear = 1
	return spawn(car)


func _add_losses(car: RaycastVehicle) -> void:
	car.drag_area = 0.7
	set_tyres(car, "rolling_resistance", 0.015)


func test_12_at_walking_pace_it_turns_as_its_geometry_says() -> void:
	var car := _start(1.0, 1)
	car.ackermann = 1.0
	car.steering = deg_to_rad(20.0)
	car.motor.peak_torque = 10.0
	await cruise(car, 1.0, 6.0)
	var rear_velocity := car.linear_velocity + car.angular_velocity.cross(car.global_basis.z * 1.5)
	assert_within(rear_velocity.length() / car.angular_velocity.y, 6.87, 0.02, "12 radius")


func test_14_spinning_wheels_pull_with_their_friction() -> void:
	var car := _start(0.0, 1)
	car.motor.peak_torque = 400.0
	car.motor.redline_rpm = 6000.0
	car.throttle = 1.0
	await simulate_seconds(2.0)
	assert_within(await measure_acceleration(car, 1.0), 4.79, 0.03, "14 acceleration")
	assert_greater(car.get_wheels()[2].slip_velocity, 5.0, "the wheelspin")


func test_15_the_engine_accelerates_its_own_inertia_too() -> void:
	var car := _start(0.0, 1)
	car.throttle = 1.0
	await simulate_seconds(2.0)
	assert_within(await measure_acceleration(car, 1.0), 3.85, 0.02, "15 acceleration")
	assert_near(car.clutch_slip_rpm, 0.0, 0.01, "the clutch's slip")


func test_16_top_speed_is_where_power_meets_the_losses() -> void:
	var cars: Array[RaycastVehicle] = [_start(58.0, 1), make_test_car()]
	cars[1].gear = 1
	spawn(cars[1], at(10, 0, 0), 60.5)
	for car in cars:
		_add_losses(car)
		car.motor.motor_type = RaycastVehicleMotor.TYPE_ELECTRIC
		car.motor.peak_power = 100000.0
		car.throttle = 1.0
	await simulate_seconds(45.0)
	assert_within(cars[0].speed, 59.3, 0.015, "16 top speed from below")
	assert_within(cars[1].speed, 59.3, 0.015, "16 top speed from above")
	assert_near(cars[0].speed, cars[1].speed, 0.2, "how near they have come")


func test_17_it_coasts_down_under_drag_and_rolling_resistance() -> void:
	var car := _start(30.0)
	_add_losses(car)
	var seconds := await seconds_until(func() -> bool: return car.speed <= 10.0, 90.0)
	assert_within(seconds, 74.2, 0.01, "17 time")


func test_18_a_slipping_clutch_shares_momentum_and_makes_heat() -> void:
	await use_tick_rate(480)
	var car := _start_in_the_air()
	car.drivetrain.clutch_capacity = 50.0
	car.engine_rpm = 300.0 * RPM_PER_RAD_S
	var is_locked := func() -> bool: return absf(car.clutch_slip_rpm) < 0.01
	assert_within(await seconds_until(is_locked, 1.0), 0.162, 0.02, "18 time to lock")
	assert_within(car.engine_rpm / RPM_PER_RAD_S, 259.5, 0.02, "18 speed")
	assert_within(car.clutch_heat, 1216.0, 0.02, "18 heat")


func test_19_in_the_air_the_wheels_spin_up_and_the_nose_lifts() -> void:
	var car := _start_in_the_air()
	await simulate_ticks(1)
	car.throttle = 1.0
	await simulate_seconds(1.0)
	assert_within(car.get_wheels()[2].angular_velocity, 108.1, 0.01, "19 spin after 1 s")
	assert_within(car.angular_velocity.x, 2.0 * 108.1 / 1800.0, 0.01, "19 pitch rate")


func test_20_a_differential_sets_the_pull_with_one_wheel_on_ice() -> void:
	var pulls_n := {
		RaycastVehicleDrivetrain.DIFFERENTIAL_OPEN: 470.0,
		RaycastVehicleDrivetrain.DIFFERENTIAL_LIMITED_SLIP: 804.0,
		RaycastVehicleDrivetrain.DIFFERENTIAL_LOCKED: 2587.0,
	}
	for kind in pulls_n:
		var wheels := (await _spin_one_wheel(kind)).get_wheels()
		var pull_n := wheels[2].longitudinal_force + wheels[3].longitudinal_force
		assert_within(pull_n, pulls_n[kind], 0.03, "20 pull with differential %d" % kind)


func test_a_viscous_differential_passes_torque_by_the_difference_of_speed() -> void:
	var wheels := (
		(await _spin_one_wheel(RaycastVehicleDrivetrain.DIFFERENTIAL_VISCOUS)).get_wheels()
	)
	var difference_nm := (wheels[3].longitudinal_force - wheels[2].longitudinal_force) * 0.3
	var slip_rad_s := wheels[2].angular_velocity - wheels[3].angular_velocity
	assert_within(difference_nm, 4.0 * slip_rad_s, 0.01, "the difference of torque")


func _spin_one_wheel(differential: int) -> RaycastVehicle:
	for child in get_children():
		child.free()
	var car := _start(0.0, 1)
	car.freeze = true
	car.get_wheels()[2].grip = 0.1
	car.drivetrain.rear_differential_type = differential
	car.drivetrain.rear_differential_preload = 100.0
	car.drivetrain.rear_differential_power_lock = 0.0
	car.drivetrain.rear_differential_viscosity = 4.0
	car.motor.redline_rpm = 3000.0
	car.throttle = 1.0
	await simulate_seconds(3.0)
	return car


func test_21_abs_stops_sooner_than_locked_wheels_and_still_steers() -> void:
	var cars: Array[RaycastVehicle] = [_start(100.0 / 3.6)]
	for x in [20, 40, 60]:
		cars.append(spawn(make_test_car(), at(x, 0, 0), 100.0 / 3.6))
	for index in 4:
		set_tyres(cars[index], "sliding_grip", 0.75)
		cars[index].assists.abs_enabled = index % 2 == 1
		cars[index].steering = deg_to_rad(2.0) if index >= 2 else 0.0
		cars[index].brake = 1.0
	await simulate_seconds(1.0)
	assert_true(cars[1].is_assist_active(RaycastVehicle.ASSIST_ABS), "ABS is active")
	await simulate_seconds(4.0)
	assert_within(-cars[0].position.z, 52.5, 0.03, "21 locked")
	assert_between(-cars[1].position.z, 39.4, 43.7, "21 with ABS")
	print("21 moved aside: ", 40.0 - cars[2].position.x, ", with ABS ", 60.0 - cars[3].position.x)
	assert_near(cars[2].position.x, 40.0, 0.5, "the line with locked wheels")
	assert_less(cars[3].position.x, 57.0, "the line with ABS")
