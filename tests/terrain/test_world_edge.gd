# run-with: godot-physics, jolt
extends "terrain_case.gd"
## Bodies at the edge of a world 1,000 m across.

const SPORTS_CAR := preload("res://addons/backroads/presets/sports_car.tscn")

var _left := []


func test_a_car_is_reported_as_it_crosses_the_edge_and_can_be_put_back() -> void:
	var terrain := _add_small_world()
	var car: RaycastVehicle = SPORTS_CAR.instantiate()
	car.get_node("Engine").free()
	add_child(car)
	var start := Transform3D(Basis(), Vector3(0, 0, -480))
	var places := []
	terrain.body_left_world.connect(
		func(body):
			places.append(body.position)
			body.teleport(start, 30.0)
	)
	car.teleport(start, 30.0)
	await simulate_seconds(1.8)
	assert_equal(places.size(), 2, "the reports")
	for place in places:
		# One tick of its travel is 0.5 m.
		assert_near(place, Vector3(0, 0, -500.25), 0.6, "where it was reported")


func test_each_body_is_reported_once_over_any_side_also_after_a_shift() -> void:
	var terrain := _add_small_world()
	terrain.body_left_world.connect(_left.append)
	var origin := add_origin(add_camera(Vector3.UP, 10.0))
	var bodies := []
	for side in [Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK, Vector3(1, 0, 1)]:
		bodies.append(add_prop(side * 490.0 + Vector3.UP * 0.5))
		bodies[-1].linear_velocity = side * 25.0
	bodies.append(add_shaped(CharacterBody3D.new(), Vector3.UP, CapsuleShape3D.new()))
	bodies.append(add_prop(Vector3(900, 0, 0)))
	var resting := add_prop(Vector3(499, 0.5, 100))
	add_shaped(StaticBody3D.new(), Vector3(0, -10, 900), box_shape(Vector3(9, 1, 9)))
	add_prop(Vector3(0, 0, 900))
	await simulate_ticks(3)
	origin.shift_to(800, 0, -300)
	await simulate_ticks(3)
	bodies[5].position.z += 600.0
	await simulate_seconds(3.0)
	assert_equal(bodies.map(_left.count), [1, 1, 1, 1, 1, 1, 1], "the reports of each")
	assert_equal(_left.size(), bodies.size(), "all reports")
	assert_near(resting.position.y, 0.5, 0.03, "the height of a crate just inside")
	assert_less(bodies[0].position.y, -10.0, "the height of one that left")


func test_with_nothing_connected_there_is_one_warning() -> void:
	_add_small_world()
	for index in 3:
		var crate := add_prop(Vector3(495, 0.5, index * 9))
		crate.name = "Crate%d" % index
		crate.linear_velocity = Vector3.RIGHT * (30.0 - 5.0 * index)
	expect_logged('Crate0" has left the edge of the world')
	await simulate_seconds(2.0)


func test_the_ground_ends_at_the_edge() -> void:
	var terrain := _add_small_world()
	terrain.collision_radius = 1000.0
	add_camera(Vector3.UP, 10.0)
	await simulate_ticks(70)
	for side in [Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK]:
		assert_near(ray_down(side * 499.9).position.y, 0.0, 0.001, "the height just inside")
		assert_true(ray_down(side * 500.1).is_empty(), "nothing is solid just outside")


func _add_small_world() -> QuadTreeTerrain:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	terrain.settings.main_chunk_size = 1000.0
	return terrain
