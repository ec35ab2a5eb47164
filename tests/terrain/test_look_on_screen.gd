# run-with: compatibility, forward-plus
# timeout-s: 600
extends "screen_case.gd"


func _ready() -> void:
	screen.size = Vector2i(160, 90)
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-60, 30, 0)
	screen.add_child(sun)
	terrain.settings.detail = 10
	camera.far = 300.0


func test_the_default_material_paints_each_surface_and_the_sea() -> void:
	var settings := terrain.settings
	settings.land = QuadTreeTerrainSettings.LAND_FLAT
	settings.sand_height = -100.0
	stand(0, 0, 20, -90)
	assert_near((await _mean_colour()).h, 0.24, 0.08, "the hue of grass")
	settings.sand_height = 100.0
	assert_near((await _mean_colour()).h, 0.11, 0.03, "the hue of sand")
	settings.sea_enabled = true
	settings.sea_level = 15.0
	assert_near((await _mean_colour()).h, 0.56, 0.05, "the hue of the sea")
	settings.sea_enabled = false
	settings.snow_height = -500.0
	var snow := await _mean_colour()
	assert_true(snow.v > 0.75 and snow.s < 0.1, "snow, %s, is white" % snow)
	settings.land = QuadTreeTerrainSettings.LAND_COUNTRYSIDE
	settings.rock_slope_degrees = 0.0
	stand(0, -3000, 20, -90)
	var rock := await _mean_colour()
	assert_true(rock.v < 0.6 and rock.s < 0.4, "rock, %s, is grey" % rock)


func test_the_sea_of_a_height_map_is_water_from_near_and_far() -> void:
	var coast := write_height_map("user://coast.r16", 41, func(x, _z): return maxf(x - 35, 0) * 20)
	coast.cell_size = Vector2(90, 90)
	terrain.settings.land = QuadTreeTerrainSettings.LAND_FLAT
	terrain.settings.layers.append(coast)
	terrain.settings.sea_enabled = true
	camera.far = 5000.0
	# Near the shore, far over the open sea, and past the map's edge.
	for view in [Vector2(1150, 40), Vector2(-1000, 2000), Vector2(-9000, 100)]:
		stand(view.x, 0, view.y, -90)
		await settle(terrain)
		var image := await picture()
		var dry_count := 0
		for index in image.get_width() * image.get_height():
			var colour := image.get_pixel(index % image.get_width(), index / image.get_width())
			dry_count += int(colour.b < colour.g or colour.b < colour.r)
		assert_equal(dry_count, 0, "the pixels that are not blue from %d m up" % view.y)


func test_a_texture_takes_the_place_of_a_plain_colour() -> void:
	var red := Image.create_empty(2, 2, false, Image.FORMAT_RGB8)
	red.fill(Color.RED)
	terrain.material = load("res://addons/backroads/presets/terrain/material.tres").duplicate()
	terrain.material.set_shader_parameter("grass_texture", ImageTexture.create_from_image(red))
	stand(0, 0, 20, -90)
	var colour := await _mean_colour()
	assert_true(colour.r > 0.6 and colour.g + colour.b < 0.3, "the ground, %s, is red" % colour)


func test_the_ground_holds_still_across_a_shift_at_4900_km() -> void:
	stand(FAR_M, -FAR_M, 3, -40)
	await settle(terrain)
	var before := await picture()
	origin.shift_to(FAR_M + 1234, 0, -FAR_M - 777)
	assert_less(_difference(before, await picture()), 0.5, "the change across a shift")
	camera.position.x += 0.25
	assert_greater(_difference(before, await picture()), 2.0, "the change for a step of 25 cm")


func test_the_pattern_has_one_scale_at_every_level() -> void:
	terrain.settings.land = QuadTreeTerrainSettings.LAND_FLAT
	terrain.settings.sand_height = -100.0
	stand(300, 300, 10, -90)
	await settle(terrain)
	var fine := await picture()
	terrain.settings.chunk_size = 2000.0
	await settle(terrain)
	assert_less(_difference(fine, await picture()), 0.5, "the change three levels up")


func test_a_split_does_not_pop_under_any_material() -> void:
	terrain.material = StandardMaterial3D.new()
	terrain.settings.land = QuadTreeTerrainSettings.LAND_MOUNTAINS
	terrain.settings.main_chunk_size = 16_000.0
	terrain.settings.chunk_size = 8000.0
	camera.far = 50_000.0
	stand(0, 0, 40_000, -90)
	camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	camera.size = 8000.0
	await settle(terrain)
	var parent := await picture()
	terrain.morph_time = 1e6
	camera.position.y -= 20_000.0
	while drawn_chunks(terrain).size() == 1:
		await get_tree().process_frame
	var morphed := await picture()
	terrain.morph_time = 0.0
	await settle(terrain)
	var swap := _difference(parent, await picture())
	assert_greater(swap, 2.0, "the change that a plain swap makes")
	assert_less(_difference(parent, morphed), swap / 10.0, "the change as the morph begins")


func test_shaders_are_given_the_origin() -> void:
	var uniform := &"backroads_origin_wrapped"
	ProjectSettings.set_setting("shader_globals/" + uniform, {type = "vec3", value = Vector3.ZERO})
	RenderingServer.global_shader_parameter_add(uniform, RenderingServer.GLOBAL_VAR_TYPE_VEC3, 0)
	terrain.material = ShaderMaterial.new()
	terrain.material.shader = Shader.new()
	terrain.material.shader.code = (
		"shader_type spatial; render_mode unshaded; global uniform vec3 %s;" % uniform
		+ "void fragment() { ALBEDO = vec3(equal(%s.xzz, vec3(5.0, 8185.0, 0.0))); }" % uniform
	)
	stand(8192 * 500 + 5, -7, 20, -90)
	var colour := await _mean_colour()
	assert_near(Vector3(colour.r, colour.g, colour.b), Vector3(1, 1, 0), 0.02)
	ProjectSettings.clear("shader_globals/" + uniform)


func _mean_colour() -> Color:
	await settle(terrain)
	var image := await picture()
	image.resize(1, 1, Image.INTERPOLATE_TRILINEAR)
	return image.get_pixel(0, 0)


## The root mean square, in steps of 255.
func _difference(first: Image, second: Image) -> float:
	return first.compute_image_metrics(second, false).root_mean_squared
