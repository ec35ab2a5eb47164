@tool
extends "gizmo_plugin.gd"
## Shows a wheel's tyre, its travel and the way that it rolls, with handles for its size.

const Pointer := preload("pointer.gd")

const SIDE_COUNT: int = 32
const MIN_SIZE_M: float = 0.01
const MAX_SIZE_M: float = 50.0
## For each handle: its property, and where it stands when that is 1 m.
const PROPERTIES: Array[StringName] = [&"radius", &"width"]
const AXES: Array[Vector3] = [Vector3.FORWARD, Vector3.RIGHT / 2.0]


func _init() -> void:
	create_handle_material("handles")
	# On top, or a mesh that is too large hides it. Not orange, which is the selection box's colour.
	create_material("tyre", Color(0.2, 0.85, 1.0), false, true)
	create_material("travel", Color(0.4, 1.0, 0.5), false, true)


func _get_gizmo_name() -> String:
	return "RaycastVehicleWheel"


func _has_gizmo(node: Node3D) -> bool:
	return node is RaycastVehicleWheel


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var wheel: RaycastVehicleWheel = gizmo.get_node_3d()
	if is_zero_approx(wheel.basis.determinant()):
		return
	if wheel.suspension != null and not wheel.suspension.changed.is_connected(wheel.update_gizmos):
		wheel.suspension.changed.connect(wheel.update_gizmos)
	var into_wheel: Transform3D = Transform3D(wheel.basis.inverse())
	var tyre_m: PackedVector3Array = into_wheel * _tyre_lines_m(wheel)
	gizmo.add_lines(tyre_m, get_material("tyre", gizmo))
	gizmo.add_collision_segments(tyre_m)
	gizmo.add_lines(into_wheel * _travel_lines_m(wheel), get_material("travel", gizmo))
	var handles_m: PackedVector3Array = [AXES[0] * wheel.radius, AXES[1] * wheel.width]
	gizmo.add_handles(into_wheel * handles_m, get_material("handles", gizmo), [])


func _get_handle_name(_gizmo: EditorNode3DGizmo, id: int, _secondary: bool) -> String:
	return "Wheel " + PROPERTIES[id].capitalize()


func _get_handle_value(gizmo: EditorNode3DGizmo, id: int, _secondary: bool) -> Variant:
	return gizmo.get_node_3d().get(PROPERTIES[id])


func _set_handle(
	gizmo: EditorNode3DGizmo, id: int, _secondary: bool, camera: Camera3D, point_px: Vector2
) -> void:
	var wheel: RaycastVehicleWheel = gizmo.get_node_3d()
	var axis: Vector3 = wheel.global_basis * wheel.basis.inverse() * AXES[id]
	var size_m: float = Pointer.new(camera, point_px).along(wheel.global_position, axis)
	if is_finite(size_m):
		wheel.set(PROPERTIES[id], clampf(snappedf(size_m, 0.005), MIN_SIZE_M, MAX_SIZE_M))


func _commit_handle(
	gizmo: EditorNode3DGizmo, id: int, secondary: bool, restore: Variant, cancel: bool
) -> void:
	var wheel: RaycastVehicleWheel = gizmo.get_node_3d()
	var size_m: float = wheel.get(PROPERTIES[id])
	if cancel or size_m == restore:
		wheel.set(PROPERTIES[id], restore)
		return
	var history: EditorUndoRedoManager = EditorInterface.get_editor_undo_redo()
	history.create_action("Set " + _get_handle_name(gizmo, id, secondary))
	history.add_do_property(wheel, PROPERTIES[id], size_m)
	history.add_undo_property(wheel, PROPERTIES[id], restore)
	history.commit_action()


## Along the vehicle's axes, which the wheel rolls by however its node is turned.
static func _tyre_lines_m(wheel: RaycastVehicleWheel) -> PackedVector3Array:
	var lines_m: PackedVector3Array = []
	var side_m: Vector3 = Vector3.RIGHT * wheel.width / 2.0
	for index: int in SIDE_COUNT:
		var from_m: Vector3 = Vector3.UP.rotated(Vector3.RIGHT, TAU * index / SIDE_COUNT)
		from_m *= wheel.radius
		var to_m: Vector3 = from_m.rotated(Vector3.RIGHT, TAU / SIDE_COUNT)
		lines_m.append_array([from_m + side_m, to_m + side_m, from_m - side_m, to_m - side_m])
		if index % 4 == 0:
			lines_m.append_array([from_m - side_m, from_m + side_m])
	var ground_m: Vector3 = Vector3.DOWN * wheel.radius
	# The arrow's head is clear of the tyre, seen from above.
	var tip_m: Vector3 = ground_m + Vector3.FORWARD * wheel.radius * 2.0
	var barb_m: Vector3 = tip_m + Vector3.BACK * wheel.radius / 2.0
	lines_m.append_array([ground_m, tip_m, tip_m, barb_m + side_m, tip_m, barb_m - side_m])
	return lines_m


static func _travel_lines_m(wheel: RaycastVehicleWheel) -> PackedVector3Array:
	var suspension: RaycastVehicleSuspension = wheel.suspension
	if suspension == null:
		suspension = RaycastVehicleSuspension.new()
	var top_m: Vector3 = Vector3.UP * suspension.bump_travel
	var bottom_m: Vector3 = Vector3.DOWN * suspension.droop_travel
	var stop_m: Vector3 = Vector3.BACK * wheel.radius / 4.0
	return [top_m, bottom_m, top_m - stop_m, top_m + stop_m, bottom_m - stop_m, bottom_m + stop_m]
