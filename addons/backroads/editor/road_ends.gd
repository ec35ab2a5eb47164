@tool
extends RefCounted
## Finds the ends of roads, and joins them.

const RoadEdit := preload("road_edit.gd")

## How near two ends must be on the screen.
const REACH_PX: float = 18.0
## And in depth, as a share of their distance from the camera.
const REACH_DEPTH: float = 0.25
const HALF_TURN: Transform3D = Transform3D(Vector3.LEFT, Vector3.UP, Vector3.FORWARD, Vector3.ZERO)
## Out of a Corner's edges, in the order of their flags.
const EDGES: Array[Vector3] = [Vector3.FORWARD, Vector3.RIGHT, Vector3.BACK, Vector3.LEFT]

var is_snapping: bool = true


class End:
	## In the scene's space. Its +Z points out of the road.
	var pose: Transform3D
	## Zero for a road that has no width, such as a Tube.
	var width_m: float

	func _init(road: RoadGenerator, local_pose: Transform3D, local_width_m: float) -> void:
		pose = (road.global_transform * local_pose).orthonormalized()
		width_m = local_width_m * road.global_basis.x.length()


static func ends_of(road: RoadGenerator) -> Array[End]:
	var ends: Array[End] = []
	if road.algorithm == RoadGenerator.ALGORITHM_CORNER:
		for index: int in EDGES.size():
			if road.open_edges & (1 << index):
				var middle_m: Vector3 = (EDGES[index] + Vector3.BACK) * road.size / 2.0
				var facing: Basis = Basis.looking_at(EDGES[index], Vector3.UP, true)
				ends.append(End.new(road, Transform3D(facing, middle_m), road.size))
		return ends
	if road.closed_path and road.get_active_way_points().size() > 1:
		return ends
	var widths_m: Vector2 = Vector2.ZERO
	if RoadEdit.is_slab(road):
		widths_m = Vector2(road.get_width_at(0.0), road.get_width_at(road.get_path_length()))
	ends.append(End.new(road, road.get_pose_at(0.0) * HALF_TURN, widths_m.x))
	ends.append(End.new(road, road.get_end_pose(), widths_m.y))
	return ends


## The end of another road that is nearest to a point of the screen, or null if none is in reach.
func under_pointer(road: RoadGenerator, camera: Camera3D, point_px: Vector2) -> End:
	var nearest: End = null
	var least_px: float = REACH_PX * EditorInterface.get_editor_scale()
	for end: End in _others(road, camera):
		var gap_px: float = camera.unproject_position(end.pose.origin).distance_to(point_px)
		if gap_px < least_px:
			nearest = end
			least_px = gap_px
	return nearest


## Moves and turns a road so that an end of it meets the one that it is near, if there is one.
func snap_road(road: RoadGenerator, camera: Camera3D) -> void:
	for own: End in ends_of(road):
		var place_m: Vector3 = own.pose.origin
		if camera.is_position_behind(place_m):
			continue
		var other: End = under_pointer(road, camera, camera.unproject_position(place_m))
		var reach_m: float = REACH_DEPTH * camera.global_position.distance_to(place_m)
		if other != null and other.pose.origin.distance_to(place_m) < reach_m:
			var move: Transform3D = other.pose * HALF_TURN * own.pose.affine_inverse()
			road.global_transform = move * road.global_transform
			return


## Makes a road's first or last way point carry on from [param end].
static func join(
	road: RoadGenerator, point: RoadGeneratorWayPoint, end: End, is_first: bool
) -> void:
	var size: Vector3 = point.scale
	if end.width_m > 0.0 and RoadEdit.is_slab(road):
		size.x = end.width_m / road.global_basis.x.length()
	point.auto_heading = false
	point.global_transform = end.pose if is_first else end.pose * HALF_TURN
	point.scale = size


## Shapes a road with no way points so that it ends at [param end]. Returns whether it can: both
## must be level with each other, and the end must lie ahead.
static func reach(road: RoadGenerator, end: End) -> bool:
	var goal: Transform3D = road.global_transform.affine_inverse() * end.pose * HALF_TURN
	if goal.basis.y.normalized().y < 0.99999:
		return false
	var turn_rad: float = atan2(goal.basis.z.x, goal.basis.z.z)
	var segments: int = smooth_segments(road, rad_to_deg(turn_rad))
	# The chord of one metre of road.
	var chord: Vector3 = Vector3.ZERO
	for index: int in segments:
		chord += Vector3.BACK.rotated(Vector3.UP, turn_rad * (index + 0.5) / segments) / segments
	if chord.z < 0.1 or goal.origin.z < 0.01:
		return false
	road.segments = segments
	road.bend_degrees = Vector3(0.0, rad_to_deg(turn_rad), 0.0)
	road.length = goal.origin.z / chord.z
	road.end_offset = goal.origin.x - chord.x * road.length
	road.end_height = goal.origin.y
	if end.width_m > 0.0 and road.algorithm == RoadGenerator.ALGORITHM_ROAD:
		road.end_width = end.width_m / road.global_basis.x.length()
	return true


## The road's segments, or more if a bend would need them to look round.
static func smooth_segments(road: RoadGenerator, turn_degrees: float) -> int:
	return clampi(ceili(absf(turn_degrees) / 5.0), road.segments, 256)


func _others(road: RoadGenerator, camera: Camera3D) -> Array[End]:
	var ends: Array[End] = []
	if not is_snapping:
		return ends
	for other: RoadGenerator in RoadEdit.roads_in_scene():
		if other == road or road.is_ancestor_of(other) or not other.is_visible_in_tree():
			continue
		for end: End in ends_of(other):
			if not camera.is_position_behind(end.pose.origin):
				ends.append(end)
	return ends
