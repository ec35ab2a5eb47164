extends "terrain_case.gd"
## Chunks, cameras and what scripts see of them.


func test_it_loads_with_no_settings_and_reports_its_progress() -> void:
	var terrain := QuadTreeTerrain.new()
	add_child(terrain)
	add_camera(terrain.get_ground_position(Vector3.ZERO) + Vector3.UP)
	var progress_when_loaded := []
	terrain.loaded.connect(func(): progress_when_loaded.append(terrain.get_load_progress()))
	assert_equal([terrain.get_load_progress(), terrain.is_loaded()], [0.0, false])
	var progress := [0.0]
	get_tree().process_frame.connect(_note_progress.bind(terrain, progress))
	await settle(terrain)
	assert_equal(progress_when_loaded, [1.0])
	assert_true(progress.any(func(share): return share > 0.1 and share < 0.9), "a share between")
	assert_equal(terrain.get_setup_warnings().size(), 0, "the number of warnings")


func test_the_smallest_chunk_has_the_expected_mesh_and_true_heights() -> void:
	var terrain := await _loaded_terrain()
	var chunk: QuadTreeTerrainChunk = chunks_at(drawn_chunks(terrain), Vector3.ONE)[0]
	assert_equal([chunk.level, chunk.size], [0, SMALLEST_CHUNK_M])
	assert_equal(chunk.center_x, SMALLEST_CHUNK_M / 2.0)
	var arrays := chunk.mesh.surface_get_arrays(0)
	assert_equal([arrays[Mesh.ARRAY_VERTEX].size(), arrays[Mesh.ARRAY_INDEX].size()], [2809, 16224])
	var middle := 26 * 53 + 26
	var height_m := terrain.get_height(chunk.center_x, chunk.center_z)
	assert_near(arrays[Mesh.ARRAY_VERTEX][middle], Vector3.UP * height_m, 1e-4)
	var normal := terrain.get_normal(chunk.center_x, chunk.center_z)
	assert_near(arrays[Mesh.ARRAY_NORMAL][middle], normal, 1e-3)


func test_a_flight_keeps_the_ground_covered_once_and_morphs_on_the_way() -> void:
	var terrain := await _loaded_terrain()
	var camera := get_viewport().get_camera_3d()
	add_origin().threshold = 300.0
	var random := RandomNumberGenerator.new()
	random.seed = 2
	var wrong_count := 0
	var has_morphed := false
	var deadline_ms := Time.get_ticks_msec() + PATIENCE_MS
	var frame := 0
	while (frame < 300 or not has_morphed) and Time.get_ticks_msec() < deadline_ms:
		frame += 1
		camera.position = terrain.get_ground_position(camera.position + Vector3(3, 0, -2))
		await get_tree().process_frame
		var chunks := drawn_chunks(terrain)
		var offset := Vector3.RIGHT.rotated(Vector3.UP, random.randf() * TAU) * random.randf()
		wrong_count += int(chunks_at(chunks, camera.position + offset * camera.far).size() != 1)
		for chunk in chunks:
			has_morphed = has_morphed or absf(chunk.get_blend_shape_value(0) - 0.5) < 0.3
	assert_equal(wrong_count, 0, "the points not covered once")
	assert_true(has_morphed, "a chunk was seen half morphed")


func test_nothing_is_built_far_beyond_the_far_plane() -> void:
	var terrain := await _loaded_terrain()
	for chunk in terrain.get_chunks():
		var nearest_m := maxf(absf(chunk.center_x), absf(chunk.center_z)) - chunk.size / 2.0
		assert_less(nearest_m, 2.5 * 600.0, "a chunk's distance")


func test_each_screen_of_a_split_screen_gets_fine_ground_unless_left_out() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	var cameras: Array[Camera3D] = []
	for x_m in [-25_000.0, 25_000.0]:
		var screen := SubViewport.new()
		add_child(screen)
		cameras.append(add_camera(Vector3(x_m, 2, 9), 300.0))
		cameras[-1].reparent(screen)
	await settle(terrain)
	for camera in cameras:
		assert_equal(chunks_at(drawn_chunks(terrain), camera.position)[0].level, 0)
	terrain.cameras = [cameras[0], null]
	await settle(terrain)
	assert_equal(chunks_at(drawn_chunks(terrain), cameras[1].position).size(), 0)
	cameras[0].free()
	await settle(terrain)


func test_trees_on_a_chunk_stay_while_it_splits_move_in_a_shift_and_go_with_it() -> void:
	var terrain := add_terrain()
	var trees := {}
	var plant := func(chunk: QuadTreeTerrainChunk):
		if chunk.level == 1:
			trees[chunk.id] = Marker3D.new()
			trees[chunk.id].position.y = terrain.get_height(chunk.center_x, chunk.center_z)
			chunk.add_child(trees[chunk.id])
	terrain.chunk_added.connect(plant)
	terrain.chunk_removed.connect(func(chunk): trees.erase(chunk.id))
	var camera := add_camera(terrain.get_ground_position(Vector3.ZERO), 400.0)
	var origin := add_origin()
	await settle(terrain)
	origin.shift_to(900, 50, -700)
	assert_true(trees.values().any(func(tree): return tree.get_parent().mesh == null), "one split")
	for tree: Marker3D in trees.values():
		assert_true(tree.is_visible_in_tree(), "a tree shows")
		assert_near(height_over_ground_m(terrain, tree), 0.0, 1e-3, "a tree's height")
	var first_trees := trees.duplicate()
	origin.teleport(camera, FAR_M, 100, 0)
	await settle(terrain)
	for id in first_trees:
		assert_false(id in trees or is_instance_valid(first_trees[id]), "an old tree is left")


func test_an_edit_replaces_only_the_chunks_that_it_touches() -> void:
	var terrain := await _loaded_terrain()
	var replaced := []
	terrain.chunk_removed.connect(func(chunk): replaced.append(chunk.level))
	var patch := QuadTreeTerrainFlatten.new()
	patch.shape = QuadTreeTerrainFlatten.SHAPE_DISC
	patch.center_x = 76.0
	patch.center_z = 76.0
	patch.radius = 10.0
	patch.falloff = 10.0
	patch.height = 95.0
	terrain.settings.layers.append(patch)
	assert_equal(terrain.get_height(76, 76), 95.0, "the height, at once")
	await settle(terrain)
	assert_equal(replaced.count(0), 1, "the smallest chunks replaced")
	var chunk: QuadTreeTerrainChunk = chunks_at(drawn_chunks(terrain), Vector3(76, 0, 76))[0]
	assert_equal(chunk.mesh.surface_get_arrays(0)[Mesh.ARRAY_VERTEX][26 * 53 + 26].y, 95.0)


func test_new_chunk_sizes_rebuild_everything() -> void:
	var terrain := await _loaded_terrain()
	terrain.settings.detail = 7
	terrain.settings.main_chunk_size = 1024.0
	await settle(terrain)
	for chunk in drawn_chunks(terrain):
		assert_equal(chunk.mesh.surface_get_array_len(0), 100)


func test_pausing_keeps_the_chunks_and_the_debug_view_colours_each_level() -> void:
	var terrain := await _loaded_terrain()
	var before := drawn_chunks(terrain)
	terrain.debug_paused = true
	terrain.debug_show_levels = true
	get_viewport().get_camera_3d().position.x = 50_000.0
	await simulate_ticks(5)
	assert_equal(drawn_chunks(terrain), before)
	var levels_by_colour := {}
	for chunk in before:
		var colour: Color = chunk.material_override.albedo_color
		assert_equal(levels_by_colour.get_or_add(colour, chunk.level), chunk.level)
	assert_greater(levels_by_colour.size(), 1, "the number of colours")


func test_a_users_material_and_render_layers_reach_every_chunk() -> void:
	var terrain := await _loaded_terrain()
	terrain.material = StandardMaterial3D.new()
	terrain.render_layers = 6
	await settle(terrain)
	for chunk in terrain.get_chunks():
		assert_equal([chunk.material_override, chunk.layers], [terrain.material, 6])


func test_chunks_are_neither_saved_nor_duplicated() -> void:
	var terrain := await _loaded_terrain()
	var scene := PackedScene.new()
	scene.pack(terrain)
	assert_equal(scene.get_state().get_node_count(), 1)
	var copy := terrain.duplicate()
	assert_equal(copy.get_child_count(true), 0)
	copy.free()


func test_a_script_with_its_own_callbacks_takes_nothing_away() -> void:
	var script := GDScript.new()
	script.source_code = "extends QuadTreeTerrain\nfunc _ready() -> void:\n\tset_process(false)\n"
	script.source_code += "func _physics_process(_delta: float) -> void:\n\tget_height(0, 0)\n"
	script.reload()
	var terrain: QuadTreeTerrain = script.new()
	add_child(terrain)
	add_camera(Vector3(0, 90, 0), 100.0)
	await settle(terrain)
	assert_greater(drawn_chunks(terrain).size() * terrain.get_collider_count(), 0)


func test_it_can_be_freed_mid_build_or_by_its_own_signal() -> void:
	add_camera(Vector3(0, 90, 0))
	for frame_count in 4:
		var terrain := add_terrain()
		await simulate_ticks(frame_count)
		terrain.free()
	var last := add_terrain()
	await last.chunk_added
	last.queue_free()
	await simulate_ticks(3)
	assert_false(is_instance_valid(last), "it is left")


func test_a_script_that_frees_its_chunks_and_colliders_breaks_nothing() -> void:
	var terrain := await _loaded_terrain()
	for child in terrain.get_children(true):
		child.free()
	terrain.debug_show_levels = true
	add_origin().shift_to(10, 0, 0)
	await simulate_ticks(2)
	assert_false(ray_down(terrain.get_ground_position(Vector3.ONE)).is_empty(), "no collider")
	terrain.settings.noise_seed = 1
	await settle(terrain)


func test_a_camera_outside_the_world_sees_nothing_and_stands_on_nothing() -> void:
	var terrain := add_terrain()
	add_camera(Vector3(9e6, 0, 0))
	await settle(terrain)
	assert_equal([terrain.get_chunks().size(), terrain.get_collider_count()], [0, 0])
	assert_true(terrain.is_loaded(), "it has loaded")


func test_a_camera_that_is_nowhere_is_ignored_with_a_warning() -> void:
	var terrain := await _loaded_terrain()
	var before := drawn_chunks(terrain)
	var camera := get_viewport().get_camera_3d()
	var origin := add_origin()
	expect_logged("is not a number")
	camera.position.x = NAN
	await simulate_ticks(3)
	assert_equal([drawn_chunks(terrain), origin.origin_x], [before, 0.0])


func test_a_far_plane_of_10_000_km_and_a_moved_node_warn() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	terrain.debug_paused = true
	add_camera(Vector3.UP, 1e7)
	terrain.position.y = 5.0
	expect_logged("Lower `far` or raise `near`")
	await simulate_ticks(3)
	assert_contains(terrain.get_setup_warnings()[0], "far plane")
	assert_contains(terrain.get_setup_warnings()[1], "Reset this node's transform")


func _loaded_terrain() -> QuadTreeTerrain:
	var terrain := add_terrain()
	add_camera(terrain.get_ground_position(Vector3.ZERO) + Vector3.UP, 600.0)
	await settle(terrain)
	return terrain


func _note_progress(terrain: QuadTreeTerrain, progress: Array) -> void:
	if not terrain.is_loaded():
		progress.append(terrain.get_load_progress())
