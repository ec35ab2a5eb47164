# run-with: godot-physics, jolt
extends "road_case.gd"
## The Road algorithm, and what every algorithm shares.


func test_the_default_road_is_a_box_that_rays_hit_at_once() -> void:
	var road := add_road()
	var mesh := mesh_of(road)
	# Godot pads a surface's bounds by 1e-5.
	assert_near(mesh.get_aabb().position, Vector3(-0.5, -1, 0), 2e-5, "the least corner")
	assert_near(mesh.get_aabb().end, Vector3(0.5, 0, 4), 2e-5, "the greatest corner")
	assert_equal(mesh.get_faces().size(), 36, "the corners")
	assert_equal(road.get_setup_warnings().size(), 0, "the warnings")
	var hit := cast_down(Vector3(0.2, 0, 2))
	assert_near(hit.position, Vector3(0.2, 0, 2), 1e-4, "the hit")
	assert_equal(hit.collider.get_meta("backroads_surface"), &"tarmac", "the surface")


func test_every_shape_property_reaches_the_mesh() -> void:
	var changes := {
		length = 5.0,
		bend_degrees = Vector3(0, 20, 0),
		end_height = 1.0,
		end_offset = 1.0,
		segments = 3,
		width = 2.0,
		end_width = 2.0,
		thickness = 0.5,
		concave = 0.1,
		end_concave = 0.1,
		create_cap = false,
		precise_uv_length = true,
		rotate_main_uv = true,
		main_uv_offset = Vector2(0.5, 0),
		sides_uv_offset = 0.5,
	}
	var road := add_road()
	for property: String in changes:
		var before := arrays_of(road)
		road.set(property, changes[property])
		road.generate()
		assert_true(arrays_of(road) != before, property + " changes the mesh")


func test_a_ramp_gives_its_true_length_and_poses() -> void:
	var road := add_road({end_height = 3.0, segments = 4})
	assert_near(road.get_path_length(), 5.0, 1e-9, "the length")
	assert_equal(road.get_skeleton().size(), 5, "the rings")
	assert_near(road.get_skeleton()[1].origin, Vector3(0, 0.75, 1), 1e-5, "ring 1")
	assert_near(road.get_pose_at(2.0).origin, Vector3(0, 1.2, 1.6), 1e-5, "the pose at 2 m")


func test_postures_are_godots_own_euler_angles() -> void:
	var road := RoadGenerator.new()
	road.bend_degrees = Vector3(20, 135, 40)
	var expected := Basis.from_euler(road.bend_degrees * PI / 180.0)
	assert_true(road.get_end_pose().basis.is_equal_approx(expected), "the end's basis matches")
	road.free()


func test_four_banked_quarter_turns_make_a_lap_with_no_gap() -> void:
	var pose := Transform3D(Basis(Vector3.BACK, 0.1), Vector3.ZERO)
	var start := pose
	var roads: Array[RoadGenerator] = []
	for quarter in 4:
		var bend := Vector3(0, 90, 0)
		var shape := {length = 40.0, width = 8.0, end_width = 8.0, segments = 12}
		roads.append(add_road(shape.merged({bend_degrees = bend, transform = pose})))
		pose *= roads[-1].get_end_pose()
	assert_near(pose.origin, start.origin, 1e-4, "the lap's end")
	for road in roads:
		for step in 40:
			var point := road.transform * road.get_pose_at(step + 0.01).origin
			assert_near(cast_down(point).get("position", Vector3.INF), point, 2e-3, "a hit")


func test_many_changes_in_a_frame_rebuild_once() -> void:
	var road := add_road()
	await simulate_ticks(2)
	var builds := [0]
	road.generated.connect(func() -> void: builds[0] += 1)
	for length_m in range(5, 21):
		road.length = length_m
	await simulate_ticks(3)
	assert_equal(builds[0], 1, "the rebuilds")
	assert_near(mesh_of(road).get_aabb().size.z, 20.0, 1e-5, "the length drawn")
	assert_false(cast_down(Vector3(0, 0, 19)).is_empty(), "a miss on the new end")


func test_a_road_freed_with_a_rebuild_queued_logs_nothing() -> void:
	var road := add_road()
	road.length = 9.0
	road.free()
	await simulate_ticks(2)
	assert_true(cast_down(Vector3(0, 0, 2)).is_empty(), "the collider is gone")


func test_the_collider_takes_its_layer_and_surface_and_can_be_left_out() -> void:
	var road := add_road({collision_layer = 4, surface = &"gravel"})
	var body: StaticBody3D = cast_down(Vector3(0, 0, 2)).collider
	assert_equal(body.collision_layer, 4, "the layer")
	assert_equal(body.get_meta("backroads_surface"), &"gravel", "the surface")
	road.set_meta("backroads_surface", "ice")
	road.generate()
	body = cast_down(Vector3(0, 0, 2)).collider
	assert_equal(body.get_meta("backroads_surface"), "ice", "the surface from metadata")
	road.collision_enabled = false
	road.generate()
	assert_true(cast_down(Vector3(0, 0, 2)).is_empty(), "the collider is gone")
	await simulate_ticks(2)


func test_a_saved_or_copied_road_holds_no_mesh_and_builds_the_same() -> void:
	var road := add_road({length = 30.0, bend_degrees = Vector3(0, 45, 5), segments = 6})
	var scene := PackedScene.new()
	scene.pack(road)
	assert_equal(scene.get_state().get_node_count(), 1, "the nodes saved")
	for copy: RoadGenerator in [scene.instantiate(), road.duplicate()]:
		add_child(copy)
		assert_equal(copy.get_child_count(true), 2, "a copy's mesh and body")
		assert_true(arrays_of(copy) == arrays_of(road), "a copy has the same vertices")


func test_a_bad_value_is_named_and_the_last_good_one_kept() -> void:
	var road := add_road()
	var bad_values := {length = 0.0, width = NAN, segments = 257, bend_degrees = Vector3.INF}
	for property: String in bad_values:
		var good: Variant = road.get(property)
		expect_logged("`%s` is" % property)
		road.set(property, bad_values[property])
		assert_equal(road.get(property), good, property)
	expect_logged("`distance` is NaN")
	assert_equal(road.get_pose_at(NAN), Transform3D.IDENTITY, "the pose at NaN")


func test_a_bend_too_tight_warns_once_and_the_warning_clears() -> void:
	expect_logged("pinched")
	var road := add_road({width = 8.0, bend_degrees = Vector3(0, 90, 0), segments = 12})
	road.generate()
	assert_contains(road.get_setup_warnings()[0], "Raise `length`")
	road.length = 40.0
	await simulate_ticks(2)
	assert_equal(road.get_setup_warnings().size(), 0, "the warnings")


func test_a_held_collider_stays_until_it_is_released() -> void:
	var road := add_road()
	var body := bodies_of(road)[0]
	road.hold_collision = true
	for length_m: float in [10.0, 20.0]:
		road.length = length_m
		await simulate_ticks(2)
		assert_near(mesh_of(road).get_aabb().size.z, length_m, 1e-4, "the length drawn")
	road.generate()
	assert_equal(bodies_of(road), [body], "the bodies while held")
	road.hold_collision = false
	await simulate_ticks(2)
	assert_near(ground_at(Vector3(0, 0, 19)), Vector3(0, 0, 19), 1e-3, "the new end")


func test_a_new_material_leaves_the_collider_alone() -> void:
	var road := add_road()
	var body := bodies_of(road)[0]
	road.material = StandardMaterial3D.new()
	await simulate_ticks(2)
	assert_equal(mesh_of(road).surface_get_material(0), road.material, "the material")
	assert_equal(bodies_of(road), [body], "the bodies")


func test_queries_take_and_give_positions_in_the_scene() -> void:
	var pose := Transform3D(Basis(Vector3.UP, 2.0), Vector3(30, 5, -40))
	var road := add_road({length = 50.0 * PI / 2.0, width = 12.0, end_width = 12.0})
	road.bend_degrees.y = 90.0
	road.segments = 256
	road.lane_count = 3
	road.transform = pose
	var centre := Vector3(50, 0, 0)
	var outward := Vector3.LEFT.rotated(Vector3.UP, 0.5)
	var car := pose * (centre + outward * 52.0 + Vector3.UP)
	assert_near(road.get_nearest_distance(car), 25.0, 0.01, "the distance")
	assert_near(road.get_nearest_point(car), pose * (centre + outward * 50.0), 0.01, "the point")
	assert_near(road.get_global_pose_at(25.0).origin, road.get_nearest_point(car), 0.01, "the pose")
	assert_near(road.get_sideways_offset(car), -2.0, 1e-3, "the offset")
	assert_near(road.get_curvature_at(25.0), 1.0 / 50.0, 1e-6, "the curvature")
	assert_near(road.get_width_at(25.0), 12.0, 1e-9, "the width")
	assert_near(road.get_lane_offset(0, 25.0), -4.0, 1e-9, "the right lane")
	expect_logged("`lane` is 3, but it must be between 0 and 2")
	assert_equal(road.get_lane_offset(3, 25.0), 0.0, "a lane that is not there")
	expect_logged("`global_point` is NaN")
	assert_true(road.get_nearest_point(Vector3(NAN, 0, 0)).is_finite(), "the answer to NaN")


func test_each_preset_has_its_lanes_and_tells_tyres_its_verge() -> void:
	var presets := {
		country_road = [2, &"gravel"], highway = [3, &"tarmac"], street = [2, &"tarmac"]
	}
	for preset: String in presets:
		var path := "res://addons/backroads/presets/roads/%s.tscn" % preset
		var road: RoadGenerator = load(path).instantiate()
		add_child(road)
		assert_equal(road.lane_count, presets[preset][0], "the lanes of " + preset)
		assert_near(road.get_width_at(10.0) / road.lane_count, 3.4, 0.35, "a lane's width")
		var edge := Vector3(road.width / 2.0, 0, 10)
		assert_equal(surface_at(edge + Vector3.LEFT * 0.1), &"tarmac", "a lane's surface")
		assert_equal(surface_at(edge + Vector3.RIGHT * 0.1), presets[preset][1], "a shoulder's")
		road.free()


func test_a_guard_rail_is_metal_and_a_kerb_is_a_step() -> void:
	add_road({width = 6.0, end_width = 6.0, use_kerbs = true, use_guard_rails = true})
	assert_near(ground_at(Vector3(-3.1, 0, 1)).y, 0.12, 1e-3, "the kerb's top")
	var ray := PhysicsRayQueryParameters3D.create(Vector3(0, 0.52, 1), Vector3(9, 0.52, 1))
	var hit := get_viewport().find_world_3d().direct_space_state.intersect_ray(ray)
	assert_near(hit.position.x, 3.21, 2e-3, "the beam's face")
	assert_equal(hit.collider.get_meta("backroads_surface"), &"metal", "its surface")


func test_a_script_that_answers_the_build_may_query_and_edit_the_road() -> void:
	var road := new_road()
	var lengths := []
	var answer := func(_child: Node) -> void:
		lengths.append(road.get_path_length())
		road.length = 6.0
		road.generate()
	road.child_entered_tree.connect(answer, CONNECT_ONE_SHOT)
	add_child(road)
	await simulate_ticks(2)
	assert_equal(lengths, [4.0], "the length that it saw")
	assert_near(mesh_of(road).get_aabb().size.z, 6.0, 1e-4, "the length drawn")


func test_a_road_scaled_to_nothing_answers_queries_with_numbers() -> void:
	var road := add_road({collision_enabled = false, scale = Vector3.ZERO})
	assert_equal(road.get_sideways_offset(Vector3.ONE), 0.0)


func test_meshes_are_in_the_form_that_godot_itself_saves_as_version_2() -> void:
	var ours := mesh_of(add_road({segments = 4, bend_degrees = Vector3(0, 40, 0)}))
	var written: Dictionary = ours.get("_surfaces")[0]
	assert_equal(written.format >> Mesh.ARRAY_COMPRESS_FLAGS_BASE >> 10, 1, "the version's bits")
	var godots := ArrayMesh.new()
	var custom := Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM0_SHIFT
	godots.add_surface_from_arrays(
		Mesh.PRIMITIVE_TRIANGLES, ours.surface_get_arrays(0), [], {}, custom
	)
	var saved: Dictionary = godots.get("_surfaces")[0]
	for key: String in ["format", "vertex_count", "index_count", "index_data", "attribute_data"]:
		assert_true(written[key] == saved[key], key + " is the same")
	assert_equal(written.vertex_data.size(), saved.vertex_data.size(), "the vertices' bytes")
