# run-with: compatibility
extends "res://tests/skid/screen_case.gd"
## Hiding, reuse, fading, looks and placing, which are the same in every renderer.


func test_marks_show_where_they_are_laid_until_hidden_or_cleared() -> void:
	await set_stage()
	lay_line(-1.0, 1.0)
	lay_line(1.0, 0.4)
	var picture := await take_picture()
	var ground := brightness(picture, 0.0)
	assert_less(brightness(picture, -1.0), 0.7 * ground, "a dark mark")
	assert_greater(brightness(picture, 1.0), brightness(picture, -1.0) + 0.1, "a faint mark")
	assert_less(brightness(picture, 1.0), 0.95 * ground, "a faint mark")
	ribbon.hide()
	assert_near(brightness(await take_picture(), -1.0), ground, 0.01, "a hidden mark")
	ribbon.show()
	ribbon.clear()
	assert_near(brightness(await take_picture(), -1.0), ground, 0.01, "a cleared mark")


func test_a_full_ring_draws_its_new_marks_and_not_its_old() -> void:
	await set_stage()
	ribbon.max_points = 16
	for x_m: float in [-1.0, 0.5, 1.0]:
		lay_line(x_m, 1.0)
		await take_picture()
	var picture := await take_picture()
	assert_near(brightness(picture, -1.0), brightness(picture, 0.0), 0.01, "the oldest mark")
	assert_less(brightness(picture, 1.0), 0.7 * brightness(picture, 0.0), "the newest mark")


func test_a_mark_fades_before_its_lifetime_ends_in_a_users_material_too() -> void:
	await set_stage()
	ribbon.material = StandardMaterial3D.new()
	ribbon.material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	ribbon.material.vertex_color_use_as_albedo = true
	ribbon.material.albedo_color = Color.BLACK
	# Ageing by hand keeps the test apart from the frame rate.
	ribbon.set_process_internal(false)
	lay_line(-1.0, 1.0)
	var levels := []
	var age_s := 0.0
	ribbon.lifetime = 100.0
	for until_s in [55.0, 80.0, 99.0]:
		while age_s < until_s:
			age_s += get_process_delta_time()
			ribbon.notification(NOTIFICATION_INTERNAL_PROCESS)
		var picture := await take_picture()
		levels.append(brightness(picture, -1.0) / brightness(picture, 0.0))
	assert_greater(ribbon.get_point_count(), 0, "the live points")
	assert_near(
		Vector3(levels[0], levels[1], levels[2]), Vector3(0, 0.6, 1), 0.2, "the ground seen"
	)


func test_each_surface_has_its_own_colour_which_a_look_changes_on_old_marks_too() -> void:
	await set_stage()
	stage.get_node("Ground").mesh.material.albedo_color = Color(0.4, 0.4, 0.4)
	var paint := SkidMarkRibbonLook.new()
	ribbon.looks[&"paint"] = paint
	for lane in [["dirt", -1.4], ["snow", -0.7], ["paint", 1.0]]:
		ribbon.set_track_surface(0, lane[0])
		lay_line(lane[1], 1.0)
	await take_picture()
	paint.color = Color.GREEN
	var picture := await take_picture()
	var colors := [-1.4, -0.7, 1.0].map(func(x_m: float) -> Color: return color_at(picture, x_m))
	assert_greater(colors[0].r, colors[0].b + 0.03, "the red in brown dirt")
	assert_greater(colors[1].b, colors[1].r + 0.03, "the blue in pressed snow")
	assert_greater(colors[2].g, colors[2].r + 0.2, "the green in the paint")


func test_marks_are_drawn_where_a_shift_or_their_ground_takes_them() -> void:
	await set_stage()
	var raft := Node3D.new()
	stage.add_child(raft)
	lay_line(-1.0, 1.0)
	ribbon.set_track_ground(0, raft)
	lay_line(0.5, 1.0)
	await take_picture()
	raft.position.x += 1.0
	shift_origin()
	var picture := await take_picture()
	var ground := brightness(picture, 0.0)
	assert_less(brightness(picture, -1.0), 0.7 * ground, "the mark on still ground")
	assert_near(brightness(picture, 0.5), ground, 0.01, "where the raft's mark was")
	assert_less(brightness(picture, 1.5), 0.7 * ground, "where it is")


func test_a_normal_mapped_material_is_lit_like_the_ground() -> void:
	await set_stage()
	var bump := Image.create(1, 1, false, Image.FORMAT_RGB8)
	bump.fill(Color(0.7, 0.3, 1.0))
	var material := StandardMaterial3D.new()
	material.normal_enabled = true
	material.normal_texture = ImageTexture.create_from_image(bump)
	stage.get_node("Ground").material_override = material
	ribbon.material = material
	lay_line(-1.0, 1.0)
	var picture := await take_picture()
	assert_near(brightness(picture, -1.0), brightness(picture, 0.0), 0.02, "the mark")


func test_marks_follow_their_viewport_into_another_world() -> void:
	await set_stage()
	lay_line(-1.0, 1.0)
	await take_picture()
	# Godot logs an error if the old world is freed during the change.
	set_meta("old_world", stage.find_world_3d())
	stage.world_3d = World3D.new()
	var picture := await take_picture()
	assert_less(brightness(picture, -1.0), 0.7 * brightness(picture, 0.0), "the mark")


func test_marks_keep_to_a_platform_that_is_drawn_between_its_ticks() -> void:
	await set_stage()
	get_tree().physics_interpolation = true
	await use_tick_rate(10)
	var deck := AnimatableBody3D.new()
	deck.sync_to_physics = false
	stage.add_child(deck)
	ribbon.set_track_ground(0, deck)
	lay_line(-1.0, 1.0)
	for node: Node3D in [camera, stage.get_node("Ground")]:
		node.reparent(deck)
	var drive := func() -> void: deck.position.x += 2.0
	get_tree().physics_frame.connect(drive)
	await simulate_ticks(3)
	var worst_lag_m := 0.0
	for frame in 4:
		var picture := await take_picture()
		var lag_m := deck.position.x - deck.get_global_transform_interpolated().origin.x
		worst_lag_m = maxf(worst_lag_m, lag_m)
		# The camera rides the deck, and sees 32 pixels to the metre.
		var levels := [34, 64].map(func(x): return picture.get_pixel(x, 64).get_luminance())
		assert_less(levels[0], 0.7 * levels[1], "the mark")
	assert_greater(worst_lag_m, 0.5, "how far the deck was drawn behind its tick")
	get_tree().physics_frame.disconnect(drive)
	get_tree().physics_interpolation = false
