# run-with: godot-physics, jolt
extends "manual_case.gd"
## Builds the tutorial's scenes from its tables, saves and loads them, and drives them by the keys.

const ADDON := "res://addons/backroads/"


func _exit_tree() -> void:
	_set_key(KEY_W, false)


func test_the_ready_car_drives_and_leaves_tracks() -> void:
	var level := _play(_make_level())
	var stated: Array = Page.find_all(r"The land is (\S+) m", Page.read("first-car.md").prose())
	assert_near(level.get_node("Terrain").get_height(0, 0), float(stated[0]), 0.05, "the land")
	await _drive(level, level.get_node("Car"))
	assert_greater(level.get_node("Car/Marks").get_point_count(), 10, "the marks")


func test_the_buggy_drives_on_its_engine_and_shows_its_speed() -> void:
	var buggy := RaycastVehicle.new()
	buggy.name = "Buggy"
	Recipe.build(Page.section_at("first-car.md#build-your-own").rows(), {"Buggy": buggy})
	for wheel in buggy.get_wheels():
		wheel.add_child(load(ADDON + "presets/models/rally_wheel.tscn").instantiate())
	buggy.get_node("Engine").definition = load(ADDON + "engines/flat_four.mr")
	buggy.engine = buggy.get_node("Engine")
	buggy = _saved_and_loaded(buggy)
	var label: Label = Example.script_at("first-car.md#read-it-from-a-script").new()
	buggy.add_child(label)
	var level := _saved_and_loaded(_make_level())
	level.get_node("Car").free()
	buggy.position.y = 88.0
	level.add_child(buggy)
	add_child(level)

	await _drive(level, buggy)
	assert_equal(buggy.mass, 1200.0, "its mass")
	assert_within(buggy.engine.rpm, buggy.engine_rpm, 0.05, "the simulated engine's revs")
	assert_near(label.text.get_slice(" ", 0).to_float(), buggy.speed_kmh, 2.0, "the speed shown")


func _make_level() -> Node3D:
	var level := Node3D.new()
	Recipe.build(Page.section_at("first-car.md#drive-a-ready-car").rows(), {"Level": level})
	return level


func _play(level: Node) -> Node:
	level = _saved_and_loaded(level)
	add_child(level)
	return level


func _saved_and_loaded(root: Node) -> Node:
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	return scene.instantiate()


func _drive(level: Node, car: RaycastVehicle) -> void:
	# Colliders need no camera, and the meshes that one would ask for are the dear part.
	level.get_node("Terrain").debug_paused = true
	await simulate_seconds(2.0)
	assert_less(car.linear_velocity.length(), 0.1, "its speed before a key is pressed")
	_set_key(KEY_W, true)
	await simulate_seconds(5.0)
	var place := car.global_position
	assert_less(place.z, -20.0, "how far it has gone")
	assert_near(place.y, level.get_node("Terrain").get_height(place.x, place.z), 0.3, "its height")
	assert_true(get_viewport().get_camera_3d().is_position_in_frustum(place), "it is in view")
	for node in level.find_children("*", "", true, false):
		if node.has_method("get_setup_warnings"):
			assert_equal(Array(node.get_setup_warnings()), [], "the warnings of " + node.name)


func _set_key(key: Key, is_pressed: bool) -> void:
	var event := InputEventKey.new()
	event.physical_keycode = key
	event.pressed = is_pressed
	Input.parse_input_event(event)
