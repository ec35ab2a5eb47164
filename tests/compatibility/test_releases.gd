extends TestCase
## What each release promised still holds. Each has a folder in `stored`, which never changes.

const Addon := preload("../addon/addon_case.gd")
const Api := preload("api.gd")
const Sampler := preload("sampler.gd")
const Values := preload("values.gd")
const Worlds := preload("worlds.gd")

const STORED := "res://tests/compatibility/stored"
const CAR := "res://addons/backroads/presets/sports_car.tscn"
const HOW_TO_RECORD := "run `BACKROADS_RECORD=<version> cargo xtask test compatibility/::record`"


func test_every_line_of_each_api_is_still_there() -> void:
	var api := Api.list()
	for folder in _releases():
		assert_equal(
			Api.broken(_read_lines(folder, "api.txt"), api), [], "what is gone of " + folder
		)


func test_a_widened_parameter_is_no_break_and_any_other_change_is() -> void:
	var old := "A.f(Array[Node], Node3D) -> Array[Node]"
	for wider in ["Array, Node3D", "Array[Node], Node", "Nil, Nil"]:
		assert_equal(Api.broken([old], ["A.f(%s) -> Array[Node]" % wider]), [], wider)
	for changed in [
		"A.f(Array[Node3D], Node3D) -> Array[Node]",
		"A.f(Array[Node], Camera3D) -> Array[Node]",
		"A.f(Array[Node], Node3D) -> Array",
		"A.f(Array) -> Array[Node]",
		"A.g(Array, Node) -> Array[Node]",
	]:
		assert_equal(Api.broken([old], [changed]), [old], changed)
	for pair in [["A.s signal(Node3D)", "A.s signal(Node)"], ["A.p: Array[Node]", "A.p: Array"]]:
		assert_equal(Api.broken([pair[0]], [pair[1]]), [pair[0]], pair[1])


func test_the_newest_list_has_the_whole_api() -> void:
	var listed := _read_lines(_releases()[-1], "api.txt")
	assert_equal(_missing(Api.list(), listed), [], "what is not listed (%s)" % HOW_TO_RECORD)


func test_each_scene_opens_with_every_value_and_saves_them_again() -> void:
	for folder in _releases():
		var values := _read_lines(folder, "values.txt")
		var scene: Node = load(folder + "/every_class.tscn").instantiate()
		assert_equal(_missing(values, Values.list(scene)), [], "what is lost of " + folder)
		for path in ["user://again.tscn", "user://again.scn"]:
			_save(scene, path)
			var again: Node = (
				ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE).instantiate()
			)
			assert_equal(_missing(values, Values.list(again)), [], "what is lost in " + path)
			again.free()
		scene.free()


func test_the_newest_scene_changes_every_property_of_every_class() -> void:
	var scene: Node = load(_releases()[-1] + "/every_class.tscn").instantiate()
	var objects := Values.objects_in(scene).values()
	var unchanged := []
	for type in Addon.public_classes().filter(ClassDB.can_instantiate):
		var fresh: Object = ClassDB.instantiate(type)
		for property in Values.settings_of(fresh):
			var default := Values.text_of(fresh.get(property.name))
			var differs := func(it):
				return it.is_class(type) and Values.text_of(it.get(property.name)) != default
			if not objects.any(differs):
				unchanged.append("%s.%s" % [type, property.name])
		if fresh is Node:
			fresh.free()
	assert_equal(unchanged, [], "what has its default (%s)" % HOW_TO_RECORD)
	scene.free()


func test_an_engine_file_still_gives_its_engine() -> void:
	var definition := EngineSimDefinition.from_file(Sampler.ENGINE_FILE)
	assert_equal([definition.error, definition.warnings], ["", PackedStringArray()])
	assert_near(definition.displacement_litres, PI / 4.0 * 0.87 ** 2 * 0.84, 1e-6)
	# The maker's figure for the engine that the file follows.
	assert_near(definition.measure_torque(5500.0, 1.0), 36.3, 2.0, "the peak torque")


func test_each_seed_gives_the_world_that_it_gave() -> void:
	var now := Worlds.measure(self)
	for folder in _releases():
		var then: Dictionary = _read_json(folder, "worlds.json")
		for key in then:
			for index in then[key].size():
				assert_near(now[key][index], then[key][index], 0.001, "%s of %s" % [key, folder])


func test_each_saved_game_carries_on() -> void:
	for folder in _releases():
		var saved: Dictionary = _read_json(folder, "saved_game.json")
		var car := _add_car()
		assert_equal(car.restore_state(saved.state), OK)
		assert_near(car.linear_velocity.z, saved.velocity_z, 0.001, "the velocity")
		assert_near(car.engine_rpm, saved.engine_rpm, 0.01, "the revs")
		assert_equal(car.gear, int(saved.gear), "the gear")
		await simulate_ticks(10)
		assert_true(car.engine.is_running(), "the engine runs on")
		car.free()


## Writes a release's folder, when asked to.
func test_record() -> void:
	var version := OS.get_environment("BACKROADS_RECORD")
	if version.is_empty():
		assert_false(_releases().is_empty(), "there are no releases")
		return
	var stored := OS.get_environment("BACKROADS_REPOSITORY").path_join(STORED.trim_prefix("res://"))
	var folder := stored.path_join(version)
	if not assert_equal(DirAccess.make_dir_absolute(folder), OK, "making a new " + folder):
		return
	_write(folder, "api.txt", "\n".join(Api.list()))
	var scene := Sampler.new().build()
	_write(folder, "values.txt", "\n".join(Values.list(scene)))
	_save(scene, folder + "/every_class.tscn")
	scene.free()
	_write(folder, "worlds.json", JSON.stringify(Worlds.measure(self), "\t", true, true))
	var car := _add_car()
	car.teleport(Transform3D.IDENTITY, 30.0)
	await simulate_ticks(2)
	var saved := {
		state = car.save_state(),
		velocity_z = car.linear_velocity.z,
		engine_rpm = car.engine_rpm,
		gear = car.gear,
	}
	_write(folder, "saved_game.json", JSON.stringify(saved, "", true, true))


## Oldest first.
func _releases() -> Array:
	var names := Array(DirAccess.get_directories_at(STORED))
	names.sort_custom(func(a, b): return a.naturalnocasecmp_to(b) < 0)
	return names.map(STORED.path_join)


func _missing(wanted: PackedStringArray, present: PackedStringArray) -> Array:
	assert_greater(wanted.size(), 500, "the number of lines")
	return Array(wanted).filter(func(line): return line not in present)


func _add_car() -> RaycastVehicle:
	var car: RaycastVehicle = load(CAR).instantiate()
	add_child(car)
	return car


func _save(root: Node, path: String) -> void:
	var scene := PackedScene.new()
	assert_equal([scene.pack(root), ResourceSaver.save(scene, path)], [OK, OK])


func _read_lines(folder: String, file: String) -> PackedStringArray:
	return FileAccess.get_file_as_string(folder.path_join(file)).split("\n", false)


func _read_json(folder: String, file: String) -> Variant:
	return JSON.parse_string(FileAccess.get_file_as_string(folder.path_join(file)))


func _write(folder: String, file: String, text: String) -> void:
	FileAccess.open(folder.path_join(file), FileAccess.WRITE).store_line(text)
