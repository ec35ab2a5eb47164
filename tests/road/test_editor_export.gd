# timeout-s: 400
extends TestCase

const PRESET := """[preset.0]
name="Game"
platform="Linux"
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
"""


func test_an_exported_game_holds_the_addon_without_its_editor_scripts() -> void:
	var archive := ProjectSettings.globalize_path("user://game.zip")
	var project := ProjectSettings.globalize_path("res://")
	FileAccess.open("res://export_presets.cfg", FileAccess.WRITE).store_string(PRESET)
	var arguments := ["--headless", "--path", project, "--export-pack", "Game", archive]
	assert_equal(OS.execute(OS.get_executable_path(), arguments, []), 0, "the exit status")
	DirAccess.remove_absolute("res://export_presets.cfg")
	var reader := ZIPReader.new()
	reader.open(archive)
	var files := "\n".join(reader.get_files())
	reader.close()
	DirAccess.remove_absolute(archive)
	assert_true("addons/backroads/overlay/ink.gd" in files, "a script that games use is there")
	assert_false("addons/backroads/editor" in files, "an editor script is there")
