extends "res://tests/skid/skid_case.gd"
## Marks and effects while cars are pooled, frozen, paused, copied and moved about the tree.


func test_a_car_that_is_pooled_in_mid_slide_ends_its_marks_and_returns_clean() -> void:
	add_ground()
	var car := _spawn_fitted()
	await simulate_seconds(0.6)
	assert_equal(_state(car), [true, true], "smoke and squeal in the slide")
	car.hide()
	car.process_mode = Node.PROCESS_MODE_DISABLED
	await simulate_ticks(5)
	assert_equal(alphas(car.get_node("Marks"))[-1], 0.0, "the darkness of the very end")
	car.process_mode = Node.PROCESS_MODE_INHERIT
	car.show()
	car.teleport(at(100, 0, 0))
	await simulate_ticks(2)
	assert_equal(_state(car), [false, false], "smoke and squeal from its last life")


func test_a_car_frozen_in_mid_slide_stops_smoking_and_squealing() -> void:
	add_ground()
	var car := _spawn_fitted()
	await simulate_seconds(0.6)
	car.freeze = true
	await simulate_seconds(4.0)
	assert_equal(_state(car), [false, false], "smoke and squeal")


func test_a_pause_and_a_time_scale_of_zero_hold_smoke_and_break_no_mark() -> void:
	add_ground()
	var car := _spawn_fitted()
	var effects: RaycastVehicleTyreEffects = car.get_node("Effects")
	for hold in [[get_tree(), "paused", true, false], [Engine, "time_scale", 0.0, 1.0]]:
		await simulate_seconds(0.5)
		hold[0].set(hold[1], hold[2])
		await simulate_ticks(2)
		var before_m := effects.get_particle_positions()
		await simulate_ticks(20)
		assert_equal(effects.get_particle_positions() == before_m, true, "held by " + hold[1])
		var players := effects.get_children(true)
		assert_false(players.any(func(it) -> bool: return it.playing), "sound with " + hold[1])
		hold[0].set(hold[1], hold[3])
		await simulate_ticks(10)
		assert_true(players[0].playing, "the squeal after " + hold[1])
	assert_equal(count_marks(car.get_node("Marks")), 4, "the marks")


func test_a_reparented_car_and_its_copy_add_to_the_same_marks() -> void:
	add_ground()
	var car := _spawn_fitted()
	var garage := Node3D.new()
	add_child(garage)
	await simulate_seconds(0.5)
	car.reparent(garage)
	var copy: RaycastVehicle = car.duplicate()
	spawn(copy, at(10, 0, 0), 20.0)
	await simulate_seconds(0.5)
	garage.free()
	assert_equal(count_marks(copy.get_node("Marks")), 12, "the marks")


func test_the_shared_budget_is_the_largest_and_a_newcomer_wipes_nothing() -> void:
	add_ground()
	var ribbon: SkidMarkRibbon = _spawn_fitted(200).get_node("Marks")
	await simulate_seconds(0.5)
	var before_m := corners_m(ribbon)
	var newcomer: SkidMarkRibbon = _spawn_fitted(400, 10.0).get_node("Marks")
	assert_equal(corners_m(newcomer) == before_m, true, "whether the marks stayed")
	ribbon.max_points = 100
	await simulate_seconds(1.5)
	assert_equal(ribbon.get_point_count(), 400, "the points")


func test_the_last_lifetime_that_is_set_holds_even_if_its_ribbon_had_it_already() -> void:
	add_ground()
	var ribbon: SkidMarkRibbon = _spawn_fitted().get_node("Marks")
	_spawn_fitted(16384, 10.0).get_node("Marks").lifetime = 0.1
	ribbon.lifetime = 0.0
	await simulate_seconds(1.0)
	assert_greater(ribbon.get_point_count(), 8 * 0.5 * 60, "the points of eight tyres")


func test_marks_run_on_unbroken_where_the_surface_changes() -> void:
	add_ground().set_meta(
		"backroads_surface",
		func(at_m: Vector3) -> String: return "dirt" if at_m.z < -20.0 else "tarmac"
	)
	var ribbon := add_ribbon(spawn_sliding(60.0))
	ribbon.wheel_indices = [0]
	await simulate_seconds(0.7)
	var all_m := corners_m(ribbon)
	var all := alphas(ribbon)
	var dark_m := 0.0
	for first in range(0, all.size(), 4):
		if all[first] > 0.0 and all[first + 2] > 0.0:
			dark_m += all_m[first].z - all_m[first + 2].z
	assert_equal(count_marks(ribbon), 2, "the marks")
	assert_near(dark_m, all_m[4].z - all_m[-1].z, 0.01, "the length at full darkness")


func test_a_vehicle_in_another_world_is_warned_of() -> void:
	var stage := SubViewport.new()
	stage.own_world_3d = true
	add_child(stage)
	var car := make_bare_car()
	stage.add_child(car)
	for node: Node3D in [SkidMarkRibbon.new(), RaycastVehicleTyreEffects.new()]:
		node.vehicle = car
		add_child(node)
		assert_contains("".join(node.get_setup_warnings()), "another World3D")


func test_huge_points_are_laid_without_an_error() -> void:
	var ribbon := add_ribbon()
	for step in 3:
		ribbon.add_point(Vector3(3e38, 0, step), Vector3.UP * 3e38, 1e300)
		ribbon.add_point(Vector3(0, 0, step), Vector3.UP * 1e-40, -1e300, 1023)
	await simulate_ticks(2)
	assert_equal([ribbon.get_point_count(), alphas(ribbon).max()], [6, 1.0], "points and alpha")


## A sliding car with a ribbon and effects inside it.
func _spawn_fitted(budget := 16384, x_m := 0.0) -> RaycastVehicle:
	var car := make_test_car()
	var parts := {Marks = SkidMarkRibbon.new(), Effects = RaycastVehicleTyreEffects.new()}
	parts.Marks.max_points = budget
	for part_name: String in parts:
		parts[part_name].name = part_name
		car.add_child(parts[part_name])
	car.brake = 1.0
	return spawn(car, at(x_m, 0, 0), 30.0)


func _state(car: RaycastVehicle) -> Array:
	var effects: RaycastVehicleTyreEffects = car.get_node("Effects")
	return [effects.particle_count > 0, effects.squeal_level > 0.0]
