@tool
extends "gizmo_plugin.gd"
## What the gizmos of roads and way points share: a drag that is one undo step.

const Pointer := preload("pointer.gd")
const RoadEdit := preload("road_edit.gd")
const RoadEnds := preload("road_ends.gd")

const LINE_COLOR: Color = Color(0.2, 0.85, 1.0)
const MIN_SIZE_M: float = 0.01

var _ends: RoadEnds
var _edit: RoadEdit
## Where the dragged handle was at first, in the scene's space. Its +Z is the way that it slides.
var _grip: Transform3D


func _init(ends: RoadEnds) -> void:
	_ends = ends
	create_handle_material("handles")
	create_material("lines", LINE_COLOR, false, true)


## The pose of each of a node's handles, in its own space, by id.
func _handles(_node: Node3D) -> Dictionary[int, Transform3D]:
	return {}


## Called with the node as it was before the drag.
func _drag(_node: Node3D, _id: int, _camera: Camera3D, _point_px: Vector2) -> bool:
	return false


func _begin_handle_action(gizmo: EditorNode3DGizmo, id: int, _secondary: bool) -> void:
	var node: Node3D = gizmo.get_node_3d()
	_grip = node.global_transform * _handles(node)[id]
	_edit = RoadEdit.new()
	_edit.watch(node)


func _set_handle(
	gizmo: EditorNode3DGizmo, id: int, _secondary: bool, camera: Camera3D, point_px: Vector2
) -> void:
	# Each move starts afresh, so that a snap that is left behind leaves nothing.
	var node: Node3D = gizmo.get_node_3d()
	var last: RoadEdit = RoadEdit.new()
	last.watch(node)
	_edit.cancel()
	if not _drag(node, id, camera, point_px):
		last.cancel()
	node.update_gizmos()


func _commit_handle(
	gizmo: EditorNode3DGizmo, id: int, secondary: bool, _restore: Variant, cancel: bool
) -> void:
	if cancel:
		_edit.cancel()
	else:
		_edit.commit("Set " + _get_handle_name(gizmo, id, secondary), gizmo.get_node_3d())
	_edit = null


func _add_handles(gizmo: EditorNode3DGizmo) -> void:
	var handles: Dictionary[int, Transform3D] = _handles(gizmo.get_node_3d())
	var places_m: PackedVector3Array = []
	for pose: Transform3D in handles.values():
		places_m.append(pose.origin)
	if not handles.is_empty():
		gizmo.add_handles(places_m, get_material("handles", gizmo), handles.keys())


## How far the handle has been slid, in lengths of its own Z axis. NAN if that cannot be told.
func _slid(camera: Camera3D, point_px: Vector2) -> float:
	return Pointer.new(camera, point_px).along(_grip.origin, _grip.basis.z)


## To a hundredth, or with Ctrl held to [param coarse_step].
func _rounded(value: float, coarse_step: float = 1.0) -> float:
	return snappedf(value, coarse_step if Input.is_key_pressed(KEY_CTRL) else 0.01)


## A handle that slides along [param axis] of [param pose], and stands [param reach_m] out on it.
static func _slider(pose: Transform3D, axis: Vector3, reach_m: float) -> Transform3D:
	var along: Vector3 = pose.basis * axis
	return Transform3D(Basis(Vector3.ZERO, Vector3.ZERO, along), pose.origin + along * reach_m)
