# run-with: compatibility, forward-plus
extends "res://tests/skid/skid_case.gd"
## A headless Godot drops partial uploads, so only a picture shows that they work.

const VIEW_CENTER := Vector3(300, 0, 0)

var _viewport: SubViewport
var _camera: Camera3D
var _ribbon: SkidMarkRibbon


func test_marks_show_where_they_are_laid_until_hidden_or_cleared() -> void:
	await _set_stage()
	_lay_line(-1.0, 1.0)
	_lay_line(1.0, 0.4)
	var picture := await _take_picture()
	var ground := _brightness(picture, 0.0)
	assert_less(_brightness(picture, -1.0), 0.7 * ground, "a dark mark")
	assert_greater(_brightness(picture, 1.0), _brightness(picture, -1.0) + 0.1, "a faint mark")
	assert_less(_brightness(picture, 1.0), 0.95 * ground, "a faint mark")
	_ribbon.hide()
	assert_near(_brightness(await _take_picture(), -1.0), ground, 0.01, "a hidden mark")
	_ribbon.show()
	_ribbon.clear()
	assert_near(_brightness(await _take_picture(), -1.0), ground, 0.01, "a cleared mark")


func test_a_full_ring_draws_its_new_marks_and_not_its_old() -> void:
	await _set_stage()
	_ribbon.max_points = 16
	for x_m: float in [-1.0, 0.5, 1.0]:
		_lay_line(x_m, 1.0)
		await _take_picture()
	var picture := await _take_picture()
	assert_near(_brightness(picture, -1.0), _brightness(picture, 0.0), 0.01, "the oldest mark")
	assert_less(_brightness(picture, 1.0), 0.7 * _brightness(picture, 0.0), "the newest mark")


func test_a_point_added_to_a_mark_that_is_already_drawn_shows() -> void:
	await _set_stage()
	for z_m in [-1.9, -1.0]:
		_ribbon.add_point(VIEW_CENTER + Vector3(-1, 0, z_m), Vector3.UP, 1.0)
	var ground := _brightness(await _take_picture(), -1.0)
	_ribbon.add_point(VIEW_CENTER + Vector3(-1, 0, 1), Vector3.UP, 1.0)
	assert_less(_brightness(await _take_picture(), -1.0), 0.7 * ground, "the new stretch")


func test_a_mark_fades_before_its_lifetime_ends_in_a_users_material_too() -> void:
	await _set_stage()
	_ribbon.material = StandardMaterial3D.new()
	_ribbon.material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	_ribbon.material.vertex_color_use_as_albedo = true
	_ribbon.material.albedo_color = Color.BLACK
	# Ageing by hand keeps the test apart from the frame rate.
	_ribbon.set_process_internal(false)
	_lay_line(-1.0, 1.0)
	var levels := []
	var age_s := 0.0
	_ribbon.lifetime = 100.0
	for until_s in [55.0, 80.0, 99.0]:
		while age_s < until_s:
			age_s += get_process_delta_time()
			_ribbon.notification(NOTIFICATION_INTERNAL_PROCESS)
		var picture := await _take_picture()
		levels.append(_brightness(picture, -1.0) / _brightness(picture, 0.0))
	assert_greater(_ribbon.get_point_count(), 0, "the live points")
	assert_near(
		Vector3(levels[0], levels[1], levels[2]), Vector3(0, 0.6, 1), 0.2, "the ground seen"
	)


func test_each_surface_has_its_own_colour_which_a_look_changes_on_old_marks_too() -> void:
	await _set_stage()
	_viewport.get_node("Ground").mesh.material.albedo_color = Color(0.4, 0.4, 0.4)
	var paint := SkidMarkRibbonLook.new()
	_ribbon.looks[&"paint"] = paint
	for lane in [["dirt", -1.4], ["snow", -0.7], ["paint", 1.0]]:
		_ribbon.set_track_surface(0, lane[0])
		_lay_line(lane[1], 1.0)
	await _take_picture()
	paint.color = Color.GREEN
	var picture := await _take_picture()
	var colors := [-1.4, -0.7, 1.0].map(func(x_m: float) -> Color: return _color(picture, x_m))
	assert_greater(colors[0].r, colors[0].b + 0.03, "the red in brown dirt")
	assert_greater(colors[1].b, colors[1].r + 0.03, "the blue in pressed snow")
	assert_greater(colors[2].g, colors[2].r + 0.2, "the green in the paint")


func test_marks_are_drawn_where_a_shift_or_their_ground_takes_them() -> void:
	await _set_stage()
	var raft := Node3D.new()
	_viewport.add_child(raft)
	_lay_line(-1.0, 1.0)
	_ribbon.set_track_ground(0, raft)
	_lay_line(0.5, 1.0)
	await _take_picture()
	raft.position.x += 1.0
	_shift_origin()
	var picture := await _take_picture()
	var ground := _brightness(picture, 0.0)
	assert_less(_brightness(picture, -1.0), 0.7 * ground, "the mark on still ground")
	assert_near(_brightness(picture, 0.5), ground, 0.01, "where the raft's mark was")
	assert_less(_brightness(picture, 1.5), 0.7 * ground, "where it is")


func test_a_freed_cars_own_marks_and_its_smoke_are_seen_after_a_shift() -> void:
	await _set_stage()
	_viewport.get_node("Ground").mesh.material.albedo_color = Color(0.4, 0.4, 0.4)
	add_ground().reparent(_viewport)
	var car := make_test_car()
	car.add_child(SkidMarkRibbon.new())
	_viewport.add_child(car)
	var effects := RaycastVehicleTyreEffects.new()
	effects.vehicle = car
	_viewport.add_child(effects)
	car.teleport(Transform3D(Basis.IDENTITY, VIEW_CENTER + Vector3.BACK * 6.0), 16.0)
	car.brake = 1.0
	await simulate_seconds(0.7)
	effects.vehicle = null
	effects.set_process_internal(false)
	car.free()
	_shift_origin()
	var smoky := _brightness(await _take_picture(), 0.67)
	effects.hide()
	var picture := await _take_picture()
	assert_less(_brightness(picture, 0.67), 0.7 * _brightness(picture, 0.0), "the mark")
	assert_greater(smoky, _brightness(picture, 0.67) + 0.05, "the smoke over it")


func test_a_normal_mapped_material_is_lit_like_the_ground() -> void:
	await _set_stage()
	var bump := Image.create(1, 1, false, Image.FORMAT_RGB8)
	bump.fill(Color(0.7, 0.3, 1.0))
	var material := StandardMaterial3D.new()
	material.normal_enabled = true
	material.normal_texture = ImageTexture.create_from_image(bump)
	_viewport.get_node("Ground").material_override = material
	_ribbon.material = material
	_lay_line(-1.0, 1.0)
	var picture := await _take_picture()
	assert_near(_brightness(picture, -1.0), _brightness(picture, 0.0), 0.02, "the mark")


func _set_stage() -> void:
	# Software rendering is slow, so only the pictures are drawn.
	RenderingServer.render_loop_enabled = false
	get_viewport().disable_3d = true
	_viewport = SubViewport.new()
	_viewport.size = Vector2i(128, 128)
	_viewport.own_world_3d = true
	_viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(_viewport)
	var ground := MeshInstance3D.new()
	ground.name = "Ground"
	ground.mesh = PlaneMesh.new()
	ground.mesh.size = Vector2(10, 10)
	ground.mesh.material = StandardMaterial3D.new()
	ground.position = VIEW_CENTER
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-50, 30, 0)
	sun.light_energy = 0.8
	_camera = Camera3D.new()
	_camera.set_orthogonal(4.0, 0.1, 10.0)
	_camera.position = VIEW_CENTER + Vector3.UP * 5.0
	_camera.rotation_degrees.x = -90.0
	_ribbon = SkidMarkRibbon.new()
	_ribbon.width = 0.4
	for node: Node in [ground, sun, _camera, _ribbon]:
		_viewport.add_child(node)
	await get_tree().process_frame


func _lay_line(x_m: float, intensity: float) -> void:
	for step in 7:
		_ribbon.add_point(VIEW_CENTER + Vector3(x_m, 0, step * 0.5 - 1.5), Vector3.UP, intensity)
	_ribbon.end_section()


func _take_picture() -> Image:
	for frame in 2:
		await get_tree().process_frame
	RenderingServer.force_draw(false)
	return _viewport.get_texture().get_image()


func _shift_origin() -> void:
	var origin := FloatingOrigin.new()
	origin.enabled = false
	_viewport.add_child(origin)
	origin.shift_to(700.0, 0.0, -900.0)


## At this distance to the right of the middle of the view.
func _color(picture: Image, x_m: float) -> Color:
	var at_m := _camera.position + Vector3(x_m + 0.08, -5.0, 0.0)
	return picture.get_pixelv(_camera.unproject_position(at_m))


func _brightness(picture: Image, x_m: float) -> float:
	return _color(picture, x_m).get_luminance()
