# run-with: compatibility, forward-plus
# timeout-s: 900
extends "res://tests/terrain/screen_case.gd"
## White hairpins in black mountains at 4,900 km, seen from above, where no hill can hide them.

const Earthworks := preload("earthworks_case.gd")

var _road: RoadGenerator


func test_no_ground_covers_or_flickers_through_the_road_at_any_level_or_in_mid_morph() -> void:
	await _lay_road()
	_road.draw_distance = 2500.0
	# On the way up a level lasts longest, and so is hardest on the depth buffer.
	await _look_from(1900.0)
	await settle(terrain)
	assert_equal(await _count_covered_pixels(), 0, "pixels covered on the way up")
	var height_m := 2400.0
	await _look_from(height_m)
	await settle(terrain)
	assert_greater(_chunk_below().level, 2, "the first level")
	terrain.morph_time = 1.0
	for level in _chunk_below().level:
		assert_equal(await _count_covered_pixels(), 0, "pixels covered from %d m" % height_m)
		while height_m > 50.0 and _chunk_below().get_blend_shape_value(0) == 0.0:
			if terrain.is_settled():
				height_m *= 0.95
			await _look_from(height_m)
		await simulate_seconds(0.45)
		assert_near(_chunk_below().get_blend_shape_value(0), 0.5, 0.1, "the morph")
		assert_equal(await _count_covered_pixels(), 0, "the same in mid-morph")
		await settle(terrain)
	assert_equal(_chunk_below().level, 0, "the last level")
	assert_equal(await _count_covered_pixels(), 0, "pixels covered from %d m" % height_m)


func test_the_same_check_finds_the_ground_over_a_road_that_does_not_cut() -> void:
	await _lay_road()
	_road.terrain = null
	await _look_from(1000.0)
	await settle(terrain)
	assert_greater(await _count_covered_pixels(), 100, "covered pixels")


func test_past_its_draw_distance_the_road_is_not_drawn() -> void:
	await _lay_road()
	_road.draw_distance = 500.0
	terrain.hide()
	terrain.debug_paused = true
	await _look_from(490.0)
	assert_greater(await _count_white_pixels(), 500, "pixels of road within it")
	await _look_from(900.0)
	assert_equal(await _count_white_pixels(), 0, "pixels of road past it")


func _lay_road() -> void:
	screen.disable_3d = true
	terrain.settings.land = QuadTreeTerrainSettings.LAND_MOUNTAINS
	terrain.material = _plain(Color.BLACK)
	terrain.cast_shadow = false
	camera.environment.background_color = Color.BLACK
	stand(FAR_M, 0.0, 0.0, -90.0)
	await simulate_ticks(2)
	var helper := Earthworks.new()
	add_child(helper)
	var white := _plain(Color.WHITE)
	var look := {material = white, shoulder_material = white, sides_material = terrain.material}
	var places := helper.hairpins(camera.position + Vector3(0, -40, -36), 4)
	_road = helper.lay_road(terrain, places, Earthworks.STREET.merged(look))


func _look_from(height_m: float) -> void:
	stand(FAR_M, 0.0, height_m, -90.0)
	camera.fov = rad_to_deg(2.0 * atan(60.0 / height_m))
	camera.far = height_m + 300.0
	await simulate_ticks(2)


func _chunk_below() -> QuadTreeTerrainChunk:
	return chunks_at(drawn_chunks(terrain), camera.position + Vector3.ONE)[0]


func _count_covered_pixels() -> int:
	terrain.debug_paused = true
	var shown := await _count_white_pixels()
	terrain.hide()
	var whole := await _count_white_pixels()
	terrain.show()
	terrain.debug_paused = false
	assert_greater(whole, 500, "pixels of road")
	return whole - shown


func _count_white_pixels() -> int:
	screen.disable_3d = false
	var bytes := (await picture()).get_data()
	screen.disable_3d = true
	return roundi((bytes.size() - bytes.count(0)) / 3.0)


func _plain(color: Color) -> Material:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.albedo_color = color
	return material
