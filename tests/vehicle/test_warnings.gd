# run-with: editor
@tool
extends TestCase
## Configuration warnings, in the editor.

const SPORTS_CAR := "res://addons/backroads/presets/sports_car.tscn"


func _add_car() -> RaycastVehicle:
	var car: RaycastVehicle = load(SPORTS_CAR).instantiate()
	add_child(car)
	return car


func test_a_preset_has_no_warning_and_is_not_simulated() -> void:
	var car := _add_car()
	var wheel := car.get_wheels()[0]
	var rest := wheel.transform
	car.throttle = 1.0
	car.steering = 1.0
	await simulate_ticks(5)
	assert_equal(
		[car.get_setup_warnings(), wheel.get_setup_warnings()],
		[PackedStringArray(), PackedStringArray()]
	)
	assert_equal([wheel.transform, car.position], [rest, Vector3.ZERO])


func test_a_new_vehicle_and_a_stray_wheel_say_what_they_lack() -> void:
	var car := RaycastVehicle.new()
	var wheel := RaycastVehicleWheel.new()
	add_child(car)
	add_child(wheel)
	assert_contains(car.get_setup_warnings()[0], "Add RaycastVehicleWheel nodes")
	assert_contains(wheel.get_setup_warnings()[0], "child of a RaycastVehicle")


func test_each_set_up_that_cannot_work_names_its_property() -> void:
	var mistakes := {
		"`scale`": func(car): car.scale = Vector3(1, 2, 1),
		"`position`": func(car): car.get_wheels()[0].position = car.get_wheels()[1].position,
		"`center_of_mass`": func(car): car.center_of_mass.z = 3.0,
		"`gear_ratios`": func(car): car.drivetrain.gear_ratios = [1.0, 2.0],
		"`_get_torque`": func(car): car.motor.motor_type = RaycastVehicleMotor.TYPE_SCRIPT,
		"`custom_integrator`": func(car): car.custom_integrator = true,
		"`collision_mask`": func(car): car.collision_mask = 0,
		"`shape`": func(car): car.find_children("*", "CollisionShape3D")[0].position.y -= 0.5,
		"`drive_role`": _disconnect_wheels,
	}
	for property in mistakes:
		var car := _add_car()
		car.drivetrain = car.drivetrain.duplicate()
		car.motor = car.motor.duplicate()
		mistakes[property].call(car)
		assert_equal(car.get_setup_warnings().size(), 1, "the number of warnings for " + property)
		assert_contains("".join(car.get_setup_warnings()), property)


func test_an_input_and_a_driver_may_not_both_be_on() -> void:
	var car := _add_car()
	var input := RaycastVehicleInput.new()
	var driver := RaycastVehicleDriver.new()
	car.add_child(input)
	car.add_child(driver)
	assert_contains("".join(input.get_setup_warnings()), "Turn off its `enabled`")
	driver.enabled = false
	assert_equal(input.get_setup_warnings(), PackedStringArray())


func _disconnect_wheels(car: RaycastVehicle) -> void:
	for wheel in car.get_wheels():
		wheel.drive_role = RaycastVehicleWheel.ROLE_OFF


func test_the_editor_hears_of_each_edit_of_a_resource() -> void:
	var car: RaycastVehicle = load(SPORTS_CAR).instantiate()
	car.scene_file_path = ""
	var scene := PackedScene.new()
	scene.pack(car)
	car.free()
	ResourceSaver.save(scene, "res://edited_car.tscn")
	EditorInterface.open_scene_from_path("res://edited_car.tscn")
	car = EditorInterface.get_edited_scene_root()
	var shown := []
	var show := func(_node): shown.append(car.get_setup_warnings().size())
	get_tree().node_configuration_warning_changed.connect(show)
	for ratios in [[1.0, 2.0, 3.0], [3.0, 2.0, 1.0]]:
		await simulate_ticks(5)
		car.get_setup_warnings()
		shown.clear()
		car.drivetrain.gear_ratios = ratios
		await simulate_ticks(5)
		assert_equal(shown.slice(-1), [int(ratios[0] < ratios[1])], "the warnings of %s" % [ratios])
	get_tree().node_configuration_warning_changed.disconnect(show)
	EditorInterface.close_scene()
	DirAccess.remove_absolute("res://edited_car.tscn")
