# run-with: godot-physics, jolt
extends "../road/earthworks_case.gd"
## Junctions on terrain.


func test_its_corners_get_an_embankment_or_a_cutting_which_go_with_it() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	# On the corner's lanes, and 7.5 m outside both roads, which is on their slopes.
	var corner := Vector2(12.0, 12.0)
	for height_m: float in [6.0, -6.0]:
		var up := Vector3.UP * height_m
		var roads := [
			lay_road(terrain, [up + Vector3.FORWARD * 90, up + Vector3.BACK * 90], STREET),
			lay_road(terrain, [up, up + Vector3.RIGHT * 90], STREET),
		]
		var old := heights_round(terrain)
		assert_greater(absf(terrain.get_height(corner.x, corner.y) - height_m), 0.5, "the slope")
		var junction := RoadGeneratorJunction.new()
		junction.corner_radius = 30.0
		junction.position = up
		add_child(junction)
		junction.generate()
		assert_near(terrain.get_height(corner.x, corner.y), height_m - CLEARANCE_M, 1e-6)
		assert_equal(terrain.get_road_distance(corner.x, corner.y), 0.0, "the way to the road")
		junction.free()
		await next_frame()
		assert_true(heights_round(terrain) == old, "the ground without it")
		roads.map(func(road: Node) -> void: road.free())


func test_it_gets_its_embankment_when_its_roads_are_given_a_terrain_later() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	var loose := STREET.merged({terrain = null})
	var roads := [
		lay_road(terrain, [Vector3(0, 6, -90), Vector3(0, 6, 90)], loose),
		lay_road(terrain, [Vector3(0, 6, 0), Vector3(90, 6, 0)], loose),
	]
	var junction := RoadGeneratorJunction.new()
	junction.position.y = 6.0
	add_child(junction)
	await simulate_ticks(2)
	for road: RoadGenerator in roads:
		road.terrain = terrain
	await simulate_ticks(2)
	assert_near(terrain.get_height(0, 0), 6.0 - CLEARANCE_M, 1e-6)


func test_one_between_bridges_leaves_the_ground_alone() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	var old := heights_round(terrain)
	var roads: Array[RoadGenerator] = [
		lay_road(terrain, [Vector3(0, 9, -90), Vector3(0, 9, 90)], STREET),
		lay_road(terrain, [Vector3(90, 9, 0), Vector3(0, 9, 0)], STREET),
	]
	for road in roads:
		road.get_child(0).bridge = true
	var junction := RoadGeneratorJunction.new()
	junction.roads = [roads[0], roads[1]]
	add_child(junction)
	await next_frame()
	assert_equal(junction.get_arm_count(), 3)
	assert_true(heights_round(terrain) == old, "the old ground")


func test_hilly_ground_neither_pokes_through_it_nor_leaves_it_hanging() -> void:
	var terrain := add_terrain()
	var middle := Vector3.UP * (terrain.get_height(0, 0) - 3.0)
	var major := [Vector3(-15, -7, -90), Vector3.ZERO, Vector3(-15, 7, 90)]
	var minor := [Vector3(90, 4, 50), Vector3.ZERO, Vector3(-90, -4, -30)]
	for places: Array in [major, minor]:
		lay_road(terrain, places.map(func(at: Vector3) -> Vector3: return at + middle), STREET)
	var junction := RoadGeneratorJunction.new()
	junction.position = middle
	add_child(junction)
	var body := StaticBody3D.new()
	body.position = middle
	body.add_to_group(&"backroads_terrain_bodies")
	add_child(body)
	terrain.collision_layer = 2
	await simulate_ticks(5)
	var depths_m := []
	for index in 80 * 80:
		var at := middle + Vector3(index % 80 - 40, 0, floorf(index / 80.0) - 40) * 0.53
		var top := cast(at + Vector3.UP * 9, at + Vector3.DOWN * 9)
		if top and junction.is_ancestor_of(top.collider) and top.normal.y > 0.9:
			var ground := cast(at + Vector3.UP * 9, at + Vector3.DOWN * 9, 2)
			depths_m.append(top.position.y - ground.position.y)
	print("ground: %.3f to %.3f m below" % [depths_m.min(), depths_m.max()])
	assert_greater(depths_m.size(), 1000, "the rays that hit it")
	assert_greater(depths_m.min(), 0.02, "the least depth of the ground")
	assert_less(depths_m.max(), STREET.thickness, "the greatest")
