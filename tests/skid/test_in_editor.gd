# run-with: editor
@tool
extends TestCase


func test_effects_warn_until_they_have_a_vehicle_and_its_wheels_and_make_nothing() -> void:
	var car: RaycastVehicle = load("res://addons/backroads/presets/truck.tscn").instantiate()
	var effects := RaycastVehicleTyreEffects.new()
	add_child(car)
	add_child(effects)
	assert_contains(effects.get_setup_warnings()[0], "put it inside a vehicle")
	effects.reparent(car)
	effects.wheel_indices = [5]
	assert_equal(effects.get_setup_warnings().size(), 0, "the warnings for the last wheel")
	effects.wheel_indices = [6]
	assert_contains(effects.get_setup_warnings()[0], "has 6 wheels")
	await simulate_ticks(3)
	assert_equal(effects.get_child_count(true), 0, "its children")


func test_the_inspector_shows_looks_and_profiles() -> void:
	var ribbon := SkidMarkRibbon.new()
	var effects := RaycastVehicleTyreEffects.new()
	ribbon.looks[&"dirt"] = SkidMarkRibbonLook.from_name("dirt")
	effects.profiles[&"dirt"] = RaycastVehicleTyreEffectsProfile.from_name("dirt")
	add_child(ribbon)
	add_child(effects)
	for object: Object in [ribbon, ribbon.looks.dirt, effects, effects.profiles.dirt]:
		EditorInterface.inspect_object(object, "", true)
		await simulate_ticks(3)
		assert_equal(EditorInterface.get_inspector().get_edited_object(), object)
	EditorInterface.inspect_object(null)
