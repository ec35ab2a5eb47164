@tool
extends "res://tests/terrain/terrain_case.gd"
## What the suites of roads on terrain share.

## Ground lies this far under a road's top.
const CLEARANCE_M := 0.1
const STREET := {
	thickness = 0.6, concave = -0.06, end_concave = -0.06, shoulder_width = 1.0, segments = 8
}


## A road through `places`, whose 7 m way points take their headings from each other.
func lay_road(terrain: QuadTreeTerrain, places: Array, properties := {}) -> RoadGenerator:
	var road := RoadGenerator.new()
	var all := properties.merged({auto_collect = true, use_curve = true, terrain = terrain})
	for property: String in all:
		road.set(property, all[property])
	for place: Vector3 in places:
		append_point(road, place)
	terrain.add_sibling(road)
	return road


func append_point(road: RoadGenerator, place: Vector3) -> RoadGeneratorWayPoint:
	var point := RoadGeneratorWayPoint.new()
	point.position = place
	point.scale.x = 7.0
	point.auto_heading = true
	road.add_child(point)
	return point


## Places along +Z, from z = 0.
func row(count: int, step_m: float, height_m: float, x_m := 0.0) -> Array:
	return range(count).map(func(index): return Vector3(x_m, height_m, index * step_m))


## Legs along X that are 24 m apart, and climb at 9% from `start`.
func hairpins(start: Vector3, leg_count: int) -> Array:
	var places := []
	var height_m := 0.0
	for leg in leg_count:
		var way := 1.0 if leg % 2 == 0 else -1.0
		for step in 7:
			places.append(start + Vector3(way * (step - 3) * 25.0, height_m, leg * 24.0))
			height_m += 0.09 * (25.0 if step < 6 else 19.0)
		places.append(start + Vector3(way * 87.0, height_m, leg * 24.0 + 12.0))
		height_m += 0.09 * 19.0
	return places


## The heights on a grid of 5 m round a true position.
func heights_round(terrain: QuadTreeTerrain, x_m := 0.0, z_m := 0.0) -> PackedFloat64Array:
	var offsets := PackedVector2Array()
	for index in 3600:
		offsets.append(Vector2(index % 60 - 30, floorf(index / 60.0) - 30) * 5.0)
	return terrain.get_heights(x_m, z_m, offsets)


## The first thing of `mask`'s layers between two points.
func cast(from: Vector3, to: Vector3, mask := 1) -> Dictionary:
	var query := PhysicsRayQueryParameters3D.create(from, to, mask)
	return get_viewport().find_world_3d().direct_space_state.intersect_ray(query)


func next_frame() -> void:
	await get_tree().process_frame
