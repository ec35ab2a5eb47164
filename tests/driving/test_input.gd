extends TestCase

const SPORTS_CAR := preload("res://addons/backroads/presets/sports_car.tscn")

var _car: RaycastVehicle
var _input: RaycastVehicleInput


func test_each_key_works_its_control_with_no_input_map() -> void:
	_add_car()
	var keys := {
		KEY_W: Vector4(1, 0, 0, 0),
		KEY_UP: Vector4(1, 0, 0, 0),
		KEY_S: Vector4(0, 1, 0, 0),
		KEY_DOWN: Vector4(0, 1, 0, 0),
		KEY_SPACE: Vector4(0, 0, 1, 0),
		KEY_A: Vector4(0, 0, 0, 1),
		KEY_LEFT: Vector4(0, 0, 0, 1),
		KEY_D: Vector4(0, 0, 0, -1),
		KEY_RIGHT: Vector4(0, 0, 0, -1),
	}
	for key: Key in keys:
		await _key(key, true)
		assert_equal(_controls(), keys[key], OS.get_keycode_string(key))
		await _key(key, false)
		assert_equal(_controls(), Vector4.ZERO, "the controls released")


func test_keys_drive_off_and_turn_the_wheels_gradually() -> void:
	_add_car()
	await _key(KEY_A, true)
	var early_rad := _car.steer_angle
	await simulate_seconds(0.5)
	assert_less(early_rad, 0.3 * _car.steer_angle, "the angle after two ticks")
	await _key(KEY_W, true)
	await simulate_seconds(1.0)
	assert_less(_car.position.x, -0.1, "the way gone to the left")
	await _key(KEY_W, false)
	await _key(KEY_A, false)


func test_a_gamepad_is_analogue_past_its_deadzone() -> void:
	_add_car()
	_input.deadzone = 0.2
	_input.steering_exponent = 2.0
	await _axis(JOY_AXIS_TRIGGER_RIGHT, 0.6)
	await _axis(JOY_AXIS_TRIGGER_LEFT, 0.15)
	await _axis(JOY_AXIS_LEFT_X, 0.6)
	await _button(JOY_BUTTON_A, true)
	assert_near(_controls(), Vector4(0.5, 0, 1, -0.25), 1e-6, "the controls")
	_input.gamepad = 1
	await simulate_ticks(2)
	assert_equal(_controls(), Vector4.ZERO, "the controls of another player")
	for axis: JoyAxis in [JOY_AXIS_TRIGGER_RIGHT, JOY_AXIS_TRIGGER_LEFT, JOY_AXIS_LEFT_X]:
		await _axis(axis, 0.0)
	await _button(JOY_BUTTON_A, false)


func test_a_held_button_shifts_once() -> void:
	_add_car()
	_car.drivetrain = RaycastVehicleDrivetrain.new()
	_car.drivetrain.automatic = false
	_car.gear = 1
	await _key(KEY_E, true)
	await simulate_seconds(1.0)
	await _key(KEY_E, false)
	assert_equal(_car.gear, 2, "the gear after E")
	await _button(JOY_BUTTON_LEFT_SHOULDER, true)
	await simulate_seconds(1.0)
	await _button(JOY_BUTTON_LEFT_SHOULDER, false)
	assert_equal(_car.gear, 1, "the gear after the left shoulder")


func test_the_shift_keys_neither_over_rev_nor_reverse_at_speed() -> void:
	_add_car()
	for is_automatic: bool in [true, false]:
		_car.drivetrain = _car.drivetrain.duplicate()
		_car.drivetrain.automatic = is_automatic
		_car.teleport(Transform3D.IDENTITY, 45.0)
		var first_gear := _car.gear
		for press in 8:
			await _tap(KEY_Q)
			await simulate_seconds(0.2)
			assert_less(_car.engine_rpm, _car.redline_rpm, "the revs")
			assert_greater(_car.gear, 1, "the gear")
		assert_less(_car.gear, first_gear, "the last gear")


func test_a_shift_key_overrules_an_automatic_and_never_leaves_it_in_neutral() -> void:
	_add_car()
	await _key(KEY_W, true)
	await simulate_seconds(1.5)
	await _tap(KEY_Q)
	assert_equal(_car.gear, 1, "the gear after Q")
	await _tap(KEY_E)
	await _tap(KEY_E)
	await simulate_seconds(1.5)
	assert_equal(_car.gear, 3, "the gear after E, twice")
	await _key(KEY_W, false)
	_car.teleport(Transform3D.IDENTITY)
	await _tap(KEY_Q)
	assert_equal(_car.gear, -1, "the gear after Q at a standstill")
	await _tap(KEY_E)
	assert_equal(_car.gear, 1, "the gear after E")


func test_r_sets_an_upturned_car_on_its_wheels() -> void:
	_add_car()
	_car.teleport(Transform3D(Basis(Vector3.BACK, PI), Vector3.UP * 1.5))
	await _key(KEY_R, true)
	await _key(KEY_R, false)
	assert_greater(_car.basis.y.y, 0.99, "the uprightness")


func test_a_projects_action_replaces_only_its_own_keys() -> void:
	_add_car()
	var event := InputEventKey.new()
	event.physical_keycode = KEY_T
	InputMap.add_action("vehicle_throttle")
	InputMap.action_add_event("vehicle_throttle", event)
	await _key(KEY_W, true)
	await _key(KEY_A, true)
	assert_equal(_controls(), Vector4(0, 0, 0, 1), "the controls under W and A")
	await _key(KEY_T, true)
	assert_equal(_car.throttle, 1.0, "the throttle under T")
	for key: Key in [KEY_W, KEY_A, KEY_T]:
		await _key(key, false)
	InputMap.erase_action("vehicle_throttle")


func test_switched_off_it_lets_go_and_leaves_the_car_to_scripts() -> void:
	_add_car()
	await _key(KEY_W, true)
	_input.enabled = false
	assert_equal(_car.throttle, 0.0, "the throttle let go")
	_car.throttle = 0.4
	await _key(KEY_W, false)
	assert_equal(_car.throttle, 0.4, "a script's throttle")


func test_it_moves_to_an_assigned_vehicle_and_outlives_it() -> void:
	_add_car()
	var other: RaycastVehicle = SPORTS_CAR.instantiate()
	other.position.x = 10.0
	add_child(other)
	await _key(KEY_W, true)
	_input.vehicle = other
	await simulate_ticks(2)
	assert_equal([_car.throttle, other.throttle], [0.0, 1.0], "the two throttles")
	other.free()
	await _key(KEY_W, false)
	assert_contains(_input.get_setup_warnings()[0], "Assign `vehicle`")


func _add_car() -> void:
	var ground := StaticBody3D.new()
	ground.add_child(CollisionShape3D.new())
	ground.get_child(0).shape = WorldBoundaryShape3D.new()
	add_child(ground)
	_car = SPORTS_CAR.instantiate()
	_input = RaycastVehicleInput.new()
	_car.add_child(_input)
	add_child(_car)


func _controls() -> Vector4:
	return Vector4(_car.throttle, _car.brake, _car.handbrake, _car.steering)


func _key(key: Key, is_pressed: bool) -> void:
	var event := InputEventKey.new()
	event.physical_keycode = key
	event.pressed = is_pressed
	await _send(event)


func _tap(key: Key) -> void:
	await _key(key, true)
	await _key(key, false)


func _button(button: JoyButton, is_pressed: bool) -> void:
	var event := InputEventJoypadButton.new()
	event.button_index = button
	event.pressed = is_pressed
	await _send(event)


func _axis(axis: JoyAxis, value: float) -> void:
	var event := InputEventJoypadMotion.new()
	event.axis = axis
	event.axis_value = value
	await _send(event)


func _send(event: InputEvent) -> void:
	Input.parse_input_event(event)
	Input.flush_buffered_events()
	await simulate_ticks(2)
