# run-with: godot-physics, jolt, threaded-jolt
extends "traffic_case.gd"
## One call puts any body back on a road.


func test_each_kind_of_body_lands_upright_in_the_lane_that_suits_its_heading() -> void:
	add_straight(300.0, {position = Vector3(-80, 0, 0)})
	var road := add_straight(300.0, {end_height = 24.0, concave = -0.06, end_concave = -0.06})
	var bodies: Array[RigidBody3D] = [make_solid("truck"), make_stock_car(), make_crate()]
	for index in bodies.size():
		var body := bodies[index]
		add_child(body)
		var nose := Vector3.BACK if body is VehicleBody3D else Vector3.FORWARD
		for heading_degrees: float in [40.0, 150.0]:
			var basis := Basis(Vector3.UP, deg_to_rad(heading_degrees)) * Basis(Vector3.BACK, 2.5)
			body.global_transform = Transform3D(
				basis, Vector3(-25, 8 * index + 4, 100 * index + 50)
			)
			body.linear_velocity = Vector3(9, -9, 9)
			var way := signf((basis * nose).z)
			assert_true(RaycastVehicleDriver.return_to_road(body))
			var placed := body.global_position
			assert_near(placed.x, -1.75 * way, 0.02, "the lane")
			assert_near(placed.z, 100.0 * index + 50.0, 0.2, "the place along the road")
			assert_near(body.global_basis * nose, Vector3(0, 0.08, 1).normalized() * way, 0.01)
			await simulate_seconds(0.5)
			assert_near(body.global_position, placed, 0.3, "%s after 0.5 s" % body.get_class())
			assert_less(body.global_basis.y.angle_to(Vector3.UP), 0.12, "the tilt")


func test_a_road_takes_a_car_from_a_nearer_one_and_can_keep_left() -> void:
	add_straight(100.0)
	var road := add_straight(100.0, {position = Vector3(50, 0, 0)})
	var car := spawn(make_solid("bare"), at(0, 0, 500))
	assert_true(road.place_vehicle(car, true))
	assert_near(car.global_position.x, 48.25, 0.01, "the left lane, toward the start")
	assert_near(car.global_position.z, 97.5, 1.0, "with all of it on the road")


func test_it_takes_no_place_that_a_car_or_a_wall_has() -> void:
	add_straight(100.0)
	add_box(StaticBody3D.new(), at(0, 2, 56), Vector3(9, 2, 2))
	await simulate_ticks(2)
	var places := [56.0]
	for count in 5:
		var car := spawn(make_solid("bare"), at(20, 0, 50))
		assert_true(RaycastVehicleDriver.return_to_road(car))
		for z_m: float in places:
			assert_greater(absf(car.global_position.z - z_m), 3.3, "the distance to another")
		places.append(car.global_position.z)
	assert_near(places[1], 50.0, 0.01, "the first car's place")


func test_it_takes_the_place_of_a_car_that_is_queued_for_deletion() -> void:
	var road := add_straight(100.0)
	var old_level := Node3D.new()
	add_child(old_level)
	var old := spawn(make_solid("bare"), lane_pose(road, 50.0))
	old.reparent(old_level)
	var car := spawn(make_solid("bare"), at(20, 0, 50))
	car.global_basis = old.global_basis
	await simulate_ticks(2)
	old_level.queue_free()
	assert_true(road.place_vehicle(car))
	assert_near(car.global_position, old.global_position, 0.1)


func test_it_passes_over_a_road_that_is_queued_for_deletion() -> void:
	add_straight(100.0).queue_free()
	add_straight(100.0, {position = Vector3(50, 0, 0)})
	var car := spawn(make_solid("bare"), at(0, 0, 50))
	assert_true(RaycastVehicleDriver.return_to_road(car))
	assert_near(car.global_position.x, 50.0, 1.8)


func test_it_leaves_room_for_a_car_that_is_coming_to_brake() -> void:
	var road := add_straight(400.0)
	var fast := spawn(make_solid("bare"), lane_pose(road, 100.0), 25.0)
	var car := spawn(make_solid("bare"), lane_pose(road, 130.0).translated(Vector3(-9, 0, 0)))
	assert_true(road.place_vehicle(car))
	assert_less(car.global_position.z, fast.global_position.z - 3.3, "behind the other")


func test_a_car_with_a_driver_keeps_its_direction() -> void:
	var trip := start(make_solid("bare"), add_straight(200.0), 50.0)
	trip.car.teleport(at(15, 0, 80))
	assert_true(RaycastVehicleDriver.return_to_road(trip.car))
	await simulate_seconds(2.0)
	assert_greater(trip.distance_m(), 81.0)
	assert_true(trip.signals.is_empty())


func test_with_no_road_no_room_or_no_body_it_says_so_and_moves_nothing() -> void:
	var car := spawn(make_solid("bare"), at(20, 0, 0))
	expect_logged("there is no road that it can drive on")
	assert_false(RaycastVehicleDriver.return_to_road(car))
	var road := add_straight(6.0)
	assert_true(road.place_vehicle(spawn(make_solid("bare"))))
	expect_logged("its lane has no free place")
	assert_false(road.place_vehicle(car))
	assert_equal(car.global_position, Vector3(20, 0, 0))
	expect_logged("`return_to_road` needs a vehicle")
	assert_false(RaycastVehicleDriver.return_to_road(null))
	remove_child(car)
	expect_logged("it is not in the scene tree")
	assert_false(road.place_vehicle(car))
	car.free()
