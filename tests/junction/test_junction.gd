extends "junction_case.gd"
## Setting a junction up, editing its roads, and asking the way.


func test_it_takes_the_roads_near_it_and_leaves_them_whole_when_it_goes() -> void:
	var roads := add_level_t()
	var flyover := add_preset("highway", [Vector3(-60, 7, -60), Vector3(60, 7, 60)])
	var whole := roads.map(corners_of)
	var junction := add_junction({position = Vector3(5, 1, -4)})
	await settle()
	assert_equal(range(3).map(junction.get_arm_road).count(roads[0]), 2, "the through road's arms")
	assert_equal(junction.get_arm_count(), 3)
	assert_equal(holder_at(Vector3.ZERO), junction)
	assert_equal(holder_at(Vector3.UP * 7), flyover)
	assert_equal(roads[0].get_path_length(), 160.0, "the through road's length")
	junction.free()
	await settle()
	assert_equal(roads.map(corners_of), whole, "the roads' meshes")


func test_its_collider_is_what_is_drawn_with_its_roads_surfaces() -> void:
	var roads := add_level_t()
	roads[0].surface = &"dirt"
	roads[0].collision_layer = 5
	var junction := add_junction()
	await settle()
	var solid := PackedVector3Array()
	for body: StaticBody3D in junction.find_children("*", "StaticBody3D", false, false):
		solid.append_array(body.global_transform * body.shape_owner_get_shape(0, 0).get_faces())
	var drawn := PackedVector3Array()
	for piece: MeshInstance3D in junction.find_children("*", "MeshInstance3D", false, false):
		for surface in piece.mesh.get_surface_count() if piece.material_override == null else 0:
			var arrays := piece.mesh.surface_get_arrays(surface)
			for index: int in arrays[Mesh.ARRAY_INDEX]:
				drawn.append(piece.global_transform * arrays[Mesh.ARRAY_VERTEX][index])
	solid.sort()
	drawn.sort()
	assert_true(drawn.size() > 1000 and solid == drawn, "the same corners")
	assert_equal(surface_at(Vector3.ZERO), &"dirt")
	assert_equal(surface_at(Vector3(-3.8, 0, 0)), &"gravel", "the far shoulder")
	assert_equal(cast_down(Vector3.ZERO).collider.collision_layer, 5)
	junction.surface = &"ice"
	await settle()
	assert_equal(surface_at(Vector3.ZERO), &"ice")
	roads[0].collision_enabled = false
	await settle()
	assert_equal(holder_at(Vector3.ZERO), null)


func test_it_follows_edits_and_moves_of_its_roads_within_the_frame() -> void:
	var roads := add_level_t()
	var junction := add_junction({roads = roads})
	await settle()
	roads[1].position.z = 45.0
	await settle()
	assert_equal(holder_at(Vector3(0, 0, 45)), junction)
	assert_equal(holder_at(Vector3.ZERO), roads[0])
	roads[0].get_child(1).position = Vector3(6, 1, 120)
	roads[1].get_child(1).scale.x = 10.0
	await get_tree().process_frame
	assert_less(worst_step_m(junction), 0.001, "the worst step")


func test_generate_builds_it_and_the_gaps_at_once() -> void:
	add_level_t()
	var junction := add_junction({corner_radius = 10.0})
	junction.generate()
	assert_less(worst_step_m(junction), 0.001, "the worst step")
	assert_near(junction.get_arm_global_pose(0).origin.length(), 3.5 + 10.0, 0.06, "the setback")


func test_a_road_that_comes_later_is_taken_in() -> void:
	add_level_t()
	var junction := add_junction()
	await settle()
	var late := add_preset("street", [Vector3(-60, 0, 200), Vector3(-9, 0, 200)])
	await settle()
	assert_equal(junction.get_arm_count(), 3)
	late.position.z = -200.0
	await settle()
	assert_equal(junction.get_arm_count(), 4)
	assert_less(worst_step_m(junction), 0.001, "the worst step")


func test_a_saved_scene_holds_no_mesh_and_builds_the_same() -> void:
	var root := Node3D.new()
	add_child(root)
	var places := [Vector3(0, 0, -40), Vector3(0, 0, 0)]
	for index in 2:
		var shape := {length = 80.0, width = 8.0, end_width = 8.0, position = places[index]}
		add_road(shape.merged({name = "Road%d" % index, rotation = Vector3.UP * index}), root)
	var outline := add_junction({roads = root.get_children()}, root).get_outline()
	await settle()
	var copy := reloaded(root, "user://junction.tscn")
	assert_less(FileAccess.get_file_as_string("user://junction.tscn").length(), 900, "its size")
	root.free()
	add_child(copy)
	await settle()
	assert_less(largest_gap(copy.get_child(2).get_outline(), outline), 1e-4)
	assert_less(worst_step_m(copy.get_child(2)), 0.001, "the worst step")


func test_create_junctions_adds_one_at_each_meeting_once() -> void:
	var major := add_preset("country_road", [Vector3(0, 0, -200), Vector3(0, 0, 200)])
	add_preset("street", [Vector3(-80, 0, -100), Vector3(80, 0, -90)])
	add_preset("street", [Vector3(80, 0, 100), Vector3(4, 0, 100)])
	add_preset("street", [Vector3(-80, 8, 0), Vector3(80, 8, 0)])
	add_preset("street", [Vector3(0, 0, 200), Vector3(0, 0, 300)])
	var made := major.create_junctions()
	assert_equal(made.map(func(junction) -> int: return junction.get_arm_count()), [4, 3])
	assert_equal(major.create_junctions().size(), 0, "those made the second time")
	var late := add_preset("street", [Vector3(-80, 0, 100), Vector3(0, 0, 100)])
	assert_equal(late.create_junctions().size(), 0, "those made where there is one")
	assert_equal(made[1].get_arm_count(), 4)
	var copy := major.clone()
	assert_equal(copy.find_children("Junction*", "", false, false), [], "those of a clone")
	copy.free()
	var lasso := [[0, -80], [0, 0], [0, 40], [40, 80], [80, 40], [40, 0], [0, 0]]
	var places := lasso.map(func(at: Array) -> Vector3: return Vector3(500 + at[0], 0, at[1]))
	assert_equal(add_preset("street", places).create_junctions().size(), 1, "those of a loop")


func test_a_driver_is_told_the_next_junction_and_the_way_across() -> void:
	var roads := add_level_t()
	var junction := add_junction()
	await settle()
	var ahead := roads[1].get_next_junction(10.0)
	assert_equal(ahead.junction, junction)
	assert_near(ahead.ahead, 70.0 - 3.25 - 6.0, 0.06, "the metres to the mouth")
	assert_equal(junction.get_arm_road(ahead.arm), roads[1])
	assert_true(junction.is_arm_reversed(ahead.arm) and not junction.has_arm_priority(ahead.arm))
	assert_true(roads[1].get_next_junction(10.0, true).is_empty(), "nothing the other way")
	assert_true(roads[0].get_next_junction(100.0).is_empty(), "nothing once past it")
	var out: int = roads[0].get_next_junction(100.0, true).arm
	var way := junction.get_crossing(ahead.arm, out)
	# Heading -X, the right lane is at -Z. Heading +Z, it is at -X.
	assert_near(way[0], Vector3(9.25, 0.05, -1.75), 0.06, "where it starts")
	assert_near(way[-1], Vector3(-1.625, 0.045, 9.5), 0.06, "where it ends")
	assert_near(junction.get_crossing(ahead.arm, out, 1, 1)[-1].x, 1.625, 0.01, "the left lane")
	for point in way:
		assert_near(ground_at(point), point, 0.001, "the surface")
	expect_logged("`to_arm` is 3")
	assert_true(junction.get_crossing(0, 3).is_empty())
	expect_logged("`from_lane` is 2")
	assert_true(junction.get_crossing(0, 1, 2).is_empty())
	expect_logged("`arm` is -1")
	assert_equal(junction.get_arm_road(-1), null)


func test_too_few_arms_warn_once_and_leave_the_road_whole() -> void:
	var roads := add_level_t()
	var junction := add_junction()
	await settle()
	expect_logged("It needs three or more arms, and has 2")
	roads[1].free()
	await settle()
	roads[0].thickness = 0.7
	await settle()
	assert_equal(holder_at(Vector3.ZERO), roads[0])
	assert_contains(junction.get_setup_warnings()[0], "Move it to where roads meet")


func test_a_freed_road_in_the_list_warns_and_the_rest_stay_joined() -> void:
	var roads := add_level_t()
	roads.append(add_preset("street", [Vector3(-80, 0, 0), Vector3.ZERO]))
	var junction := add_junction({roads = roads})
	await settle()
	expect_logged("Entry 2 of `roads` is empty, was freed")
	roads[2].free()
	await settle()
	assert_equal(junction.get_arm_count(), 3)
	assert_less(worst_step_m(junction), 0.001, "the worst step")


func test_a_road_that_leaves_the_tree_and_returns_is_joined_again() -> void:
	var roads := add_level_t()
	var junction := add_junction()
	await settle()
	expect_logged("It needs three or more arms")
	remove_child(roads[1])
	await settle()
	add_child(roads[1])
	remove_child(junction)
	add_child(junction)
	await settle()
	assert_less(worst_step_m(junction), 0.001, "the worst step")


func test_overlapping_arms_and_junctions_warn() -> void:
	var roads := add_level_t()
	roads[1].get_child(0).position = Vector3(8, 0, 80)
	expect_logged("overlap. Turn them to leave 15° or more apart")
	var junction := add_junction({name = "First"})
	await settle()
	assert_equal(junction.get_arm_count(), 0)
	roads[1].get_child(0).position = Vector3(80, 0, 0)
	expect_logged('It overlaps the junction "First"')
	expect_logged('It overlaps the junction "Second"')
	var second := add_junction({name = "Second"})
	await settle()
	second.free()
	await settle()
	assert_equal(junction.get_setup_warnings().size(), 0)


func test_roads_that_cannot_be_joined_are_named() -> void:
	var roads := add_level_t()
	var junction := add_junction({roads = roads})
	for case: Array in [
		["scale", Vector3(2, 1, 1), Vector3.ONE, "a scale of 1"],
		["algorithm", RoadGenerator.ALGORITHM_CORNER, 0, "Set its `algorithm`"],
		["position", Vector3(40, 0, 0), Vector3.ZERO, "does not meet the other roads"],
		["rotation", Vector3(1, 0, 0), Vector3.ZERO, "by over 45°"],
	]:
		expect_logged(case[3])
		roads[1].set(case[0], case[1])
		await settle()
		assert_contains(junction.get_setup_warnings()[0], '"Street"')
		roads[1].set(case[0], case[2])
		assert_equal(junction.get_arm_count(), 3, "the arms once it is cured")


func test_nan_is_refused() -> void:
	add_level_t()
	var junction := add_junction()
	for property: String in ["reach", "corner_radius"]:
		expect_logged("`%s` is NaN" % property)
		junction.set(property, NAN)
	assert_equal(junction.get_arm_count(), 3)
	await settle()
	expect_logged("Its position is not finite")
	junction.position.x = NAN
	await settle()
	assert_equal(junction.get_arm_count(), 0)


func test_a_handler_that_edits_it_after_each_build_does_not_hang_the_frame() -> void:
	add_level_t()
	var junction := add_junction()
	junction.generated.connect(func() -> void: junction.corner_radius += 0.01)
	await settle()
	assert_true(junction.corner_radius > 6.01 and junction.corner_radius < 6.3, "a few rounds")


func test_a_handler_may_free_it_while_generate_builds_its_roads() -> void:
	var roads := add_level_t()
	await settle()
	var junction := add_junction()
	roads[0].child_order_changed.connect(func(): junction.free(), CONNECT_ONE_SHOT)
	junction.generate()
	assert_false(is_instance_valid(junction), "it was freed")
	await settle()
	assert_equal(holder_at(Vector3(-1, 0, 0.3)), roads[0], "the road is whole again")


func test_it_goes_on_following_its_roads_when_their_viewport_gets_another_world() -> void:
	var viewport := SubViewport.new()
	add_child(viewport)
	var roads := add_level_t(viewport)
	var junction := add_junction({}, viewport)
	await settle()
	var triangles := corners_of(roads[0]).size()
	viewport.own_world_3d = true
	await settle()
	assert_equal(junction.get_arm_count(), 3, "the arms in the new world")
	assert_equal(corners_of(roads[0]).size(), triangles, "the major road, with its gap")
	roads[1].free()
	expect_logged("It needs three or more arms")
	await settle()
	assert_equal(junction.get_arm_count(), 0, "the arms without the minor road")
