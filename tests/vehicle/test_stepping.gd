# run-with: godot-physics, jolt, threaded-godot-physics, threaded-jolt
extends "res://tests/vehicle/vehicle_case.gd"
## When vehicles are stepped, among the other nodes of a game.


class ScriptedCar:
	extends RaycastVehicle

	var is_braking := false
	var contact_ahead_m := 0.0

	func _physics_process(_delta: float) -> void:
		brake = 1.0 if is_braking else 0.0
		contact_ahead_m = -to_local(get_wheels()[0].contact_point).z


func _spawn_scripted(speed_m_s: float) -> ScriptedCar:
	var car := ScriptedCar.new()
	var donor := make_bare_car()
	for wheel in donor.get_wheels():
		donor.remove_child(wheel)
		car.add_child(wheel)
	donor.free()
	return spawn(car, Transform3D.IDENTITY, speed_m_s)


func test_a_control_set_by_the_vehicles_own_script_acts_in_that_tick() -> void:
	add_ground()
	var car := _spawn_scripted(20.0)
	await simulate_ticks(5)
	car.is_braking = true
	await simulate_ticks(1)
	assert_equal(car.applied_brake, 1.0)


func test_a_script_finds_the_contact_under_the_wheel_at_speed() -> void:
	add_ground()
	var car := _spawn_scripted(50.0)
	await simulate_ticks(30)
	assert_near(car.contact_ahead_m, 1.3, 0.02, "the front contact, ahead of the car's origin")


func test_a_paused_or_disabled_vehicle_is_left_alone_while_another_drives() -> void:
	add_ground()
	var cars := [spawn(make_bare_car()), spawn(make_bare_car(), at(6, 0, 0))]
	for car: RaycastVehicle in cars:
		car.gear = 0
	await simulate_ticks(10)
	var idle_rpm: float = cars[0].engine_rpm
	cars[0].process_mode = Node.PROCESS_MODE_DISABLED
	for car: RaycastVehicle in cars:
		car.throttle = 1.0
	await simulate_seconds(0.5)
	assert_equal(cars[0].engine_rpm, idle_rpm, "the disabled car's engine")
	assert_greater(cars[1].engine_rpm, 2.0 * idle_rpm, "the other's")

	cars[0].process_mode = Node.PROCESS_MODE_INHERIT
	get_tree().paused = true
	await simulate_seconds(0.5)
	assert_equal(cars[0].engine_rpm, idle_rpm, "the paused car's engine")
	get_tree().paused = false
	await simulate_seconds(0.5)
	assert_greater(cars[0].engine_rpm, 2.0 * idle_rpm, "its engine after the pause")


## Workers solve some of so many.
func test_a_car_drives_the_same_alone_as_among_a_hundred() -> void:
	add_ground()
	await simulate_ticks(1)
	var speeds := []
	for count in [1, 100]:
		var cars := _spawn_row(count)
		await simulate_seconds(1.0)
		for car in cars:
			speeds.append(car.speed)
			car.free()
	assert_greater(speeds[0], 2.0, "the speed")
	assert_near(speeds.min(), speeds[0], 1e-4, "the least speed among a hundred")
	assert_near(speeds.max(), speeds[0], 1e-4, "the greatest")


func test_a_surfaces_script_may_move_and_free_cars_that_a_worker_has() -> void:
	var ground := add_ground()
	var cars := _spawn_row(100)
	await simulate_ticks(5)
	var meddle := func(point: Vector3) -> StringName:
		# The batch before this car's is on offer.
		var index := roundi(point.x / 6.0) - 16
		if index >= 0 and is_instance_valid(cars[index]):
			if index % 4 == 0:
				cars[index].free()
			elif index % 4 == 1:
				cars[index].teleport(at(6.0 * index, 0, 0))
			else:
				assert_greater(cars[index].get_wheels()[0].load, 0.0, "a wheel's load")
		return &"tarmac"
	ground.set_meta("backroads_surface", meddle)
	await simulate_seconds(1.0)
	assert_false(is_instance_valid(cars[20]), "a freed car lives")
	assert_less(cars[21].speed, 0.5, "the speed of one that is put back in every tick")
	assert_greater(cars[22].speed, 2.0, "the speed of one that is only read")
	assert_near(cars[22].speed, cars[99].speed, 1e-4, "the same against one that is left alone")


func _spawn_row(count: int) -> Array:
	var cars := []
	for index in count:
		cars.append(spawn(make_bare_car(), at(6.0 * index, 0, 0)))
		cars[-1].throttle = 1.0
	return cars


func test_a_pause_leaves_no_push_on_a_vehicle_that_always_processes() -> void:
	add_ground()
	var car := spawn(make_bare_car(), Transform3D.IDENTITY, 20.0)
	car.process_mode = Node.PROCESS_MODE_ALWAYS
	await simulate_ticks(30)
	get_tree().paused = true
	await simulate_seconds(2.0)
	get_tree().paused = false
	await simulate_ticks(2)
	assert_near(car.linear_velocity.y, 0.0, 0.02, "the vertical speed after the pause")


func test_a_time_scale_of_zero_leaves_no_push_either() -> void:
	add_ground()
	var car := spawn(make_bare_car(), Transform3D.IDENTITY, 20.0)
	await simulate_ticks(30)
	Engine.time_scale = 0.0
	await simulate_ticks(120)
	Engine.time_scale = 1.0
	for tick in 4:
		await simulate_ticks(1)
		assert_near(car.linear_velocity.y, 0.0, 0.02, "the vertical speed afterwards")


func test_a_teleport_from_speed_to_rest_starts_no_slip() -> void:
	add_ground()
	var car := spawn(make_bare_car(), Transform3D.IDENTITY, 40.0)
	await simulate_ticks(10)
	car.teleport(Transform3D.IDENTITY)
	for tick in 10:
		await simulate_ticks(1)
		assert_false(car.slipping, "slipping")
	assert_near(car.position, Vector3.ZERO, 0.005, "the position")


func test_a_nan_velocity_never_reaches_the_pose() -> void:
	add_ground()
	var car := spawn(make_bare_car(), Transform3D.IDENTITY, 10.0)
	await simulate_ticks(10)
	expect_logged("`linear_velocity` is")
	car.linear_velocity = Vector3.ONE * NAN
	for tick in 3:
		await simulate_ticks(1)
		assert_true(car.position.is_finite(), "the position is finite")


func test_reset_upright_works_between_ticks() -> void:
	add_ground()
	var car := spawn(make_bare_car(), Transform3D(Basis(Vector3.BACK, PI), Vector3.UP * 1.5))
	await simulate_seconds(1.5)
	await get_tree().process_frame
	car.reset_upright()
	await simulate_ticks(3)
	assert_greater(car.basis.y.y, 0.99, "how upright it is")
	assert_near(car.position.y, 0.0, 0.06, "its height")


func test_a_handler_of_new_children_may_drive_the_vehicle() -> void:
	add_ground()
	var car := make_bare_car()
	car.debug_draw = true
	car.child_entered_tree.connect(func(_child: Node) -> void: car.gear = 0)
	spawn(car)
	await simulate_ticks(5)
	assert_equal([car.gear, car.grounded_wheel_count], [0, 4])


func test_a_vehicle_removed_by_a_handler_stops_each_slip_after_its_start() -> void:
	add_ground()
	var car := spawn(make_test_car(), Transform3D.IDENTITY, 20.0)
	var open := {}
	var start := func(key: int) -> void: open[key] = true
	var stop := func(key: int) -> void: assert_true(open.erase(key), "a start before the stop")
	car.slip_started.connect(start.bind(-1))
	car.slip_stopped.connect(stop.bind(-1).unbind(1))
	car.wheel_slip_started.connect(start.unbind(1))
	car.wheel_slip_stopped.connect(stop.unbind(2))
	car.wheel_slip_started.connect(remove_child.bind(car).unbind(2), CONNECT_ONE_SHOT)
	car.brake = 1.0
	await simulate_ticks(10)
	assert_equal([car.is_inside_tree(), open], [false, {}])
	car.free()


func test_a_copy_of_a_cornering_car_has_its_wheels_at_rest() -> void:
	add_ground()
	var car := spawn(make_bare_car(), Transform3D.IDENTITY, 12.0)
	car.steering = 1.0
	await simulate_seconds(1.0)
	car.get_wheels()[0].scale = Vector3.ONE * 2.0
	await simulate_ticks(2)
	var twin: RaycastVehicle = car.duplicate()
	spawn(twin, at(50, 0, 0))
	for index in 4:
		var wheel := twin.get_wheels()[index]
		assert_near(wheel.position.y, wheel.radius, 1e-5, "the hub's height")
		assert_near(wheel.basis.x, Vector3.RIGHT * (2 if index == 0 else 1), 1e-3, "the axle")


func test_a_sleeper_slides_when_its_callable_turns_the_slope_to_ice() -> void:
	var slope := Transform3D(Basis(Vector3.RIGHT, 0.3))
	var surface := ["tarmac"]
	add_ground(slope).set_meta("backroads_surface", func(_point: Vector3): return surface[0])
	var car := spawn(make_bare_car(), slope)
	assert_less(await seconds_until(func(): return car.sleeping, 8.0), INF, "the time to sleep")
	surface[0] = "ice"
	await simulate_seconds(1.5)
	assert_greater(car.linear_velocity.length(), 1.0, "the speed on ice")


func test_a_car_tows_a_trailer_set_up_as_the_manual_says() -> void:
	add_ground()
	var car := spawn(make_bare_car())
	var trailer := spawn(make_bare_car(), at(0, 0, 5))
	trailer.assists = RaycastVehicleAssists.new()
	trailer.assists.auto_hold_enabled = false
	trailer.ignition = false
	trailer.gear = 0
	var hitch := PinJoint3D.new()
	hitch.position = Vector3(0, 0.4, 2.5)
	hitch.node_a = car.get_path()
	hitch.node_b = trailer.get_path()
	add_child(hitch)
	await simulate_seconds(2.0)
	car.throttle = 0.5
	await simulate_seconds(4.0)
	assert_greater(trailer.speed, 3.0, "the trailer's speed")
	assert_false(trailer.slipping, "slipping")
