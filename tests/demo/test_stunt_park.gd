# run-with: godot-physics, jolt
# timeout-s: 600
extends TestCase

var park: Node3D = preload("res://stunt_park/stunt_park.tscn").instantiate()
var car: RaycastVehicle = park.get_node("Car")
var lap := park.get_node("Park/Lap").get_children()
var half_pipe: RoadGenerator = park.get_node("Park/Lap/HalfPipe")


func _ready() -> void:
	# The preset's plain motor repeats exactly, however busy the machine is.
	park.get_node("Car/Engine").free()
	add_child(park)
	park.get_node("Car/Input").enabled = false


func test_it_uses_all_seven_algorithms_and_its_lap_has_no_gap() -> void:
	var algorithms := {}
	for road: RoadGenerator in park.find_children("*", "RoadGenerator"):
		algorithms[road.algorithm] = true
		assert_equal(road.get_setup_warnings(), PackedStringArray(), road.name)
	assert_equal(algorithms.size(), 7)
	for index in lap.size():
		var end_m := _floor_m(lap[index - 1], lap[index - 1].get_path_length())
		assert_near(end_m, _floor_m(lap[index], 0.0), 0.002, "the join at " + lap[index].name)


func test_a_car_drives_the_loop_the_half_pipes_walls_and_the_rest_of_the_lap() -> void:
	var runs := {}
	for index in lap.size():
		runs[lap[index].name] = await _drive(index)
		if not assert_true(runs[lap[index].name].is_through, "it gets through " + lap[index].name):
			return
	assert_less(runs.Loop.least_up, -0.98, "how upright it is at the top of the loop")
	assert_greater(runs.Loop.highest_m, 25.0, "its height there")
	assert_equal(runs.Loop.fewest_wheels, 4, "the fewest wheels on the loop")
	assert_greater(runs.HalfPipe.highest_m, 2.5, "its height on the half-pipe's wall")
	assert_greater(runs.HalfPipe.leftmost_m, 6.0, "how far up the left wall it goes")
	assert_less(runs.HalfPipe.rightmost_m, -6.0, "how far up the right wall it goes")
	assert_greater(runs.HalfPipe.fewest_wheels, 1, "the fewest wheels on the half-pipe")
	for title: StringName in runs:
		assert_less(runs[title].jolt_m_s, 1.5, "the most speed lost in a tick on " + title)
		assert_equal(runs[title].hidden_ticks, 0, "ticks with the car out of sight on " + title)


func test_full_throttle_alone_clears_the_loop_and_backspace_restarts() -> void:
	var start := car.global_position
	var least_up := 1.0
	car.throttle = 1.0
	while least_up > -0.9 or car.global_position.z < lap[2].global_position.z + 10.0:
		await simulate_ticks(1)
		least_up = minf(least_up, car.global_basis.y.y)
		if car.speed < 1.0 and car.global_position.distance_to(start) > 20.0:
			break
	assert_less(least_up, -0.9, "how upright it has been")
	assert_greater(car.global_basis.y.y, 0.99, "how upright it comes out")
	assert_less(absf(lap[2].get_sideways_offset(car.global_position)), 3.5, "its place on the road")
	var key := InputEventKey.new()
	key.physical_keycode = KEY_BACKSPACE
	key.pressed = true
	Input.parse_input_event(key)
	await simulate_ticks(3)
	assert_near(car.global_position, start, 0.2)


## Steers for a point ahead with the car's ordinary inputs, until it leaves one road of the lap.
func _drive(index: int) -> Dictionary:
	var road: RoadGenerator = lap[index]
	var run := {"is_through": false, "least_up": 1.0, "fewest_wheels": 4, "jolt_m_s": 0.0}
	run.merge({"highest_m": 0.0, "leftmost_m": 0.0, "rightmost_m": 0.0, "hidden_ticks": 0})
	var speed_m_s := 31.0 if index < 2 else 20.0 if index < 7 else 15.0
	for tick in 20 * Engine.physics_ticks_per_second:
		var distance_m := road.get_nearest_distance(car.global_position)
		if distance_m > road.get_path_length() - 0.01:
			run.is_through = true
			break
		var to_aim := car.to_local(_aim_m(index, distance_m + 10.0))
		car.steering = clampf(2.0 * atan2(-to_aim.x, -to_aim.z), -1.0, 1.0)
		car.throttle = clampf(0.5 * (speed_m_s - car.speed), 0.0, 1.0)
		car.brake = clampf(0.2 * (car.speed - speed_m_s - 2.0), 0.0, 0.6)
		var last_speed_m_s := car.linear_velocity.length()
		await simulate_ticks(1)
		run.jolt_m_s = maxf(run.jolt_m_s, last_speed_m_s - car.linear_velocity.length())
		run.least_up = minf(run.least_up, car.global_basis.y.y)
		run.highest_m = maxf(run.highest_m, car.global_position.y - lap[0].global_position.y)
		run.leftmost_m = maxf(run.leftmost_m, road.get_sideways_offset(car.global_position))
		run.rightmost_m = minf(run.rightmost_m, road.get_sideways_offset(car.global_position))
		var touching := car.get_wheels().filter(func(wheel) -> bool: return not wheel.in_air)
		run.fewest_wheels = mini(run.fewest_wheels, touching.size())
		run.hidden_ticks += int(not _is_in_sight())
	return run


func _is_in_sight() -> bool:
	var camera := get_viewport().get_camera_3d()
	var middle := car.to_global(Vector3.UP * 0.6)
	var ray := PhysicsRayQueryParameters3D.create(
		middle, camera.global_position, 1, [car.get_rid()]
	)
	var is_clear := park.get_world_3d().direct_space_state.intersect_ray(ray).is_empty()
	return is_clear and camera.is_position_in_frustum(middle)


## The middle of the lap, but for a swing up each wall of the half-pipe.
func _aim_m(index: int, distance_m: float) -> Vector3:
	var road: RoadGenerator = lap[index % lap.size()]
	if distance_m > road.get_path_length():
		return _aim_m(index + 1, distance_m - road.get_path_length())
	if road != half_pipe:
		return _floor_m(road, distance_m)
	var swing_rad := 0.85 * sin(TAU * minf(distance_m / 95.0, 1.0))
	var wall_m := Vector3(sin(swing_rad), -cos(swing_rad), 0.0) * (road.radius - road.thickness)
	return road.get_global_pose_at(distance_m) * wall_m


func _floor_m(road: RoadGenerator, distance_m: float) -> Vector3:
	var depth_m := 0.0
	if road == half_pipe:
		depth_m = road.radius - road.thickness
	elif road.algorithm == RoadGenerator.ALGORITHM_ROAD:
		depth_m = lerpf(road.concave, road.end_concave, distance_m / road.get_path_length())
	return road.get_global_pose_at(distance_m) * Vector3(0.0, -depth_m, 0.0)
