@tool
extends "handle_gizmos.gd"
## Lets a road be picked, and shaped by handles while it has no way points.

enum Handle { LENGTH, HEIGHT, BEND, LEFT, RIGHT, END_LEFT, END_RIGHT }

## A road of more vertices is picked by its way points alone, as its index takes long to build.
const MAX_PICK_VERTICES: int = 400000


func _get_gizmo_name() -> String:
	return "RoadGenerator"


func _has_gizmo(node: Node3D) -> bool:
	return node is RoadGenerator


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var road: RoadGenerator = gizmo.get_node_3d()
	if not road.generated.is_connected(gizmo.remove_meta):
		road.generated.connect(gizmo.remove_meta.bind(&"pick_mesh"))
	if not road.generated.is_connected(road.update_gizmos):
		road.generated.connect(road.update_gizmos)
	# Nothing is picked during a drag.
	if not gizmo.has_meta(&"pick_mesh") and not road.hold_collision:
		gizmo.set_meta(&"pick_mesh", _pick_mesh(road))
	if gizmo.has_meta(&"pick_mesh"):
		gizmo.add_collision_triangles(gizmo.get_meta(&"pick_mesh"))
	if road in EditorInterface.get_selection().get_selected_nodes():
		_add_guides(gizmo, road)
	_add_handles(gizmo)


func _get_handle_name(gizmo: EditorNode3DGizmo, id: int, _secondary: bool) -> String:
	return _property(gizmo.get_node_3d(), id).trim_suffix("_degrees").capitalize()


func _get_handle_value(gizmo: EditorNode3DGizmo, id: int, _secondary: bool) -> Variant:
	return gizmo.get_node_3d().get(_property(gizmo.get_node_3d(), id))


func _handles(node: Node3D) -> Dictionary[int, Transform3D]:
	var road: RoadGenerator = node
	var handles: Dictionary[int, Transform3D] = {}
	if road.algorithm == RoadGenerator.ALGORITHM_CORNER:
		handles[Handle.LENGTH] = _slider(Transform3D.IDENTITY, Vector3.BACK, road.size)
	if not RoadEdit.is_swept(road) or road.get_active_way_points().size() > 1:
		return handles
	var end: Transform3D = road.get_end_pose()
	var lift_m: float = clampf(0.1 * road.length, 0.5, 8.0)
	handles[Handle.LENGTH] = _slider(end, Vector3.BACK, 0.0)
	handles[Handle.HEIGHT] = _slider(Transform3D(Basis(), end.origin), Vector3.UP, lift_m)
	handles[Handle.BEND] = road.get_pose_at(road.get_path_length() / 2.0)
	if RoadEdit.is_slab(road) or road.algorithm == RoadGenerator.ALGORITHM_TUBE:
		for id: int in [Handle.LEFT, Handle.RIGHT, Handle.END_LEFT, Handle.END_RIGHT]:
			var pose: Transform3D = Transform3D.IDENTITY if id < Handle.END_LEFT else end
			var side: Vector3 = Vector3(1.0 if id in [Handle.LEFT, Handle.END_LEFT] else -1.0, 0, 0)
			handles[id] = _slider(pose, side, road.get(_property(road, id)) / _gain(road, id))
	return handles


func _drag(node: Node3D, id: int, camera: Camera3D, point_px: Vector2) -> bool:
	var road: RoadGenerator = node
	if id == Handle.BEND:
		return _bend(road, Pointer.new(camera, point_px))
	if id == Handle.LENGTH and RoadEdit.is_swept(road):
		var end: RoadEnds.End = _ends.under_pointer(road, camera, point_px)
		if end != null and RoadEnds.reach(road, end):
			return true
	var property: String = _property(road, id)
	var value_m: float = _rounded(road.get(property) + _gain(road, id) * _slid(camera, point_px))
	if not absf(value_m) < Pointer.REACH_M:
		return false
	if id != Handle.HEIGHT:
		value_m = maxf(value_m, MIN_SIZE_M)
	# A road that does not taper is widened as a whole.
	if id in [Handle.LEFT, Handle.RIGHT]:
		var end_property: String = _property(road, Handle.END_LEFT)
		if road.get(end_property) == road.get(property):
			road.set(end_property, value_m)
	road.set(property, value_m)
	return true


## Seen from its start, the middle of an arc lies at a quarter of the arc's angle.
func _bend(road: RoadGenerator, pointer: Pointer) -> bool:
	var to_m: Vector3 = road.to_local(pointer.on_plane(_grip.origin, road.global_basis.y))
	if not to_m.is_finite():
		return false
	var from_m: Vector3 = road.to_local(_grip.origin)
	var swing_rad: float = Vector2(from_m.z, from_m.x).angle_to(Vector2(to_m.z, to_m.x))
	road.bend_degrees.y = _rounded(road.bend_degrees.y + 4.0 * rad_to_deg(swing_rad), 15.0)
	road.segments = RoadEnds.smooth_segments(road, road.bend_degrees.y)
	return true


func _property(road: RoadGenerator, id: int) -> String:
	if road.algorithm == RoadGenerator.ALGORITHM_CORNER:
		return "size"
	if id < Handle.LEFT:
		return ["length", "end_height", "bend_degrees"][id]
	var is_end: bool = id >= Handle.END_LEFT
	if road.algorithm == RoadGenerator.ALGORITHM_TUBE:
		return "end_radius" if is_end else "radius"
	return "end_width" if is_end and road.algorithm == RoadGenerator.ALGORITHM_ROAD else "width"


## How much a handle's property grows for each metre that the handle moves.
func _gain(road: RoadGenerator, id: int) -> float:
	return 2.0 if id >= Handle.LEFT and RoadEdit.is_slab(road) else 1.0


## An arrow out of each end, and the stalk of the height handle.
func _add_guides(gizmo: EditorNode3DGizmo, road: RoadGenerator) -> void:
	var lines_m: PackedVector3Array = []
	for end: RoadEnds.End in RoadEnds.ends_of(road):
		var half_m: float = maxf(end.width_m / 2.0, 0.5)
		var corners_m: Array[Vector3] = [Vector3.LEFT, Vector3.BACK * 0.4, Vector3.RIGHT]
		for index: int in [0, 1, 1, 2, 2, 0]:
			lines_m.append(road.to_local(end.pose * (corners_m[index] * half_m)))
	var handles: Dictionary[int, Transform3D] = _handles(road)
	if Handle.HEIGHT in handles:
		lines_m.append_array([handles[Handle.LENGTH].origin, handles[Handle.HEIGHT].origin])
	if not lines_m.is_empty():
		gizmo.add_lines(lines_m, get_material("lines", gizmo))


## The editor cannot pick the road's meshes itself, since they are not part of the scene.
func _pick_mesh(road: RoadGenerator) -> TriangleMesh:
	var merged: SurfaceTool = SurfaceTool.new()
	var surfaces: Array[Callable] = []
	var vertex_count: int = 0
	for child: Node in road.get_children(true):
		if child is MeshInstance3D and child.owner == null and child.mesh is ArrayMesh:
			var mesh: ArrayMesh = child.mesh
			for surface: int in mesh.get_surface_count():
				vertex_count += mesh.surface_get_array_len(surface)
				surfaces.append(merged.append_from.bind(mesh, surface, child.transform))
	if vertex_count == 0 or vertex_count > MAX_PICK_VERTICES:
		return null
	for append: Callable in surfaces:
		append.call()
	return merged.commit().generate_triangle_mesh()
