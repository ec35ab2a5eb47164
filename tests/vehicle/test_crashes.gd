# run-with: godot-physics, jolt
# timeout-s: 900
extends "crash_case.gd"
## Sweeps of crashes, over the kinds of car, speed, angle, tick rate and the phase of the tick.

## The face of the highway's guard rails is this far from its middle.
const RAIL_M := 7.91
## The most energy that a crash may seem to gain, as a car settles on its springs.
const GAIN_J_KG := 2.0


func test_a_guard_rail_stops_every_car_and_launches_none() -> void:
	_add_road("highway")
	for rate_hz: int in tick_rates():
		await use_tick_rate(rate_hz)
		var runs := []
		for kind in KINDS:
			for case: Vector2 in _cases(5.0):
				var angle := deg_to_rad(case.x)
				var side: float = [-1.0, 1.0][random.randi() % 2]
				var x_m := side * (RAIL_M - run_up_m(angle, case.y))
				var pose := heading(-side * angle, Vector3(x_m, 0, random.randf_range(400, 700)))
				runs.append(launch(kind, pose, case.y, true))
				runs[-1].title += ", %d°" % case.x
		var furthest_m := {}
		var note := func(run: Run) -> void:
			furthest_m[run] = maxf(furthest_m.get(run, 0.0), absf(run.centre_m().x))
		await watch(runs, 1.5, note)
		assert_worst(runs, furthest_m, RAIL_M, "how far out a car gets")
		assert_worst(runs, func(run): return run.rise_m, 0.5, "the rise")
		assert_worst(runs, func(run): return run.gain_j_kg, GAIN_J_KG, "the energy gained")
		clear(runs)


func test_a_graze_of_5_degrees_at_150_kmh_leaves_120() -> void:
	_add_road("highway")
	for rate_hz: int in tick_rates():
		await use_tick_rate(rate_hz)
		var runs := []
		for kind in KINDS:
			for repeat in 12 if is_long_run() else 2:
				var angle := deg_to_rad(5.0)
				var place := Vector3(RAIL_M - run_up_m(angle, 150), 0, random.randf_range(400, 700))
				runs.append(launch(kind, heading(-angle, place), 150.0, true))
		await watch(runs, 1.5)
		var lost_kmh := func(run: Run) -> float: return 150.0 + run.car.linear_velocity.z * 3.6
		assert_worst(runs, lost_kmh, 30.0, "the speed lost")
		assert_worst(runs, func(run): return run.rise_m, 0.1, "the rise")
		# One for the nose, and one more if the tail comes round later.
		assert_worst(runs, func(run): return absf(run.impacts.size() - 1.5), 1, "odd impacts")
		clear(runs)


func test_a_thin_wall_stops_every_car() -> void:
	add_ground(Transform3D.IDENTITY, Vector3(800, 4, 800))
	add_ground(at(0, 6, 0), Vector3(0.2, 6, 800))
	for rate_hz: int in tick_rates():
		await use_tick_rate(rate_hz)
		var runs := []
		for kind in KINDS:
			for case: Vector2 in _cases(10.0):
				var angle := deg_to_rad(case.x)
				var place := Vector3(run_up_m(angle, case.y) + 0.1, 0, random.randf_range(0, 200))
				var run := launch(kind, heading(angle, place), case.y, true)
				run.title += ", %d°" % case.x
				if random.randf() < 0.25:
					run.car.rotate_y(random.randf_range(-PI, PI))
					run.car.position.x += REACH_M.x
					run.title += ", sliding"
				runs.append(run)
		var deepest_m := {}
		var note := func(run: Run) -> void:
			deepest_m[run] = maxf(deepest_m.get(run, -INF), -run.centre_m().x)
		await watch(runs, 1.0, note)
		assert_worst(runs, deepest_m, -0.4, "how far past the wall a car's centre gets")
		assert_worst(runs, func(run): return run.gain_j_kg, GAIN_J_KG, "the energy gained")
		clear(runs)


func test_a_deck_stops_a_car_that_falls_on_it_any_way_up() -> void:
	var road := _add_road("country_road")
	road.width = 300.0
	road.end_width = 300.0
	road.generate()
	for rate_hz: int in tick_rates():
		await use_tick_rate(rate_hz)
		var runs := []
		for kind in KINDS:
			for index in 16 if is_long_run() else 4:
				var turn := Vector3(random.randf(), random.randf(), random.randf()) * TAU
				turn = [Vector3.ZERO, Vector3(0, 0, PI), turn][mini(index, 2)]
				var place := Vector3(0, random.randf_range(6, 9), random.randf_range(300, 700))
				var speed_kmh := 300.0 if index < 3 else random.randf_range(40, 300)
				var run := launch(kind, Transform3D(Basis.from_euler(turn), place), 0.0, true)
				run.car.linear_velocity = Vector3.DOWN * speed_kmh / 3.6
				run.title += ", falling at %d km/h, turned %s" % [speed_kmh, turn]
				runs.append(run)
		var lowest_m := {}
		var note := func(run: Run) -> void:
			lowest_m[run] = maxf(lowest_m.get(run, -INF), -run.centre_m().y)
		await watch(runs, 1.0, note)
		assert_worst(runs, lowest_m, 0.0, "how far under the deck a car's centre gets")
		assert_worst(runs, func(run): return run.gain_j_kg, GAIN_J_KG, "the energy gained")
		clear(runs)


func test_no_car_passes_through_another_and_their_momentum_is_kept() -> void:
	add_ground()
	for rate_hz: int in tick_rates():
		await use_tick_rate(rate_hz)
		var runs := []
		var others := {}
		for index in KINDS.size() * (12 if is_long_run() else 3):
			var place := Vector3(index % 12 - 6, 0, floori(index / 12.0) - 4) * 120.0
			var angle: float = [PI, PI / 2, random.randf_range(-PI, PI)][index % 3]
			var kinds := [KINDS[floori(index / 3.0) % KINDS.size()], KINDS[random.randi() % 9]]
			var speeds_kmh := [300.0, [300.0, 0.0, random.randf_range(0, 150)][index % 3]]
			var time_s := 0.15 + random.randf() / rate_hz
			for side in 2:
				var pose := heading(angle * side, place)
				pose = pose.translated_local(Vector3.BACK * speeds_kmh[side] / 3.6 * time_s)
				runs.append(launch(kinds[side], pose, speeds_kmh[side]))
			runs[-2].title += ", into a %s, turned %d°" % [runs[-1].title, rad_to_deg(angle)]
			others[runs[-2]] = runs[-1]
		await _watch_pairs(runs, others)
		clear(runs)


func test_a_truck_that_pushes_a_cars_side_does_not_tip_it() -> void:
	add_ground()
	var runs := []
	for kind: String in ["sports_car", "hatchback", "drift_car", "rally_car"]:
		for speed_kmh: float in [5.0, 10.0, 20.0, 30.0]:
			var x_m := 30.0 * (runs.size() - 8)
			var truck := launch("truck", at(x_m, 0, 0), speed_kmh).car
			truck.gear = 1
			truck.throttle = 1.0
			runs.append(launch(kind, heading(PI / 2, Vector3(x_m + 0.5, 0, -7)), 0.0))
			runs[-1].title += ", pushed from %d km/h" % speed_kmh
	var tilt_deg := {}
	var note := func(run: Run) -> void:
		var now_deg := rad_to_deg(run.car.basis.y.angle_to(Vector3.UP))
		tilt_deg[run] = maxf(tilt_deg.get(run, 0.0), now_deg)
	await watch(runs, 5.0, note)
	assert_worst(runs, tilt_deg, 15.0, "the tilt")
	assert_worst(runs, func(run): return run.car.position.z, -8.0, "where it is pushed to")


func test_cars_that_are_nudged_together_come_to_rest() -> void:
	add_ground()
	var runs := range(3).map(func(it): return launch("hatchback", at(0, 0, 4.1 * it), 0.0))
	runs.append(launch("hatchback", at(0, 0, 12.6), 15.0))
	await simulate_seconds(1.0)
	assert_less(runs[0].car.position.z, -0.02, "how far the first is pushed")
	for run: Run in runs:
		run.car.brake = 1.0
	await simulate_seconds(4.0)
	assert_worst(runs, func(run): return run.car.linear_velocity.length(), 0.01, "the speed")


func test_no_car_passes_through_a_puppet_nor_a_puppet_through_it() -> void:
	add_ground()
	for rate_hz: int in tick_rates():
		await use_tick_rate(rate_hz)
		var runs := []
		var puppets := {}
		for index in KINDS.size() * (9 if is_long_run() else 3):
			var place := Vector3(index * 20.0, 0, 0)
			var run := launch(KINDS[floori(index / 3.0) % 9], at(place.x, 0, 0), 0.0)
			var speeds_m_s: Vector2 = [Vector2(83, 0), Vector2(0, 83), Vector2(83, 83)][index % 3]
			run.car.teleport(heading(0.0 if speeds_m_s.x else PI / 2, place), speeds_m_s.x)
			var puppet := make_car(KINDS[random.randi() % 9])
			puppet.puppet = true
			place.z -= 12.0 + random.randf() * 6.0
			spawn(puppet, heading(PI, place), speeds_m_s.y)
			puppets[run] = [puppet, Vector3.BACK * speeds_m_s.y]
			run.title += ", speeds %s" % speeds_m_s
			runs.append(run)
		var past_m := {}
		var move := func(run: Run) -> void:
			var puppet: RaycastVehicle = puppets[run][0]
			var velocity: Vector3 = puppets[run][1]
			past_m[run] = maxf(past_m.get(run, -INF), puppet.position.z - run.car.position.z)
			var pose := puppet.transform.translated(velocity / rate_hz)
			puppet.move_puppet(pose, velocity, Vector3.ZERO)
		await watch(runs, 0.3, move)
		assert_worst(runs, past_m, -1.0, "how far past the puppet a car's middle gets")
		var closing_m_s := func(run: Run) -> float:
			return puppets[run][1].z - run.car.linear_velocity.z
		# Its tyres drag, so it may still creep under a nose, or slide off to one side.
		assert_worst(runs, closing_m_s, 0.05 * 83.0, "the speed at which they still close")
		clear(runs)
		for entry: Array in puppets.values():
			entry[0].free()


## Each pair meets within 0.2 s.
func _watch_pairs(runs: Array, others: Dictionary) -> void:
	var firsts := others.keys()
	var momentum := func(run: Run) -> Vector3:
		var cars: Array = [run.car, others[run].car]
		var total: Vector3 = cars[0].linear_velocity * cars[0].mass
		return (total + cars[1].linear_velocity * cars[1].mass) / (cars[0].mass + cars[1].mass)
	var before := {}
	var overlap_m := {}
	for run: Run in firsts:
		before[run] = momentum.call(run)
	var note := func(run: Run) -> void:
		if run in others:
			# Godot Physics now and then reports a capsule or a cylinder up to 1.4 m too deep.
			var is_measurable := OS.has_feature("jolt") or "round" not in run.title
			var now_m := _overlap_m(run.car, others[run].car) if is_measurable else 0.0
			overlap_m[run] = maxf(overlap_m.get(run, 0.0), now_m)
	await watch(runs, 0.25, note)
	var drift_m_s := func(run: Run) -> float:
		return (momentum.call(run) - before[run]).slide(Vector3.UP).length()
	# Tyres and air slow the pair by under 2 g.
	assert_worst(firsts, drift_m_s, 2.0 * GRAVITY * 0.25, "the change of their common velocity")
	assert_worst(firsts, overlap_m, 0.25, "the overlap")
	assert_worst(runs, func(run): return int(run.impacts.is_empty()), 1, "no impact")
	var gain_j_kg := func(run: Run) -> float:
		var gains_j := [run, others[run]].map(
			func(it: Run) -> float: return (it.energy_j_kg() - it.start_j_kg) * it.car.mass
		)
		return (gains_j[0] + gains_j[1]) / run.car.mass
	assert_worst(firsts, gain_j_kg, 0.0, "the energy gained")


## How deep the shapes of two cars are in each other, as the physics engine has it.
func _overlap_m(car: RaycastVehicle, other: RaycastVehicle) -> float:
	if car.position.distance_to(other.position) > 2.0 * REACH_M.length():
		return 0.0
	var query := PhysicsShapeQueryParameters3D.new()
	query.exclude = [car.get_rid(), get_child(0).get_rid()]
	var deepest_m := 0.0
	for index in PhysicsServer3D.body_get_shape_count(car.get_rid()):
		query.shape_rid = PhysicsServer3D.body_get_shape(car.get_rid(), index)
		query.transform = (
			car.global_transform * PhysicsServer3D.body_get_shape_transform(car.get_rid(), index)
		)
		var points := car.get_world_3d().direct_space_state.collide_shape(query)
		for pair in range(0, points.size(), 2):
			deepest_m = maxf(deepest_m, points[pair].distance_to(points[pair + 1]))
	return deepest_m


## Angles in degrees and speeds in km/h: the hardest blows, and some drawn at random.
func _cases(least_degrees: float) -> Array[Vector2]:
	var cases: Array[Vector2] = [Vector2(90, 300), Vector2(45, 300)]
	for index in 18 if is_long_run() else 2:
		cases.append(Vector2(random.randf_range(least_degrees, 90), random.randf_range(20, 300)))
	return cases


## A straight kilometre along +Z.
func _add_road(preset: String) -> RoadGenerator:
	var road: RoadGenerator = (
		load("res://addons/backroads/presets/roads/%s.tscn" % preset).instantiate()
	)
	road.length = 1000.0
	road.segments = 200
	add_child(road)
	road.generate()
	return road
