@tool
extends RefCounted
## The extremes of a built road, from its cross-sections and the uncut ground.

var grade := 0.0
var radius_m := INF
var cut_m := 0.0
var fill_m := 0.0
## How far along the road each turn of over 135° within 120 m ends.
var hairpins_m: Array[float] = []


## The road's node must be at the true zero.
func _init(road: RoadGenerator) -> void:
	var uncut := QuadTreeTerrain.new()
	uncut.settings = road.terrain.settings
	var rings := road.get_skeleton()
	var along_m: Array[float] = [0.0]
	var first := 0
	for index in range(1, rings.size()):
		var at: Vector3 = rings[index].origin
		var forward: Vector3 = rings[index].basis.z
		along_m.append(along_m[-1] + at.distance_to(rings[index - 1].origin))
		grade = maxf(grade, absf(forward.y) / _level(forward).length())
		var depth_m := uncut.get_height(at.x, at.z) - at.y
		cut_m = maxf(cut_m, depth_m)
		fill_m = maxf(fill_m, -depth_m)
		var run_m := _level(at - rings[index - 1].origin).length()
		radius_m = minf(radius_m, run_m / _turn(rings[index - 1], rings[index]))
		while along_m[index] - along_m[first] > 120.0:
			first += 1
		if _turn(rings[first], rings[index]) > deg_to_rad(135.0):
			hairpins_m.append(along_m[index])
			first = index
	uncut.free()


func _to_string() -> String:
	var figures := [grade * 100.0, radius_m, cut_m, fill_m, hairpins_m.size()]
	return "grade %.2f%%, radius %.1f m, cut %.1f m, fill %.1f m, %d hairpins" % figures


func _level(vector: Vector3) -> Vector2:
	return Vector2(vector.x, vector.z)


func _turn(from: Transform3D, to: Transform3D) -> float:
	return absf(_level(from.basis.z).angle_to(_level(to.basis.z)))
