extends Node3D
## The props of one patch of ground. Add them all, then build it: each kind is one draw call, and
## so are all the far plants together.

const Catalogue := preload("catalogue.gd")

const SHADOWLESS: Array[Catalogue.Kind] = [
	Catalogue.Kind.GRASS, Catalogue.Kind.FLOWERS, Catalogue.Kind.WIRES
]
## A transform, a colour and custom data.
const FLOATS_PER_COPY: int = 20

var _catalogue: Catalogue
var _buffers: Dictionary[Catalogue.Kind, PackedFloat32Array] = {}
var _portrait_buffer: PackedFloat32Array = []


func _init(catalogue: Catalogue) -> void:
	_catalogue = catalogue
	physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF


func add(kind: Catalogue.Kind, pose: Transform3D, tint: Color = Color.WHITE) -> void:
	if kind not in _buffers:
		_buffers[kind] = PackedFloat32Array()
	_append(_buffers[kind], pose, tint)
	if kind in _catalogue.portrait_sides_m:
		var square: Transform3D = pose.scaled_local(Vector3.ONE * _catalogue.portrait_sides_m[kind])
		_append(_portrait_buffer, square, Color(tint, kind))


func build() -> void:
	for kind: Catalogue.Kind in _buffers:
		var mesh: Mesh = _catalogue.meshes[kind]
		_add_batch(mesh, _buffers[kind], _catalogue.reaches_m[kind], kind not in SHADOWLESS)
	if not _portrait_buffer.is_empty():
		_add_batch(_catalogue.portrait_mesh, _portrait_buffer, Catalogue.FAR_M, false)
	_portrait_buffer = []


## Where each prop of a kind stands, in this node's space.
func get_poses(kind: Catalogue.Kind) -> Array[Transform3D]:
	var poses: Array[Transform3D] = []
	var buffer: PackedFloat32Array = _buffers.get(kind, PackedFloat32Array())
	for first: int in range(0, buffer.size(), FLOATS_PER_COPY):
		var columns: PackedVector3Array = []
		for at: int in range(first, first + 4):
			columns.append(Vector3(buffer[at], buffer[at + 4], buffer[at + 8]))
		poses.append(Transform3D(columns[0], columns[1], columns[2], columns[3]))
	return poses


func _append(buffer: PackedFloat32Array, pose: Transform3D, custom: Color) -> void:
	var x: Vector3 = pose.basis.x
	var y: Vector3 = pose.basis.y
	var z: Vector3 = pose.basis.z
	var at: Vector3 = pose.origin
	buffer.append_array([x.x, y.x, z.x, at.x, x.y, y.y, z.y, at.y, x.z, y.z, z.z, at.z])
	buffer.append_array([1.0, 1.0, 1.0, 1.0, custom.r, custom.g, custom.b, custom.a])


func _add_batch(mesh: Mesh, buffer: PackedFloat32Array, reach_m: float, casts_shadow: bool) -> void:
	var copies: MultiMesh = MultiMesh.new()
	copies.transform_format = MultiMesh.TRANSFORM_3D
	# With custom data alone, Compatibility draws the mesh's own colours black.
	copies.use_colors = true
	copies.use_custom_data = true
	copies.mesh = mesh
	@warning_ignore("integer_division")
	copies.instance_count = buffer.size() / FLOATS_PER_COPY
	copies.buffer = buffer
	var batch: MultiMeshInstance3D = MultiMeshInstance3D.new()
	batch.multimesh = copies
	# The shader drops each copy at its own distance. This drops the batch once all are gone.
	batch.visibility_range_end = reach_m + 0.5 * copies.get_aabb().size.length()
	if not casts_shadow:
		batch.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	add_child(batch)
