# timeout-s: 1800
extends "monkey_case.gd"
## The monkey in a release export template, which does not refuse to free a node that is at work.

const ExportCase := preload("../framework/export_case.gd")
const MAIN_SCENE := """[gd_scene format=3]
[ext_resource type="Script" path="res://tests/monkey/release_runner.gd" id="1"]
[node name="Main" type="Node"]
script = ExtResource("1")
"""
const PACKED := ["gd", "tscn", "tres", "cfg", "gdextension", "gdshader", "gdshaderinc", "mr"]

var _folder := ProjectSettings.globalize_path("user://monkey/game")


func test_random_walks() -> void:
	if _make_game():
		run_walks(50_000, 3, 40)


func test_every_handler_may_free_remove_or_reparent_any_node() -> void:
	if _make_game():
		run_job("signals", 1, 1, {deeds = ["free"], spares_others = not is_long_run()})


func test_loading_on_threads_changing_scene_and_quitting() -> void:
	if _make_game():
		run_job("lifetimes", 12, 2)


func _exit_tree() -> void:
	for file in DirAccess.get_files_at(_folder) if DirAccess.dir_exists_absolute(_folder) else []:
		DirAccess.remove_absolute(_folder.path_join(file))


## A template takes no path and no script, so the tests go into a pack beside it.
func _make_game() -> bool:
	var template := ExportCase.find_template()
	if template.is_empty():
		skip("there is no Linux export template")
		return false
	DirAccess.make_dir_recursive_absolute(_folder)
	supervisor.program = _folder.path_join("game.bin")
	supervisor.arguments = ["--fixed-fps", "60"]
	DirAccess.copy_absolute(template, supervisor.program, FileAccess.UNIX_READ_OWNER | 0x40)
	for library in DirAccess.get_files_at("res://addons/backroads/bin"):
		var from := "res://addons/backroads/bin".path_join(library)
		DirAccess.open(_folder).create_link(ProjectSettings.globalize_path(from), library)
	var pack := PCKPacker.new()
	pack.pck_start(_folder.path_join("game.pck"))
	for folder in ["res://addons", "res://tests"]:
		_pack_folder(pack, folder)
	for file in ["extension_list.cfg", "global_script_class_cache.cfg"]:
		pack.add_file("res://.godot/" + file, "res://.godot/" + file)
	var settings := 'config_version=5\n[application]\nrun/main_scene="res://main.tscn"\n'
	settings += 'config/name="Monkey"\n[debug]\nfile_logging/enable_file_logging.pc=false\n'
	_pack_text(pack, "project.godot", settings)
	_pack_text(pack, "main.tscn", MAIN_SCENE)
	return assert_equal(pack.flush(), OK, "packing")


func _pack_folder(pack: PCKPacker, folder: String) -> void:
	for file in DirAccess.get_files_at(folder):
		if file.get_extension() in PACKED:
			pack.add_file(folder.path_join(file), folder.path_join(file))
	for inner in DirAccess.get_directories_at(folder):
		_pack_folder(pack, folder.path_join(inner))


func _pack_text(pack: PCKPacker, file: String, text: String) -> void:
	FileAccess.open(_folder.path_join(file), FileAccess.WRITE).store_string(text)
	pack.add_file("res://" + file, _folder.path_join(file))
