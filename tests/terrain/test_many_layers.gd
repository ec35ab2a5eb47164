extends "terrain_case.gd"
## The terrain keeps what it has read of its layers, and still sees every edit.

const FarLayers := preload("far_layers.gd")


func test_queries_read_no_layer_and_an_idle_frame_compares_them_once() -> void:
	var terrain := _add_layered_terrain(FarLayers.make("the whole world"))
	add_camera(Vector3.UP, 100.0)
	await settle(terrain)
	terrain.get_height(0, 0)
	var before := BackroadsTestHooks.get_layer_visit_count(terrain)
	assert_greater(before, 0)
	for step in 50:
		terrain.get_height(step, 0)
		terrain.get_heights(step, 0, [Vector2.ONE])
		terrain.get_normal(step, 0)
		terrain.get_surface(step, 0)
	assert_equal(BackroadsTestHooks.get_layer_visit_count(terrain), before)
	for frame in 10:
		await get_tree().process_frame
	terrain.get_height(0, 0)
	assert_equal(BackroadsTestHooks.get_layer_visit_count(terrain) - before, 10 * FarLayers.COUNT)


func test_an_edit_of_a_layer_or_of_the_array_shows_at_once() -> void:
	for others in [[], FarLayers.make("a ring")]:
		var terrain := _add_layered_terrain(others)
		var patch := _patch(1.0)
		terrain.settings.layers.append(patch)
		assert_equal(terrain.get_height(0, 0), 1.0, "after append()")
		for height_m in [2.0, 3.0]:
			patch.height = height_m
			assert_equal(terrain.get_height(0, 0), height_m, "after an edit of the layer")
			terrain.settings.layers[-1] = _patch(-height_m)
			assert_equal(terrain.get_height(0, 0), -height_m, "after an assignment")
			terrain.settings.layers[-1] = patch
		patch.center_x = 9e4
		assert_equal([terrain.get_height(0, 0), terrain.get_height(9e4, 0)], [0.0, 3.0])
		terrain.settings = null
		assert_near(terrain.get_height(0, 0), 87.6, 0.1, "the default land")


func test_an_array_that_a_script_holds_is_watched_in_the_tree_or_out_of_it() -> void:
	var terrain := _add_layered_terrain([])
	var layers: Array = terrain.settings.layers
	layers.append(_patch(1.0))
	assert_equal(terrain.get_height(0, 0), 1.0)
	layers[0] = _patch(2.0)
	assert_equal(terrain.get_height(0, 0), 2.0, "a short array's new entry")
	layers.append_array(FarLayers.make("a ring"))
	assert_equal(terrain.get_height(0, 0), 2.0)
	layers.append(_patch(3.0))
	assert_equal(terrain.get_height(0, 0), 3.0, "a long array's new size")
	remove_child(terrain)
	layers[-1] = _patch(4.0)
	for frame in 2:
		await get_tree().process_frame
	assert_equal(terrain.get_height(0, 0), 4.0, "a long array's new entry")
	terrain.free()


func test_two_terrains_see_edits_of_a_shared_curve_and_of_a_file() -> void:
	var noise := QuadTreeTerrainNoise.new()
	noise.height_curve = Curve.new()
	noise.height_curve.add_point(Vector2.ZERO)
	var map := write_height_map("user://edited.r16", 2, func(_column, _row): return 0.0)
	map.blend = QuadTreeTerrainNoise.BLEND_ADD
	var terrains := [_add_layered_terrain([noise, map]), _add_layered_terrain([noise, map])]
	var heights_m := func(): return terrains.map(func(terrain): return terrain.get_height(0, 0))
	for value in [0.25, 0.5]:
		noise.height_curve.set_point_value(0, value)
		assert_equal(heights_m.call(), [value * 100.0, value * 100.0])
	write_height_map("user://edited.r16", 2, func(_column, _row): return 1000.0)
	map.reload()
	assert_equal(heights_m.call(), [1050.0, 1050.0])


func test_a_handler_of_changed_finds_the_new_ground() -> void:
	var patch := _patch(1.0)
	var terrain := _add_layered_terrain([patch])
	var seen_m := []
	patch.changed.connect(func(): seen_m.append(terrain.get_height(0, 0)))
	patch.height = 2.0
	assert_equal(seen_m, [2.0])


func _add_layered_terrain(layers: Array) -> QuadTreeTerrain:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	terrain.settings.layers = layers
	terrain.get_height(0, 0)
	return terrain


func _patch(height_m: float) -> QuadTreeTerrainFlatten:
	var patch := QuadTreeTerrainFlatten.new()
	patch.height = height_m
	return patch
