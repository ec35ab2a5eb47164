extends "road_case.gd"
## Clone, Create Way Points and Save Mesh.

const BENT := {
	length = 40.0,
	bend_degrees = Vector3(0, 70, 15),
	end_height = 3.0,
	segments = 12,
	width = 4.0,
	end_width = 7.0,
	end_concave = 0.2,
}


func test_a_quarter_turn_and_three_clones_make_a_ring() -> void:
	var first := add_road({bend_degrees = Vector3(0, 90, 0), segments = 12})
	add_child(Node.new())
	var last := first.clone().clone().clone()
	assert_equal(last.get_index(), 3, "the last clone's place among its siblings")
	var end := last.transform * last.get_end_pose()
	for corner: Vector3 in [Vector3(-0.5, 0, 0), Vector3(0.5, 0, 0), Vector3(0.5, -1, 0)]:
		assert_near(end * corner, corner, 1e-5, "a corner of the last ring")


func test_a_clone_starts_at_the_end_width_hollow_radius_and_v() -> void:
	var road := add_road(BENT.merged({position = Vector3(1, 2, 3), rotation = Vector3(0, 1, 0)}))
	var clone := road.clone()
	assert_equal([clone.width, clone.end_width, clone.concave], [7.0, 7.0, 0.2])
	assert_near(arrays_of(clone)[0][Mesh.ARRAY_TEX_UV][0].y, 40.0, 1e-4, "the first V")
	var start: Vector3 = clone.transform * arrays_of(clone)[0][Mesh.ARRAY_VERTEX][0]
	assert_less(largest_gap([start], corners_of(road)), 1e-5, "the gap at the edge")
	var tube := add_road({algorithm = RoadGenerator.ALGORITHM_TUBE, end_radius = 2.0})
	assert_equal(tube.clone().radius, 2.0, "the radius")
	var corner := add_road({algorithm = RoadGenerator.ALGORITHM_CORNER, size = 8.0})
	assert_near(corner.clone().position, Vector3(4, 0, 4), 1e-5, "the next corner")


func test_a_clone_of_way_points_continues_from_the_last_with_points_of_its_own() -> void:
	for is_parent in [true, false]:
		var road := new_road({use_curve = true, segments = 4})
		var holder: Node = road if is_parent else self
		road.way_points = [
			add_way_point(holder, Vector3(5, 0, 0)), add_way_point(holder, Vector3(25, 0, 20), 90.0)
		]
		road.way_points[1].scale.x = 5.0
		add_child(road)
		var clone := road.clone()
		assert_near(clone.get_global_pose_at(0.0).origin, Vector3(25, 0, 20), 1e-4, "its start")
		assert_near(clone.get_global_pose_at(99.0).origin, Vector3(45, 0, 0), 1e-4, "its end")
		assert_near(clone.get_width_at(0.0), 5.0, 1e-5, "its first width")
		assert_near(road.get_width_at(0.0), 8.0, 1e-5, "the original's")
		assert_equal(clone.get_active_way_points(), clone.get_children(), "its way points")


func test_a_road_with_no_parent_cannot_be_cloned() -> void:
	var road := new_road()
	expect_logged("put the road under another node")
	assert_equal(road.clone(), null)
	road.free()


func test_creating_way_points_moves_no_vertex() -> void:
	var tube := {algorithm = RoadGenerator.ALGORITHM_TUBE, end_radius = 1.0, rotation_segments = 4}
	for properties: Dictionary in [BENT, tube.merged(BENT)]:
		var road := add_road(properties)
		var before := _vertices_of(road)
		var triangles := corners_of(road).size()
		road.create_way_points()
		road.generate()
		assert_equal([road.get_active_way_points().size(), road.segments], [13, 1])
		assert_equal(corners_of(road).size(), triangles, "the corners")
		assert_less(largest_gap(_vertices_of(road), before), 1e-5, "the furthest move")
		expect_logged('%s": it already follows way points' % road.name)
		road.create_way_points()
	await simulate_ticks(1)


func test_creating_way_points_ignores_those_that_were_not_in_use() -> void:
	var road := add_road()
	add_way_point(road, Vector3(99, 0, 0))
	road.create_way_points()
	assert_equal(road.get_active_way_points().size(), 2)
	assert_near(road.get_path_length(), 4.0, 1e-6)


func test_new_nodes_are_saved_with_the_scene() -> void:
	var level := Node3D.new()
	add_child(level)
	var road := add_road(BENT, level)
	road.owner = level
	road.create_way_points()
	var clone := road.clone()
	assert_equal(
		[clone.owner, clone.get_child(12).owner, road.get_child(0).owner], [level, level, level]
	)


func test_a_saved_mesh_is_the_whole_road_with_its_materials() -> void:
	var road := add_road({length = 2000.0, segments = 8, material = StandardMaterial3D.new()})
	road.material.albedo_color = Color.RED
	for path: String in ["user://road.res", "user://road.tres"]:
		assert_equal(road.save_mesh(path), OK)
		var mesh: ArrayMesh = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
		assert_near(mesh.get_aabb().size, Vector3(1, 1, 2000), 1e-3, "its size")
		assert_equal(mesh.get_faces().size(), corners_of(road).size(), "its corners")
		assert_equal(mesh.surface_get_material(0).albedo_color, Color.RED, "the top's colour")
		assert_true(mesh.surface_get_material(1) is ShaderMaterial, "the sides have a material")
	expect_logged("must end in .res")
	assert_equal(road.save_mesh("user://road.obj"), ERR_FILE_UNRECOGNIZED)


func _vertices_of(road: RoadGenerator) -> PackedVector3Array:
	var unique := {}
	for corner in corners_of(road):
		unique[corner] = true
	return PackedVector3Array(unique.keys())
