extends "res://tests/skid/skid_case.gd"
## Marks from a script.


func test_points_make_a_mark_in_global_space_wherever_the_node_is() -> void:
	var ribbon := add_ribbon()
	ribbon.position = Vector3(50, 5, 0)
	ribbon.width = 0.4
	ribbon.add_point(Vector3(1, 0, 0), Vector3.UP * 3.0, 0.5)
	ribbon.add_point(Vector3(1, 0, 2), Vector3.UP, 1.0)
	ribbon.end_section()
	assert_equal(ribbon.get_point_count(), 2, "the points")
	var arrays := ribbon.get_mesh_arrays()
	assert_near(arrays[Mesh.ARRAY_VERTEX][4], Vector3(0.8, 0.02, 0), 1e-6, "the first corner")
	assert_near(arrays[Mesh.ARRAY_VERTEX][7], Vector3(1.2, 0.02, 2), 1e-6, "the last corner")
	var alphas := [0, 4, 7, 11].map(func(i: int) -> float: return arrays[Mesh.ARRAY_COLOR][i].a)
	assert_equal(alphas, [0.0, 0.5, 1.0, 0.0], "the opacity along the mark")


func test_tracks_share_the_budget_and_the_bounds_hold_them() -> void:
	var ribbon := add_ribbon()
	ribbon.max_points = 100
	for step in 500:
		ribbon.add_point(Vector3(step % 2 * 3.0, 0, step), Vector3.UP, 1.0, step % 2)
	await simulate_ticks(2)
	assert_equal(ribbon.get_point_count(), 100, "the points")
	var vertices: PackedVector3Array = ribbon.get_mesh_arrays()[Mesh.ARRAY_VERTEX]
	assert_near(vertices[0].z, 398.0, 1e-4, "the oldest mark's start")
	assert_true(Array(vertices).all(ribbon.get_bounds().has_point), "the bounds hold all")
	ribbon.clear()
	assert_equal(ribbon.get_point_count(), 0, "the points after clear()")


func test_marks_go_at_the_end_of_their_lifetime() -> void:
	var ribbon := add_ribbon()
	ribbon.lifetime = 1.0
	ribbon.add_point(Vector3.ZERO, Vector3.UP, 1.0)
	ribbon.add_point(Vector3.BACK, Vector3.UP, 1.0)
	await simulate_seconds(0.9)
	assert_equal(ribbon.get_point_count(), 2, "the points at 0.9 s")
	await simulate_seconds(0.2)
	assert_equal(ribbon.get_point_count(), 0, "the points at 1.1 s")


func test_each_kind_of_bad_point_warns_once_and_lays_nothing() -> void:
	var ribbon := add_ribbon()
	for argument in ["normal", "position", "intensity", "track"]:
		expect_logged("`%s` is" % argument)
	expect_logged('`surface_name` "lava" is not in `looks`')
	for repeat in 3:
		var at_m := Vector3.BACK * repeat
		ribbon.add_point(at_m, Vector3.ZERO, 1.0)
		ribbon.add_point(at_m, Vector3(NAN, 1, 0), 1.0)
		ribbon.add_point(Vector3.INF, Vector3.UP, 1.0)
		ribbon.add_point(at_m, Vector3.UP, NAN)
		ribbon.add_point(at_m, Vector3.UP, 1.0, -1)
		ribbon.end_section(1024)
		ribbon.set_track_surface(1, "lava")
		ribbon.add_point(at_m, Vector3.UP, 1.0, 1)
		await simulate_ticks(1)
	assert_equal(ribbon.get_point_count(), 0, "the points")


func test_a_bad_setting_is_named_and_the_last_good_one_kept() -> void:
	var ribbon := add_ribbon()
	var bad_values := {max_points = 1 << 40, width = 0.0, lifetime = -1.0, min_distance = NAN}
	for property: String in bad_values:
		var good: Variant = ribbon.get(property)
		expect_logged("`%s` is" % property)
		ribbon.set(property, bad_values[property])
		assert_equal(ribbon.get(property), good, property)


func test_a_track_can_have_a_surface_and_ride_any_node() -> void:
	var ribbon := add_ribbon()
	var raft := Node3D.new()
	raft.scale = Vector3.ONE * 5.0
	add_child(raft)
	ribbon.set_track_surface(7, "snow")
	ribbon.set_track_ground(7, raft)
	ribbon.add_point(Vector3(1, 0, 0), Vector3.UP, 1.0, 7)
	ribbon.add_point(Vector3(1, 0, 2), Vector3.UP, 1.0, 7)
	raft.rotate_y(PI)
	raft.position.y = 4.0
	var half_width_m := 0.1 * SkidMarkRibbonLook.from_name("snow").width_scale
	assert_near(corners_m(ribbon)[-1], Vector3(-1.0 - half_width_m, 4.02, -2), 1e-5, "a corner")
	raft.free()
	await simulate_ticks(2)
	assert_equal(ribbon.get_point_count(), 0, "the points without the raft")


func test_its_mesh_has_normals_tangents_and_a_texture_length_and_godot_takes_it() -> void:
	var ribbon := add_ribbon()
	ribbon.texture_length = 0.5
	for y_m in 2:
		ribbon.add_point(Vector3(0, y_m, 0), Vector3.RIGHT, 1.0)
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, ribbon.get_mesh_arrays())
	var arrays := mesh.surface_get_arrays(0)
	assert_near(arrays[Mesh.ARRAY_NORMAL][7], Vector3.RIGHT, 1e-3, "the normal on a wall")
	assert_near(arrays[Mesh.ARRAY_TANGENT][4 * 7 + 2], 1.0, 1e-3, "the tangent's Z")
	assert_equal(arrays[Mesh.ARRAY_TEX_UV][7], Vector2(1, 2), "the last UV")


func test_memory_stops_growing_once_the_budget_is_full() -> void:
	var ribbon := add_ribbon()
	ribbon.max_points = 2000
	var used_bytes := []
	for step in 40_001:
		ribbon.add_point(Vector3(0, 0, 0.2 * step), Vector3.UP, 1.0)
		if step % 100 == 0:
			await simulate_ticks(1)
		if step in [4000, 40_000]:
			used_bytes.append(OS.get_static_memory_usage())
	assert_near(used_bytes[1], used_bytes[0], 2000, "Godot's memory after 18 more laps")


func test_looks_and_profiles_are_checked_and_survive_saving() -> void:
	var level := Node3D.new()
	var ribbon := SkidMarkRibbon.new()
	var effects := RaycastVehicleTyreEffects.new()
	for node: Node in [ribbon, effects]:
		level.add_child(node, true)
		node.owner = level
	ribbon.looks[&"dirt"] = SkidMarkRibbonLook.from_name("snow")
	ribbon.looks[&"grass"] = null
	effects.profiles[&"rock"] = RaycastVehicleTyreEffectsProfile.from_name("gravel")
	expect_logged("`color` is NaN")
	ribbon.looks.dirt.color = Color(NAN, 0, 0)
	expect_logged('"lava" is not a surface')
	assert_equal(SkidMarkRibbonLook.from_name("lava").pattern, SkidMarkRibbonLook.PATTERN_RUBBER)
	var scene := PackedScene.new()
	scene.pack(level)
	ResourceSaver.save(scene, "user://looks.tscn")
	var copy: Node = load("user://looks.tscn").instantiate()
	var looks: Dictionary = copy.get_child(0).looks
	assert_equal([looks.dirt.pattern, looks.grass], [SkidMarkRibbonLook.PATTERN_TRACK, null])
	assert_equal(copy.get_child(1).profiles.rock.squeal, 0.0, "gravel's squeal")
	copy.free()
	level.free()
