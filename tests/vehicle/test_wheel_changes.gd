# run-with: godot-physics, jolt
extends "res://tests/vehicle/vehicle_case.gd"
## New tyres, lost wheels, and wheels that a script adds or takes away.


func test_each_way_of_changing_a_tyre_gives_a_new_one_and_nothing_else_does() -> void:
	add_ground()
	var car := spawn(_make_wearing_car(), Transform3D.IDENTITY, 25.0)
	var wheels := car.get_wheels()
	car.steering = 1.0
	await simulate_seconds(3.0)
	car.teleport(Transform3D.IDENTITY)
	car.steering = 0.0
	var worn := wheels[3].wear
	assert_greater(worn, 0.01, "the wear from cornering")
	wheels[0].change_tyre()
	wheels[1].tyre = wheels[1].tyre.duplicate()
	wheels[2].wear = 0.0
	wheels[2].temperature = 20.0
	wheels[3].tyre = wheels[3].tyre
	wheels[3].tyre.lateral_friction = 1.2
	for moment in 2:
		for wheel in wheels.slice(0, 3):
			assert_near(Vector2(wheel.wear, wheel.temperature), Vector2(0, 20), 0.001, "the tread")
		assert_near(wheels[3].wear, worn, 0.001, "the wear of the tyre that was left on")
		await simulate_ticks(3)
	car.change_tyres()
	var state := car.save_state()
	wheels[3].wear = 0.5
	car.restore_state(state)
	await simulate_ticks(2)
	assert_near(wheels[3].wear, 0.0, 0.001, "the wear that was saved")


func test_wear_and_temperature_set_the_grip_even_of_a_sleeping_or_unbuilt_car() -> void:
	add_ground()
	var car := _make_wearing_car()
	var wheel := car.get_wheels()[0]
	wheel.temperature = 80.0
	wheel.wear = 1.0
	spawn(car)
	var grip := func() -> float: return wheel.lateral_force_limit / wheel.load
	await simulate_ticks(5)
	assert_within(grip.call(), 0.7 * wheel.tyre.lateral_friction, 0.01, "a bald tyre's grip")
	await seconds_until(func() -> bool: return car.sleeping, 5.0)
	wheel.wear = 0.0
	await simulate_ticks(3)
	assert_within(grip.call(), wheel.tyre.lateral_friction, 0.01, "a new, warm tyre's grip")
	for text in ["`wear` is 2", "`temperature` is NaN"]:
		expect_logged(text)
	wheel.wear = 2.0
	wheel.temperature = NAN
	assert_near(Vector2(wheel.wear, wheel.temperature / 80.0), Vector2(0, 1), 0.05, "the tread")


func test_a_lost_wheel_changes_no_role_in_a_rebuild_a_save_a_copy_or_a_repair() -> void:
	var cases := []
	for lost in [[0], [3], [0, 1], [4, 5], [0, 2, 4], [0, 1, 2, 3]]:
		for layout in [RaycastVehicleDrivetrain.LAYOUT_FRONT, RaycastVehicleDrivetrain.LAYOUT_REAR]:
			cases.append({lost = lost, layout = layout, car = _add_hanging_truck(layout)})
	var whole := await _roles(cases.map(func(case): return case.car))
	var left := []
	for index in cases.size():
		var case: Dictionary = cases[index]
		left.append(whole[index].duplicate())
		case.wheels = case.lost.map(func(number): return case.car.get_wheels()[number])
		for wheel: RaycastVehicleWheel in case.wheels:
			wheel.wear = 0.4
			case.car.remove_child(wheel)
			left[-1].erase(wheel.name)
	var cars := cases.map(func(case): return case.car)
	assert_equal(await _roles(cars), left, "the roles after the loss")
	for car: RaycastVehicle in cars:
		car.drag_area = 2.0
		car.fit_suspension()
	assert_equal(await _roles(cars), left, "the roles after a rebuild")

	var loaded := []
	for case: Dictionary in cases:
		loaded.append(_add_hanging_truck(case.layout))
		for wheel: RaycastVehicleWheel in case.wheels:
			loaded[-1].get_node(NodePath(wheel.name)).free()
		var state: Array = JSON.parse_string(JSON.stringify(case.car.save_state()))
		assert_equal(loaded[-1].restore_state(state), OK)
	assert_equal(await _roles(loaded), left, "the roles in a saved game")
	var copies := cars.map(func(car): return car.duplicate())
	copies.map(add_child)
	assert_equal(await _roles(copies), left, "the roles in a copy")

	for case: Dictionary in cases:
		case.wheels.map(case.car.add_child)
	assert_equal(await _roles(cars), whole, "the roles after the repair")
	assert_equal(cases[0].wheels[0].wear, 0.4, "the wear of a wheel that was put back")


func test_a_state_finds_its_wheels_in_any_order_and_misses_none() -> void:
	var repaired := _add_hanging_truck(0)
	var whole := _add_hanging_truck(0)
	await simulate_ticks(2)
	var wheel := repaired.get_wheels()[0]
	wheel.wear = 0.4
	repaired.remove_child(wheel)
	expect_logged("without a wheel that this vehicle has")
	assert_equal(whole.restore_state(repaired.save_state()), ERR_INVALID_DATA)
	repaired.add_child(wheel)
	assert_equal(whole.restore_state(repaired.save_state()), OK)
	assert_equal(whole.get_wheels().map(func(it): return it.wear), [0.4, 0.0, 0.0, 0.0, 0.0, 0.0])


func test_a_front_driven_car_drags_itself_along_without_its_rear_wheels() -> void:
	add_ground()
	var car: RaycastVehicle = load(SPORTS_CAR.replace("sports_car", "hatchback")).instantiate()
	car.engine.free()
	spawn(car)
	await simulate_ticks(10)
	var wheels := car.get_wheels()
	wheels[2].free()
	wheels[3].free()
	car.throttle = 1.0
	car.steering = 0.3
	await simulate_seconds(4.0)
	assert_greater(car.speed, 2.0, "the speed")
	assert_greater(wheels[0].steer_angle, 0.05, "the steering")


func test_a_script_can_still_reshape_a_vehicle() -> void:
	var cars := range(4).map(func(_index): return _add_hanging_truck(0))
	var remove_front := func(car: RaycastVehicle) -> void:
		for wheel in car.get_wheels().slice(0, 2):
			wheel.free()
	cars[0].get_ride_height()
	remove_front.call(cars[0])
	await simulate_ticks(2)
	cars.slice(1).map(remove_front)
	cars[1].forget_lost_wheels()
	await simulate_ticks(2)
	cars[2].forget_lost_wheels()
	for x in [-0.8, 0.8]:
		var wheel := RaycastVehicleWheel.new()
		wheel.position = Vector3(x, wheel.radius, 4.0)
		cars[3].add_child(wheel)
	for roles: Dictionary in await _roles(cars):
		assert_equal([roles.Wheel2.steers, roles.Wheel4.steers], [1, 0], "the axles that steer")


func test_fitting_the_suspension_levels_a_vehicle_on_the_wheels_that_are_left() -> void:
	add_ground()
	var car := _add_hanging_truck(0)
	car.freeze = false
	car.collision_mask = 1
	await simulate_ticks(2)
	car.get_node("Wheel2").free()
	car.get_node("Wheel3").free()
	await simulate_seconds(2.0)
	assert_less(car.position.y, -0.02, "the height on four springs of six")
	car.fit_suspension()
	await simulate_seconds(3.0)
	assert_near(car.position.y, 0.0, 0.002, "the height after fitting")


func _make_wearing_car() -> RaycastVehicle:
	var car := make_bare_car()
	for wheel in car.get_wheels():
		wheel.tyre = RaycastVehicleTyre.new()
		wheel.tyre.heat_and_wear_enabled = true
		wheel.tyre.sliding_life = 100.0
	car.assists = RaycastVehicleAssists.new()
	car.assists.disable_all()
	return car


## Three axles, held in the air, where each wheel shows what turns it.
func _add_hanging_truck(layout: int) -> RaycastVehicle:
	var car := RaycastVehicle.new()
	car.freeze = true
	car.collision_layer = 2
	car.collision_mask = 4
	car.drivetrain = RaycastVehicleDrivetrain.new()
	car.drivetrain.layout = layout
	car.assists = RaycastVehicleAssists.new()
	car.assists.disable_all()
	var suspension := RaycastVehicleSuspension.new()
	suspension.toe = 0.02
	for index in 6:
		var wheel := RaycastVehicleWheel.new()
		wheel.name = "Wheel%d" % index
		wheel.suspension = suspension
		wheel.position = Vector3([-0.8, 0.8][index % 2], wheel.radius, 2.0 * (index >> 1) - 2.0)
		car.add_child(wheel)
	add_child(car)
	return car


## For each car, what each wheel is seen to do, by its name.
func _roles(cars: Array) -> Array:
	var roles := cars.map(func(_car): return {})
	# The controls, the speed to start at, and the wheel's part in the result.
	var trials := {
		side = [{}, 0.0, func(wheel): return signf(wheel.steer_angle)],
		steers = [{steering = 1.0}, 0.0, func(wheel): return wheel.steer_angle > 0.2],
		drives = [{throttle = 1.0}, 0.0, func(wheel): return wheel.angular_velocity > 1.0],
		holds = [{handbrake = 1.0, gear = 0}, 5.0, func(wheel): return wheel.rpm < 1.0],
	}
	for role: StringName in trials:
		for car: RaycastVehicle in cars:
			car.gear = 1
			car.teleport(Transform3D.IDENTITY, trials[role][1])
			var controls := {steering = 0.0, throttle = 0.0, handbrake = 0.0}
			controls.merge(trials[role][0], true)
			for control: StringName in controls:
				car.set(control, controls[control])
		await simulate_ticks(40)
		for index in cars.size():
			for wheel: RaycastVehicleWheel in cars[index].get_wheels():
				roles[index].get_or_add(wheel.name, {})[role] = int(trials[role][2].call(wheel))
	return roles
