extends TestCase
## EngineSimPlayer alone.

const RAD_S_PER_RPM := TAU / 60.0


func test_a_new_player_starts_by_itself_and_idles() -> void:
	var player := _spawn()
	var events := []
	player.started.connect(events.append.bind("started"))
	player.stopped.connect(events.append.bind("stopped"))
	await simulate_seconds(2.0)
	assert_true(player.is_running(), "it runs within 2 s")
	await simulate_seconds(4.0)
	assert_near(player.rpm, 850.0, 250.0, "a V8's idle")
	assert_less(player.get_manifold_pressure(), 60000.0, "the manifold behind a shut throttle")
	player.ignition = false
	await simulate_seconds(6.0)
	assert_equal(player.rpm, 0.0)
	assert_equal(events, ["started", "stopped"])


func test_it_revs_to_the_limiter_and_no_further() -> void:
	var player := _spawn()
	player.throttle = 1.0
	var highest_rpm := 0.0
	for tick in 300:
		await simulate_ticks(1)
		highest_rpm = maxf(highest_rpm, player.rpm)
	assert_near(highest_rpm, 1.05 * player.get_redline_rpm(), 0.07 * player.get_redline_rpm())


func test_a_load_stalls_it_and_the_starter_brings_it_back() -> void:
	var player := _spawn()
	await simulate_seconds(3.0)
	player.auto_start = false
	player.load_torque = 600.0
	await simulate_seconds(2.0)
	player.load_torque = 0.0
	await simulate_seconds(1.0)
	assert_false(player.is_running(), "it stays stalled")
	player.starter = true
	await simulate_seconds(2.0)
	player.starter = false
	await simulate_seconds(2.0)
	assert_true(player.is_running())


func test_torque_spins_up_a_load_by_newtons_law() -> void:
	var player := _spawn()
	player.load_inertia = 50.0
	player.throttle = 1.0
	player.rpm = 3000.0
	await simulate_seconds(1.0)
	var start_rad_s := player.rpm * RAD_S_PER_RPM
	var impulse_nm_s := await _mean_torque_nm(player, 3.0) * 3.0
	# The flywheel adds about a hundredth to the load.
	var gain_rad_s := player.rpm * RAD_S_PER_RPM - start_rad_s
	assert_near(impulse_nm_s / gain_rad_s, 50.0, 1.5, "the inertia")


func test_fuel_use_gives_a_petrol_engines_efficiency_and_stops_on_the_overrun() -> void:
	var player := _spawn_on_dyno()
	await simulate_seconds(1.0)
	var before_litres := player.get_fuel_used_litres()
	var work_j := await _mean_torque_nm(player, 2.0) * 4000.0 * RAD_S_PER_RPM * 2.0
	var heat_j := (player.get_fuel_used_litres() - before_litres) * 34e6
	assert_near(work_j / heat_j, 0.27, 0.13, "the efficiency")
	player.throttle = 0.0
	await simulate_seconds(1.0)
	before_litres = player.get_fuel_used_litres()
	assert_less(await _mean_torque_nm(player, 1.0), 0.0, "engine braking")
	assert_near(player.get_fuel_used_litres(), before_litres, 1e-6)


func test_lockstep_repeats_bit_for_bit_and_a_seed_changes_it() -> void:
	var histories := []
	for combustion_seed in [5, 5, 6]:
		await get_tree().process_frame
		var player := _spawn()
		player.sync_mode = EngineSimPlayer.SYNC_LOCKSTEP
		player.combustion_seed = combustion_seed
		var history := []
		for tick in 200:
			player.throttle = 0.4 if tick > 150 else 0.0
			await simulate_ticks(1)
			history.append([player.rpm, player.torque])
		assert_equal(player.get_missed_tick_count(), 0)
		histories.append(history)
		player.free()
	assert_true(histories[0] == histories[1], "the same seed gives the same run")
	assert_true(histories[0] != histories[2], "another seed gives another")


func test_lockstep_spreads_a_bake_over_many_ticks_and_repeats_whoever_baked_before() -> void:
	var definition := EngineSimDefinition.new()
	definition.engine_name = "Never baked before"
	var histories := []
	var switch_ticks := []
	for run in 2:
		await get_tree().process_frame
		var players := []
		for detail in [EngineSimPlayer.DETAIL_SILENT, EngineSimPlayer.DETAIL_REDUCED]:
			var player := EngineSimPlayer.new()
			player.definition = definition
			player.detail = detail
			player.sync_mode = EngineSimPlayer.SYNC_LOCKSTEP
			player.held_rpm = 3000.0
			player.autoplay = false
			add_child(player)
			players.append(player)
		var history := []
		# A silent engine runs as a reduced one until it has its tables.
		while players[0].torque == players[1].torque and history.size() < 3600:
			await simulate_ticks(1)
			history.append(players[0].torque)
		switch_ticks.append(history.size())
		for tick in 60:
			await simulate_ticks(1)
			history.append(players[0].torque)
		histories.append(history)
		for player in players:
			player.free()
	assert_greater(switch_ticks[0], 500, "the ticks that share the bake's seconds of work")
	assert_less(switch_ticks[0], 3600, "the tick in which the tables take over")
	assert_true(histories[0] == histories[1], "the run that found the tables ready is the same")
	print("The tables took over in tick %d" % switch_ticks[0])


func test_real_time_runs_ahead_of_a_late_worker_and_counts_its_misses() -> void:
	# More work than two cores can do in a tick of a game that runs flat out.
	var players := []
	Engine.time_scale = 8.0
	for index in 24:
		players.append(_spawn_on_dyno())
		players[-1].sync_mode = EngineSimPlayer.SYNC_REAL_TIME
	var last: EngineSimPlayer = players[-1]
	while last.torque < 100.0 or last.get_missed_tick_count() == 0:
		await simulate_ticks(1)
	assert_near(last.rpm, 4000.0, 4000.0 * 0.5)


func test_mean_torque_is_the_same_at_any_tick_rate_and_in_slow_motion() -> void:
	var player := _spawn_on_dyno()
	await simulate_seconds(1.0)
	var usual_nm := await _mean_torque_nm(player, 2.0)
	for tick_rate_hz in [30, 240]:
		Engine.physics_ticks_per_second = tick_rate_hz
		assert_near(await _mean_torque_nm(player, 2.0), usual_nm, 0.01 * usual_nm)
	Engine.physics_ticks_per_second = 60
	Engine.time_scale = 0.1
	assert_near(await _mean_torque_nm(player, 10.0), usual_nm, 0.01 * usual_nm, "in slow motion")


func test_detail_drops_with_distance_and_torque_stays_within_3_percent() -> void:
	add_child(Camera3D.new())
	var player := _spawn_on_dyno()
	await simulate_seconds(1.0)
	var near_nm := await _mean_torque_nm(player, 1.0)
	assert_equal(player.get_current_detail(), EngineSimPlayer.DETAIL_FULL)
	for step in [
		[40.0, EngineSimPlayer.DETAIL_REDUCED],
		[200.0, EngineSimPlayer.DETAIL_DISTANT],
		[900.0, EngineSimPlayer.DETAIL_SILENT],
		[510.0, EngineSimPlayer.DETAIL_SILENT],
		[3.0, EngineSimPlayer.DETAIL_FULL],
	]:
		player.position.x = step[0]
		assert_near(await _mean_torque_nm(player, 1.0), near_nm, 0.03 * near_nm)
		assert_equal(player.get_current_detail(), step[1], "the detail at %d m" % step[0])


func test_the_nearest_of_several_viewports_sets_the_detail() -> void:
	add_child(Camera3D.new())
	var player := _spawn()
	player.position.x = 40.0
	var second := SubViewport.new()
	var camera := Camera3D.new()
	camera.position.x = 38.0
	second.add_child(camera)
	add_child(second)
	await simulate_ticks(3)
	assert_equal(player.get_current_detail(), EngineSimPlayer.DETAIL_REDUCED, "while it is deaf")
	second.audio_listener_enable_3d = true
	await simulate_ticks(3)
	assert_equal(player.get_current_detail(), EngineSimPlayer.DETAIL_FULL)


func test_a_swap_of_engines_at_idle_is_no_stop() -> void:
	var player := _spawn()
	await simulate_seconds(3.0)
	var events := []
	player.stopped.connect(events.append.bind("stopped"))
	for file in ["single", "flat_four", "v12"]:
		player.definition = load("res://addons/backroads/engines/%s.mr" % file)
		await simulate_seconds(3.0)
	assert_equal(events, [])


func test_a_bad_value_is_refused_by_name_and_the_old_one_kept() -> void:
	var player := _spawn()
	player.name = "Motor"
	for property in ["throttle", "load_torque", "held_rpm", "intake_volume_db", "silent_distance"]:
		player.set(property, 0.5)
		expect_logged('/Motor": `%s` is NaN' % property)
		player.set(property, NAN)
		assert_equal(player.get(property), 0.5, property)
	for property in ["detail", "sync_mode"]:
		expect_logged("`%s` is 9" % property)
		player.set(property, 9)
		assert_equal(player.get(property), 0, property)


func test_a_handler_may_free_it_and_a_script_may_extend_it() -> void:
	var script := GDScript.new()
	script.source_code = (
		"extends EngineSimPlayer\n"
		+ "func _ready() -> void:\n\tstarted.connect(queue_free)\n"
		+ "func _physics_process(_delta: float) -> void:\n\tthrottle = 0.1\n"
	)
	script.reload()
	add_child(script.new())
	await simulate_seconds(3.0)
	assert_equal(get_child_count(), 0, "it started, and was freed")


func test_a_saved_player_keeps_its_settings_and_no_stream() -> void:
	var player := _spawn()
	player.crackle_volume_db = -12.0
	player.autoplay = false
	await simulate_seconds(2.0)
	var scene := PackedScene.new()
	scene.pack(player)
	ResourceSaver.save(scene, "user://player.tscn")
	assert_false("Generator" in FileAccess.get_file_as_string("user://player.tscn"))
	var copy: EngineSimPlayer = load("user://player.tscn").instantiate()
	add_child(copy)
	assert_equal([copy.crackle_volume_db, copy.autoplay, copy.rpm], [-12.0, false, 0.0])


func _spawn() -> EngineSimPlayer:
	var player := EngineSimPlayer.new()
	add_child(player)
	return player


func _spawn_on_dyno() -> EngineSimPlayer:
	var player := _spawn()
	player.held_rpm = 4000.0
	player.throttle = 1.0
	return player


func _mean_torque_nm(player: EngineSimPlayer, seconds: float) -> float:
	var tick_count := roundi(seconds * Engine.physics_ticks_per_second)
	var sum_nm := 0.0
	for tick in tick_count:
		await simulate_ticks(1)
		sum_nm += player.torque
	return sum_nm / tick_count
