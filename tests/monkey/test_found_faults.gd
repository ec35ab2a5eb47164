extends "../traffic/traffic_case.gd"
## One small test for each kind of fault that the monkey has found.

const Callbacks := preload("users/callbacks.gd")


func _exit_tree() -> void:
	Callbacks.relay = null


func test_a_handler_may_free_the_emitters_parent() -> void:
	var level := _add_level()
	var road := add_straight(20.0, {}, level)
	var states := []
	road.generated.connect(func() -> void: level.free())
	road.generated.connect(func() -> void: states.append(road.is_inside_tree()))
	await simulate_ticks(3)
	assert_equal(states, [false], "what a later handler sees")
	assert_false(is_instance_valid(road), "the road outlives the frame")


func test_a_handler_of_a_shift_may_free_the_level_during_a_jump() -> void:
	var level := _add_level()
	var endless := RoadGeneratorEndless.new()
	endless.target = spawn(make_bare_car())
	endless.lay_distance = 200.0
	add_straight(20.0, {}, level).add_child(endless)
	add_origin(endless.target, 2000.0).reparent(level)
	await simulate_ticks(2)
	level.get_child(-1).shifted.connect(func(_offset: Vector3) -> void: level.free())
	expect_logged("Add a FloatingOrigin")
	endless.jump_to(50_000.0)
	assert_false(is_instance_valid(level), "the level lives")
	await simulate_ticks(2)
	assert_false(is_instance_valid(endless), "the endless road lives")


func test_a_roads_script_may_free_the_level_and_no_query_runs_it() -> void:
	var level := _add_level()
	var road := add_straight(20.0, {}, level)
	road.algorithm = RoadGenerator.ALGORITHM_CUSTOM_SCRIPT
	road.custom_script = preload("users/road.gd")
	road.variables = {size = 1.0}
	Callbacks.relay = Callbacks.new()
	Callbacks.relay.road_script_ran.connect(func() -> void: level.free())
	road.get_path_length()
	assert_true(is_instance_valid(level), "the level lives after a query")
	await simulate_ticks(3)
	assert_false(is_instance_valid(road), "the road lives after its build")


func test_a_slip_stops_however_its_car_goes_and_the_handler_may_free_the_level() -> void:
	add_ground()
	for frees_level: bool in [false, true]:
		var level := _add_level()
		var car := spawn(make_bare_car(), Transform3D.IDENTITY, 30.0)
		car.reparent(level)
		car.handbrake = 1.0
		await car.slip_started
		var stops := [0]
		car.slip_stopped.connect(func(_duration: float) -> void: stops[0] += 1)
		car.slip_stopped.connect(_free_if_alive.bind(level.get_instance_id()).unbind(1))
		(level if frees_level else car).queue_free()
		await simulate_ticks(3)
		assert_equal(
			[stops[0], is_instance_valid(car), is_instance_valid(level)], [1, false, false]
		)


func test_a_mask_keeps_its_low_32_bits_as_godots_own_do() -> void:
	var road := add_straight(20.0)
	road.collision_layer = ~2
	road.generate()
	var body: StaticBody3D = road.find_children("*", "StaticBody3D", true, false)[0]
	assert_equal(body.collision_layer, 0xFFFF_FFFD)
	var wheel := spawn(make_bare_car()).get_wheels()[0]
	wheel.collision_mask = -1
	assert_equal(wheel.collision_mask, 0xFFFF_FFFF)


func test_a_huge_whole_number_or_a_null_node_gets_an_error_that_names_it() -> void:
	expect_logged("`gear` is 1099511627776")
	spawn(make_bare_car()).gear = 1 << 40
	var ribbon := SkidMarkRibbon.new()
	add_child(ribbon)
	expect_logged("`vehicle` is null")
	ribbon.add_vehicle(null)


func test_a_car_whose_hidden_nodes_are_freed_stays_on_its_wheels() -> void:
	add_ground()
	var car := make_bare_car()
	car.debug_draw = true
	spawn(car)
	await simulate_ticks(3)
	for type: String in ["RayCast3D", "MeshInstance3D"]:
		car.find_children("*", type, true, false)[0].free()
	await simulate_ticks(10)
	assert_equal(car.grounded_wheel_count, 4)


func test_a_tiny_scale_is_dropped_from_a_pose() -> void:
	var car := spawn(make_bare_car(), at(1, 2, 3).scaled_local(Vector3.ONE * 0.01))
	assert_true(car.transform.is_equal_approx(at(1, 2, 3)), "it is at the pose, unscaled")


func test_a_speed_that_would_overflow_stops_the_car() -> void:
	add_ground()
	var car := spawn(make_bare_car())
	await simulate_ticks(2)
	expect_logged("`linear_velocity` is")
	car.linear_velocity = Vector3.ONE * 1e30
	await simulate_ticks(5)
	assert_less(car.position.length(), 1.0, "how far it went")


func test_traffic_that_is_scaled_to_nothing_waits_until_it_is_not() -> void:
	var settings := {count = 1, far_distance = 1.0}
	var traffic := add_traffic(add_ring(150.0), add_marker(Vector3.ZERO), settings)
	await simulate_ticks(20)
	expect_logged("`transform` is")
	traffic.basis = Basis.from_scale(Vector3(1, 1e-30, 1))
	await simulate_ticks(20)
	traffic.basis = Basis.IDENTITY
	await simulate_ticks(20)
	var driver: RaycastVehicleDriver = traffic.get_vehicles()[0].get_node("Driver")
	assert_equal(driver.state, RaycastVehicleDriver.STATE_DRIVING)


func _add_level() -> Node3D:
	var level := Node3D.new()
	add_child(level)
	return level


func _free_if_alive(id: int) -> void:
	if is_instance_id_valid(id):
		instance_from_id(id).free()


func test_a_way_point_refuses_a_precise_position_that_is_not_finite() -> void:
	var point := RoadGeneratorWayPoint.new()
	add_child(point)
	point.position = Vector3(1, 2, 3)
	for x: float in [NAN, INF, 1e300]:
		expect_logged("precise_position")
		point.set("precise_position", PackedFloat64Array([x, 0, 0]))
		assert_equal(point.position, Vector3(1, 2, 3), "the position after %s" % x)


func test_a_puppet_moves_in_a_level_that_has_left_the_tree() -> void:
	var level := _add_level()
	var car := make_bare_car()
	level.add_child(car)
	car.puppet = true
	remove_child(level)
	car.move_puppet(Transform3D(Basis(), Vector3(1, 2, 3)), Vector3.ZERO, Vector3.ZERO)
	assert_equal(car.position, Vector3(1, 2, 3), "its position")
	level.free()
