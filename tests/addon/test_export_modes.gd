# timeout-s: 900
extends "../framework/export_case.gd"
## A game starts and drives in each of Godot's export modes, or the export says why it will not.

const SCENE := """[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="1"]
[node name="Main" type="Node3D"]
script = ExtResource("1")
[node name="Origin" type="FloatingOrigin" parent="."]
"""
## Nothing here is a dependency that Godot follows.
const GAME := """extends Node3D
const Car := preload("res://addons/backroads/presets/hatchback.tscn")
func _ready() -> void:
	var terrain := QuadTreeTerrain.new()
	terrain.settings = load("res://addons/backroads/presets/terrain/%s.tres" % "plains")
	add_child(terrain)
	var road: RoadGenerator = load("res://addons/backroads/presets/roads/street.tscn").instantiate()
	var errors := [road.import_way_points("res://lane.gpx"), road.import_way_points("res://lane.csv")]
	road.free()
	var engine := EngineSimDefinition.from_file("res://cars/own.mr")
	var car: RaycastVehicle = Car.instantiate()
	car.get_node("Engine").free()
	car.position.y = terrain.get_height(0, 0) + 1.0
	add_child(car)
	var overlay := RaycastVehicleOverlay.new()
	car.add_child(overlay)
	car.throttle = 1.0
	for tick in 150:
		await get_tree().physics_frame
	var has_autoload := "autoload/" in str(ProjectSettings.get_property_list())
	var drives := car.position.z < -2.0
	print("found ", [errors, engine.error, engine.cylinder_count, drives, has_autoload, _reload()])
	get_tree().quit()
func _reload() -> float:
	var level := Node3D.new()
	level.position.x = 100.0
	add_child(level)
	$Origin.shift_to(2000, 0, 0)
	var scene := PackedScene.new()
	scene.pack(level)
	ResourceSaver.save(scene, "user://level.scn")
	$Origin.shift_to(0, 0, 0)
	level = load("user://level.scn").instantiate()
	add_child(level)
	DirAccess.remove_absolute("user://level.scn")
	return level.position.x
"""
const TRACK := """<gpx><trk><trkseg>
<trkpt lat="50.000" lon="6"/><trkpt lat="50.001" lon="6"/><trkpt lat="50.002" lon="6"/>
</trkseg></trk></gpx>"""
const SERVER := """dedicated_server=true
customized_files={"res://": "strip"}"""
const EXTENSION := "res://addons/backroads/backroads.gdextension"


func test_a_game_drives_in_each_mode() -> void:
	_check_game("scenes")
	if not is_long_run():
		return
	for files in [["res://main.tscn"], ["res://main.tscn", EXTENSION]]:
		selected = PackedStringArray(files)
		_check_game("resources")
	selected = PackedStringArray(["res://addons/backroads/presets/truck.tscn"])
	_check_game("exclude")
	_check_game("all_resources")
	preset_lines = SERVER
	_check_game("customized")


func test_an_export_that_leaves_the_extension_out_says_so() -> void:
	export_problems = ['This game cannot run, since "res://main.', "completed with warnings"]
	var ways := [["exclude", ""]]
	if is_long_run():
		ways.append(["scenes", 'exclude_filter="addons/*"'])
		ways.append(
			["customized", 'customized_files={"res://": "keep", "res://addons/": "remove"}']
		)
	for way: Array in ways:
		selected = PackedStringArray([EXTENSION if way[0] == "exclude" else "res://main.tscn"])
		preset_lines = way[1]
		_make_project()
		export_game(way[0])


func _check_game(filter: String) -> void:
	_make_project()
	if export_game(filter):
		assert_contains(run_game(400), 'found [[0, 0], "", 1, true, false, 100.0]', filter)


func _make_project() -> void:
	var engines := "res://addons/backroads/engines/"
	var files := {
		"main.tscn": SCENE,
		"main.gd": GAME,
		"lane.gpx": TRACK,
		"lane.csv": "x,y\n0,0\n0,50\n0,100\n",
		"lane.csv.import": '[remap]\nimporter="skip"\n',
		"cars/own.mr": FileAccess.get_file_as_string(engines + "single.mr"),
		"cars/parts/kit.mr": FileAccess.get_file_as_string(engines + "parts/kit.mr"),
	}
	for file: String in files:
		create(file).store_string(files[file])
