extends "skin_case.gd"
## The sampler against the definition of skinning.


func test_shuffled_and_named_binds_with_four_and_eight_weights() -> void:
	for width in [4, 8]:
		var rig := add_rig(width)
		assert_posed(rig, "with %d weights" % width)
		rig.instance.skin = rig.make_skin(true)
		# A name comes before an index.
		rig.instance.skin.set_bind_bone(0, rig.bones[1])
		rig.bend()
		await rig.sampler.pose_updated
		assert_posed(rig, "with %d weights and named binds" % width)


func test_a_mesh_with_no_skin_is_bound_at_the_rest_pose() -> void:
	var rig := Rig.new(10, false)
	rig.instance.skin = null
	rig.add_tube()
	add_child(rig)
	rig.bend()
	assert_posed(rig)


func test_the_mesh_instances_transform_counts_and_scale_and_mirroring_too() -> void:
	var rig := add_rig()
	rig.instance.reparent(rig)
	rig.instance.skeleton = rig.instance.get_path_to(rig.skeleton)
	rig.skeleton.transform = Transform3D(Basis.from_scale(Vector3.ONE * 0.01), Vector3(9, 9, 9))
	rig.position = Vector3(100, 20, -50)
	rig.rotation = Vector3(0.3, 1.0, -0.7)
	for scale in [Vector3.ONE * 0.01, Vector3(2, 0.5, 1), Vector3(-1, 1, 1)]:
		rig.instance.scale = scale
		assert_posed(rig, "at scale %s" % scale)


func test_surfaces_of_every_kind_follow_each_other() -> void:
	var rig := add_rig()
	rig.add_tube(8)
	rig.add_tube(0)
	rig.add_tube(4, 12, 0, Mesh.PRIMITIVE_LINES)
	rig.add_tube(8, 12, 0, Mesh.PRIMITIVE_POINTS)
	assert_posed(rig)
	assert_equal(rig.sampler.get_vertex_count(), 600)
	assert_equal(rig.sampler.get_surface_offset(2), 240)
	var indices := rig.sampler.get_triangle_indices()
	assert_equal(indices.size(), 3 * 660, "the corners of three tubes")
	assert_equal(indices[660], 120 + rig.surfaces[1][Mesh.ARRAY_INDEX][0])


func test_a_compressed_surface_is_unpacked() -> void:
	var rig := add_rig()
	rig.add_tube(0, 12, Mesh.ARRAY_FLAG_COMPRESS_ATTRIBUTES)
	var format: int = rig.instance.mesh.surface_get_format(1)
	assert_true(format & Mesh.ARRAY_FLAG_COMPRESS_ATTRIBUTES != 0, "it is compressed")
	assert_less(Rig.gap(rig.sampler.get_vertices(), rig.expected_vertices()), TOLERANCE_M)


func test_a_surface_with_no_normals_gets_those_of_its_triangles() -> void:
	var rig := add_rig()
	var arrays := BoxMesh.new().get_mesh_arrays()
	var normals: PackedVector3Array = arrays[Mesh.ARRAY_NORMAL]
	arrays[Mesh.ARRAY_NORMAL] = null
	arrays[Mesh.ARRAY_TANGENT] = null
	rig.instance.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	assert_less(Rig.gap(rig.sampler.get_normals().slice(120), normals), NORMAL_TOLERANCE)


func test_blend_shapes_of_both_modes_come_before_the_bones() -> void:
	for mode in [Mesh.BLEND_SHAPE_MODE_NORMALIZED, Mesh.BLEND_SHAPE_MODE_RELATIVE]:
		var rig := _add_shaped_rig(mode, [4, 0, 8])
		rig.bend()
		for weights in [[0.7, -0.4], [0.0, 1.0], [0.0, 0.0]]:
			rig.instance.set_blend_shape_value(0, weights[0])
			rig.instance.set_blend_shape_value(1, weights[1])
			assert_posed(rig, "in mode %d at %s" % [mode, weights])


func test_blend_shapes_alone_need_no_skeleton() -> void:
	var rig := _add_shaped_rig(Mesh.BLEND_SHAPE_MODE_NORMALIZED, [0])
	rig.instance.skeleton = ^""
	rig.instance.set_blend_shape_value(1, 0.8)
	assert_posed(rig)


func test_a_mesh_that_has_been_through_gltf_keeps_its_pose() -> void:
	for width in [4, 8]:
		var rig := _add_shaped_rig(Mesh.BLEND_SHAPE_MODE_NORMALIZED, [width, width])
		var scene := through_gltf(rig)
		add_child(scene)
		var sampler := add_sampler_in(scene)
		var skeleton: Skeleton3D = sampler.mesh_instance.get_node(sampler.mesh_instance.skeleton)
		rig.bend()
		for bone in rig.poses.size():
			skeleton.set_bone_pose(skeleton.find_bone("Bone%d" % bone), rig.poses[bone])
		for instance in [rig.instance, sampler.mesh_instance]:
			instance.set_blend_shape_value(0, 0.6)
		assert_less(Rig.gap(sampler.get_vertices(), rig.expected_vertices()), TOLERANCE_M)


func test_samples_follow_a_modifier_and_its_influence_in_the_same_frame() -> void:
	var rig := add_rig()
	var push := Push.new()
	rig.skeleton.add_child(push)
	var unmodified := rig.poses[Push.BONE]
	for influence in [1.0, 0.25, 0.6]:
		push.influence = influence
		await rig.sampler.pose_updated
		rig.poses[Push.BONE] = unmodified.translated(push.offset * influence)
		assert_posed(rig, "at influence %s" % influence)
	await get_tree().physics_frame
	assert_posed(rig, "in the next tick")
	push.active = false
	await rig.sampler.pose_updated
	rig.poses[Push.BONE] = unmodified
	assert_posed(rig, "with the modifier off")


func test_samples_follow_a_ragdoll() -> void:
	var rig := add_rig()
	rig.poses[0] = Transform3D()
	rig.skeleton.reset_bone_pose(0)
	var ragdoll := PhysicalBoneSimulator3D.new()
	var bone := PhysicalBone3D.new()
	var collider := CollisionShape3D.new()
	collider.shape = SphereShape3D.new()
	bone.add_child(collider)
	bone.set("bone_name", "Bone0")
	rig.skeleton.add_child(ragdoll)
	ragdoll.add_child(bone)
	await simulate_ticks(2)
	ragdoll.physical_bones_start_simulation()
	await simulate_seconds(0.5)
	await rig.sampler.pose_updated
	assert_less(bone.global_position.y, -1.0, "the height that it has fallen to")
	var fall := Transform3D(Basis(), bone.global_position)
	assert_less(Rig.gap(rig.sampler.get_vertices(), fall * rig.expected_vertices()), 0.001)


func test_the_signal_comes_after_animations_and_tweens() -> void:
	var rig := add_rig()
	var animation := Animation.new()
	var track := animation.add_track(Animation.TYPE_POSITION_3D)
	animation.track_set_path(track, "Skeleton3D:Bone0")
	animation.position_track_insert_key(track, 0.0, Vector3.ZERO)
	animation.position_track_insert_key(track, 1.0, Vector3(6, 0, 0))
	var player := AnimationPlayer.new()
	player.add_animation_library("", AnimationLibrary.new())
	player.get_animation_library("").add_animation("slide", animation)
	rig.add_child(player)
	player.play("slide")
	create_tween().tween_property(rig, "position:z", 6.0, 1.0)
	await simulate_ticks(10)
	await rig.sampler.pose_updated
	var vertices := rig.sampler.get_vertices()
	await get_tree().physics_frame
	rig.poses[0].origin = Vector3(6.0 * player.current_animation_position, 0, 0)
	assert_greater(minf(rig.poses[0].origin.x, rig.position.z), 0.5, "how far both have gone")
	assert_less(Rig.gap(vertices, rig.expected_vertices()), TOLERANCE_M)


func test_a_hidden_mesh_is_still_followed() -> void:
	var rig := add_rig()
	rig.hide()
	var push := Push.new()
	rig.skeleton.add_child(push)
	rig.position.x = 3.0
	await rig.sampler.pose_updated
	rig.poses[Push.BONE].origin += push.offset
	assert_posed(rig)


func test_a_swapped_or_edited_mesh_is_noticed_at_once() -> void:
	var rig := add_rig()
	assert_posed(rig)
	rig.add_tube(8)
	assert_posed(rig, "with a new surface")
	for is_swapped in [false, true]:
		if is_swapped:
			rig.instance.mesh = ArrayMesh.new()
		rig.instance.mesh.clear_surfaces()
		rig.surfaces.clear()
		rig.add_tube(4, 5)
		rig.add_tube(4, 7)
		assert_posed(rig, "swapped" if is_swapped else "rebuilt")


func test_a_swapped_or_edited_skin_or_skeleton_is_noticed_at_once() -> void:
	var rig := add_rig()
	assert_posed(rig)
	rig.bones.reverse()
	var reversed := rig.make_skin()
	for bind in rig.bones.size():
		rig.instance.skin.set_bind_bone(bind, reversed.get_bind_bone(bind))
		rig.instance.skin.set_bind_pose(bind, reversed.get_bind_pose(bind))
	assert_posed(rig, "with an edited skin")
	rig.bones.reverse()
	rig.instance.skin = rig.make_skin(true)
	assert_posed(rig, "with another skin")
	var other := add_rig()
	other.bend(0.5)
	rig.instance.skeleton = other.skeleton.get_path()
	rig.poses = other.poses
	assert_posed(rig, "on another skeleton")


func test_the_mesh_is_read_once_however_often_it_is_sampled() -> void:
	var rig := add_rig()
	var mesh := CountingMesh.new()
	mesh.inner = rig.instance.mesh
	rig.instance.mesh = mesh
	rig.sampler.get_vertices()
	assert_equal(mesh.read_count, 1)
	for frame in 5:
		rig.bend()
		await rig.sampler.pose_updated
		assert_posed(rig)
		rig.sampler.get_random_points(10)
	assert_equal(mesh.read_count, 1)
	mesh.emit_changed()
	rig.sampler.get_bounds()
	assert_equal(mesh.read_count, 2, "the reads after an edit")


func test_a_subset_comes_in_the_order_asked() -> void:
	var rig := add_rig()
	rig.add_tube(8)
	var indices := [239, 0, 17, 17]
	var vertices := rig.expected_vertices()
	var normals := rig.expected_normals()
	var expected := indices.map(func(index): return vertices[index])
	assert_less(Rig.gap(rig.sampler.get_vertices_at(indices), expected), TOLERANCE_M)
	expected = indices.map(func(index): return normals[index])
	assert_less(Rig.gap(rig.sampler.get_normals_at(indices), expected), NORMAL_TOLERANCE)
	assert_equal(rig.sampler.get_vertices_at([]), PackedVector3Array())


func test_the_bounds_are_those_of_the_pose() -> void:
	var rig := add_rig()
	rig.transform = Transform3D(Basis.from_euler(Vector3.ONE), Vector3(5, 6, 7))
	var vertices := rig.expected_vertices()
	var expected := AABB(vertices[0], Vector3.ZERO)
	for vertex in vertices:
		expected = expected.expand(vertex)
	assert_near(rig.sampler.get_bounds().position, expected.position, TOLERANCE_M)
	assert_near(rig.sampler.get_bounds().end, expected.end, TOLERANCE_M)


func test_random_points_cover_the_shaped_surface_by_area_with_its_normals() -> void:
	var rig := Rig.new()
	var quad := QuadMesh.new().get_mesh_arrays()
	rig.instance.mesh.add_blend_shape("Grow")
	for size_m in [1.0, 3.0]:
		var shape := quad.duplicate()
		shape[Mesh.ARRAY_TEX_UV] = null
		shape[Mesh.ARRAY_INDEX] = null
		var growth := Transform3D(Basis().scaled(Vector3.ONE * size_m), Vector3.BACK * size_m)
		shape[Mesh.ARRAY_VERTEX] = growth * quad[Mesh.ARRAY_VERTEX]
		rig.instance.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, quad, [shape])
	add_child(rig)
	rig.instance.set_blend_shape_value(0, 1.0)
	rig.rotation.y = PI / 2.0
	var points := rig.sampler.get_random_points(10000)
	var on_large := Array(points.positions).filter(func(at): return absf(at.x - 3.0) < 0.001)
	var on_small := Array(points.positions).filter(func(at): return absf(at.x - 1.0) < 0.001)
	assert_equal(on_large.size() + on_small.size(), 10000)
	assert_near(on_large.size(), 9000, 120, "the points on nine tenths of the area")
	var expected := range(10000).map(func(_index): return Vector3.RIGHT)
	assert_less(Rig.gap(points.normals, expected), NORMAL_TOLERANCE)
	var chosen: Array = Array(rig.sampler.get_random_points(100, 0).positions)
	assert_equal(chosen.filter(func(at): return at.x < 2.0).size(), 100, "those of one surface")


func test_a_seed_repeats_its_points() -> void:
	var sampler := add_rig().sampler
	sampler.seed = 5
	var first := sampler.get_random_points(8)
	assert_false(sampler.get_random_points(8) == first, "the next points are the same")
	sampler.seed = 5
	assert_equal(sampler.get_random_points(8), first)


func test_it_takes_its_parent_and_works_outside_the_tree() -> void:
	var rig := add_rig()
	rig.sampler.mesh_instance = null
	rig.sampler.reparent(rig.instance)
	assert_posed(rig, "as a child")
	rig.instance.remove_child(rig.sampler)
	rig.sampler.mesh_instance = rig.instance
	assert_posed(rig, "outside the tree")
	rig.sampler.free()


func _add_shaped_rig(mode: Mesh.BlendShapeMode, widths: Array) -> Rig:
	var rig := Rig.new()
	rig.instance.mesh.blend_shape_mode = mode
	rig.instance.mesh.add_blend_shape("Lean")
	rig.instance.mesh.add_blend_shape("Sway")
	for width in widths:
		rig.add_tube(width)
	add_child(rig)
	return rig


class CountingMesh:
	extends Mesh

	var inner: ArrayMesh
	var read_count := 0

	func _get_rid() -> RID:
		return inner.get_rid()

	func _get_surface_count() -> int:
		return 1

	func _get_blend_shape_count() -> int:
		return 0

	func _get_aabb() -> AABB:
		return inner.get_aabb()

	func _surface_get_arrays(index: int) -> Array:
		read_count += 1
		return inner.surface_get_arrays(index)

	func _surface_get_blend_shape_arrays(_index: int) -> Array[Array]:
		return []


func test_a_sampler_made_in_a_pause_sees_a_modifier() -> void:
	var rig := add_rig()
	var push := Push.new()
	rig.skeleton.add_child(push)
	rig.poses[Push.BONE] = rig.poses[Push.BONE].translated(push.offset)
	await simulate_ticks(3)
	get_tree().paused = true
	await simulate_ticks(2)
	rig.sampler = SkinnedMeshSampler.new()
	rig.instance.add_child(rig.sampler)
	await simulate_ticks(2)
	assert_posed(rig, "in a pause")
	get_tree().paused = false
