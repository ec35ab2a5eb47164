extends "routing_case.gd"


func test_a_hillside_gets_a_road_with_hairpins_that_is_built_when_the_await_ends() -> void:
	var router := add_router(add_hillside())
	var road := router.get_active_road()
	var events := []
	road.generate()
	road.generated.connect(events.append.bind("built"))
	var shares := []
	router.progressed.connect(shares.append)
	router.finished.connect(events.append)
	var route := router.find_route_between(0.0, -400.0, 0.0, 400.0)
	assert_equal([route.status, router.get_pending_route()], [route.STATUS_SEARCHING, route])
	await outcome(route)
	assert_equal([route.status, route.message, route.progress], [route.STATUS_FOUND, "", 1.0])
	assert_equal(events, ["built"])
	await get_tree().process_frame
	assert_equal([events.count(route), shares[-1]], [1, 1.0])
	assert_true(router.get_pending_route() == null, "no search is pending")

	var measured := assert_within_limits(router)
	assert_greater(measured.hairpins_m.size(), 0, "the number of hairpins")
	assert_greater(road.get_path_length(), 2400.0, "the length of a 240 m climb")
	assert_near(route.length, road.get_path_length(), 0.01)
	assert_near(route.steepest_grade, measured.grade, 0.001)
	assert_near(route.deepest_cut, measured.cut_m, 0.01)
	assert_near(road.get_pose_at(0.0).origin, Vector3(0, 330, -400), 0.02)
	assert_near(road.get_end_pose().origin, Vector3(0, 570, 400), 0.02)
	assert_greater(road.get_width_at(measured.hairpins_m[0] - 15.0), 7.5, "a hairpin's width")


func test_many_searches_at_once_find_what_one_finds_alone() -> void:
	var terrain := add_hillside()
	var alone := add_router(terrain)
	await outcome(alone.find_route_between(0.0, -200.0, 50.0, 200.0))
	var routers := range(6).map(func(_index): return add_router(terrain))
	var routes := routers.map(func(it): return it.find_route_between(0.0, -200.0, 50.0, 200.0))
	var places := way_point_places(alone.get_parent())
	assert_greater(places.size(), 20)
	for index in routes.size():
		if routes[index].status == RoadGeneratorRoute.STATUS_SEARCHING:
			await outcome(routes[index])
		assert_equal(way_point_places(routers[index].get_parent()), places)


func test_markers_give_places_headings_and_poses() -> void:
	var router := add_router(add_shaped_terrain(func(_x, _z): return 50.0))
	var road := router.get_active_road()
	road.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(30, 7, -20))
	router.start = _add_marker(Vector3(0, 53, 0), Vector3(-0.05, PI / 2.0, 0))
	router.goal = _add_marker(Vector3(0, 900, 500), Vector3(0.7, PI, 0))
	router.start_fit = RoadGeneratorRouter.FIT_POSE
	router.goal_fit = RoadGeneratorRouter.FIT_HEADING
	await outcome(router.find_route())
	var first := road.get_global_pose_at(0.0)
	var last := road.get_global_pose_at(road.get_path_length())
	assert_near(first.origin, router.start.position, 1e-3)
	assert_near(first.basis.z, router.start.basis.z, 1e-4)
	assert_near(last.origin, Vector3(0, 50, 500), 0.02)
	assert_near(last.basis.z.slide(Vector3.UP).normalized(), Vector3.FORWARD, 1e-4)


func test_a_route_far_out_survives_a_shift_of_the_origin() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_PLAINS)
	var origin := add_origin(_add_marker(Vector3.ZERO))
	var router := add_router(terrain)
	var ground := Vector3(0.3, terrain.get_height(FAR_M + 0.3, FAR_M), 0)
	var route := router.find_route_between(FAR_M + 0.3, FAR_M, FAR_M + 900.0, FAR_M)
	origin.teleport(origin.target, FAR_M, 0.0, FAR_M)
	await outcome(route)
	await simulate_ticks(2)
	assert_near(router.get_active_road().get_global_pose_at(0.0).origin, ground, 1e-3)


func test_a_river_is_bridged_only_when_a_bridge_is_allowed() -> void:
	var river_m := func(x, z): return 0.0 if absf(z) < 50.0 and x < 900.0 else 14.0
	var router := add_router(add_shaped_terrain(river_m))
	var road := router.get_active_road()
	var is_bridge := func(point): return point.bridge
	var route := await outcome(router.find_route_between(0.0, -300.0, 0.0, 300.0))
	assert_greater(route.length, 1800.0, "the way round")
	assert_false(road.get_active_way_points().any(is_bridge))
	router.max_bridge_length = 160.0
	route = await outcome(router.find_route_between(0.0, -300.0, 0.0, 300.0))
	assert_less(route.length, 650.0, "the way over")
	assert_near(route.bridge_length, 125.0, 35.0)
	assert_true(road.get_active_way_points().any(is_bridge))
	assert_near(road.terrain.get_height(0.0, 0.0), 0.0, 0.01, "the river's bed")


func test_a_route_can_be_looked_at_before_it_is_laid() -> void:
	var router := add_router(add_hillside())
	var road := router.get_active_road()
	road.width = 5.0
	var route := await outcome(router.find_route_between(0.0, 0.0, 500.0, 0.0, false))
	assert_near(route.length, 500.0, 1.0)
	assert_equal(way_point_places(road), [])
	router.free()
	assert_equal(route.lay(road), OK)
	assert_near(road.get_path_length(), route.length, 0.01)
	assert_near(road.get_width_at(250.0), 5.0, 1e-3)


func test_a_route_too_large_for_its_road_is_not_laid() -> void:
	var router := add_router(add_hillside())
	var road := router.get_active_road()
	var route := await outcome(router.find_route_between(0.0, 0.0, 500.0, 0.0, false))
	road.algorithm = RoadGenerator.ALGORITHM_RAIL
	road.offsets = range(64).map(func(rail: int) -> Vector2: return Vector2(rail, 0))
	road.rotation_segments = 128
	road.segments = 256
	expect_logged("16 million vertices")
	assert_equal(route.lay(road), ERR_PARAMETER_RANGE_ERROR)
	assert_equal(way_point_places(road), [])
	road.free()


func test_a_handler_may_ask_for_another_route() -> void:
	var router := add_router(add_hillside())
	var ask := func(_node): router.find_route_between(0.0, 0.0, 700.0, 0.0)
	router.get_parent().child_entered_tree.connect(ask, CONNECT_ONE_SHOT)
	await outcome(router.find_route_between(0.0, 0.0, 300.0, 0.0))
	assert_near((await outcome(router.get_pending_route())).length, 700.0, 1.0)


func test_terrain_streams_in_while_more_searches_run_than_there_are_workers() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_MOUNTAINS)
	var routers := range(OS.get_processor_count() + 1).map(func(_it): return add_router(terrain))
	var routes := routers.map(start_long_search)
	await until_under_way(routes[0])
	add_camera(Vector3(0, terrain.get_height(0.0, 0.0), 0))
	await settle(terrain)
	assert_greater(terrain.get_chunks().size(), 100, "the number of chunks")
	for route: RoadGeneratorRoute in routes:
		assert_equal(route.status, route.STATUS_SEARCHING)
		assert_less(route.progress, 0.5, "a search's progress by then")


func _add_marker(position: Vector3, rotation := Vector3.ZERO) -> Marker3D:
	var marker := Marker3D.new()
	marker.position = position
	marker.rotation = rotation
	add_child(marker)
	return marker
