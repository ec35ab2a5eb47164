extends "road_case.gd"
## Scripts that run inside a road's build, or before the road is ready.

const TRIANGLE := "[[[Vector3.ZERO, Vector3.RIGHT, Vector3.BACK], null, null, [0, 1, 2]]]"


func test_a_handler_that_answers_every_build_with_another_lets_frames_end() -> void:
	for calls_generate: bool in [false, true]:
		var road := add_road({collision_enabled = false})
		var answer := func() -> void:
			if road.length < 44.0:
				road.length += 1.0
				if calls_generate:
					road.generate()
		road.generated.connect(answer)
		await get_tree().process_frame
		assert_less(road.length, 20.0, "the length after a frame")
		await simulate_ticks(40)
		assert_near(mesh_of(road).get_aabb().size.z, 44.0, 1e-4, "the length drawn in the end")


func test_a_custom_script_that_edits_its_own_variables_lets_frames_end() -> void:
	var road := _add_scripted("if vars and vars.runs < 40: vars.road.variables.runs += 1")
	road.variables = {road = road, runs = 0}
	await get_tree().process_frame
	assert_less(road.variables.runs, 20, "the runs in a frame")
	await simulate_ticks(40)
	assert_equal(road.variables.runs, 40, "the runs in the end")


func test_a_custom_script_that_builds_itself_is_stopped() -> void:
	expect_logged("over 8 deep")
	var steps := "var road := RoadGenerator.new(); road.algorithm = 6"
	var road := _add_scripted(
		steps + "; road.custom_script = get_script(); road.generate(); road.free()"
	)
	assert_equal(pieces_of(road).size(), 1, "the pieces")


func test_a_custom_script_that_stops_at_an_error_keeps_the_last_good_mesh() -> void:
	var road := _add_scripted("if vars: print(vars.missing)")
	var good := arrays_of(road)
	expect_logged("Invalid access to property or key 'missing'")
	expect_logged("`custom_script` stopped at an error")
	road.variables = {other = 1}
	road.generate()
	assert_true(arrays_of(road) == good and good.size() == 1, "the last good mesh stays")


func test_a_list_of_the_wrong_type_is_refused_and_not_converted() -> void:
	var road := _add_scripted("if vars: return [vars.bad]")
	var corners := [Vector3.ZERO, Vector3.RIGHT, Vector3.BACK]
	var causes := {
		"its vertices must be": [PackedVector2Array([Vector2.ONE]), [], [], [0, 0, 0]],
		"its uvs must be": [corners, 3, [], [0, 1, 2]],
		"its triangles must be": [corners, [], [], PackedFloat32Array([0, 1.5, 2])],
		"index 4294967298 is out": [corners, [], [], PackedInt64Array([0, 1, (1 << 32) + 2])],
	}
	for cause: String in causes:
		expect_logged(cause)
		road.variables = {bad = causes[cause]}
		road.generate()


func test_a_road_cannot_be_freed_from_inside_its_own_build() -> void:
	var scripted := _add_scripted("if vars: vars.road.free()")
	expect_logged("Object is locked")
	expect_logged("Attempted to free a locked object")
	expect_logged("`custom_script` stopped at an error")
	scripted.variables = {road = scripted}
	await simulate_ticks(2)
	assert_true(is_instance_valid(scripted), "it lives")


func test_a_road_cannot_be_freed_as_its_old_collider_leaves() -> void:
	var road := add_road()
	bodies_of(road)[0].tree_exiting.connect(func() -> void: road.free())
	expect_logged("Object is locked")
	expect_logged("Attempted to free a locked object")
	road.length = 9.0
	await simulate_ticks(2)
	assert_near(ground_at(Vector3(0, 0, 8)).y, 0.0, 1e-3, "the longer road")


func test_a_child_may_have_its_road_built_from_its_ready() -> void:
	var road := new_road()
	road.add_child(Node.new())
	road.get_child(0).ready.connect(road.set_length.bind(20.0))
	road.get_child(0).ready.connect(road.generate)
	add_child(road)
	assert_near(mesh_of(road).get_aabb().size.z, 20.0, 1e-4, "the length drawn")
	await simulate_ticks(2)
	assert_near(ground_at(Vector3(0, 0, 15)).y, 0.0, 1e-3, "the collider")


func test_a_build_as_a_child_leaves_still_gives_a_collider() -> void:
	var road := add_road()
	road.add_child(Node.new())
	road.get_child(0).tree_exiting.connect(road.generate)
	road.length = 20.0
	expect_logged("`add_child()` failed")
	expect_logged("`remove_child()` can't be called")
	road.get_child(0).free()
	await simulate_ticks(2)
	assert_near(ground_at(Vector3(0, 0, 15)).y, 0.0, 1e-3, "the collider")


func test_a_clone_asked_for_too_early_says_when_to_ask() -> void:
	var level := Node3D.new()
	var road := add_road({}, level)
	road.ready.connect(func() -> void: assert_equal(road.clone(), null, "the clone"))
	expect_logged("`add_child()` failed")
	expect_logged("call `clone` from its parent's `_ready`")
	add_child(level)


func test_way_points_asked_for_too_early_change_nothing() -> void:
	var road := new_road({segments = 5})
	road.add_child(Node.new())
	road.get_child(0).ready.connect(road.create_way_points)
	expect_logged("`add_child()` failed")
	expect_logged("add way points from its own `_ready`")
	add_child(road)
	assert_equal([road.segments, road.auto_collect], [5, false])


## A road whose script runs `statement`, and then returns one triangle.
func _add_scripted(statement: String) -> RoadGenerator:
	var script := GDScript.new()
	var source := "func generate(vars: Dictionary) -> Array:\n\t%s\n\treturn %s\n"
	script.source_code = source % [statement, TRIANGLE]
	script.reload()
	return add_road({algorithm = RoadGenerator.ALGORITHM_CUSTOM_SCRIPT, custom_script = script})
