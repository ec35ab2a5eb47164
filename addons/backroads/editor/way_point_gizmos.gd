@tool
extends "handle_gizmos.gd"
## Shows a way point as an arrow that can be picked, with handles for its place and its width.

enum Handle { PLACE, LEFT, RIGHT }

## An arrowhead that points along +Z: its tip, its two back corners and its ridge.
const ARROW: Array[Vector3] = [
	Vector3(0, 0, 1.0), Vector3(0.6, 0, -0.6), Vector3(-0.6, 0, -0.6), Vector3(0, 0.6, -0.3)
]
const ARROW_TRIANGLES: Array[int] = [0, 3, 1, 0, 2, 3, 1, 3, 2, 0, 1, 2]

## By size, in the way points' stretched space.
var _arrows: Dictionary[Vector3, ArrayMesh] = {}
var _arrow_material: StandardMaterial3D = StandardMaterial3D.new()


func _init(ends: RoadEnds) -> void:
	super(ends)
	_arrow_material.albedo_color = LINE_COLOR
	_arrow_material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	_arrow_material.disable_fog = true


func _get_gizmo_name() -> String:
	return "RoadGeneratorWayPoint"


func _has_gizmo(node: Node3D) -> bool:
	return node is RoadGeneratorWayPoint


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var point: RoadGeneratorWayPoint = gizmo.get_node_3d()
	var size: Vector3 = point.scale.abs()
	if not size.is_finite() or size[size.min_axis_index()] < 1e-4:
		return
	var size_m: float = clampf(0.2 * size.x, 0.4, 3.0)
	var arrow: ArrayMesh = _arrow((size_m * size.inverse()).snappedf(0.01).maxf(0.01))
	gizmo.add_mesh(arrow, _arrow_material)
	gizmo.add_collision_triangles(arrow.generate_triangle_mesh())
	if point in EditorInterface.get_selection().get_selected_nodes():
		var handles: Dictionary[int, Transform3D] = _handles(point)
		var bar_m: PackedVector3Array = [handles[Handle.LEFT].origin, handles[Handle.RIGHT].origin]
		gizmo.add_lines(bar_m, get_material("lines", gizmo))
		_add_handles(gizmo)


func _get_handle_name(_gizmo: EditorNode3DGizmo, id: int, _secondary: bool) -> String:
	return "Way Point Position" if id == Handle.PLACE else "Way Point Width"


func _get_handle_value(gizmo: EditorNode3DGizmo, id: int, _secondary: bool) -> Variant:
	if id == Handle.PLACE:
		return gizmo.get_node_3d().position
	return gizmo.get_node_3d().scale.x


## The side handles stand on the road's edges, which its neighbours may have turned.
func _handles(node: Node3D) -> Dictionary[int, Transform3D]:
	var road: RoadGenerator = RoadEdit.road_of(node)
	var across: Vector3 = Vector3.RIGHT
	var reach: float = 0.5
	if road != null and node.auto_heading and road.get_active_way_points().size() > 1:
		var distance_m: float = road.get_nearest_distance(node.global_position)
		var left: Vector3 = road.global_basis * road.get_pose_at(distance_m).basis.x
		across = node.global_basis.inverse() * left * node.scale.x
	if road != null and road.algorithm == RoadGenerator.ALGORITHM_TUBE:
		reach = road.radius
	return {
		Handle.PLACE: Transform3D.IDENTITY,
		Handle.LEFT: _slider(Transform3D.IDENTITY, across * reach, 1.0),
		Handle.RIGHT: _slider(Transform3D.IDENTITY, -across * reach, 1.0),
	}


func _drag(node: Node3D, id: int, camera: Camera3D, point_px: Vector2) -> bool:
	if id == Handle.PLACE:
		return _move(node, camera, point_px)
	var width_m: float = _rounded(node.scale.x * (1.0 + _slid(camera, point_px)))
	if not absf(width_m) < Pointer.REACH_M:
		return false
	node.scale.x = maxf(width_m, MIN_SIZE_M)
	return true


func _move(point: RoadGeneratorWayPoint, camera: Camera3D, point_px: Vector2) -> bool:
	var road: RoadGenerator = RoadEdit.road_of(point)
	if road == null:
		return false
	var points: Array = road.get_active_way_points()
	if not points.is_empty() and point in [points[0], points[-1]] and not road.closed_path:
		var end: RoadEnds.End = _ends.under_pointer(road, camera, point_px)
		if end != null:
			RoadEnds.join(road, point, end, point == points[0])
			return true
	var pointer: Pointer = Pointer.new(camera, point_px)
	var place_m: Vector3 = pointer.on_ground(road, _grip.origin)
	if Input.is_key_pressed(KEY_SHIFT):
		place_m = pointer.on_plane(_grip.origin, road.global_basis.y)
	if place_m.is_finite():
		point.global_position = place_m
	return place_m.is_finite()


func _arrow(size: Vector3) -> ArrayMesh:
	if size not in _arrows:
		var surface: SurfaceTool = SurfaceTool.new()
		surface.begin(Mesh.PRIMITIVE_TRIANGLES)
		for corner: int in ARROW_TRIANGLES:
			surface.add_vertex(ARROW[corner] * size)
		_arrows[size] = surface.commit()
	return _arrows[size]
