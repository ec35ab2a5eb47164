@tool
extends RefCounted
## Adds a way point where the user clicks.

const Pointer := preload("pointer.gd")
const RoadEdit := preload("road_edit.gd")
const RoadEnds := preload("road_ends.gd")

## For each span of a road that is drawn from nothing.
const SEGMENTS: int = 16
## The second half of a double click adds nothing.
const MIN_GAP_M: float = 0.05

var _ends: RoadEnds


func _init(ends: RoadEnds) -> void:
	_ends = ends


## The new point follows the selected one, or the last. If the first is selected, it goes before.
func add(road: RoadGenerator, camera: Camera3D, point_px: Vector2) -> void:
	var points: Array = road.get_active_way_points()
	var selection: Array[Node] = EditorInterface.get_selection().get_selected_nodes()
	var selected: int = points.find_custom(selection.has)
	var index: int = selected + 1 if selected >= 0 else points.size()
	if selected == 0 and points.size() > 1 and not road.closed_path:
		index = 0
	var neighbour: Node3D = null if points.is_empty() else points[maxi(index - 1, 0)]
	var level_m: Vector3 = (road if neighbour == null else neighbour).global_position
	var end: RoadEnds.End = null
	if index in [0, points.size()] and not road.closed_path:
		end = _ends.under_pointer(road, camera, point_px)
	var place_m: Vector3 = Pointer.new(camera, point_px).on_ground(road, level_m)
	if end != null:
		place_m = end.pose.origin
	if not place_m.is_finite() or (neighbour != null and place_m.distance_to(level_m) < MIN_GAP_M):
		return

	var edit: RoadEdit = RoadEdit.new()
	edit.watch(road)
	var point: RoadGeneratorWayPoint = _new_point(road, neighbour, index)
	point.global_position = place_m
	if neighbour != null:
		var step_m: Vector3 = (point.position - road.to_local(level_m)) * (1.0 if index else -1.0)
		point.rotation.y = atan2(step_m.x, step_m.z)
	# The first point had nothing to face until now.
	if points.size() == 1 and neighbour.auto_heading and neighbour.get_parent() == road:
		edit.watch(neighbour)
		neighbour.rotation.y = point.rotation.y
	if end != null:
		RoadEnds.join(road, point, end, index == 0)
	edit.adopt(point)
	edit.commit("Add Way Point", road)
	RoadEdit.select(point)


func _new_point(road: RoadGenerator, neighbour: Node3D, index: int) -> RoadGeneratorWayPoint:
	var point: RoadGeneratorWayPoint = RoadGeneratorWayPoint.new()
	point.name = "WayPoint"
	point.auto_heading = true
	if neighbour != null:
		point.scale.x = neighbour.scale.x
	else:
		point.scale.x = road.width if RoadEdit.is_slab(road) else 1.0
		road.use_curve = true
		road.segments = SEGMENTS
		# Children that were lying unused would join in.
		road.auto_collect = road.find_children("*", "RoadGeneratorWayPoint", false).is_empty()
	road.add_child(point, true)
	if not road.auto_collect:
		var listed: Array = road.way_points.duplicate()
		listed.insert(listed.find(neighbour) + 1 if index > 0 else 0, point)
		road.way_points = listed
	elif neighbour != null:
		road.move_child(point, neighbour.get_index() + signi(index))
	return point
