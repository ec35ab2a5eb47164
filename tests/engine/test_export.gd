# timeout-s: 600
extends "../framework/export_case.gd"
## An exported game has the files that its engines read.

const ScriptFolder := preload("script_folder.gd")

const SCENE := """[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="1"]
[ext_resource type="EngineSimDefinition" path="res://cars/thumper.mr" id="2"]
[node name="Main" type="Node"]
script = ExtResource("1")
linked = ExtResource("2")
"""
const GAME := """extends Node
@export var linked: EngineSimDefinition
func _ready() -> void:
	var path := "res://cars/thumper.mr"
	var loaded := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	for definition: EngineSimDefinition in [linked, loaded, EngineSimDefinition.from_file(path)]:
		print("engine ", definition.measure_torque(4000.0, 1.0), definition.get_source_files())
	get_tree().quit()
"""


func test_a_game_with_all_resources_has_its_engine() -> void:
	_check_export("all_resources")


func test_a_game_with_one_scene_has_what_that_scenes_engine_reads() -> void:
	_check_export("resources")


func _check_export(filter: String) -> void:
	var folder := ScriptFolder.new(project.path_join("cars"))
	folder.misspell_paths()
	var torque_nm := EngineSimDefinition.from_file(folder.engine_path).measure_torque(4000.0, 1.0)
	create("main.tscn").store_string(SCENE)
	create("main.gd").store_string(GAME)
	if not export_game(filter):
		return
	var output := run_game()
	var files := ["thumper.mr", "parts/kit.mr", "sounds/pipe.wav"]
	var paths := PackedStringArray(files.map("res://cars".path_join))
	assert_equal(output.count(str("engine ", torque_nm, paths)), 3, "the engines in: " + output)
