# run-with: compatibility, forward-plus
# timeout-s: 600
extends "junction_case.gd"
## The lines of a T, seen from above.

var _camera := Camera3D.new()
var _picture: Image


func test_lines_run_round_the_corners_through_the_major_road_and_up_to_a_stop_line() -> void:
	var viewport := SubViewport.new()
	viewport.size = Vector2i(512, 512)
	viewport.own_world_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ONCE
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees.x = -60.0
	_camera.look_at_from_position(Vector3(4, 14, 0), Vector3(4, 0, 0), Vector3.FORWARD)
	viewport.add_child(sun)
	viewport.add_child(_camera)
	add_level_t(viewport)
	var junction := add_junction({}, viewport)
	add_child(viewport)
	junction.generate()
	await RenderingServer.frame_post_draw
	_picture = viewport.get_texture().get_image()
	# The corners' arcs are about (9.25, ±9.5), and their lines are 0.12 m outside them.
	for side: float in [-1.0, 1.0]:
		var reach_m := 6.12 / sqrt(2.0)
		assert_greater(_color(9.25 - reach_m, side * (9.5 - reach_m)).b, 0.55, "a corner's line")
	assert_greater(_color(-3.13, 0.0).b, 0.55, "the far edge line")
	assert_greater(_color(0.0, 4.75).r - _color(0.0, 4.75).b, 0.3, "the yellow of a dash")
	assert_less(_color(0.0, 0.0).r, 0.35, "the gap between dashes")
	assert_greater(_color(4.6, -1.75).b, 0.55, "the stop line")
	assert_less(_color(4.6, 1.75).b, 0.35, "the lane that leads out")
	var worn := [_color(0.825, 8.5), _color(0.825, 10.2)]
	assert_near(worn[0].g, worn[1].g, 0.025, "a wheel path on each side of a join")


func _color(x_m: float, z_m: float) -> Color:
	return _picture.get_pixelv(_camera.unproject_position(Vector3(x_m, 0.03, z_m)))
