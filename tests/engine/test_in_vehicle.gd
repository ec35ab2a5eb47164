# run-with: godot-physics, jolt
extends TestCase
## EngineSimPlayer as a vehicle's torque source.

const ScriptFolder := preload("script_folder.gd")

var car: RaycastVehicle = load("res://addons/backroads/presets/sports_car.tscn").instantiate()
var player: EngineSimPlayer = car.engine


func _ready() -> void:
	var ground := StaticBody3D.new()
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = Vector3(200, 4, 3000)
	shape.position.y = -2.0
	ground.add_child(shape)
	add_child(ground)
	add_child(car)


func test_the_cylinders_torque_is_what_moves_the_car() -> void:
	player.ignition = false
	car.throttle = 0.6
	await simulate_seconds(2.0)
	assert_less(car.speed, 0.1, "the speed with the ignition off")
	player.ignition = true
	await simulate_seconds(2.0)
	var start_j := 0.5 * car.mass * car.speed ** 2
	var work_j := 0.0
	for tick in 240:
		await simulate_ticks(1)
		work_j += player.torque * player.rpm * TAU / 60.0 / 60.0
	assert_near(player.rpm, car.engine_rpm, 100.0, "the player's revs")
	# Gears, tyres, air and the spinning parts take the rest.
	assert_near((0.5 * car.mass * car.speed ** 2 - start_j) / work_j, 0.8, 0.2, "the work's share")


func test_it_idles_steadily_in_a_parked_car_at_any_tick_rate() -> void:
	for tick_rate_hz in [30, 60, 240]:
		Engine.physics_ticks_per_second = tick_rate_hz
		car.can_sleep = tick_rate_hz == 60
		await simulate_seconds(4.0)
		var rpms := []
		for tick in tick_rate_hz:
			await simulate_ticks(1)
			rpms.append(player.rpm)
		assert_greater(rpms.min(), 650.0, "the lowest idle at %d Hz" % tick_rate_hz)
		assert_less(rpms.max(), 1100.0, "the highest idle at %d Hz" % tick_rate_hz)


func test_it_stops_and_stays_stopped_in_a_sleeping_car() -> void:
	await simulate_seconds(6.0)
	assert_true(car.sleeping, "the car sleeps")
	player.auto_start = false
	player.ignition = false
	await simulate_seconds(4.0)
	assert_equal(car.engine_rpm, 0.0)
	player.ignition = true
	car.throttle = 1.0
	await simulate_seconds(1.0)
	assert_less(car.speed, 0.1, "the speed with no starter")


func test_it_is_swapped_in_and_out_by_one_property_while_driving() -> void:
	car.engine = null
	car.throttle = 0.5
	await simulate_seconds(3.0)
	assert_less(player.rpm, 1500.0, "the revs of an engine that drives nothing")
	for source in [player, null, player]:
		var before_m_s := car.speed
		car.engine = source
		await simulate_seconds(1.5)
		assert_greater(car.speed, before_m_s + 1.0, "it pulls on")
	assert_near(player.rpm, car.engine_rpm, 100.0)
	player.free()
	var speed_m_s := car.speed
	await simulate_seconds(1.0)
	assert_greater(car.speed, speed_m_s, "its own motor takes over from a freed engine")


func test_another_definition_takes_over_while_driving_and_brings_its_gearbox() -> void:
	car.throttle = 0.7
	await simulate_seconds(4.0)
	var definition := EngineSimDefinition.from_file("res://addons/backroads/engines/v12.mr")
	player.definition = definition
	player.use_gearbox = true
	car.drivetrain = car.drivetrain.duplicate()
	car.drivetrain.automatic = false
	car.gear = 3
	await simulate_seconds(2.0)
	assert_true(player.is_running())
	assert_equal(car.redline_rpm, player.get_redline_rpm())
	var ratio := definition.get_gear_ratios()[2] * definition.get_final_drive()
	assert_near(car.engine_rpm / car.get_wheels()[3].rpm, ratio, 0.01 * ratio, "third gear")


func test_an_edit_of_the_files_gearbox_alone_reaches_the_car() -> void:
	var folder := ScriptFolder.new("user://gearbox_%d" % get_instance_id())
	player.definition = EngineSimDefinition.from_file(folder.engine_path)
	player.use_gearbox = true
	await simulate_ticks(2)
	folder.edit(folder.engine_path, "diff_ratio: 6.8", "diff_ratio: 3.4")
	player.definition.reload()
	folder.remove()
	car.drivetrain = car.drivetrain.duplicate()
	car.drivetrain.automatic = false
	car.teleport(Transform3D.IDENTITY, 20.0)
	car.gear = 3
	car.throttle = 0.5
	await simulate_seconds(3.0)
	assert_near(car.engine_rpm / car.get_wheels()[3].rpm, 1.19 * 3.4, 0.05, "third gear")


func test_a_shift_from_top_gear_to_first_at_speed_breaks_nothing() -> void:
	car.drivetrain = car.drivetrain.duplicate()
	car.drivetrain.automatic = false
	car.teleport(Transform3D(Basis.IDENTITY, Vector3(0, 0, 1400)), 70.0)
	await simulate_seconds(0.5)
	car.gear = 1
	await simulate_seconds(2.0)
	car.gear = 0
	await simulate_seconds(7.0)
	assert_true(player.is_running())
	assert_near(player.rpm, 850.0, 250.0, "the idle")


func test_two_vehicles_with_one_engine_are_reported() -> void:
	var other: RaycastVehicle = car.duplicate()
	other.position.x = 10.0
	add_child(other)
	other.engine = player
	expect_logged("the `engine` of two vehicles")
	await simulate_ticks(10)


func test_an_unassigned_engine_says_so() -> void:
	assert_equal(player.get_setup_warnings(), PackedStringArray())
	car.engine = null
	assert_contains(player.get_setup_warnings()[0], "Assign it to the vehicle's `engine`")
