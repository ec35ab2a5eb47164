extends RefCounted
## What a seed gives. A game is built on these, so they count as stored.

const PLACES_M := [[0.0, 0.0], [1234.5, -678.9], [-3_000_000.25, 4_000_000.5]]
const DISTANCES_M := [0.0, 3000.0, 1_000_000.0]


## Numbers in metres, by what they are of.
static func measure(parent: Node) -> Dictionary:
	var numbers := {}
	var terrain := QuadTreeTerrain.new()
	terrain.settings = QuadTreeTerrainSettings.new()
	terrain.settings.noise_seed = 7
	for land in range(QuadTreeTerrainSettings.LAND_DESERT, -1, -1):
		terrain.settings.land = land
		numbers["land %d" % land] = PLACES_M.map(func(it): return terrain.get_height(it[0], it[1]))
	parent.add_child(terrain)
	var road := RoadGenerator.new()
	road.terrain = terrain
	road.width = 7.0
	var endless := RoadGeneratorEndless.new()
	endless.seed = 3
	road.add_child(endless)
	parent.add_child(road)
	for distance_m in DISTANCES_M:
		numbers["endless road at %d m" % distance_m] = Array(
			endless.get_true_position_at(distance_m)
		)
	road.free()
	terrain.free()
	return numbers
