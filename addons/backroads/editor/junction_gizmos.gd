@tool
extends "gizmo_plugin.gd"
## Lets a junction be picked, and shows its outline and how far it looks for roads.

const HandleGizmos := preload("handle_gizmos.gd")

const CIRCLE_STEPS: int = 48


func _init() -> void:
	create_material("lines", HandleGizmos.LINE_COLOR, false, true)


func _get_gizmo_name() -> String:
	return "RoadGeneratorJunction"


func _has_gizmo(node: Node3D) -> bool:
	return node is RoadGeneratorJunction


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var junction: RoadGeneratorJunction = gizmo.get_node_3d()
	var to_local: Transform3D = junction.global_transform.affine_inverse()
	var outline_m: PackedVector3Array = to_local * junction.get_outline()
	var circle_m: PackedVector3Array = []
	for step: int in CIRCLE_STEPS:
		var spoke: Vector3 = Vector3.RIGHT.rotated(Vector3.UP, TAU * step / CIRCLE_STEPS)
		circle_m.append(to_local.basis * spoke * junction.reach)
	var lines_m: PackedVector3Array = _closed(outline_m) + _closed(circle_m)
	if outline_m.is_empty() or junction in EditorInterface.get_selection().get_selected_nodes():
		gizmo.add_lines(lines_m, get_material("lines", gizmo))
		gizmo.add_collision_segments(lines_m)
	var corners_m: PackedVector3Array = []
	for piece: MeshInstance3D in junction.find_children("*", "MeshInstance3D", false, false):
		corners_m.append_array(to_local * piece.global_transform * piece.mesh.get_faces())
	if not corners_m.is_empty():
		var arrays: Array = []
		arrays.resize(Mesh.ARRAY_MAX)
		arrays[Mesh.ARRAY_VERTEX] = corners_m
		var mesh: ArrayMesh = ArrayMesh.new()
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
		gizmo.add_collision_triangles(mesh.generate_triangle_mesh())


## The two ends of each side.
static func _closed(points_m: PackedVector3Array) -> PackedVector3Array:
	var ends_m: PackedVector3Array = []
	for index: int in points_m.size():
		ends_m.append_array([points_m[index - 1], points_m[index]])
	return ends_m
