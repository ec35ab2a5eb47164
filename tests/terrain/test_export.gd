# timeout-s: 600
extends "../framework/export_case.gd"
## An exported game has the height files that it names.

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


func test_a_game_with_all_resources_has_its_height_files_once_each() -> void:
	_check_export("all_resources", "*apart.r16")


func test_a_game_with_one_scene_has_the_height_files_that_it_names() -> void:
	_check_export("resources", "")


func _check_export(filter: String, included: String) -> void:
	_make_project()
	if not export_game(filter, included):
		return
	assert_contains(run_game(), "heights [2523.265625, 1000.0, 1234.5, false]")
	var pack := FileAccess.get_file_as_bytes(game.get_basename() + ".pck")
	assert_equal(pack.hex_encode().count("ff".repeat(128)), 1, "the copies of the raw file")


func _make_project() -> void:
	var uid := ResourceUID.id_to_text(ResourceUID.create_id())
	var files := {
		"main.tscn": SCENE % uid,
		"main.gd": GAME,
		"apart.tres": RESOURCE,
		"maps/tile.png.import": IMPORT % uid,
		"maps/unused.r16": "12345678",
	}
	for file: String in files:
		create(file).store_string(files[file])
	create("maps/apart.r16").store_buffer("ff".repeat(128).hex_decode())
	var tile := Image.create_empty(4, 4, false, Image.FORMAT_RGB8)
	tile.fill(Color8(137, 219, 68))
	tile.save_png(project.path_join("maps/tile.png"))
	var named := Image.create_empty(4, 4, false, Image.FORMAT_RF)
	named.fill(Color(1234.5, 0, 0))
	named.save_exr(project.path_join("maps/named.exr"))
