extends BenchCase
## What marks and effects add to a tick, for 40 cars that circle on dirt with every tyre marking.

const ROUNDS := 5
const CAR_COUNT := 40
const TICKS := 300


func bench_marks_and_effects_of_a_fleet() -> void:
	var ground := StaticBody3D.new()
	var owner_id := ground.create_shape_owner(ground)
	ground.shape_owner_add_shape(owner_id, WorldBoundaryShape3D.new())
	ground.set_meta("backroads_surface", "dirt")
	add_child(ground)
	var cars := range(CAR_COUNT).map(_add_car)
	await simulate_seconds(5.0)
	var rows := {car = [], marks = [], effects = [], particles = []}
	for round_index in ROUNDS:
		var car_us := await _car_us()
		rows.car.append(car_us)
		var ribbon := SkidMarkRibbon.new()
		cars.map(ribbon.add_vehicle)
		add_child(ribbon)
		rows.marks.append(await _car_us() - car_us)
		assert_greater(ribbon.get_point_count(), 0.9 * ribbon.max_points, "the points")
		ribbon.free()
		var effects := cars.map(_add_effects)
		rows.effects.append(await _car_us() - car_us)
		rows.particles.append(effects[0].particle_count)
		for node: Node in effects:
			node.free()
	report("a car alone, µs a tick", rows.car)
	report("its marks, µs a tick", rows.marks)
	report("its effects, µs a tick", rows.effects)
	report("its particles", rows.particles)


func _add_car(index: int) -> RaycastVehicle:
	var car := RaycastVehicle.new()
	for corner_m in [Vector2(-1, -1), Vector2(1, -1), Vector2(-1, 1), Vector2(1, 1)]:
		var wheel := RaycastVehicleWheel.new()
		wheel.position = Vector3(0.8 * corner_m.x, wheel.radius, 1.3 * corner_m.y)
		car.add_child(wheel)
	car.position.x = 10.0 * index
	car.collision_layer = 0
	car.throttle = 0.5
	car.steering = 0.4
	add_child(car)
	return car


func _add_effects(car: RaycastVehicle) -> RaycastVehicleTyreEffects:
	var effects := RaycastVehicleTyreEffects.new()
	car.add_child(effects)
	return effects


func _car_us() -> float:
	await simulate_seconds(2.5)
	var start_s := cpu_seconds()
	await simulate_ticks(TICKS)
	return (cpu_seconds() - start_s) / TICKS / CAR_COUNT * 1e6
