extends TestCase
## Alone in its suite, since the check is that Godot then exits with nothing leaked.
## A slow exit hides the leak, so only some runs can show it.


func test_quitting_before_the_first_sound_leaks_nothing() -> void:
	var player := EngineSimPlayer.new()
	add_child(player)
	# Each seed makes a new engine, so no voice is ever ready.
	for tick in 5:
		player.combustion_seed += 1
		await get_tree().process_frame
	assert_true(player.has_stream_playback(), "Godot holds a playback")
	# Just after a mix, the next is furthest off.
	OS.delay_msec(20)
	while AudioServer.get_time_since_last_mix() > 0.005:
		OS.delay_msec(1)
	player.free()
