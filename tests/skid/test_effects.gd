extends "res://tests/skid/skid_case.gd"
## Smoke, dust and squeal, with no screen.

const Microphone := preload("../engine/microphone.gd")
## The built-in squeal's strongest tone at a pitch of 1.
const SQUEAL_HZ := 920.0


func test_tarmac_is_clear_and_silent_until_the_tyres_slide_and_again_after() -> void:
	add_ground()
	var car := spawn(make_test_car(), Transform3D.IDENTITY, 20.0)
	var effects := _add_effects(car)
	await simulate_seconds(0.5)
	assert_equal(_state(effects), [false, false, false], "particles, squeal and scrub, rolling")
	car.brake = 1.0
	await simulate_seconds(0.5)
	assert_equal(_state(effects), [true, true, true], "sliding")
	var pitch := effects.squeal_pitch
	var is_by_a_tyre := func(at_m: Vector3) -> bool: return absf(at_m.x) < 1.5 and at_m.y > 0.0
	assert_true(Array(effects.get_particle_positions()).all(is_by_a_tyre), "the smoke's place")
	await simulate_seconds(1.3)
	assert_less(effects.squeal_pitch, 0.92 * pitch, "the pitch of a slower slide")
	await simulate_seconds(3.5)
	assert_equal(_state(effects), [false, false, false], "parked")


func test_gravel_gives_dust_from_rolling_and_scrub_but_no_squeal_from_sliding() -> void:
	add_surface("gravel")
	var car := spawn(make_test_car(), Transform3D.IDENTITY, 20.0)
	var effects := _add_effects(car)
	await simulate_seconds(0.5)
	assert_equal(_state(effects), [true, false, false], "particles, squeal and scrub, rolling")
	car.brake = 1.0
	await simulate_seconds(0.5)
	assert_equal(_state(effects), [true, false, true], "sliding")


func test_profiles_amount_and_budget_are_the_users() -> void:
	add_surface("gravel")
	var effects := _add_effects(spawn_sliding(40.0))
	effects.profiles = {&"gravel": null}
	await simulate_seconds(0.3)
	assert_equal(_state(effects), [false, false, false], "with no profile")
	effects.profiles[&"gravel"] = RaycastVehicleTyreEffectsProfile.new()
	effects.amount_ratio = 0.0
	await simulate_seconds(0.3)
	assert_equal(_state(effects), [false, true, true], "with tarmac's, and no particles")
	effects.amount_ratio = 4.0
	effects.max_particles = 50
	await simulate_seconds(0.5)
	assert_near(effects.particle_count, 45, 5, "the particles")
	effects.clear()
	assert_equal(effects.particle_count, 0, "the particles after clear()")


func test_smoke_stays_over_its_ground_and_the_squeal_goes_on_through_a_shift() -> void:
	var ground := add_ground()
	var car := spawn_sliding(30.0)
	var effects := _add_effects(car)
	var origin := add_origin(car, 1e4)
	await simulate_seconds(0.7)
	var before_m := ground.to_local(effects.get_particle_positions()[0])
	var level := effects.squeal_level
	origin.shift_to(1000.0, 0.0, -500.0)
	assert_near(ground.to_local(effects.get_particle_positions()[0]), before_m, 0.001, "a puff")
	await simulate_ticks(3)
	assert_near(effects.squeal_level, level, 0.02, "the squeal")
	var distance_m := func(at_m: Vector3) -> float: return at_m.distance_to(car.position)
	var distances_m := Array(effects.get_particle_positions()).map(distance_m)
	assert_less(distances_m.max(), 25.0, "the furthest puff from the car")
	assert_less(distances_m[-1], 3.0, "the newest")


func test_the_squeal_is_heard_at_its_pitch_and_level_on_its_bus() -> void:
	AudioServer.add_bus()
	AudioServer.set_bus_name(1, "Tyres")
	var microphone := Microphone.new()
	microphone.bus_name = &"Tyres"
	add_child(microphone)
	add_ground()
	var car := spawn_sliding(40.0)
	car.add_child(Camera3D.new())
	var effects := _add_effects(car)
	effects.bus = &"Tyres"
	await simulate_seconds(0.5)
	var sound := microphone.record_still(0.5)
	var tone_hz := SQUEAL_HZ * effects.squeal_pitch
	assert_greater(effects.squeal_pitch, 1.08, "the pitch of a fast slide")
	assert_near(Microphone.line_near_hz(sound, tone_hz), tone_hz, 0.05 * tone_hz, "the tone")
	assert_greater(Microphone.rms(sound), 0.025, "the level")
	# The built-in squeal swells and fades, so two stretches of it cannot be compared.
	effects.squeal_stream = _steady_tone()
	await simulate_ticks(3)
	var loud := Microphone.rms(microphone.record_still(0.2))
	effects.volume_db = -20.0
	await simulate_ticks(3)
	assert_near(Microphone.rms(microphone.record_still(0.2)) / loud, 0.1, 0.01, "20 dB down")
	car.brake = 0.0
	await simulate_seconds(1.2)
	assert_less(Microphone.rms(microphone.record_still(0.1)), 1e-5, "the level when it rolls")
	microphone.free()
	AudioServer.remove_bus(1)


func test_the_built_in_sounds_loop_without_losing_a_sample() -> void:
	add_ground()
	var effects := _add_effects(spawn_sliding(20.0))
	await simulate_seconds(0.5)
	var players := effects.find_children("*", "AudioStreamPlayer3D", false, false)
	assert_equal(players.size(), 2, "the number of players")
	for player in players:
		assert_less(Microphone.worst_seam_error(player.stream), 1e-6, "the error at a seam")


func test_a_freed_vehicle_is_named_once_and_its_smoke_drifts_on() -> void:
	add_ground()
	var car := spawn_sliding(20.0)
	car.name = "Wreck"
	var effects := RaycastVehicleTyreEffects.new()
	assert_contains(effects.get_setup_warnings()[0], "Assign `vehicle`")
	effects.vehicle = car
	add_child(effects)
	await simulate_seconds(0.5)
	expect_logged('`vehicle` "Wreck" was freed')
	car.free()
	await simulate_seconds(0.8)
	assert_equal(_state(effects), [true, false, false], "particles, squeal and scrub")


func test_a_wrong_wheel_index_and_bad_settings_are_named_once() -> void:
	add_ground()
	var effects := _add_effects(spawn_sliding(20.0))
	effects.wheel_indices = [9]
	expect_logged("`wheel_indices` has 9")
	var bad_values := {max_particles = 0, amount_ratio = -1.0, wind = Vector3.INF, volume_db = NAN}
	for property: String in bad_values:
		var good: Variant = effects.get(property)
		expect_logged("`%s` is" % property)
		for repeat in 2:
			effects.set(property, bad_values[property])
		assert_equal(effects.get(property), good, property)
	await simulate_seconds(0.5)
	assert_equal(_state(effects), [false, false, false], "particles, squeal and scrub")


func test_it_may_leave_the_tree_and_be_copied_in_mid_slide() -> void:
	add_ground()
	var car := spawn_sliding(40.0)
	var effects := _add_effects(car)
	await simulate_seconds(0.3)
	car.add_child(effects.duplicate())
	var copy: RaycastVehicleTyreEffects = car.get_child(-1)
	remove_child(car)
	add_child(car)
	await simulate_seconds(0.4)
	for node: RaycastVehicleTyreEffects in [effects, copy]:
		assert_equal(_state(node), [true, true, true], "particles, squeal and scrub")
		assert_equal(node.get_child_count(true), 2, "the players")


func _add_effects(car: RaycastVehicle) -> RaycastVehicleTyreEffects:
	var effects := RaycastVehicleTyreEffects.new()
	car.add_child(effects)
	return effects


func _state(effects: RaycastVehicleTyreEffects) -> Array:
	return [effects.particle_count > 0, effects.squeal_level > 0.0, effects.scrub_level > 0.0]


## 200 Hz, well under the filter with which Godot dulls a quiet sound.
func _steady_tone() -> AudioStreamWAV:
	var tone := AudioStreamWAV.new()
	tone.data = PackedByteArray(range(221).map(func(at): return int(40.0 * sin(TAU * at / 220.0))))
	tone.loop_mode = AudioStreamWAV.LOOP_FORWARD
	tone.loop_end = 220
	return tone
