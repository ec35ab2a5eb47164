# run-with: godot-physics, jolt
extends TestCase
## A shift under a user's own bodies. No other Backroads node is here.

const OFFSET := Vector3(2048, 0, -512)

var target := Marker3D.new()
var origin := FloatingOrigin.new()
var floor_body := _with_box(StaticBody3D.new(), Vector3(0, -1, 0), Vector3(200, 2, 200))


func _init() -> void:
	add_child(target)
	origin.target = target
	add_child(origin)


func _exit_tree() -> void:
	get_tree().physics_interpolation = false


func test_a_flying_body_loses_neither_speed_nor_travel() -> void:
	var body := _with_box(RigidBody3D.new(), Vector3(0, 50, 0))
	body.gravity_scale = 0.0
	body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	body.linear_velocity = Vector3(30, 0, 0)
	await simulate_ticks(5)
	var start := body.position
	await _shift()
	await simulate_ticks(9)
	assert_near(body.position + OFFSET - start, Vector3(5, 0, 0), 0.002, "its travel in 10 ticks")
	assert_near(body.linear_velocity, Vector3(30, 0, 0), 1e-4)


func test_rays_see_every_kind_of_ground_in_the_tick_of_the_shift() -> void:
	var grounds := [floor_body, _with_box(AnimatableBody3D.new(), Vector3(10, 5, 0))]
	grounds.append(_with_box(CharacterBody3D.new(), Vector3(20, 5, 0)))
	grounds.append(CSGBox3D.new())
	grounds[-1].use_collision = true
	grounds[-1].position = Vector3(30, 5, 0)
	add_child(grounds[-1])
	await simulate_ticks(3)
	var hits := []
	origin.shifted.connect(func(_offset): hits.assign(grounds.map(_collider_under)))
	await _shift()
	assert_equal(hits, grounds)


func test_a_sleeping_stack_sleeps_on() -> void:
	var boxes := [0.5, 1.5].map(func(y_m): return _with_box(RigidBody3D.new(), Vector3.UP * y_m))
	await simulate_seconds(3.0)
	var before := boxes.map(func(box): return box.position)
	await _shift()
	for tick in 5:
		for index in 2:
			var rid: RID = boxes[index].get_rid()
			var state := PhysicsServer3D.BODY_STATE_SLEEPING
			assert_true(PhysicsServer3D.body_get_state(rid, state), "a box sleeps")
			assert_near(boxes[index].position + OFFSET, before[index], 1e-3)
		await simulate_ticks(1)


func test_a_body_that_has_yet_to_step_falls_after_a_shift() -> void:
	var box := _with_box(RigidBody3D.new(), Vector3.UP * 50.0)
	origin.teleport(target, 9000, 0, 0)
	await simulate_seconds(1.0)
	assert_near(box.position.y, 50.0 - 4.9, 0.4, "its height after a second")


func test_a_sleeper_that_is_teleported_into_the_air_falls() -> void:
	var box := _with_box(RigidBody3D.new(), Vector3.UP * 0.5)
	await simulate_seconds(3.0)
	assert_true(box.sleeping, "the box sleeps")
	origin.teleport(box, 9000, 0, 0)
	await simulate_seconds(1.0)
	assert_near(box.position.y, -4.9, 0.3, "its fall in a second")


func test_a_load_rides_on_through_a_shift_on_each_kind_of_platform() -> void:
	var frozen := RigidBody3D.new()
	frozen.freeze_mode = RigidBody3D.FREEZE_MODE_KINEMATIC
	frozen.freeze = true
	var carrier := Marker3D.new()
	add_child(carrier)
	var platforms := [AnimatableBody3D.new(), AnimatableBody3D.new(), frozen]
	var loads := []
	for index in 3:
		_with_box(platforms[index], Vector3(0, 5, 20 * index), Vector3(10, 1, 10))
		loads.append(_with_box(RigidBody3D.new(), Vector3(0, 6, 20 * index)))
		loads[index].can_sleep = false
	platforms[1].reparent(carrier)
	var worst_m_s := [0.0, 0.0, 0.0]
	var mover := Ticker.new()
	mover.tick = func():
		for platform in platforms:
			platform.position.x += 2.0 / 60.0
	add_child(mover)
	await simulate_seconds(2.0)
	await _shift()
	for tick in 30:
		for index in 3:
			var slip: Vector3 = loads[index].linear_velocity - Vector3(2, 0, 0)
			worst_m_s[index] = maxf(worst_m_s[index], slip.length())
		await simulate_ticks(1)
	for index in 3:
		assert_less(worst_m_s[index], 0.05, "the kick on platform %d" % index)
		assert_near(loads[index].position.y, 6.0, 0.05, "the height on platform %d" % index)
		assert_near(platforms[index].global_position.x + OFFSET.x, 5.0, 0.1, "a platform's X")


func test_a_character_walks_on() -> void:
	var walker := _with_box(CharacterBody3D.new(), Vector3(0, 0.5, 0))
	var mover := Ticker.new()
	mover.tick = func():
		walker.velocity = Vector3(3, -1, 0)
		walker.move_and_slide()
	add_child(mover)
	await simulate_ticks(10)
	var start := walker.position
	await _shift()
	for tick in 9:
		assert_true(walker.is_on_floor(), "it is on the floor")
		await simulate_ticks(1)
	assert_near(walker.position + OFFSET - start, Vector3(0.5, 0, 0), 0.005, "its walk")


func test_pendulums_swing_on_whether_tied_to_the_world_or_to_a_body() -> void:
	var bobs := []
	for index in 3:
		var pivot := Vector3(0, 20, 10 * index)
		bobs.append(_with_box(RigidBody3D.new(), pivot + Vector3(2, -2, 0)))
		var joint := PinJoint3D.new()
		joint.position = pivot
		add_child(joint)
		joint.set("node_b" if index == 1 else "node_a", bobs[index].get_path())
		if index == 2:
			joint.node_b = _with_box(StaticBody3D.new(), pivot).get_path()
	await simulate_seconds(0.5)
	for shift in 20:
		await _shift(OFFSET if shift % 2 == 0 else -OFFSET)
		await simulate_ticks(3)
	await _shift()
	await simulate_ticks(10)
	for index in 2:
		var expected: Vector3 = bobs[2].position - Vector3(0, 0, 10 * (2 - index))
		assert_near(bobs[index].position, expected, 0.02, "bob %d" % index)
	assert_near((bobs[2].position + OFFSET).distance_to(Vector3(0, 20, 20)), sqrt(8.0), 0.03)


func test_a_hinge_tied_to_the_world_keeps_its_limits() -> void:
	var door := _with_box(RigidBody3D.new(), Vector3(1, 20, 0))
	door.can_sleep = false
	var hinge := HingeJoint3D.new()
	hinge.position = Vector3(0, 20, 0)
	hinge.set_flag(HingeJoint3D.FLAG_USE_LIMIT, true)
	hinge.set_param(HingeJoint3D.PARAM_LIMIT_LOWER, -0.4)
	hinge.set_param(HingeJoint3D.PARAM_LIMIT_UPPER, 0.4)
	add_child(hinge)
	hinge.node_a = door.get_path()
	await simulate_seconds(2.0)
	var resting_rad := door.rotation.z
	await _shift()
	await simulate_seconds(1.0)
	assert_near(absf(resting_rad), 0.4, 0.1, "the angle at the limit")
	assert_near(door.rotation.z, resting_rad, 0.02, "the angle after a shift")


func test_an_area_keeps_the_bodies_in_it() -> void:
	var area := _with_box(Area3D.new(), Vector3(0, 3, 0), Vector3(20, 5, 20))
	var bodies := [RigidBody3D.new(), CharacterBody3D.new(), AnimatableBody3D.new()]
	for index in 3:
		_with_box(bodies[index], Vector3(3 * index, 0.6 + index, 0))
	await simulate_seconds(0.1)
	var inside: Array = area.get_overlapping_bodies()
	var events := []
	area.body_exited.connect(events.append)
	area.body_entered.connect(events.append)
	await _shift()
	await simulate_ticks(5)
	assert_greater(inside.size(), 1, "the bodies inside")
	assert_equal(events, [])


func test_with_interpolation_every_frame_draws_the_same_step_through_a_shift() -> void:
	get_tree().physics_interpolation = true
	Engine.physics_ticks_per_second = 15
	var body := _with_box(RigidBody3D.new(), Vector3(1960, 50, 0))
	body.gravity_scale = 0.0
	body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	body.linear_velocity = Vector3(30, 0, 0)
	var passenger := MeshInstance3D.new()
	body.add_child(passenger)
	var scripted := MeshInstance3D.new()
	add_child(scripted)
	var mover := Ticker.new()
	mover.tick = func(): scripted.position.x += 2.0
	add_child(mover)
	origin.target = body
	var nodes := [body, passenger, scripted]
	var paths_m := [[], [], []]
	for frame in 120:
		await get_tree().process_frame
		for index in 3:
			var drawn: Transform3D = nodes[index].get_global_transform_interpolated()
			paths_m[index].append(origin.to_true(drawn.origin)[0])
	assert_greater(origin.origin_x, 1990.0, "the origin's X")
	for index in 3:
		var path_m: Array = paths_m[index]
		var steps_m := range(20, 120).map(func(at): return path_m[at] - path_m[at - 1])
		assert_near(Vector2(steps_m.min(), steps_m.max()), Vector2(0.5, 0.5), 0.002, str(index))


## Has the origin shift by itself, at the start of the next tick, and waits until it has.
func _shift(offset := OFFSET) -> void:
	target.position = offset
	await simulate_ticks(1)
	assert_equal(target.position, Vector3.ZERO, "the target after a shift")


func _with_box(body: Node3D, position: Vector3, size_m := Vector3.ONE) -> Node3D:
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = size_m
	body.add_child(shape)
	body.position = position
	add_child(body)
	return body


func _collider_under(node: Node3D) -> Object:
	var from := node.global_position + Vector3.UP * 3.0
	var query := PhysicsRayQueryParameters3D.create(from, node.global_position)
	return node.get_world_3d().direct_space_state.intersect_ray(query).get("collider")


## A user's script that moves things in its `_physics_process`.
class Ticker:
	extends Node
	var tick: Callable

	func _physics_process(_delta: float) -> void:
		tick.call()
