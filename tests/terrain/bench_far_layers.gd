extends BenchCase
## What a script pays for 1,000 layers that lie elsewhere. Flat land hides their cost least.

const FarLayers := preload("far_layers.gd")
const ROUNDS := 5
const QUERY_COUNT := 100_000


func bench_1000_far_layers() -> void:
	var bare := _add_terrain([])
	var offsets := PackedVector2Array(range(64).map(func(i): return Vector2(i % 8, i / 8) * 50.0))
	var queries := {
		get_height = func(terrain): terrain.get_height(10.0, 20.0),
		get_heights = func(terrain): terrain.get_heights(10.0, 20.0, offsets),
		get_normal = func(terrain): terrain.get_normal(10.0, 20.0),
		get_surface = func(terrain): terrain.get_surface(10.0, 20.0),
	}
	for kind in FarLayers.KINDS:
		var layered := _add_terrain(FarLayers.make(kind))
		for query in queries:
			var ratios := range(ROUNDS).map(
				func(_round):
					return _cost_s(queries[query], layered) / _cost_s(queries[query], bare)
			)
			report("%s with 1,000 far layers (%s), over none" % [query, kind], ratios, "<= 2")
		layered.free()


func bench_an_idle_frame() -> void:
	var terrain := _add_terrain([])
	add_child(Camera3D.new())
	var layers := FarLayers.make("the whole world")
	var ratios := []
	for _round in ROUNDS:
		terrain.settings.layers = []
		var bare_s := await _frames_s(terrain)
		terrain.settings.layers = layers
		ratios.append(await _frames_s(terrain) / bare_s)
	report("an idle frame with 1,000 far layers, over none", ratios, "<= 2")


func _add_terrain(layers: Array) -> QuadTreeTerrain:
	var terrain := QuadTreeTerrain.new()
	terrain.settings = QuadTreeTerrainSettings.new()
	terrain.settings.land = QuadTreeTerrainSettings.LAND_FLAT
	terrain.settings.layers = layers
	add_child(terrain)
	terrain.get_height(0, 0)
	return terrain


func _cost_s(query: Callable, terrain: QuadTreeTerrain) -> float:
	var before_ms := main_thread_ms()
	for index in QUERY_COUNT:
		query.call(terrain)
	return (main_thread_ms() - before_ms) / 1e3


func _frames_s(terrain: QuadTreeTerrain) -> float:
	await simulate_ticks(2)
	while not terrain.is_settled():
		await get_tree().process_frame
	var before_ms := main_thread_ms()
	await simulate_ticks(1000)
	return (main_thread_ms() - before_ms) / 1e3
