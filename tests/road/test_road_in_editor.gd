# run-with: editor
@tool
extends "road_case.gd"


func test_the_preview_follows_an_edit_and_warns_without_logging() -> void:
	var road := RoadGenerator.new()
	add_child(road)
	road.length = 12.0
	await road.generated
	await get_tree().process_frame
	assert_near(road.get_child(0, true).get_aabb().size.z, 12.0, 1e-5, "the length drawn")
	road.concave = 2.0
	await road.generated
	assert_contains(road.get_setup_warnings()[0], "`thickness`")


func test_the_collider_waits_until_a_drag_pauses() -> void:
	var road := add_road_through([Vector3.ZERO, Vector3(0, 0, 20)])
	var bodies := bodies_of(road)
	for frame in 30:
		road.get_child(1).position.z += 1.0
		await get_tree().process_frame
	assert_equal(bodies_of(road), bodies, "the bodies during the drag")
	assert_greater(mesh_of(road).get_aabb().size.z, 48.0, "the length drawn")
	while bodies_of(road) == bodies:
		await get_tree().process_frame
	var shape: Shape3D = bodies_of(road)[0].shape_owner_get_shape(0, 0)
	assert_true(Vector3(4, 0, 50) in shape.get_faces(), "the collider reaches the new end")


func test_a_custom_script_must_be_a_tool() -> void:
	var script := GDScript.new()
	script.source_code = "extends RefCounted\n"
	script.reload()
	var road := add_road(
		{algorithm = RoadGenerator.ALGORITHM_CUSTOM_SCRIPT, custom_script = script}
	)
	assert_contains(road.get_setup_warnings()[0], "`@tool`")


func test_way_points_that_are_not_in_use_are_pointed_out() -> void:
	var road := add_road()
	add_way_point(road, Vector3.ZERO)
	add_way_point(road, Vector3(0, 0, 9))
	await simulate_ticks(2)
	assert_contains("".join(road.get_setup_warnings()), "`auto_collect`")
	road.auto_collect = true
	await road.generated
	assert_equal(road.get_setup_warnings().size(), 0, "the warnings")
