# run-with: godot-physics, jolt
extends "earthworks_case.gd"
## What rays meet on roads, walls and bridges.

const FLAT := QuadTreeTerrainSettings.LAND_FLAT
const GROUND := 1
const ROAD := 4


func test_no_ground_is_above_hairpins_in_the_mountains_near_or_far() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_MOUNTAINS)
	terrain.debug_paused = true
	terrain.collision_radius = 200.0
	var camera := add_camera(Vector3.ZERO)
	var origin := add_origin(camera)
	for x_m: float in [3000.0, FAR_M]:
		origin.teleport(camera, x_m, terrain.get_height(x_m, 0.0), 0.0)
		await simulate_ticks(2)
		var fittings := STREET.merged({collision_layer = ROAD, use_kerbs = true})
		var road := lay_road(terrain, hairpins(camera.position + Vector3.DOWN * 25.0, 4), fittings)
		for index in road.get_child_count():
			road.get_child(index).rotation_degrees.z = 6.0 * sin(index)
		await simulate_ticks(30)
		assert_greater(_least_clearance_m(road), 0.02, "the least clearance")
		assert_equal(_count_gaps(road), 0, "places to see under an edge")
		road.terrain = null
		await simulate_ticks(30)
		assert_less(_least_clearance_m(road), -1.0, "the same without cutting")
		assert_greater(_count_gaps(road), 0, "gaps without filling")
		road.free()


func test_a_bridge_leaves_the_ground_as_it_is_and_stands_on_piers() -> void:
	var terrain := add_terrain(FLAT)
	var road := _lay_bridge(terrain)
	await simulate_ticks(3)
	for step in 161:
		for x_m: float in [-3.5, 0.0, 3.5]:
			assert_equal(terrain.get_height(x_m, 80.0 + step), 0.0, "under the bridge")
	assert_near(terrain.get_height(0.0, 20.0), 11.9, 1e-9, "under the approach")
	assert_equal(road.get_setup_warnings().size(), 0, "warnings")
	var piers_m := _piers_m()
	assert_equal(piers_m.size(), 4, "piers in 160 m")
	var abutment := cast(Vector3(0, 1, 90), Vector3(0, 1, 0), ROAD)
	assert_near(abutment.get("position", Vector3.INF), Vector3(0, 1, 80), 1e-3, "the abutment")


func test_piers_make_way_for_a_road_that_is_laid_below_later() -> void:
	var terrain := add_terrain(FLAT)
	_lay_bridge(terrain)
	await simulate_ticks(3)
	var z_m: float = _piers_m()[1] + 0.7
	var below := lay_road(terrain, [Vector3(-90, -1, z_m), Vector3(90, -1, z_m)])
	await simulate_ticks(3)
	assert_near(terrain.get_height(0.0, z_m), -1.1, 1e-6, "the lower road still cuts")
	assert_equal(_piers_m().size(), 4, "piers")
	assert_true(_is_clear(z_m, 0.0), "the lower road is clear")
	below.free()
	await simulate_ticks(3)
	assert_false(_is_clear(z_m, 0.0), "its place is clear once it has gone")


func test_a_road_through_an_embankment_is_not_walled_off() -> void:
	var terrain := add_terrain(FLAT)
	lay_road(terrain, row(3, 80.0, 8.0), {collision_layer = ROAD})
	lay_road(terrain, [Vector3(-90, 0, 70), Vector3(90, 0, 70)])
	await simulate_ticks(3)
	assert_true(_is_clear(70.0, 1.0), "the lower road is clear")
	assert_false(cast(Vector3(20, 3, 61), Vector3(0, 3, 61), ROAD).is_empty(), "no wall beside it")


func test_ground_above_a_deck_is_warned_of_and_stays() -> void:
	var terrain := add_terrain(FLAT)
	var road := lay_road(terrain, row(2, 100.0, -5.0))
	expect_logged("The ground is above a bridge's deck at x = -4, z = 0")
	road.get_child(0).bridge = true
	await next_frame()
	assert_equal(terrain.get_height(0.0, 50.0), 0.0)
	road.position.y = 10.0
	await next_frame()
	assert_equal(road.get_setup_warnings().size(), 0, "warnings once it is raised")


## 12 m high, and a bridge from z = 80 to 240.
func _lay_bridge(terrain: QuadTreeTerrain) -> RoadGenerator:
	var road := lay_road(terrain, row(5, 80.0, 12.0), {collision_layer = ROAD})
	road.get_child(1).bridge = true
	road.get_child(2).bridge = true
	return road


## Where each pier of that bridge starts, just above the ground.
func _piers_m() -> Array[float]:
	var piers_m: Array[float] = []
	var hit := cast(Vector3(0, 0.1, 81), Vector3(0, 0.1, 239), ROAD)
	while not hit.is_empty():
		piers_m.append(hit.position.z)
		hit = cast(hit.position + Vector3.BACK * 4.0, Vector3(0, 0.1, 239), ROAD)
	return piers_m


func _is_clear(z_m: float, y_m: float) -> bool:
	var is_open := func(step):
		var at := Vector3(20.0, y_m, z_m + step * 0.5)
		return cast(at, at + Vector3.LEFT * 40.0, ROAD).is_empty()
	return range(-7, 8).all(is_open)


func _least_clearance_m(road: RoadGenerator) -> float:
	var least_m := INF
	for distance_m in range(1, road.get_path_length()):
		for x_m: float in [-4.45, -3.5, 0.0, 3.5, 4.45]:
			var at := road.get_global_pose_at(distance_m) * Vector3(x_m, 0, 0)
			var top := cast(at + Vector3.UP, at + Vector3.DOWN, ROAD)
			var ground := cast(at + Vector3.UP * 300.0, at + Vector3.DOWN * 300.0, GROUND)
			# Godot Physics lets the odd ray through the edge between two triangles.
			if top and ground:
				least_m = minf(least_m, top.position.y - ground.position.y)
	return least_m if least_m < INF else NAN


## Looks in under each edge, 1 m below the top, from wherever that is above the ground.
func _count_gaps(road: RoadGenerator) -> int:
	var count := 0
	for distance_m in range(1, road.get_path_length(), 2):
		var pose := road.get_global_pose_at(distance_m + 0.3)
		for side: float in [-1.0, 1.0]:
			var outside := pose * Vector3(5.5 * side, -1.0, 0.0)
			var inside := pose * Vector3(3.0 * side, -1.0, 0.0)
			if cast(outside, outside + Vector3.DOWN * 300.0, GROUND):
				count += int(cast(outside, inside, GROUND | ROAD).is_empty())
	return count
