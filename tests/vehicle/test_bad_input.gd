# run-with: godot-physics, jolt
extends "res://tests/vehicle/vehicle_case.gd"
## Each mistake is named once, loses nothing, and puts no NaN into the physics world.


class WreckingMotor:
	extends RaycastVehicleMotor

	var victim: Node

	func _get_torque(_rpm: float, _throttle: float, _delta: float) -> float:
		if is_instance_valid(victim):
			victim.free()
		return 0.0


class WatchfulWheel:
	extends RaycastVehicleWheel

	var seen_speed := 0.0

	func _notification(what: int) -> void:
		if what == NOTIFICATION_LOCAL_TRANSFORM_CHANGED:
			seen_speed = road_speed


class Meddler:
	extends Node

	var deed := Callable()

	func _physics_process(_delta: float) -> void:
		if deed.is_valid():
			deed.call()
		deed = Callable()


func _drive() -> RaycastVehicle:
	add_ground()
	var car := spawn(make_bare_car(), Transform3D.IDENTITY, 10.0)
	car.throttle = 0.5
	return car


func _assert_drives_on(car: RaycastVehicle) -> void:
	await simulate_seconds(0.5)
	assert_true(car.global_transform.is_finite(), "the transform is finite")
	assert_greater(car.speed, 8.0, "the speed")


func test_every_number_refuses_nan_and_infinity_by_name() -> void:
	var car := _drive()
	var objects := [
		car,
		car.get_wheels()[0],
		RaycastVehicleTyre.new(),
		RaycastVehicleSuspension.new(),
		RaycastVehicleMotor.new(),
		RaycastVehicleDrivetrain.new(),
		RaycastVehicleAssists.new(),
		RaycastVehicleSurface.new()
	]
	for object: Object in objects:
		for property in ClassDB.class_get_property_list(object.get_class(), true):
			if property.type != TYPE_FLOAT or not object.has_method("set_" + property.name):
				continue
			var before: float = object.get(property.name)
			expect_logged("`%s` is NaN" % property.name)
			expect_logged("`%s` is inf" % property.name)
			for value in [NAN, NAN, INF]:
				object.set(property.name, value)
			assert_equal(object.get(property.name), before, property.name)
	await _assert_drives_on(car)


func test_controls_out_of_range_are_clamped() -> void:
	var car := _drive()
	car.throttle = 7.0
	car.brake = -1.0
	car.steering = -3.0
	assert_equal([car.throttle, car.brake, car.steering], [1.0, 0.0, -1.0])


func test_zero_radius_mass_and_an_empty_gearbox_are_refused() -> void:
	var car := _drive()
	car.drivetrain = RaycastVehicleDrivetrain.new()
	for text in ["`radius` is 0", "p_mass <= 0", "`gear_ratios` is empty", "`gear_ratios` is -1"]:
		expect_logged(text)
	car.get_wheels()[0].radius = 0.0
	car.mass = 0.0
	car.drivetrain.gear_ratios = []
	car.drivetrain.gear_ratios = [3.0, -1.0]
	assert_equal([car.get_wheels()[0].radius, car.mass, car.gear_count], [0.33, 1200.0, 6])
	await _assert_drives_on(car)


func test_a_mass_of_nan_is_put_back() -> void:
	var car := _drive()
	await simulate_ticks(2)
	expect_logged("`mass` is NaN")
	car.mass = NAN
	await _assert_drives_on(car)
	assert_equal(car.mass, 1200.0)


func test_nan_in_the_bodys_vectors_never_reaches_its_pose() -> void:
	var car := _drive()
	car.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
	car.center_of_mass = Vector3(0, 0.5, 0)
	for property in ["inertia", "center_of_mass", "linear_velocity", "angular_velocity"]:
		await simulate_ticks(3)
		expect_logged("`%s` is " % property)
		car.set(property, Vector3(NAN, NAN, NAN))
		await simulate_ticks(2)
		assert_true(car.get(property).is_finite(), property + " is finite")
		assert_near(car.position.y, 0.0, 0.05, "the height after a NaN " + property)


func test_nan_from_a_script_in_the_same_tick_never_reaches_the_step() -> void:
	var car := _drive()
	var meddler := Meddler.new()
	add_child(meddler)
	for property in ["mass", "gravity_scale", "linear_velocity", "position"]:
		await simulate_ticks(3)
		var before_m := car.position
		expect_logged("`%s` is " % property.replace("position", "transform"))
		meddler.deed = car.set.bind(property, car.get(property) * NAN)
		await simulate_ticks(2)
		assert_near(car.position, before_m, 0.6, "the position after a NaN " + property)
	assert_equal([car.mass, car.gravity_scale], [1200.0, 1.0])


func test_a_nan_force_stops_the_vehicle_where_it_was_and_spares_the_next() -> void:
	var car := _drive()
	var other := spawn(make_bare_car(), at(6, 0, 0), 10.0)
	other.throttle = 0.5
	var deeds := {
		"a force, an impulse": car.apply_central_force.bind(Vector3(NAN, 0, 0)),
		"`constant_force` is": car.set.bind("constant_force", Vector3(0, NAN, 0))
	}
	for text: String in deeds:
		await simulate_ticks(3)
		var before_m := car.position
		expect_logged(text)
		deeds[text].call()
		await simulate_ticks(3)
		assert_near(car.position, before_m, 0.6, "the position after " + text)
	await _assert_drives_on(other)
	await simulate_seconds(1.0)
	assert_greater(car.speed, 1.0, "the speed of the car that was stopped")


func test_nan_in_every_tick_is_reported_once() -> void:
	var car := _drive()
	expect_logged("`linear_velocity` is")
	for tick in 10:
		await simulate_ticks(1)
		car.linear_velocity = Vector3.ONE * NAN
	await simulate_ticks(2)
	assert_true(car.global_transform.is_finite(), "the transform is finite")


func test_a_script_that_runs_in_the_tick_can_free_any_vehicle() -> void:
	var ground := add_ground()
	var cars: Array[RaycastVehicle] = []
	for index in 5:
		cars.append(spawn(make_bare_car(), at(5.0 * index, 0, 0), 10.0))
		cars[-1].throttle = 0.5
	var motor := WreckingMotor.new()
	motor.motor_type = RaycastVehicleMotor.TYPE_SCRIPT
	cars[1].motor = motor
	for index in [0, 2, 1]:
		await simulate_ticks(2)
		motor.victim = cars[index]
	var doomed := cars[3].get_instance_id()
	var wreck := func(point: Vector3) -> String:
		if absf(point.x - 15.0) < 2.0 and is_instance_id_valid(doomed):
			instance_from_id(doomed).free()
		return "tarmac"
	ground.set_meta("backroads_surface", wreck)
	await _assert_drives_on(cars[4])
	assert_equal(get_children().size(), 2, "the ground and the last car")


func test_a_teleport_beyond_what_floats_can_work_with_is_refused() -> void:
	var car := _drive()
	for pose in [at(1e30, 0, 0), Transform3D(Basis.from_scale(Vector3.ONE * 1e30))]:
		expect_logged("`teleport` needs")
		car.teleport(pose)
	await _assert_drives_on(car)


func test_a_script_on_a_wheel_can_read_it_whenever_it_is_moved() -> void:
	add_ground()
	var car := make_bare_car()
	var wheel := WatchfulWheel.new()
	wheel.position = Vector3(0, wheel.radius, 0)
	car.add_child(wheel)
	wheel.set_notify_local_transform(true)
	spawn(car, Transform3D.IDENTITY, 10.0)
	await simulate_ticks(10)
	assert_near(wheel.seen_speed, 10.0, 0.2, "the speed that the script read")
	remove_child(car)
	assert_near(wheel.transform.basis.y, Vector3.UP, 1e-6, "the wheel back at rest")
	car.free()


func test_a_motors_script_can_free_a_wheel_in_any_tick_asleep_or_awake() -> void:
	add_ground()
	var motor := WreckingMotor.new()
	motor.motor_type = RaycastVehicleMotor.TYPE_SCRIPT
	motor.idle_rpm = 0.0
	# A sleeping car looks at its wheels in one tick of about thirty, so one car takes each tick.
	var cars: Array[RaycastVehicle] = []
	for index in 34:
		var car := make_bare_car()
		car.motor = motor.duplicate()
		car.can_sleep = index > 0
		cars.append(spawn(car, at(5.0 * index, 0, 0)))
	await simulate_seconds(2.0)
	for car in cars:
		assert_equal(car.sleeping, car.can_sleep, "whether it sleeps")
		car.motor.victim = car.get_wheels()[0]
		await simulate_ticks(1)
	await simulate_ticks(2)
	for car in cars:
		assert_equal([car.get_wheels().size(), car.sleeping], [3, false])


func test_a_wrong_gear_engine_teleport_or_state_changes_nothing() -> void:
	var car := _drive()
	for text in ["`gear` is 9", "`engine` must be", "`teleport` needs", "`speed` is NaN"]:
		expect_logged(text)
	car.gear = 9
	car.engine = self
	car.teleport(at(NAN, 0, 0))
	car.teleport(Transform3D.IDENTITY, NAN)
	var state := car.save_state()
	var with_nan := state.duplicate()
	with_nan[-1] = NAN
	var three_wheeler := make_bare_car()
	three_wheeler.get_child(0).free()
	var wrong_states := {
		"too short": state.slice(0, -1),
		"too long": state + PackedFloat64Array([0.0]),
		"drivetrain need": three_wheeler.save_state(),
		"holds a number": with_nan,
	}
	three_wheeler.free()
	for text in wrong_states:
		expect_logged(text)
		assert_equal(car.restore_state(wrong_states[text]), ERR_INVALID_DATA)
	assert_equal([car.engine, car.save_state()], [null, state])
	await _assert_drives_on(car)


func test_a_gearbox_that_loses_its_top_gears_falls_back_to_the_highest_left() -> void:
	var car := _drive()
	car.gear = 6
	car.drivetrain = RaycastVehicleDrivetrain.new()
	car.drivetrain.gear_ratios = [1.5]
	await _assert_drives_on(car)
	assert_equal(car.gear, 1)


func test_with_no_wheels_it_warns_and_lies_on_the_ground() -> void:
	add_ground()
	var car := spawn(RaycastVehicle.new(), at(0, 1, 0))
	car.throttle = 1.0
	expect_logged("It has no wheels")
	await simulate_seconds(2.0)
	assert_near(car.position, Vector3.ZERO, 0.1, "the position")


func test_a_scaled_body_warns_and_stays_finite() -> void:
	add_ground()
	var car := make_bare_car()
	car.scale = Vector3(2, 2, 2)
	assert_contains(car.get_setup_warnings()[0], "`scale`")
	expect_logged("`scale`")
	add_child(car)
	await simulate_seconds(1.0)
	assert_true(car.global_transform.is_finite(), "the transform is finite")


func test_wheels_can_be_added_moved_and_freed_while_driving() -> void:
	var car := _drive()
	await simulate_ticks(5)
	for x in [-0.8, 0.8]:
		var wheel := RaycastVehicleWheel.new()
		wheel.position = Vector3(x, wheel.radius, 0)
		car.add_child(wheel)
	await _assert_drives_on(car)
	assert_equal(car.grounded_wheel_count, 6)
	assert_false(car.slipping, "slipping")
	car.get_wheels()[4].position.x = -1.0
	await _assert_drives_on(car)
	assert_near(car.to_local(car.get_wheels()[4].contact_point).x, -1.0, 0.01, "the moved contact")
	car.get_wheels()[5].free()
	car.get_wheels()[4].queue_free()
	await _assert_drives_on(car)
	for wheel in car.get_wheels():
		wheel.free()
		await simulate_ticks(10)
	assert_true(car.global_transform.is_finite(), "the transform is finite")


func test_a_vehicle_can_leave_the_tree_come_back_and_be_duplicated() -> void:
	var car := _drive()
	await simulate_ticks(10)
	remove_child(car)
	assert_near(car.get_wheels()[0].transform.basis.y, Vector3.UP, 1e-6, "a wheel back at rest")
	var twin: RaycastVehicle = car.duplicate()
	add_child(car)
	spawn(twin, at(10, 0, 0), 10.0)
	await _assert_drives_on(car)
	await _assert_drives_on(twin)


func test_a_curve_with_a_nan_point_is_named_once() -> void:
	var curve := Curve.new()
	curve.add_point(Vector2(0.0, 0.5))
	curve.add_point(Vector2(1.0, 1.0))
	curve.set_point_value(1, NAN)
	var car: RaycastVehicle = load("res://addons/backroads/presets/sports_car.tscn").instantiate()
	car.motor = RaycastVehicleMotor.new()
	car.motor.torque_curve = curve
	car.get_wheels()[0].tyre = RaycastVehicleTyre.new()
	car.get_wheels()[0].tyre.grip_curve = curve
	expect_logged("`torque_curve` has a point that is NaN")
	expect_logged("`grip_curve` has a point that is NaN")
	add_child(car)
	await simulate_ticks(10)
	assert_true(car.global_position.is_finite(), "the car has a place")
