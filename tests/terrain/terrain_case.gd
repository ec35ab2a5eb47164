@tool
extends TestCase
## What the terrain's suites share.

const SMALLEST_CHUNK_M := 152.587890625
const FAR_M := 4_900_000.0
## Frames run far faster than workers do here, so a wait is bounded in wall time, and generously.
const PATIENCE_MS := 120_000


func add_terrain(land := QuadTreeTerrainSettings.LAND_COUNTRYSIDE) -> QuadTreeTerrain:
	var terrain := QuadTreeTerrain.new()
	terrain.settings = QuadTreeTerrainSettings.new()
	terrain.settings.land = land
	add_child(terrain)
	return terrain


func add_camera(position: Vector3, far_m := 2000.0) -> Camera3D:
	var camera := Camera3D.new()
	camera.near = 0.5
	camera.far = far_m
	camera.position = position
	add_child(camera)
	return camera


func add_origin(target: Node3D = null) -> FloatingOrigin:
	var origin := FloatingOrigin.new()
	origin.target = target
	add_child(origin)
	return origin


## A box in the terrain's group.
func add_box(position: Vector3, size_m := Vector3(2.0, 1.0, 4.0)) -> RigidBody3D:
	var body := add_prop(position, box_shape(size_m))
	body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	body.add_to_group("backroads_terrain_bodies")
	return body


## A rigid body in no group, which `ray_down` does not hit.
func add_prop(position: Vector3, shape: Shape3D = BoxShape3D.new()) -> RigidBody3D:
	var body := RigidBody3D.new()
	body.collision_layer = 2
	return add_shaped(body, position, shape)


func add_shaped(body: PhysicsBody3D, position: Vector3, shape: Shape3D) -> PhysicsBody3D:
	var holder := CollisionShape3D.new()
	holder.shape = shape
	body.add_child(holder)
	body.position = position
	add_child(body)
	return body


func box_shape(size_m: Vector3) -> BoxShape3D:
	var shape := BoxShape3D.new()
	shape.size = size_m
	return shape


func settle(terrain: QuadTreeTerrain) -> void:
	var deadline_ms := Time.get_ticks_msec() + PATIENCE_MS
	for frame in 2:
		await get_tree().process_frame
	while not terrain.is_settled() and Time.get_ticks_msec() < deadline_ms:
		OS.delay_usec(500)
		await get_tree().process_frame
	assert_true(terrain.is_settled(), "the terrain has settled")


func drawn_chunks(terrain: QuadTreeTerrain) -> Array[QuadTreeTerrainChunk]:
	return terrain.get_chunks().filter(func(chunk): return chunk.mesh != null)


## The drawn chunks over or under a position in the scene.
func chunks_at(chunks: Array, position: Vector3) -> Array:
	return chunks.filter(
		func(chunk):
			var offset: Vector3 = (position - chunk.position).abs()
			return maxf(offset.x, offset.z) < chunk.size / 2.0
	)


func ray_down(position: Vector3) -> Dictionary:
	var reach := Vector3.UP * 50.0
	var query := PhysicsRayQueryParameters3D.create(position + reach, position - reach, 1)
	return get_viewport().find_world_3d().direct_space_state.intersect_ray(query)


func height_over_ground_m(terrain: QuadTreeTerrain, node: Node3D) -> float:
	return node.global_position.y - terrain.get_ground_position(node.global_position).y


## Writes a square raw file of heights from 0 to 1,000 m, given by column and row.
func write_height_map(path: String, side: int, height_m: Callable) -> QuadTreeTerrainHeightMap:
	var file := FileAccess.open(path, FileAccess.WRITE)
	for row in side:
		for column in side:
			file.store_16(roundi(height_m.call(column, row) * 65.535))
	file.close()
	return QuadTreeTerrainHeightMap.from_file(path)
