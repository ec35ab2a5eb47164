# run-with: rendered-editor
# timeout-s: 600
@tool
extends "editor_case.gd"

const CLEARANCE := Vector3(0, 0.05, 0)


func test_clone_adds_the_next_road_and_selects_it() -> void:
	await open_level()
	var road := add_road()
	add(Node3D.new())
	await select(road)
	await one_step(click_button.bind("Clone"))
	assert_equal(level.get_child(1).position, Vector3(0, 0, 20))
	await select(level.get_child(1))
	await click_button("Clone")
	assert_equal(selected(), [level.get_child(2)])
	assert_equal(level.get_child(2).position, Vector3(0, 0, 40))


func test_way_points_are_created_and_cloned_and_survive_a_reload() -> void:
	await open_level()
	var road := add_road({"segments": 4, "bend_degrees": Vector3(0, 60, 0)})
	await select(road)
	await one_step(click_button.bind("Create Way Points"))
	assert_equal(road.get_active_way_points().size(), 5)
	await one_step(click_button.bind("Clone"))
	var skeleton: Array = level.get_child(1).get_skeleton()
	EditorInterface.save_scene_as(level.scene_file_path, false)
	EditorInterface.reload_scene_from_path(level.scene_file_path)
	await frames(4)
	var clone: RoadGenerator = EditorInterface.get_edited_scene_root().get_child(1)
	assert_equal(clone.get_active_way_points().size(), 5)
	assert_equal(clone.get_skeleton(), skeleton)


func test_draping_is_one_step_and_the_ground_follows_its_undo() -> void:
	await open_level()
	var terrain := add(QuadTreeTerrain.new(), {"debug_paused": true})
	var road := add_road({"length": 200.0, "segments": 8, "terrain": terrain})
	await select(road)
	await one_step(click_button.bind("Drape on Terrain"))
	assert_equal(road.get_active_way_points().size(), 9, "the way points that it made")
	var point: Node3D = road.get_child(4)
	var draped_m := point.position.y
	point.position.y += 6.0
	await frames(2)
	await one_step(click_button.bind("Drape on Terrain"))
	assert_near(terrain.get_height(0.0, 100.0), draped_m - 0.1, 0.2, "the ground when draped")
	await undo()
	assert_near(terrain.get_height(0.0, 100.0), draped_m + 5.9, 1.5, "the ground after an undo")


func test_generate_and_save_mesh_leave_the_scene_alone() -> void:
	await open_level()
	var road := add_road()
	await select(road)
	var builds := []
	road.generated.connect(builds.append.bind(true))
	await click_button("Generate")
	assert_equal(builds.size(), 1, "the number of builds")
	await _choose_file("Save Mesh…", "Save Road Mesh", "res://saved_road.res")
	assert_near(load("res://saved_road.res").get_aabb().size, Vector3(6, 1, 20), 1e-4)
	DirAccess.remove_absolute("res://saved_road.res")
	assert_equal(step_count(), 0)


func test_an_import_is_one_step_and_a_failed_one_is_none() -> void:
	await open_level()
	var road := add_road({"segments": 3})
	await select(road)
	await click_button("Create Way Points")
	var old_points := road.get_children()
	add(Marker3D.new(), {}, old_points[1])
	await one_step(_import.bind("x,y,width\n0,0,8\n30,0,8\n70,0,9\n"))
	assert_near(road.get_path_length(), 70.0, 1e-4)
	await undo()
	assert_equal(road.get_children(), old_points)
	assert_near(road.get_path_length(), 20.0, 1e-4)

	var before := saved()
	expect_logged("line 3")
	await _import("x,y\n0,0\n5,five\n")
	assert_equal(saved(), before)
	await undo()
	assert_equal(road.get_child_count(), 0, "way points left once the step before is undone")


func test_a_path_is_imported_where_it_lies() -> void:
	await open_level()
	var road := add_road({"position": Vector3(5, 0, 0)})
	var path := add(Path3D.new(), {"position": Vector3(0, 2, 9), "curve": Curve3D.new()})
	path.curve.add_point(Vector3.ZERO)
	path.curve.add_point(Vector3(15, 0, 0))
	await select(road)
	var choose := func() -> void:
		await click_button("Import Path3D…")
		var dialog := get_window().get_last_exclusive_window()
		dialog.hide()
		dialog.emit_signal("selected", path.get_path())
		await frames(3)
	await one_step(choose)
	assert_near(road.to_global(road.get_end_pose().origin), Vector3(15, 2, 9), 1e-4)


func test_clicks_draw_a_road_over_colliders_and_empty_space() -> void:
	await open_level()
	var box := BoxShape3D.new()
	box.size = Vector3(8, 4, 8)
	add(
		CollisionShape3D.new(),
		{"shape": box},
		add(StaticBody3D.new(), {"position": Vector3(9, 0, 12)})
	)
	var road := add_road({"length": 4.0})
	await look_at_place(Vector3(0, 0, 12), 35.0)
	await select(road)
	await click_button("Add Way Points")
	for place in [Vector3(0, 0, 2), Vector3(9, 2, 12)]:
		await one_step(click.bind(place))
	await click(Vector3(0, 2.05, 24))
	var expected := [Vector3(0, 0, 2), Vector3(9, 2, 12) + CLEARANCE, Vector3(0, 2.05, 24)]
	_assert_way_points(road, expected)
	assert_near(road.get_child(2).scale.x, 6.0, 1e-4, "the width")
	assert_greater(road.get_skeleton().size(), 20, "the sections of a curved road")

	await select(road.get_child(0))
	await one_step(click.bind(Vector3(-8, 0, 0)))
	await select(road.get_child(1))
	await one_step(click.bind(Vector3(0, 0, 9)))
	expected.insert(0, Vector3(-8, 0, 0))
	expected.insert(2, Vector3(0, 0, 9))
	_assert_way_points(road, expected)

	await press_key(KEY_ESCAPE)
	await click(Vector3(-9, 0, 15))
	assert_equal(road.get_child_count(), 5, "the way points after Esc and a click")


func test_clicks_join_two_roads_and_extend_a_list() -> void:
	await open_level()
	var first := add_road({"length": 6.0, "end_width": 4.0})
	var second := add_road({"position": Vector3(8, 1, 20), "rotation": Vector3(0, 1, 0)})
	var link := add_road({"position": Vector3(-9, 0, 3), "length": 1.0})
	await look_at_place(Vector3(0, 0, 12), 30.0)
	await select(link)
	await click_button("Add Way Points")
	await click(Vector3(0.2, 0, 6))
	link.auto_collect = false
	var listed := link.way_points.duplicate()
	listed.assign(link.get_children())
	link.way_points = listed
	await one_step(click.bind(Vector3(8.2, 1, 20)))
	var rings := link.get_skeleton()
	for join in [[rings[0], first.get_end_pose()], [rings[-1], second.transform]]:
		assert_near(link.to_global(join[0].origin), join[1].origin, 1e-4, "the join's place")
		assert_near(join[0].basis.z, join[1].basis.z, 1e-4, "the join's heading")
	assert_near(
		Vector2(link.way_points[0].scale.x, link.way_points[1].scale.x), Vector2(4, 6), 1e-4
	)


func test_clicks_land_on_terrain() -> void:
	await open_level()
	var terrain: QuadTreeTerrain = add(QuadTreeTerrain.new())
	var places := [Vector3(0, 0, 0), Vector3(20, 0, 25)].map(terrain.get_ground_position)
	var road := add_road({"position": places[0] + Vector3(0, -30, 0)})
	await look_at_place(places[0], 90.0)
	await select(road)
	await click_button("Add Way Points")
	for place: Vector3 in places:
		await click(place)
	_assert_way_points(road, [places[0] + CLEARANCE, places[1] + CLEARANCE])
	await select(null)
	terrain.free()


func _assert_way_points(road: RoadGenerator, places: Array) -> void:
	var points := road.get_active_way_points()
	if assert_equal(points.size(), places.size(), "the number of way points"):
		for index in places.size():
			assert_near(points[index].global_position, places[index], 0.01, "point %d" % index)


func _import(text: String) -> void:
	FileAccess.open("user://line.csv", FileAccess.WRITE).store_string(text)
	var path := ProjectSettings.globalize_path("user://line.csv")
	await _choose_file("Import File…", "Import Way Points", path)


func _choose_file(button: String, title: String, path: String) -> void:
	await click_button(button)
	var dialog: EditorFileDialog = get_window().get_last_exclusive_window()
	assert_equal(dialog.title, title)
	dialog.current_path = path
	await frames(3)
	dialog.get_ok_button().pressed.emit()
	await frames(4)
