# run-with: godot-physics, jolt
# timeout-s: 600
extends "res://tests/vehicle/vehicle_case.gd"
## Surfaces, ground that moves (acceptance case 24), gaps and kerbs.


func _sweep(car: RaycastVehicle) -> RaycastVehicle:
	for wheel in car.get_wheels():
		wheel.swept = true
	return car


func test_a_surface_comes_from_a_name_a_resource_a_callable_or_a_group() -> void:
	var wet := RaycastVehicleSurface.from_name("tarmac")
	wet.surface_name = &"wet"
	wet.grip = 0.5
	var by_place := func(place: Vector3) -> Variant: return "snow" if place.x > 0 else "nothing"
	var labels := [null, "ice", &"gravel", wet, by_place, ["surface_grass"], ["surface_x", "y"]]
	var names := ["tarmac", "ice", "gravel", "wet", "snow", "grass", "tarmac"]
	var grips := [1.0, 0.1, 0.62, 0.5, 0.3, 0.55, 1.0]
	var cars: Array[RaycastVehicle] = []
	for label in labels:
		var place := at(20.0 * cars.size(), 0, 0)
		var ground := add_ground(place, Vector3(15, 4, 200))
		if label is Array:
			label.map(ground.add_to_group)
		else:
			ground.set_meta("backroads_surface", label)
		cars.append(spawn(make_test_car(), place, 25.0))
		cars[-1].brake = 1.0
	await simulate_seconds(1.0)
	var speeds := cars.map(func(car): return car.speed)
	await simulate_seconds(1.0)
	for index in cars.size():
		var wheel := cars[index].get_wheels()[0]
		assert_equal(wheel.surface_name, names[index])
		assert_equal(wheel.surface_takes_marks, names[index] != "ice", "whether it takes marks")
		assert_within(speeds[index] - cars[index].speed, grips[index] * GRAVITY, 0.02, names[index])
	assert_equal(cars[2].get_wheels()[0].surface_type, RaycastVehicleSurface.TYPE_GRAVEL)


func test_a_wrong_surface_name_gives_one_warning_and_tarmac() -> void:
	add_ground().set_meta("backroads_surface", "cheese")
	var car := spawn(make_bare_car())
	expect_logged('"cheese" is not a surface')
	await simulate_ticks(10)
	assert_equal(car.get_wheels()[0].surface_name, "tarmac")


func test_24_braked_on_a_moving_platform_it_stays_put() -> void:
	var platform := AnimatableBody3D.new()
	add_box(platform, Transform3D.IDENTITY, Vector3(10, 1, 10))
	var car := spawn(make_test_car())
	car.brake = 1.0
	var place := Vector3.ZERO
	var seconds := 60 if is_long_run() else 10
	for tick in 60 * (5 + seconds):
		platform.position += Vector3(3, 0, -4) / 60.0 * minf(tick / 120.0, 1.0)
		await simulate_ticks(1)
		if tick == 300:
			place = car.position - platform.position
	var drift_m := (car.position - platform.position).distance_to(place)
	assert_between(drift_m, 0.0, 0.01 * seconds / 60.0, "24 drift")
	assert_near(car.speed, 0.0, 0.01, "the speed over the platform")


func test_a_steadily_rising_lift_does_not_squash_the_springs() -> void:
	var lift := AnimatableBody3D.new()
	add_box(lift, Transform3D.IDENTITY, Vector3(10, 1, 10))
	var car := spawn(make_test_car())
	for tick in 300:
		lift.position.y += 5.0 / 60.0 * minf(tick / 120.0, 1.0)
		await simulate_ticks(1)
	assert_near(car.get_wheels()[0].compression, 0.0, 0.002, "the compression")


func test_a_conveyor_carries_a_braked_car() -> void:
	add_ground().constant_linear_velocity = Vector3(2, 0, 0)
	var car := spawn(make_bare_car())
	car.handbrake = 1.0
	await simulate_seconds(3.0)
	assert_near(car.linear_velocity, Vector3(2, 0, 0), 0.02, "the velocity")


func test_24_driving_off_a_free_raft_keeps_the_total_momentum_at_zero() -> void:
	var raft := RigidBody3D.new()
	raft.mass = 1200.0
	raft.gravity_scale = 0.0
	raft.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	raft.axis_lock_linear_y = true
	raft.lock_rotation = true
	add_box(raft, Transform3D.IDENTITY, Vector3(6, 1, 16))
	var car := spawn(make_test_car())
	car.gear = 1
	car.throttle = 0.7
	await seconds_until(func() -> bool: return car.position.z - raft.position.z < -10.5, 5.0)
	assert_equal(car.grounded_wheel_count, 0, "the wheels still on the raft")
	assert_less(car.linear_velocity.z, -3.0, "the car's velocity")
	assert_within(raft.linear_velocity.z, -car.linear_velocity.z, 0.01, "24 raft's velocity")


func test_a_car_tips_a_see_saw() -> void:
	add_ground(at(0, -1, 0))
	var plank := RigidBody3D.new()
	plank.mass = 300.0
	add_box(plank, Transform3D.IDENTITY, Vector3(4, 0.2, 14))
	var hinge := HingeJoint3D.new()
	hinge.transform = Transform3D(Basis(Vector3.UP, PI / 2), Vector3(0, -0.1, 0))
	add_child(hinge)
	hinge.node_a = plank.get_path()
	var car := spawn(make_bare_car(), at(0, 0, -3))
	await simulate_seconds(5.0)
	assert_near(plank.rotation.x, -asin(0.8 / 7.0), 0.01, "the plank's tilt")
	assert_less(car.linear_velocity.length(), 0.05, "the car's speed")


func test_it_parks_calmly_on_a_plank_far_lighter_than_itself() -> void:
	add_ground(at(0, -0.1, 0), Vector3(50, 4, 50))
	var plank := RigidBody3D.new()
	plank.mass = 5.0
	add_box(plank, at(0, 0, -1.3), Vector3(2.4, 0.1, 0.6))
	var car := spawn(make_bare_car())
	await simulate_seconds(5.0)
	assert_less(car.linear_velocity.length(), 0.02, "the car's speed")
	assert_near(plank.position, Vector3(0, -0.05, -1.3), 0.06, "the plank's place")
	assert_equal(car.get_wheels()[0].contact_collider, plank)


func test_a_swept_wheel_bridges_a_gap_that_a_ray_drops_into() -> void:
	add_ground(at(0, 0, 10), Vector3(40, 2, 23.6))
	add_ground(at(0, 0, -12), Vector3(40, 2, 20))
	var cars := [spawn(make_test_car(), at(-5, 0, 0), 1.0)]
	cars.append(spawn(_sweep(make_test_car()), at(5, 0, 0), 1.0))
	var drops_m := [0.0, 0.0]
	for tick in 100:
		await simulate_ticks(1)
		for index in 2:
			drops_m[index] = maxf(
				drops_m[index], 0.3 - cars[index].get_wheels()[0].global_position.y
			)
	assert_greater(drops_m[0], 0.05, "a ray's drop")
	assert_between(drops_m[1], 0.01, 0.02, "a swept wheel's drop")
	assert_less(cars[1].position.z, -1.3, "how far it got")


func test_a_swept_wheel_starts_up_a_kerb_before_its_hub_is_over_it() -> void:
	add_ground(Transform3D.IDENTITY, Vector3(40, 2, 40))
	add_ground(at(0, 0.12, -13), Vector3(10, 1, 20))
	var car := spawn(_sweep(make_test_car()), Transform3D.IDENTITY, 3.0)
	var wheel := car.get_wheels()[0]
	await seconds_until(func() -> bool: return wheel.contact_point.y > 0.1, 2.0)
	assert_greater(wheel.global_position.z, -2.87, "where the hub is")
	assert_greater(wheel.contact_normal.z, 0.4, "how far the normal leans back")
	await simulate_seconds(3.0)
	assert_near(car.position.y, 0.12, 0.01, "the height on the kerb")


func test_a_wheel_spawned_in_the_ground_recovers() -> void:
	add_ground(Transform3D.IDENTITY, Vector3(1000, 4, 1000))
	var cars := [spawn(make_bare_car(), at(-5, -0.1, 0))]
	cars.append(spawn(_sweep(make_bare_car()), at(5, -0.1, 0)))
	await simulate_seconds(3.0)
	for car in cars:
		assert_near(car.position.y, 0.0, 0.001, "the height")
		assert_less(car.linear_velocity.length(), 0.001, "the speed")


func test_a_wheel_sees_only_the_layers_of_its_mask() -> void:
	add_ground().collision_layer = 2
	var car := make_bare_car()
	car.get_wheels()[0].collision_mask = 2
	spawn(car)
	await simulate_ticks(3)
	assert_equal(car.get_wheels().map(func(wheel): return wheel.in_air), [false, true, true, true])


func test_a_wheel_looks_through_its_own_vehicles_shapes() -> void:
	add_ground()
	var car := make_bare_car()
	var floor_pan := CollisionShape3D.new()
	floor_pan.shape = BoxShape3D.new()
	floor_pan.shape.size = Vector3(2.0, 0.1, 4.0)
	floor_pan.position.y = 0.3
	car.add_child(floor_pan)
	spawn(car)
	await simulate_seconds(1.0)
	assert_near(car.position.y, 0.0, 0.001, "the height")
	assert_near(total_load(car), car.mass * GRAVITY, 60.0, "the load on the wheels")


func test_with_its_weight_given_as_a_force_it_stands_as_modelled() -> void:
	add_ground()
	var car := make_bare_car()
	car.gravity_scale = 0.0
	car.constant_force = Vector3.DOWN * 6.0 * car.mass
	spawn(car)
	await simulate_seconds(2.0)
	assert_near(car.position.y, 0.0, 0.001, "the height")


func test_a_wheel_follows_still_ground_that_a_script_raises() -> void:
	var ground := add_ground()
	var car := make_bare_car()
	car.can_sleep = false
	spawn(car)
	for tick in 120:
		ground.position.y += 1.0 / 60.0
		await simulate_ticks(1)
	await simulate_seconds(2.0)
	assert_near(car.position.y, 2.0, 0.002, "the height")


func test_light_boxes_scatter_and_overturn_nothing() -> void:
	add_ground()
	var cars: Array[RaycastVehicle] = []
	for index in 12:
		var x := 30.0 * index
		var car := make_bare_car() if index % 2 else _make_off_roader()
		cars.append(spawn(car, at(x, 0, 0), 8.0 + 2.0 * index))
		var side_m := 0.3 + 0.15 * (index % 3)
		for place in 3:
			var box := RigidBody3D.new()
			box.mass = 3.0 + index
			add_box(box, at(x + 0.8 * (place - 1), side_m, -8), Vector3.ONE * side_m)
	var least_upright := 1.0
	for tick in 180:
		await simulate_ticks(1)
		for car in cars:
			least_upright = minf(least_upright, car.global_basis.y.y)
	assert_less(rad_to_deg(acos(least_upright)), 10.0, "the greatest tilt")


func test_a_barrel_that_explodes_on_impact_still_throws_the_car() -> void:
	add_ground()
	var barrel := RigidBody3D.new()
	add_box(barrel, at(0, 0.9, -6), Vector3(0.6, 0.9, 0.6))
	var car := spawn(make_bare_car(), Transform3D.IDENTITY, 8.0)
	car.max_contacts_reported = 4
	await seconds_until(func() -> bool: return car.get_contact_count() > 0, 2.0)
	car.apply_central_impulse(Vector3.UP * 8.0 * car.mass)
	await simulate_ticks(6)
	assert_near(car.linear_velocity.y, 8.0 - 0.1 * GRAVITY, 0.5, "the speed upwards")


func test_a_swept_wheel_does_not_climb_a_wall_that_it_is_steered_into() -> void:
	add_ground()
	var cars: Array[RaycastVehicle] = []
	for index in 6:
		add_ground(at(30.0 * index + 3.0, 3, 0), Vector3(0.3, 3, 400))
		cars.append(spawn(_make_off_roader(), at(30.0 * index, 0, 0), 10.0 + 2.0 * index))
		cars[-1].throttle = 1.0
		cars[-1].steering = -1.0
	var highest_m := 0.0
	for tick in 300:
		await simulate_ticks(1)
		for car in cars:
			for wheel in car.get_wheels():
				highest_m = maxf(highest_m, wheel.contact_point.y)
	assert_less(highest_m, 0.01, "the highest contact")


func _make_off_roader() -> RaycastVehicle:
	var car: RaycastVehicle = load(SPORTS_CAR.replace("sports_car", "off_roader")).instantiate()
	car.get_node("Engine").free()
	return car
