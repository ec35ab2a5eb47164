# run-with: godot-physics, jolt
# timeout-s: 400
extends "drive_case.gd"

const Catalogue := preload("res://country/props/catalogue.gd")


func test_clean_driving_scores_a_close_pass_doubles_it_and_a_crash_ends_it() -> void:
	DirAccess.remove_absolute("user://drive.cfg")
	await start(0)
	await tap_key(KEY_W)
	assert_false(demo.player.is_on_autopilot, "the autopilot after a touch of the throttle")
	take_the_controls()
	var start_m := road.get_nearest_distance(car.global_position)
	var start_points: float = streak.points
	_park_ahead(20.0, 3.7)
	await _follow_lane(2.5)
	var driven_m := road.get_nearest_distance(car.global_position) - start_m
	assert_near(streak.points - start_points, 0.1 * driven_m, 0.3, "a point for 10 m")
	assert_equal(streak.multiplier, 1, "the multiplier after passing a lane away")

	_park_ahead(20.0, 2.35)
	await _follow_lane(2.5)
	assert_equal(streak.multiplier, 2, "the multiplier after passing half a metre away")
	assert_equal(demo.get_node("Hud/Readout/News").text, "Close pass")

	var points: float = streak.points
	_park_ahead(15.0, 0.0)
	await _follow_lane(1.5)
	assert_less(streak.points, 2.0, "the points after a crash")
	assert_equal(streak.multiplier, 1)
	assert_contains(demo.get_node("Hud/Readout/News").text, "Crash")
	var best: int = streak.best_points
	assert_greater(best, points)
	demo.free()
	await start(0)
	assert_equal(streak.best_points, best, "the best in the next game")


func test_a_tree_stops_the_car_and_a_key_or_button_puts_it_back_on_the_road() -> void:
	await start(0)
	take_the_controls()
	await _follow_lane(1.0)
	var trunk := _find_trunk()
	var run_up := terrain.get_ground_position(trunk + 5.0 * Vector3.BACK) + 0.3 * Vector3.UP
	car.teleport(Transform3D(Basis.looking_at(trunk + 0.5 * Vector3.UP - run_up), run_up), 10.0)
	car.throttle = 0.0
	car.steering = 0.0
	await simulate_seconds(1.5)
	assert_greater(car.global_position.z, trunk.z + 1.0, "the car is still short of the trunk")
	assert_equal(streak.points, 0.0)
	await tap_key(KEY_R)
	assert_on_the_road("after R")

	car.teleport(Transform3D(Basis(Vector3.BACK, PI), run_up + 2.0 * Vector3.UP))
	await tap_button(JOY_BUTTON_Y)
	assert_on_the_road("after Y")
	await tap_key(KEY_F)
	await simulate_seconds(5.0)
	assert_greater(car.speed, 8.0, "its speed on the autopilot")


func _park_ahead(ahead_m: float, left_m: float) -> void:
	var other: RaycastVehicle = load("res://addons/backroads/presets/hatchback.tscn").instantiate()
	var pose := _get_lane_pose(ahead_m).translated_local(Vector3(left_m, 0.02, 0.0))
	demo.add_child(other)
	other.teleport(pose)


func _follow_lane(seconds: float) -> void:
	for tick in roundi(seconds * Engine.physics_ticks_per_second):
		var to_aim := car.to_local(_get_lane_pose(9.0).origin)
		car.steering = 3.0 * atan2(-to_aim.x, -to_aim.z)
		car.throttle = clampf(0.2 * (15.0 - car.speed), 0.0, 0.4)
		await simulate_ticks(1)


func _get_lane_pose(ahead_m: float) -> Transform3D:
	var distance_m := road.get_nearest_distance(car.global_position) + ahead_m
	var offset := Vector3(road.get_lane_offset(0, distance_m), 0.0, 0.0)
	return road.get_global_pose_at(distance_m).translated_local(offset)


func _find_trunk() -> Vector3:
	for plot: Node3D in demo.get_node("Scenery").plots.values():
		for pose: Transform3D in plot.get_poses(Catalogue.Kind.OAK):
			var at := plot.to_global(pose.origin)
			if terrain.get_normal(origin.origin_x + at.x, origin.origin_z + at.z).y > 0.99:
				return at
	return Vector3.INF
