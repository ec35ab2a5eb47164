extends "../junction/junction_case.gd"
## Copies of nodes that link to others which were never given a name.


func test_a_copy_follows_its_own_way_points_in_and_out_of_the_tree() -> void:
	for is_in_tree: bool in [true, false]:
		for is_nested: bool in [true, false]:
			var road := _listing_road(is_nested)
			if is_in_tree:
				add_child(road)
			var copy: RoadGenerator = road.duplicate()
			var second: RoadGenerator = copy.duplicate()
			road.free()
			_assert_is_whole(copy)
			_assert_is_whole(second)


func test_a_copy_of_a_preset_keeps_them_too() -> void:
	var road: RoadGenerator = load(PRESETS % "street").instantiate()
	road.way_points = range(4).map(
		func(index): return add_way_point(road, Vector3.BACK * index * 100)
	)
	add_child(road)
	_assert_is_whole(road.duplicate())


func test_a_packed_road_keeps_them_and_so_does_its_copy() -> void:
	var road := _listing_road(true)
	for node in road.find_children("*", "", true, false):
		node.owner = road
	var scene := PackedScene.new()
	assert_equal(scene.pack(road), OK)
	road.free()
	assert_equal(ResourceSaver.save(scene, "user://unnamed.tscn"), OK)
	for source: PackedScene in [scene, load("user://unnamed.tscn")]:
		var loaded := source.instantiate()
		_assert_is_whole(loaded.duplicate())
		_assert_is_whole(loaded.duplicate(DUPLICATE_SCRIPTS))
		_assert_is_whole(loaded)


func test_way_points_outside_the_copy_stay_shared_and_an_empty_entry_stays_empty() -> void:
	var road := new_road()
	var outside := add_way_point(self, Vector3.ZERO)
	road.way_points = [outside, null, add_way_point(road, Vector3.BACK)]
	var copy: RoadGenerator = road.duplicate()
	assert_equal(Array(copy.way_points), [outside, null, copy.get_child(0)])
	road.free()
	copy.free()


func test_a_copied_junction_joins_the_copied_roads() -> void:
	var level := Node3D.new()
	var roads := add_level_t()
	for road in roads:
		remove_child(road)
		road.name = "Road"
		level.add_child(Node3D.new())
		level.get_child(-1).add_child(road)
	add_junction({roads = roads}, level)
	var copy := level.duplicate()
	level.free()
	add_child(copy)
	await simulate_ticks(2)
	var junction: RoadGeneratorJunction = copy.get_child(2)
	assert_equal(junction.get_arm_count(), 3)
	assert_equal(junction.roads[1], copy.get_child(1).get_child(0))


func test_way_points_that_a_road_made_with_no_owner_are_copied_and_saved() -> void:
	var curve := Curve3D.new()
	curve.add_point(Vector3.ZERO)
	curve.add_point(Vector3.BACK * 300)
	for road: RoadGenerator in [new_road(), load(PRESETS % "street").instantiate()]:
		var level := Node3D.new()
		add_child(level)
		level.add_child(road)
		assert_equal(road.import_curve(curve), OK)
		var copies := [road.duplicate()]
		if road.scene_file_path.is_empty():
			copies.append(_packed(road))
		for node in level.find_children("*", "", true, false):
			if node.owner == null:
				node.owner = level
		copies.append_array([_packed(level), level.duplicate()])
		copies.map(add_child)
		for copy in copies + [road.clone()]:
			var its_road: RoadGenerator = copy if copy is RoadGenerator else copy.get_child(0)
			assert_near(its_road.get_path_length(), 300.0, 0.001)


func _packed(root: Node) -> Node:
	var scene := PackedScene.new()
	scene.pack(root)
	return scene.instantiate()


## 300 m through four way points, which are listed in another order than they were added.
func _listing_road(is_nested: bool) -> RoadGenerator:
	var road := new_road()
	var parent: Node = road
	if is_nested:
		parent = Node3D.new()
		road.add_child(parent)
	for index in 4:
		road.way_points.push_front(add_way_point(parent, Vector3.BACK * (300 - index * 100)))
	return road


func _assert_is_whole(road: RoadGenerator) -> void:
	add_child(road)
	assert_near(road.get_path_length(), 300.0, 0.001)
	assert_equal(road.way_points.filter(road.is_ancestor_of).size(), 4, "its own way points")
