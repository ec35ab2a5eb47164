# run-with: godot-physics, jolt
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


func test_a_car_drives_the_same_alone_as_among_forty() -> void:
	add_ground()
	await simulate_ticks(1)
	var speeds := []
	for count in [1, 40]:
		var cars: Array[RaycastVehicle] = []
		for index in count:
			cars.append(spawn(make_bare_car(), at(6.0 * (count - 1 - index), 0, 0)))
			cars[-1].throttle = 1.0
		await simulate_seconds(1.0)
		speeds.append(cars[-1].speed)
		for car in cars:
			car.free()
	assert_greater(speeds[0], 2.0, "the speed")
	assert_near(speeds[1], speeds[0], 1e-4, "the speed among forty")
