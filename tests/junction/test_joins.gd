# run-with: godot-physics, jolt
# timeout-s: 400
extends "junction_case.gd"
## The joins, as rays and a car find them.


func test_a_level_t_and_crossroads_have_no_step() -> void:
	var roads := add_level_t()
	var junction := add_junction()
	await _assert_smooth(junction, 3)
	roads[1].get_child(1).position.x = -80.0
	await _assert_smooth(junction, 4)


func test_a_t_on_a_banked_slope_has_no_step() -> void:
	add_hillside(false)
	await _assert_smooth(add_junction(), 3)


func test_a_crossroads_on_a_banked_slope_has_no_step() -> void:
	add_hillside(true)
	await _assert_smooth(add_junction(), 4)


func test_five_ends_of_all_kinds_have_no_step() -> void:
	var presets := ["highway", "street", "country_road", "street", "country_road"]
	for arm in 5:
		var way := Vector3(0, 0.03 * (arm - 2), 1).rotated(Vector3.UP, [0, 1.2, 2.0, 3.3, 5.0][arm])
		var places := [way * (4 + 2 * arm), way * 90]
		if arm % 2:
			places.reverse()
		add_preset(presets[arm], places, arm - 2.0)
	await _assert_smooth(add_junction(), 5)


func test_a_slip_road_at_15_degrees_and_a_staggered_crossroads_have_no_step() -> void:
	add_preset("country_road", [Vector3(0, 0, -120), Vector3(0, 0, 120)])
	var side := add_preset("street", [Vector3.ZERO, Vector3(0, 0, 120)])
	side.rotation_degrees.y = 15.0
	var junction := add_junction()
	await _assert_smooth(junction, 3)
	side.rotation_degrees.y = 90.0
	side.position.z = 7.0
	add_preset("street", [Vector3(-80, 1, -7), Vector3(0, 0, -7)])
	await _assert_smooth(junction, 4)


func test_roads_with_no_way_points_are_joined_too() -> void:
	var shape := {length = 80.0, width = 7.0, end_width = 9.0, end_height = 5.0, segments = 8}
	add_road(shape.merged({position = Vector3(0, -2.5, -40), concave = -0.1}))
	add_road(shape.merged({rotation_degrees = Vector3(0, 70, 0), bend_degrees = Vector3(0, 30, 4)}))
	await _assert_smooth(add_junction(), 3)


func test_it_follows_origin_shifts_without_being_built_again() -> void:
	var origin := FloatingOrigin.new()
	add_child(origin)
	add_hillside(true)
	var junction := add_junction()
	await settle()
	var mouth := junction.get_arm_global_pose(1).origin
	var builds := []
	junction.generated.connect(func() -> void: builds.append(true))
	for x_m: float in [700.3, 4.9e6, -300.0]:
		origin.shift_to(x_m, 0.0, 0.0)
		await settle()
	await _assert_smooth(junction, 4)
	assert_near(junction.get_arm_global_pose(1).origin, mouth + Vector3.RIGHT * 300, 0.001)
	assert_equal(builds.size(), 0, "the builds")


func test_it_is_as_smooth_at_4900_km() -> void:
	var origin := FloatingOrigin.new()
	add_child(origin)
	var roads := add_hillside(true)
	for road in roads:
		for point: RoadGeneratorWayPoint in road.get_children():
			var near := point.position
			point.precise_position = [near.x + 4.9e6 + 0.3, near.y, near.z - 4.9e6 + 0.1]
	var junction := add_junction({roads = roads})
	await settle()
	origin.shift_to(4.9e6, 0.0, -4.9e6)
	await _assert_smooth(junction, 4)
	roads[1].shoulder_width = 0.8
	await _assert_smooth(junction, 4)


func test_a_car_crosses_a_t_with_no_jolt() -> void:
	add_hillside(false)
	var junction := add_junction()
	await settle()
	var side := 2 if junction.has_arm_priority(1) else 1
	await _assert_driven(junction, side, 0, 6.0)
	await _assert_driven(junction, 0, 3 - side, 18.0)


func test_a_car_crosses_a_crossroads_with_no_jolt() -> void:
	add_hillside(true)
	var junction := add_junction()
	await settle()
	await _assert_driven(junction, 1, 3, 8.0)
	await _assert_driven(junction, 2, 3, 6.0)


func _assert_smooth(junction: RoadGeneratorJunction, arm_count: int) -> void:
	await settle()
	assert_equal(junction.get_arm_count(), arm_count, "the arms")
	var step_m := worst_step_m(junction)
	print("worst step: %.3f mm" % (1000.0 * step_m))
	assert_less(step_m, 0.001, "the worst step")


func _assert_driven(junction: RoadGeneratorJunction, from: int, to: int, speed_m_s: float) -> void:
	var way := Curve3D.new()
	way.add_point(_in_lane(junction, from, 28.0, 1.0))
	way.add_point(_in_lane(junction, from, 14.0, 1.0))
	for point in junction.get_crossing(from, to):
		way.add_point(point)
	way.add_point(_in_lane(junction, to, 10.0, -1.0))
	way.add_point(_in_lane(junction, to, 20.0, -1.0))
	var car: RaycastVehicle = load("res://addons/backroads/presets/sports_car.tscn").instantiate()
	for child in car.get_children():
		if child.name in [&"Engine", &"Input"]:
			child.free()
	add_child(car)
	var start := Transform3D(Basis(), way.get_point_position(0))
	start = start.looking_at(way.get_point_position(1))
	car.teleport(start.translated(Vector3.UP * (car.get_ride_height() + 0.06)), speed_m_s)
	var along_m := 0.0
	var worst_m_s := 0.0
	var least_wheels := 4
	var holders := {}
	for tick in 1200:
		along_m = way.get_closest_offset(car.global_position)
		if along_m > way.get_baked_length() - 12.0:
			break
		var to_aim := car.to_local(way.sample_baked(along_m + 2.0 + 0.4 * speed_m_s))
		car.steering = clampf(2.0 * atan2(-to_aim.x, -to_aim.z), -1.0, 1.0)
		car.throttle = clampf(0.2 * (speed_m_s - car.speed), 0.0, 0.6)
		var last_m_s := car.linear_velocity.y
		await simulate_ticks(1)
		if along_m > 22.0:
			worst_m_s = maxf(worst_m_s, absf(car.linear_velocity.y - last_m_s))
			var touching := car.get_wheels().filter(func(wheel) -> bool: return not wheel.in_air)
			least_wheels = mini(least_wheels, touching.size())
			holders[touching[0].contact_collider.get_parent()] = true
	print("worst jolt: %.4f m/s" % worst_m_s)
	assert_greater(along_m, way.get_baked_length() - 12.0, "how far it gets")
	assert_true(junction in holders and junction.get_arm_road(to) in holders, "what it drove on")
	assert_equal(least_wheels, 4, "the fewest wheels on the ground")
	# One wheel that misses the ground for a tick gives a quarter of g for that tick: 0.04 m/s.
	assert_less(worst_m_s, 0.04, "the most that its vertical speed changes in a tick")
	car.free()


## `side` is 1 for the lane that leads in, and -1 for the one that leads out.
func _in_lane(junction: RoadGeneratorJunction, arm: int, out_m: float, side: float) -> Vector3:
	var road := junction.get_arm_road(arm)
	var way := -1.0 if junction.is_arm_reversed(arm) else 1.0
	var distance_m := junction.get_arm_distance(arm) + way * out_m
	var left_m := -road.get_lane_offset(0, distance_m) * way * side
	return road.get_global_pose_at(distance_m) * Vector3(left_m, 0, 0)
