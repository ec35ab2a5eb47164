# run-with: godot-physics, jolt
# timeout-s: 300
extends "road_case.gd"
## A preset car on roads of many pieces.

var car: RaycastVehicle = load("res://addons/backroads/presets/sports_car.tscn").instantiate()


func test_a_car_feels_no_join_nor_shift_nor_edit_on_an_imported_circuit() -> void:
	var file := FileAccess.open("user://oval.csv", FileAccess.WRITE)
	file.store_line("x,y,width")
	for index in 200:
		file.store_line("%f,%f,9" % [150 * cos(TAU * index / 200), 100 * sin(TAU * index / 200)])
	file.close()
	var road := add_road()
	assert_equal(road.import_way_points("user://oval.csv"), OK)
	var origin := FloatingOrigin.new()
	add_child(origin)
	for child in car.get_children():
		if child.name in [&"Engine", &"Input"]:
			child.free()
	car.transform = road.get_global_pose_at(-100.0).rotated_local(Vector3.UP, PI)
	car.position.y += 0.5
	add_child(car)
	await simulate_seconds(2.0)
	var worst_m_s := 0.0
	var least_wheels := 4
	for tick in 16 * Engine.physics_ticks_per_second:
		var distance_m := road.get_nearest_distance(car.global_position)
		var to_aim := car.to_local(road.get_global_pose_at(distance_m + 10.0).origin)
		car.steering = clampf(2.0 * atan2(-to_aim.x, -to_aim.z), -1.0, 1.0)
		car.throttle = clampf(0.2 * (15.0 - car.speed), 0.0, 0.6)
		if tick % 200 == 100:
			origin.shift_to(tick * 1.7, 0.0, tick * -2.3)
		if tick % 150 == 75:
			road.thickness += 0.01
		var last_m_s := car.linear_velocity.y
		await simulate_ticks(1)
		if tick > 60:
			worst_m_s = maxf(worst_m_s, absf(car.linear_velocity.y - last_m_s))
		var touching := car.get_wheels().filter(func(wheel) -> bool: return not wheel.in_air)
		least_wheels = mini(least_wheels, touching.size())
	var end_m := road.get_nearest_distance(car.global_position)
	assert_true(end_m > 60.0 and end_m < 200.0, "it crosses the lap's join, to %s m" % end_m)
	assert_equal(least_wheels, 4, "the fewest wheels on the road")
	# One wheel that misses the road for a tick gives a quarter of g for that tick: 0.04 m/s.
	assert_less(worst_m_s, 0.01, "the most that its vertical speed changes in a tick")
