# run-with: godot-physics, jolt
extends "res://tests/skid/skid_case.gd"
## Telemetry and slip signals against closed forms. Tyres with no grip hold a slip steady.

const RADIUS_M := 0.3

var _events: Array[String] = []


func test_every_value_reads_from_typed_gdscript() -> void:
	var kinds := {
		"float":
		(
			"rpm angular_velocity angular_velocity_degrees load ground_speed ground_speed_kmh"
			+ " road_speed road_speed_kmh slip_velocity slip_velocity_kmh slip_angle"
			+ " slip_angle_degrees lateral_slip longitudinal_slip car.speed car.engine_rpm"
		),
		"bool": "in_air slipping car.slipping car.skidding",
		"int": "surface_type car.gear",
		"Vector3": "contact_point contact_normal",
		"Object": "contact_collider",
		"StringName": "surface_name",
	}
	var script := GDScript.new()
	script.source_code = "static func read(car: RaycastVehicle) -> Array:\n\tvar all := []\n"
	var count := 0
	for kind: String in kinds:
		for property: String in kinds[kind].split(" "):
			# `:=` compiles only where the type is known.
			var path := property if "." in property else "car.get_wheels()[0]." + property
			script.source_code += "\tvar v%d := %s\n" % [count, path]
			script.source_code += "\tall.append(v%d is %s)\n" % [count, kind]
			count += 1
	script.source_code += "\treturn all\n"
	assert_equal(script.reload(), OK, "compiling")
	var car := await _start_gliding(10.0)
	assert_equal(script.read(car).count(true), count, "the values of the right type")


func test_slips_agree_with_closed_forms_in_every_direction() -> void:
	var car := await _start_gliding(10.0)
	var wheel := car.get_wheels()[0]
	for degrees in [0.0, 15.0, -24.0, 60.0, -90.0, 165.0, -150.0]:
		await _glide(car, 16.0, degrees)
		var road_m_s := 16.0 * cos(deg_to_rad(degrees))
		var off_plane := rad_to_deg(asin(sin(deg_to_rad(degrees))))
		var share := minf(absf(10.0 - road_m_s) / maxf(10.0, absf(road_m_s)), 1.0)
		var what := " at %s°" % degrees
		assert_near(wheel.rpm, 10.0 / RADIUS_M * 60.0 / TAU, 0.5, "rpm" + what)
		assert_near(wheel.ground_speed_kmh, 36.0, 0.05, "the ground speed" + what)
		assert_near(wheel.road_speed_kmh, 3.6 * road_m_s, 0.05, "the road speed" + what)
		assert_near(wheel.slip_velocity_kmh, 36.0 - 3.6 * road_m_s, 0.1, "the slip" + what)
		assert_near(wheel.slip_angle_degrees, degrees, 0.05, "the angle" + what)
		assert_near(wheel.lateral_slip, clampf(off_plane / 30.0, -1, 1), 0.002, "lateral" + what)
		assert_near(wheel.longitudinal_slip, share, 0.002, "longitudinal" + what)


func test_a_wheel_locked_in_reverse_slips_forwards_and_does_not_skid() -> void:
	add_ground()
	var car := spawn_sliding(-15.0)
	await simulate_seconds(0.5)
	var wheel := car.get_wheels()[3]
	assert_near(wheel.slip_velocity, 15.0 - 0.5 * GRAVITY, 0.4, "the slip velocity")
	assert_near(wheel.longitudinal_slip, 1.0, 1e-6, "the longitudinal slip")
	assert_equal([wheel.rpm, car.slipping, car.skidding], [0.0, true, false])


func test_a_parked_wheel_reports_a_banks_normal_surface_and_load_and_never_slips() -> void:
	var bank := Transform3D(Basis(Vector3.BACK, deg_to_rad(20.0)), Vector3.ZERO)
	add_surface("rock", bank)
	var car := spawn_sliding(0.0, bank)
	_listen(car)
	await simulate_seconds(3.0)
	var wheel := car.get_wheels()[0]
	assert_near(wheel.contact_normal, bank.basis.y, 1e-4, "the normal")
	assert_near((wheel.contact_point * bank).y, 0.0, 0.001, "the contact's height")
	assert_near(total_load(car), 1200.0 * GRAVITY * cos(deg_to_rad(20.0)), 30.0, "the load")
	assert_equal([wheel.surface_name, wheel.surface_type], [&"rock", 4])
	assert_equal(_events, [], "the signals")


func test_a_wheel_that_spins_in_the_air_reports_its_spin_and_no_slip() -> void:
	var car := spawn(make_test_car(), Transform3D.IDENTITY, 20.0)
	_listen(car)
	await simulate_ticks(2)
	car.linear_velocity = Vector3.LEFT * 10.0
	await simulate_seconds(0.3)
	var wheel := car.get_wheels()[0]
	assert_near(wheel.angular_velocity, 20.0 / RADIUS_M, 0.5, "the spin")
	assert_equal([wheel.slip_velocity, wheel.slip_angle, wheel.surface_name], [0.0, 0.0, &""])
	assert_equal(_events, [], "the signals")


func test_a_slip_starts_at_5_km_h_and_does_not_chatter_there() -> void:
	var car := await _start_gliding(10.0)
	await _glide(car, 10.0 + 4.9 / 3.6, 0.0)
	assert_equal(_events, [], "the signals under the threshold")
	for slip_km_h in [5.1, 4.9, 5.1, 4.5, 5.1]:
		await _glide(car, 10.0 + slip_km_h / 3.6, 0.0)
	assert_equal(_events, ["wheel started", "started"], "the signals round it")
	await _glide(car, 10.0 + 3.0 / 3.6, 0.0)
	assert_equal(_events.slice(2), ["wheel stopped", "stopped"], "the signals well under it")
	car.slip_velocity_threshold = 2.0 / 3.6
	await simulate_ticks(2)
	assert_true(car.slipping, "slipping past a lower threshold")


func test_a_skid_is_between_40_and_140_degrees_either_side() -> void:
	var car := await _start_gliding(0.0)
	car.slip_velocity_threshold = 100.0
	for degrees in [39.0, 41.0, 139.0, 141.0, -39.0, -41.0, -139.0, -141.0]:
		await _glide(car, 10.0, 0.0)
		await _glide(car, 10.0, degrees)
		var is_inside := absf(degrees) > 40.0 and absf(degrees) < 140.0
		assert_equal([car.skidding, car.get_wheels()[0].slipping], [is_inside, is_inside])
	car.slip_angle_threshold = deg_to_rad(20.0)
	await _glide(car, 10.0, 25.0)
	assert_true(car.skidding, "skidding past a lower threshold")


func test_a_slip_goes_on_in_each_tick_and_its_stop_gives_the_duration() -> void:
	var car := await _start_gliding(10.0)
	var seen := {}
	car.slip_stopped.connect(func(duration_s: float) -> void: seen.vehicle_s = duration_s)
	car.wheel_slip_stopped.connect(func(index, _wheel, duration_s): seen[index] = duration_s)
	var slips_m_s := []
	car.wheel_slip_continued.connect(
		func(index: int, wheel: RaycastVehicleWheel) -> void:
			if index == 1 and wheel == car.get_wheels()[1]:
				slips_m_s.append(snappedf(wheel.slip_velocity, 0.1))
	)
	await _glide(car, 15.0, 0.0, 30)
	await _glide(car, 10.0, 0.0)
	assert_near(seen.vehicle_s, 0.5, 1e-6, "the vehicle's duration")
	assert_near(seen[1], 0.5, 1e-6, "a wheel's")
	assert_equal([slips_m_s.size(), slips_m_s.count(-5.0)], [29, 29], "the ticks in between")


func test_a_ray_that_misses_for_one_tick_fires_no_signal_rolling_or_sliding() -> void:
	add_ground()
	var car := spawn(make_test_car(), Transform3D.IDENTITY, 30.0)
	_listen(car)
	for brake in [0.0, 1.0]:
		car.brake = brake
		await simulate_seconds(0.4)
		_events.clear()
		for mask in [2, 0]:
			for wheel in car.get_wheels():
				wheel.collision_mask = mask
			await simulate_ticks(1)
			assert_equal(car.grounded_wheel_count, 0 if mask else 4, "the wheels on the ground")
		await simulate_seconds(0.4)
		assert_equal(_events, [], "the signals with the brake at %s" % brake)


func test_over_random_drives_of_the_presets_every_start_has_exactly_one_stop() -> void:
	var ground := add_surface("tarmac")
	var random := RandomNumberGenerator.new()
	random.seed = 11
	for preset in ["drift_car", "rally_car", "truck"]:
		var car: RaycastVehicle = load(SPORTS_CAR.replace("sports_car", preset)).instantiate()
		car.engine = null
		_listen(spawn(car, Transform3D.IDENTITY, 15.0))
		var state := car.save_state()
		for leg in 400 if is_long_run() else 25:
			ground.set_meta("backroads_surface", ["tarmac", "ice", "gravel"][random.randi() % 3])
			car.steering = random.randf_range(-1.0, 1.0)
			car.throttle = random.randf()
			car.handbrake = random.randi() % 2
			match leg % 6:
				1:
					car.teleport(at(0, random.randf(), 0), 20.0)
				3:
					remove_child(car)
					add_child(car)
				5:
					car.restore_state(state)
			await simulate_ticks(random.randi_range(1, 40))
		car.free()
	for prefix in ["", "wheel "]:
		var pair := [prefix + "started", prefix + "stopped"]
		var own := _events.filter(func(event: String) -> bool: return event in pair)
		assert_greater(own.size(), 10, "the %ssignals" % prefix)
		assert_equal(",".join(own) + ",", (",".join(pair) + ",").repeat(own.size() >> 1))


## Logs the vehicle's starts and stops, and those of its last wheel.
func _listen(car: RaycastVehicle) -> void:
	var last := car.get_wheels().size() - 1
	var note := func(index: int, event: String) -> void:
		if index == last:
			_events.append(event)
	car.slip_started.connect(note.bind(last, "started"))
	car.slip_stopped.connect(note.bind(last, "stopped").unbind(1))
	car.wheel_slip_started.connect(note.bind("wheel started").unbind(1))
	car.wheel_slip_stopped.connect(note.bind("wheel stopped").unbind(2))


func _start_gliding(tread_m_s: float) -> RaycastVehicle:
	add_ground()
	var car := spawn(make_test_car(), Transform3D.IDENTITY, tread_m_s)
	for wheel in car.get_wheels():
		wheel.grip = 0.0
	_listen(car)
	await simulate_seconds(0.2)
	return car


## Travels this far to the left of the nose.
func _glide(car: RaycastVehicle, speed_m_s: float, degrees: float, ticks := 3) -> void:
	car.linear_velocity = Vector3.FORWARD.rotated(Vector3.UP, deg_to_rad(degrees)) * speed_m_s
	await simulate_ticks(ticks)
