# run-with: godot-physics, jolt
extends "terrain_case.gd"
## Bodies that joined no group, far from any camera.

const AWAY := Vector3(700, 0, -430)

var _rescued := []


func test_crates_rest_at_any_distance_whether_they_or_the_terrain_came_first() -> void:
	var places := [50, 200, 400, 3000, 30_000].map(func(x_m): return Vector3(x_m, 0.5, 3))
	var crates := places.map(add_prop)
	_add_land(QuadTreeTerrainSettings.LAND_FLAT)
	add_camera(Vector3.UP * 3.0, 100.0)
	await simulate_ticks(5)
	crates += places.map(func(place): return add_prop(place + Vector3.BACK * 500.0))
	var lowest_m := INF
	for tick in 90:
		await simulate_ticks(1)
		lowest_m = minf(lowest_m, crates.map(func(crate): return crate.position.y).min())
	assert_near(lowest_m, 0.5, 0.03, "the lowest that a crate got")
	assert_equal(_rescued, [], "the rescued bodies")


func test_a_vehicle_body_and_a_character_travel_over_the_land() -> void:
	var terrain := _add_land()
	var car := VehicleBody3D.new()
	car.mass = 800.0
	for corner in [Vector2(1, 1), Vector2(1, -1), Vector2(-1, 1), Vector2(-1, -1)]:
		var wheel := VehicleWheel3D.new()
		wheel.position = Vector3(0.9 * corner.x, -0.2, 1.4 * corner.y)
		wheel.use_as_traction = true
		wheel.suspension_stiffness = 40.0
		car.add_child(wheel)
	add_shaped(car, terrain.get_ground_position(AWAY) + Vector3.UP, box_shape(Vector3(2, 0.5, 4)))
	car.engine_force = 900.0
	var runner := _add_character(terrain.get_ground_position(-AWAY) + Vector3.UP)
	var airborne_count := 0
	for tick in 420:
		await simulate_ticks(1)
		runner.velocity = Vector3(16, runner.velocity.y - 9.8 / 60.0, 12)
		runner.move_and_slide()
		airborne_count += int(tick > 30 and not runner.is_on_floor())
	assert_greater(car.position.z - AWAY.z, 60.0, "how far the car drove")
	assert_near(height_over_ground_m(terrain, car), 0.75, 0.25, "the car's height")
	assert_near(runner.position.x + AWAY.x, 112.0, 3.0, "how far east the character ran")
	assert_equal([airborne_count, _rescued], [0, []], "its ticks in the air, and the rescues")


func test_a_ragdoll_and_a_soft_body_land() -> void:
	_add_land(QuadTreeTerrainSettings.LAND_FLAT)
	var bones := _add_ragdoll(AWAY + Vector3.UP * 2.0)
	var cloths := [1.0, 60.0].map(func(y_m): return _add_cloth(Vector3(-500, y_m, y_m)))
	await simulate_ticks(10)
	bones[0].get_parent().physical_bones_start_simulation()
	await simulate_seconds(6.0)
	for bone in bones:
		assert_near(bone.global_position.y, 0.5, 0.35, "a bone's height")
	# Godot Physics lets a soft body through any height map that is not at zero, so it is rescued.
	var tolerance_m := 0.1 if OS.has_feature("jolt") else 1.0
	for cloth in cloths:
		assert_near(cloth.get_point_transform(0).y, 0.0, tolerance_m, "a cloth's height")


func test_no_body_is_lost_whatever_its_size_speed_and_heading() -> void:
	var terrain := _add_land(QuadTreeTerrainSettings.LAND_COUNTRYSIDE)
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var bodies := []
	for index in 400 if is_long_run() else 40:
		var size_m: float = [0.06, 0.3, 1.0, 6.0][index % 4]
		var shape: Shape3D = box_shape(Vector3(1.0, 0.4, 0.7) * size_m)
		if index % 3 == 0:
			shape = SphereShape3D.new()
			shape.radius = size_m / 2.0
		var place := Vector3(random.randf_range(-3e3, 3e3), 0, random.randf_range(-3e3, 3e3))
		var body := add_prop(terrain.get_ground_position(place) + Vector3.UP * 8.0, shape)
		var heading := Vector3(random.randfn(), -absf(random.randfn()), random.randfn())
		body.linear_velocity = heading.normalized() * [3, 30, 100, 300, 480][index % 5]
		bodies.append(body)
	var under_ticks := {}
	var longest_ticks := 0
	# Triangles lie up to 0.3 m off the smooth ground.
	var depth_m: float = terrain.rescue_depth + 0.3
	for tick in 360:
		await simulate_ticks(1)
		for body in bodies:
			var is_under := height_over_ground_m(terrain, body) < -depth_m
			under_ticks[body] = under_ticks.get(body, 0) + 1 if is_under else 0
			longest_ticks = maxi(longest_ticks, under_ticks[body])
	assert_less(longest_ticks, 3, "the most ticks for which a body stayed under the ground")


func test_a_sleeper_has_ground_however_it_is_woken_or_moved() -> void:
	_add_land(QuadTreeTerrainSettings.LAND_FLAT)
	var crates := range(6).map(func(at): return add_prop(Vector3(at * 400, 0.5, 15)))
	crates[4].freeze = true
	await _put_to_sleep(crates)
	crates[0].sleeping = false
	crates[1].apply_central_impulse(Vector3(0, 3, 30))
	crates[2].position.z = 5000.0
	crates[3].sleeping = false
	crates[3].position.z = 5000.0
	crates[4].freeze = false
	remove_child(crates[5])
	crates[5].position.z = 5000.0
	add_child(crates[5])
	var lowest_m := INF
	for tick in 120:
		await simulate_ticks(1)
		lowest_m = minf(lowest_m, crates.map(func(crate): return crate.position.y).min())
	assert_greater(lowest_m, 0.3, "the lowest that a crate got")
	assert_greater(crates[1].position.z, 45.0, "where the kicked crate is")
	assert_equal(_rescued, [], "the rescued bodies")


func test_a_crowd_sleeps_on_and_none_of_it_is_lost_when_woken() -> void:
	var terrain := _add_land(QuadTreeTerrainSettings.LAND_FLAT)
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var crates := []
	for index in 6000 if is_long_run() else 600:
		var cell := Vector3(index % 80 + random.randf() * 0.9, 0, index / 80 + random.randf() * 0.9)
		crates.append(add_prop(cell * 100.0 + Vector3(-4000, 0.5, -4000)))
	await _put_to_sleep(crates)
	var passer := add_box(Vector3(-4100, 20, -3800))
	passer.gravity_scale = 0.0
	passer.linear_velocity = Vector3.RIGHT * 400.0
	await simulate_seconds(1.5)
	passer.free()
	# Godot Physics wakes the bodies under which a new collider appears.
	var woken := crates.filter(func(it): return not it.sleeping and it.position.z > -3500.0)
	assert_equal(woken.size(), 0, "the crates woken far from the passer")
	for index in range(0, crates.size(), 7):
		crates[index].sleeping = false
		crates[index].position.x += 9000.0
	await simulate_seconds(2.0)
	var heights := crates.map(func(crate): return crate.position.y)
	assert_near(heights.min(), 0.5, 0.05, "the lowest crate")
	for crate in crates:
		crate.free()
	await simulate_ticks(40)
	assert_equal(terrain.get_collider_count(), 0, "the colliders left")


func test_bodies_keep_their_ground_through_shifts() -> void:
	var terrain := _add_land(QuadTreeTerrainSettings.LAND_FLAT)
	var origin := add_origin(add_camera(Vector3.UP, 10.0))
	var crates := [add_prop(AWAY + Vector3.UP * 0.5), add_prop(-AWAY + Vector3.UP * 0.5)]
	await _put_to_sleep(crates)
	crates[1].can_sleep = false
	for shift in 10:
		origin.shift_to(900 * (shift % 3), 40 * (shift % 2), -500 * (shift % 2))
		await simulate_ticks(3)
	assert_true(crates[0].sleeping, "the sleeper sleeps on")
	crates[0].sleeping = false
	await simulate_seconds(1.0)
	for crate in crates:
		assert_near(height_over_ground_m(terrain, crate), 0.5, 0.03, "a crate's height")
	assert_equal(_rescued, [], "the rescued bodies")


func test_bodies_end_on_ground_that_an_edit_raises_or_lowers() -> void:
	var terrain := _add_land(QuadTreeTerrainSettings.LAND_FLAT)
	var crate := add_prop(AWAY + Vector3.UP * 0.5)
	var walker := _add_character(AWAY + Vector3(9, 1, 0))
	var patch := QuadTreeTerrainFlatten.new()
	patch.center_x = AWAY.x
	patch.center_z = AWAY.z
	terrain.settings.layers.append(patch)
	for height_m in [-2.0, 30.0, 30.7]:
		await _put_to_sleep([crate])
		patch.height = height_m
		for tick in 75:
			await simulate_ticks(1)
			walker.velocity.y -= 9.8 / 60.0
			walker.move_and_slide()
		assert_near(crate.position.y, height_m + 0.5, 0.05, "the crate's height")
		assert_near(walker.position.y, height_m + 1.0, 0.05, "the character's height")


func test_bodies_that_are_meant_to_pass_through_the_ground_do() -> void:
	var terrain := _add_land(QuadTreeTerrainSettings.LAND_FLAT)
	var bodies := range(4).map(func(at): return add_prop(AWAY + Vector3(at * 5, 0.5, 0)))
	var ghost := _add_character(AWAY + Vector3(-9, 1, 0))
	terrain.add_body(bodies[0])
	await simulate_ticks(5)
	bodies[0].collision_mask = 2
	bodies[1].collision_mask = 2
	bodies[2].get_child(0).disabled = true
	bodies[3].freeze = true
	for tick in 120:
		await simulate_ticks(1)
		ghost.position.y -= 0.1
		bodies[3].position.y -= 0.1
	for body in bodies + [ghost]:
		assert_less(body.position.y, -10.0, "a body's height")
	assert_equal(_rescued, [], "the rescued bodies")


func test_bodies_in_a_cave_stay_there_and_one_with_no_floor_is_brought_up() -> void:
	_add_land(QuadTreeTerrainSettings.LAND_FLAT)
	add_shaped(StaticBody3D.new(), AWAY + Vector3.DOWN * 20.5, box_shape(Vector3(40, 1, 40)))
	var spawned := add_prop(AWAY + Vector3.DOWN * 8.0)
	var teleported := add_prop(AWAY + Vector3(5, 0.5, 0))
	var diver := add_prop(AWAY + Vector3(10, 0.5, 0))
	var buried := add_prop(AWAY + Vector3(100, -8, 0))
	diver.collision_mask = 0
	await simulate_seconds(0.8)
	teleported.position.y = -15.0
	diver.collision_mask = 1
	await simulate_seconds(3.0)
	for body in [spawned, teleported, diver]:
		assert_near(body.position.y, -19.5, 0.1, "the height of a body in the cave")
	assert_near(buried.position.y, 0.5, 0.1, "the buried body's height")
	assert_equal(_rescued, [buried], "the rescued bodies")


func test_a_body_whose_origin_is_far_under_its_shape_is_left_at_rest() -> void:
	_add_land(QuadTreeTerrainSettings.LAND_FLAT)
	var crate := add_prop(AWAY + Vector3.DOWN * 7.5)
	crate.get_child(0).position.y = 8.0
	await simulate_seconds(1.0)
	assert_near(crate.position.y, -7.5, 0.03, "its height")
	assert_equal(_rescued, [], "the rescued bodies")


func test_only_bodies_that_can_touch_the_ground_get_any() -> void:
	var terrain := _add_land(QuadTreeTerrainSettings.LAND_FLAT)
	add_prop(AWAY).collision_mask = 2
	add_prop(AWAY * 2.0).freeze = true
	add_prop(Vector3.UP * 900.0).linear_velocity = Vector3.RIGHT * 200.0
	var elsewhere := SubViewport.new()
	elsewhere.own_world_3d = true
	add_child(elsewhere)
	add_prop(AWAY * 3.0).reparent(elsewhere)
	await simulate_ticks(3)
	assert_equal(terrain.get_collider_count(), 0, "the number of colliders")


func test_a_terrain_that_comes_back_or_changes_its_sizes_still_holds_its_bodies() -> void:
	var terrain := _add_land(QuadTreeTerrainSettings.LAND_FLAT)
	var crate := add_prop(AWAY + Vector3.UP * 0.5)
	crate.can_sleep = false
	await simulate_ticks(3)
	remove_child(terrain)
	assert_equal(crate.sleeping_state_changed.get_connections(), [], "what is left on the crate")
	add_child(terrain)
	for detail in [50, 2, 23, 128]:
		terrain.settings.detail = detail
		await simulate_ticks(20)
		assert_near(crate.position.y, 0.5, 0.03, "its height at detail %d" % detail)


func _add_land(land := QuadTreeTerrainSettings.LAND_PLAINS) -> QuadTreeTerrain:
	var terrain := add_terrain(land)
	terrain.body_rescued.connect(_rescued.append)
	return terrain


## Under Godot Physics a box on triangles may tremble too much to fall asleep by itself.
func _put_to_sleep(bodies: Array) -> void:
	await simulate_ticks(3)
	for body in bodies:
		body.sleeping = true
	await simulate_ticks(3)


func _add_character(position: Vector3) -> CharacterBody3D:
	return add_shaped(CharacterBody3D.new(), position, CapsuleShape3D.new())


func _add_cloth(position: Vector3) -> SoftBody3D:
	var cloth := SoftBody3D.new()
	cloth.mesh = PlaneMesh.new()
	cloth.mesh.subdivide_width = 2
	cloth.mesh.subdivide_depth = 2
	cloth.position = position
	add_child(cloth)
	return cloth


func _add_ragdoll(position: Vector3) -> Array:
	var skeleton := Skeleton3D.new()
	var simulator := PhysicalBoneSimulator3D.new()
	skeleton.position = position
	skeleton.add_child(simulator)
	for index in 3:
		skeleton.add_bone("bone%d" % index)
		skeleton.set_bone_parent(index, index - 1)
		skeleton.set_bone_rest(index, Transform3D(Basis(), Vector3.RIGHT * 0.6))
		var bone := PhysicalBone3D.new()
		bone.set("bone_name", "bone%d" % index)
		bone.joint_type = PhysicalBone3D.JOINT_TYPE_PIN
		bone.add_child(CollisionShape3D.new())
		bone.get_child(0).shape = box_shape(Vector3.ONE * 0.5)
		simulator.add_child(bone)
	skeleton.reset_bone_poses()
	add_child(skeleton)
	return simulator.get_children()
