# run-with: godot-physics, jolt
extends "origin_case.gd"
## A moving platform that is synced to physics never goes back to its place before a shift.

const PLACE_M := Vector3(10, 0, 0)
const RISE_M_S := 1.0


func test_a_lift_keeps_its_place_and_its_pace_whatever_moves_it() -> void:
	for mover in ["tick", "physics tween", "idle tween"]:
		var lift := _add_lift(mover)
		await simulate_ticks(5)
		for origin_m in [ORIGINS[0], ORIGINS[2], ORIGINS[3]]:
			var start_m := lift.position.y
			shift_to(origin_m)
			for tick in 4:
				await get_tree().process_frame
				_assert_in_line(lift, mover)
				await get_tree().physics_frame
				_assert_in_line(lift, mover)
				var state := PhysicsServer3D.body_get_direct_state(lift.get_rid())
				# Godot does not tell of a move that waits for the next step, so a shift delays it.
				if mover != "idle tween" or tick > 1:
					assert_near(state.linear_velocity, Vector3.UP * RISE_M_S, 0.05, mover)
			assert_near(lift.position.y - start_m, 4.0 * RISE_M_S / 60.0, 0.002, mover)
		lift.get_parent().free()


func test_it_keeps_its_place_through_a_pause() -> void:
	var lift := _add_lift("tick")
	await simulate_ticks(5)
	shift_to(ORIGINS[0])
	await get_tree().process_frame
	get_tree().paused = true
	for frame in 5:
		await get_tree().process_frame
		_assert_in_line(lift, "paused")
	get_tree().paused = false
	await simulate_ticks(3)
	_assert_in_line(lift, "after the pause")
	assert_true(lift.is_local_transform_notification_enabled(), "it is Godot's to sync again")


func test_a_gate_that_turns_in_several_frames_of_one_tick_stays_on_its_post() -> void:
	Engine.physics_ticks_per_second = 20
	var gate := _add_lift("")
	var turn := func(): gate.rotation.y += 0.01
	get_tree().process_frame.connect(turn)
	await simulate_ticks(3)
	shift_to(ORIGINS[0])
	await simulate_ticks(4)
	get_tree().process_frame.disconnect(turn)
	_assert_in_line(gate, "the gate")


func _add_lift(mover: String) -> AnimatableBody3D:
	var lift := AnimatableBody3D.new()
	add(CollisionShape3D.new(), lift).shape = BoxShape3D.new()
	var post := add(Node3D.new(), self, PLACE_M - true_m(Vector3.ZERO))
	add(lift, post)
	if mover.ends_with("tween"):
		var tween := lift.create_tween()
		if mover == "physics tween":
			tween.set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
		tween.tween_property(lift, "position:y", 100.0 * RISE_M_S, 100.0)
	elif mover:
		var script := GDScript.new()
		script.source_code = (
			"extends AnimatableBody3D\nfunc _physics_process(dt: float) -> void:\n"
			+ "\tposition.y += %f * dt" % RISE_M_S
		)
		script.reload()
		lift.set_script(script)
		lift.set_physics_process(true)
	return lift


func _assert_in_line(lift: Node3D, what: String) -> void:
	var at_m := true_m(lift.global_position)
	assert_near(Vector3(at_m.x, 0, at_m.z), PLACE_M, 0.01, what)
