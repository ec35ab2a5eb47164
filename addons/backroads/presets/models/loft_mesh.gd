@tool
extends PrimitiveMesh
## A skin over a few cross-sections, mirrored left to right. The presets' bodies, glass, lights
## and wheels are all made of it, so a model is a few lines of numbers to edit in the inspector.

const ARCH_STEPS := 10

## Outlines of the +X half, front (-Z) to back, each with as many points, in metres. An outline
## that runs upward faces +X. One outline alone is spun round the X axis, as for a tyre.
@export_custom(PROPERTY_HINT_ARRAY_TYPE, "PackedVector3Array") var sections := []:
	set(value):
		sections = value
		request_update()
## Closes the first and last outlines across to their mirror images.
@export var caps := false:
	set(value):
		caps = value
		request_update()
## Repeats the skin evenly round the X axis: the number of spokes, or of a tyre's sides.
@export_range(1, 64) var copies := 1:
	set(value):
		copies = clampi(value, 1, 64)
		request_update()
## Wheel arches to cut from below: x is the radius, and y and z place the hub.
@export var arches := PackedVector3Array():
	set(value):
		arches = value
		request_update()
## Faces that meet at less than this are shaded as one curve.
@export_range(0.0, 90.0, 1.0, "suffix:°") var crease_degrees := 28.0:
	set(value):
		crease_degrees = value
		request_update()


func _create_mesh_array() -> Array:
	var corners_m := _triangles_m(_outlines_m())
	if corners_m.is_empty():
		# A primitive mesh may not be empty.
		corners_m.resize(3)
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = corners_m
	arrays[Mesh.ARRAY_NORMAL] = _normals(corners_m)
	# Without indices a primitive mesh has no faces to collide with or pick.
	arrays[Mesh.ARRAY_INDEX] = PackedInt32Array(range(corners_m.size()))
	return arrays


func _outlines_m() -> Array[PackedVector3Array]:
	var outlines_m: Array[PackedVector3Array] = []
	for section: PackedVector3Array in sections:
		if section.size() > 1 and section.size() == sections[0].size():
			outlines_m.append(section.duplicate())
	if outlines_m.size() == 1:
		outlines_m.append(_turn(1) * outlines_m[0])
	for arch in arches:
		_cut_arch(outlines_m, arch.x, arch.y, arch.z)
	if caps and not outlines_m.is_empty():
		var flatten := Transform3D(Basis.from_scale(Vector3(0, 1, 1)), Vector3.ZERO)
		outlines_m.push_front(flatten * outlines_m[0])
		outlines_m.push_back(flatten * outlines_m[-1])
	return outlines_m


func _cut_arch(
	outlines_m: Array[PackedVector3Array], radius_m: float, hub_y_m: float, hub_z_m: float
) -> void:
	_insert_outline(outlines_m, hub_z_m - radius_m - 0.02)
	_insert_outline(outlines_m, hub_z_m + radius_m + 0.02)
	for step in ARCH_STEPS + 1:
		_insert_outline(outlines_m, hub_z_m + radius_m * cos(PI * step / ARCH_STEPS))
	for outline_m in outlines_m:
		var along_m := outline_m[0].z - hub_z_m
		if absf(along_m) < radius_m + 0.001:
			var roof_m := hub_y_m + sqrt(maxf(radius_m ** 2 - along_m ** 2, 0.0))
			_raise_outline(outline_m, roof_m)


## Slides the points under a height up along the outline, so that the flank keeps its shape.
func _raise_outline(outline_m: PackedVector3Array, height_m: float) -> void:
	for index in range(outline_m.size() - 2, 0, -1):
		var point_m := outline_m[index]
		var above_m := outline_m[index + 1]
		if point_m.y < height_m:
			var share := minf((height_m - point_m.y) / maxf(above_m.y - point_m.y, 1e-6), 1.0)
			outline_m[index] = point_m.lerp(above_m, share)
	outline_m[0].y = maxf(outline_m[0].y, outline_m[1].y)


func _insert_outline(outlines_m: Array[PackedVector3Array], z_m: float) -> void:
	for index in range(1, outlines_m.size()):
		var front_m := outlines_m[index - 1]
		var back_m := outlines_m[index]
		if front_m[0].z + 0.001 < z_m and z_m < back_m[0].z - 0.001:
			var share := inverse_lerp(front_m[0].z, back_m[0].z, z_m)
			var between_m := PackedVector3Array()
			for point in front_m.size():
				between_m.append(front_m[point].lerp(back_m[point], share))
			outlines_m.insert(index, between_m)
			return


func _triangles_m(outlines_m: Array[PackedVector3Array]) -> PackedVector3Array:
	var half_m := PackedVector3Array()
	for index in range(1, outlines_m.size()):
		var front_m := outlines_m[index - 1]
		var back_m := outlines_m[index]
		for point in range(1, front_m.size()):
			half_m.append_array([front_m[point - 1], back_m[point - 1], front_m[point]])
			half_m.append_array([front_m[point], back_m[point - 1], back_m[point]])
	var mirrored_m := Transform3D.FLIP_X * half_m
	mirrored_m.reverse()
	var corners_m := PackedVector3Array()
	for copy in copies:
		corners_m.append_array(_turn(copy) * (half_m + mirrored_m))
	return corners_m


func _normals(corners_m: PackedVector3Array) -> PackedVector3Array:
	var faces := PackedVector3Array()
	var faces_at: Dictionary[Vector3i, PackedVector3Array] = {}
	for first in range(0, corners_m.size(), 3):
		var start_m := corners_m[first]
		var face := (corners_m[first + 2] - start_m).cross(corners_m[first + 1] - start_m)
		faces.append(face.normalized())
		for corner in range(first, first + 3):
			var key := _weld_key(corners_m[corner])
			faces_at[key] = faces_at.get(key, PackedVector3Array()) + PackedVector3Array([face])
	var normals := PackedVector3Array()
	var least_cosine := cos(deg_to_rad(crease_degrees)) - 1e-4
	for face in faces:
		for corner in 3:
			var sum := Vector3.ZERO
			for other in faces_at[_weld_key(corners_m[normals.size()])]:
				if other.normalized().dot(face) >= least_cosine:
					sum += other
			normals.append(sum.normalized() if sum else Vector3.UP)
	return normals


func _weld_key(point_m: Vector3) -> Vector3i:
	return Vector3i((point_m * 2000.0).round())


func _turn(copy: int) -> Transform3D:
	return Transform3D(Basis(Vector3.RIGHT, TAU * copy / copies), Vector3.ZERO)
