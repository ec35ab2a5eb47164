extends "skin_case.gd"
## Each fault gives one warning that names it, and empty results until it is cured.


func test_no_mesh_instance() -> void:
	var sampler := SkinnedMeshSampler.new()
	add_child(sampler)
	await _assert_refused(sampler, "Assign `mesh_instance`")


func test_a_freed_mesh_instance() -> void:
	var rig := add_rig()
	assert_posed(rig)
	rig.skeleton.free()
	await _assert_refused(rig.sampler, "Assign `mesh_instance`")
	assert_equal(rig.sampler.mesh_instance, null)


func test_a_mesh_instance_outside_the_tree() -> void:
	var rig := add_rig()
	rig.remove_child(rig.skeleton)
	await _assert_refused(rig.sampler, "not in the scene tree")
	rig.add_child(rig.skeleton)
	assert_posed(rig)


func test_no_mesh_and_an_empty_one() -> void:
	var rig := add_rig()
	var mesh := rig.instance.mesh
	rig.instance.mesh = null
	await _assert_refused(rig.sampler, "has no mesh")
	rig.instance.mesh = mesh
	assert_posed(rig)
	mesh.clear_surfaces()
	await _assert_refused(rig.sampler, "has no vertices")


func test_no_skeleton() -> void:
	for width in [4, 0]:
		var rig := add_rig(width)
		rig.instance.skeleton = ^""
		await _assert_refused(rig.sampler, "has no skeleton")
		rig.instance.skeleton = ^".."
		assert_posed(rig)


func test_a_freed_skeleton() -> void:
	var rig := add_rig()
	var other := add_rig()
	rig.instance.skeleton = other.skeleton.get_path()
	assert_equal(rig.sampler.get_vertex_count(), 120)
	other.free()
	await _assert_refused(rig.sampler, "has no skeleton")


func test_a_vertex_with_a_bone_index_past_the_skin() -> void:
	var rig := add_rig()
	assert_posed(rig)
	rig.instance.skin.set_bind_count(9)
	await _assert_refused(rig.sampler, "bone index 9 is out of range")
	rig.instance.skin = rig.make_skin()
	assert_posed(rig)


func test_a_bind_with_a_bone_index_past_the_skeleton() -> void:
	var rig := add_rig()
	rig.instance.skin.set_bind_bone(2, 40)
	# Godot's own complaint, as it draws.
	expect_logged("Skin bind #2")
	await _assert_refused(rig.sampler, "bone index 40 of the skin's bind 2")


func test_a_bind_whose_bone_was_renamed() -> void:
	var rig := add_rig()
	rig.instance.skin = rig.make_skin(true)
	await rig.sampler.pose_updated
	assert_posed(rig)
	rig.skeleton.set_bone_name(4, "Tail")
	await _assert_refused(rig.sampler, 'no bone "Bone4"')
	rig.skeleton.set_bone_name(4, "Bone4")
	assert_posed(rig)


func test_a_pose_that_is_not_a_number() -> void:
	var rig := add_rig()
	rig.skeleton.set_bone_pose_position(2, Vector3(NAN, 0, 0))
	await _assert_refused(rig.sampler, "not finite")
	rig.bend()
	assert_posed(rig)


func test_wrong_vertices_surfaces_and_counts() -> void:
	var rig := add_rig()
	rig.add_tube(4, 12, 0, Mesh.PRIMITIVE_LINES)
	for text in ["vertex index 240", "surface index 2", "`count` is -1", "no triangles"]:
		expect_logged(text)
	for index in [240, -1, 1 << 30]:
		assert_true(rig.sampler.get_vertices_at([0, index]).is_empty())
		assert_true(rig.sampler.get_normals_at([index]).is_empty())
	for surface in [2, -2, 1 << 40]:
		assert_equal(rig.sampler.get_surface_offset(surface), -1)
		assert_true(rig.sampler.get_random_points(5, surface).positions.is_empty())
	for count in [-1, 1 << 40]:
		assert_true(rig.sampler.get_random_points(count).normals.is_empty())
	assert_true(rig.sampler.get_random_points(5, 1).positions.is_empty())
	assert_posed(rig)


func test_a_wrong_setting_keeps_the_last_good_one() -> void:
	var sampler := add_rig().sampler
	var wrong := {
		correction_time = NAN, teleport_speed = 0.0, particle_point_count = 0, particle_surface = -2
	}
	for property in wrong:
		var before: Variant = sampler.get(property)
		expect_logged("`%s` is" % property)
		sampler.set(property, wrong[property])
		assert_equal(sampler.get(property), before, property)


func test_an_emitter_that_cannot_be_fed_is_named_and_a_freed_one_forgotten() -> void:
	var rig := add_rig()
	rig.sampler.particles = GPUParticles3D.new()
	add_child(rig.sampler.particles)
	for text in ["no process material", "surface index 3"]:
		assert_contains("\n".join(rig.sampler.get_setup_warnings()), text)
		expect_logged(text)
		for frame in 3:
			RenderingServer.frame_pre_draw.emit()
		rig.sampler.particles.process_material = ParticleProcessMaterial.new()
		rig.sampler.particle_surface = 3
	rig.sampler.particles.free()
	RenderingServer.frame_pre_draw.emit()
	assert_equal(rig.sampler.get_setup_warnings(), PackedStringArray())


func test_a_handler_may_sample_and_free_the_figure() -> void:
	var rig := add_rig()
	var counts := []
	var handler := func() -> void:
		counts.append(rig.sampler.get_vertices().size())
		rig.sampler.mesh_instance = null
		rig.queue_free()
	rig.sampler.pose_updated.connect(handler)
	await simulate_ticks(4)
	assert_equal(counts, [120])


func _assert_refused(sampler: SkinnedMeshSampler, text: String) -> void:
	expect_logged(text)
	assert_contains("\n".join(sampler.get_setup_warnings()), text)
	for frame in 3:
		await get_tree().process_frame
		assert_false(sampler.can_sample())
		assert_true(sampler.get_vertices().is_empty() and sampler.get_normals().is_empty())
		assert_true(sampler.get_random_points(3).positions.is_empty())
		assert_equal(sampler.get_bounds(), AABB())


func test_a_call_from_another_thread() -> void:
	var rig := add_rig()
	expect_logged("main thread only")
	var thread := Thread.new()
	thread.start(rig.sampler.get_vertices)
	assert_equal(thread.wait_to_finish(), PackedVector3Array())
	assert_posed(rig, "on the main thread afterwards")


func test_a_sub_thread_process_group() -> void:
	var rig := add_rig()
	expect_logged("does nothing in a sub-thread process group")
	rig.sampler.process_thread_group = Node.PROCESS_THREAD_GROUP_SUB_THREAD
	await simulate_ticks(5)
	assert_posed(rig, "on the main thread")
