extends RefCounted
## Builds a skinned surface from tubes, each swept through rings that are tied to bones.

const SIDES: int = 14

var _tool: SurfaceTool = SurfaceTool.new()
var _rings: Array[Ring] = []
var _vertex_count: int = 0


class Ring:
	var center_m: Vector3
	## Half its width, and half its depth along Z.
	var radii_m: Vector2
	## The weight of each bone.
	var weights: Dictionary[int, float]

	func toward(next: Ring, share: float) -> Ring:
		var ring: Ring = Ring.new()
		ring.center_m = center_m.lerp(next.center_m, share)
		ring.radii_m = radii_m.lerp(next.radii_m, share)
		for bone: int in weights.merged(next.weights):
			ring.weights[bone] = lerpf(weights.get(bone, 0.0), next.weights.get(bone, 0.0), share)
		return ring


func _init() -> void:
	_tool.begin(Mesh.PRIMITIVE_TRIANGLES)


## Adds a ring to the tube in hand. It follows [param bones] equally.
func add_ring(center_m: Vector3, radii_m: Vector2, bones: Array[int]) -> void:
	var ring: Ring = Ring.new()
	ring.center_m = center_m
	ring.radii_m = radii_m
	for bone: int in bones:
		ring.weights[bone] = 1.0 / bones.size()
	_rings.append(ring)


## Rounds off the rings and skins them. A tube must not run along Z.
func end_tube() -> void:
	var rings: Array[Ring] = _cut_corners(_cut_corners(_rings))
	_rings = []
	for index: int in rings.size():
		var ring: Ring = rings[index]
		var ahead_m: Vector3 = rings[mini(index + 1, rings.size() - 1)].center_m
		var along: Vector3 = rings[maxi(index - 1, 0)].center_m.direction_to(ahead_m)
		var across: Vector3 = along.cross(Vector3.BACK).normalized()
		var bones: PackedInt32Array = PackedInt32Array(ring.weights.keys())
		var weights: PackedFloat32Array = PackedFloat32Array(ring.weights.values())
		bones.resize(4)
		weights.resize(4)
		for side: int in SIDES:
			var out_m: Vector2 = Vector2.from_angle(TAU * side / SIDES) * ring.radii_m
			_tool.set_bones(bones)
			_tool.set_weights(weights)
			_tool.add_vertex(ring.center_m + across * out_m.x + across.cross(along) * out_m.y)
		if index > 0:
			_join_to_last_ring()
		_vertex_count += SIDES


## Adds the tubes to [param mesh] as one surface.
func commit(mesh: ArrayMesh, material: Material) -> void:
	_tool.generate_normals()
	_tool.index()
	_tool.set_material(material)
	_tool.commit(mesh)


func _join_to_last_ring() -> void:
	for side: int in SIDES:
		var here: int = _vertex_count + side
		var next: int = _vertex_count + (side + 1) % SIDES
		for corner: int in [here, next - SIDES, next, here, here - SIDES, next - SIDES]:
			_tool.add_index(corner)


## Chaikin's subdivision, which smooths the outline and the weights alike.
func _cut_corners(rings: Array[Ring]) -> Array[Ring]:
	var cut: Array[Ring] = [rings[0]]
	for index: int in rings.size() - 1:
		cut.append(rings[index].toward(rings[index + 1], 0.25))
		cut.append(rings[index].toward(rings[index + 1], 0.75))
	cut.append(rings[-1])
	return cut
