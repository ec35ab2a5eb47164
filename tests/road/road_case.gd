@tool
extends TestCase
## What the roads' suites share.


func add_road(properties := {}, parent: Node = self) -> RoadGenerator:
	var road := new_road(properties)
	parent.add_child(road)
	return road


func new_road(properties := {}) -> RoadGenerator:
	var road := RoadGenerator.new()
	for property: String in properties:
		road.set(property, properties[property])
	return road


## A road through `places`, whose 8 m way points take their headings from each other.
func add_road_through(places: Array, properties := {}) -> RoadGenerator:
	var road := new_road(properties.merged({auto_collect = true, use_curve = true}))
	for place: Vector3 in places:
		add_way_point(road, place).auto_heading = true
	add_child(road)
	return road


func add_way_point(parent: Node, place: Vector3, heading_degrees := 0.0) -> RoadGeneratorWayPoint:
	var point := RoadGeneratorWayPoint.new()
	point.position = place
	point.rotation_degrees.y = heading_degrees
	point.scale.x = 8.0
	parent.add_child(point)
	return point


func circle(radius_m: float, count: int) -> Array:
	var places := []
	for index in count:
		var spoke := Vector3(radius_m, 0, 0)
		places.append(spoke - spoke.rotated(Vector3.UP, TAU * index / count))
	return places


func pieces_of(road: RoadGenerator) -> Array[Node]:
	return road.find_children("*", "MeshInstance3D", false, false)


func bodies_of(road: RoadGenerator) -> Array[Node]:
	return road.find_children("*", "StaticBody3D", false, false)


func mesh_of(road: RoadGenerator) -> Mesh:
	return pieces_of(road)[0].mesh


## The arrays of every surface that is drawn.
func arrays_of(road: RoadGenerator) -> Array:
	var arrays := []
	for piece in pieces_of(road):
		for surface in piece.mesh.get_surface_count():
			arrays.append(piece.mesh.surface_get_arrays(surface))
	return arrays


## Three for each triangle that is drawn, in the scene's space.
func corners_of(road: RoadGenerator) -> PackedVector3Array:
	var corners := PackedVector3Array()
	for piece in pieces_of(road):
		for surface in piece.mesh.get_surface_count():
			var arrays: Array = piece.mesh.surface_get_arrays(surface)
			for index: int in arrays[Mesh.ARRAY_INDEX]:
				corners.append(piece.global_transform * arrays[Mesh.ARRAY_VERTEX][index])
	return corners


func volume_of(road: RoadGenerator) -> float:
	var corners := corners_of(road)
	var volume := 0.0
	for first in range(0, corners.size(), 3):
		volume += corners[first].dot(corners[first + 2].cross(corners[first + 1])) / 6.0
	return volume


## How far the worst of `points` lies from the nearest of `others`.
func largest_gap(points: PackedVector3Array, others: PackedVector3Array) -> float:
	var largest := 0.0
	for point in points:
		var least := INF
		for other in others:
			least = minf(least, point.distance_to(other))
		largest = maxf(largest, least)
	return largest


func cast_down(point: Vector3) -> Dictionary:
	var ray := PhysicsRayQueryParameters3D.create(point + Vector3.UP, point + Vector3.DOWN * 0.6)
	return get_viewport().find_world_3d().direct_space_state.intersect_ray(ray)


func ground_at(point: Vector3) -> Vector3:
	return cast_down(point).get("position", Vector3.INF)


func surface_at(point: Vector3) -> Variant:
	return cast_down(point).collider.get_meta("backroads_surface")


## Saves `root` with its children as text, and gives what loading that file makes.
func reloaded(root: Node, path := "user://road.tscn") -> Node:
	for child in root.get_children():
		child.owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	ResourceSaver.save(scene, path)
	return ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE).instantiate()
