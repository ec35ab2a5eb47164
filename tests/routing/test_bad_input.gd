extends "routing_case.gd"


func test_each_bad_request_says_why_and_leaves_the_road_and_the_ground() -> void:
	# A mesa with sheer sides, and an island, in a square of land.
	var shape_m := func(x, z):
		if absf(Vector2(x - 600, z).length() - 250.0) < 100.0:
			return 0.0
		return 400.0 if Vector2(x + 600, z).length() < 200.0 else 20.0
	var router := add_router(add_shaped_terrain(shape_m), {effort = 0.2})
	var road := router.get_active_road()
	await outcome(router.find_route_between(0.0, 0.0, 0.0, 300.0))
	var before := [way_point_places(road), road.terrain.get_height(2.0, 100.0)]
	assert_greater(before[0].size(), 2)
	expect_logged("`to_x` is NaN")
	for row: Array in [
		[350.0, RoadGeneratorRoute.STATUS_END_IN_WATER, "the goal is in water"],
		[6e6, RoadGeneratorRoute.STATUS_END_OUTSIDE_WORLD, "the goal is outside the world"],
		[0.0, RoadGeneratorRoute.STATUS_BAD_ENDS, "the ends are 0.0 m apart"],
		[NAN, RoadGeneratorRoute.STATUS_INVALID, "`to_x` is NaN"],
		[600.0, RoadGeneratorRoute.STATUS_NO_ROUTE, "water lies between the ends"],
		[-600.0, RoadGeneratorRoute.STATUS_NO_ROUTE, "no route was found past x = "],
	]:
		var route := await outcome(router.find_route_between(0.0, 0.0, row[0], 0.0))
		assert_equal(route.status, row[1])
		assert_contains(route.message, row[2])
		assert_less(route.progress, 1.0)
		assert_equal([way_point_places(road), road.terrain.get_height(2.0, 100.0)], before)


func test_a_search_ends_at_once_when_what_it_needs_goes_away() -> void:
	for row: Array in [
		[func(it): it.get_active_road().free(), "the road was freed"],
		[func(it): it.get_active_road().terrain.free(), "terrain was freed"],
		[func(it): it.get_active_road().terrain.settings.noise_seed = 5, "the ground changed"],
		[func(it): it.get_active_road().rotate_x(0.1), "tilted or scaled"],
		[func(it): it.free(), "the router left the scene"],
		[func(it): it.queue_free(), "the router left the scene"],
	]:
		var router := add_router(add_terrain(QuadTreeTerrainSettings.LAND_MOUNTAINS))
		var road := router.get_active_road()
		router.road = road
		router.reparent(self)
		var route := start_long_search(router)
		await until_under_way(route)
		var frame := Engine.get_process_frames()
		row[0].call(router)
		await route.finished
		assert_less(Engine.get_process_frames() - frame, 3, "the frames that it took")
		assert_equal(route.status, route.STATUS_INTERRUPTED)
		assert_contains(route.message, row[1])
		assert_true(not is_instance_valid(road) or way_point_places(road).is_empty())


func test_a_second_request_cancels_the_first_and_each_ends_once() -> void:
	var router := add_router(add_terrain(QuadTreeTerrainSettings.LAND_MOUNTAINS))
	var ended := []
	router.finished.connect(ended.append)
	var first := start_long_search(router)
	await until_under_way(first)
	var second := start_long_search(router)
	router.cancel()
	router.cancel()
	router.effort = 1.0
	var third := await outcome(router.find_route_between(0.0, 0.0, 400.0, 0.0))
	await simulate_ticks(5)
	assert_equal(ended, [first, second, third])
	assert_equal([first.status, second.status], [first.STATUS_CANCELED, first.STATUS_CANCELED])
	assert_contains(first.message, "a later request")
	assert_near(router.get_active_road().get_end_pose().origin.x, 400.0, 1e-3)


func test_a_router_that_is_not_set_up_says_what_it_lacks() -> void:
	var router := RoadGeneratorRouter.new()
	await _assert_refused(router, "add the router to the scene tree")
	add_child(router)
	await _assert_refused(router, "there is no road")
	assert_contains(router.get_setup_warnings()[0], "there is no road")
	router.road = RoadGenerator.new()
	add_child(router.road)
	await _assert_refused(router, "the road has no terrain")
	router.road.terrain = add_terrain()
	assert_equal(router.get_setup_warnings(), PackedStringArray())
	router.start = router.road
	assert_contains(router.get_setup_warnings()[0], "set both `start` and `goal`")
	await _assert_refused(router, "set `start` and `goal`")
	router.road.scale.x = 2.0
	await _assert_refused(router, "tilted or scaled")
	router.road.algorithm = RoadGenerator.ALGORITHM_CORNER
	await _assert_refused(router, "takes no way points")
	expect_logged("`lay` needs a route that was found")
	expect_logged("takes no way points")
	assert_equal(router.find_route().lay(router.road), ERR_INVALID_PARAMETER)


func test_a_bad_limit_is_refused_and_the_last_good_one_kept() -> void:
	var router := add_router(null, {max_grade = 0.07})
	for row: Array in [["max_grade", NAN], ["max_grade", 3.0], ["min_radius", 0], ["effort", -1]]:
		var good: float = router.get(row[0])
		expect_logged("`%s` is %s" % [row[0], "NaN" if is_nan(row[1]) else str(int(row[1]))])
		router.set(row[0], row[1])
		assert_equal(router.get(row[0]), good)
	assert_equal(router.max_grade, 0.07)


func test_neither_a_router_nor_its_road_can_be_freed_while_a_route_is_laid() -> void:
	var router := add_router(add_terrain(QuadTreeTerrainSettings.LAND_FLAT))
	var road := router.get_active_road()
	for victim: Node in [router, road]:
		expect_logged("Object is locked")
		expect_logged("Attempted to free a locked object")
		var route := router.find_route_between(0.0, 0.0, 300.0, 0.0)
		get_tree().node_added.connect(func(_point): victim.free(), CONNECT_ONE_SHOT)
		await outcome(route)
		assert_equal(route.status, route.STATUS_FOUND)
		assert_greater(road.get_active_way_points().size(), 1, "the way points")


## The suite ends here, and would hang or leak if the search outlived it.
func test_a_game_may_quit_during_a_search() -> void:
	var router := add_router(add_terrain(QuadTreeTerrainSettings.LAND_MOUNTAINS))
	for node: Node in get_children():
		node.reparent(get_tree().root)
	var route := start_long_search(router)
	await until_under_way(route)
	assert_equal(route.status, route.STATUS_SEARCHING)


func _assert_refused(router: RoadGeneratorRouter, cause: String) -> void:
	expect_logged(cause)
	var route: RoadGeneratorRoute = await router.find_route().finished
	assert_equal(route.status, route.STATUS_INVALID)
	assert_contains(route.message, cause)
