extends "origin_case.gd"
## Levels that are packed after a shift, and loaded with the origin anywhere.

const HOUSE := Vector3(1970.25, 0, 3)
const LIFT := Vector3(1990, 5, 0)
const GOAL := Vector3(1900, 0, 0)
const SHED := Vector3(1500, 0, 80)

var _file_count := 0


func test_a_level_loads_in_its_true_place_wherever_the_origin_is_then() -> void:
	for position in [Vector3.ZERO, Vector3(100, 0, 0)]:
		for loaded_at in [Vector3.ZERO, ORIGINS[0], ORIGINS[2]]:
			for is_saved in [false, true]:
				shift_to(Vector3.ZERO)
				var level := _build_level(position)
				add_child(level)
				shift_to(ORIGINS[2])
				shift_to(ORIGINS[0])
				var scene := _pack(level, is_saved)
				# What was packed must not change with the level that lives on.
				shift_to(Vector3(500, 0, 0))
				level.free()
				shift_to(loaded_at)
				for generation in 2:
					level = scene.instantiate()
					add_child(level)
					await _check_level(level, origin, "%s at %s" % [position, loaded_at])
					scene = _pack(level, is_saved)
					level.free()
					shift_to(Vector3(-700, 0, 0))


func test_a_level_brings_its_own_origin_even_while_the_old_one_is_leaving() -> void:
	origin.free()
	for origin_m in [ORIGINS[0], ORIGINS[1]]:
		var level := _build_level(Vector3.ZERO)
		var own := FloatingOrigin.new()
		own.name = "Origin"
		level.add_child(own)
		own.owner = level
		var player := add(Marker3D.new(), level, Vector3.ZERO, "Driver")
		player.owner = level
		add_child(level)
		own.teleport(player, origin_m.x + 0.001, origin_m.y, origin_m.z)
		var scene := _pack(level, true)
		own.shift_to(-900, 0, 0)
		level.queue_free()
		level = scene.instantiate()
		add_child(level)
		await simulate_ticks(2)
		own = level.get_node("Origin")
		assert_near(own.to_true(level.get_node("Driver").position)[0], origin_m.x + 0.001, 1e-6)
		await _check_level(level, own, str(origin_m))
		level.free()


func test_a_loaded_level_that_a_script_places_is_not_moved_twice() -> void:
	for position in [Vector3.ZERO, Vector3(100, 0, 0)]:
		for way in ["before", "after", "origin"]:
			shift_to(Vector3.ZERO)
			var level := _build_level(position)
			add_child(level)
			shift_to(ORIGINS[0])
			var scene := _pack(level, false)
			level.free()
			shift_to(ORIGINS[0] if way == "origin" else Vector3.ZERO)
			level = scene.instantiate()
			if way == "before":
				level.position += ORIGINS[0]
			add_child(level)
			if way == "after":
				level.position += ORIGINS[0]
			await simulate_ticks(2)
			assert_at(level.get_node("House"), HOUSE, "%s %s" % [way, position])
			assert_at(level.get_node("Lift"), LIFT, "the lift, %s %s" % [way, position])
			level.free()


func test_a_part_that_is_built_after_the_last_shift_loads_in_its_place() -> void:
	shift_to(ORIGINS[0])
	var part := Node3D.new()
	add(Marker3D.new(), part, HOUSE - ORIGINS[0], "House").owner = part
	add_child(part)
	var scene := _pack(part, true)
	origin.free()
	part = scene.instantiate()
	add_child(part)
	assert_equal(part.get_node("House").global_position, HOUSE, "with no origin at all")


func test_a_road_a_terrain_and_a_car_load_where_they_were() -> void:
	var level := Node3D.new()
	var terrain := QuadTreeTerrain.new()
	terrain.settings = load("res://addons/backroads/presets/terrain/plains.tres")
	var road: RoadGenerator = load("res://addons/backroads/presets/roads/street.tscn").instantiate()
	var car: RaycastVehicle = load("res://addons/backroads/presets/hatchback.tscn").instantiate()
	var own := FloatingOrigin.new()
	add(terrain, level, Vector3.ZERO, "Terrain")
	add(road, level, Vector3(1900, 200, 0), "Road")
	add(car, level, Vector3(1950, terrain.get_height(1950, 0) + 0.6, 0), "Car")
	car.handbrake = 1.0
	level.add_child(own)
	origin.free()
	for node: Node in [terrain, road, car]:
		node.owner = level
	add_child(level)
	await simulate_ticks(60)
	var car_m := car.global_position
	var road_m := road.get_nearest_point(car_m)
	own.shift_to(2001, 3, -40)
	var scenes := [_pack(level, true)]
	own.owner = level
	scenes.append(_pack(level, true))
	level.free()
	for scene: PackedScene in scenes:
		level = scene.instantiate()
		add_child(level)
		await simulate_ticks(30)
		var zero_m := ORIGINS[0] if scene == scenes[1] else Vector3.ZERO
		assert_near(level.get_node("Car").global_position + zero_m, car_m, 0.05, "the car")
		var found: Vector3 = level.get_node("Road").get_nearest_point(car_m - zero_m)
		assert_near(found + zero_m, road_m, 0.01, "the road")
		level.free()


## Godot saves nothing inside the instances "Farm" and "Hoist".
func _build_level(position: Vector3) -> Node3D:
	var level := Node3D.new()
	level.position = position
	add(Marker3D.new(), level, HOUSE - position, "House")
	add(Marker3D.new(), level, LIFT - position, "Lift")
	var keys := [LIFT - position, LIFT - position]
	_add_autoplayer(level, animation_of("Lift:position", keys))
	var agent := NavigationAgent3D.new()
	agent.name = "Agent"
	agent.target_position = GOAL
	level.get_node("House").add_child(agent)
	var farm := Node3D.new()
	add(Marker3D.new(), farm, SHED - position, "Shed").owner = farm
	var hoist := Marker3D.new()
	_add_autoplayer(hoist, animation_of(".:position", keys)).owner = hoist
	for node in level.find_children("*", "", true, false):
		node.owner = level
	add(_pack(farm, true).instantiate(), level, Vector3.ZERO, "Farm").owner = level
	add(_pack(hoist, true).instantiate(), level, keys[0], "Hoist").owner = level
	farm.free()
	hoist.free()
	return level


func _add_autoplayer(parent: Node, animation: Animation) -> AnimationPlayer:
	var player := add_player(parent, library_of({a = animation}), "")
	player.autoplay = "a"
	return player


func _check_level(level: Node, of: FloatingOrigin, what: String) -> void:
	var places := {"House": HOUSE, "Lift": LIFT, "Hoist": LIFT, "Farm/Shed": SHED}
	for pass_number in 2:
		for path: String in places:
			assert_at(level.get_node(path), places[path], "%s, %s" % [path, what], of)
		await simulate_ticks(2)
	var target: Vector3 = level.get_node("House/Agent").target_position
	assert_near(true_m(target, of), GOAL, 0.001 + 3e-7 * target.length(), "the target, " + what)


func _pack(root: Node, is_saved: bool) -> PackedScene:
	var scene := PackedScene.new()
	scene.pack(root)
	if not is_saved:
		return scene
	_file_count += 1
	var path := (
		"user://%d_%d.%s" % [get_instance_id(), _file_count, ["scn", "tscn"][_file_count % 2]]
	)
	assert_equal(ResourceSaver.save(scene, path), OK)
	return load(path)
