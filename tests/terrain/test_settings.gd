extends "terrain_case.gd"
## Layers, presets, height files and bad values.

const PRESETS := "res://addons/backroads/presets/terrain/%s.tres"


func test_a_script_gets_the_pinned_heights() -> void:
	var terrain := add_terrain()
	assert_near(terrain.get_height(0, 0), 87.60367490616204, 1e-12)
	assert_near(terrain.get_height(FAR_M, -FAR_M), 114.8691661639073, 1e-12)
	var offsets := PackedVector2Array([Vector2.ZERO, Vector2(0.125, -30)])
	var expected := [terrain.get_height(FAR_M, 0), terrain.get_height(FAR_M + 0.125, -30)]
	assert_equal(Array(terrain.get_heights(FAR_M, 0, offsets)), expected)


func test_each_preset_is_other_land_and_unpacks_into_layers_that_save() -> void:
	var terrain := add_terrain()
	var offsets := PackedVector2Array(range(200).map(func(i): return Vector2(431, -257) * i))
	var seen := {}
	for preset in ["countryside", "plains", "mountains", "islands", "desert"]:
		terrain.settings = load(PRESETS % preset).duplicate(true)
		var before_m := terrain.get_heights(0, 0, offsets)
		seen[before_m] = true
		terrain.settings.unpack_land()
		assert_equal(terrain.settings.land, QuadTreeTerrainSettings.LAND_FLAT)
		ResourceSaver.save(terrain.settings, "user://unpacked.tres")
		terrain.settings = ResourceLoader.load(
			"user://unpacked.tres", "", ResourceLoader.CACHE_MODE_IGNORE
		)
		var after_m := terrain.get_heights(0, 0, offsets)
		var changes_m := range(200).map(func(i): return absf(after_m[i] - before_m[i]))
		assert_less(changes_m.max(), 1e-3, "the largest change in " + preset)
	assert_equal(seen.size(), 5)


func test_a_height_curve_gives_what_godot_draws_for_it() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	var noise := QuadTreeTerrainNoise.new()
	terrain.settings.layers = [null, noise]
	var curve := Curve.new()
	curve.add_point(Vector2(0.1, 0.0), 0.0, 2.0)
	curve.add_point(Vector2(0.5, 0.3), -1.0, 0.5)
	curve.add_point(Vector2(1.0, 1.0), 3.0, 0.0)
	for step in 30:
		noise.height_curve = null
		var share := terrain.get_height(step * 777.0, 0) / noise.height
		noise.height_curve = curve
		assert_near(terrain.get_height(step * 777.0, 0), curve.sample(share) * noise.height, 1e-3)
	noise.enabled = false
	assert_equal(terrain.get_height(0, 0), 0.0)


func test_a_slope_has_its_normal_and_its_surfaces_anywhere() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	var ramp := write_height_map("user://ramp.r16", 64, func(column, _row): return column * 5.0)
	ramp.cell_size = Vector2(10, 10)
	ramp.center_x = FAR_M
	terrain.settings.layers.append(ramp)
	terrain.settings.sand_height = 50.0
	terrain.settings.snow_height = 250.0
	assert_near(terrain.get_normal(FAR_M, 0), Vector3(-0.447214, 0.894427, 0), 1e-3)
	var surfaces := [-250, 0, 250].map(func(x_m): return terrain.get_surface(FAR_M + x_m, 0))
	assert_equal(surfaces, [&"sand", &"grass", &"snow"])
	terrain.settings.rock_slope_degrees = 26.0
	assert_equal(terrain.get_surface(FAR_M, 0), &"rock")
	assert_equal(Array(ramp.get_sample_position(0, 63)), [FAR_M - 315.0, 315.0])


func test_an_exr_that_godot_saved_gives_its_metres() -> void:
	var image := Image.create_empty(5, 3, false, Image.FORMAT_RF)
	image.set_pixel(4, 1, Color(1234.5, 0, 0))
	image.save_exr("user://godot.exr")
	var map := QuadTreeTerrainHeightMap.from_file("user://godot.exr")
	assert_equal([map.error, map.get_size(), map.get_sample(4, 1)], ["", Vector2i(5, 3), 1234.5])


func test_a_terrarium_tile_that_godot_saved_gives_its_metres() -> void:
	var image := Image.create_empty(4, 4, false, Image.FORMAT_RGBA8)
	image.fill(Color8(137, 219, 68))
	image.save_png("user://höhe 1.PNG")
	var map := QuadTreeTerrainHeightMap.from_file("user://höhe 1.PNG")
	assert_equal(map.get_sample(2, 3), 2523.265625)


func test_the_col_de_turini_stands_where_it_should() -> void:
	var packed := reference_data_path("terrain/N43E007.hgt.xz")
	if packed.is_empty():
		return
	var path := ProjectSettings.globalize_path("user://N43E007.hgt")
	DirAccess.copy_absolute(packed, path + ".xz")
	assert_equal(OS.execute("xz", ["-df", path + ".xz"]), 0, "the exit code of xz")
	var map := QuadTreeTerrainHeightMap.from_file(path)
	assert_equal([map.error, map.get_sample(470, 27), map.get_sample(0, 0)], ["", 1605.0, 771.0])
	var terrain := add_terrain()
	terrain.settings.layers.append(map)
	# 130 cells of 67.21 m west of the tile's middle, and 573 of 92.66 m north.
	assert_near(terrain.get_height(-130 * 67.215, -573 * 92.662), 1605.0, 0.5)


func test_a_bad_height_file_names_its_cause_and_the_old_ground_is_kept() -> void:
	var terrain := add_terrain()
	var map := write_height_map("user://level.r16", 8, func(_column, _row): return 250.0)
	terrain.settings.layers.append(map)
	assert_near(terrain.get_height(0, 0), 250.0, 0.01)
	FileAccess.open("user://short.hgt", FileAccess.WRITE).store_64(0)
	FileAccess.open("user://huge.raw", FileAccess.WRITE).resize(600 << 20)
	for fault in [
		["user://short.hgt", Vector2i.ZERO, "truncated"],
		["user://level.r16", Vector2i(8, 9), "8 × 9 needs 144"],
		["user://huge.raw", Vector2i.ZERO, "the limit is"],
		["user://absent.png", Vector2i.ZERO, "cannot be opened"],
	]:
		map.file_path = fault[0]
		map.raw_size = fault[1]
		assert_contains(map.error, fault[0])
		expect_logged(fault[2])
		await simulate_ticks(2)
		assert_near(terrain.get_height(0, 0), 250.0, 0.01)
		assert_contains(terrain.get_setup_warnings()[0], "layers[0]")
	DirAccess.remove_absolute("user://huge.raw")


func test_a_map_has_an_error_whenever_a_terrain_would_refuse_it() -> void:
	FileAccess.open("user://alps.hgt", FileAccess.WRITE).resize(2 * 1201 * 1201)
	var map := QuadTreeTerrainHeightMap.from_file("user://alps.hgt")
	assert_contains(map.error, '`cell_size` must be set, as "user://alps.hgt"')
	map.cell_size = Vector2(60, 90)
	assert_equal(map.error, "")
	map.cell_size.y = 0.0
	assert_contains(map.error, "`cell_size.y` is 0")
	map.cell_size.y = 90.0
	for fault in [["falloff", -1.0], ["blend", 9], ["center_x", NAN], ["max_height", INF]]:
		var good: Variant = map.get(fault[0])
		expect_logged("`%s` is" % fault[0])
		map.set(fault[0], fault[1])
		assert_equal([map.get(fault[0]), map.error], [good, ""])
	expect_logged("`row` is NaN")
	map.get_sample_position(0, NAN)
	DirAccess.remove_absolute("user://alps.hgt")


func test_a_file_is_read_again_on_request_and_has_no_samples_outside_it() -> void:
	var map := write_height_map("user://again.r16", 2, func(_column, _row): return 0.0)
	assert_equal(map.get_sample(1, 1), 0.0)
	write_height_map("user://again.r16", 2, func(_column, _row): return 1000.0)
	map.reload()
	assert_equal(map.get_sample(1, 1), 1000.0)
	expect_logged("(-1, 0) is outside its 2 × 2 samples")
	map.get_sample(-1, 0)


func test_a_bad_setting_gets_one_error_and_the_old_ground_is_kept() -> void:
	var terrain := add_terrain()
	terrain.settings.noise_seed = 5
	add_camera(terrain.get_ground_position(Vector3.ZERO), 100.0)
	await settle(terrain)
	var before := [terrain.get_height(0, 0), drawn_chunks(terrain)]
	for fault in [["detail", 0], ["chunk_size", 0.0], ["split_factor", NAN], ["land", 99]]:
		var good: Variant = terrain.settings.get(fault[0])
		expect_logged("`%s` is" % fault[0])
		terrain.settings.set(fault[0], fault[1])
		assert_equal(terrain.settings.get(fault[0]), good)
		await simulate_ticks(3)
		assert_equal([terrain.get_height(0, 0), drawn_chunks(terrain)], before)
	assert_equal(terrain.get_setup_warnings().size(), 0, "the warnings")


func test_a_resource_that_is_no_layer_is_refused() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	assert_equal(terrain.get_height(0, 0), 0.0)
	terrain.settings.layers.append(Curve.new())
	expect_logged("a Curve is no terrain layer")
	await simulate_ticks(2)
	assert_equal(terrain.get_height(0, 0), 0.0)


func test_bad_numbers_on_the_node_or_in_a_query_are_named() -> void:
	var terrain := add_terrain()
	expect_logged("`z` is NaN")
	assert_equal(terrain.get_height(0, NAN), 0.0)
	expect_logged("`offsets[1]` is")
	assert_equal(Array(terrain.get_heights(0, 0, [Vector2.ONE, Vector2(NAN, 0)])), [0.0, 0.0])
	expect_logged("`x` is inf")
	assert_equal(Array(terrain.get_heights(INF, 0, [Vector2.ONE])), [0.0])
	expect_logged("`x` is NaN")
	terrain.get_surface_at(Vector3(NAN, 0, 0))
	for property in ["morph_time", "collision_radius", "rescue_depth"]:
		var good: float = terrain.get(property)
		expect_logged("`%s` is -1" % property)
		terrain.set(property, -1.0)
		assert_equal(terrain.get(property), good)


func test_an_image_that_could_be_misread_is_refused_until_it_is_explained() -> void:
	var image := Image.create_empty(4, 4, false, Image.FORMAT_RGB8)
	# 30,000 cm, in the code of Japan's GSI.
	image.fill(Color8(0, 117, 48))
	image.save_png("user://centimetres.png")
	var map := QuadTreeTerrainHeightMap.from_file("user://centimetres.png")
	assert_contains(map.error, "300 m as GSI")
	map.format = QuadTreeTerrainHeightMap.FORMAT_GSI
	assert_equal(map.get_sample(1, 1), 300.0)

	image.convert(Image.FORMAT_RGBF)
	image.fill(Color(50, 100, 150))
	image.save_exr("user://channels.exr")
	map = QuadTreeTerrainHeightMap.from_file("user://channels.exr")
	map.exr_channel = "height"
	assert_contains(map.error, 'has no channel "height"')
	map.exr_channel = "G"
	assert_equal(map.get_sample(1, 1), 100.0)
