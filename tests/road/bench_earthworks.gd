# timeout-s: 900
extends BenchCase
## What editing a road costs when it cuts a terrain.

const Earthworks := preload("earthworks_case.gd")
const ROUNDS := 5
const STEP_M := 50.0

var _case := Earthworks.new()


func _ready() -> void:
	add_child(_case)


func bench_dragging_a_way_point() -> void:
	var terrain := _case.add_terrain(QuadTreeTerrainSettings.LAND_PLAINS)
	terrain.collision_enabled = false
	var roads := [_lay(terrain, 800), _lay(null, 800)]
	var point: Node3D = roads[0].get_child(20)
	_case.add_camera(point.position + Vector3.UP * 30.0, 20_000.0)
	var added := []
	terrain.chunk_added.connect(added.append)
	await _case.settle(terrain)
	var rows := {chunks = [], share = [], cut_ms = [], plain_ms = []}
	for round in ROUNDS:
		await _case.next_frame()
		added.clear()
		point.position.x += 1.0
		await _case.settle(terrain)
		await _case.next_frame()
		rows.chunks.append(added.size())
		rows.share.append(100.0 * added.size() / terrain.get_chunks().size())
		rows.cut_ms.append(_milliseconds_each(100, _drag.bind(roads[0])))
		rows.plain_ms.append(_milliseconds_each(100, _drag.bind(roads[1])))
		await _case.settle(terrain)
	report("moving a way point of 40 km: chunks replaced", rows.chunks)
	report("moving a way point of 40 km: % of all chunks", rows.share)
	report("moving a way point of 40 km: ms on the main thread, no collider", rows.cut_ms)
	report("the same with no terrain, ms", rows.plain_ms)


func bench_growing_and_shrinking_by_8_way_points() -> void:
	var terrain := _case.add_terrain(QuadTreeTerrainSettings.LAND_PLAINS)
	var roads := [_lay(terrain, 121), _lay(null, 121)]
	var rows := {cut_ms = [], plain_ms = []}
	for round in ROUNDS:
		rows.cut_ms.append(_milliseconds_each(20, _advance.bind(roads[0], terrain)))
		rows.plain_ms.append(_milliseconds_each(20, _advance.bind(roads[1], terrain)))
		await _case.next_frame()
	report("8 way points on and 8 off a 6 km road: ms, no collider", rows.cut_ms)
	report("the same with no terrain, ms", rows.plain_ms)


func _lay(terrain: QuadTreeTerrain, count: int) -> RoadGenerator:
	var ground: QuadTreeTerrain = _case.get_child(0)
	var places := range(count).map(func(index): return _place(ground, index * STEP_M))
	var settings := Earthworks.STREET.merged({terrain = terrain, collision_enabled = false})
	return _case.lay_road(ground, places, settings)


func _place(terrain: QuadTreeTerrain, z_m: float) -> Vector3:
	var x_m := 60.0 * sin(z_m / 170.0)
	return Vector3(x_m, terrain.get_height(x_m, z_m), z_m)


func _drag(step: int, road: RoadGenerator) -> void:
	road.get_child(20).position.y += 0.5 - step % 2
	road.generate()


func _advance(_step: int, road: RoadGenerator, terrain: QuadTreeTerrain) -> void:
	for index in 8:
		_case.append_point(road, _place(terrain, road.get_child(-1).position.z + STEP_M))
		road.get_child(0).free()
	road.generate()


func _milliseconds_each(count: int, work: Callable) -> float:
	var start_s := cpu_seconds()
	for step in count:
		work.call(step)
	return 1e3 * (cpu_seconds() - start_s) / count
