# timeout-s: 600
extends TestCase
## Exports a small game, and runs its pack once the project is gone.

const SETTINGS := """config_version=5
[application]
run/main_scene="res://main.tscn"
"""
const SCENE := """[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="1"]
[ext_resource type="QuadTreeTerrainHeightMap" path="res://apart.tres" id="2"]
[sub_resource type="QuadTreeTerrainHeightMap" id="image"]
file_path = "%s"
[sub_resource type="QuadTreeTerrainSettings" id="land"]
layers = Array[Resource]([SubResource("image"), ExtResource("2")])
[node name="Main" type="QuadTreeTerrain"]
script = ExtResource("1")
settings = SubResource("land")
"""
const RESOURCE := """[gd_resource type="QuadTreeTerrainHeightMap" format=3]
[resource]
file_path = "res://maps/apart.r16"
center_x = 5000.0
"""
## With this the inspector would store the image as its `uid://`.
const IMPORT := """[remap]
importer="texture"
type="CompressedTexture2D"
uid="%s"
"""
const GAME := """extends QuadTreeTerrain
func _ready() -> void:
	var named := QuadTreeTerrainHeightMap.from_file("res://maps/named.exr")
	var unused := FileAccess.file_exists("res://maps/" + "unused.r16")
	print("heights ", [get_height(0, 0), get_height(5000, 0), named.get_sample(0, 0), unused])
	get_tree().quit()
"""
const PRESET := """[preset.0]
name="Game"
platform="Linux"
runnable=true
export_filter="%s"
export_files=PackedStringArray("res://main.tscn", "res://addons/backroads/backroads.gdextension")
include_filter="%s"
exclude_filter=""
[preset.0.options]
binary_format/architecture="%s"
"""
const EXTENSION := "addons/backroads/backroads.gdextension"

var _root := ProjectSettings.globalize_path("user://terrain_export")
var _project := _root.path_join("project")
var _game := _root.path_join("game")


func test_a_game_with_all_resources_has_its_height_files_once_each() -> void:
	_check_export("all_resources", "*apart.r16")


func test_a_game_with_one_scene_has_the_height_files_that_it_names() -> void:
	_check_export("resources", "")


func _check_export(filter: String, included: String) -> void:
	if OS.get_name() != "Linux":
		skip("the preset is for Linux")
		return
	_make_project(PRESET % [filter, included, Engine.get_architecture_name()])
	var pack := _game.path_join("game.pck")
	_run(["--path", _project, "--export-pack", "Game", pack])
	_remove(_project)
	var output := _run(["--path", _game, "--main-pack", pack, "--quit-after", "100"])
	var copy_count := FileAccess.get_file_as_bytes(pack).hex_encode().count("ff".repeat(128))
	_remove(_root)
	assert_contains(output, "heights [2523.265625, 1000.0, 1234.5, false]")
	assert_equal(copy_count, 1, "the copies of the raw file")


func _make_project(preset: String) -> void:
	var uid := ResourceUID.id_to_text(ResourceUID.create_id())
	var files := {
		"project.godot": SETTINGS,
		"export_presets.cfg": preset,
		"main.tscn": SCENE % uid,
		"main.gd": GAME,
		"apart.tres": RESOURCE,
		"maps/tile.png.import": IMPORT % uid,
		"maps/unused.r16": "12345678",
		".godot/extension_list.cfg": "res://%s\n" % EXTENSION,
	}
	for file: String in files:
		_create(_project.path_join(file)).store_string(files[file])
	_create(_project.path_join("maps/apart.r16")).store_buffer("ff".repeat(128).hex_decode())
	var tile := Image.create_empty(4, 4, false, Image.FORMAT_RGB8)
	tile.fill(Color8(137, 219, 68))
	tile.save_png(_project.path_join("maps/tile.png"))
	var named := Image.create_empty(4, 4, false, Image.FORMAT_RF)
	named.fill(Color(1234.5, 0, 0))
	named.save_exr(_project.path_join("maps/named.exr"))
	var addon := ProjectSettings.globalize_path("res://addons/backroads")
	DirAccess.make_dir_absolute(_project.path_join("addons"))
	OS.execute("cp", ["-r", addon, _project.path_join("addons")])
	# A pack holds no library, so the game's folder needs one too.
	var libraries := _game.path_join("addons/backroads/bin")
	DirAccess.make_dir_recursive_absolute(libraries.get_base_dir())
	DirAccess.open(_game).create_link(addon.path_join("bin"), libraries)


func _create(path: String) -> FileAccess:
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	return FileAccess.open(path, FileAccess.WRITE)


## Unlike a walk with `DirAccess`, this follows no link.
func _remove(folder: String) -> void:
	OS.execute("rm", ["-r", folder])


## Returns Godot's log, which must be clean.
func _run(arguments: Array[String]) -> String:
	var output := []
	var status := OS.execute(OS.get_executable_path(), ["--headless"] + arguments, output, true)
	var text := "".join(output)
	var problems := RegEx.create_from_string(".*(ERROR|WARNING).*").search_all(text)
	assert_equal(problems.map(func(found: RegExMatch) -> String: return found.get_string()), [])
	assert_equal(status, 0, "the exit status")
	return text
