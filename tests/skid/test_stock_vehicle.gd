# run-with: godot-physics, jolt
extends "res://tests/skid/skid_case.gd"
## Marks and effects from Godot's own VehicleBody3D.


func test_it_marks_tarmac_and_squeals_under_hard_braking_but_not_while_it_rolls() -> void:
	add_ground()
	var car := spawn_stock_car(Vector3.BACK * 20.0)
	var ribbon := add_ribbon(car)
	var effects := RaycastVehicleTyreEffects.new()
	car.add_child(effects)
	car.engine_force = 500.0
	await simulate_seconds(1.5)
	assert_equal([ribbon.get_point_count(), effects.squeal_level], [0, 0.0], "points and squeal")
	var start_m := car.position.z
	car.engine_force = 0.0
	car.brake = 500.0
	await simulate_seconds(0.5)
	assert_greater(effects.squeal_level, 0.3, "the squeal")
	assert_greater(effects.particle_count, 10, "the smoke")
	var bounds := ribbon.get_bounds()
	assert_near(bounds.size.z, car.position.z - start_m + 2.6, 0.7, "the marks' length")
	assert_near(bounds.size.x, 1.6 + ribbon.width, 0.05, "their span")
	assert_less(worst_height_error_m(ribbon, Transform3D.IDENTITY), 0.001, "the worst error")


func test_a_sideways_slide_marks_through_origin_shifts() -> void:
	var ground := add_ground()
	var car := spawn_stock_car(Vector3.RIGHT * 20.0)
	var ribbon := SkidMarkRibbon.new()
	car.add_child(ribbon)
	add_origin(car, 6.0)
	await simulate_seconds(1.5)
	assert_less(ground.position.x, -12.0, "the distance shifted")
	assert_equal(count_marks(ribbon), 4, "the marks")
	assert_less(longest_quad_m(ribbon), 0.7, "the longest quad")
	var slid_m := ground.to_local(car.position).x
	assert_near(ribbon.get_bounds().size.x, slid_m + 1.6, 1.0, "the marks' length")


func test_it_leaves_tracks_on_snow_that_is_a_csg_shape_labelled_by_a_script() -> void:
	var ground := CSGBox3D.new()
	ground.size = Vector3(50, 2, 100)
	ground.position.y = -1.0
	ground.use_collision = true
	add_child(ground)
	await simulate_ticks(2)
	var ribbon := add_ribbon(spawn_stock_car(Vector3.BACK * 10.0))
	var label := func(at_m: Vector3) -> String:
		# A script may call back into the ribbon.
		return "snow" if at_m.z > 5.0 and ribbon.get_point_count() >= 0 else "tarmac"
	ground.set_meta("backroads_surface", label)
	await simulate_seconds(1.5)
	assert_equal(count_marks(ribbon), 4, "the marks")
	assert_near(ribbon.get_bounds().position.z, 5.0 - ribbon.fade_length, 0.2, "their start")


func test_its_ground_may_be_freed_under_it() -> void:
	var ground := add_surface("snow")
	var ribbon := add_ribbon(spawn_stock_car(Vector3.BACK * 10.0))
	await simulate_seconds(0.5)
	var count := ribbon.get_point_count()
	ground.free()
	await simulate_ticks(5)
	assert_greater(count, 50, "the points")
	assert_equal(ribbon.get_point_count(), count, "the points since")
