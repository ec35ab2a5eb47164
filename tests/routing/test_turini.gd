# timeout-s: 1500
extends "routing_case.gd"
## From the coast at Menton to the Col de Turini, on the SRTM tile N43E007.

const CELL_M := Vector2(67.215, 92.662)
const COAST_M := Vector2(599 - 600, 274 - 600) * CELL_M
const COL_M := Vector2(470 - 600, 27 - 600) * CELL_M


func test_a_route_to_the_col_keeps_to_its_limits_and_a_driver_climbs_it() -> void:
	var packed := reference_data_path("terrain/N43E007.hgt.xz")
	if packed.is_empty():
		return
	var limits := {max_grade = 0.1, min_radius = 12.0, max_cut = 30.0, max_fill = 30.0}
	var router := add_router(_add_riviera(packed), limits)
	var road := router.get_active_road()
	var route := await outcome(router.find_route_between(COAST_M.x, COAST_M.y, COL_M.x, COL_M.y))
	if not assert_equal(route.message, ""):
		return
	var measured := assert_within_limits(router)
	print("%.0f m, %s" % [route.length, measured])
	assert_near(road.get_end_pose().origin.y, 1605.0, 0.5, "the height of the col")
	assert_less(route.length, 41_000.0, "the length")

	if is_long_run():
		await _climb(road, 10.0, route.length - 30.0)
		return
	var hairpins_m := measured.hairpins_m
	var firsts := range(hairpins_m.size() - 2)
	var span_m := func(first): return hairpins_m[first + 2] - hairpins_m[first]
	firsts.sort_custom(func(one, other): return span_m.call(one) < span_m.call(other))
	await _climb(road, hairpins_m[firsts[0]] - 300.0, hairpins_m[firsts[0] + 2] + 100.0)


func _add_riviera(packed: String) -> QuadTreeTerrain:
	var path := ProjectSettings.globalize_path("user://N43E007.turini.hgt")
	DirAccess.copy_absolute(packed, path + ".xz")
	assert_equal(OS.execute("xz", ["-df", path + ".xz"]), 0, "the exit code of xz")
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	terrain.settings.layers.append(QuadTreeTerrainHeightMap.from_file(path))
	# The start is at the height of the tile's sea, which cannot be told from it.
	terrain.settings.sea_enabled = false
	return terrain


func _climb(road: RoadGenerator, from_m: float, to_m: float) -> void:
	var car: RaycastVehicle = load("res://addons/backroads/presets/sports_car.tscn").instantiate()
	car.get_node("Engine").free()
	car.freeze = true
	car.basis = road.get_pose_at(from_m).basis.rotated(Vector3.UP, PI)
	add_child(car)
	var origin := add_origin(car)
	var start := road.get_pose_at(from_m).origin
	origin.teleport(car, start.x, start.y, start.z)
	await simulate_ticks(2)
	car.freeze = false
	road.place_vehicle(car)
	var driver := RaycastVehicleDriver.new()
	driver.road = road
	var mishaps := []
	for mishap in ["stuck", "returned_to_road"]:
		driver.connect(mishap, mishaps.append.bind(mishap))
	road.terrain.body_rescued.connect(mishaps.append)
	car.add_child(driver)
	await simulate_seconds(1.0)

	var seconds := 0.0
	var least_margin_m := INF
	var at_m := from_m
	while at_m < to_m and mishaps.is_empty() and seconds < (to_m - from_m) / 5.0:
		await simulate_seconds(0.1)
		seconds += 0.1
		at_m = road.get_nearest_distance(car.global_position)
		if car.grounded_wheel_count == 0:
			mishaps.append("airborne")
		for wheel in car.get_wheels():
			var hub := wheel.global_position
			var edge_m := road.get_width_at(road.get_nearest_distance(hub)) / 2.0
			least_margin_m = minf(least_margin_m, edge_m - absf(road.get_sideways_offset(hub)))
	var rise_m := road.get_pose_at(at_m).origin.y - start.y
	var figures := [at_m - from_m, rise_m, seconds, least_margin_m]
	print("Drove %.0f m and climbed %.0f m in %.0f s, %.2f m from the edge at least" % figures)
	assert_equal(mishaps, [], "the mishaps at %.0f m" % at_m)
	assert_greater(at_m, to_m, "the distance reached")
	assert_greater(rise_m / (to_m - from_m), 0.04, "the mean grade")
	assert_greater(least_margin_m, 0.0, "a wheel's least distance inside the road's edge")
