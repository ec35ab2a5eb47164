# run-with: rendered-editor
# timeout-s: 600
@tool
extends "../road/editor_case.gd"


func test_find_route_is_one_undo_step_and_a_failure_or_a_cancel_is_none() -> void:
	await open_level()
	var terrain := QuadTreeTerrain.new()
	terrain.settings = QuadTreeTerrainSettings.new()
	terrain.settings.land = QuadTreeTerrainSettings.LAND_PLAINS
	terrain.debug_paused = true
	var road := add_road({"terrain": add(terrain)})
	road.create_way_points()
	var router := RoadGeneratorRouter.new()
	router.start = add(Marker3D.new())
	router.goal = add(Marker3D.new(), {"position": Vector3(400, 0, 0)})
	road.add_child(router, true)
	router.owner = level
	await select(router)
	await one_step(_find.bind(router))
	assert_near(road.get_end_pose().origin.x, 400.0, 1e-3)

	router.goal.position.x = 0.0
	var before := saved()
	await _find(router)
	assert_equal(saved(), before, "the scene after a failure")

	router.effort = 10.0
	router.goal.position = Vector3(70_000, 0, 70_000)
	before = saved()
	await click_button("Find Route")
	var route := router.get_pending_route()
	await frames(4)
	await click_button("Cancel Search")
	assert_equal(route.status, route.STATUS_CANCELED)
	assert_equal([saved(), step_count()], [before, 1])


func _find(router: RoadGeneratorRouter) -> void:
	await click_button("Find Route")
	while router.get_pending_route() != null:
		await frames(1)
	await frames(4)
