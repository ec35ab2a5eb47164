# run-with: compatibility, forward-plus
# timeout-s: 600
extends "road_case.gd"
## The default materials, seen from above.

var _camera: Camera3D
var _picture: Image


func test_the_default_asphalt_has_edge_lines_and_a_dashed_centre_line_on_a_taper() -> void:
	await _photograph([{length = 9.0, width = 8.0, end_width = 10.0}])
	assert_near(_color(2.0, 4.5).get_luminance(), 0.25, 0.1, "the asphalt")
	for x_m: float in [-4.05, 4.05]:
		assert_greater(_color(x_m, 4.5).b, 0.6, "an edge line")
	assert_greater(_color(0.0, 4.5).r - _color(0.0, 4.5).b, 0.3, "the yellow of a dash")
	assert_less(_color(0.0, 1.0).r, 0.35, "the gap between dashes")


func test_a_one_way_road_of_three_lanes_has_two_white_lane_lines() -> void:
	var shape := {length = 9.0, width = 9.0, end_width = 9.0, lane_count = 3}
	await _photograph([shape.merged({markings = RoadGenerator.MARKINGS_ONE_WAY})])
	for x_m: float in [-1.5, 1.5]:
		assert_greater(_color(x_m, 4.5).b, 0.6, "a lane line")
	assert_less(_color(0.0, 4.5).r, 0.35, "the middle")


func test_a_corners_edge_lines_curve_from_one_open_edge_to_the_other() -> void:
	await _photograph([{algorithm = RoadGenerator.ALGORITHM_CORNER, size = 9.0}])
	for radius_m: float in [0.45, 8.55]:
		var reach_m := radius_m / sqrt(2.0)
		assert_greater(_color(4.5 - reach_m, reach_m).b, 0.6, "an edge line")
	assert_less(_color(-4.05, 8.0).b, 0.35, "where a square line would be")


func test_a_board_is_brown_and_rails_and_tubes_are_grey() -> void:
	await _photograph(
		[
			{algorithm = RoadGenerator.ALGORITHM_WOOD_BOARD, position = Vector3(-3, 0, 0)},
			{algorithm = RoadGenerator.ALGORITHM_RAIL, radius = 0.3},
			{algorithm = RoadGenerator.ALGORITHM_TUBE, position = Vector3(3, 0, 0)},
		]
	)
	assert_greater(_color(-3.0, 2.125).r - _color(-3.0, 2.125).b, 0.15, "the wood's warmth")
	for x_m: float in [0.38, 3.0]:
		assert_less(_color(x_m, 2.0).s, 0.15, "the saturation")
		assert_greater(_color(x_m, 2.0).v, 0.4, "the brightness")


func _photograph(roads: Array) -> void:
	var viewport := SubViewport.new()
	viewport.size = Vector2i(256, 256)
	viewport.own_world_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees.x = -60.0
	_camera = Camera3D.new()
	_camera.set_orthogonal(10.0, 0.1, 10.0)
	_camera.position = Vector3(0, 5, 4.5)
	_camera.rotation_degrees.x = -90.0
	for node: Node in roads.map(new_road) + [sun, _camera]:
		viewport.add_child(node)
	add_child(viewport)
	for frame in 2:
		await RenderingServer.frame_post_draw
	_picture = viewport.get_texture().get_image()


func _color(x_m: float, z_m: float) -> Color:
	return _picture.get_pixelv(_camera.unproject_position(Vector3(x_m, 0, z_m)))
