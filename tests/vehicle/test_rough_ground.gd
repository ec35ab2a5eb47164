# run-with: godot-physics, jolt
# timeout-s: 900
extends "res://tests/presets/preset_case.gd"
## Every preset, on ray and swept wheels, over obstacles and in landings, at every tick rate.

const Obstacles := preload("obstacles.gd")
const Run := preload("coasting_run.gd")
const RATES_HZ := [30, 60, 120, 240]
## Each vehicle has a collision layer and a storey of its own.
const LANE_COUNT := 28
const STOREY_M := 15.0
const WALKING_M_S := 1.4

var _random := RandomNumberGenerator.new()


func test_a_coasting_car_gains_no_energy_from_any_obstacle() -> void:
	var set_up := func(lane: int) -> Run:
		var speed_kmh := _random.randf_range(10.0, 300.0 if _random.randf() < 0.6 else 60.0)
		return _approach(
			lane, Obstacles.SINGLE + ["stairs"], _random.randf_range(0.05, 1.0), speed_kmh, 85.0
		)
	var runs := await _sweep(25, 2.0, set_up)
	_assert_worst(runs, "gain", 2.0)


func test_a_low_obstacle_at_town_speed_is_felt_and_throws_nothing() -> void:
	var set_up := func(lane: int) -> Run:
		return _approach(lane, Obstacles.SINGLE, 0.4, _random.randf_range(10.0, 60.0), 80.0)
	var runs := await _sweep(25, 2.5, set_up)
	_assert_worst(runs, "gain", 2.0)
	_assert_worst(runs, "lift_m", 0.5)
	_assert_worst(runs, "tilt_degrees", 30.0)
	# Stones and short holes can lie between the wheels, or between a ray wheel's ticks.
	var is_sure := func(run: Run) -> bool: return not ("stones" in run.title or "hole" in run.title)
	runs = runs.filter(is_sure)
	runs.sort_custom(func(a: Run, b: Run) -> bool: return a.stroke < b.stroke)
	print("least stroke: %.3f radii, %s" % [runs[0].stroke, runs[0].title])
	assert_greater(runs[0].stroke, 0.05, "the stroke of " + runs[0].title)


func test_at_walking_pace_every_preset_climbs_a_low_obstacle() -> void:
	var set_up := func(lane: int) -> Run:
		var kinds := ["kerb", "bevel", "hump", "log", "bar", "pothole"]
		var run := _approach(lane, kinds, 0.4, WALKING_M_S * 3.6, 45.0)
		run.car.assists = RaycastVehicleAssists.new()
		run.car.gear = 1
		return run
	var drive := func(run: Run) -> void: run.car.throttle = maxf(WALKING_M_S - run.car.speed, 0.05)
	var check := func(run: Run) -> void:
		assert_less(run.car.position.z, -9.0, "the place of " + run.title)
	await _sweep(3, 10.0, set_up, drive, check, [60])


func test_a_landing_does_not_bounce() -> void:
	var shares := []
	var set_up := func(lane: int) -> Run:
		var speed := _random.randf_range(2.0, 65.0 if _random.randf() < 0.5 else 15.0)
		var forward := _random.randf_range(0.0, 50.0) * _random.randi_range(0, 1)
		var tilt := Vector3(_random.randf_range(-0.1, 0.1), 0, _random.randf_range(-0.1, 0.1))
		tilt *= _random.randi_range(0, 1)
		var run := _place(lane, "flat", 0.0)
		var stride_m := speed / Engine.physics_ticks_per_second
		var above := Vector3.UP * (3.0 * tilt.length() + (1.0 + _random.randf()) * stride_m)
		run.car.teleport(Transform3D(Basis.from_euler(tilt), run.car.position + above), forward)
		run.car.linear_velocity = Vector3(0, -speed, -forward)
		run.title += ", down at %.1f m/s, on at %.0f m/s, tilt %.2v" % [speed, forward, tilt]
		run.set_meta("most_m_s", clampf(0.3 * speed, 1.5, 4.0))
		return run
	var check := func(run: Run) -> void:
		shares.append(run.rising_m_s / run.get_meta("most_m_s"))
		assert_less(run.rising_m_s, run.get_meta("most_m_s"), "the rebound of " + run.title)
	var runs := await _sweep(25, 1.5, set_up, Callable(), check)
	print("worst rebound: %.2f of its bound" % shares.max())
	_assert_worst(runs, "gain", 2.0)


## Runs one batch of lanes at each rate, or [param long_batches] in the long form.
func _sweep(
	long_batches: int,
	seconds: float,
	set_up: Callable,
	drive := Callable(),
	check := Callable(),
	short_rates_hz := RATES_HZ
) -> Array[Run]:
	var finished: Array[Run] = []
	_random.seed = 1
	for rate_hz: int in RATES_HZ if is_long_run() else short_rates_hz:
		await use_tick_rate(rate_hz)
		for batch in long_batches if is_long_run() else 1:
			var runs := range(LANE_COUNT).map(set_up)
			for tick in roundi(seconds * rate_hz):
				await get_tree().physics_frame
				for run: Run in runs:
					run.watch()
					if drive:
						drive.call(run)
			if check:
				runs.map(check)
			finished.append_array(runs)
			for child in get_children():
				child.free()
	return finished


## A preset in neutral, with no drag or assists, on its ground.
func _place(lane: int, kind: String, height: float, pose := Transform3D.IDENTITY) -> Run:
	var preset: String = PRESETS[lane % PRESETS.size()]
	var car := make_preset(preset, false)
	car.drag_area = 0.0
	car.air_density = 0.0
	car.assists = RaycastVehicleAssists.new()
	car.assists.disable_all()
	var wheels := car.get_wheels()
	for wheel in wheels:
		wheel.swept = lane % 2 == 1
		wheel.inertia = 0.036 * car.mass / wheels.size() * wheel.radius ** 2
	var ground: StaticBody3D = Obstacles.new(kind, height * wheels[0].radius, _random).body
	for body: PhysicsBody3D in [car, ground]:
		body.collision_layer = 1 << lane
		body.collision_mask = 1 << lane
	var storey := Vector3.UP * STOREY_M * (lane - LANE_COUNT / 2.0)
	ground.transform = pose.translated(storey)
	add_child(ground)
	spawn(car, Transform3D(Basis.IDENTITY, storey))
	car.gear = 0
	var wheel_kind := "swept" if wheels[0].swept else "ray"
	var facts := [preset, wheel_kind, Engine.physics_ticks_per_second, kind, height]
	return Run.new(car, storey.y, "%s, %s, %d Hz, %s of %.2f radii" % facts)


## The same, rolling at one of these obstacles, from any angle and at any phase of the tick.
func _approach(
	lane: int, kinds: Array, height: float, speed_kmh: float, most_degrees: float
) -> Run:
	var degrees := _random.randf_range(-most_degrees, most_degrees) * mini(_random.randi() % 4, 1)
	var stride_m := speed_kmh / 3.6 / Engine.physics_ticks_per_second
	var front_m := 3.8 if PRESETS[lane % PRESETS.size()] == "truck" else 2.6
	var clear_m := front_m + 1.4 * absf(tan(deg_to_rad(degrees))) + (1 + _random.randf()) * stride_m
	var pose := Transform3D(Basis(Vector3.UP, deg_to_rad(degrees)), Vector3.FORWARD * clear_m)
	var run := _place(lane, kinds[_random.randi() % kinds.size()], height, pose)
	run.car.teleport(run.car.global_transform, speed_kmh / 3.6)
	run.title += ", %.1f km/h, %.0f°" % [speed_kmh, degrees]
	return run


func _assert_worst(runs: Array[Run], figure: String, bound: float) -> void:
	runs.sort_custom(func(a: Run, b: Run) -> bool: return a.get(figure) > b.get(figure))
	for run in runs.slice(0, 5):
		print("%s, of %d runs: %.2f, %s" % [figure, runs.size(), run.get(figure), run.title])
	assert_less(runs[0].get(figure), bound, "the %s of %s" % [figure, runs[0].title])
