# run-with: godot-physics, jolt
# timeout-s: 400
extends TestCase
## The demo as it ships, with all five nodes together.

const Microphone := preload("../engine/microphone.gd")

var demo: Node = load(ProjectSettings.get_setting("application/run/main_scene")).instantiate()
var car: RaycastVehicle = demo.get_node("Car")
var terrain: QuadTreeTerrain = demo.get_node("Terrain")
var marks: SkidMarkRibbon = demo.get_node("SkidMarks")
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
	get_tree().physics_interpolation = true
	add_child(microphone)
	add_child(demo)


func test_a_minute_down_the_road_and_off_over_the_hills() -> void:
	demo.get_node("Car/Input").enabled = false
	demo.get_node("FloatingOrigin").shifted.connect(
		func(_offset: Vector3) -> void: shift_count += 1
	)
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
	assert_greater(absf(car.global_position.y - road_height_m), 3.0, "and the levelled patch")

	assert_equal(tick_count, 60 * Engine.physics_ticks_per_second)
	assert_greater(shift_count, 0, "the number of origin shifts")
	assert_greater(heard_rpms.max() / heard_rpms.min(), 1.3, "the range of revs that was heard")
	assert_less(worst.flight_ticks, 6, "the most ticks with no wheel on the ground")
	assert_less(worst.depth_m, 0.15, "the deepest that it was in the ground")
	assert_less(worst.tilt_deg, 30.0, "its greatest tilt")
	assert_less(worst.jolt_m_s, 1.0, "the largest change of velocity in a tick")
	assert_equal(worst.stray_marks, 0, "ticks that left a mark without slip")


func test_keys_and_a_gamepad_drive_it_and_the_display_follows() -> void:
	var dashboard := demo.get_node("Hud/Dashboard")
	var key := InputEventKey.new()
	key.physical_keycode = KEY_W
	key.pressed = true
	Input.parse_input_event(key)
	await simulate_seconds(7.0)
	assert_greater(car.speed, 27.8, "a sports car's speed after 7 s, starting included")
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
		await simulate_seconds(7.0 * pull + 0.1)
		assert_equal(dashboard.gear_text, "R", "the gear after braking to a stop and holding on")


func test_the_circuits_roads_meet_end_to_end() -> void:
	var roads := demo.get_node("Circuit").get_children()
	for index in roads.size():
		var end: Transform3D = roads[index - 1].transform * roads[index - 1].get_skeleton()[-1]
		assert_near(end.origin, roads[index].position, 0.001, "the join at " + roads[index].name)
		assert_near(end.basis.z, roads[index].basis.z, 0.0001, "the heading there")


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
	var ahead := car.global_position - 15.0 * car.global_basis.z
	var nearest := Vector3.INF
	for road: RoadGenerator in demo.get_node("Circuit").get_children():
		var rings := road.get_skeleton()
		var local := road.to_local(ahead)
		for index in rings.size() - 1:
			var ends := [rings[index].origin, rings[index + 1].origin]
			var point := road.to_global(
				Geometry3D.get_closest_point_to_segment(local, ends[0], ends[1])
			)
			if point.distance_to(ahead) < nearest.distance_to(ahead):
				nearest = point
	return nearest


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
	var depth_m := terrain.get_ground_position(car.global_position).y - car.global_position.y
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
