# run-with: godot-physics, jolt
extends "terrain_case.gd"


func test_rays_hit_the_drawn_triangles_at_zero_and_at_4900_km() -> void:
	var terrain := add_terrain()
	var camera := add_camera(Vector3.ZERO, 300.0)
	var origin := add_origin()
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var tolerance_m := 0.06 if OS.has_feature("jolt") else 0.001
	for place_m in [0.0, FAR_M]:
		origin.teleport(camera, place_m, terrain.get_height(place_m, -place_m) + 2.0, -place_m)
		await settle(terrain)
		await simulate_ticks(20)
		var chunks := drawn_chunks(terrain)
		var worst_m := 0.0
		for ray in 300:
			var position := Vector3(random.randf_range(-90, 90), 0, random.randf_range(-90, 90))
			var drawn := _drawn_point(chunks_at(chunks, position)[0], position)
			var hit := ray_down(drawn)
			worst_m = maxf(worst_m, hit.position.distance_to(drawn) if hit else INF)
		assert_less(worst_m, tolerance_m, "the worst miss at %d m" % place_m)


func test_a_body_has_ground_in_its_first_tick_with_no_camera() -> void:
	var terrain := add_terrain()
	var box := add_box(terrain.get_ground_position(Vector3(700, 0, -300)) + Vector3.UP)
	await simulate_ticks(2)
	assert_false(ray_down(box.position).is_empty(), "a ray finds no ground")
	await simulate_seconds(3.0)
	assert_near(height_over_ground_m(terrain, box), 0.5, 0.2, "its height at rest")
	assert_equal(terrain.get_chunks().size(), 0, "the number of meshes")
	assert_true(terrain.is_loaded(), "a server has loaded")


func test_a_body_at_400_metres_a_second_never_outruns_its_ground() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_PLAINS)
	var box := add_box(Vector3(0, 300, 0))
	box.gravity_scale = 0.0
	box.linear_velocity = Vector3(320, 0, -240)
	var origin := add_origin(box)
	var miss_count := 0
	var most_colliders := 0
	await simulate_ticks(1)
	for tick in 900:
		await simulate_ticks(1)
		miss_count += int(ray_down(terrain.get_ground_position(box.position)).is_empty())
		most_colliders = maxi(most_colliders, terrain.get_collider_count())
	assert_greater(origin.origin_x, 3000.0, "the origin's X")
	assert_equal(miss_count, 0, "the ticks with no ground")
	assert_less(most_colliders, 60, "the most colliders")


func test_two_bodies_50_km_apart_stay_on_the_ground_with_the_camera_at_neither() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_PLAINS)
	terrain.rescue_enabled = false
	add_camera(Vector3(0, 500, 20_000), 100.0)
	var boxes := [-25_000.0, 25_000.0].map(
		func(x_m): return add_box(terrain.get_ground_position(Vector3(x_m, 0, 0)) + Vector3.UP)
	)
	await simulate_seconds(4.0)
	for box in boxes:
		assert_near(height_over_ground_m(terrain, box), 0.5, 0.2, "a body's height")


func test_a_body_under_the_ground_is_put_back_on_it() -> void:
	var terrain := add_terrain()
	var rescued := []
	terrain.body_rescued.connect(rescued.append)
	var box := add_box(terrain.get_ground_position(Vector3(40, 0, 40)) + Vector3.DOWN * 80.0)
	box.linear_velocity = Vector3.DOWN * 60.0
	await simulate_seconds(3.0)
	assert_equal(rescued, [box], "the rescued bodies")
	assert_near(height_over_ground_m(terrain, box), 0.5, 0.2, "its height")


func test_rescue_can_be_switched_off_for_tunnels() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	terrain.rescue_enabled = false
	var box := add_box(Vector3(0, -20, 0))
	await simulate_seconds(0.5)
	assert_less(box.position.y, -20.0, "its height")


func test_thin_bodies_that_land_at_60_metres_a_second_all_end_on_top() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_PLAINS)
	var boxes := []
	for index in 20:
		var ground := terrain.get_ground_position(Vector3(index * 23.0, 0, index * 7.0))
		boxes.append(add_box(ground + Vector3.UP * (5.0 + index * 0.13), Vector3(2, 0.5, 4)))
		boxes[-1].linear_velocity = Vector3.DOWN * 60.0
	await simulate_seconds(5.0)
	for box in boxes:
		assert_greater(height_over_ground_m(terrain, box), 0.0, "a body's height")


func test_colliders_follow_an_edit_in_the_next_tick() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	add_box(Vector3(0, 30, 0))
	await simulate_ticks(2)
	var patch := QuadTreeTerrainFlatten.new()
	patch.height = 12.0
	terrain.settings.layers.append(patch)
	await simulate_ticks(1)
	assert_near(ray_down(Vector3(5, 0, 5)).position.y, 12.0, 0.001, "the ground's height")


func test_sleepers_settle_on_ground_that_an_edit_lowers_and_others_sleep_on() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	terrain.collision_radius = 500.0
	var boxes := [Vector3(70, 0.5, 70), Vector3(380, 0.5, 70), Vector3(-380, 0.5, 70)]
	boxes = boxes.map(add_box)
	await simulate_seconds(3.0)
	# Under Godot Physics a box on triangles trembles too much to fall asleep by itself.
	for box in boxes:
		box.sleeping = true
	# This one has its ground only by being near the first.
	terrain.remove_body(boxes[1])
	var patch := QuadTreeTerrainFlatten.new()
	patch.center_x = 300.0
	patch.size = Vector2(560, 800)
	patch.falloff = 10.0
	patch.height = -0.3
	terrain.settings.layers.append(patch)
	await simulate_ticks(3)
	assert_true(boxes[2].sleeping, "the box off the patch sleeps")
	await simulate_seconds(2.0)
	for box in boxes.slice(0, 2):
		assert_near(box.position.y, 0.2, 0.03, "a box's height")


func test_a_sleeper_falls_once_the_ground_leaves_its_layers() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	terrain.rescue_enabled = false
	var box := add_box(Vector3(70, 0.5, 70))
	await simulate_seconds(3.0)
	terrain.collision_layer = 4
	await simulate_seconds(1.0)
	assert_less(box.position.y, -2.0, "its height")


func test_colliders_take_the_layer_and_material_and_name_their_surface() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	add_camera(Vector3.UP, 100.0)
	await simulate_ticks(2)
	terrain.collision_layer = 5
	terrain.physics_material = PhysicsMaterial.new()
	await simulate_ticks(1)
	var hit := ray_down(Vector3(3, 0, 3))
	assert_equal(hit.collider.collision_layer, 5)
	assert_equal(hit.collider.physics_material_override, terrain.physics_material)
	var surface: Callable = hit.collider.get_meta("backroads_surface")
	assert_equal(surface.call(hit.position), &"grass")
	terrain.settings.snow_height = -0.5
	await simulate_ticks(1)
	assert_equal(surface.call(hit.position), &"snow")


func test_colliders_go_with_their_body_or_when_switched_off() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	var marker := Node3D.new()
	add_child(marker)
	terrain.add_body(marker)
	await simulate_ticks(2)
	assert_equal(terrain.get_collider_count(), 4, "the colliders round a corner")
	terrain.collision_enabled = false
	await simulate_ticks(1)
	assert_true(ray_down(Vector3.ONE).is_empty(), "nothing is solid")
	terrain.collision_enabled = true
	terrain.remove_body(marker)
	await simulate_ticks(1)
	assert_equal(terrain.get_collider_count(), 0, "the colliders with no body")


## Where a vertical line meets the mesh's own triangles.
func _drawn_point(chunk: QuadTreeTerrainChunk, position: Vector3) -> Vector3:
	var arrays := chunk.mesh.surface_get_arrays(0)
	var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var indices: PackedInt32Array = arrays[Mesh.ARRAY_INDEX]
	var local := position - chunk.position
	var cell := Vector3i(((local - vertices[0]) / (chunk.size / 50.0)).floor())
	for first in [0, 3]:
		var corners := indices.slice((cell.z * 52 + cell.x) * 6 + first)
		var hit: Variant = Geometry3D.ray_intersects_triangle(
			Vector3(local.x, vertices[corners[0]].y + 20.0, local.z),
			Vector3.DOWN,
			vertices[corners[0]],
			vertices[corners[1]],
			vertices[corners[2]]
		)
		if hit != null:
			return hit + chunk.position
	return Vector3.INF
