## Ways to lay out 1,000 layers, none of which comes within 1 km of zero.

const COUNT := 1000
const KINDS: Array[String] = ["a ring", "the whole world", "all sizes", "height maps"]
const MAP_PATH := "user://far.r16"


static func make(kind: String) -> Array[Resource]:
	FileAccess.open(MAP_PATH, FileAccess.WRITE).resize(2 * 8 * 8)
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var layers: Array[Resource] = []
	for index in COUNT:
		var layer: Resource = QuadTreeTerrainFlatten.new()
		var distance_m := 5e3 + random.randf() * (0.0 if kind == "a ring" else 4e6)
		if kind == "height maps":
			layer = QuadTreeTerrainHeightMap.from_file(MAP_PATH)
		elif kind == "all sizes":
			layer.size = Vector2.ONE * distance_m
		var centre_m := Vector2.from_angle(random.randf() * TAU) * distance_m
		layer.center_x = centre_m.x
		layer.center_z = centre_m.y
		layers.append(layer)
	return layers
