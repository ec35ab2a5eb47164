# run-with: godot-physics, jolt
extends "road_case.gd"
## The seven algorithms as a user meets them: properties, colliders and saved scenes.

const SWEPT := {length = 4.0, end_height = 0.0, end_offset = 0.0, segments = 1}
const FLOOR_SCRIPT := """@tool
extends RefCounted
func generate(vars: Dictionary) -> Array:
	var vertices := PackedVector3Array([Vector3.ZERO, Vector3.RIGHT, Vector3.BACK])
	var scale := Transform3D.IDENTITY.scaled(Vector3.ONE * vars.get("size", 1.0))
	var bad: Variant = vars.get("bad", [[], [], [], []])
	return [[scale * vertices, [], [], [0, 1, 2]], bad]
"""


func test_each_algorithm_shows_its_own_properties_with_their_defaults() -> void:
	var slab := SWEPT.merged({width = 1.0, thickness = 1.0, sides_uv_offset = 0.0})
	var expected := {
		RoadGenerator.ALGORITHM_ROAD:
		slab.merged({end_width = 1.0, concave = 0.0, end_concave = 0.0, create_cap = true}),
		RoadGenerator.ALGORITHM_CORNER:
		{size = 1.0, thickness = 1.0, concave = 0.0, open_edges = 3, create_cap = true},
		RoadGenerator.ALGORITHM_WOOD_BOARD: slab.merged({create_cap = true}),
		RoadGenerator.ALGORITHM_RAIL:
		(
			SWEPT
			. merged(
				{
					offsets = PackedVector2Array([Vector2(-0.38, 0), Vector2(0.38, 0)]),
					radius = 0.06,
					rotation_segments = 8,
					rotation_offset = 0.0,
					create_cap = true,
				}
			)
		),
		RoadGenerator.ALGORITHM_TUBE:
		(
			SWEPT
			. merged(
				{
					thickness = 0.05,
					radius = 0.5,
					end_radius = 0.5,
					rotation_segments = 16,
					slice = Vector2(0, 360),
					create_cap = true,
				}
			)
		),
		RoadGenerator.ALGORITHM_CUSTOM_VERTICES: SWEPT.merged({vertex_groups = []}),
		RoadGenerator.ALGORITHM_CUSTOM_SCRIPT: {variables = {}},
	}
	var all := {}
	for defaults: Dictionary in expected.values():
		all.merge(defaults)
	for algorithm: int in expected:
		var road := new_road({algorithm = algorithm})
		var shown := {}
		for property in road.get_property_list():
			if property.name in all and property.usage & PROPERTY_USAGE_EDITOR:
				shown[property.name] = road.get(property.name)
		assert_equal(shown, expected[algorithm], "algorithm %d's properties" % algorithm)
		road.free()


func test_each_solid_has_its_volume_a_material_and_a_surface() -> void:
	for case: Array in [
		[RoadGenerator.ALGORITHM_CORNER, 1.0, Vector3(0, 0, 0.5), &"tarmac"],
		[RoadGenerator.ALGORITHM_WOOD_BOARD, 4.0, Vector3(0, 0, 3), &"wood"],
		[RoadGenerator.ALGORITHM_RAIL, 0.081459, Vector3(0.38, 0.06, 3), &"metal"],
		[RoadGenerator.ALGORITHM_TUBE, 0.581679, Vector3(0, 0.5, 3), &"tarmac"],
	]:
		var road := add_road({algorithm = case[0]})
		assert_near(volume_of(road), case[1], 1e-5, "the volume")
		assert_near(ground_at(case[2]), case[2], 1e-3, "the top")
		assert_equal(surface_at(case[2]), case[3], "the surface")
		for surface in 2:
			assert_true(mesh_of(road).surface_get_material(surface) is ShaderMaterial, "a material")
		road.free()


func test_every_property_of_the_other_algorithms_reaches_the_mesh() -> void:
	var changes := {
		RoadGenerator.ALGORITHM_CORNER:
		{size = 2.0, thickness = 2.0, concave = 0.1, open_edges = 5, rotate_main_uv = true},
		RoadGenerator.ALGORITHM_WOOD_BOARD: {width = 2.0, sides_uv_offset = 1.0},
		RoadGenerator.ALGORITHM_RAIL:
		{offsets = [Vector2.ONE], radius = 0.1, rotation_segments = 5, rotation_offset = 9.0},
		RoadGenerator.ALGORITHM_TUBE:
		{radius = 2.0, end_radius = 3.0, thickness = 0.2, slice = Vector2(10, 90), end_height = 1},
	}
	for algorithm: int in changes:
		var road := add_road({algorithm = algorithm})
		var own: Dictionary = changes[algorithm].merged(
			{create_cap = false, main_uv_offset = Vector2.ONE}
		)
		for property: String in own:
			var before := arrays_of(road)
			road.set(property, own[property])
			road.generate()
			assert_true(arrays_of(road) != before, property + " changes the mesh")
	await simulate_ticks(1)


func test_each_algorithm_keeps_and_saves_its_own_values() -> void:
	var road := add_road({length = 30.0, thickness = 0.05})
	road.algorithm = RoadGenerator.ALGORITHM_RAIL
	road.radius = 0.5
	road.algorithm = RoadGenerator.ALGORITHM_TUBE
	assert_equal([road.length, road.thickness, road.radius], [4.0, 0.05, 0.5], "a new Tube")
	road.radius = 3.0
	road.end_radius = 3.0
	# This is the default of the class, which Godot would not save.
	road.thickness = 1.0
	assert_equal(road.property_get_revert("thickness"), 0.05, "what the inspector reverts to")
	road.generate()
	for copy: RoadGenerator in [reloaded(road), road.duplicate()]:
		add_child(copy)
		assert_true(arrays_of(copy) == arrays_of(road), "a copy has the same vertices")
		copy.algorithm = RoadGenerator.ALGORITHM_RAIL
		assert_equal(copy.radius, 0.5, "the Rail's radius")
		copy.algorithm = RoadGenerator.ALGORITHM_ROAD
		assert_equal([copy.length, copy.thickness], [30.0, 0.05], "the Road's values")


func test_an_instance_may_override_its_scene_back_to_a_default() -> void:
	var tube := new_road({algorithm = RoadGenerator.ALGORITHM_TUBE, length = 9.0, segments = 3})
	reloaded(tube, "user://tube.tscn").free()
	tube.free()
	var level := Node3D.new()
	add_child(level)
	var instance: RoadGenerator = load("user://tube.tscn").instantiate()
	level.add_child(instance)
	instance.length = 4.0
	var copy := reloaded(level)
	assert_equal([copy.get_child(0).length, copy.get_child(0).segments], [4.0, 3])
	copy.free()


func test_a_script_may_set_a_property_before_its_algorithm() -> void:
	var road := add_road({slice = Vector2(0, 180), algorithm = RoadGenerator.ALGORITHM_TUBE})
	assert_near(volume_of(road), 0.296537, 1e-5, "the half-pipe's volume")
	expect_logged("`algorithm` is 7")
	road.algorithm = 7
	assert_equal(road.algorithm, RoadGenerator.ALGORITHM_TUBE)


func test_vertex_groups_have_their_own_materials_and_follow_their_edits() -> void:
	expect_logged("`vertex_groups` is empty")
	var road := add_road({algorithm = RoadGenerator.ALGORITHM_CUSTOM_VERTICES})
	var groups := [RoadGeneratorVertexGroup.new(), RoadGeneratorVertexGroup.new()]
	groups[1].vertices = [Vector2(2, 0), Vector2(4, 0), Vector2(3, -1), Vector2(2, 0)]
	groups[1].material = StandardMaterial3D.new()
	road.vertex_groups.assign(groups)
	await simulate_ticks(2)
	assert_equal(mesh_of(road).surface_get_material(1), groups[1].material, "the second material")
	assert_near(ground_at(Vector3(0, 0, 1)).y, -0.15, 1e-3, "the default trough")
	assert_true(arrays_of(_added(reloaded(road))) == arrays_of(road), "it reloads the same")
	expect_logged("vertex group 1 do not connect")
	groups[1].vertices = [Vector2(2, 0.5), Vector2(4, 0.5)]
	await simulate_ticks(2)
	assert_near(ground_at(Vector3(3, 0, 1)).y, 0.5, 1e-3, "the edited deck")
	expect_logged("`vertices` is NaN")
	groups[1].vertices = [Vector2(NAN, 0)]
	assert_equal(groups[1].vertices.size(), 2, "the vertices kept")


func test_a_custom_script_runs_again_when_a_variable_changes() -> void:
	var road := _add_scripted(FLOOR_SCRIPT)
	road.custom_materials = [StandardMaterial3D.new()]
	road.variables["size"] = 10.0
	await simulate_ticks(2)
	assert_near(ground_at(Vector3(4, 0, 4)), Vector3(4, 0, 4), 1e-3, "the larger floor")
	assert_near(arrays_of(road)[0][Mesh.ARRAY_NORMAL][0], Vector3.UP, 1e-4, "a computed normal")
	assert_equal(mesh_of(road).surface_get_material(0), road.custom_materials[0], "the material")
	var mesh := mesh_of(road)
	assert_equal(road.variables.size, 10.0)
	await simulate_ticks(2)
	assert_equal(mesh_of(road), mesh, "the mesh after a variable is only read")
	assert_true(arrays_of(_added(reloaded(road))) == arrays_of(road), "it reloads the same")


func test_generate_runs_a_custom_script_again() -> void:
	var counted := FLOOR_SCRIPT.replace('vars.get("size", 1.0)', "_count()")
	counted += "static var runs := 0\nfunc _count() -> int:\n\truns += 1\n\treturn runs\n"
	var road := _add_scripted(counted.replace("RefCounted", "Node"))
	road.generate()
	assert_near(road.get_path_length(), 2.0, 1e-6, "the size after two runs")


func test_a_bad_sub_mesh_is_named_and_the_last_good_mesh_kept() -> void:
	var road := _add_scripted(FLOOR_SCRIPT)
	var good := arrays_of(road)
	var causes := {
		"triangle index 7 is out of range for its 1 vertices": [[Vector3.ONE], [], [], [0, 0, 7]],
		"entry 0 of its vertices is not finite": [[Vector3.INF], [], [], []],
		"its uvs must be a list of Vector2": [[], [1.0], [], []],
		"it must be [vertices, uvs, normals, triangles]": "a road",
	}
	for cause: String in causes:
		expect_logged("Sub-mesh 1 of `custom_script` is bad: " + cause)
		road.variables = {size = 5.0, bad = causes[cause]}
		road.generate()
		assert_true(arrays_of(road) == good, "the last good mesh stays")
	road.variables = {}
	road.generate()
	assert_equal(road.get_setup_warnings().size(), 0, "the warnings once it is mended")


func test_a_script_that_cannot_serve_says_why() -> void:
	expect_logged("`custom_script` is empty")
	add_road({algorithm = RoadGenerator.ALGORITHM_CUSTOM_SCRIPT})
	expect_logged("needs `func generate(vars")
	_add_scripted("extends RefCounted\n")
	expect_logged("must return an Array of sub-meshes, not int")
	var road := _add_scripted("func generate(_vars: Dictionary) -> int:\n\treturn 1\n")
	assert_equal(pieces_of(road).size(), 0, "the pieces")


func test_godot_reads_back_every_normal_and_tangent_of_a_small_and_a_large_mesh() -> void:
	for segments: int in [3, 256]:
		var tube := {algorithm = RoadGenerator.ALGORITHM_TUBE, rotation_segments = 128}
		var road := add_road(tube.merged({segments = segments, collision_enabled = false}))
		var arrays: Array = mesh_of(road).surface_get_arrays(0)
		var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
		assert_equal(
			arrays[Mesh.ARRAY_INDEX][-2], vertices.size() - 1, "the last triangle's corner"
		)
		var worst := 0.0
		for index in range(0, vertices.size(), segments):
			var spoke := vertices[index] * Vector3(1, 1, 0)
			var normal := spoke.normalized() * signf(spoke.length() - 0.475)
			var floats: PackedFloat32Array = arrays[Mesh.ARRAY_TANGENT].slice(
				4 * index, 4 * index + 4
			)
			var tangent := Vector3(floats[0], floats[1], floats[2]) * floats[3]
			worst = maxf(worst, normal.distance_to(arrays[Mesh.ARRAY_NORMAL][index]))
			worst = maxf(worst, tangent.distance_to(normal.cross(Vector3.BACK)))
			worst = maxf(worst, absf(arrays[Mesh.ARRAY_TEX_UV][index].y - vertices[index].z))
		assert_less(worst, 3e-4, "the worst error")
	var board: Array = arrays_of(add_road({rotate_main_uv = true}))[1]
	assert_near(board[Mesh.ARRAY_NORMAL][-1], Vector3.BACK, 1e-4, "the far cap's normal")
	assert_near(board[Mesh.ARRAY_NORMAL][-7], Vector3.FORWARD, 1e-4, "the near cap's")
	var swapped: PackedFloat32Array = arrays_of(get_child(-1))[0][Mesh.ARRAY_TANGENT]
	assert_near(Vector2(swapped[2], swapped[3]), Vector2(1, -1), 1e-4, "a swapped tangent")


func _add_scripted(source: String) -> RoadGenerator:
	var script := GDScript.new()
	script.source_code = source
	script.reload()
	return add_road({algorithm = RoadGenerator.ALGORITHM_CUSTOM_SCRIPT, custom_script = script})


func _added(road: RoadGenerator) -> RoadGenerator:
	road.position.y = -50.0
	add_child(road)
	return road
