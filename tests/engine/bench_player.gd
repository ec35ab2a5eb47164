extends BenchCase
## An EngineSimPlayer in a game: its workers, the sound thread and Godot's mixing.

const ROUND_COUNT := 5
const ROUND_S := 3.0
const SPEED_SHARES := [0.2, 0.35, 0.5, 0.65, 0.8]


func bench_live_player() -> void:
	var path := reference_data_path("engines/atg-video-2/07_gm_ls.mr")
	if path.is_empty():
		return
	add_child(Camera3D.new())
	var definition := EngineSimDefinition.from_file(path)
	var costs := []
	for index in ROUND_COUNT:
		var empty := await _share_of_a_core()
		var player := _add_player(definition, EngineSimPlayer.DETAIL_FULL)
		player.sync_mode = EngineSimPlayer.SYNC_REAL_TIME
		player.held_rpm = SPEED_SHARES[index] * player.redline_rpm
		# The first seconds include the voice's set-up, and a stand-in while the clocks come into step.
		await _share_of_a_core()
		costs.append(await _share_of_a_core() - empty)
		player.free()
	report("GM LS, a live player at Full: CPU seconds per second", costs)


func bench_ticks_during_a_bake() -> void:
	var worst_ms := []
	for file in ["single", "inline_four", "inline_six", "v8_cross_plane", "v12"]:
		var definition: EngineSimDefinition = load("res://addons/backroads/engines/%s.mr" % file)
		var player := _add_player(definition, EngineSimPlayer.DETAIL_SILENT)
		player.sync_mode = EngineSimPlayer.SYNC_LOCKSTEP
		worst_ms.append(0.0)
		for tick in 3000:
			var start_ms := main_thread_ms(50)
			await simulate_ticks(1)
			worst_ms[-1] = maxf(worst_ms[-1], main_thread_ms(50) - start_ms)
		player.free()
	report("The worst lockstep tick while an engine bakes, ms", worst_ms)


func _add_player(definition: EngineSimDefinition, detail: int) -> EngineSimPlayer:
	var player := EngineSimPlayer.new()
	player.definition = definition
	player.detail = detail
	player.throttle = 1.0
	add_child(player)
	return player


## Runs the game in step with the clock, which the sound follows.
func _share_of_a_core() -> float:
	var start_s := cpu_seconds()
	var start_us := Time.get_ticks_usec()
	for tick in roundi(ROUND_S * 60.0):
		await simulate_ticks(1)
		OS.delay_usec(maxi(0, start_us + (tick + 1) * 16667 - Time.get_ticks_usec()))
	return (cpu_seconds() - start_s) / ROUND_S
