# run-with: godot-physics, jolt
# timeout-s: 600
extends "drive_case.gd"
## The drive as it ships, with all of the nodes together.

const Microphone := preload("../engine/microphone.gd")

var microphone := Microphone.new()

var tick_count := 0
var shift_count := 0
var heard_rpms: Array[float] = []
var airborne_ticks := 0
var ticks_since_slip := 1000
var last_mark_count := 0
var last_velocity := Vector3.ZERO
var worst := {
	"flight_ticks": 0, "depth_m": -INF, "tilt_deg": 0.0, "jolt_m_s": 0.0, "stray_marks": 0
}


func _ready() -> void:
	add_child(microphone)


func test_a_minute_down_the_road_and_off_over_the_hills() -> void:
	await start(0)
	take_the_controls()
	car.teleport(car.global_transform)
	# This drive steers round nothing.
	car.collision_mask = 1
	origin.threshold = 300.0
	origin.shifted.connect(func(_offset: Vector3) -> void: shift_count += 1)
	await _drive(2.0, 0.0, _road_ahead)
	assert_true(car.engine is EngineSimPlayer and car.engine.is_running(), "the V8 has started")

	for speed_m_s in [4.0, 12.0, 21.0, 17.0]:
		await _drive(6.5, speed_m_s, _road_ahead)
		assert_near(car.speed, speed_m_s, 2.0, "the speed")
		assert_equal(_surfaces(), ["tarmac", "tarmac", "tarmac", "tarmac"])
		_listen()
	assert_equal(marks.get_point_count(), 0, "marks left by gentle driving")

	car.handbrake = 1.0
	await _drive(1.0, 0.0, _road_ahead)
	car.handbrake = 0.0
	assert_greater(marks.get_point_count(), 20, "marks left by the handbrake")
	var rear_wheel: RaycastVehicleWheel = car.get_wheels()[3]
	assert_true(
		marks.get_bounds().grow(1.0).has_point(rear_wheel.contact_point), "they lie under it"
	)

	var road_height_m := car.global_position.y
	var away := -car.global_basis.z.rotated(Vector3.UP, -0.6)
	for leg in 4:
		# Holding a low gear for the last leg takes the revs up.
		if leg == 3:
			car.drivetrain = car.drivetrain.duplicate()
			car.drivetrain.automatic = false
			car.gear = 2
		await _drive(7.75, 18.0 + leg, func() -> Vector3: return car.global_position + 30.0 * away)
		_listen()
	assert_false("tarmac" in _surfaces(), "it has left the road")
	assert_greater(absf(car.global_position.y - road_height_m), 3.0, "and its level")

	assert_equal(tick_count, 60 * Engine.physics_ticks_per_second)
	assert_greater(shift_count, 0, "the number of origin shifts")
	assert_greater(heard_rpms.max() / heard_rpms.min(), 1.3, "the range of revs that was heard")
	assert_less(worst.flight_ticks, 6, "the most ticks with no wheel on the ground")
	assert_less(worst.depth_m, 0.15, "the deepest that it was in the ground")
	assert_less(worst.tilt_deg, 30.0, "its greatest tilt")
	assert_less(worst.jolt_m_s, 1.0, "the largest change of velocity in a tick")
	assert_equal(worst.stray_marks, 0, "ticks that left a mark without slip")


func test_keys_and_a_gamepad_drive_it_and_the_display_follows() -> void:
	await start(0)
	car.teleport(car.global_transform)
	var dashboard := demo.get_node("Hud/Dashboard")
	var key := InputEventKey.new()
	key.physical_keycode = KEY_W
	key.pressed = true
	Input.parse_input_event(key)
	await _steer_by_stick(5.5)
	assert_greater(car.speed, 27.8, "a sports car's speed after 5.5 s")
	assert_near(dashboard.speed_text.to_float(), 3.6 * car.speed, 2.0)
	assert_near(dashboard.rpm_text.to_float(), car.engine_rpm, 600.0)
	assert_equal(dashboard.gear_text, str(car.gear))
	assert_true(get_viewport().get_camera_3d().is_position_in_frustum(car.global_position))
	key = key.duplicate()
	key.pressed = false
	Input.parse_input_event(key)

	for pull in [1.0, 0.0]:
		var trigger := InputEventJoypadMotion.new()
		trigger.axis = JOY_AXIS_TRIGGER_LEFT
		trigger.axis_value = pull
		Input.parse_input_event(trigger)
		await _steer_by_stick(5.0 * pull + 0.1)
		assert_equal(dashboard.gear_text, "R", "the gear after braking to a stop and holding on")


func test_it_opens_on_the_move_and_the_autopilot_drives_through_traffic() -> void:
	await start()
	assert_true(terrain.is_loaded(), "the ground is whole as the curtain lifts")
	assert_false(get_viewport().disable_3d)
	assert_greater(car.linear_velocity.length(), 10.0, "the speed at the start")
	var seen := {}
	var widest_m := 0.0
	for second in 20:
		await simulate_seconds(1.0)
		widest_m = maxf(widest_m, absf(road.get_sideways_offset(car.global_position)))
		for other: RaycastVehicle in traffic.get_vehicles():
			var pose := road.get_global_pose_at(road.get_nearest_distance(other.global_position))
			var paint: Material = other.get_node("Body").get_active_material(0)
			seen[paint.albedo_color] = true
			seen["oncoming" if other.linear_velocity.dot(pose.basis.z) < 0.0 else "ahead"] = true
			seen["engine"] = seen.get("engine", true) and other.engine is EngineSimPlayer
	assert_false(demo.get_node("Curtain").visible, "the curtain")
	assert_less(widest_m, road.width / 2.0, "the furthest that it was from the centre line")
	assert_greater(streak.driven_m, 250.0, "the distance driven")
	assert_equal(streak.points, 0.0, "the autopilot's points")
	assert_true(seen.has_all(["oncoming", "ahead"]), "traffic goes both ways")
	assert_true(seen.engine, "every car has a simulated engine")
	assert_greater(seen.keys().filter(func(it) -> bool: return it is Color).size(), 3, "colours")


func _steer_by_stick(seconds: float) -> void:
	for tick in range(roundi(seconds * Engine.physics_ticks_per_second), -1, -1):
		var to_aim := car.to_local(_road_ahead())
		var stick := InputEventJoypadMotion.new()
		stick.axis = JOY_AXIS_LEFT_X
		stick.axis_value = clampf(6.0 * atan2(to_aim.x, -to_aim.z), -1.0, 1.0) if tick else 0.0
		Input.parse_input_event(stick)
		await simulate_ticks(1)


func _drive(seconds: float, speed_m_s: float, aim: Callable) -> void:
	for tick in roundi(seconds * Engine.physics_ticks_per_second):
		var to_aim: Vector3 = car.to_local(aim.call())
		car.steering = 2.0 * atan2(-to_aim.x, -to_aim.z)
		car.throttle = clampf(0.25 * (speed_m_s - car.speed), 0.0, 0.45)
		car.brake = clampf(0.1 * (car.speed - speed_m_s), 0.0, 0.2) if speed_m_s > 0.0 else 0.0
		await simulate_ticks(1)
		_watch()


## The centre line, 15 m ahead.
func _road_ahead() -> Vector3:
	return road.get_nearest_point(car.global_position - 15.0 * car.global_basis.z)


func _watch() -> void:
	tick_count += 1
	var wheels := car.get_wheels()
	airborne_ticks = airborne_ticks + 1 if wheels.all(func(w) -> bool: return w.in_air) else 0
	# A tyre's force peaks at 5% slip or more, so nothing under that is a slide.
	var slips := func(w) -> bool: return w.sliding_speed > 0.05 * absf(w.road_speed)
	ticks_since_slip = 0 if wheels.any(slips) else ticks_since_slip + 1
	# Soft ground takes a track from a rolling tyre.
	var may_mark := (
		ticks_since_slip <= 6 or _surfaces().any(func(it) -> bool: return it != "tarmac")
	)
	worst.stray_marks += int(marks.get_point_count() > last_mark_count and not may_mark)
	last_mark_count = marks.get_point_count()
	# By a ray, since the ground's triangles cut the corners of its heights at an embankment.
	var place := car.global_position
	var ray := PhysicsRayQueryParameters3D.create(
		place + 5.0 * Vector3.UP, place + 5.0 * Vector3.DOWN, 1, [car.get_rid()]
	)
	var ground := car.get_world_3d().direct_space_state.intersect_ray(ray)
	var depth_m: float = ground.position.y - place.y if ground else INF
	worst.depth_m = maxf(worst.depth_m, depth_m)
	worst.flight_ticks = maxi(worst.flight_ticks, airborne_ticks)
	worst.tilt_deg = maxf(worst.tilt_deg, rad_to_deg(car.global_basis.y.angle_to(Vector3.UP)))
	worst.jolt_m_s = maxf(worst.jolt_m_s, car.linear_velocity.distance_to(last_velocity))
	last_velocity = car.linear_velocity


func _listen() -> void:
	# Eight cylinders fire in two turns.
	var firing_hz := 4.0 * car.engine_rpm / 60.0
	var sound := microphone.record_still(0.5)
	assert_greater(Microphone.rms(sound), 0.003, "the engine's level")
	assert_near(Microphone.line_near_hz(sound, firing_hz), firing_hz, 0.03 * firing_hz, "its pitch")
	heard_rpms.append(car.engine_rpm)


func _surfaces() -> Array:
	return car.get_wheels().map(func(wheel) -> String: return wheel.surface_name)
