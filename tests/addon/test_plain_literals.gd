extends "addon_case.gd"
## Every array and dictionary property takes a plain literal, as Godot's own do.

const MODELS := "res://addons/backroads/presets/models/"
## Bytes are left out: the one such property takes only a whole packet.
const PACKED_ENTRIES := {
	TYPE_PACKED_INT32_ARRAY: 1,
	TYPE_PACKED_INT64_ARRAY: 1,
	TYPE_PACKED_FLOAT32_ARRAY: 1.0,
	TYPE_PACKED_FLOAT64_ARRAY: 1.0,
	TYPE_PACKED_STRING_ARRAY: "a",
	TYPE_PACKED_VECTOR2_ARRAY: Vector2.ONE,
	TYPE_PACKED_VECTOR3_ARRAY: Vector3.ONE,
}


func test_each_array_of_objects_takes_a_plain_or_a_narrower_one_and_stays_typed() -> void:
	for case in _cases([TYPE_ARRAY]):
		var entry := _entry_for(case.property)
		var narrower := Array([entry], TYPE_OBJECT, entry.get_class(), null)
		var wider := Array([entry], TYPE_OBJECT, &"Object", null)
		for given in [[entry, null], [], narrower, wider]:
			case.object.set(case.property.name, given)
			var held: Array = case.object.get(case.property.name)
			assert_equal(held, given, case.title)
			assert_true(held.is_typed(), case.title + " is typed")


func test_each_dictionary_takes_a_plain_or_a_typed_one_with_either_kind_of_key() -> void:
	for case in _cases([TYPE_DICTIONARY]):
		var entry := _entry_for(case.property)
		var typed: Dictionary[String, Resource] = {"dirt": entry}
		for given in [{"dirt": entry, &"ice": null}, {}, typed]:
			case.object.set(case.property.name, given)
			var held: Dictionary = case.object.get(case.property.name)
			assert_equal(
				[held.size(), held.get("dirt")], [given.size(), given.get("dirt")], case.title
			)


func test_each_packed_array_takes_a_plain_one() -> void:
	for case in _cases(PACKED_ENTRIES.keys()):
		var given := Array(case.object.get(case.property.name))
		if given.is_empty():
			given.append(PACKED_ENTRIES[case.property.type])
		else:
			given[0] += PACKED_ENTRIES[case.property.type]
		case.object.set(case.property.name, given)
		assert_equal(Array(case.object.get(case.property.name)), given, case.title)


func test_a_wrong_entry_is_named_and_the_old_value_stays() -> void:
	var freed := Node.new()
	var with_freed := [freed]
	freed.free()
	for case in _cases([TYPE_ARRAY]):
		var entry := _entry_for(case.property)
		case.object.set(case.property.name, [entry])
		var problems := {
			"[1]` is of type int": [entry, 5],
			"[0]` is of type RefCounted": [RefCounted.new()],
			"[0]` has been freed": with_freed,
		}
		for problem in problems:
			expect_logged("`" + case.property.name + problem)
			case.object.set(case.property.name, problems[problem])
			assert_equal(case.object.get(case.property.name), [entry], case.title)
	var marks: Node = _kept(SkidMarkRibbon.new())
	expect_logged('`looks["dirt"]` is of type Gradient, but must be SkidMarkRibbonLook')
	marks.looks = {"dirt": Gradient.new()}
	expect_logged("`looks` has a key that is of type int, but must be StringName")
	marks.looks = {3: null}
	assert_equal(marks.looks.size(), 0, "the number of looks")


func test_an_array_of_the_very_type_is_shared_and_a_script_can_append() -> void:
	var traffic: RaycastVehicleTraffic = _kept(RaycastVehicleTraffic.new())
	var scenes: Array[PackedScene] = []
	traffic.vehicle_scenes = scenes
	assert_true(is_same(traffic.vehicle_scenes, scenes), "it is shared")
	var untyped: Node = traffic
	untyped.vehicle_scenes = [PackedScene.new()]
	untyped.vehicle_scenes.append(PackedScene.new())
	untyped.vehicle_scenes += [PackedScene.new()]
	traffic.vehicle_scenes = traffic.vehicle_scenes.map(func(it): return it)
	scenes = traffic.vehicle_scenes
	assert_equal(scenes.size(), 3, "the number of scenes")


func test_the_models_scripts_take_plain_arrays() -> void:
	var mesh: Object = load(MODELS + "loft_mesh.gd").new()
	mesh.sections = [PackedVector3Array([Vector3.ZERO, Vector3.UP])]
	assert_equal(mesh.sections.size(), 1, "the number of sections")
	var track := _kept(load(MODELS + "track.gd").new())
	track.road_wheels = [_kept(RaycastVehicleWheel.new())]
	assert_equal(track.road_wheels.size(), 1, "the number of wheels")


## A new object for each property of those types that a script may set.
func _cases(types: Array) -> Array:
	var cases := []
	for type in public_classes().filter(ClassDB.can_instantiate):
		for property in properties_of(type):
			var is_set := ClassDB.class_get_property_setter(type, property.name) != &""
			if property.type in types and is_set and not property.name.begins_with("_"):
				var object := _kept(ClassDB.instantiate(type))
				var title := "%s.%s" % [type, property.name]
				cases.append({"object": object, "property": property, "title": title})
	return cases


func _entry_for(property: Dictionary) -> Object:
	var type: String = property.hint_string.split(":")[-1].get_slice(",", 0)
	var is_concrete := ClassDB.class_exists(type) and ClassDB.can_instantiate(type)
	return _kept(ClassDB.instantiate(type) if is_concrete else StandardMaterial3D.new())
