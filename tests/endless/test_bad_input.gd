extends "res://tests/endless/endless_case.gd"


func test_with_no_parent_road_it_warns_and_lays_nothing() -> void:
	endless = RoadGeneratorEndless.new()
	assert_contains(endless.get_setup_warnings()[0], "child of a RoadGenerator")
	expect_logged("It lays nothing")
	add_child(endless)
	await simulate_ticks(3)
	expect_logged("It lays nothing")
	endless.jump_to(100.0)
	assert_equal(endless.get_distance(), 0.0, "the distance out")


func test_bad_numbers_are_refused_and_the_road_stays() -> void:
	add_endless_road(add_marker())
	await lay_all()
	var before := road.get_skeleton()
	for property: String in [
		"twistiness", "max_grade", "min_radius", "max_bank_degrees", "bridge_height", "lay_distance"
	]:
		var good: float = endless.get(property)
		expect_logged("`%s` is NaN" % property)
		endless.set(property, NAN)
		expect_logged("`%s` is -1" % property)
		endless.set(property, -1.0)
		assert_equal(endless.get(property), good, property)
	expect_logged("`distance` is inf")
	endless.jump_to(INF)
	await simulate_ticks(2)
	assert_equal(road.get_skeleton(), before, "the road")


func test_a_freed_target_leaves_the_road_where_it_is() -> void:
	var marker := add_marker()
	add_endless_road(marker, add_terrain())
	endless.jump_to(9000.0)
	var place := marker.position
	marker.free()
	expect_logged("`target` was freed")
	await lay_all()
	assert_near(height_over_road_m(place), 1.0, 0.1, "the height over the road")
	assert_equal(endless.target, null, "the target")
	expect_logged("nothing to move")
	endless.jump_to(0.0)
	endless.target = add_marker()
	assert_equal(endless.get_setup_warnings().size(), 0, "the warnings with a new one")


func test_a_target_that_is_nowhere_leaves_the_road_where_it_is() -> void:
	var marker := add_marker()
	add_endless_road(marker)
	await lay_all()
	var before := road.get_skeleton()
	marker.position.x = NAN
	expect_logged("position is not a number")
	await simulate_ticks(3)
	assert_equal(road.get_skeleton(), before, "the road")


func test_with_nothing_to_follow_it_warns_and_lays_the_start() -> void:
	expect_logged("nothing to lay the road round")
	add_endless_road(null)
	await lay_all()
	assert_near(height_over_road_m(Vector3(0.3, 1.0, 0.3)), 1.0, 0.1, "the height over the road")


func test_a_freed_terrain_leaves_the_road_under_the_car() -> void:
	var marker := add_marker()
	var terrain := add_terrain()
	add_endless_road(marker, terrain)
	endless.jump_to(9000.0)
	var ahead := endless.get_true_position_at(15_000.0)
	terrain.free()
	expect_logged("`terrain` was freed")
	await lay_all()
	assert_near(height_over_road_m(marker.position), 1.0, 0.1, "the height over the road")
	assert_equal(endless.get_true_position_at(15_000.0), ahead, "the road ahead")


func test_the_road_can_be_freed_while_it_is_being_planned() -> void:
	var marker := add_marker()
	var terrain := add_terrain()
	var node_count := get_child_count(true)
	for ticks in 4:
		add_endless_road(marker, terrain, ticks)
		await simulate_ticks(ticks)
		road.free()
	assert_equal(get_child_count(true), node_count, "the nodes that are left")


func test_a_change_while_driving_brings_the_car_to_the_new_road() -> void:
	var car := add_car()
	var terrain := add_terrain()
	add_origin(car)
	add_endless_road(car, terrain)
	endless.jump_to(21_000.0)
	car.throttle = 0.3
	for change: Array in [[endless, "seed", 2], [terrain.settings, "noise_seed", 5]]:
		await simulate_ticks(20)
		change[0].set(change[1], change[2])
		expect_logged("It was put on the new road")
		await simulate_ticks(5)
		var height_m := height_over_road_m(car.global_position)
		assert_near(height_m, car.get_ride_height(), 0.1, "the height after " + change[1])
		assert_near(endless.get_distance(), 21_000.0, 2000.0, "the distance out")


func test_a_change_that_leaves_the_road_alone_is_not_seen() -> void:
	var marker := add_marker()
	add_endless_road(marker)
	await lay_all()
	var pieces := road.get_children(true)
	endless.bridge_height = 50.0
	await simulate_ticks(2)
	assert_equal(road.get_children(true), pieces, "the pieces")


func test_a_change_and_then_a_jump_gives_no_warning() -> void:
	var marker := add_marker()
	add_endless_road(marker)
	await lay_all()
	endless.seed = 9
	endless.jump_to(5000.0)
	await simulate_ticks(2)
	assert_near(height_over_road_m(marker.position), 1.0, 0.1, "the height over the road")


func test_without_place_target_a_change_only_warns() -> void:
	var marker := add_marker()
	add_endless_road(marker)
	endless.place_target = false
	endless.jump_to(21_000.0)
	await simulate_ticks(2)
	var place := marker.position
	endless.seed = 2
	expect_logged("It was left behind")
	await simulate_ticks(2)
	assert_equal(marker.position, place, "the target")


func test_a_far_jump_with_no_floating_origin_warns() -> void:
	add_endless_road(add_marker())
	expect_logged("Add a FloatingOrigin")
	endless.jump_to(FAR_M)
	assert_near(endless.get_distance(), FAR_M, 10.0, "the distance out")


func test_each_set_up_that_cannot_work_is_named() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	add_endless_road(add_marker(), terrain)
	endless.place_target = false
	var second := RoadGeneratorEndless.new()
	road.add_child(second)
	expect_logged("Another RoadGeneratorEndless")
	await simulate_ticks(2)
	second.free()
	for fault: Array in [
		["algorithm", RoadGenerator.ALGORITHM_CORNER, "follows no path"],
		["scale", Vector3.ONE * 1.01, "tilted or scaled"],
		["position", Vector3(6e6, 0.0, 0.0), "misses the world"],
	]:
		var good: Variant = road.get(fault[0])
		road.set(fault[0], fault[1])
		expect_logged(fault[2])
		await simulate_ticks(2)
		road.set(fault[0], good)
		await simulate_ticks(2)
		assert_equal(endless.get_setup_warnings().size(), 0, "the warnings once it is cured")
		assert_greater(road.get_path_length(), 400.0, "the length that is laid")


func test_scripts_may_call_back_during_a_jump() -> void:
	var marker := add_marker()
	var origin := add_origin(marker)
	add_endless_road(marker)
	await lay_all()
	var seen_m := []
	var look := func(_ignored): seen_m.append(endless.get_true_position_at(100.0)[2])
	origin.shifted.connect(look)
	road.child_entered_tree.connect(look)
	endless.jump_to(FAR_M)
	assert_greater(seen_m.size(), 1, "the calls")
	assert_true(seen_m.all(func(z_m): return absf(z_m - 100.0) < 7.0), "each answer is right")
	road.child_entered_tree.disconnect(look)


func test_the_road_can_leave_the_tree_and_come_back() -> void:
	var marker := add_marker()
	add_endless_road(marker)
	endless.jump_to(3000.0)
	await lay_all()
	remove_child(road)
	await simulate_ticks(1)
	add_child(road)
	await simulate_ticks(2)
	assert_near(height_over_road_m(marker.position), 1.0, 0.1, "the height over the road")


func test_neither_it_nor_its_road_can_be_freed_from_inside_a_jump() -> void:
	var marker := add_marker()
	var origin := add_origin(marker)
	add_endless_road(marker)
	for victim: Node in [endless, road]:
		_expect_free_refused()
		origin.shifted.connect(func(_offset): victim.free(), CONNECT_ONE_SHOT)
		endless.jump_to(endless.get_distance() + 50_000.0)
		await simulate_ticks(2)
		assert_near(height_over_road_m(marker.position), 1.0, 0.1, "the height over the road")


func test_it_cannot_be_freed_while_it_lays_a_piece() -> void:
	var marker := add_marker()
	add_endless_road(marker)
	await lay_all()
	_expect_free_refused()
	road.child_entered_tree.connect(func(_piece): endless.free(), CONNECT_ONE_SHOT)
	slide(marker, 400.0)
	await lay_all()
	assert_near(height_over_road_m(marker.position), 1.0, 0.1, "the height over the road")


func test_a_target_that_carries_the_road_is_named_and_not_moved() -> void:
	add_endless_road(add_marker())
	await lay_all()
	var level := Node3D.new()
	add_child(level)
	road.reparent(level)
	endless.target = level
	expect_logged("`target` carries the road")
	expect_logged("`jump_to` has nothing to move")
	endless.jump_to(500.0)
	await simulate_ticks(2)
	assert_equal(level.transform, Transform3D.IDENTITY)


func test_its_road_is_neither_routed_nor_draped() -> void:
	add_endless_road(add_marker(), add_terrain(QuadTreeTerrainSettings.LAND_FLAT))
	var router := RoadGeneratorRouter.new()
	road.add_child(router)
	expect_logged("the road is endless")
	var route: RoadGeneratorRoute = await router.find_route_between(0, 0, 300, 0).finished
	assert_equal(route.status, RoadGeneratorRoute.STATUS_INVALID)
	expect_logged("cannot be draped")
	assert_equal(road.drape(), ERR_UNAVAILABLE)
	assert_equal(road.get_child_count(), 2, "no way points were added")


func _expect_free_refused() -> void:
	expect_logged("Object is locked")
	expect_logged("Attempted to free a locked object")
