extends "earthworks_case.gd"
## Which chunks a road's edits replace.

const FLAT := QuadTreeTerrainSettings.LAND_FLAT
## Half a road, its verge and the reach of its slopes.
const REACH_M := 3.5 + 4.5 + 80.0

var _added: Array[Rect2] = []


func test_moving_a_way_point_replaces_only_the_chunks_beside_its_spans() -> void:
	var terrain := await _add_watched_terrain()
	var road := lay_road(terrain, row(41, 50.0, 3.0), {segments = 4})
	await _replaced(terrain)
	road.get_child(20).position.y += 2.0
	var replaced := await _replaced(terrain)
	# It turns its two neighbours, so four spans change.
	_assert_all_touch(replaced, Rect2(0, 900, 0, 200))
	var smallest := replaced.filter(func(square): return square.size.x < 200.0)
	assert_less(smallest.size(), 9, "smallest chunks")
	assert_less(replaced.size(), terrain.get_chunks().size() / 5.0, "all chunks")


func test_a_road_that_grows_ahead_and_shrinks_behind_leaves_its_middle_alone() -> void:
	var terrain := await _add_watched_terrain()
	var road := lay_road(terrain, row(41, 50.0, 3.0), {segments = 4})
	await _replaced(terrain)
	for index in 8:
		append_point(road, Vector3(0, 3, 2050 + index * 50))
	_assert_all_touch(await _replaced(terrain), Rect2(0, 2000, 0, 400))
	for index in 8:
		road.get_child(0).free()
	_assert_all_touch(await _replaced(terrain), Rect2(0, 0, 0, 400))


func test_chunks_keep_up_while_a_way_point_is_dragged() -> void:
	var terrain := await _add_watched_terrain()
	var road := lay_road(terrain, row(3, 50.0, 3.0).map(func(at): return at + Vector3.BACK * 950))
	await _replaced(terrain)
	var deadline_ms := Time.get_ticks_msec() + PATIENCE_MS
	while _added.size() < 10 and Time.get_ticks_msec() < deadline_ms:
		road.get_child(1).position.y += 0.001
		await next_frame()
	assert_greater(_added.size(), 9, "chunks replaced before the drag ends")
	road.get_child(1).position.y = 7.0
	await settle(terrain)
	assert_near(_highest_vertex_m(terrain), 6.9, 0.3, "the ground where the drag ended")


func test_a_road_freed_while_chunks_are_built_leaves_no_trace() -> void:
	var terrain := await _add_watched_terrain()
	for frames in 4:
		var road := lay_road(terrain, row(41, 50.0, 9.0))
		for frame in frames + 1:
			await next_frame()
		road.free()
	await settle(terrain)
	assert_equal(_highest_vertex_m(terrain), 0.0)


func test_an_origin_shift_replaces_nothing_at_4900_km() -> void:
	var terrain := add_terrain(FLAT)
	var camera := add_camera(Vector3.ZERO, 400.0)
	var origin := add_origin(camera)
	var road := lay_road(terrain, [])
	for index in 4:
		var point := append_point(road, Vector3.ZERO)
		point.precise_position = [FAR_M + 0.123, 5.0, index * 50.0]
	origin.teleport(camera, FAR_M, 20.0, 0.0)
	await settle(terrain)
	assert_near(terrain.get_road_distance(FAR_M + 13.623, 70.0), 10.0, 1e-6)
	var ids := terrain.get_chunks().map(func(chunk): return chunk.get_instance_id())
	var heights := heights_round(terrain, FAR_M)
	for trip: float in [3000.37, 0.0]:
		terrain.debug_paused = trip > 0.0
		origin.teleport(camera, FAR_M + trip, 20.0, trip)
		await simulate_ticks(3)
	await settle(terrain)
	assert_true(heights_round(terrain, FAR_M) == heights, "the same heights")
	assert_true(ids.all(is_instance_id_valid), "the same chunks")


func _add_watched_terrain() -> QuadTreeTerrain:
	var terrain := add_terrain(FLAT)
	terrain.collision_enabled = false
	add_camera(Vector3(0, 10, 1000), 1200.0)
	terrain.chunk_added.connect(_note)
	await settle(terrain)
	return terrain


func _note(chunk: QuadTreeTerrainChunk) -> void:
	_added.append(Rect2(chunk.center_x, chunk.center_z, 0, 0).grow(chunk.size / 2.0))


func _replaced(terrain: QuadTreeTerrain) -> Array[Rect2]:
	await settle(terrain)
	await next_frame()
	var replaced := _added.duplicate()
	_added.clear()
	return replaced


## A chunk reads the ground up to 7 of its 50 quads outside itself.
func _assert_all_touch(squares: Array[Rect2], spans: Rect2) -> void:
	assert_greater(squares.size(), 0, "replaced chunks")
	for square in squares:
		var read := square.grow(0.14 * square.size.x)
		assert_true(read.intersects(spans.grow(REACH_M)), "%s is near" % square)
		assert_less(square.size.x, 10_000.0, "a chunk that is never drawn with the road")


func _highest_vertex_m(terrain: QuadTreeTerrain) -> float:
	return drawn_chunks(terrain).map(func(chunk): return chunk.mesh.get_aabb().end.y).max()
