extends "origin_case.gd"
## What a shift cannot put right is reported once, and an ordinary game hears nothing.

const AT := Vector3(1980, 1, 0)


func test_a_tween_that_takes_a_node_back_is_reported_once() -> void:
	var starts := {
		Whole = func(it): it.create_tween().tween_property(it, "position", AT + Vector3.UP, 9),
		Axis = func(it): create_tween().tween_property(it, "position:y", 2.0, 9),
		Ticks = _tween_in_physics,
		Late = func(it): create_tween().tween_property(it, "position", AT, 2).set_delay(0.3),
		Child = _tween_child,
	}
	for way: String in starts:
		origin.free()
		origin = FloatingOrigin.new()
		add_child(origin)
		var coins := [way, "Other"].map(func(it): return add(Marker3D.new(), self, AT, it))
		coins.map(starts[way])
		expect_logged("a Tween takes")
		for origin_m in [ORIGINS[0], ORIGINS[2]]:
			await simulate_ticks(2)
			shift_to(origin_m)
			await simulate_ticks(25)
		coins.map(func(it): it.free())


func test_tweens_that_are_right_give_no_warning() -> void:
	var label := Label.new()
	add_child(label)
	create_tween().set_loops().tween_property(label, "position:x", 2000.0, 0.1).from(0.0)
	var nodes := range(5).map(func(_index): return add(Marker3D.new(), self, AT))
	var child := add(Marker3D.new(), nodes[0])
	create_tween().tween_property(child, "position", Vector3(20, 3, 0), 1)
	create_tween().tween_property(nodes[1], "rotation:y", 3.0, 1)
	var place := func(x_m: float) -> void: nodes[2].position = origin.to_scene(x_m, 1, 0)
	create_tween().tween_method(place, 1980.0, 2040.0, 1)
	var cured := create_tween()
	cured.tween_property(nodes[3], "position", AT + Vector3.UP, 1)
	var cure := func(offset: Vector3) -> void:
		cured.kill()
		create_tween().tween_property(nodes[3], "position", AT + Vector3.UP - offset, 0.5)
	handle(Handler.AT_ONCE, cure)
	await simulate_ticks(5)
	shift_to(ORIGINS[0])
	nodes[4].position = AT
	await simulate_seconds(1.1)
	assert_at(child, AT + Vector3(20, 3, 0))
	assert_at(nodes[2], Vector3(2040, 1, 0))
	assert_at(nodes[3], AT + Vector3.UP)
	get_tree().get_processed_tweens()[0].kill()
	await simulate_ticks(3)
	assert_equal(get_tree().get_processed_tweens(), [], "the tweens that are left")


func test_a_split_screen_that_never_shifts_is_reported_once_it_should_have() -> void:
	origin.enabled = true
	var cameras := [_add_view(), _add_view()]
	await simulate_ticks(40)
	assert_contains(origin.get_setup_warnings()[0], "Set `target` to one player's")
	cameras[0].position.x = 2500
	expect_logged("The world never shifts")
	await simulate_ticks(80)
	origin.target = cameras[0]
	await simulate_ticks(2)
	assert_equal([origin.origin_x, origin.get_setup_warnings().size()], [2500.0, 0])


func test_a_second_camera_too_far_out_is_reported_once() -> void:
	origin.enabled = true
	origin.target = _add_view()
	var second := _add_view()
	var map := _add_view()
	map.projection = Camera3D.PROJECTION_ORTHOGONAL
	map.position.x = 50_000
	second.position.z = 8000
	await simulate_ticks(40)
	second.position.z = 9000
	expect_logged("is 9 km from the origin")
	await simulate_ticks(80)
	assert_contains(origin.get_setup_warnings()[0], "its own World3D")


func test_a_far_vehicle_is_reported_only_while_a_player_may_be_driving_it() -> void:
	origin.target = add(Marker3D.new(), self)
	for car: RigidBody3D in [RaycastVehicle.new(), VehicleBody3D.new()]:
		car.process_mode = Node.PROCESS_MODE_ALWAYS
		add_child(car)
		for case: Array in [[8000, 5, 0], [10_000, 0, 0], [10_000, 5, 1], [200_000, 5, 1]]:
			car.position.x = case[0]
			car.linear_velocity.z = case[1]
			assert_equal(origin.get_setup_warnings().size(), case[2], str(case))
		car.add_child(RaycastVehicleDriver.new())
		for case: Array in [[30_000, 0], [40_000, 1]]:
			car.position.x = case[0]
			assert_equal(origin.get_setup_warnings().size(), case[1], "a rival at %s" % case[0])
		car.free()


func test_a_server_with_no_target_is_reported_once_a_car_is_far_out() -> void:
	origin.enabled = true
	var car := VehicleBody3D.new()
	car.linear_velocity.x = 30
	add(car, self, Vector3(9000, 0, 0))
	expect_logged("there is nothing to follow. Set `target`")
	await simulate_ticks(80)


func _tween_in_physics(node: Node3D) -> void:
	var tween := node.create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	tween.tween_property(node, "position", Vector3.UP, 9).as_relative()


func _tween_child(node: Node3D) -> void:
	var child := add(Marker3D.new(), node)
	child.create_tween().tween_property(child, "global_position", AT + Vector3.UP, 9)


func _add_view() -> Camera3D:
	var view := SubViewport.new()
	add_child(view)
	return add(Camera3D.new(), view)
