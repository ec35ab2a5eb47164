# run-with: godot-physics, jolt
extends BenchCase
## Crates in no group, scattered over 8 km of plains with no camera.

const COUNT := 5000


func bench_5000_crates() -> void:
	var terrain := QuadTreeTerrain.new()
	terrain.settings = QuadTreeTerrainSettings.new()
	terrain.settings.land = QuadTreeTerrainSettings.LAND_PLAINS
	add_child(terrain)
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var crates := []
	for index in COUNT:
		var crate := RigidBody3D.new()
		crate.add_child(CollisionShape3D.new())
		crate.get_child(0).shape = BoxShape3D.new()
		var place := Vector3(random.randf_range(-4e3, 4e3), 0, random.randf_range(-4e3, 4e3))
		crate.position = terrain.get_ground_position(place) + Vector3.UP * 0.6
		add_child(crate)
		crates.append(crate)
	report("first ground for a crate, µs", [_tick_us(terrain, 1) / COUNT])
	await simulate_ticks(5)
	report("terrain's tick for a moving crate, µs", [_tick_us(terrain, 20) / COUNT])
	for crate in crates:
		crate.sleeping = true
	await simulate_ticks(5)
	var costs_us := range(5).map(func(_round): return _tick_us(terrain, 200))
	report("terrain's tick with 5,000 crates asleep, µs", costs_us)


func _tick_us(terrain: QuadTreeTerrain, count: int) -> float:
	var before_s := cpu_seconds()
	for tick in count:
		terrain.notification(NOTIFICATION_INTERNAL_PHYSICS_PROCESS)
	return (cpu_seconds() - before_s) * 1e6 / count
