# run-with: godot-physics, jolt
extends "terrain_case.gd"
## Rays, shapes and wheels where two or four colliders meet.

const QUAD_M := SMALLEST_CHUNK_M / 50.0
const PATCH_M := 9.0 * QUAD_M
## True X and Z of a corner of four chunks, and whether the origin goes there.
const PLACES := [[0, false], [13, false], [131, false], [32_112, true]]

var _random := RandomNumberGenerator.new()


func test_rays_at_any_angle_hit_the_seams_and_corners_of_chunks() -> void:
	await _sweep_rays(func(corner): _add_marker(corner), 60.0)


func test_rays_at_any_angle_hit_the_seams_under_a_loose_body() -> void:
	# It floats over the corner, so each side has patches and no whole chunk.
	var add_airship := func(corner: Vector3) -> void:
		var airship := add_prop(corner + Vector3.UP * 500.0, box_shape(Vector3(90, 1, 90)))
		airship.gravity_scale = 0.0
	await _sweep_rays(add_airship, 40.0, [0.0, PATCH_M, -5.0 * QUAD_M])


func test_a_cast_shape_stops_on_a_seam() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_MOUNTAINS)
	_add_marker(Vector3.ZERO)
	await simulate_ticks(2)
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = SphereShape3D.new()
	var worst_m := 0.0
	for cast in 3000 if is_long_run() else 200:
		query.shape.radius = [0.03, 0.1, 0.3][cast % 3]
		var hit := ray_down(terrain.get_ground_position(_on_seam(60.0, [0.0])))
		var away := _away_from(hit.normal, 0.5)
		query.transform.origin = hit.position + away
		query.motion = -2.0 * away
		var stop: Vector3 = query.transform.origin + query.motion * _space().cast_motion(query)[1]
		var height_m: float = (stop - hit.position).dot(hit.normal)
		worst_m = maxf(worst_m, query.shape.radius - height_m)
	assert_less(worst_m, 0.06, "the deepest that a ball went")


func test_a_wheel_meets_no_step_at_a_seam() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_MOUNTAINS)
	var marker := _add_marker(Vector3.ZERO)
	var worst_m := 0.0
	for corner in 12 if is_long_run() else 3:
		marker.position = Vector3(corner * 2, 0, corner) * SMALLEST_CHUNK_M
		await simulate_ticks(2)
		for line in 20:
			var across: Vector3 = [Vector3.RIGHT, Vector3.BACK][line % 2]
			var start: Vector3 = marker.position + across.cross(Vector3.UP) * (line * 5.3 - 50.0)
			# The seam, and each place where one collider's overlap may end.
			for quads in range(-3, 4):
				var at := terrain.get_ground_position(start + across * quads * QUAD_M)
				var heights := [-3, -1, 1, 3].map(
					func(mm): return ray_down(at + across * mm * 0.001).position.y
				)
				# A crease between two slopes is no step.
				var slopes_m: float = (heights[1] - heights[0] + heights[3] - heights[2]) / 2.0
				worst_m = maxf(worst_m, absf(heights[2] - heights[1] - slopes_m))
	assert_less(worst_m, 0.001, "the highest step")


func _sweep_rays(make_solid: Callable, reach_m: float, seams_m := [0.0]) -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_MOUNTAINS)
	var origin := add_origin(_add_marker(Vector3.ZERO))
	terrain.remove_body(origin.target)
	for place in PLACES:
		var true_m: float = place[0] * SMALLEST_CHUNK_M
		if place[1]:
			origin.teleport(origin.target, true_m, 0.0, -true_m)
		var corner := terrain.get_ground_position(origin.to_scene(true_m, 0.0, -true_m))
		make_solid.call(corner)
		await simulate_ticks(2)
		var miss_count := 0
		for ray in 50_000 if is_long_run() else 2000:
			var below := ray_down(terrain.get_ground_position(corner + _on_seam(reach_m, seams_m)))
			if below.is_empty():
				miss_count += 1
				continue
			var away := _away_from(below.normal, 0.3)
			var from: Vector3 = below.position + away * [1.0, 4.0, 70.0][ray % 3]
			var query := PhysicsRayQueryParameters3D.create(from, below.position - away, 1)
			miss_count += int(_space().intersect_ray(query).is_empty())
		assert_equal(miss_count, 0, "the misses at %d m" % true_m)


## An offset from a corner: along a seam or at a crossing, exactly on it or a little to one side.
func _on_seam(reach_m: float, seams_m: Array) -> Vector3:
	var across := func() -> float:
		var spread_m: float = [0.0, 0.0001, 0.01][_random.randi() % 3]
		return seams_m[_random.randi() % seams_m.size()] + _random.randfn(0.0, spread_m)
	var along_m := _random.randf_range(-reach_m, reach_m)
	var offsets := [
		Vector3(across.call(), 0, along_m),
		Vector3(along_m, 0, across.call()),
		Vector3(across.call(), 0, across.call()),
	]
	return offsets[_random.randi() % 3]


## A unit vector that leaves the ground with at least this sine.
func _away_from(normal: Vector3, least_sine: float) -> Vector3:
	var sine := _random.randf_range(least_sine, 1.0)
	var level := normal.cross(Vector3.RIGHT).normalized().rotated(normal, _random.randf() * TAU)
	return normal * sine + level * sqrt(1.0 - sine * sine)


func _add_marker(position: Vector3) -> Node3D:
	_random.seed = 1
	var marker := Node3D.new()
	marker.position = position
	marker.add_to_group("backroads_terrain_bodies")
	add_child(marker)
	return marker


func _space() -> PhysicsDirectSpaceState3D:
	return get_viewport().find_world_3d().direct_space_state
