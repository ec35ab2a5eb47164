# run-with: godot-physics, jolt, threaded-godot-physics, threaded-jolt
extends "crash_case.gd"
## The `impact` signal, and what a crash must honour.

const Example := preload("../manual/example.gd")

## From the sports car's origin to its nose.
const NOSE_M := 2.1


func test_a_wall_gives_one_impact_with_its_speed_and_place() -> void:
	add_ground()
	var wall := _add_wall()
	var runs := []
	for speed_kmh: float in [6.0, 20.0, 40.0, 50.0, 100.0, 300.0]:
		var z_m := NOSE_M + 0.1 + speed_kmh / 3.6 * random.randf_range(0.1, 0.15)
		runs.append(launch("sports_car", at(10.0 * runs.size(), 0, z_m), speed_kmh))
		runs[-1].car.set_meta("speed_m_s", speed_kmh / 3.6)
	await watch(runs, 1.0)
	for run: Run in runs:
		var speed_m_s: float = run.car.get_meta("speed_m_s")
		if assert_equal(run.impacts.size(), 1, "the impacts of the " + run.title):
			var impact: Dictionary = run.impacts[0]
			assert_near(impact.speed, speed_m_s, 0.02 * speed_m_s + 0.2, "its speed")
			assert_near(impact.place.z, 0.1, 0.2, "its place, on the wall")
			assert_near(impact.place.x, run.car.position.x, 1.0, "its place, on the nose")
			assert_equal(impact.body, wall)
		assert_equal([run.car.contact_monitor, run.car.max_contacts_reported], [false, 0])


func test_pushing_scraping_and_driving_give_no_more() -> void:
	add_ground()
	_add_wall()
	var pusher := launch("hatchback", at(-60, 0, 3.5), 20.0)
	var scraper := launch("sports_car", heading(deg_to_rad(-85), Vector3(0, 0, 1.5)), 100.0)
	var driver := launch("rally_car", heading(PI, Vector3(-80, 0, 9)), 150.0)
	for run: Run in [pusher, scraper, driver]:
		run.car.gear = 1 if run == pusher else 4
		run.car.throttle = 0.7
	scraper.car.steering = 0.1
	await watch([pusher, scraper, driver], 3.0)
	assert_less(scraper.car.position.z, 1.2, "how far the scraper is from the wall")
	assert_equal([pusher, scraper, driver].map(func(it): return it.impacts.size()), [1, 1, 0])
	pusher.car.teleport(at(-60, 0, 3.5), 20.0 / 3.6)
	await simulate_seconds(1.0)
	assert_equal(pusher.impacts.size(), 2, "the impacts after a second run")


func test_the_ground_a_crate_and_a_falling_ball_each_give_one() -> void:
	var ground := add_ground()
	var faller := launch(
		"sports_car", Transform3D(Basis(Vector3.BACK, PI), Vector3(0, 2.22, 0)), 0.0
	)
	var rammers := [launch("sports_car", at(20, 0, 9), 72.0), launch("truck", at(40, 0, 9), 200.0)]
	var crates := [_add_crate(20.0, 20.0), _add_crate(40.0, 9800.0)]
	var parked := launch("sports_car", at(60, 0, 0), 0.0)
	await simulate_seconds(0.5)
	assert_near(crates[1].linear_velocity.z, -200 / 7.2, 5.0, "the speed of a crate of equal mass")
	await simulate_seconds(1.5)
	assert_near(faller.impacts[0].speed, sqrt(2.0 * GRAVITY), 0.3, "the speed after a fall of 1 m")
	assert_equal(faller.impacts[0].body, ground)
	for index in 2:
		assert_equal(rammers[index].impacts[0].body, crates[index])
		assert_near(rammers[index].impacts[0].speed, [20.0, 55.5][index], 0.8)
	assert_true(parked.car.sleeping, "the parked car sleeps")
	var ball := _add_crate(60.0, 30.0)
	ball.position.y = 3.5
	await simulate_seconds(1.0)
	assert_equal(parked.impacts.map(func(it): return it.body), [ball])


func test_a_hard_landing_on_the_wheels_gives_one_and_a_jump_gives_none() -> void:
	var ground := add_ground()
	var runs := []
	for speed_m_s: float in [3.0, 14.0, 30.0, 60.0]:
		runs.append(launch("rally_car", at(10.0 * runs.size(), 0.05 * speed_m_s, 0), 0.0))
		runs[-1].car.linear_velocity.y = -speed_m_s
		runs[-1].car.set_meta("speed_m_s", speed_m_s)
	await watch(runs, 1.5)
	assert_equal(runs.pop_front().impacts, [], "the impacts of a jump")
	for run: Run in runs:
		if assert_equal(run.impacts.size(), 1, "the impacts of a hard landing"):
			assert_near(run.impacts[0].speed, run.car.get_meta("speed_m_s"), 1.0, "its speed")
			assert_near(run.impacts[0].place.y, 0.0, 0.01, "its place, on the ground")
			assert_equal(run.impacts[0].body, ground)


func test_no_impact_is_faster_than_the_bodies_closed() -> void:
	var ground := add_ground()
	var runs := []
	for kind: String in ["hatchback", "sports_car", "rally_car"]:
		var x_m := 20.0 * runs.size()
		runs.append(launch(kind, at(x_m, 0, 0), 0.0))
		launch("truck", heading(deg_to_rad(20), Vector3(x_m + 0.2, 5, 0)), 0.0)
	for speed_kmh: float in [20.0, 40.0]:
		var x_m := 20.0 * runs.size()
		runs.append(launch("off_roader", at(x_m, 0, 0), speed_kmh))
		for index in 6:
			var place := at(x_m + 0.7 * (index % 3 - 1), 0.6 if index < 3 else 1.2, -8)
			add_box(RigidBody3D.new(), place, Vector3.ONE * 0.6).mass = 3.0
	var fastest_m_s := {}
	var note := func(run: Run) -> void:
		var spin_m_s := run.car.angular_velocity.length() * 2.5
		var speed_m_s := run.car.linear_velocity.length() + spin_m_s
		fastest_m_s[run] = maxf(fastest_m_s.get(run, 0.0), speed_m_s)
	await watch(runs, 3.0, note)
	for run: Run in runs:
		assert_false(run.impacts.is_empty(), "the %s has no impact" % run.title)
		for impact: Dictionary in run.impacts:
			var others_m_s := sqrt(2.0 * GRAVITY * 5.0) if impact.body is RaycastVehicle else 0.0
			var what := "the %s, on %s" % [run.title, "ground" if impact.body == ground else "body"]
			assert_less(impact.speed, maxf(fastest_m_s[run], others_m_s) + 0.1, what)


func test_both_cars_hear_of_a_crash_be_one_a_puppet_or_asleep() -> void:
	add_ground()
	var pairs := []
	for index in 4:
		var target := launch("hatchback", at(20.0 * index, 0, 0), 0.0)
		target.car.puppet = index >= 2
		pairs.append([target])
	await simulate_seconds(2.0)
	assert_true(pairs[0][0].car.sleeping)
	for index in 4:
		var speed_kmh: float = [18.0, 180.0][index % 2]
		pairs[index].append(launch("hatchback", at(20.0 * index, 0, 5.5), speed_kmh))
	await simulate_seconds(0.6)
	for index in 4:
		for side in 2:
			var impacts: Array = pairs[index][side].impacts
			assert_equal(impacts.map(func(it): return it.body), [pairs[index][1 - side].car])
			assert_near(impacts[0].speed, [5.0, 50.0][index % 2], 0.3)


func test_a_blow_runs_through_a_queue_and_into_the_wall_behind() -> void:
	add_ground()
	_add_wall()
	var runs := range(3).map(func(it): return launch("hatchback", at(0, 0, 2.3 + 4.1 * it), 0.0))
	runs.append(launch("sports_car", at(0, 0, 20), 300.0))
	await watch(runs, 0.6)
	for index in 4:
		assert_near(runs[index].car.position.z, 2.1 + 3.9 * index, 0.35, "where it ends")
		assert_false(runs[index].impacts.is_empty(), "it has no impact")
	assert_worst(runs, func(run): return run.rise_m, 0.3, "the rise")


func test_layers_masks_exceptions_and_disabled_shapes_let_a_car_through() -> void:
	add_ground().collision_layer = 3
	var wall := _add_wall()
	var runs := range(8).map(func(it): return launch("sports_car", at(10 * it, 0, 20), 200.0))
	runs[0].car.collision_mask = 2
	runs[1].car.add_collision_exception_with(wall)
	wall.add_collision_exception_with(runs[2].car)
	for shape: String in ["Hull", "Cabin"]:
		runs[3].car.get_node(shape).disabled = true
	for run: Run in runs:
		for wheel in run.car.get_wheels():
			wheel.collision_mask = 2
	var parked := range(4, 7).map(func(it): return launch("sports_car", at(10 * it, 0, 8), 0.0))
	runs[4].car.add_collision_exception_with(parked[0].car)
	runs[5].car.collision_layer = 4
	parked[1].car.collision_layer = 4
	# Only the parked one feels this pair's contact.
	parked[2].car.collision_layer = 4
	var gone := StaticBody3D.new()
	runs[7].car.add_collision_exception_with(gone)
	gone.free()
	await simulate_seconds(0.26)
	assert_greater(runs[6].car.speed, 54.0, "the speed of the one that feels nothing")
	assert_greater(parked[2].car.speed, 50.0, "the speed of the one that it pushes")
	await simulate_seconds(0.4)
	for index in 4:
		assert_greater(runs[index].car.speed, 50.0, "the speed of car %d" % index)
		assert_equal(runs[index].impacts, [])
	for index in 2:
		assert_near(parked[index].car.position.z, 8.0, 0.01, "where a parked car is")
	assert_near(runs[7].car.position.z, NOSE_M + 0.1, 0.05, "where one with no excuse stops")


func test_an_origin_shift_or_a_teleport_just_before_a_wall_changes_nothing() -> void:
	add_ground()
	var wall := _add_wall()
	var runs := range(6).map(func(it): return launch("sports_car", at(10 * it, 0, 30 + it), 300.0))
	var origin := add_origin(runs[0].car, 1000.0)
	for tick in 40:
		origin.shift_to(0.0, 0.0, 30.0 * (tick % 2))
		if tick == 10:
			runs[5].car.teleport(at(50, 0, wall.global_position.z + 2.5), 83.0)
		await simulate_ticks(1)
	for run: Run in runs:
		assert_near(run.car.global_position.z - wall.global_position.z, NOSE_M + 0.1, 0.1)
		assert_equal(run.impacts.size(), 1, "its impacts")


func test_a_one_sided_wall_and_a_pole_stop_a_car() -> void:
	add_ground()
	var sheet := StaticBody3D.new()
	var shape := CollisionShape3D.new()
	var mesh := QuadMesh.new()
	mesh.size = Vector2(200, 1.4)
	shape.shape = mesh.create_trimesh_shape()
	sheet.add_child(shape)
	add_child(sheet)
	var runs := range(8).map(
		func(it): return launch("hatchback", at(10 * it, 0, 9 + 3.3 * it), 300)
	)
	for index in 8:
		add_ground(at(200 + 10 * index, 5, 0), Vector3(0.15, 5, 0.15))
		var place := at(199.3 + 10.2 * index, 0, 9 + 3.3 * index)
		runs.append(launch("hatchback", place, 300.0))
	await watch(runs, 0.6)
	assert_worst(runs.slice(0, 8), func(run): return -run.car.position.z, -1.5, "how far it gets")
	var told_m_s := func(run: Run) -> float: return 83.3 - run.impacts[0].speed
	assert_worst(runs, told_m_s, 4.0, "what its first impact lacks of its speed")


func test_a_wall_that_is_added_just_ahead_of_a_car_stops_it() -> void:
	add_ground()
	var runs := range(6).map(func(it): return launch("hatchback", at(9 * it, 0, 9 + it / 4.0), 300))
	await simulate_ticks(4)
	_add_wall()
	await watch(runs, 0.3)
	assert_worst(runs, func(run): return absf(run.car.position.z - 2.08), 0.05, "off the wall")


func test_a_material_bounces_a_car_and_godots_own_contacts_still_come() -> void:
	add_ground()
	var wall := _add_wall()
	wall.physics_material_override = PhysicsMaterial.new()
	wall.physics_material_override.bounce = 0.5
	var runs := range(5).map(
		func(it): return launch("sports_car", at(9 * it, 0, 5 + it / 7.0), 144)
	)
	var touched := []
	for run: Run in runs:
		run.car.contact_monitor = true
		run.car.max_contacts_reported = 2
		run.car.body_entered.connect(touched.append)
	await simulate_seconds(0.2)
	for run: Run in runs:
		assert_near(run.car.linear_velocity.z, 20.0, 2.0, "half of its speed, backwards")
	assert_equal(touched, [wall, wall, wall, wall, wall])


func test_rewinding_through_a_crash_gives_none_and_driving_on_gives_one() -> void:
	add_ground()
	_add_wall()
	var runs := [launch("rally_car", at(0, 0, 4), 20.0), launch("rally_car", at(9, 0, 9), 80.0)]
	var tape := []
	for tick in 40:
		await simulate_ticks(1)
		tape.append(runs.map(func(run): return run.car.save_state()))
	while tape:
		for index in 2:
			runs[index].car.restore_state(tape[-1][index])
		tape.pop_back()
		await simulate_ticks(1)
	assert_equal(runs.map(func(run): return run.impacts.size()), [1, 1], "after the rewind")
	await simulate_ticks(40)
	assert_equal(runs.map(func(run): return run.impacts.size()), [2, 2], "after driving on")


func test_a_handler_may_free_both_cars() -> void:
	add_ground()
	var runs := [launch("hatchback", at(0, 0, 9), 200.0), launch("hatchback", at(0, 0, 0), 0.0)]
	var cars := runs.map(func(run: Run) -> Node: return run.car)
	for car: RaycastVehicle in cars:
		car.impact.connect(
			func(_speed: float, _place: Vector3, body: Node3D) -> void:
				body.free()
				car.queue_free()
		)
	await simulate_seconds(0.3)
	assert_equal(cars.map(is_instance_valid), [false, false])


func test_the_manuals_car_takes_damage() -> void:
	add_ground()
	_add_wall()
	var car := make_bare_car()
	car.set_script(Example.script_at("crashes.md#the-impact-signal"))
	spawn(car, at(0, 0, 4), 30.0)
	await simulate_seconds(0.5)
	assert_near(car.get("damage"), 0.9, 0.02, "the damage at 30 m/s")


## Its face is at z = 0.1.
func _add_wall() -> StaticBody3D:
	return add_ground(at(0, 6, 0), Vector3(800, 6, 0.2))


func _add_crate(x_m: float, mass_kg: float) -> RigidBody3D:
	var crate: RigidBody3D = add_box(RigidBody3D.new(), at(x_m, 2, 0), Vector3(2, 2, 2))
	crate.mass = mass_kg
	return crate
