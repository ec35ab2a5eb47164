extends RefCounted
## Builds the meshes of what does not grow. Those by the road face along Z.

const MeshBuilder := preload("mesh_builder.gd")

const WHITE: Color = Color(0.9, 0.88, 0.83)
const BLACK: Color = Color(0.1, 0.11, 0.13)
const RED: Color = Color(0.8, 0.16, 0.1)
const TIMBER: Color = Color(0.42, 0.35, 0.28)
const STONE: Color = Color(0.56, 0.54, 0.5)
const STRAW: Color = Color(0.8, 0.68, 0.38)
const TILES: Color = Color(0.6, 0.3, 0.2)
## Where a telegraph pole holds its wires.
const WIRE_PLACES_M: Array[Vector3] = [Vector3(-0.7, 7.2, 0.0), Vector3(0.7, 7.2, 0.0)]


static func rock() -> ArrayMesh:
	var builder: MeshBuilder = MeshBuilder.new()
	var ball: SphereMesh = SphereMesh.new()
	ball.radial_segments = 7
	ball.rings = 3
	var corners_m: PackedVector3Array = ball.get_faces()
	for index: int in corners_m.size():
		var corner_m: Vector3 = corners_m[index]
		var lumpiness: float = 0.22 * sin(corner_m.dot(Vector3(37.0, 23.0, 51.0)))
		corners_m[index] = corner_m * Vector3(2.4, 1.7, 1.9) * (1.0 + lumpiness)
	for first: int in range(0, corners_m.size(), 3):
		builder.add_face(corners_m.slice(first, first + 3), STONE)
	return builder.commit()


static func bale() -> ArrayMesh:
	var builder: MeshBuilder = MeshBuilder.new()
	var left_m: Vector3 = Vector3(-0.65, 0.7, 0.0)
	var right_m: Vector3 = Vector3(0.65, 0.7, 0.0)
	builder.add_limb(left_m, right_m, Vector2(0.8, 0.8), STRAW, 12)
	for end_m: Vector3 in [left_m, right_m]:
		var rim_m: PackedVector3Array = []
		for corner: int in 12:
			var angle_rad: float = -signf(end_m.x) * TAU * corner / 12.0
			rim_m.append(end_m + 0.8 * Vector3.UP.rotated(Vector3.RIGHT, angle_rad))
		builder.add_face(rim_m, STRAW.darkened(0.12))
	return builder.commit()


static func farmhouse() -> ArrayMesh:
	var builder: MeshBuilder = MeshBuilder.new()
	_add_building(builder, Vector3.ZERO, Vector3(7.0, 5.2, 11.0), WHITE)
	_add_building(builder, Vector3(1.0, 0.0, 8.5), Vector3(5.0, 2.8, 6.0), TIMBER)
	builder.add_box(Vector3(0.0, 7.8, -3.5), Vector3(0.8, 1.8, 0.8), STONE)
	for y_m: float in [1.5, 3.9]:
		for z_m: float in [-3.5, 0.0, 3.5]:
			builder.add_box(Vector3(0.0, y_m, z_m), Vector3(7.1, 1.2, 0.9), BLACK)
		for x_m: float in [-1.6, 1.6]:
			builder.add_box(Vector3(x_m, y_m, 0.0), Vector3(0.9, 1.2, 11.1), BLACK)
	return builder.commit()


static func marker_post() -> ArrayMesh:
	var builder: MeshBuilder = MeshBuilder.new()
	builder.add_box(Vector3(0.0, 0.2, 0.0), Vector3(0.12, 1.6, 0.07), WHITE)
	builder.add_box(Vector3(0.0, 0.76, 0.0), Vector3(0.13, 0.24, 0.08), BLACK)
	builder.add_box(Vector3(0.0, 0.76, 0.0), Vector3(0.06, 0.15, 0.09), Color.ORANGE)
	return builder.commit()


## A board for the outside of a bend, whose arrow points along +X from either side.
static func chevron() -> ArrayMesh:
	var builder: MeshBuilder = MeshBuilder.new()
	builder.add_box(Vector3(0.0, 0.1, 0.0), Vector3(0.07, 2.0, 0.03), STONE)
	builder.add_box(Vector3(0.0, 1.4, 0.0), Vector3(0.75, 0.75, 0.04), RED)
	for z_m: float in [-0.03, 0.03]:
		for end_y_m: float in [1.1, 1.7]:
			var arm_m: PackedVector3Array = [
				Vector3(0.03, 1.4, z_m),
				Vector3(-0.27, end_y_m, z_m),
				Vector3(-0.03, end_y_m, z_m),
				Vector3(0.27, 1.4, z_m),
			]
			if (end_y_m > 1.4) != (z_m > 0.0):
				arm_m.reverse()
			builder.add_face(arm_m, WHITE)
	return builder.commit()


static func telegraph_pole() -> ArrayMesh:
	var builder: MeshBuilder = MeshBuilder.new()
	builder.add_limb(Vector3.DOWN, 7.6 * Vector3.UP, Vector2(0.15, 0.1), TIMBER, 6)
	builder.add_box(Vector3(0.0, 7.0, 0.0), Vector3(1.7, 0.11, 0.11), TIMBER)
	for place_m: Vector3 in WIRE_PLACES_M:
		builder.add_box(place_m + 0.07 * Vector3.DOWN, Vector3(0.07, 0.16, 0.07), WHITE)
	return builder.commit()


## Sagging wires from a pole at the origin to one at Z = 1, to be stretched along Z.
static func wires() -> ArrayMesh:
	var builder: MeshBuilder = MeshBuilder.new()
	for place_m: Vector3 in WIRE_PLACES_M:
		for piece: int in 8:
			var from_m: Vector3 = place_m + _along_wire_m(piece / 8.0)
			var to_m: Vector3 = place_m + _along_wire_m((piece + 1) / 8.0)
			for half_m: Vector3 in [0.012 * Vector3.UP, 0.012 * Vector3.RIGHT]:
				builder.add_face(
					[from_m - half_m, from_m + half_m, to_m + half_m, to_m - half_m], BLACK
				)
	return builder.commit()


static func _along_wire_m(share: float) -> Vector3:
	return Vector3(0.0, -3.2 * share * (1.0 - share), share)


## Walls on deep footings, under a roof whose ridge runs along Z.
static func _add_building(
	builder: MeshBuilder, at_m: Vector3, size_m: Vector3, walls: Color
) -> void:
	builder.add_box(at_m + Vector3.UP * (size_m.y / 2.0 - 1.5), size_m + 3.0 * Vector3.UP, walls)
	var eave_m: Vector3 = Vector3(size_m.x / 2.0, size_m.y, size_m.z / 2.0)
	var ridge_m: Vector3 = Vector3(0.0, size_m.y + 0.4 * size_m.x, eave_m.z)
	var mirror_x: Vector3 = Vector3(-1.0, 1.0, 1.0)
	var mirror_z: Vector3 = Vector3(1.0, 1.0, -1.0)
	var low_m: Vector3 = ridge_m.lerp(eave_m, 1.15) + Vector3(0.0, 0.05, 0.4)
	var high_m: Vector3 = ridge_m + Vector3(0.0, 0.05, 0.4)
	var gable_m: PackedVector3Array = [eave_m * mirror_x, ridge_m, eave_m]
	var roof_m: PackedVector3Array = [low_m, high_m, high_m * mirror_z, low_m * mirror_z]
	for turn_rad: float in [0.0, PI]:
		var half: Transform3D = Transform3D(Basis(Vector3.UP, turn_rad), at_m)
		builder.add_face(half * gable_m, walls)
		builder.add_face(half * roof_m, TILES)
