# run-with: godot-physics, jolt
# timeout-s: 900
extends "traffic_case.gd"
## Every kind of car keeps its lane, with a driver that is told nothing about it.

const COUNTRY := [[100, 0], [60, 30], [50, -60, 0.05], [30, 70, -0.05], [30, 0]]
## Two hairpins of 12 m radius on a 10% grade, with legs that close to 10 m of each other.
const HAIRPINS := [
	[30, 0, 0.1],
	[41.9, 200, 0.1],
	[30, 0, 0.1],
	[20, -20, 0.1],
	[41.9, -200, 0.1],
	[30, 20, 0.1],
]


func test_every_preset_follows_a_country_road_on_its_simulated_engine() -> void:
	var road := add_course(COUNTRY)
	var trips := all_cars.map(
		func(name: String) -> Trip: return start(make_ghost(name, true), road, 8.0)
	)
	await _check_drive(trips, 70.0, 0.45)
	for trip: Trip in trips:
		assert_greater(trip.top_speed, 12.0, "%s's top speed" % trip.car.name)
		assert_less(trip.top_speed, 22.5, "%s's top speed" % trip.car.name)
		# 0.4 of at most 1.3 g, and a fifth more for corrections.
		assert_less(trip.worst_cornering, 6.1, "%s's cornering" % trip.car.name)


func test_every_preset_climbs_and_descends_hairpins() -> void:
	var road := add_course(HAIRPINS)
	var trips := []
	for name: String in all_cars if is_long_run() else ["sports_car", "truck", "tracked_carrier"]:
		trips.append(start(make_ghost(name), road, 8.0))
		if is_long_run() or name == "sports_car":
			var car := make_ghost(name)
			car.name += " going down"
			trips.append(start(car, road, road.get_path_length() - 8.0, {reverse = true}))
	await _check_drive(trips, 70.0, 0.7)


func test_manual_gears_a_clutch_pedal_and_no_assists_climb_too() -> void:
	var road := add_course([[40, 0, 0.1], [37.7, 180, 0.1], [130, 0]])
	var trips := []
	for name: String in ["bare", "hatchback", "truck"] + (["sports_car"] if is_long_run() else []):
		for has_pedal: bool in (
			[false, true] if is_long_run() or name == "hatchback" else [name != "truck"]
		):
			var car := make_ghost(name, name == "hatchback")
			car.drivetrain = (
				car.drivetrain.duplicate() if car.drivetrain else RaycastVehicleDrivetrain.new()
			)
			car.drivetrain.automatic = false
			if has_pedal:
				car.name += " with a pedal"
				car.drivetrain.coupling = RaycastVehicleDrivetrain.COUPLING_MANUAL_CLUTCH
				car.assists = RaycastVehicleAssists.new()
				car.assists.disable_all()
			var trip := start(car, road, 8.0)
			car.gear = 0
			car.gear_changed.connect(
				func(gear: int) -> void: car.set_meta("top", maxi(gear, car.get_meta("top", 0)))
			)
			trips.append(trip)
	await _check_drive(trips, 90.0, 0.7)
	for trip: Trip in trips:
		assert_greater(trip.car.get_meta("top"), 1, "%s's top gear" % trip.car.name)
		assert_greater(trip.car.engine_rpm, 400.0, "%s's revs at the end" % trip.car.name)


func test_it_drives_alike_at_30_and_240_hz() -> void:
	for rate_hz: int in [30, 240]:
		await use_tick_rate(rate_hz)
		var road := add_course([[50, 0], [40, -40], [37.7, 180, 0.1], [20, 0]])
		var names: Array = ["drift_car", "truck", "hatchback"] if rate_hz == 30 else ["bare"]
		if is_long_run():
			names = all_cars
		var trips := names.map(
			func(name: String) -> Trip: return start(make_ghost(name), road, 8.0)
		)
		await _check_drive(trips, 50.0, 0.7)
		for child in get_children():
			child.free()


func test_it_keeps_left_in_both_directions() -> void:
	var road := add_straight(120.0, {bend_degrees = Vector3(0, 40, 0), segments = 12})
	var along := start(make_ghost("bare"), road, 8.0, {drive_on_left = true})
	var back := start(make_ghost("bare"), road, 112.0, {drive_on_left = true, reverse = true})
	await _check_drive([along, back], 30.0, 0.3)
	assert_near(road.get_sideways_offset(along.car.global_position), 1.75, 0.2, "toward +X")
	assert_near(road.get_sideways_offset(back.car.global_position), -1.75, 0.2, "toward -X")


func _check_drive(trips: Array, limit_s: float, tolerance_m: float) -> void:
	var seconds := await follow(trips, limit_s, have_signalled(trips, "end_reached"))
	print("all there after %.1f s" % seconds)
	for trip: Trip in trips:
		print(trip)
		var name := trip.car.name
		assert_equal(trip.signals, ["end_reached"] as Array[String], "%s's signals" % name)
		assert_less(trip.worst_lane_error_m, tolerance_m, "%s's lane error" % name)
		assert_greater(trip.least_margin_m, 0.0, "%s's tyres from the edge" % name)
		var left_m := trip.road.get_path_length() - 8.0 - trip.covered_m
		var nose_m := -body_m(trip.car).position.z
		assert_near(left_m - nose_m, 1.75, 1.25, "%s's nose from the end" % name)
