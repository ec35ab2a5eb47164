# run-with: godot-physics, jolt, threaded-jolt
extends "res://tests/vehicle/vehicle_case.gd"
## Wheels pass through what their vehicle has a collision exception with.


func _add_barrier(x: float) -> StaticBody3D:
	return add_ground(at(x, 0.15, -8), Vector3(4, 0.15, 3))


func test_either_body_can_hold_the_exception() -> void:
	add_ground()
	var cars: Array[RaycastVehicle] = []
	for index in 6:
		var barrier := _add_barrier(10.0 * index)
		var car := spawn(make_bare_car(), at(10.0 * index, 0, 0), 12.0)
		for wheel in car.get_wheels():
			wheel.swept = index >= 3
		if index % 3 == 1:
			car.add_collision_exception_with(barrier)
		elif index % 3 == 2:
			barrier.add_collision_exception_with(car)
		cars.append(car)
	var rises_m := cars.map(func(_car): return 0.0)
	for tick in 70:
		await simulate_ticks(1)
		for index in 6:
			rises_m[index] = maxf(rises_m[index], cars[index].position.y)
	for index in 6:
		if index % 3 == 0:
			assert_greater(rises_m[index], 0.08, "the rise with no exception")
		else:
			assert_less(rises_m[index], 0.002, "the rise of car %d" % index)


func test_an_exception_can_come_and_go_under_a_parked_car() -> void:
	add_ground()
	var deck := add_ground(at(0, 0.15, 0), Vector3(6, 0.15, 6))
	var car := spawn(make_bare_car(), at(0, 0.15, 0))
	await simulate_seconds(2.0)
	assert_true(car.sleeping, "the car sleeps")
	car.add_collision_exception_with(deck)
	await simulate_seconds(3.0)
	assert_near(car.position.y, 0.0, 0.002, "the height through the deck")
	car.remove_collision_exception_with(deck)
	await simulate_seconds(3.0)
	assert_near(car.position.y, 0.15, 0.002, "the height back on it")


func test_a_car_with_hit_boxes_on_its_wheels_parks_and_sleeps() -> void:
	add_ground()
	var car := spawn(make_bare_car())
	for wheel in car.get_wheels():
		var hit_box := add_box(StaticBody3D.new(), at(0, 0.2, 0), Vector3.ONE * 0.4)
		hit_box.reparent(wheel, false)
		car.add_collision_exception_with(hit_box)
	await simulate_seconds(1.5)
	for tick in 120:
		await simulate_ticks(1)
		assert_near(car.position.y, 0.0, 0.001, "the height")
	assert_true(car.sleeping, "the car sleeps")


## Godot logs an error when it lists an exception with a body that has gone.
func test_exceptions_with_freed_bodies_log_nothing() -> void:
	var ground := add_ground()
	var car := spawn(make_bare_car(), Transform3D.IDENTITY, 5.0)
	for life_ticks in [20, 0, 3, 70]:
		var shell := add_box(StaticBody3D.new(), at(0, 50, 0), Vector3.ONE)
		car.add_collision_exception_with(shell)
		ground.add_collision_exception_with(shell)
		await simulate_ticks(life_ticks)
		shell.free()
		await simulate_ticks(20)
	assert_equal(car.grounded_wheel_count, 4, "the wheels on the ground")
