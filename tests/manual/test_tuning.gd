extends "manual_case.gd"
## Drives each row of the tuning page. A row must move the figure the way that its first word says,
## and by as much as it prints.

const BEND_SPEED_M_S := 20.0


func test_understeer() -> void:
	await _drive_table("the-nose-runs-wide-or-the-tail-steps-out", _understeer_degrees)


func test_lean() -> void:
	await _drive_table("it-leans", _lean_degrees)


func test_rolling_over() -> void:
	await _drive_table("it-rolls-over", _greatest_tilt_degrees)


func test_nervousness() -> void:
	await _drive_table("it-is-nervous-at-speed", _fastest_turn_degrees_s)


func test_bottoming_out() -> void:
	await _drive_table("it-bottoms-out", func(car): return (await _drop_cm(car)).x)


func test_floating() -> void:
	await _drive_table("it-floats", func(car): return (await _drop_cm(car)).y)


func test_bumps() -> void:
	for side in [-1.0, 1.0]:
		var crest := Transform3D(Basis(Vector3.RIGHT, side * atan(0.1)), Vector3(0, 0.05, -10))
		add_ground(crest.translated_local(Vector3(0, 0, side * 0.5)), Vector3(20, 0.02, 1))
	await _drive_table("bumps-kick-it", _jolt_g)


func test_a_swept_wheel_meets_a_kerb_before_its_hub_is_over_it() -> void:
	add_ground()
	add_ground(at(0, 0.1, -51.4), Vector3(20, 1, 100))
	var ray_car := spawn(make_own_preset("hatchback"))
	var swept_car := spawn(make_own_preset("hatchback"))
	Recipe.apply("`swept` on", swept_car)
	await simulate_ticks(2)
	assert_near(ray_car.get_wheels()[0].contact_point.y, 0.0, 0.01, "where the ray touches")
	assert_near(swept_car.get_wheels()[0].contact_point.y, 0.1, 0.01, "where the rim touches")


func test_stopping() -> void:
	await _drive_table("it-stops-badly", _stopping_distance_m)


func test_a_heavy_car() -> void:
	await _drive_table("it-is-slow", _speed_from_rest_km_h)


func test_wheelspin() -> void:
	add_ground(at(-50, 0.001, 0), Vector3(100, 1, 400)).add_to_group("surface_ice")
	await _drive_table("one-wheel-spins", _speed_from_rest_km_h)


func test_the_drift_recipe_holds_a_slide() -> void:
	add_ground()
	var plain := spawn(make_bare_car(), at(0, 0, 0), 60.0 / 3.6)
	var drifter := spawn(make_bare_car(), at(500, 0, 0), 60.0 / 3.6)
	add_example("tuning.md#it-will-not-drift").allow_drifts(drifter)
	var sliding_s := {plain: 0.0, drifter: 0.0}
	var widest_degrees := 0.0
	for tick in 600:
		for car: RaycastVehicle in sliding_s:
			car.steering = 1.0
			car.handbrake = float(tick < 24)
			car.throttle = float(tick >= 24)
			sliding_s[car] += float(absf(sideslip_degrees(car)) > 15.0) / 60.0
		widest_degrees = maxf(widest_degrees, absf(sideslip_degrees(drifter)))
		await simulate_ticks(1)
	print("slides of %s s, and up to %.0f°" % [sliding_s.values(), widest_degrees])
	assert_less(sliding_s[plain], 4.0, "the plain car's slide")
	assert_greater(sliding_s[drifter], 8.0, "the drifter's slide")
	assert_less(widest_degrees, 60.0, "its widest angle")


func test_every_table_is_driven() -> void:
	for section in Page.read("tuning.md").sections:
		if section.rows():
			assert_contains(
				get_script().source_code, '_drive_table("%s"' % section.anchor, "this suite"
			)


func _drive_table(anchor: String, manoeuvre: Callable) -> void:
	add_ground()
	var rows := Page.section_at("tuning.md#" + anchor).rows()
	var start := NAN
	for row: Array in rows:
		var car := make_own_preset("hatchback")
		Recipe.apply(rows[0][2], car)
		Recipe.apply(row[2], car)
		var figure: float = await manoeuvre.call(spawn(car))
		car.free()
		print("%s | %s | %.3f" % [anchor, row[2], figure])
		var printed := Recipe.number(row[3])
		assert_near(figure, printed, 0.05 * printed, "the figure for " + row[2])
		if is_nan(start):
			start = figure
		else:
			var way: float = {"More": 1.0, "Less": -1.0}[row[0].get_slice(" ", 0)]
			assert_greater(way * (figure / start - 1.0), 0.04, "%s from %s" % [row[0], row[2]])


## Settles into a left-hand bend of 0.7 g.
func _corner(car: RaycastVehicle) -> void:
	car.assists.speed_sensitive_steering_enabled = false
	car.teleport(Transform3D.IDENTITY, BEND_SPEED_M_S)
	for tick in 480:
		car.steering += 0.01 * (0.7 * GRAVITY / BEND_SPEED_M_S - car.angular_velocity.y)
		car.throttle = BEND_SPEED_M_S - car.speed + 0.3
		await simulate_ticks(1)
	assert_near(car.angular_velocity.y * car.speed / GRAVITY, 0.7, 0.02, "the bend, in g")


func _understeer_degrees(car: RaycastVehicle) -> float:
	await _corner(car)
	var wheelbase_m := car.get_wheels()[2].position.z - car.get_wheels()[0].position.z
	return rad_to_deg(car.steer_angle - wheelbase_m * car.angular_velocity.y / car.speed)


func _lean_degrees(car: RaycastVehicle) -> float:
	await _corner(car)
	return rad_to_deg(asin(absf(car.global_basis.x.y)))


## Up to 90°, where it lies on its side.
func _greatest_tilt_degrees(car: RaycastVehicle) -> float:
	car.teleport(Transform3D.IDENTITY, BEND_SPEED_M_S)
	var tilt_degrees := 0.0
	for tick in 360:
		car.steering = tick / 720.0
		await cruise(car, BEND_SPEED_M_S, 1.0 / 60.0)
		tilt_degrees = maxf(tilt_degrees, rad_to_deg(car.global_basis.y.angle_to(Vector3.UP)))
	return minf(tilt_degrees, 90.0)


func _fastest_turn_degrees_s(car: RaycastVehicle) -> float:
	car.teleport(Transform3D.IDENTITY, 40.0)
	var fastest_rad_s := 0.0
	for tick in 90:
		car.steering = float(tick < 12)
		await simulate_ticks(1)
		fastest_rad_s = maxf(fastest_rad_s, car.angular_velocity.y)
	return rad_to_deg(fastest_rad_s)


## How far the body sinks, and how far it then rises above its rest.
func _drop_cm(car: RaycastVehicle) -> Vector2:
	car.teleport(at(0, 0.5, 0))
	var reach_m := Vector2.ZERO
	for tick in 120:
		await simulate_ticks(1)
		reach_m.x = maxf(reach_m.x, -car.position.y)
		if reach_m.x > 0.0:
			reach_m.y = maxf(reach_m.y, car.position.y)
	return 100.0 * reach_m


func _jolt_g(car: RaycastVehicle) -> float:
	car.teleport(Transform3D.IDENTITY, 10.0)
	var greatest_m_s2 := 0.0
	for tick in 120:
		var before_m_s := car.linear_velocity.y
		await simulate_ticks(1)
		greatest_m_s2 = maxf(greatest_m_s2, 60.0 * (car.linear_velocity.y - before_m_s))
	return greatest_m_s2 / GRAVITY


func _stopping_distance_m(car: RaycastVehicle) -> float:
	car.teleport(Transform3D.IDENTITY, 100.0 / 3.6)
	car.brake = 1.0
	await seconds_until(func(): return car.speed < 0.1, 10.0)
	return car.position.length()


## Steers to keep its heading.
func _speed_from_rest_km_h(car: RaycastVehicle) -> float:
	car.throttle = 1.0
	for tick in 240:
		car.steering = -5.0 * car.rotation.y
		await simulate_ticks(1)
	return car.speed_kmh
