extends "res://tests/vehicle/vehicle_case.gd"
## What wheels report and how they are drawn, signals, and control from scripts.


class SteadyMotor:
	extends RaycastVehicleMotor
	var car: RaycastVehicle
	var seen_speed := 0.0

	func _get_torque(_rpm: float, throttle: float, _delta: float) -> float:
		seen_speed = car.speed
		return 200.0 * throttle


func _start(speed := 0.0) -> RaycastVehicle:
	add_ground()
	return spawn(make_test_car(), Transform3D.IDENTITY, speed)


func test_a_rolling_wheel_reports_its_contact_and_no_slip_either_way() -> void:
	var ground := add_ground()
	for speed in [10.0, -10.0]:
		var wheel := spawn(make_test_car(), at(speed, 0, 0), speed).get_wheels()[0]
		await simulate_seconds(0.5)
		assert_near(wheel.rpm, speed / 0.3 * 60.0 / TAU, 0.1, "rpm")
		assert_near(wheel.angular_velocity_degrees, rad_to_deg(speed / 0.3), 0.5, "the spin")
		assert_near(wheel.ground_speed_kmh, speed * 3.6, 0.01, "the tread's speed")
		assert_near(wheel.road_speed_kmh, speed * 3.6, 0.01, "the road speed")
		assert_near(absf(wheel.slip_angle_degrees), 0.0 if speed > 0 else 180.0, 0.01, "the angle")
		for property in ["slip_velocity", "longitudinal_slip", "lateral_slip", "slide"]:
			assert_near(wheel.get(property), 0.0, 0.001, property)
		assert_near(wheel.contact_point.y, 0.0, 0.001, "the contact's height")
		assert_near(wheel.contact_force, Vector3.UP * 3528.0, 1.0, "the force")
		assert_equal([wheel.contact_collider, wheel.slipping], [ground, false])


func test_a_locked_wheel_reports_a_full_slide() -> void:
	var car := _start(20.0)
	car.brake = 1.0
	await simulate_seconds(0.5)
	var wheel := car.get_wheels()[0]
	assert_near(wheel.slip_velocity, -car.speed, 0.1, "the slip velocity")
	assert_near(wheel.longitudinal_force, -wheel.load, 5.0, "the force")
	assert_near(wheel.longitudinal_slip, 1.0, 1e-6, "the longitudinal slip")
	assert_equal(
		[wheel.slide, wheel.slipping, car.slipping, car.skidding], [1.0, true, true, false]
	)


func test_a_wheel_without_grip_spins_up_and_the_car_stays_put() -> void:
	var car := _start()
	car.gear = 1
	car.throttle = 1.0
	for wheel in car.get_wheels():
		wheel.grip = 0.0
	await simulate_seconds(1.0)
	assert_near(car.get_wheels()[2].slip_velocity, 108.1 * 0.3, 1.0, "the slip velocity")
	assert_near(car.get_wheels()[2].longitudinal_slip, 1.0, 0.001, "the longitudinal slip")
	assert_less(car.position.length(), 0.005, "how far it moved")


func test_a_wheel_sliding_sideways_skids() -> void:
	var car := _start()
	car.linear_velocity = Vector3.LEFT * 15.0
	await simulate_seconds(0.5)
	var wheel := car.get_wheels()[0]
	assert_near(wheel.slip_angle_degrees, 90.0, 1.0, "the slip angle")
	assert_equal([wheel.lateral_slip, car.slipping, car.skidding], [1.0, false, true])


func test_a_wheel_in_the_air_reports_no_contact_and_hangs() -> void:
	var car := spawn(make_bare_car(), Transform3D.IDENTITY, 10.0)
	car.throttle = 1.0
	await simulate_seconds(0.5)
	var wheel := car.get_wheels()[2]
	assert_equal(
		[wheel.in_air, wheel.slipping, wheel.load, wheel.surface_type, wheel.contact_collider],
		[true, false, 0.0, -1, null]
	)
	assert_near(wheel.position.y, 0.33 - GRAVITY / (TAU * 1.6) ** 2, 0.001, "the slack height")


func test_every_slip_start_has_one_stop_through_teleports_and_frees() -> void:
	var car := _start(20.0)
	car.gear = 1
	var events := {}
	var note := func(key: int, mark: String) -> void: events[key] = events.get(key, "") + mark
	car.slip_started.connect(note.bind(-1, "("))
	car.slip_stopped.connect(func(_duration): note.call(-1, ")"))
	car.wheel_slip_started.connect(func(index, _wheel): note.call(index, "("))
	car.wheel_slip_continued.connect(func(index, _wheel): note.call(index, "-"))
	car.wheel_slip_stopped.connect(func(index, _wheel, _duration): note.call(index, ")"))
	var random := RandomNumberGenerator.new()
	random.seed = 7
	for leg in 30:
		car.steering = random.randf_range(-0.5, 0.5)
		car.throttle = random.randf()
		car.brake = 1.0 if leg % 3 == 2 else 0.0
		if leg % 4 == 0:
			car.teleport(at(0, random.randi_range(0, 1) * 0.3, 0), 20.0)
		await simulate_seconds(0.4)
	assert_true(car.slipping, "slipping at the end")
	car.get_wheels()[3].free()
	await simulate_ticks(2)
	car.free()
	assert_equal(events.size(), 5, "the number of things that slipped")
	for key in events:
		assert_true(
			RegEx.create_from_string("^(\\(-*\\)){3,}$").search(events[key]) != null, events[key]
		)


func test_one_missed_tick_of_contact_does_not_end_a_slip() -> void:
	var car := _start(20.0)
	car.brake = 1.0
	var stops := []
	car.wheel_slip_stopped.connect(func(index, _wheel, _duration): stops.append(index))
	await simulate_seconds(0.5)
	var wheel := car.get_wheels()[0]
	wheel.collision_mask = 2
	await simulate_ticks(1)
	assert_true(wheel.in_air and wheel.slipping, "slipping through the miss")
	wheel.collision_mask = 0
	await simulate_ticks(5)
	assert_equal(stops, [])


func test_a_handler_may_change_or_free_the_vehicle() -> void:
	var car := _start(20.0)
	car.brake = 1.0
	car.slip_started.connect(
		func() -> void:
			car.teleport(at(5, 0, 0))
			car.get_wheels()[0].free()
			car.queue_free()
	)
	await simulate_seconds(0.5)
	assert_false(is_instance_valid(car), "the car exists")


func test_a_script_can_be_the_motor_and_read_the_vehicle() -> void:
	var car := _start()
	var motor := SteadyMotor.new()
	motor.motor_type = RaycastVehicleMotor.TYPE_SCRIPT
	motor.car = car
	car.motor = motor
	car.gear = 1
	car.throttle = 1.0
	await simulate_seconds(2.0)
	assert_within(await measure_acceleration(car, 1.0), 3.85, 0.02, "the acceleration")
	assert_near(motor.seen_speed, car.speed, 0.1, "the speed that the script read")


func test_editing_a_torque_curve_takes_effect_while_driving() -> void:
	var car := _start()
	car.gear = 1
	car.throttle = 1.0
	await simulate_ticks(2)
	car.motor.torque_curve.set_point_value(0, 0.5)
	await simulate_ticks(2)
	assert_near(car.engine_torque, 100.0, 0.01, "the torque")


func test_a_drawn_grip_curve_sets_the_sliding_force() -> void:
	var car := _start(20.0)
	var curve := Curve.new()
	curve.max_domain = 4.0
	for point in [Vector2(0, 0), Vector2(1, 1), Vector2(4, 0.5)]:
		curve.add_point(point, 0, 0, Curve.TANGENT_LINEAR, Curve.TANGENT_LINEAR)
	set_tyres(car, "grip_curve", curve)
	car.brake = 1.0
	await simulate_seconds(1.0)
	assert_within(await measure_acceleration(car, 1.0), -0.5 * GRAVITY, 0.02, "the deceleration")


func test_a_script_can_drive_brake_and_steer_single_wheels() -> void:
	var car := _start()
	var wheels := car.get_wheels()
	wheels[0].extra_drive_torque = 300.0
	wheels[1].extra_drive_torque = 300.0
	wheels[2].extra_brake_torque = 100.0
	wheels[3].extra_brake_torque = 100.0
	await simulate_seconds(2.0)
	assert_within(await measure_acceleration(car, 1.0), 400.0 / 0.3 / 1244.4, 0.01, "acceleration")
	for wheel in wheels:
		wheel.extra_steer_angle = 0.3
	await simulate_seconds(1.5)
	assert_near(sideslip_degrees(car), rad_to_deg(0.3), 0.5, "the angle of a crab walk")
	assert_near(wheels[0].basis.x, Vector3.RIGHT.rotated(Vector3.UP, 0.3), 0.001, "the drawn axle")


func test_a_script_with_its_own_callbacks_takes_nothing_away() -> void:
	add_ground()
	var car := make_bare_car()
	var script := GDScript.new()
	script.source_code = (
		"extends RaycastVehicle\nfunc _ready() -> void:\n\tthrottle = 1.0\n"
		+ "func _physics_process(_delta: float) -> void:\n\tset_physics_process(false)\n"
	)
	script.reload()
	car.set_script(script)
	add_child(car)
	await simulate_seconds(2.0)
	assert_greater(car.speed, 5.0, "the speed")


func test_interpolated_wheels_stay_on_their_hubs_and_turn_forwards_at_250_kmh() -> void:
	get_tree().physics_interpolation = true
	await use_tick_rate(15)
	var car := _start(250.0 / 3.6)
	var wheel := car.get_wheels()[2]
	var last_up := Vector3.ZERO
	var last_z := 0.0
	for frame in 60:
		await get_tree().process_frame
		await get_tree().create_timer(0.0).timeout
		var chassis := car.get_global_transform_interpolated()
		var drawn := chassis.affine_inverse() * wheel.get_global_transform_interpolated()
		if frame > 20:
			assert_near(drawn.origin, Vector3(-0.75, 0.3, 1.5), 0.002, "the drawn hub")
			var turned := fposmod(last_up.signed_angle_to(drawn.basis.y, Vector3.LEFT), TAU)
			assert_near(
				turned * 0.3, last_z - chassis.origin.z, 0.005, "the tread rolled in a frame"
			)
			assert_greater(turned, PI, "the turn in a frame")
		last_up = drawn.basis.y
		last_z = chassis.origin.z
	get_tree().physics_interpolation = false


func test_debug_lines_come_and_go_and_are_never_saved() -> void:
	var car := _start()
	car.debug_draw = true
	await simulate_ticks(3)
	var is_mesh := func(child: Node) -> bool: return child is MeshInstance3D
	var lines: MeshInstance3D = car.get_children(true).filter(is_mesh)[0]
	assert_near(lines.get_aabb().end.y, 3528.0 / 2940.0, 0.01, "the top of the front load lines")
	var scene := PackedScene.new()
	scene.pack(car)
	assert_equal(scene.get_state().get_node_count(), 1, "the nodes saved")
	car.debug_draw = false
	await simulate_ticks(3)
	assert_equal(car.get_children(true).filter(is_mesh), [])
