# run-with: godot-physics, jolt
# timeout-s: 900
extends BenchCase
## The cost of a tick, against VehicleBody3D. Each figure is a whole tick less an empty one.
## A worker helps, so the clock counts, and that needs two idle cores.

## Many short rounds, since a machine's speed drifts within seconds.
const ROUNDS := 21
const SPACING_M := 40.0
const WHEELS_M: Array[Vector3] = [
	Vector3(-0.8, 0.33, -1.3),
	Vector3(0.8, 0.33, -1.3),
	Vector3(-0.8, 0.33, 1.3),
	Vector3(0.8, 0.33, 1.3)
]


func bench_100_cars() -> void:
	_add_ground()
	var rows := {stock = [], ours = [], ratio = [], cpu_ratio = [], parked = []}
	for round_index in ROUNDS:
		var empty_us := await _tick_us(200)
		var ours_us := await _car_us(_make_our_car, 100, empty_us)
		if round_index == 0:
			report_peak_memory("100 cars")
		var stock_us := await _car_us(_make_stock_car, 100, empty_us)
		rows.ours.append(ours_us.x)
		rows.stock.append(stock_us.x)
		rows.ratio.append(ours_us.x / stock_us.x)
		rows.cpu_ratio.append(ours_us.y / stock_us.y)
		if round_index % 3 == 0:
			var parked_us := await _car_us(_make_our_car.bind(false), 100, empty_us)
			rows.parked.append(parked_us.x / ours_us.x)
	report("VehicleBody3D, µs per car", rows.stock)
	report("RaycastVehicle, µs per car", rows.ours)
	report("100 cars: RaycastVehicle / VehicleBody3D", rows.ratio, "<= 1")
	report("the same in CPU time, of all threads", rows.cpu_ratio)
	report("a parked car / a driving one", rows.parked, "<= 0.1")


func bench_swept_wheels() -> void:
	_add_ground()
	var ratios := []
	for round_index in ROUNDS:
		var empty_us := await _tick_us(200)
		var ray_us := await _car_us(_make_our_car, 100, empty_us)
		var swept_us := await _car_us(_make_our_car.bind(true, true), 100, empty_us)
		ratios.append(swept_us.x / ray_us.x)
	report("100 cars: swept wheels / ray wheels", ratios, "<= 3")


func bench_1000_cars() -> void:
	_add_ground()
	var counts := [10, 30, 100, 300, 1000]
	var makers := {RaycastVehicle = _make_our_car, VehicleBody3D = _make_stock_car}
	var rounds := {RaycastVehicle = [], VehicleBody3D = []}
	for round_index in 7:
		var empty_us := await _tick_us(200)
		for title: String in makers:
			var costs_ms := {}
			for count: int in counts:
				costs_ms[count] = 1e-3 * count * (await _car_us(makers[title], count, empty_us)).x
			if rounds.RaycastVehicle.is_empty():
				report_peak_memory("1,000 cars")
			rounds[title].append(costs_ms)
	for title: String in makers:
		var ratios: Array = rounds[title].map(func(costs_ms): return costs_ms[1000] / costs_ms[100])
		report(title + ": 1,000 cars / 100", ratios, "<= 11" if title == "RaycastVehicle" else "")
		var median_ms := func(count: int) -> float:
			return percentile(rounds[title].map(func(costs_ms): return costs_ms[count]))
		var curve := "%s, %s" % [title, physics_name()]
		report_curve("A physics tick, ms", "cars", curve, counts, counts.map(median_ms))


func _car_us(make_car: Callable, count: int, empty_us: Vector2) -> Vector2:
	var fleet := Node3D.new()
	add_child(fleet)
	for index in count:
		var car: RigidBody3D = make_car.call()
		car.position = Vector3(index % 32 - 16, 0, floori(index / 32.0) - 16) * SPACING_M
		fleet.add_child(car)
	await simulate_seconds(2.0)
	var tick_us := await _tick_us(clampi(roundi(15000.0 / count), 30, 300))
	_assert_doing_its_job(fleet.get_child(0))
	fleet.free()
	return (tick_us - empty_us) / count


## By the clock, and in CPU time.
func _tick_us(ticks: int) -> Vector2:
	var start_s := cpu_seconds()
	var start_us := Time.get_ticks_usec()
	await simulate_ticks(ticks)
	return Vector2(Time.get_ticks_usec() - start_us, (cpu_seconds() - start_s) * 1e6) / ticks


func _assert_doing_its_job(car: RigidBody3D) -> void:
	if car is RaycastVehicle and car.throttle == 0.0:
		assert_true(car.sleeping, "a parked car sleeps")
	else:
		assert_greater(car.linear_velocity.length(), 3.0, "the speed of " + car.get_class())
		assert_greater(car.basis.y.y, 0.9, "how upright it is")


func _make_our_car(is_driving := true, is_swept := false) -> RigidBody3D:
	var car := RaycastVehicle.new()
	car.mass = 1500.0
	_add_shape(car, Vector3(1.8, 0.6, 4.0), 0.7)
	for place in WHEELS_M:
		var wheel := RaycastVehicleWheel.new()
		wheel.position = place
		wheel.swept = is_swept
		car.add_child(wheel)
	if is_driving:
		car.throttle = 0.4
		car.steering = 0.6
	return car


func _make_stock_car() -> RigidBody3D:
	var car := VehicleBody3D.new()
	car.mass = 1500.0
	_add_shape(car, Vector3(1.8, 0.6, 4.0), 0.7)
	for place in WHEELS_M:
		var wheel := VehicleWheel3D.new()
		wheel.position = place + Vector3(0, 0.1, 0)
		wheel.wheel_radius = 0.33
		wheel.suspension_stiffness = 30.0
		wheel.suspension_max_force = 20000.0
		wheel.use_as_steering = place.z > 0.0
		wheel.use_as_traction = place.z < 0.0
		wheel.steering = 0.3 if wheel.use_as_steering else 0.0
		wheel.engine_force = 1200.0 if wheel.use_as_traction else 0.0
		car.add_child(wheel)
	return car


func _add_ground() -> void:
	var ground := StaticBody3D.new()
	_add_shape(ground, Vector3(2000, 4, 2000), -2.0)
	add_child(ground)


func _add_shape(body: PhysicsBody3D, size: Vector3, height_m: float) -> void:
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = size
	shape.position.y = height_m
	body.add_child(shape)
