extends "preset_case.gd"


func test_it_finds_the_vehicle_above_it_and_lays_the_wheels_out_as_they_stand() -> void:
	add_ground()
	for preset: String in ["bare", "truck", "tracked_carrier"]:
		var car := spawn(make_preset(preset, false))
		var overlay := await _add_overlay(car)
		for wheel in car.get_wheels():
			var card := overlay.get_wheel_rect(wheel)
			assert_true(card.has_area() and overlay.get_rect().encloses(card), "a card is inside")
			for other in car.get_wheels():
				var step_px := overlay.get_wheel_rect(other).position - card.position
				var step_m := (other.position - wheel.position).snappedf(0.1)
				assert_equal(
					step_px.sign(), Vector2(step_m.x, step_m.z).sign(), "the way to a card"
				)


func test_no_wheel_uses_no_friction() -> void:
	expect_logged("`wheel` is null")
	assert_equal(RaycastVehicleOverlay.get_friction_use(null), Vector2.ZERO)


func test_sixteen_wheels_fit_on_a_small_screen() -> void:
	var car := RaycastVehicle.new()
	for index in 16:
		var wheel := RaycastVehicleWheel.new()
		wheel.position = Vector3(index % 2 - 0.5, 0.3, index / 2)
		car.add_child(wheel)
	var overlay := await _add_overlay(spawn(car))
	var corners := {}
	for wheel in car.get_wheels():
		corners[overlay.get_wheel_rect(wheel).position] = true
	assert_equal(corners.size(), 16, "the number of places")
	assert_true(Rect2(0, 0, 800, 600).encloses(overlay.get_rect()), "it fits")


func test_a_locked_tyre_uses_its_sliding_grip_on_any_ground() -> void:
	var wet := RaycastVehicleSurface.new()
	wet.grip = 0.6
	var ground := add_ground()
	var car := make_bare_car()
	car.assists = RaycastVehicleAssists.new()
	car.assists.disable_all()
	var tyre := RaycastVehicleTyre.new()
	tyre.sliding_grip = 0.7
	for wheel in car.get_wheels():
		wheel.tyre = tyre
		wheel.max_brake_torque = 9000.0
	spawn(car).brake = 1.0
	for label: Variant in ["tarmac", "ice", "sand", "metal", wet, func(_at): return wet]:
		ground.set_meta("backroads_surface", label)
		car.teleport(Transform3D.IDENTITY, 30.0)
		await simulate_seconds(1.0)
		for wheel in car.get_wheels():
			var use := RaycastVehicleOverlay.get_friction_use(wheel)
			assert_near(use, Vector2(0, 0.7), 0.03, "the place in the circle on %s" % label)


func test_a_left_turn_pulls_the_dots_left() -> void:
	add_ground()
	var car := spawn(make_bare_car(), Transform3D.IDENTITY, 15.0)
	car.steering = 1.0
	await simulate_seconds(1.0)
	for wheel in car.get_wheels():
		assert_near(RaycastVehicleOverlay.get_friction_use(wheel).x, -0.75, 0.26, "the pull")


func test_an_assist_lights_while_it_acts() -> void:
	add_ground().add_to_group("surface_snow")
	var car := spawn(make_bare_car(), Transform3D.IDENTITY, 20.0)
	var overlay := await _add_overlay(car)
	assert_false("ABS" in overlay.get_active_assists(), "ABS while rolling")
	car.brake = 1.0
	await simulate_seconds(0.5)
	assert_true("ABS" in overlay.get_active_assists(), "ABS while braking")
	car.brake = 0.0
	await simulate_seconds(0.6)
	assert_false("ABS" in overlay.get_active_assists(), "ABS afterwards")


func test_it_follows_wheels_and_vehicles_that_come_and_go() -> void:
	add_ground()
	var overlay := await _add_overlay(self)
	assert_equal(overlay.get_minimum_size(), Vector2.ZERO, "its size with no vehicle")
	var truck := spawn(make_preset("truck", false))
	overlay.vehicle = truck
	await simulate_ticks(3)
	var six_wheels_px := overlay.get_minimum_size().y
	truck.get_node("MiddleLeft").free()
	truck.get_node("MiddleRight").free()
	await simulate_ticks(3)
	assert_less(overlay.get_minimum_size().y, six_wheels_px, "its height with four wheels")
	truck.free()
	await simulate_ticks(3)
	assert_equal(overlay.get_minimum_size(), Vector2.ZERO, "its size once the vehicle is freed")


func _add_overlay(parent: Node) -> RaycastVehicleOverlay:
	var layer := CanvasLayer.new()
	var overlay := RaycastVehicleOverlay.new()
	layer.add_child(overlay)
	parent.add_child(layer)
	await simulate_ticks(3)
	return overlay
