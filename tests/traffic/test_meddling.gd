extends "traffic_case.gd"
## What a game's own scripts and nodes do to drivers and traffic as they run.


## Asks its driver something whenever it is moved.
class Inquisitive:
	extends RaycastVehicle

	var driver: RaycastVehicleDriver
	var states := []

	func _notification(what: int) -> void:
		if what == NOTIFICATION_LOCAL_TRANSFORM_CHANGED and driver:
			states.append(driver.state)


func test_a_driver_puts_its_car_back_under_physics_interpolation() -> void:
	get_tree().physics_interpolation = true
	add_ground()
	var trip := start(make_solid("bare"), add_straight(200.0), 50.0, {reset_delay = 0.3})
	trip.car.teleport(at(90, 0, 50))
	await simulate_seconds(0.6)
	get_tree().physics_interpolation = false
	assert_equal(trip.signals, ["stuck", "returned_to_road"] as Array[String])


func test_a_script_may_ask_a_driver_while_that_moves_a_puppet() -> void:
	var car := make_solid("bare")
	car.set_script(Inquisitive)
	car.driver = start(car, add_straight(200.0), 50.0, {}, 10.0).driver
	car.puppet = true
	car.set_notify_local_transform(true)
	await simulate_ticks(5)
	assert_true(RaycastVehicleDriver.STATE_DRIVING in car.states)


func test_a_car_that_is_frozen_or_switched_off_waits_and_then_goes() -> void:
	var road := add_straight(200.0)
	var frozen := start(make_ghost("bare"), road, 50.0, {reset_delay = 0.5})
	var silent := start(make_ghost("bare"), road, 100.0, {reset_delay = 0.5})
	frozen.car.freeze = true
	silent.car.ignition = false
	await simulate_seconds(5.0)
	for trip: Trip in [frozen, silent]:
		assert_equal(trip.driver.state, RaycastVehicleDriver.STATE_WAITING)
		trip.car.freeze = false
		trip.car.ignition = true
	await simulate_seconds(3.0)
	for trip: Trip in [frozen, silent]:
		assert_true(trip.signals.is_empty())
		assert_greater(trip.car.speed, 2.0)


func test_it_stops_behind_a_car_that_was_frozen_at_speed() -> void:
	var road := add_straight(300.0)
	var ahead := spawn(make_solid("bare"), lane_pose(road, 90.0), 25.0)
	await simulate_ticks(2)
	ahead.freeze = true
	var trip := start(make_solid("bare"), road, 20.0, {}, 20.0)
	await simulate_seconds(8.0)
	assert_greater(ahead.position.z - trip.car.position.z, 7.0, "between their middles")
	assert_less(trip.car.speed, 3.0)


func test_it_overrules_a_players_input_wherever_that_is_in_the_tree() -> void:
	var trip := start(make_solid("bare"), add_straight(200.0), 50.0)
	trip.car.add_child(RaycastVehicleInput.new())
	await simulate_seconds(1.5)
	assert_greater(trip.car.speed, 2.0)


func test_a_driver_notices_at_once_that_its_road_among_many_has_moved() -> void:
	var trip := start(make_solid("bare"), add_straight(200.0), 50.0, {max_speed = 0.0})
	for index in 40:
		add_straight(10.0, {position = Vector3(20 + 20 * index, 0, 0)})
	for step: int in [1, 2]:
		await simulate_ticks(3)
		var error_m := trip.driver.lane_error
		trip.road.position.x += 0.4
		await simulate_ticks(2)
		assert_near(error_m - trip.driver.lane_error, 0.4, 0.05, "after move %d" % step)


func test_a_second_driver_warns_once() -> void:
	var trip := start(make_solid("bare"), add_straight(200.0), 50.0)
	var second := trip.driver.duplicate()
	trip.car.add_child(second)
	expect_logged("Its vehicle has another driver")
	await simulate_ticks(5)
	assert_equal(second.get_setup_warnings().size(), 1)
	trip.driver.enabled = false
	assert_true(second.get_setup_warnings().is_empty())


func test_it_drives_only_on_the_peer_that_simulates_its_car() -> void:
	var trip := start(make_solid("bare"), add_straight(200.0), 50.0)
	trip.car.add_child(RaycastVehicleReplicator.new(), true)
	trip.car.set_multiplayer_authority(7)
	await simulate_seconds(1.0)
	assert_near(trip.car.position.z, 50.0, 0.01)
	assert_equal(trip.driver.state, RaycastVehicleDriver.STATE_IDLE)
	trip.car.set_multiplayer_authority(1)
	await simulate_seconds(1.5)
	assert_greater(trip.car.speed, 2.0)


func test_a_copy_of_traffic_has_only_its_own_cars() -> void:
	var traffic := add_traffic(add_ring(150.0), null, {count = 3})
	await simulate_ticks(3)
	var copy := traffic.duplicate()
	add_child(copy)
	await simulate_ticks(3)
	assert_equal([copy.get_vehicles().size(), copy.get_child_count(true)], [3, 3])


func test_a_car_that_an_earlier_handler_freed_is_not_announced() -> void:
	var traffic := add_traffic(add_ring(150.0), null, {count = 3})
	var announced := []
	traffic.vehicle_placed.connect(
		func(car: RaycastVehicle) -> void:
			announced.append(car.name)
			for each in traffic.get_vehicles():
				each.free()
	)
	await simulate_ticks(3)
	assert_equal(announced.size(), 1)


func test_a_car_that_has_lost_its_driver_is_left_to_the_player() -> void:
	var traffic := add_traffic(add_ring(150.0), null, {count = 3})
	await simulate_ticks(3)
	var taken := traffic.get_vehicles()[0]
	taken.get_node("Driver").free()
	await simulate_seconds(1.0)
	assert_equal(traffic.get_vehicles().size(), 3)
	assert_false(taken in traffic.get_vehicles() or taken.puppet)


func test_a_car_that_is_used_again_has_its_driver_turned_on() -> void:
	var target := add_marker(Vector3(8, 0, 200))
	var traffic := add_traffic(add_straight(2000.0), target, {count = 1, radius = 150.0})
	await simulate_ticks(3)
	var driver: RaycastVehicleDriver = traffic.get_vehicles()[0].get_node("Driver")
	driver.enabled = false
	target.position.z = 1500.0
	await simulate_ticks(3)
	assert_equal(driver.state, RaycastVehicleDriver.STATE_DRIVING)


func test_traffic_moves_to_its_new_road() -> void:
	var traffic := add_traffic(add_ring(100.0), null, {count = 3})
	await simulate_ticks(3)
	traffic.road = add_ring(200.0)
	await simulate_seconds(2.0)
	assert_equal(traffic.get_vehicles().size(), 3)
	for car in traffic.get_vehicles():
		assert_near(car.position.length(), 200.0, 2.0)
