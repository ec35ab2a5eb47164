extends "earthworks_case.gd"


func test_a_draped_road_keeps_to_its_grade_in_the_mountains() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_MOUNTAINS)
	var places := range(60).map(func(step): return Vector3(60.0 * sin(step / 3.0), 0, step * 30.0))
	var road := lay_road(terrain, places, {segments = 6, drape_max_grade = 0.07})
	road.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(3000, 40, 0))
	assert_equal(road.drape(), OK)
	var steepest := 0.0
	var skeleton := road.get_skeleton()
	for index in skeleton.size() - 1:
		var chord := skeleton[index + 1].origin - skeleton[index].origin
		steepest = maxf(steepest, absf(chord.y) / Vector2(chord.x, chord.z).length())
	assert_near(steepest, 0.067, 0.0031, "the steepest grade")
	for index in places.size():
		var moved: Vector3 = road.get_child(index).position - places[index]
		assert_near(Vector2(moved.x, moved.z), Vector2.ZERO, 1e-4, "the sideways move")


func test_on_gentle_land_it_follows_the_uncut_ground_and_a_second_drape_changes_nothing() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_PLAINS)
	var grounds_m := range(30).map(func(step): return terrain.get_height(0.0, step * 30.0))
	var road := lay_road(terrain, row(30, 30.0, 500.0), {segments = 4})
	road.get_child(7).rotation_degrees.z = 5.0
	road.drape()
	var first := road.get_skeleton()
	await next_frame()
	road.drape()
	for index in 30:
		# The land's bumps are 1.2 m high.
		assert_near(road.get_child(index).position.y, grounds_m[index], 1.2)
		assert_near(road.get_skeleton()[4 * index].origin, first[4 * index].origin, 1e-4)
	assert_near(road.get_child(7).rotation_degrees.z, 5.0, 1e-3, "the bank")
	assert_near(road.get_child(7).scale, Vector3(7, 1, 1), 1e-5, "the width")


func test_a_plain_road_gets_way_points_and_keeps_above_the_sea() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	terrain.settings.sea_enabled = true
	terrain.settings.sea_level = 10.0
	var road := lay_road(terrain, [], {length = 200.0, segments = 10, use_curve = false})
	assert_equal(road.drape(), OK)
	assert_equal(road.get_active_way_points().size(), 11, "way points")
	assert_near(road.get_end_pose().origin, Vector3(0, 12, 200), 1e-4)


func test_a_road_that_cannot_be_draped_says_why_and_stays() -> void:
	var road := lay_road(add_terrain(), [Vector3.ZERO, Vector3.UP * 9.0])
	expect_logged("some length when seen from above")
	assert_equal(road.drape(), ERR_INVALID_DATA)
	assert_equal(road.get_child(1).position.y, 9.0)
	road.algorithm = RoadGenerator.ALGORITHM_CORNER
	expect_logged("two or more way points")
	assert_equal(road.drape(), ERR_UNCONFIGURED)
	road.terrain = null
	expect_logged("set `terrain`")
	assert_equal(road.drape(), ERR_UNCONFIGURED)
