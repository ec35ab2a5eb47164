@tool
extends RefCounted
## The ray under the mouse, and what it meets.

## A way point floats this far over the ground, so that the two do not flicker.
const CLEARANCE_M: float = 0.05
const REACH_M: float = 100000.0

var _from_m: Vector3
var _direction: Vector3


func _init(camera: Camera3D, point_px: Vector2) -> void:
	_from_m = camera.project_ray_origin(point_px)
	_direction = camera.project_ray_normal(point_px)


## The nearest place to the ray on a line, in lengths of [param axis]. NAN if it is seen end on.
func along(origin_m: Vector3, axis: Vector3) -> float:
	var across: Vector3 = axis.slide(_direction)
	if across.length_squared() < 1e-4 * axis.length_squared():
		return NAN
	return (_from_m - origin_m).dot(across) / across.length_squared()


## Where the ray meets a plane, or infinity.
func on_plane(origin_m: Vector3, normal: Vector3) -> Vector3:
	var hit: Variant = Plane(normal.normalized(), origin_m).intersects_ray(_from_m, _direction)
	return hit if hit != null and hit.distance_to(_from_m) < REACH_M else Vector3.INF


## The first collider or terrain on the ray, other than [param road] itself. With none, the plane
## of the road at [param level_m]. Infinity if the ray misses that too.
func on_ground(road: RoadGenerator, level_m: Vector3) -> Vector3:
	var distance_m: float = _to_collider_m(road)
	var root: Node = EditorInterface.get_edited_scene_root()
	for node: Node in [root] + root.find_children("*", "QuadTreeTerrain"):
		if node is QuadTreeTerrain and node.is_visible_in_tree():
			distance_m = minf(distance_m, _to_terrain_m(node, minf(distance_m, REACH_M)))
	if is_inf(distance_m):
		return on_plane(level_m, road.global_basis.y)
	return _from_m + _direction * distance_m + Vector3.UP * CLEARANCE_M


func _to_collider_m(road: RoadGenerator) -> float:
	var space: PhysicsDirectSpaceState3D = road.get_world_3d().direct_space_state
	var own_bodies: Array[RID] = []
	# A long ray loses precision in Godot's 32-bit tests, so near ground is tried first.
	for length_m: float in [1000.0, REACH_M]:
		while true:
			var to_m: Vector3 = _from_m + _direction * length_m
			var hit: Dictionary = space.intersect_ray(
				PhysicsRayQueryParameters3D.create(_from_m, to_m, 0xFFFFFFFF, own_bodies)
			)
			if hit.is_empty():
				break
			if not (hit.collider is Node and road.is_ancestor_of(hit.collider)):
				return _from_m.distance_to(hit.position)
			own_bodies.append(hit.rid)
	return INF


## Terrain has no colliders in the editor, so this walks the ray until it is under the ground.
func _to_terrain_m(terrain: QuadTreeTerrain, limit_m: float) -> float:
	var above_m: float = 0.0
	var below_m: float = 0.0
	var clearance_m: float = _clearance_m(terrain, 0.0)
	if clearance_m <= 0.0:
		return INF
	while clearance_m > 0.0:
		if below_m > limit_m:
			return INF
		above_m = below_m
		below_m += maxf(0.4 * clearance_m, 0.25 + 0.004 * below_m)
		clearance_m = _clearance_m(terrain, below_m)
	for halving: int in 20:
		var middle_m: float = (above_m + below_m) / 2.0
		if _clearance_m(terrain, middle_m) > 0.0:
			above_m = middle_m
		else:
			below_m = middle_m
	return above_m


func _clearance_m(terrain: QuadTreeTerrain, distance_m: float) -> float:
	var point_m: Vector3 = _from_m + _direction * distance_m
	return point_m.y - terrain.get_ground_position(point_m).y
