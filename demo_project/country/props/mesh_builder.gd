extends RefCounted
## Builds a mesh for prop.gdshader from a few kinds of part.
##
## A colour's alpha says how much of it is foliage, which takes each copy's tint and sways.

const Cutouts := preload("cutouts.gd")

const QUAD_UVS: Array[Vector2] = [
	Vector2(0, 1), Vector2(0, 0), Vector2(1, 0), Vector2(0, 1), Vector2(1, 0), Vector2(1, 1)
]

var _tool: SurfaceTool = SurfaceTool.new()
var _bounds: AABB = AABB()


func _init() -> void:
	_tool.begin(Mesh.PRIMITIVE_TRIANGLES)


## A flat, convex polygon, clockwise from the front.
func add_face(corners_m: PackedVector3Array, color: Color) -> void:
	var normal: Vector3 = Plane(corners_m[0], corners_m[1], corners_m[2]).normal
	for last: int in range(2, corners_m.size()):
		for corner: int in [0, last - 1, last]:
			_add_vertex(corners_m[corner], normal, Color(color, 0.0))


func add_box(centre_m: Vector3, size_m: Vector3, color: Color) -> void:
	var box: BoxMesh = BoxMesh.new()
	box.size = size_m
	var corners_m: PackedVector3Array = Transform3D(Basis(), centre_m) * box.get_faces()
	for first: int in range(0, corners_m.size(), 3):
		add_face(corners_m.slice(first, first + 3), color)


## A round, tapering trunk, branch or pole, with open ends.
func add_limb(
	from_m: Vector3, to_m: Vector3, radii_m: Vector2, color: Color, sides: int = 5
) -> void:
	var axis: Vector3 = from_m.direction_to(to_m)
	var across: Vector3 = axis.cross(Vector3(0.6, 0.0, 0.8)).normalized()
	for side: int in sides:
		for uv: Vector2 in QUAD_UVS:
			var normal: Vector3 = across.rotated(axis, TAU * (side + uv.x) / sides)
			var radius_m: float = lerpf(radii_m.y, radii_m.x, uv.y)
			_add_vertex(to_m.lerp(from_m, uv.y) + normal * radius_m, normal, Color(color, 0.0))


## A clump of leaves that always faces the camera. It is lit as if it faced along [param normal].
func add_puff(centre_m: Vector3, radius_m: float, normal: Vector3, brightness: float) -> void:
	var turn_rad: float = sin(centre_m.x * 40.0)
	for uv: Vector2 in QUAD_UVS:
		var corner_m: Vector2 = Vector2(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y) * radius_m
		var color: Color = Color(brightness, brightness, brightness)
		_add_vertex(centre_m, normal, color, uv, Cutouts.Layer.LEAVES, corner_m.rotated(turn_rad))


## A cutout that grows from [param root_m] to [param tip_m], and is darker at its root.
func add_frond(
	layer: Cutouts.Layer,
	root_m: Vector3,
	tip_m: Vector3,
	across_m: Vector3,
	normal: Vector3,
	root_brightness: float
) -> void:
	for uv: Vector2 in QUAD_UVS:
		var brightness: float = lerpf(1.0, root_brightness, uv.y)
		var corner_m: Vector3 = tip_m.lerp(root_m, uv.y) + across_m * (uv.x - 0.5)
		_add_vertex(corner_m, normal, Color(brightness, brightness, brightness), uv, layer)


func commit() -> ArrayMesh:
	_tool.index()
	var mesh: ArrayMesh = _tool.commit()
	mesh.custom_aabb = _bounds
	return mesh


func _add_vertex(
	position_m: Vector3,
	normal: Vector3,
	color: Color,
	uv: Vector2 = Vector2(0.5, 0.5),
	layer: Cutouts.Layer = Cutouts.Layer.SOLID,
	on_screen_m: Vector2 = Vector2.ZERO
) -> void:
	_bounds = _bounds.merge(AABB(position_m, Vector3.ZERO).grow(on_screen_m.length()))
	_tool.set_normal(normal.normalized())
	_tool.set_color(color)
	_tool.set_uv(uv + Vector2(0.0, 2.0 * layer))
	_tool.set_uv2(on_screen_m)
	_tool.add_vertex(position_m)
