# run-with: godot-physics, jolt
extends TestCase

const BEHIND := Vector3(0, 1.9, 5.6)

var _body: RigidBody3D
var _camera: RaycastVehicleCamera


func test_it_starts_behind_its_parent_and_looks_at_it() -> void:
	_add_body(Vector3.ZERO)
	_body.rotation.y = PI / 2.0
	await _frames(1)
	assert_near(_offset_m(), Vector3(5.6, 1.9, 0), 1e-4, "the camera's place")
	assert_near(-_camera.global_basis.z, Vector3(-5.6, -0.9, 0).normalized(), 1e-4, "the view")


func test_it_trails_a_steady_turn_by_its_lag() -> void:
	_add_body(Vector3.ZERO)
	_body.angular_velocity = Vector3.UP
	await _frames(240)
	var trail_rad := angle_difference(_camera.global_rotation.y, _body.rotation.y)
	assert_near(trail_rad, 1.0 * _camera.turn_lag, 0.015, "the angle trailed at 1 rad/s")


func test_it_looks_into_a_drift_but_stays_behind_in_reverse() -> void:
	_add_body(Vector3(-15, 0, -15))
	_camera.travel_share = 0.5
	await _frames(90)
	assert_near(_camera.global_rotation.y, PI / 8.0, 0.01, "the yaw in a 45° drift")
	_body.linear_velocity = Vector3(0, 0, 15)
	await _frames(120)
	assert_near(_offset_m(), BEHIND, 0.01, "the place in reverse")


func test_the_view_widens_with_speed() -> void:
	_add_body(Vector3.ZERO)
	await _frames(2)
	assert_near(_camera.fov, _camera.rest_fov, 1e-4, "the view at rest")
	_body.linear_velocity = Vector3.FORWARD * 70.0
	await _frames(120)
	assert_near(_camera.fov, _camera.speed_fov, 1e-4, "the view at speed")


func test_it_stays_out_of_a_hill_and_backs_out_gently() -> void:
	_add_body(Vector3.ZERO)
	var hill := StaticBody3D.new()
	hill.add_child(CollisionShape3D.new())
	hill.get_child(0).shape = BoxShape3D.new()
	hill.get_child(0).shape.size = Vector3(20, 2, 20)
	hill.rotation.x = -PI / 4.0
	hill.position = Vector3(0, 0, 2) - hill.basis.y
	add_child(hill)
	await _frames(5)
	assert_greater(_offset_m().y - (_offset_m().z - 2.0), 0.39, "the height over the hill")
	var ducked_m := _offset_m()
	hill.free()
	await _frames(2)
	assert_less(_offset_m().distance_to(ducked_m), 0.3, "the move in two frames")
	await _frames(180)
	assert_near(_offset_m(), BEHIND, 0.01, "the place at last")


func test_it_cuts_with_a_teleport_in_the_same_frame() -> void:
	_add_body(Vector3.ZERO)
	await _frames(5)
	_body.global_transform = Transform3D(Basis(Vector3.UP, PI), Vector3(500, 20, 0))
	for frame in 5:
		await _frames(1)
		assert_near(_offset_m(), Vector3(0, 1.9, -5.6), 1e-3, "the place after it")


func test_the_vehicle_holds_still_on_screen_between_ticks() -> void:
	Engine.physics_ticks_per_second = 25
	for is_interpolated: bool in [false, true]:
		get_tree().physics_interpolation = is_interpolated
		_add_body(Vector3.FORWARD * 30.0)
		_body.get_global_transform_interpolated()
		await _frames(20)
		for frame in 20:
			var before_m := _camera.global_position
			await _frames(1)
			var drawn_m := _body.get_global_transform_interpolated().origin
			assert_near(_camera.global_position - drawn_m, BEHIND, 1e-3, "the place")
			if is_interpolated:
				assert_near(before_m.z - _camera.global_position.z, 0.5, 0.01, "a frame's travel")
	get_tree().physics_interpolation = false
	Engine.physics_ticks_per_second = 60


func test_an_origin_shift_does_not_show() -> void:
	var origin := FloatingOrigin.new()
	origin.threshold = 100.0
	add_child(origin)
	var shifts := [0]
	origin.shifted.connect(func(_offset: Vector3) -> void: shifts[0] += 1)
	_add_body(Vector3.FORWARD * 60.0)
	_camera.make_current()
	_body.angular_velocity = Vector3.UP * 0.5
	await _frames(30)
	var worst_m := 0.0
	for frame in 120:
		var before_m := _offset_m()
		await _frames(1)
		worst_m = maxf(worst_m, _offset_m().distance_to(before_m))
	assert_greater(shifts[0], 0, "the shifts")
	assert_less(worst_m, 5.6 * 0.5 / 60.0, "the greatest move about the vehicle in a frame")


func test_an_interpolated_vehicle_holds_still_on_screen_through_origin_shifts() -> void:
	Engine.physics_ticks_per_second = 25
	get_tree().physics_interpolation = true
	var origin := FloatingOrigin.new()
	origin.threshold = 20.0
	add_child(origin)
	_add_body(Vector3.FORWARD * 30.0)
	origin.target = _body
	_body.get_global_transform_interpolated()
	await _frames(20)
	var worst_m := 0.0
	for frame in 150:
		await _frames(1)
		var drawn_m := _body.get_global_transform_interpolated().origin
		worst_m = maxf(worst_m, BEHIND.distance_to(_camera.global_position - drawn_m))
	assert_less(_body.position.length(), 25.0, "the distance from zero after 85 m")
	assert_less(worst_m, 1e-3, "the greatest slip on screen")
	get_tree().physics_interpolation = false
	Engine.physics_ticks_per_second = 60


func test_with_nothing_to_follow_it_warns_and_holds_still() -> void:
	_add_body(Vector3.ZERO)
	var camera := RaycastVehicleCamera.new()
	add_child(camera)
	assert_contains(camera.get_setup_warnings()[0], "Assign `vehicle`")
	camera.vehicle = _body
	await _frames(2)
	_body.free()
	await _frames(2)
	assert_near(camera.global_position, BEHIND, 1e-4, "the place")
	assert_equal(camera.vehicle, null, "the freed vehicle")
	expect_logged("`distance` is NaN")
	camera.distance = NAN
	assert_equal(camera.distance, 5.6, "the distance")


func test_on_a_ceiling_or_a_wall_it_starts_the_right_way_up() -> void:
	for roll_rad: float in [PI, PI / 2.0]:
		var frame := Basis(Vector3.BACK, roll_rad)
		var area := _add_gravity(-frame.y)
		_add_body(Vector3.ZERO)
		_body.gravity_scale = 1e-4
		_body.basis = frame
		await _frames(6)
		assert_near(_offset_m(), frame * BEHIND, 0.01, "the place")
		assert_near(_camera.global_basis.x, frame.x, 1e-3, "the camera's right")
		_body.free()
		area.free()


func test_it_rolls_over_smoothly_when_gravity_does() -> void:
	var area := _add_gravity(Vector3.DOWN)
	_add_body(Vector3.FORWARD)
	_body.gravity_scale = 1e-4
	await _frames(10)
	area.gravity_direction = Vector3.UP
	var steps_rad := [0.0]
	for frame in 180:
		var before := _camera.global_basis
		await _frames(1)
		steps_rad.append(before.y.angle_to(_camera.global_basis.y))
		assert_less(absf(steps_rad[-1] - steps_rad[-2]), 0.025, "the change in a frame's turn")
		assert_greater(_offset_m().z, 5.5, "the distance behind")
	assert_less(steps_rad.max(), 0.11, "the greatest turn in a frame")
	assert_near(_offset_m(), Vector3(0, -1.9, 5.6), 0.02, "the place at last")


func test_it_stays_behind_all_the_way_round_a_planet() -> void:
	var area := _add_gravity(Vector3.DOWN)
	area.gravity_point = true
	area.gravity_point_center = Vector3(0, -100, 0)
	area.gravity = 4.0
	# It is in orbit, since v²/r is that gravity.
	_add_body(Vector3.FORWARD * 20.0)
	_body.gravity_scale = 1.0
	_body.angular_velocity = Vector3.LEFT * 0.2
	await _frames(60)
	for step in 32:
		await _frames(60)
		assert_near(_offset_m() * _body.basis, BEHIND, 0.3, "the place")
		assert_near(_camera.global_basis.x, Vector3.RIGHT, 1e-3, "the camera's right")


func test_with_no_gravity_a_force_onto_the_wheels_counts_but_thrust_does_not() -> void:
	_add_body(Vector3.ZERO)
	_body.rotation.z = PI / 2.0
	_body.constant_force = Vector3.FORWARD * 1e-3
	await _frames(10)
	assert_near(_offset_m(), BEHIND, 0.01, "the place under thrust")
	_body.constant_force = Vector3.RIGHT * 1e-3
	await _frames(180)
	assert_near(_offset_m(), _body.basis * BEHIND, 0.02, "the place on a wall")


func _add_gravity(direction: Vector3) -> Area3D:
	var area := Area3D.new()
	area.add_child(CollisionShape3D.new())
	area.get_child(0).shape = BoxShape3D.new()
	area.get_child(0).shape.size = Vector3.ONE * 600.0
	area.gravity_space_override = Area3D.SPACE_OVERRIDE_REPLACE
	area.gravity_direction = direction
	add_child(area)
	return area


func _add_body(velocity_m_s: Vector3) -> void:
	_body = RigidBody3D.new()
	_body.gravity_scale = 0.0
	_body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	_body.angular_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	_body.linear_velocity = velocity_m_s
	_body.collision_mask = 0
	_body.add_child(CollisionShape3D.new())
	_body.get_child(0).shape = SphereShape3D.new()
	_camera = RaycastVehicleCamera.new()
	_body.add_child(_camera)
	add_child(_body)


## Timers run after every node's process, so this sees what the frame draws.
func _frames(count: int) -> void:
	for frame in count:
		await get_tree().create_timer(0.0).timeout


func _offset_m() -> Vector3:
	return _camera.global_position - _body.global_position


func test_it_sees_the_road_over_every_preset() -> void:
	for preset in ["sports_car", "hatchback", "off_roader", "truck", "tracked_carrier"]:
		var car: Node3D = load("res://addons/backroads/presets/%s.tscn" % preset).instantiate()
		var camera := RaycastVehicleCamera.new()
		car.add_child(camera)
		add_child(car)
		await _frames(1)
		var eye := car.to_local(camera.global_position)
		var hit_count := {road = 0, car = 0}
		for part: MeshInstance3D in car.get_node("Body").find_children("*", "MeshInstance3D"):
			var faces := (
				car.global_transform.inverse() * part.global_transform * part.mesh.get_faces()
			)
			hit_count.road += _count_hits(faces, eye, Vector3(0.1, 0, -40))
			hit_count.car += _count_hits(faces, eye, Vector3(0.1, 0, 0))
		assert_equal(hit_count.road, 0, "faces of the %s before the road 40 m on" % preset)
		assert_greater(hit_count.car, 0, "its faces before the ground under it")
		car.free()


func _count_hits(faces: PackedVector3Array, from: Vector3, to: Vector3) -> int:
	var count := 0
	for i in range(0, faces.size(), 3):
		if Geometry3D.segment_intersects_triangle(from, to, faces[i], faces[i + 1], faces[i + 2]):
			count += 1
	return count
