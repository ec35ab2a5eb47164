# runs-alone
extends TestCase
## EngineSimPlayer as the audio buses hear it.

const Microphone := preload("microphone.gd")
const AUDIBLE_RMS := 0.003
const SILENT_RMS := 0.00001

var camera := Camera3D.new()
var microphone := Microphone.new()
var player := EngineSimPlayer.new()


func _ready() -> void:
	player.held_rpm = 3000.0
	player.throttle = 0.8
	player.position.z = -5.0
	for node in [camera, microphone, player]:
		add_child(node)


func test_a_v8_fires_four_times_a_turn() -> void:
	assert_true(player.stream is AudioStreamGenerator, "it plays through a generator")
	await _wait_until_heard()
	for rpm in [1800.0, 3000.0, 5400.0]:
		player.held_rpm = rpm
		var firing_hz: float = 4.0 * rpm / 60.0
		var sound := PackedFloat32Array()
		# How soon the new note is heard depends on the wall clock. Only its pitch is judged here.
		for attempt in 10:
			sound = await microphone.record(0.4, 0.7)
			if absf(Microphone.line_near_hz(sound, firing_hz) - firing_hz) <= 0.025 * firing_hz:
				break
		assert_greater(Microphone.rms(sound), AUDIBLE_RMS)
		assert_near(Microphone.line_near_hz(sound, firing_hz), firing_hz, 0.025 * firing_hz)


func test_a_playback_keeps_its_generator_when_its_player_is_freed_before_it_sounds() -> void:
	var brief := EngineSimPlayer.new()
	brief.definition = EngineSimDefinition.new()
	add_child(brief)
	await simulate_ticks(2)
	var playback := brief.get_stream_playback()
	var generator_id := brief.stream.get_instance_id()
	brief.free()
	assert_true(playback != null and is_instance_id_valid(generator_id), "the generator lives")


func test_sound_runs_on_while_the_main_thread_is_stalled() -> void:
	await _wait_until_heard()
	await microphone.record(0.1, 1.0)
	var skips_before: int = player.get_stream_playback().get_skips()
	var sound := microphone.record_still(0.4)
	await microphone.record(0.1)
	assert_equal(player.get_stream_playback().get_skips(), skips_before, "the under-runs")
	assert_near(Microphone.line_near_hz(sound, 200.0), 200.0, 2.0, "the firing frequency")


func test_it_is_quieter_further_away() -> void:
	player.detail = EngineSimPlayer.DETAIL_FULL
	player.attenuation_filter_db = 0.0
	player.position.z = -10.0
	await _wait_until_heard()
	var near_rms := Microphone.rms(await microphone.record(0.4, 1.5))
	player.position.z = -40.0
	var far_rms := Microphone.rms(await microphone.record(0.4))
	assert_near(near_rms / far_rms, 4.0, 0.8, "the fall over four times the distance")


func test_an_approaching_engine_is_sharp_by_the_doppler_ratio() -> void:
	player.detail = EngineSimPlayer.DETAIL_FULL
	player.doppler_tracking = AudioStreamPlayer3D.DOPPLER_TRACKING_PHYSICS_STEP
	player.attenuation_model = AudioStreamPlayer3D.ATTENUATION_DISABLED
	await _wait_until_heard()
	player.position.z = -300.0
	get_tree().physics_frame.connect(func() -> void: player.position.z += 20.0 / 60.0)
	var sound := await microphone.record(0.4, 0.8)
	assert_near(Microphone.line_near_hz(sound, 210.0), 200.0 * 343.0 / (343.0 - 20.0), 4.0)


func test_it_plays_on_its_bus() -> void:
	AudioServer.add_bus()
	AudioServer.set_bus_name(1, "Cars")
	player.bus = &"Cars"
	await _wait_until_heard()
	AudioServer.set_bus_mute(1, true)
	assert_less(Microphone.rms(await microphone.record(0.2)), SILENT_RMS, "with the bus muted")
	AudioServer.remove_bus(1)


func test_a_pause_fades_out_and_in() -> void:
	await _wait_until_heard()
	var steady := await microphone.record(0.5, 1.0)
	get_tree().create_timer(0.2).timeout.connect(get_tree().set_pause.bind(true))
	var fading_out := await microphone.record(0.8, 0.0)
	assert_less(Microphone.rms(await microphone.record(0.2)), SILENT_RMS, "while paused")
	get_tree().create_timer(0.1).timeout.connect(get_tree().set_pause.bind(false))
	var fading_in := await microphone.record(0.8, 0.0)
	assert_greater(Microphone.rms(fading_in), AUDIBLE_RMS, "afterwards")
	# A cut would leave the first or last millisecond at full level.
	fading_out.reverse()
	for fade in [fading_out, fading_in]:
		assert_less(_first_millisecond_rms(fade), 0.3 * Microphone.rms(steady), "the fade's end")


func test_sound_returns_after_100_stops_and_starts() -> void:
	for cycle in 100:
		player.stop()
		await simulate_ticks(cycle % 3)
		player.play()
		await simulate_ticks(cycle % 4)
		if cycle % 20 == 0 or is_long_run():
			await _wait_until_heard()
	await _wait_until_heard()
	player.stop()
	assert_less(Microphone.rms(await microphone.record(0.2)), SILENT_RMS, "once stopped")


func test_it_is_heard_after_a_change_of_engine_or_parent() -> void:
	player.definition = EngineSimDefinition.new()
	await _wait_until_heard()
	player.reparent(camera)
	await _wait_until_heard()


func test_it_is_heard_while_its_definition_is_edited_every_tick() -> void:
	player.definition = EngineSimDefinition.new()
	await _wait_until_heard()
	var edit := func() -> void: player.definition.exhaust_length += 0.002
	get_tree().physics_frame.connect(edit)
	assert_greater(Microphone.rms(await microphone.record(0.3)), AUDIBLE_RMS, "the level meanwhile")
	get_tree().physics_frame.disconnect(edit)
	assert_greater(Microphone.rms(await microphone.record(0.3)), AUDIBLE_RMS, "and afterwards")


func test_a_stream_of_the_users_is_refused_with_the_cure() -> void:
	expect_logged("`stream` cannot be set")
	player.stream = AudioStreamWAV.new()
	await _wait_until_heard()


func test_rendered_sound_is_16_bit_and_at_the_firing_frequency() -> void:
	var wav := EngineSimDefinition.new().render_sound(3600.0, 1.0, 0.5)
	assert_equal(wav.format, AudioStreamWAV.FORMAT_16_BITS)
	assert_near(wav.get_length(), 0.5, 0.001)
	var data := wav.data
	var samples := PackedFloat32Array()
	for offset in range(0, data.size(), 2):
		samples.append(data.decode_s16(offset) / 32768.0)
	assert_near(Microphone.line_near_hz(samples, 250.0, wav.mix_rate), 240.0, 1.0)


func test_sweeps_and_loops_save_as_wav_files() -> void:
	var definition := EngineSimDefinition.new()
	assert_equal(definition.render_sweep(1000.0, 6000.0, 1.0, 1.5).save_to_wav("user://a.wav"), OK)
	assert_near(AudioStreamWAV.load_from_file("user://a.wav").get_length(), 1.5, 0.001)
	# A cycle at 1,200 rpm lasts a tenth of a second.
	var loop := definition.render_loop(1200.0, 0.2, 0.53)
	assert_equal(loop.loop_mode, AudioStreamWAV.LOOP_FORWARD)
	assert_equal(loop.loop_end, 22050)
	expect_logged("`seconds` is -1")
	assert_equal(definition.render_sound(1000.0, 1.0, -1.0).data.size(), 0)


func test_godot_mixes_a_rendered_loop_with_no_click_at_its_seams() -> void:
	for file in ["v8_cross_plane.mr", "single.mr"]:
		var definition: EngineSimDefinition = load("res://addons/backroads/engines/" + file)
		for take in [[900.0, 0.0, 0.3], [3000.0, 0.5, 0.5], [5130.0, 1.0, 0.05]]:
			var loop: AudioStreamWAV = definition.render_loop.callv(take)
			assert_less(Microphone.worst_seam_error(loop), 1e-6, "%s at %s" % [file, take])


func _wait_until_heard() -> void:
	var level_rms := 0.0
	for attempt in 10:
		level_rms = Microphone.rms(await microphone.record(0.1))
		if level_rms > AUDIBLE_RMS:
			break
	assert_greater(level_rms, AUDIBLE_RMS, "the level")


func _first_millisecond_rms(samples: PackedFloat32Array) -> float:
	var start := 0
	while start < samples.size() and absf(samples[start]) < 1e-7:
		start += 1
	assert_greater(start, 1000, "the silence beside the fade")
	return Microphone.rms(samples.slice(start, start + 44))
