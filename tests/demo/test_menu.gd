extends TestCase


func test_the_function_keys_lead_through_every_scene_and_back() -> void:
	get_tree().change_scene_to_file(ProjectSettings.get_setting("application/run/main_scene"))
	for step in [
		[KEY_F2, "proving_ground"],
		[KEY_F3, "engine_bench"],
		[KEY_F5, "stunt_park"],
		[KEY_F1, "main"]
	]:
		await simulate_seconds(0.5)
		for is_pressed in [true, false]:
			var key := InputEventKey.new()
			key.keycode = step[0]
			key.pressed = is_pressed
			Input.parse_input_event(key)
		await simulate_ticks(5)
		assert_equal(get_tree().current_scene.scene_file_path.get_file(), step[1] + ".tscn")
	get_tree().unload_current_scene()
