# run-with: godot-physics, jolt
# timeout-s: 600
extends "res://tests/vehicle/vehicle_case.gd"
## Saved states of a vehicle with a simulated engine, and playback.

const Example := preload("../manual/example.gd")

## By now a distant engine of up to eight cylinders has its tables.
const BAKED_TICKS := 2400
const PRESETS := [
	"hatchback", "sports_car", "rally_car", "drift_car", "off_roader", "truck", "tracked_carrier"
]
const DETAILS := [
	EngineSimPlayer.DETAIL_FULL,
	EngineSimPlayer.DETAIL_REDUCED,
	EngineSimPlayer.DETAIL_DISTANT,
	EngineSimPlayer.DETAIL_SILENT,
]


func test_a_ten_second_replay_ends_within_a_centimetre_at_each_level_of_detail() -> void:
	add_ground()
	var kinds := []
	for preset: String in PRESETS if is_long_run() else PRESETS.slice(0, 2):
		for detail: int in DETAILS if is_long_run() or preset == "hatchback" else [DETAILS[0]]:
			kinds.append([preset, detail])
	var cars := kinds.map(func(kind): return spawn(_make.callv(kind)))
	await _weave(cars, 200)
	var states := cars.map(func(car): return car.save_state())
	var fuels := cars.map(func(car): return car.engine.fuel_used_litres)
	await _weave(cars, 600)
	var ends := cars.map(func(car): return [car.position, car.engine.fuel_used_litres])

	var replays := []
	for index in cars.size():
		# A saved game: a new car, whose engine has another seed and has never turned.
		var loaded: RaycastVehicle = _make.callv(kinds[index])
		loaded.engine.combustion_seed = 7
		add_child(loaded)
		assert_equal(cars[index].restore_state(states[index]), OK)
		assert_equal(loaded.restore_state(JSON.parse_string(JSON.stringify(states[index]))), OK)
		for car: RaycastVehicle in [cars[index], loaded]:
			assert_near(car.engine.fuel_used_litres, fuels[index], 1e-9, "the fuel, restored")
			assert_true(car.engine.is_running(), "the engine runs")
			replays.append(car)
	await _weave(replays, 600)
	var worst_m := 0.0
	for index in replays.size():
		var end: Array = ends[index >> 1]
		var what := "%s, %s" % [kinds[index >> 1], "loaded" if index % 2 else "rewound"]
		assert_greater(end[0].length(), 20.0, "the drive of " + what)
		assert_near(replays[index].position, end[0], 0.01, "the end of " + what)
		assert_near(replays[index].engine.fuel_used_litres, end[1], 1e-3 * end[1], what)
		worst_m = maxf(worst_m, replays[index].position.distance_to(end[0]))
	print("%d numbers in a state" % states[0].size())
	print("%d replays end within %.6f m" % [replays.size(), worst_m])


func test_a_replay_takes_up_the_baked_tables_in_the_same_tick_as_the_drive() -> void:
	add_ground()
	var cars := [DETAILS[1], DETAILS[3]].map(func(detail): return spawn(_make("hatchback", detail)))
	await _weave(cars, 200)
	var states := cars.map(func(car): return car.save_state())
	var switch_ticks := []
	for run in 2:
		var tick := 0
		# A silent engine runs as a reduced one until it has its tables.
		while cars[0].engine.torque == cars[1].engine.torque and tick < BAKED_TICKS - 200:
			await _weave(cars, 1)
			tick += 1
		switch_ticks.append(tick)
		for index in 2:
			cars[index].restore_state(states[index])
	assert_near(switch_ticks[0], 1300, 800, "the tick in which the tables take over")
	assert_equal(switch_ticks[1], switch_ticks[0], "that tick in the replay")


func test_a_state_restores_outside_the_tree_before_a_bake_and_in_real_time() -> void:
	add_ground()
	var car := spawn(_make("hatchback", EngineSimPlayer.DETAIL_SILENT))
	await _weave([car], BAKED_TICKS)
	var state := car.save_state()
	var copies := []
	for mode in [EngineSimPlayer.SYNC_LOCKSTEP, EngineSimPlayer.SYNC_REAL_TIME]:
		var copy := _make("hatchback", EngineSimPlayer.DETAIL_SILENT)
		# Under another name it has a bake of its own to do.
		copy.engine.definition.engine_name = str(mode)
		copy.engine.sync_mode = mode
		assert_equal(copy.restore_state(state), OK)
		assert_true(copy.save_state() == state, "it saves what it was given")
		add_child(copy)
		copies.append(copy)
	for tick in 120:
		await simulate_ticks(1)
		# Saving waits for the worker, which these quick ticks would outrun.
		copies[1].save_state()
		assert_true(copies[1].engine.is_running(), "the engine runs in real time")
	assert_near(copies[0].position, car.position, 0.01, "the place in lockstep")
	assert_within(copies[1].speed, car.speed, 0.03, "the speed in real time")


func test_the_switches_and_a_stalled_or_running_engine_come_back() -> void:
	add_ground()
	var car := spawn(_make("hatchback"))
	var engine: EngineSimPlayer = car.engine
	await simulate_seconds(3.0)
	var running := car.save_state()
	engine.ignition = false
	await simulate_seconds(4.0)
	var switched_off := car.save_state()
	engine.auto_start = false
	engine.ignition = true
	await simulate_ticks(5)
	var stalled := car.save_state()
	var events := []
	engine.started.connect(events.append.bind("started"))
	engine.stopped.connect(events.append.bind("stopped"))
	for case: Array in [
		[running, true, true],
		[stalled, true, false],
		[running, true, true],
		[switched_off, false, false]
	]:
		car.restore_state(case[0])
		for moment in 2:
			assert_equal([engine.ignition, engine.is_running()], case.slice(1), "switch and engine")
			assert_equal(car.engine_rpm > 400.0, case[2], "whether the crank turns")
			await simulate_seconds(1.0)
	assert_equal(events, ["started", "stopped", "started", "stopped"])


func test_a_state_fits_a_car_with_another_engine_or_none() -> void:
	add_ground()
	var make_cars := func() -> Array:
		var cars := [_make("hatchback"), _make("hatchback"), _make("hatchback")]
		cars[1].engine.free()
		cars[2].engine.definition.stroke_mm += 1.0
		return cars.map(spawn)
	var sources: Array = make_cars.call()
	for car: RaycastVehicle in sources:
		car.throttle = 0.8
	await simulate_seconds(4.0)
	var rows := []
	for source: RaycastVehicle in sources:
		rows.append(make_cars.call())
		for car: RaycastVehicle in rows[-1]:
			assert_equal(car.restore_state(source.save_state()), OK)
			assert_equal([car.gear, car.engine_rpm], [source.gear, source.engine_rpm])
	assert_near(
		rows[0][2].engine.fuel_used_litres, sources[0].engine.fuel_used_litres, 1e-9, "the fuel"
	)
	for tick in 60:
		await simulate_ticks(1)
		for row: Array in rows:
			assert_true(row[0].engine.is_running() and row[2].engine.is_running(), "they run")
	for index in rows.size():
		for car: RaycastVehicle in rows[index]:
			assert_within(car.speed, sources[index].speed, 0.05, "the speed")

	sources[0].engine.ignition = false
	sources[1].ignition = false
	rows[0][1].restore_state(sources[0].save_state())
	rows[1][0].restore_state(sources[1].save_state())
	assert_equal([rows[0][1].ignition, rows[1][0].engine.ignition], [false, false], "the switches")


func test_a_new_car_takes_a_gear_that_only_its_engines_gearbox_has() -> void:
	add_ground()
	var cars := [_make("drift_car"), _make("drift_car")]
	for car: RaycastVehicle in cars:
		car.drivetrain.gear_ratios = [3.0]
		car.engine.use_gearbox = true
	spawn(cars[0])
	await simulate_ticks(5)
	cars[0].teleport(Transform3D.IDENTITY, 40.0)
	await simulate_ticks(30)
	spawn(cars[1]).restore_state(cars[0].save_state())
	assert_greater(cars[1].gear, 1, "the gear")
	await _weave(cars, 60)
	assert_near(cars[1].position, cars[0].position, 0.01, "the place")


func test_a_state_with_a_damaged_engine_changes_nothing() -> void:
	add_ground()
	var car := spawn(_make("hatchback"))
	await _weave([car], 60)
	var damaged := car.save_state()
	# The last number of the body, which ends with the engine.
	damaged[4 + int(damaged[4])] = 1e12
	await _weave([car], 60)
	var before := car.save_state()
	expect_logged("its engine is damaged")
	assert_equal(car.restore_state(damaged), ERR_INVALID_DATA)
	assert_true(car.save_state() == before, "the car and its engine are as they were")


func test_playback_shows_each_recorded_tick_on_a_car_and_on_a_puppet() -> void:
	add_ground()
	var car := spawn(_make("drift_car"), Transform3D.IDENTITY, 18.0)
	await simulate_ticks(1)
	var states := []
	var looks := []
	var most_slide := 0.0
	for tick in 150:
		car.steering = 1.0
		car.handbrake = float(tick < 24)
		car.throttle = float(tick >= 24)
		states.append(car.save_state())
		looks.append(_look(car))
		await simulate_ticks(1)
		most_slide = maxf(most_slide, car.get_wheels()[2].slide)
	assert_equal(most_slide, 1.0, "the slide in the recording")
	var ghost := spawn(_make("drift_car"))
	ghost.puppet = true
	for tick in 149:
		car.restore_state(states[tick])
		ghost.restore_state(states[tick])
		await simulate_ticks(1)
		# A simulated car takes the next step itself.
		for pair: Array in [[car, looks[tick + 1]], [ghost, looks[tick]]]:
			var look := _look(pair[0])
			for index in look.size():
				assert_near(
					look[index], pair[1][index], 0.01, "value %d in tick %d" % [index, tick]
				)


func test_the_manuals_saved_game_loads() -> void:
	add_ground()
	var car := spawn(_make("hatchback"), at(5, 0, 9), 20.0)
	await simulate_ticks(30)
	var place := car.position
	var game := Example.node_with(Example.code_at("saving.md#a-saved-game"), {"car": car})
	add_child(game)
	game.save_game()
	await simulate_ticks(30)
	assert_equal(game.load_game(), OK)
	assert_near(car.position, place, 1e-4, "the place")
	DirAccess.remove_absolute("user://car.json")


## It passes through other cars, so that all can drive the same line.
func _make(preset: String, detail := EngineSimPlayer.DETAIL_FULL) -> RaycastVehicle:
	var car: RaycastVehicle = load(SPORTS_CAR.replace("sports_car", preset)).instantiate()
	car.collision_layer = 2
	car.collision_mask = 1
	car.engine.detail = detail
	return car


func _weave(cars: Array, tick_count: int) -> void:
	for tick in tick_count:
		for car: RaycastVehicle in cars:
			car.throttle = 1.0 if (tick + 50) % 200 > 30 else 0.0
			car.steering = 0.7 * sin(tick / 40.0)
		await simulate_ticks(1)


func _look(car: RaycastVehicle) -> Array:
	var wheels := car.get_wheels()
	return [
		car.position,
		car.gear,
		car.engine_rpm / 1000.0,
		wheels[0].steer_angle,
		wheels[2].angular_velocity / 10.0,
		wheels[2].compression,
	]
