@tool
extends "../terrain/terrain_case.gd"
## What the router's suites share.

const MeasuredRoad := preload("measured_road.gd")


## A router under a 7 m road on [param terrain].
func add_router(terrain: QuadTreeTerrain, settings := {}) -> RoadGeneratorRouter:
	var road := RoadGenerator.new()
	road.terrain = terrain
	add_child(road)
	var router := RoadGeneratorRouter.new()
	for property: String in settings:
		router.set(property, settings[property])
	road.add_child(router)
	return router


## Ground 2,560 m square round zero, from a function of X and Z. The sea is at 10 m.
func add_shaped_terrain(height_m: Callable) -> QuadTreeTerrain:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	var sample_m := func(column, row): return height_m.call(column * 20 - 1280, row * 20 - 1280)
	var map := write_height_map("user://shape_%d.r16" % get_instance_id(), 129, sample_m)
	map.cell_size = Vector2(20, 20)
	map.falloff = 0.0
	terrain.settings.layers.append(map)
	terrain.settings.sea_enabled = true
	terrain.settings.sea_level = 10.0
	return terrain


## It rises by 30% toward +Z.
func add_hillside() -> QuadTreeTerrain:
	return add_shaped_terrain(func(_x, z): return 450.0 + 0.3 * z)


## Starts a search that takes many seconds.
func start_long_search(router: RoadGeneratorRouter) -> RoadGeneratorRoute:
	router.effort = 10.0
	return router.find_route_between(0.0, 0.0, 60_000.0, 60_000.0)


## Leaves the cores to the workers, as a game that waits for its screen does.
func outcome(route: RoadGeneratorRoute) -> RoadGeneratorRoute:
	var rest := OS.delay_msec.bind(2)
	get_tree().process_frame.connect(rest)
	await route.finished
	get_tree().process_frame.disconnect(rest)
	return route


func until_under_way(route: RoadGeneratorRoute) -> void:
	while route.progress == 0.0 and route.status == RoadGeneratorRoute.STATUS_SEARCHING:
		OS.delay_msec(2)
		await get_tree().process_frame


func way_point_places(road: RoadGenerator) -> Array:
	return road.get_active_way_points().map(func(point): return point.precise_position)


## Checks the built road against the router's limits, and returns what was measured.
func assert_within_limits(router: RoadGeneratorRouter) -> MeasuredRoad:
	var road := router.get_active_road()
	var measured := MeasuredRoad.new(road)
	assert_less(measured.grade, router.max_grade, "the grade")
	assert_greater(measured.radius_m, router.min_radius, "the radius")
	assert_less(measured.cut_m, router.max_cut, "the cut")
	assert_less(measured.fill_m, router.max_fill, "the fill")
	assert_equal(road.get_setup_warnings(), PackedStringArray())
	return measured
