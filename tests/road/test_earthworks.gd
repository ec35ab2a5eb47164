extends "earthworks_case.gd"
## Cutting and filling. On level ground at height 0, every expected height is geometry.

const FLAT := QuadTreeTerrainSettings.LAND_FLAT
## From the middle of a 7 m road to where a slope would start, but for its 3 m of rounding.
const TOE_M := 3.5 + 4.5 + 1.5


func test_an_embankment_and_a_cutting_have_the_set_slopes() -> void:
	var terrain := add_terrain(FLAT)
	var road := lay_road(terrain, row(3, 100.0, 10.0), {fill_slope_degrees = 30.0})
	assert_near(terrain.get_height(0.0, 90.0), 10.0 - CLEARANCE_M, 1e-9, "under the road")
	assert_near(terrain.get_height(7.9, 90.0), 10.0 - CLEARANCE_M, 1e-9, "the verge")
	assert_near(terrain.get_height(-TOE_M - 8.0, 90.0), 9.9 - 8.0 * tan(PI / 6.0), 1e-9)
	assert_equal(terrain.get_height(40.0, 90.0), 0.0, "past the toe")
	road.position.y = -20.0
	road.cut_slope_degrees = 60.0
	road.verge_width = 6.5
	await next_frame()
	assert_near(terrain.get_height(0.0, 90.0), -10.1, 1e-9, "under the road")
	assert_near(terrain.get_height(TOE_M + 2.0 + 4.0, 90.0), -10.1 + 4.0 * sqrt(3.0), 1e-9)
	assert_equal(terrain.get_surface(TOE_M + 4.5, 90.0), &"rock", "the cutting's face")


func test_the_old_ground_comes_back_bit_for_bit_however_the_road_goes() -> void:
	var terrain := add_terrain()
	var old := heights_round(terrain)
	var ways := {
		moved = func(road): road.position.x += 5000.0,
		unlinked = func(road): road.terrain = null,
		relinked = func(road): road.terrain = add_terrain(FLAT),
		removed = func(road): remove_child(road),
		freed = func(road): road.free(),
		queued = func(road): road.queue_free(),
	}
	for way: String in ways:
		var road := lay_road(terrain, hairpins(Vector3.UP * terrain.get_height(0, 0), 3), STREET)
		assert_false(heights_round(terrain) == old, "the ground is as it was, with the road")
		ways[way].call(road)
		await next_frame()
		await next_frame()
		assert_true(heights_round(terrain) == old, "the old ground, with the road " + way)
		if is_instance_valid(road):
			road.free()
	assert_equal(terrain.settings.layers.size(), 0, "the layers of the settings")


func test_a_road_that_comes_back_into_the_tree_cuts_again() -> void:
	var terrain := add_terrain(FLAT)
	var road := lay_road(terrain, row(2, 100.0, 4.0))
	remove_child(road)
	add_child(road)
	assert_near(terrain.get_height(0.0, 50.0), 3.9, 1e-9)


func test_a_terrain_that_shares_the_settings_is_not_cut() -> void:
	var terrain := add_terrain(FLAT)
	var other := add_terrain(FLAT)
	other.settings = terrain.settings
	lay_road(terrain, row(2, 100.0, 4.0))
	assert_equal(other.get_height(0.0, 50.0), 0.0)


func test_the_order_of_roads_does_not_matter_and_the_lower_is_never_buried() -> void:
	var terrain := add_terrain(FLAT)
	var results := []
	for order: Array in [[0, 1], [1, 0]]:
		var places := [row(2, 100.0, 2.0), row(2, 100.0, 14.0, 16.0)]
		var roads := order.map(func(index): return lay_road(terrain, places[index]))
		results.append(heights_round(terrain))
		assert_near(terrain.get_height(3.5, 50.0), 1.9, 1e-9, "the lower road's edge")
		for road: Node in roads:
			road.free()
	assert_true(results[0] == results[1], "the same heights")


func test_a_cutting_does_not_undermine_a_higher_road_that_has_room_for_a_steep_bank() -> void:
	var terrain := add_terrain(FLAT)
	lay_road(terrain, row(2, 100.0, 0.0))
	lay_road(terrain, row(2, 100.0, 18.0, 26.0))
	assert_near(terrain.get_height(7.9, 50.0), -0.1, 1e-9, "the lower verge")
	assert_near(terrain.get_height(18.1, 50.0), 17.9, 1e-9, "the upper verge")


func test_each_algorithm_has_the_ground_under_it() -> void:
	var terrain := add_terrain(FLAT)
	var depths_m := {
		RoadGenerator.ALGORITHM_ROAD: CLEARANCE_M,
		RoadGenerator.ALGORITHM_CORNER: CLEARANCE_M,
		RoadGenerator.ALGORITHM_WOOD_BOARD: CLEARANCE_M,
		RoadGenerator.ALGORITHM_RAIL: CLEARANCE_M,
		RoadGenerator.ALGORITHM_TUBE: 0.45 + CLEARANCE_M,
	}
	for algorithm: int in depths_m:
		var road := RoadGenerator.new()
		road.algorithm = algorithm
		road.terrain = terrain
		road.position.y = 3.0
		add_child(road)
		assert_near(terrain.get_height(0.0, 0.5), 3.0 - depths_m[algorithm], 1e-6, str(algorithm))
		road.free()


func test_a_loop_raises_no_mound() -> void:
	var terrain := add_terrain(FLAT)
	var road := RoadGenerator.new()
	road.length = TAU * 20.0
	road.bend_degrees.x = -360.0
	road.end_offset = 4.0
	road.segments = 72
	road.terrain = terrain
	add_child(road)
	# The road is 20 · (1 - cos 35°) high where it tilts by 35°, and its verge runs on from there.
	assert_less(Array(heights_round(terrain)).max(), 3.62 + 4.5 * tan(deg_to_rad(35.0)))


func test_a_clone_cuts_the_same_terrain_and_a_saved_scene_keeps_it() -> void:
	var level := Node3D.new()
	var terrain := add_terrain(FLAT)
	add_child(level)
	terrain.reparent(level)
	var road := RoadGenerator.new()
	road.length = 100.0
	road.position.y = 3.0
	road.terrain = terrain
	level.add_child(road)
	road.clone()
	assert_near(terrain.get_height(0.0, 190.0), 2.9, 1e-6, "under the clone")
	for child in level.get_children():
		child.owner = level
	var scene := PackedScene.new()
	scene.pack(level)
	assert_equal(scene.get_state().get_node_count(), 4, "the saved nodes")
	var copy := scene.instantiate()
	level.free()
	add_child(copy)
	assert_near(copy.get_child(0).get_height(0.0, 190.0), 2.9, 1e-6, "in the copy")


func test_scripts_get_the_distance_to_a_road_and_its_corridor() -> void:
	var terrain := add_terrain(FLAT)
	var road := lay_road(terrain, row(12, 50.0, 5.0), {shoulder_width = 1.0})
	road.get_child(2).bridge = true
	await next_frame()
	assert_equal(terrain.get_road_distance(2.0, 30.0), 0.0, "on the road")
	assert_near(terrain.get_road_distance(-24.5, 125.0), 20.0, 1e-9, "beside the bridge")
	assert_equal(terrain.get_road_distance(105.0, 30.0), INF, "far off")
	var strips := road.get_corridor()
	assert_equal(strips.size(), 2, "a strip on each side of the bridge")
	assert_near(strips[0][0], Vector3(-4.5, 4.9, 0.0), 1e-5)
	assert_near(strips[0][-1], Vector3(4.5, 4.9, 100.0), 1e-5)
	assert_near(strips[1][-1], Vector3(4.5, 4.9, 550.0), 1e-5)


func test_only_a_road_with_a_terrain_has_a_draw_distance() -> void:
	var road := lay_road(add_terrain(FLAT), row(2, 100.0, 1.0), {draw_distance = 700.0})
	var ranges := func():
		var pieces := road.find_children("*", "MeshInstance3D", false, false)
		return pieces.map(func(piece): return roundi(piece.visibility_range_end / 10.0) * 10)
	assert_equal(ranges.call(), [750, 750], "from the middle of the road, and of its walls")
	road.terrain = null
	await next_frame()
	assert_equal(ranges.call(), [0])


func test_bad_values_are_refused_by_name() -> void:
	var terrain := add_terrain(FLAT)
	var road := lay_road(terrain, row(2, 100.0, 4.0))
	var bad := {
		draw_distance = -1.0,
		verge_width = NAN,
		cut_slope_degrees = 90.0,
		fill_slope_degrees = 0.0,
		drape_max_grade = INF,
		drape_vertical_radius = -5.0,
	}
	for property: String in bad:
		var good: float = road.get(property)
		expect_logged("`%s` is" % property)
		road.set(property, bad[property])
		assert_equal(road.get(property), good, property)
	expect_logged("`x` is NaN")
	assert_equal(terrain.get_road_distance(NAN, 0.0), INF)


func test_extreme_roads_leave_finite_ground() -> void:
	var terrain := add_terrain()
	add_camera(Vector3.UP * 200.0, 300.0)
	for properties: Dictionary in [
		{width = 1e6, end_width = 0.001, length = 1e4},
		{length = 0.001},
		{position = Vector3(0, 1e7, 0)},
		{position = Vector3(1e30, 0, 0)},
		{scale = Vector3.ONE * 1e-4},
		{rotation = Vector3(PI / 2.0, 0, 0)},
		{draw_distance = 1e300, verge_width = 100.0},
	]:
		var road := RoadGenerator.new()
		road.collision_enabled = false
		road.terrain = terrain
		for property: String in properties:
			road.set(property, properties[property])
		add_child(road)
		await settle(terrain)
		assert_true(Array(heights_round(terrain)).all(is_finite), str(properties))
		road.free()


func test_a_road_outlives_its_terrain() -> void:
	var terrain := add_terrain(FLAT)
	var road := lay_road(terrain, row(2, 100.0, 4.0))
	await next_frame()
	terrain.free()
	await next_frame()
	assert_equal(road.terrain, null)
	assert_equal(road.find_children("*", "MeshInstance3D", false, false).size(), 1, "no walls")
	road.get_child(1).position.x = 5.0
	await next_frame()


func test_a_terrain_is_freed_with_a_road_below_it_in_the_tree() -> void:
	var terrain := add_terrain(FLAT)
	lay_road(terrain, row(2, 100.0, 4.0)).reparent(terrain)
	await next_frame()
	assert_near(terrain.get_height(0.0, 50.0), 3.9, 1e-9)
	terrain.free()
	await next_frame()
