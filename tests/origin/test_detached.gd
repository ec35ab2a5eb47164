# run-with: godot-physics, jolt
extends "origin_case.gd"
## Nodes that are out of the tree during a shift.

const AT := Vector3(1960.125, 2, -3.3)


func test_a_node_keeps_its_true_position_through_shifts_with_or_without_a_handler() -> void:
	for how: Handler in Handler.values():
		for type in [Marker3D, RigidBody3D, AnimatableBody3D, CharacterBody3D]:
			shift_to(Vector3.ZERO)
			var node := add(type.new(), self, AT)
			var child := add(Marker3D.new(), node, Vector3.UP)
			remove_child(node)
			var handler := handle(how, func(offset: Vector3) -> void: node.position -= offset)
			for origin_m in ORIGINS if how == Handler.NONE else [ORIGINS[0], ORIGINS[2]]:
				shift_to(origin_m)
				await simulate_ticks(2)
			origin.shifted.disconnect(handler)
			add_child(node)
			assert_at(child, AT + Vector3.UP, "%s %s" % [how, node.get_class()])
			node.free()


func test_a_node_that_is_placed_on_its_return_is_where_it_was_put() -> void:
	var there := Vector3(5, 6, 7)
	origin.target = add(Marker3D.new(), self)
	for way in ["before", "after", "teleport", "teleport and shift"]:
		# One leaves from the very place that it is put back in. One has no transform, and so only
		# its children move.
		for from in [AT, there, Vector3.ZERO]:
			shift_to(Vector3.ZERO)
			var node := add(Node3D.new(), self, from)
			var child := add(Marker3D.new(), node, Vector3.UP, "Child")
			add_player(node, library_of({a = animation_of("Child:position:x", [0.0, 0.0])}))
			remove_child(node)
			shift_to(ORIGINS[0])
			if way == "before":
				node.position = there
			add_child(node)
			if way == "after":
				node.global_position = there
			elif way != "before":
				var mode := origin.TARGET_STAYS if way == "teleport" else origin.TARGET_GOES
				origin.teleport(node, 2006, 9, -33, mode)
			await simulate_ticks(2)
			assert_at(child, ORIGINS[0] + there + Vector3.UP, "%s %s" % [way, from])
			node.free()


func test_a_script_may_set_one_axis_or_make_up_for_all_shifts_at_the_end() -> void:
	var nodes := [0, 1, 2].map(func(_index): return add(Marker3D.new(), self, AT))
	nodes.map(remove_child)
	shift_to(ORIGINS[0])
	shift_to(ORIGINS[2])
	nodes[0].position.y += 10.0
	nodes[1].position -= ORIGINS[2]
	nodes.map(add_child)
	nodes[2].position -= ORIGINS[2]
	await simulate_ticks(2)
	for index in 3:
		assert_at(nodes[index], AT + Vector3(0, 0 if index else 10, 0), str(index))


func test_a_position_that_is_relative_to_a_moving_parent_is_left_alone() -> void:
	var car := add(Marker3D.new(), self, AT)
	var fitted := add(Marker3D.new(), car, Vector3.ONE)
	var loose := add(Marker3D.new(), self, Vector3.ONE)
	var fixed := add(Marker3D.new(), self, Vector3.ONE)
	fixed.add_to_group("backroads_origin_fixed")
	var garage := SubViewport.new()
	garage.own_world_3d = true
	add_child(garage)
	var stranger := add(Marker3D.new(), garage, Vector3.ONE)
	var emigrant := add(Marker3D.new(), self, Vector3.ONE)
	var parents := {fitted: car, loose: car, fixed: self, stranger: garage, emigrant: garage}
	for node: Node in parents:
		node.get_parent().remove_child(node)
	shift_to(ORIGINS[0])
	for node: Node3D in parents:
		parents[node].add_child(node)
		assert_equal(node.position, Vector3.ONE)


func test_a_whole_part_returns_to_its_place_and_stays_a_container() -> void:
	for cure in ["none", "part", "children"]:
		shift_to(Vector3.ZERO)
		var part := add(Node3D.new(), self)
		var house := add(Marker3D.new(), part, AT)
		var pool := Node.new()
		part.reparent(pool, false)
		var moved: Node3D = {part = part, children = house}.get(cure)
		var how := Handler.AT_ONCE if moved else Handler.NONE
		var handler := handle(how, func(offset: Vector3) -> void: moved.position -= offset)
		shift_to(ORIGINS[0])
		shift_to(ORIGINS[2])
		origin.shifted.disconnect(handler)
		part.reparent(self, false)
		pool.free()
		await simulate_ticks(2)
		assert_at(house, AT, cure)
		assert_equal(part.position == Vector3.ZERO, cure != "part", "whether it stayed at zero")


func test_a_node_outlives_its_parent_and_is_exact_after_a_return_far_away() -> void:
	var part := add(Node3D.new(), self)
	var house := add(Marker3D.new(), part, AT)
	part.remove_child(house)
	part.free()
	shift_to(ORIGINS[1])
	add_child(house)
	shift_to(Vector3.ZERO)
	assert_equal(house.position, AT)


func test_a_pooled_car_drives_on_over_its_road_and_terrain() -> void:
	await simulate_ticks(1)
	var expected := await _drive_pooled_car(Vector3.ZERO)
	var found := await _drive_pooled_car(ORIGINS[0])
	assert_less(expected[0].z, -8.0, "the car's Z with no shift")
	assert_near(found[0], expected[0], 0.01, "the car")
	assert_near(found[1], expected[1], 0.01, "the road")


func test_a_handler_may_free_what_waits_to_be_carried() -> void:
	var nodes := [0, 1].map(func(_index): return add(Marker3D.new(), self, AT))
	for node: Node in nodes:
		add_player(node, library_of({a = animation_of(".:position", [AT, AT])}))
		node.add_child(NavigationAgent3D.new())
	remove_child(nodes[0])
	handle(Handler.AT_ONCE, func(_offset): nodes.map(func(it): it.free()))
	shift_to(ORIGINS[0])
	await simulate_ticks(2)
	assert_equal(origin.origin_x, ORIGINS[0].x)


## Returns the true positions of the car and of the road's nearest point.
func _drive_pooled_car(origin_m: Vector3) -> Array:
	var level := add(Node3D.new(), self)
	var terrain := QuadTreeTerrain.new()
	terrain.settings = QuadTreeTerrainSettings.new()
	terrain.settings.land = QuadTreeTerrainSettings.LAND_FLAT
	level.add_child(terrain)
	var road: RoadGenerator = load("res://addons/backroads/presets/roads/street.tscn").instantiate()
	add(road, level, Vector3(1900, 0.2, 0))
	var car: RaycastVehicle = load("res://addons/backroads/presets/hatchback.tscn").instantiate()
	car.get_node("Engine").free()
	level.add_child(car)
	car.teleport(Transform3D(Basis(), Vector3(1950, 0, 0)), 10.0)
	await simulate_ticks(30)
	remove_child(level)
	shift_to(origin_m)
	add_child(level)
	await simulate_ticks(30)
	var found := [car.global_position, road.get_nearest_point(car.global_position)].map(true_m)
	level.free()
	return found
