# run-with: godot-physics, jolt
extends "skin_case.gd"
## Velocity correction, physics interpolation and origin shifts.

const VELOCITY := Vector3(30, 0, -12)


func _exit_tree() -> void:
	Engine.physics_ticks_per_second = 60
	Engine.time_scale = 1.0
	get_tree().physics_interpolation = false


func test_corrected_vertices_are_where_a_spinning_body_takes_them_next() -> void:
	var body := _add_body()
	body.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
	body.center_of_mass = Vector3(1, -1, 0)
	body.rotation.y = 1.0
	body.angular_velocity = Vector3(0, 0.3, 0.6)
	var rig := add_rig(4, body)
	rig.position = Vector3(0.5, 1, 0)
	rig.sampler.velocity_correction = true
	await simulate_ticks(5)
	var ahead := rig.sampler.get_vertices()
	assert_greater(Rig.gap(ahead, rig.expected_vertices()), 0.5, "the correction")
	await simulate_ticks(1)
	# A straight line misses the arc by half the radius times the angle squared.
	assert_less(Rig.gap(ahead, rig.expected_vertices()), 0.0005)


func test_the_correction_reaches_every_result_and_takes_a_time() -> void:
	var rig := add_rig(4, _add_body())
	await simulate_ticks(3)
	var sample := func() -> PackedVector3Array:
		rig.sampler.seed = 1
		var point: Vector3 = rig.sampler.get_random_points(1).positions[0]
		return [point, rig.sampler.get_vertices_at([5])[0], rig.sampler.get_bounds().end]
	var plain: PackedVector3Array = sample.call()
	rig.sampler.velocity_correction = true
	rig.sampler.correction_time = 0.1
	assert_less(Rig.gap(sample.call(), Transform3D(Basis(), VELOCITY * 0.1) * plain), TOLERANCE_M)


func test_a_figure_walking_on_a_body_has_both_velocities() -> void:
	var body := _add_body()
	body.rotation.y = PI / 2.0
	var rig := add_rig(4, body)
	add_mover().each_frame = func(dt_s): rig.position.z += 2.0 * dt_s
	await simulate_ticks(3)
	await _assert_steady(rig, VELOCITY + Vector3(2, 0, 0))


func test_a_scripted_or_tweened_node_has_a_steady_velocity_at_any_tick_rate() -> void:
	for tick_rate in [25, 90]:
		Engine.physics_ticks_per_second = tick_rate
		var rigs := range(4).map(func(_index): return add_rig())
		var mover := add_mover()
		mover.each_tick = func(dt_s): rigs[0].position += VELOCITY * dt_s
		mover.each_frame = func(dt_s): rigs[1].position += VELOCITY * dt_s
		create_tween().tween_property(rigs[2], "position", VELOCITY * 10.0, 10.0)
		var tween := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
		tween.tween_property(rigs[3], "position", VELOCITY * 10.0, 10.0)
		await simulate_ticks(5)
		for rig: Rig in rigs:
			await _assert_steady(rig, VELOCITY)


func test_an_origin_shift_is_not_motion() -> void:
	var origin := FloatingOrigin.new()
	origin.threshold = 1.0
	add_child(origin)
	var shifts := []
	origin.shifted.connect(shifts.append)
	var still := add_rig()
	var scripted := add_rig()
	var carried := add_rig(4, _add_body())
	add_mover().each_tick = func(dt_s): scripted.position += VELOCITY * dt_s
	origin.target = scripted
	await simulate_ticks(3)
	await _assert_steady(still, Vector3.ZERO)
	await _assert_steady(scripted, VELOCITY)
	await _assert_steady(carried, VELOCITY)
	assert_greater(shifts.size(), 10, "the shifts")
	assert_posed(still)


func test_a_teleport_is_not_motion() -> void:
	var rig := add_rig()
	rig.sampler.velocity_correction = true
	await simulate_ticks(3)
	rig.position.x = 10.0
	await rig.sampler.pose_updated
	assert_posed(rig)


func test_with_interpolation_vertices_glide_between_ticks_even_when_hidden() -> void:
	Engine.physics_ticks_per_second = 15
	get_tree().physics_interpolation = true
	var rig := add_rig(4, _add_body())
	await simulate_ticks(4)
	for is_visible in [true, false]:
		rig.visible = is_visible
		await rig.sampler.pose_updated
		var last := rig.sampler.get_vertices()
		for frame in 9:
			await rig.sampler.pose_updated
			var now := rig.sampler.get_vertices()
			assert_less(Rig.gap(now, Transform3D(Basis(), VELOCITY / 60.0) * last), 0.001)
			last = now


func test_stopped_time_still_gives_one_signal_a_frame() -> void:
	var rig := add_rig(4, _add_body())
	rig.sampler.velocity_correction = true
	await simulate_ticks(3)
	Engine.time_scale = 0.0
	await get_tree().process_frame
	var signals := []
	rig.sampler.pose_updated.connect(signals.append.bind(0))
	for frame in 5:
		await get_tree().process_frame
	assert_equal(signals.size(), 5)
	assert_posed(rig)


func _add_body() -> RigidBody3D:
	var body := RigidBody3D.new()
	var collider := CollisionShape3D.new()
	collider.shape = SphereShape3D.new()
	body.add_child(collider)
	body.inertia = Vector3.ONE
	body.gravity_scale = 0.0
	body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	body.angular_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	body.linear_velocity = VELOCITY
	add_child(body)
	return body


func _assert_steady(rig: Rig, velocity: Vector3) -> void:
	var worst_m_s := 0.0
	for frame in 12:
		await rig.sampler.pose_updated
		var measured := rig.sampler.get_velocity_at(rig.global_position)
		worst_m_s = maxf(worst_m_s, measured.distance_to(velocity))
	assert_less(worst_m_s, 0.01, "the worst error in %s" % velocity)


func test_a_paused_mesh_gets_no_correction() -> void:
	var rig := add_rig(4, _add_body())
	rig.sampler.velocity_correction = true
	await simulate_ticks(5)
	get_tree().paused = true
	await simulate_ticks(2)
	assert_posed(rig, "in a pause")
	get_tree().paused = false
