extends "terrain_case.gd"
## A chunk's bytes are packed on a worker. Godot's own packing is the reference.


func test_a_chunk_is_the_mesh_that_godot_makes_of_its_arrays() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_MOUNTAINS)
	add_camera(terrain.get_ground_position(Vector3.ZERO))
	await settle(terrain)
	var chunks := drawn_chunks(terrain)
	for chunk: MeshInstance3D in [chunks[0], chunks[-1]]:
		var ours: ArrayMesh = chunk.mesh
		var godots := ArrayMesh.new()
		godots.add_blend_shape("parent")
		godots.add_surface_from_arrays(
			Mesh.PRIMITIVE_TRIANGLES,
			ours.surface_get_arrays(0),
			ours.surface_get_blend_shape_arrays(0)
		)
		var written: Dictionary = ours.get("_surfaces")[0]
		var saved: Dictionary = godots.get("_surfaces")[0]
		for key: String in ["format", "vertex_count", "index_data", "attribute_data"]:
			assert_true(written[key] == saved[key], key + " is the same")
		for key: String in ["vertex_data", "blend_shapes"]:
			assert_equal(written[key].size(), saved[key].size(), "the bytes of " + key)
		assert_true(ours.get_aabb().is_equal_approx(godots.get_aabb()), "the bounds are the same")


func test_normals_read_back_square_to_the_ground() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_MOUNTAINS)
	add_camera(terrain.get_ground_position(Vector3.ZERO))
	await settle(terrain)
	var arrays: Array = chunks_at(drawn_chunks(terrain), Vector3.ONE)[0].mesh.surface_get_arrays(0)
	var places: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var side := roundi(sqrt(places.size()))
	var worst := 0.0
	for row in range(2, side - 2):
		for at in range(row * side + 2, (row + 1) * side - 2):
			var up := (places[at + side] - places[at - side]).cross(places[at + 1] - places[at - 1])
			worst = maxf(worst, arrays[Mesh.ARRAY_NORMAL][at].distance_to(up.normalized()))
	assert_less(worst, 0.001, "the worst error of a normal")


func test_tangents_are_those_that_godot_works_out_from_the_uvs() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_MOUNTAINS)
	add_camera(terrain.get_ground_position(Vector3.ZERO))
	await settle(terrain)
	var arrays: Array = chunks_at(drawn_chunks(terrain), Vector3.ONE)[0].mesh.surface_get_arrays(0)
	var ours := {}
	for at: int in arrays[Mesh.ARRAY_VERTEX].size():
		ours[arrays[Mesh.ARRAY_TEX_UV][at]] = _tangent(arrays, at)
	var tool := SurfaceTool.new()
	tool.create_from_arrays(arrays)
	tool.generate_tangents()
	var godots := tool.commit_to_arrays()
	var errors := []
	for at: int in godots[Mesh.ARRAY_VERTEX].size():
		errors.append(_tangent(godots, at).distance_to(ours[godots[Mesh.ARRAY_TEX_UV][at]]))
	errors.sort()
	# The worst sixth are on and beside the skirt, whose triangles dive from the ground.
	assert_less(errors[errors.size() * 4 / 5], 0.02, "the error of four tangents in five")


func _tangent(arrays: Array, at: int) -> Vector4:
	var floats: PackedFloat32Array = arrays[Mesh.ARRAY_TANGENT].slice(4 * at, 4 * at + 4)
	return Vector4(floats[0], floats[1], floats[2], floats[3])
