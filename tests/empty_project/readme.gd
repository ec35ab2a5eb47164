extends RefCounted
## What the README tells a new user to do.


static func first_example() -> String:
	var path := OS.get_environment("BACKROADS_REPOSITORY").path_join("README.md")
	return FileAccess.get_file_as_string(path).get_slice("```gdscript\n", 1).get_slice("```", 0)


static func hold_w(is_pressed := true) -> void:
	var key := InputEventKey.new()
	key.physical_keycode = KEY_W
	key.pressed = is_pressed
	Input.parse_input_event(key)
