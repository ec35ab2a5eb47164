# run-with: godot-physics, jolt
extends TestCase
## What goes along in a teleport, and what stays exact far from where it began.

const FAR_M := 4_900_000.0
const BEHIND := Vector3(0, 2, 6)

var origin := FloatingOrigin.new()


func _init() -> void:
	add_child(origin)


func test_a_top_level_camera_goes_with_its_car() -> void:
	var car := _add_car(self)
	var camera := _add(Camera3D.new(), car, BEHIND)
	camera.top_level = true
	await _assert_camera_arrives(car, camera)


func test_a_camera_under_a_plain_node_goes_with_its_car() -> void:
	var car := _add_car(self)
	car.add_child(Node.new())
	await _assert_camera_arrives(car, _add(Camera3D.new(), car.get_child(-1), BEHIND))


func test_a_pivot_and_its_spring_arm_go_with_the_car_that_they_watch() -> void:
	var car := _add_car(self)
	var pivot := _add(Node3D.new(), self, Vector3(0, 2, 0))
	var arm := _add(SpringArm3D.new(), pivot, Vector3.ZERO)
	arm.spring_length = 6.0
	await _assert_camera_arrives(car, _add(Camera3D.new(), arm, Vector3.ZERO))
	assert_equal(arm.position, Vector3.ZERO, "the arm on its pivot")


func test_a_rig_in_a_placed_level_goes_and_the_level_stays() -> void:
	origin.auto_top_level = true
	var level := _add_level()
	var car := _add_car(level)
	var pivot := _add(Node3D.new(), level, Vector3.UP)
	await _assert_camera_arrives(car, _add(Camera3D.new(), pivot, BEHIND))
	origin.teleport(car, 0, 0, 0)
	assert_equal(level.position, Vector3(10.125, 0, 0), "the level after the round trip")


func test_a_rig_leaves_a_level_that_its_car_is_not_in() -> void:
	origin.auto_top_level = true
	var level := _add_level()
	await _assert_camera_arrives(_add_car(self), _add(Camera3D.new(), level, BEHIND))
	assert_near(origin.to_true(level.position)[0], 10.125, 0.5, "the level's true X")


func test_the_camera_is_with_the_cars_after_two_are_teleported_in_turn() -> void:
	var cars := [_add_car(self), _add_car(self, Vector3(10, 0, 0))]
	var camera := _add(Camera3D.new(), self, BEHIND)
	origin.teleport(cars[0], FAR_M, 0, 0)
	origin.teleport(cars[1], FAR_M + 10.125, 0, 0)
	await simulate_ticks(3)
	assert_equal([cars[0].position, cars[1].position], [Vector3.ZERO, Vector3(10.125, 0, 0)])
	assert_equal([camera.position, origin.origin_x], [BEHIND, FAR_M])


func test_a_rival_is_teleported_without_the_players_car_or_a_shift() -> void:
	var player := _add_car(self)
	var camera := _add(Camera3D.new(), player, BEHIND)
	camera.top_level = true
	var rival := _add_car(self, Vector3(10, 0, 0))
	origin.teleport(rival, FAR_M + 20.125, 0, 0)
	assert_equal([player.position, camera.position, origin.origin_x], [Vector3.ZERO, BEHIND, 0.0])
	origin.teleport(player, FAR_M, 0, 0)
	await simulate_ticks(3)
	assert_equal([rival.position, camera.position], [Vector3(20.125, 0, 0), BEHIND])


func test_a_body_under_any_placed_parent_creeps_smoothly_at_4900_km() -> void:
	origin.auto_top_level = true
	var parents := [_add_level(), _add(Marker3D.new(), self, Vector3(0, 30, 0))]
	var cars := parents.map(_add_car)
	origin.target = cars[0]
	for index in 2:
		origin.teleport(cars[index], FAR_M, 30 * index, -FAR_M)
		cars[index].linear_velocity = Vector3(0.6, 0, 0)
	await simulate_ticks(2)
	for car in cars:
		await _assert_steps_of_a_centimetre(car)


func test_a_car_and_a_camera_that_travel_far_from_their_level_stay_exact() -> void:
	origin.auto_top_level = true
	var level := _add_level()
	var car := _add_car(level)
	var pivot := _add(Node3D.new(), level, Vector3.UP)
	var camera := _add(Camera3D.new(), pivot, BEHIND)
	for leg in 200:
		car.global_position.x += 2500.0
		pivot.global_position.x += 2500.0
		await simulate_ticks(1)
	assert_near(origin.origin_x, 500_000.0, 20.0, "the origin's X")
	car.linear_velocity = Vector3(0.6, 0, 0)
	await simulate_ticks(2)
	await _assert_steps_of_a_centimetre(car)
	var before := camera.global_position
	pivot.global_position.x += 0.01
	assert_near(camera.global_position - before, Vector3(0.01, 0, 0), 2e-4, "the camera's step")
	assert_equal(level.get_child(0).position, Vector3(0, -5, 0), "the scenery in its level")


func test_near_or_frozen_bodies_stay_their_levels_own() -> void:
	origin.auto_top_level = true
	var crate := _add_car(_add_level(), Vector3(0, 0, 900))
	var lift := _add_car(crate.get_parent(), Vector3(0, 0, 9000))
	lift.freeze = true
	_add(Camera3D.new(), self, Vector3(9000, 0, 0))
	await simulate_ticks(2)
	assert_equal([origin.origin_x, crate.top_level, lift.top_level], [9000.0, false, false])


func test_bodies_far_into_a_level_stay_its_own_and_the_near_one_gets_one_warning() -> void:
	var level := _add(Node3D.new(), self, Vector3.UP)
	var cars := [2500, 9000, 20_000].map(func(x_m): return _add_car(level, Vector3(x_m, 0, 0)))
	var camera := _add(Camera3D.new(), self, Vector3(2500, 2, 6))
	expect_logged("from its parent")
	await simulate_ticks(2)
	camera.global_position = cars[1].global_position + BEHIND
	await simulate_ticks(2)
	origin.shift_to(9100, 0, 0)
	level.position.y += 50.0
	for car in cars:
		assert_false(car.top_level, "top_level")
		assert_near(origin.to_true(car.global_position)[1], 51.0, 1e-3, "its height")


func test_a_teleport_out_of_a_level_warns_by_name_and_leaves_top_level_alone() -> void:
	origin.target = _add_car(_add_level())
	origin.target.name = "Runaway"
	expect_logged('Runaway" is over 8192 m')
	origin.teleport(origin.target, FAR_M, 0, 0)
	assert_false(origin.target.top_level, "top_level")


func test_a_camera_in_a_scaled_model_is_no_stray() -> void:
	origin.auto_top_level = true
	var model := _add(Node3D.new(), _add_car(self), Vector3.ZERO)
	model.scale = Vector3.ONE * 0.001
	var camera := _add(Camera3D.new(), model, BEHIND * 2000.0)
	origin.shift_to(100, 0, 0)
	assert_false(camera.top_level, "top_level")


func test_a_free_camera_stays_when_a_rival_or_a_marker_leaves() -> void:
	_add_car(self)
	var camera := _add(Camera3D.new(), self, BEHIND)
	for node in [_add_car(self, Vector3(100, 0, 0)), _add(Marker3D.new(), self, BEHIND)]:
		origin.teleport(node, FAR_M, 0, 0)
		assert_equal([camera.position, origin.origin_x], [BEHIND, 0.0])


func test_the_target_mode_overrules_the_nearest_body() -> void:
	var player := _add_car(self)
	var camera := _add(Camera3D.new(), self, BEHIND)
	var tailgaters := [_add_car(self, Vector3(0, 0, 6)), _add_car(self, Vector3(2, 0, 6))]
	origin.teleport(tailgaters[0], FAR_M, 0, 0, FloatingOrigin.TARGET_STAYS)
	assert_equal([camera.position, origin.origin_x], [BEHIND, 0.0])
	origin.teleport(player, -FAR_M, 0, 0, FloatingOrigin.TARGET_GOES)
	assert_equal([camera.position, origin.origin_x], [BEHIND, -FAR_M])


func test_a_camera_goes_with_a_container_that_holds_its_car() -> void:
	var convoy := _add(Node3D.new(), self, Vector3.ZERO)
	var car := _add_car(convoy, Vector3(1500, 0, 0))
	var camera := _add(Camera3D.new(), self, car.position + BEHIND)
	origin.teleport(convoy, FAR_M, 0, 0)
	assert_equal(origin.to_true(car.global_position)[0], FAR_M + 1500.0, "the car's true X")
	assert_equal(camera.global_position - car.global_position, BEHIND)


func test_scenery_beside_or_above_a_camera_stays() -> void:
	var car := _add_car(self)
	for kind in [Area3D, MeshInstance3D, Marker3D, null]:
		var parent := _add(Node3D.new() if kind else MeshInstance3D.new(), self, Vector3.UP)
		var scenery := _add(kind.new(), parent, Vector3.ZERO) if kind else parent
		var camera := _add(Camera3D.new(), parent, BEHIND)
		var before := origin.to_true(scenery.global_position)
		origin.teleport(car, origin.origin_x + 5000.0, 0, 0)
		assert_equal(origin.to_true(scenery.global_position), before, "the scenery")
		assert_equal(camera.global_position, BEHIND + Vector3.UP, "the camera")
		parent.free()


func test_a_chain_of_trailers_goes_along_and_rolls_on() -> void:
	var train := [0, 3, 6].map(func(z_m): return _add_car(self, Vector3(0, 0, z_m)))
	for index in [1, 0]:
		var hitch := _add(PinJoint3D.new(), self, Vector3(0, 0, 1.5 + 3 * index))
		hitch.node_a = train[index + 1].get_path()
		hitch.node_b = train[index].get_path()
	for body in train:
		body.linear_velocity = Vector3(10, 0, 0)
	var camera := _add(Camera3D.new(), self, Vector3(0, 2, 12))
	await simulate_ticks(3)
	origin.teleport(train[0], FAR_M, 0, 0)
	await simulate_ticks(10)
	for index in 3:
		assert_near(train[index].position - train[0].position, Vector3(0, 0, 3 * index), 0.01)
		assert_near(train[index].linear_velocity, Vector3(10, 0, 0), 0.01, "a velocity")
	assert_less(camera.position.distance_to(train[0].position), 15.0, "the camera's distance")


func test_a_body_takes_its_tie_to_the_world_along() -> void:
	var bob := _add_car(self)
	_add(PinJoint3D.new(), self, Vector3.UP).node_a = bob.get_path()
	_add(Camera3D.new(), self, Vector3(900, 0, 0))
	await simulate_ticks(2)
	origin.teleport(bob, 300, 0, 0)
	await simulate_ticks(10)
	assert_near(bob.position, Vector3(300, 0, 0), 0.01)


func _assert_camera_arrives(car: Node3D, camera: Node3D) -> void:
	await simulate_ticks(3)
	var from_car := camera.global_position - car.global_position
	origin.teleport(car, FAR_M + 0.125, 7, -FAR_M)
	await simulate_ticks(5)
	assert_equal(Array(origin.to_true(car.global_position)), [FAR_M + 0.125, 7.0, -FAR_M])
	assert_near(camera.global_position - car.global_position, from_car, 1e-4, "the camera")
	assert_less(car.global_position.length(), 1.0, "the car's distance from zero")


func _assert_steps_of_a_centimetre(body: Node3D) -> void:
	for tick in 3:
		var before := body.global_position
		await simulate_ticks(1)
		assert_near(body.global_position - before, Vector3(0.01, 0, 0), 2e-4, "a tick's travel")


func _add_level() -> Node3D:
	var level := _add(Node3D.new(), self, Vector3(10.125, 0, 0))
	level.rotation.y = 0.5
	_add(StaticBody3D.new(), level, Vector3(0, -5, 0))
	return level


func _add_car(parent: Node, position := Vector3.ZERO) -> RigidBody3D:
	var car := RigidBody3D.new()
	car.gravity_scale = 0.0
	car.can_sleep = false
	car.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	car.add_child(CollisionShape3D.new())
	car.get_child(0).shape = SphereShape3D.new()
	return _add(car, parent, position)


func _add(node: Node3D, parent: Node, position: Vector3) -> Node3D:
	node.position = position
	parent.add_child(node)
	return node
