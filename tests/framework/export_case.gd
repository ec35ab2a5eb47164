extends TestCase
## Makes a small project with the addon, exports it, and runs the game once the project is gone.

const SETTINGS := """config_version=5
[application]
run/main_scene="res://main.tscn"
"""
const PRESET := """[preset.0]
name="Game"
platform="Linux"
runnable=true
export_filter="%s"
export_files=%s
include_filter="%s"
exclude_filter=""
%s
[preset.0.options]
custom_template/release="%s"
binary_format/architecture="%s"
"""

var project := ProjectSettings.globalize_path("user://export/project")
var game := ProjectSettings.globalize_path("user://export/game/game.bin")
## The files that are ticked in the preset.
var selected := PackedStringArray(["res://main.tscn"])
## More lines for the preset, which override its own.
var preset_lines := ""
## A part of each error or warning that the export must log.
var export_problems: Array[String] = []


func _exit_tree() -> void:
	_remove(project.get_base_dir())


## Opens a file of the project for writing.
func create(path: String) -> FileAccess:
	DirAccess.make_dir_recursive_absolute(project.path_join(path).get_base_dir())
	return FileAccess.open(project.path_join(path), FileAccess.WRITE)


## Exports a project that has a [code]main.tscn[/code] and has never been opened. Where there is no
## template, skips the test and returns false.
func export_game(filter := "all_resources", included := "") -> bool:
	var template := find_template()
	if template.is_empty():
		skip("there is no Linux export template")
		return false
	var architecture := Engine.get_architecture_name()
	var files := var_to_str(selected)
	var preset := PRESET % [filter, files, included, preset_lines, template, architecture]
	create("export_presets.cfg").store_string(preset)
	create("project.godot").store_string(SETTINGS)
	_copy("res://addons/backroads", project.path_join("addons/backroads"))
	DirAccess.make_dir_recursive_absolute(game.get_base_dir())
	var arguments: Array[String] = ["--path", project, "--export-release", "Game", game]
	_run(OS.get_executable_path(), arguments, export_problems)
	var settings := FileAccess.get_file_as_string(project.path_join("project.godot"))
	assert_false("autoload" in settings, "the export left an autoload in the project")
	_remove(project)
	return true


## Returns what the game printed.
func run_game(frame_limit := 100) -> String:
	return _run(game, ["--fixed-fps", "60", "--quit-after", str(frame_limit)])


static func find_template() -> String:
	var version: String = Engine.get_version_info().string.get_slice(" ", 0).replace("-", ".")
	var official := ".local/share/godot/export_templates/%s/linux_release.%s"
	for path: String in [
		OS.get_executable_path().get_base_dir().path_join("godot-template-release"),
		OS.get_environment("HOME").path_join(official % [version, Engine.get_architecture_name()]),
	]:
		if OS.get_name() == "Linux" and FileAccess.file_exists(path):
			return path
	return ""


func _copy(from: String, to: String) -> void:
	DirAccess.make_dir_recursive_absolute(to)
	for file in DirAccess.get_files_at(from):
		DirAccess.copy_absolute(from.path_join(file), to.path_join(file))
	for child in DirAccess.get_directories_at(from):
		_copy(from.path_join(child), to.path_join(child))


func _remove(folder: String) -> void:
	var directory := DirAccess.open(folder)
	if directory == null:
		return
	directory.include_hidden = true
	for file in directory.get_files():
		directory.remove(file)
	for child in directory.get_directories():
		_remove(folder.path_join(child))
	DirAccess.remove_absolute(folder)


## Returns the program's log, which must be clean but for the expected problems.
func _run(program: String, arguments: Array[String], expected: Array[String] = []) -> String:
	var output := []
	var status := OS.execute(program, ["--headless"] + arguments, output, true)
	var text := "".join(output)
	var problems := RegEx.create_from_string(".*(ERROR|WARNING).*").search_all(text)
	var lines := problems.map(func(found: RegExMatch) -> String: return found.get_string())
	for part in expected:
		assert_contains("\n".join(lines), part, "the log")
		lines = lines.filter(func(line: String) -> bool: return part not in line)
	assert_equal(lines, [])
	assert_equal(status, 0, "the exit status")
	return text
