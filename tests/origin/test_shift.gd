extends TestCase
## Which nodes a shift moves, and the node's own interface. No other Backroads node is here.

var camera := Camera3D.new()
var origin := FloatingOrigin.new()
var offsets := []


func _init() -> void:
	add_child(camera)
	add_child(origin)
	origin.shifted.connect(offsets.append)


func test_it_shifts_once_the_camera_passes_the_threshold() -> void:
	camera.position = Vector3(1500, 0, 1000)
	await simulate_ticks(3)
	assert_equal(offsets, [], "the shifts inside the threshold")
	camera.position = Vector3(1600, 0, 1300)
	await simulate_ticks(3)
	assert_equal(offsets, [Vector3(1600, 0, 1300)])
	assert_equal(camera.position, Vector3.ZERO)


func test_the_offset_is_whole_metres_and_can_leave_height_alone() -> void:
	origin.shift_y = false
	camera.position = Vector3(2100.25, 5000, -0.75)
	await simulate_ticks(3)
	assert_equal(offsets, [Vector3(2100, 0, -1)])
	assert_equal(camera.position, Vector3(0.25, 5000, 0.25))


func test_every_kind_of_node_moves_exactly_once() -> void:
	var parent := _add(Marker3D.new(), self, Vector3(10, 0, 0))
	parent.rotation.y = 1.0
	var top_level := _add(Marker3D.new(), parent, Vector3(0, 0, 7))
	top_level.top_level = true
	var plain := Node.new()
	parent.add_child(plain)
	var split_screen := SubViewport.new()
	add_child(split_screen)
	var nodes := [parent, top_level]
	for holder in [parent, top_level, plain, split_screen]:
		nodes.append(_add(Marker3D.new(), holder, Vector3(1, 2, 3)))
	var before := nodes.map(func(node): return node.global_position)
	origin.shift_to(100, 20, -30)
	for index in nodes.size():
		var expected: Vector3 = before[index] - Vector3(100, 20, -30)
		assert_near(nodes[index].global_position, expected, 1e-4, "node %d" % index)


func test_fixed_nodes_and_other_worlds_stay() -> void:
	var sky := _add(Marker3D.new(), self, Vector3.ONE)
	var carried := _add(Marker3D.new(), _add(Marker3D.new(), self, Vector3.ZERO), Vector3.ONE)
	sky.add_to_group("backroads_origin_fixed")
	carried.add_to_group("backroads_origin_fixed")
	var garage := SubViewport.new()
	garage.own_world_3d = true
	add_child(garage)
	var elsewhere := _add(Marker3D.new(), garage, Vector3.ONE)
	origin.shift_to(100, 0, 0)
	for node in [sky, carried, elsewhere]:
		assert_equal(node.global_position, Vector3.ONE)


func test_a_node_that_only_groups_others_stays_so_that_they_keep_their_precision() -> void:
	var folder := _add(Node3D.new(), self, Vector3.ZERO)
	var car := _add(Marker3D.new(), folder, Vector3.ZERO)
	var rig := _add(Node3D.new(), self, Vector3.UP)
	var boom := _add(Marker3D.new(), rig, Vector3.BACK)
	var empty := _add(Node3D.new(), self, Vector3.ZERO)
	empty.add_to_group("backroads_origin_container")
	origin.teleport(car, 4_900_000.001, 0, 0, FloatingOrigin.TARGET_GOES)
	assert_equal([folder.position, empty.position], [Vector3.ZERO, Vector3.ZERO])
	assert_near(car.position.x, 0.001, 1e-6, "the car's own X")
	assert_equal([rig.position, boom.position], [Vector3(-4_900_000, 1, 0), Vector3.BACK])


func test_positions_convert_both_ways_at_4900_km() -> void:
	origin.shift_to(4_900_000, 100, -4_900_000)
	var position := origin.to_scene(4_900_000.125, 101.5, -4_900_003.25)
	assert_equal(position, Vector3(0.125, 1.5, -3.25))
	assert_equal(Array(origin.to_true(position)), [4_900_000.125, 101.5, -4_900_003.25])


func test_a_teleport_takes_the_camera_and_a_house_survives_the_round_trip() -> void:
	var car := _add(Marker3D.new(), self, Vector3(5, 0, 0))
	var house := _add(Marker3D.new(), self, Vector3(12.345, 0, 0.01))
	camera.position = Vector3(5, 2, 6)
	origin.teleport(car, 4_900_000.25, 0, -4_900_000, FloatingOrigin.TARGET_GOES)
	await simulate_ticks(3)
	assert_equal(Array(origin.to_true(car.position)), [4_900_000.25, 0.0, -4_900_000.0])
	assert_equal(camera.position - car.position, Vector3(0, 2, 6))
	origin.teleport(car, 0, 0, 0, FloatingOrigin.TARGET_GOES)
	assert_equal(house.position, Vector3(12.345, 0, 0.01))
	assert_equal(offsets.size(), 2, "the number of shifts")


func test_it_follows_a_target_and_falls_back_on_the_camera_once_that_is_freed() -> void:
	origin.target = _add(Marker3D.new(), self, Vector3(0, 0, 3000))
	await simulate_ticks(2)
	origin.target.free()
	await simulate_ticks(2)
	assert_equal(offsets, [Vector3(0, 0, 3000), Vector3(0, 0, -3000)])


func test_it_rests_while_disabled() -> void:
	origin.enabled = false
	camera.position.x = 9000
	await simulate_ticks(2)
	assert_equal(offsets, [])


func test_a_handler_may_call_back_but_not_shift_again() -> void:
	var seen := []
	origin.shifted.connect(func(_offset): seen.append(origin.to_true(camera.position)[0]))
	origin.shifted.connect(func(_offset): origin.shift_to(0, 0, 0))
	expect_logged("cannot shift again")
	camera.position.x = 2500
	await simulate_ticks(2)
	assert_equal(seen, [2500.0])


func test_bad_values_are_refused_and_nothing_moves() -> void:
	expect_logged("`threshold` is 0")
	origin.threshold = 0.0
	expect_logged("`y` is NaN")
	origin.teleport(camera, 0, NAN, 0)
	expect_logged("`target_mode` is 3")
	origin.teleport(camera, 9000, 0, 0, 3)
	expect_logged("`x` is inf")
	origin.shift_to(INF, 0, 0)
	await simulate_ticks(2)
	assert_equal([origin.threshold, offsets], [2000.0, []])


func test_a_second_origin_warns_and_does_nothing() -> void:
	var second := FloatingOrigin.new()
	add_child(second)
	expect_logged("another FloatingOrigin")
	camera.position.x = 2500
	await simulate_ticks(3)
	assert_contains(second.get_setup_warnings()[0], "Remove one")
	assert_equal([origin.origin_x, second.origin_x], [2500.0, 0.0])
	assert_equal(origin.get_setup_warnings().size(), 0, "the first one's warnings")


func test_it_warns_when_it_has_nothing_to_follow() -> void:
	camera.free()
	await simulate_ticks(2)
	assert_contains(origin.get_setup_warnings()[0], "Add a Camera3D")


func _add(node: Node3D, parent: Node, position: Vector3) -> Node3D:
	node.position = position
	parent.add_child(node)
	return node
