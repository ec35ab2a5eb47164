extends Node3D
## A tube on a chain of bones, and its pose worked out from the definition of skinning.

const HEIGHT_M := 2.0
const RADIUS_M := 0.15
const RING_SIZE := 10

var skeleton := Skeleton3D.new()
var instance := MeshInstance3D.new()
var sampler := SkinnedMeshSampler.new()
## The arrays of each surface and its blend shapes, before Godot rounds them.
var surfaces: Array[Array] = []
var shapes: Array[Array] = []
## The bone of each bind.
var bones: Array[int] = []
var poses: Array[Transform3D] = []
var random := RandomNumberGenerator.new()


func _init(bone_count := 10, is_shuffled := true) -> void:
	random.seed = 7
	for bone in bone_count:
		var rest := Transform3D(Basis(), Vector3.UP * HEIGHT_M / bone_count * signi(bone))
		skeleton.add_bone("Bone%d" % bone)
		skeleton.set_bone_parent(bone, bone - 1)
		skeleton.set_bone_rest(bone, rest)
		poses.append(rest)
		bones.insert(random.randi_range(0, bone) if is_shuffled else bone, bone)
	skeleton.reset_bone_poses()
	instance.mesh = ArrayMesh.new()
	instance.mesh.blend_shape_mode = Mesh.BLEND_SHAPE_MODE_NORMALIZED
	instance.skin = make_skin()
	instance.skeleton = ^".."
	add_child(skeleton, true)
	skeleton.add_child(instance, true)
	add_child(sampler, true)
	sampler.mesh_instance = instance


func make_skin(is_named := false) -> Skin:
	var skin := Skin.new()
	for bone in bones:
		if is_named:
			skin.add_named_bind("Bone%d" % bone, _bind_pose(bone))
		else:
			skin.add_bind(bone, _bind_pose(bone))
	return skin


## Each vertex has [param width] weights, on the bones round its height. It is rigid with none.
func add_tube(width := 4, ring_count := 12, flags := 0, primitive := Mesh.PRIMITIVE_TRIANGLES):
	var arrays := _tube(ring_count, 0.5 * surfaces.size())
	if width > 0:
		_weigh(arrays, width)
	var tube_shapes: Array[Array] = []
	for index in instance.mesh.get_blend_shape_count():
		tube_shapes.append(_make_shape(arrays))
	flags |= Mesh.ARRAY_FLAG_USE_8_BONE_WEIGHTS if width == 8 else 0
	instance.mesh.add_surface_from_arrays(primitive, arrays, tube_shapes, {}, flags)
	surfaces.append(arrays)
	shapes.append(tube_shapes)


func bend(amount := 0.3) -> void:
	for bone in poses.size():
		var turn := Basis.from_euler(_random_vector() * amount)
		var stretch := Basis.from_scale(Vector3.ONE + _random_vector() * 0.2 * amount)
		var place := skeleton.get_bone_rest(bone).origin + _random_vector() * 0.1 * amount
		poses[bone] = Transform3D(turn * stretch, place)
		skeleton.set_bone_pose(bone, poses[bone])


func expected_vertices() -> PackedVector3Array:
	return instance.global_transform * _skin(Mesh.ARRAY_VERTEX)


func expected_normals() -> PackedVector3Array:
	var normals := PackedVector3Array()
	for normal in _skin(Mesh.ARRAY_NORMAL):
		normals.append((instance.global_basis.inverse().transposed() * normal).normalized())
	return normals


## The greatest distance between two arrays' vectors. Infinite if they differ in size or are empty.
static func gap(a: PackedVector3Array, b: PackedVector3Array) -> float:
	var greatest := 0.0 if a.size() == b.size() and a.size() > 0 else INF
	for index in mini(a.size(), b.size()):
		var distance := a[index].distance_to(b[index])
		greatest = INF if is_nan(distance) else maxf(greatest, distance)
	return greatest


func _skin(kind: int) -> PackedVector3Array:
	var chain: Array[Transform3D] = []
	for pose in poses:
		chain.append(chain[-1] * pose if chain else pose)
	var results := PackedVector3Array()
	for surface in surfaces.size():
		var arrays := surfaces[surface]
		var count: int = arrays[kind].size()
		var width: int = arrays[Mesh.ARRAY_BONES].size() / count if arrays[Mesh.ARRAY_BONES] else 0
		for vertex in count:
			var shaped := _shape(surface, kind, vertex)
			var sum := Vector3.ZERO if width > 0 else shaped
			for place in range(vertex * width, (vertex + 1) * width):
				var bone := bones[arrays[Mesh.ARRAY_BONES][place]]
				var move := chain[bone] * _bind_pose(bone)
				var moved := move * shaped if kind == Mesh.ARRAY_VERTEX else move.basis * shaped
				sum += moved * arrays[Mesh.ARRAY_WEIGHTS][place]
			results.append(sum)
	return results


func _shape(surface: int, kind: int, vertex: int) -> Vector3:
	var rest: Vector3 = surfaces[surface][kind][vertex]
	var shaped := rest
	for index in shapes[surface].size():
		var weight := instance.get_blend_shape_value(index)
		shaped += shapes[surface][index][kind][vertex] * weight
		if instance.mesh.blend_shape_mode == Mesh.BLEND_SHAPE_MODE_NORMALIZED:
			shaped -= rest * weight
	return shaped


func _bind_pose(bone: int) -> Transform3D:
	return Transform3D(Basis(), Vector3.DOWN * HEIGHT_M * bone / bones.size())


func _tube(ring_count: int, x_m: float) -> Array:
	var vertices := PackedVector3Array()
	var normals := PackedVector3Array()
	var tangents := PackedFloat32Array()
	var indices := PackedInt32Array()
	for ring in ring_count:
		for step in RING_SIZE:
			var outward := Vector3.RIGHT.rotated(Vector3.UP, TAU * step / RING_SIZE)
			var here := vertices.size()
			var next := ring * RING_SIZE + (step + 1) % RING_SIZE
			vertices.append(
				outward * RADIUS_M + Vector3(x_m, HEIGHT_M * ring / (ring_count - 1), 0)
			)
			normals.append(outward)
			tangents.append_array([0.0, 1.0, 0.0, 1.0])
			if ring > 0:
				indices.append_array([here, next, next - RING_SIZE])
				indices.append_array([here, next - RING_SIZE, here - RING_SIZE])
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = vertices
	arrays[Mesh.ARRAY_NORMAL] = normals
	arrays[Mesh.ARRAY_TANGENT] = tangents
	arrays[Mesh.ARRAY_INDEX] = indices
	return arrays


func _weigh(arrays: Array, width: int) -> void:
	var binds := PackedInt32Array()
	var weights := PackedFloat32Array()
	for vertex: Vector3 in arrays[Mesh.ARRAY_VERTEX]:
		var lowest := roundi(vertex.y / HEIGHT_M * (bones.size() - width))
		var shares := range(width).map(func(_place): return random.randf_range(0.5, 1.0))
		var sum: float = shares.reduce(func(a, b): return a + b)
		for place in width:
			binds.append(bones.find(lowest + place))
			weights.append(shares[place] / sum)
	arrays[Mesh.ARRAY_BONES] = binds
	arrays[Mesh.ARRAY_WEIGHTS] = weights


func _make_shape(arrays: Array) -> Array:
	var is_relative: bool = instance.mesh.blend_shape_mode == Mesh.BLEND_SHAPE_MODE_RELATIVE
	var vertices := PackedVector3Array()
	var normals := PackedVector3Array()
	var lean := _random_vector()
	for index in arrays[Mesh.ARRAY_VERTEX].size():
		var rest: Vector3 = arrays[Mesh.ARRAY_VERTEX][index]
		var change := lean * 0.4 * maxf(rest.y - 1.0, 0.0)
		vertices.append(change if is_relative else rest + change)
		normals.append((arrays[Mesh.ARRAY_NORMAL][index] + change).normalized())
	var shape := []
	shape.resize(Mesh.ARRAY_MAX)
	shape[Mesh.ARRAY_VERTEX] = vertices
	shape[Mesh.ARRAY_NORMAL] = normals
	shape[Mesh.ARRAY_TANGENT] = arrays[Mesh.ARRAY_TANGENT]
	return shape


func _random_vector() -> Vector3:
	return Vector3(random.randf(), random.randf(), random.randf()) * 2.0 - Vector3.ONE
