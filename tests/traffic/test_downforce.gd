# run-with: godot-physics, jolt
extends "traffic_case.gd"
## A driver corners and brakes by the grip that its car's wings give.

const RADIUS_M := 150.0
const GRIP_USE := 0.8
const RACE := {max_speed = 90.0, grip_use = GRIP_USE}


func test_wings_raise_the_speed_in_a_bend() -> void:
	var road := add_course([[150, 0], [RADIUS_M * deg_to_rad(300.0), 300]], 14.0)
	var trips := [true, false].map(func(has_wings): return _race(road, has_wings, 40.0))
	await follow(trips, 12.0)
	# v²/r = share · μ · (g + ½ρ·ClA·v²/m), which leaves out that friction falls with load.
	var grip := GRIP_USE * 1.6
	var plain_m_s := sqrt(grip * GRAVITY * RADIUS_M)
	var winged_m_s := plain_m_s / sqrt(1.0 - grip * RADIUS_M * 0.5 * 1.225 * 4.0 / 800.0)
	assert_between(trips[0].car.speed, 1.2 * plain_m_s, winged_m_s, "the speed with wings")
	assert_within(trips[1].car.speed, plain_m_s, 0.06, "the speed without")
	for trip: Trip in trips:
		print(trip)
		assert_less(trip.worst_lane_error_m, 1.5, "the lane error")


func test_with_wings_it_brakes_later_but_in_time_for_its_brakes() -> void:
	var road := add_course([[500, 0], [80, 90], [350, 0]], 14.0)
	var trips := [true, false, true].map(func(has_wings): return _race(road, has_wings, 70.0))
	for wheel: RaycastVehicleWheel in trips[2].car.get_wheels():
		wheel.max_brake_torque = 900.0
	var speeds := [INF, INF, INF]
	for tick in 480:
		await simulate_ticks(1)
		for index in 3:
			if trips[index].car.position.z < 400.0:
				speeds[index] = trips[index].car.speed
	assert_greater(speeds[0], 1.05 * speeds[1], "the speed with wings, 100 m before the bend")
	assert_less(speeds[2], speeds[0], "the same with weak brakes")
	await follow(trips, 30.0, have_signalled(trips, "end_reached"))
	for trip: Trip in trips:
		print(trip)
		assert_less(trip.worst_lane_error_m, 1.5, "the lane error")
		assert_between(road.get_path_length() - trip.distance_m(), 2.0, 6.0, "the road left")


func _race(road: RoadGenerator, has_wings: bool, speed_m_s: float) -> Trip:
	var car := make_formula_car()
	car.collision_layer = 0
	if not has_wings:
		car.front_downforce_area = 0.0
		car.rear_downforce_area = 0.0
	return start(car, road, 10.0, RACE, speed_m_s)
