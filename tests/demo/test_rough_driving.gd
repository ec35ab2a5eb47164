# run-with: godot-physics, jolt
# timeout-s: 600
extends "drive_case.gd"
## A careless player, on the keys: over the verges, into guard rails and into traffic.

var impacts := []
var highest_m := 0.0
var tilt_degrees := 0.0
var widest_m := 0.0


func test_weaving_over_both_verges_throws_nothing() -> void:
	await _start_on_the_keys(0, 17.0)
	# This drive steers round no trees.
	car.collision_mask = 1
	for side in [1.0, -1.0, 1.0, -1.0]:
		await _drive(2.5, 17.0, _beside_the_road.bind(6.0 * side))
	assert_greater(widest_m, road.width / 2.0 + 0.8, "the furthest from the centre line")
	assert_less(highest_m, 0.5, "the height over the ground")
	assert_less(tilt_degrees, 45.0, "the tilt")


func test_guard_rails_keep_it_on_the_road() -> void:
	await _start_on_the_keys(0, 40.0, true)
	for side in [1.0, -1.0, 1.0]:
		await _drive(3.0, 40.0, _beside_the_road.bind(14.0 * side))
	assert_greater(impacts.size(), 1, "the number of blows")
	assert_less(widest_m, road.width / 2.0 + 0.8, "the furthest from the centre line")
	assert_less(highest_m, 0.5, "the height over the ground")
	assert_less(tilt_degrees, 30.0, "the tilt")


func test_it_meets_oncoming_traffic_and_stays_on_its_wheels() -> void:
	await _start_on_the_keys(16, 30.0)
	var is_hit := func() -> bool: return impacts.any(func(body): return body is RaycastVehicle)
	for step in 120:
		await _drive(0.25, 30.0, _beside_the_road.bind(-1.85))
		if is_hit.call():
			break
	await _drive(1.0, 0.0, _beside_the_road.bind(-1.85))
	assert_true(is_hit.call(), "it has hit a car")
	assert_equal(streak.multiplier, 1, "the multiplier, which a crash does not raise")
	assert_less(car.speed, 15.0, "the speed after it")
	assert_less(highest_m, 1.0, "the height over the ground")
	assert_less(tilt_degrees, 45.0, "the tilt")


func _exit_tree() -> void:
	for code in [KEY_W, KEY_A, KEY_D]:
		_hold(code, false)


func _start_on_the_keys(traffic_count: int, speed_m_s: float, has_rails := false) -> void:
	await start(traffic_count)
	road.use_guard_rails = has_rails
	await simulate_seconds(2.0)
	await tap_key(KEY_W)
	assert_false(demo.player.is_on_autopilot, "the autopilot, after a key")
	car.teleport(car.global_transform, speed_m_s)
	car.impact.connect(func(_speed, _position, body): impacts.append(body))


## 20 m ahead, and this far to the right of the centre line.
func _beside_the_road(right_m: float) -> Vector3:
	var here_m := road.get_nearest_distance(car.global_position)
	var way := -1.0 if demo.player.get("_driver").reverse else 1.0
	var pose := road.get_global_pose_at(here_m + 20.0 * way)
	return pose.origin - pose.basis.x * right_m * way


func _drive(seconds: float, speed_m_s: float, aim: Callable) -> void:
	for tick in roundi(seconds * Engine.physics_ticks_per_second):
		var to_aim: Vector3 = car.to_local(aim.call())
		var left_rad := atan2(-to_aim.x, -to_aim.z) - 0.15 * car.angular_velocity.y
		_hold(KEY_A, left_rad > 0.02)
		_hold(KEY_D, left_rad < -0.02)
		_hold(KEY_W, car.speed < speed_m_s)
		await simulate_ticks(1)
		var place := car.global_position
		var ray := PhysicsRayQueryParameters3D.create(
			place + 0.4 * Vector3.UP, place + 20.0 * Vector3.DOWN, 1, [car.get_rid()]
		)
		var ground := car.get_world_3d().direct_space_state.intersect_ray(ray)
		highest_m = maxf(highest_m, place.y - ground.position.y if ground else INF)
		widest_m = maxf(widest_m, road.get_nearest_point(place).distance_to(place))
		tilt_degrees = maxf(tilt_degrees, rad_to_deg(car.global_basis.y.angle_to(Vector3.UP)))


func _hold(code: Key, is_pressed: bool) -> void:
	var key := InputEventKey.new()
	key.keycode = code
	key.physical_keycode = code
	key.pressed = is_pressed
	if Input.is_physical_key_pressed(code) != is_pressed:
		Input.parse_input_event(key)
		Input.flush_buffered_events()
