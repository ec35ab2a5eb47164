# timeout-s: 600
extends "../framework/export_case.gd"
## The README's first script, exported with a release template.

const Readme := preload("readme.gd")

const SCENE := """[gd_scene format=3]
[ext_resource type="Script" path="res://empty_project/exported_game.gd" id="1"]
[node name="Main" type="Node"]
script = ExtResource("1")
"""


func test_the_game_drives_with_its_engine_files_and_is_heard() -> void:
	var tests := OS.get_environment("BACKROADS_REPOSITORY").path_join("tests")
	for file in [
		"empty_project/exported_game.gd", "empty_project/readme.gd", "engine/microphone.gd"
	]:
		create(file).store_buffer(FileAccess.get_file_as_bytes(tests.path_join(file)))
	create("main.tscn").store_string(SCENE)
	create("example.gd").store_string(Readme.first_example())
	if not export_game():
		return
	var output := run_game(1000)
	print(output)
	var found: Dictionary = JSON.parse_string(output.get_slice("found ", 1).get_slice("\n", 0))
	assert_true(found.is_release, "it is a release build")
	assert_greater(found.forward_m, 30.0, "the distance driven forwards")
	assert_true("res://addons/backroads/engines/parts/kit.mr" in found.engine_files, "the import")
	assert_greater(found.rms, 0.003, "the loudness")
	assert_near(found.note_hz, found.firing_hz, 0.03 * found.firing_hz, "the engine's note")
