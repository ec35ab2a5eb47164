# run-with: godot-physics, jolt, threaded-jolt
extends "res://tests/vehicle/vehicle_case.gd"
## Vehicles that a script moves.

const TICK_S := 1.0 / 60.0


func _carry(car: RaycastVehicle, speed_m_s: float, ticks: int) -> void:
	var velocity := Vector3.FORWARD * speed_m_s
	for tick in ticks:
		await simulate_ticks(1)
		car.move_puppet(car.global_transform.translated(velocity * TICK_S), velocity, Vector3.ZERO)


func test_a_puppet_goes_where_it_is_put_with_no_ground() -> void:
	var car := spawn(make_bare_car(), at(0, 50, 0), 10.0)
	car.puppet = true
	car.steering = 0.1
	await _carry(car, 20.0, 120)
	assert_near(car.position.distance_to(Vector3(0, 50, -40)), 0.0, 0.001, "its place")
	assert_near(car.speed, 20.0, 1e-4, "its speed")
	assert_near(car.linear_velocity.length(), 20.0, 0.01, "the speed that others meet")
	var wheels := car.get_wheels()
	assert_near(wheels[3].angular_velocity * wheels[3].radius, 20.0, 0.01, "the tread's speed")
	assert_greater(-wheels[0].basis.x.z, 0.005, "the front wheel's turn to the left")
	assert_equal(car.grounded_wheel_count, 0, "wheels in contact")
	assert_false(car.is_in_group("backroads_terrain_bodies"), "it asks for terrain colliders")
	assert_false(car.freeze, "the user's freeze")


func test_its_gear_and_revs_follow_its_speed_unless_they_are_set() -> void:
	var car: RaycastVehicle = spawn(load(SPORTS_CAR).instantiate())
	car.puppet = true
	await _carry(car, 30.0, 300)
	assert_greater(car.gear, 2, "the gear")
	var ratio := car.drivetrain.gear_ratios[car.gear - 1] * car.drivetrain.final_drive
	var rpm := 30.0 / car.get_wheels()[3].radius * ratio * 60.0 / TAU
	assert_within(car.engine_rpm, rpm, 0.01, "the revs")
	assert_within(car.engine.rpm, rpm, 0.02, "the revs that are heard")
	for tick in 10:
		car.engine_rpm = 5000.0
		await simulate_ticks(1)
	assert_within(car.engine_rpm, 5000.0, 0.001, "the revs that were set")
	await _carry(car, 0.0, 120)
	assert_between(car.engine_rpm, 600.0, 1100.0, "the revs at rest")


func test_neither_switch_makes_a_jump() -> void:
	add_ground()
	var car := spawn(make_bare_car(), at(0, 0, 0), 25.0)
	car.throttle = 0.2
	await simulate_seconds(2.0)
	var last := car.position
	var speed := car.speed
	var worst := Vector3.ZERO
	for tick in 90:
		await simulate_ticks(1)
		if tick == 20:
			car.puppet = true
		elif tick == 60:
			car.puppet = false
		elif car.puppet:
			var velocity := Vector3.FORWARD * speed
			var pose := car.global_transform.translated(velocity * TICK_S)
			car.move_puppet(pose, velocity, Vector3.ZERO)
		worst = worst.max((car.position - last - Vector3.FORWARD * speed * TICK_S).abs())
		last = car.position
		speed = car.speed
	assert_less(worst.z, 0.001, "the worst step along, off its speed")
	assert_less(worst.y, 0.0005, "the worst step in height")
	assert_equal(car.grounded_wheel_count, 4, "wheels in contact")
	assert_false(car.slipping, "it slips")
	assert_true(car.is_in_group("backroads_terrain_bodies"), "it asks for terrain colliders")


func test_it_is_held_up_until_the_ground_has_had_a_tick_to_come() -> void:
	var car := spawn(make_bare_car())
	car.puppet = true
	await _carry(car, 10.0, 10)
	car.puppet = false
	await simulate_ticks(1)
	assert_near(car.linear_velocity.y, 0.0, 0.02, "its fall after a tick")
	await simulate_ticks(30)
	assert_near(car.linear_velocity.y, -GRAVITY / 2.0, 0.1, "its fall half a second later")


func test_a_puppet_is_solid_and_a_jump_kicks_nothing() -> void:
	add_ground()
	var puppet := spawn(make_bare_car(), at(0, 0, -500))
	puppet.puppet = true
	var origin := add_origin(null, 1e6)
	await simulate_ticks(2)
	puppet.teleport(at(0, 0, -12))
	await simulate_ticks(1)
	assert_less(puppet.linear_velocity.length(), 0.01, "its speed after a teleport")
	origin.shift_to(1024, 0, 0)
	await simulate_ticks(2)
	assert_less(puppet.linear_velocity.length(), 0.01, "its speed after a shift")
	var place := puppet.position
	var car := spawn(make_bare_car(), at(place.x, 0, 0), 8.0)
	await simulate_seconds(3.0)
	assert_greater(car.position.z, -10.0, "where the other car stopped")
	assert_equal(puppet.position, place, "where the puppet is")


func test_the_ride_height_is_where_it_comes_to_rest() -> void:
	add_ground()
	var car := make_bare_car()
	for wheel in car.get_wheels():
		wheel.position.y -= 0.4
	assert_near(car.get_ride_height(), 0.4, 1e-6, "before it enters the tree")
	spawn(car, at(0, 0.6, 0))
	await simulate_seconds(3.0)
	assert_near(car.position.y, 0.4, 0.002, "its height at rest")


func test_bad_moves_are_refused_and_freeze_does_not_drop_it() -> void:
	var car := spawn(make_bare_car(), at(0, 5, 0))
	expect_logged("needs `puppet` to be true")
	car.move_puppet(at(1, 1, 1), Vector3.ZERO, Vector3.ZERO)
	car.puppet = true
	expect_logged("needs a finite transform")
	car.move_puppet(at(NAN, 1, 1), Vector3.ZERO, Vector3.ZERO)
	expect_logged("needs finite velocities")
	car.move_puppet(at(1, 1, 1), Vector3(NAN, 0, 0), Vector3.ZERO)
	await simulate_ticks(2)
	car.freeze = true
	car.freeze = false
	await simulate_ticks(30)
	assert_equal(car.position, Vector3(0, 5, 0), "its place")
