extends "manual_case.gd"
## Follows the page on writing an engine.

const PATH := "res://triple.mr"
const SPEEDS_RPM := [2000.0, 4000.0, 6000.0]


func _exit_tree() -> void:
	DirAccess.remove_absolute(PATH)


func test_both_engines_are_a_triple_of_1_2_litres_that_starts_and_idles() -> void:
	for definition: EngineSimDefinition in [_from_inspector(), _from_file("")]:
		assert_equal([definition.error, Array(definition.warnings)], ["", []], "its faults")
		assert_equal(definition.cylinder_count, 3, "its cylinders")
		assert_near(definition.displacement_litres, 3 * PI * 0.39 ** 2 * 0.84, 0.001, "its size")
		var player := EngineSimPlayer.new()
		player.definition = definition
		add_child(player)
		await simulate_seconds(6.0)
		assert_within(player.rpm, 900.0, 0.1, "its idle")
		player.free()


func test_each_engine_gives_the_torque_that_is_printed() -> void:
	var curves := []
	for row: Array in Page.section_at("writing-an-engine.md#what-they-give").rows():
		var definition := _from_inspector() if curves.is_empty() else _from_file(row[1])
		var torques_nm := SPEEDS_RPM.map(func(rpm): return definition.measure_torque(rpm, 1.0))
		for index in 3:
			assert_within(torques_nm[index], Recipe.number(row[2 + index]), 0.015, row[0])
		curves.append(Vector3(torques_nm[0], torques_nm[1], torques_nm[2]))
	var gains: Array = curves.slice(2).map(func(curve): return curve / curves[1])
	assert_greater(gains[0].x, 1.1, "the gain from a larger bore")
	assert_true(gains[1].x < 0.97 and gains[1].z > 1.03, "longer cams trade low revs for high")
	assert_true(gains[2].x > 0.97 and gains[2].z < 0.9, "smaller ports choke high revs")
	assert_less(gains[3][gains[3].max_axis_index()], 0.9, "the most that a poorer burn keeps")


func test_the_file_drives_a_car_through_its_own_gears() -> void:
	_from_file("")
	add_ground()
	var car := spawn(load("res://addons/backroads/presets/hatchback.tscn").instantiate())
	await run_example("writing-an-engine.md#fitting-it", {"car": car})
	car.throttle = 1.0
	assert_less(await seconds_until(func(): return car.gear == 2, 10.0), 10.0, "the first shift")
	await simulate_seconds(1.5)
	assert_equal(car.engine.definition.engine_name, "1.2 triple")
	assert_within(car.engine_rpm / car.get_wheels()[0].rpm, 1.95 * 4.2, 0.02, "second gear")


func _from_inspector() -> EngineSimDefinition:
	var definition := EngineSimDefinition.new()
	for row: Array in Page.section_at("writing-an-engine.md#in-the-inspector").rows():
		Recipe.apply(row[1], definition)
	return definition


## With the inputs that `changes` names in backticks.
func _from_file(changes: String) -> EngineSimDefinition:
	var text := ""
	for section in Page.read("writing-an-engine.md").sections:
		text += "\n".join(section.code("mr"))
	for change: String in Page.find_all("`(.+?)`", changes):
		text = RegEx.create_from_string(change.get_slice(" ", 0) + r" [\d.]+").sub(text, change)
	FileAccess.open(PATH, FileAccess.WRITE).store_string(text)
	return EngineSimDefinition.from_file(PATH)
