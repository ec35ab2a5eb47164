extends "addon_case.gd"
## Every property of every class treats a bad value the same way: one error that names the class and
## the property, and the old value stays.

## The controls that the manual says are clamped, with the least value of each. The most is 1.
const CLAMPED := {
	"EngineSimPlayer.throttle": 0.0,
	"RaycastVehicle.throttle": 0.0,
	"RaycastVehicle.brake": 0.0,
	"RaycastVehicle.handbrake": 0.0,
	"RaycastVehicle.clutch": 0.0,
	"RaycastVehicle.steering": -1.0,
}
## What the inspector offers only from 0 up, but a script may make negative.
const SIGNED := [
	"RaycastVehicleTyre.best_temperature",
	"RaycastVehicleCamera.height",
	"RaycastVehicleCamera.look_height"
]
## The volumes that take `linear_to_db(0.0)`, which is minus infinity, as silence.
const SILENCED := [
	"EngineSimPlayer.exhaust_volume_db",
	"EngineSimPlayer.intake_volume_db",
	"EngineSimPlayer.mechanical_volume_db",
	"EngineSimPlayer.starter_volume_db",
	"EngineSimPlayer.crackle_volume_db",
]
## A mask keeps its low 32 bits, as Godot's own do.
const MASK_HINTS := [PROPERTY_HINT_LAYERS_3D_PHYSICS, PROPERTY_HINT_LAYERS_3D_RENDER]
const WHOLE_TYPES := [TYPE_INT, TYPE_PACKED_INT32_ARRAY, TYPE_PACKED_INT64_ARRAY]
const REAL_TYPES := [
	TYPE_FLOAT,
	TYPE_VECTOR2,
	TYPE_VECTOR3,
	TYPE_COLOR,
	TYPE_PACKED_FLOAT32_ARRAY,
	TYPE_PACKED_FLOAT64_ARRAY,
	TYPE_PACKED_VECTOR2_ARRAY,
	TYPE_PACKED_VECTOR3_ARRAY,
]

var _log := ErrorLog.new()


func _enter_tree() -> void:
	OS.add_logger(_log)


func _exit_tree() -> void:
	OS.remove_logger(_log)


func test_what_is_not_finite_is_refused() -> void:
	var cases := _cases(REAL_TYPES)
	assert_greater(cases.size(), 250, "the number of properties")
	for number in [NAN, INF]:
		_assert_all(cases, number, ["refused"])
	_assert_all(cases.filter(func(it): return it.title not in SILENCED), -INF, ["refused"])
	_assert_all(cases.filter(func(it): return it.title in SILENCED), -INF, ["taken"])


func test_any_other_number_is_taken_as_it_is_or_refused() -> void:
	var is_plain := func(it): return it.title not in CLAMPED and it.hint not in MASK_HINTS
	var cases := _cases(REAL_TYPES + WHOLE_TYPES).filter(is_plain)
	for number in [-1e9, -5.0, 0.0, 0.5, 7.0, 1e9]:
		_assert_all(cases, number, ["taken", "refused"])


func test_a_negative_size_is_refused_at_once_and_not_on_use() -> void:
	var is_size := func(it) -> bool:
		var is_range: bool = it.hint == PROPERTY_HINT_RANGE and "or_less" not in it.hint_string
		return is_range and it.hint_string.to_float() >= 0.0 and it.title not in CLAMPED
	var cases := _cases(REAL_TYPES + WHOLE_TYPES).filter(is_size)
	assert_greater(cases.size(), 200, "the number of properties")
	_assert_all(cases.filter(func(it): return it.title not in SIGNED), -5.0, ["refused"])
	_assert_all(cases.filter(func(it): return it.title in SIGNED), -5.0, ["taken"])


func test_a_choice_that_is_not_on_the_list_is_refused() -> void:
	var cases := _cases([TYPE_INT]).filter(func(it): return it.hint == PROPERTY_HINT_ENUM)
	assert_greater(cases.size(), 15, "the number of properties")
	for number in [-5.0, 99.0]:
		_assert_all(cases, number, ["refused"])


func test_a_name_that_is_not_on_the_list_is_refused() -> void:
	var is_listed := func(it): return it.hint == PROPERTY_HINT_ENUM_SUGGESTION
	var cases := _cases([TYPE_STRING_NAME]).filter(is_listed)
	assert_greater(cases.size(), 2, "the number of properties")
	_assert_all(cases, 5.0, ["refused"])


func test_an_index_below_its_range_is_refused() -> void:
	var is_index := func(it): return it.type != TYPE_INT or it.hint_string.begins_with("-")
	var cases := _cases(WHOLE_TYPES).filter(is_index)
	assert_greater(cases.size(), 3, "the number of properties")
	_assert_all(cases, -1e9, ["refused"])


func test_a_resource_of_another_class_is_refused_in_each_array() -> void:
	for case in _cases([TYPE_ARRAY]):
		assert_equal(_outcome(case, [Gradient.new()]), "refused", case.title)


func test_a_wrong_entry_of_an_array_is_refused() -> void:
	var cases := _cases([TYPE_ARRAY])
	assert_greater(cases.size(), 5, "the number of properties")
	_assert_all(cases, 5.0, ["refused"])


func test_the_controls_are_clamped_in_silence() -> void:
	var cases := _cases([TYPE_FLOAT]).filter(func(it): return it.title in CLAMPED)
	assert_equal(cases.size(), CLAMPED.size(), "the number of controls")
	for case in cases:
		var object := _kept(ClassDB.instantiate(case.owner))
		for pair in [[-5.0, CLAMPED[case.title]], [5.0, 1.0]]:
			object.set(case.name, pair[0])
			assert_equal(object.get(case.name), pair[1], case.title)


func _assert_all(cases: Array, number: float, allowed: Array) -> void:
	var others := []
	for case in cases:
		var outcome := _outcome(case, _value(case.type, number))
		if outcome not in allowed:
			others.append("%s %s" % [case.title, outcome])
	assert_equal(others, [], "what %s leaves neither of %s" % [number, allowed])


## It is set twice, as a script would in each tick, and must still give one error at most.
func _outcome(case: Dictionary, value: Variant) -> String:
	var object := _kept(ClassDB.instantiate(case.owner))
	var old: Variant = object.get(case.name)
	object.set(case.name, value)
	object.set(case.name, value)
	var now: Variant = object.get(case.name)
	var errors := _log.take()
	for error in errors:
		expect_logged(error.get_slice("\n", 0))
	if errors.is_empty():
		var is_near: bool = value is float and is_equal_approx(now, value)
		return "taken" if is_near or now == value else "becomes %s" % [now]
	var is_named: bool = errors[0].begins_with(case.owner) and "`" + case.name in errors[0]
	if errors.size() == 1 and is_named and now == old:
		return "refused"
	return "becomes %s, with %s" % [now, errors]


func _value(type: int, number: float) -> Variant:
	var entries := {
		TYPE_VECTOR2: Vector2.ONE * number,
		TYPE_VECTOR3: Vector3.ONE * number,
		TYPE_COLOR: Color(number, number, number),
		TYPE_PACKED_VECTOR2_ARRAY: [Vector2.ONE * number],
		TYPE_PACKED_VECTOR3_ARRAY: [Vector3.ONE * number],
	}
	if type == TYPE_STRING_NAME:
		return StringName(str(number))
	return type_convert(entries.get(type, [number] if type >= TYPE_ARRAY else number), type)


## Each property of those types that a script may set.
func _cases(types: Array) -> Array:
	var cases := []
	for type in public_classes().filter(ClassDB.can_instantiate):
		for property in properties_of(type):
			var is_set := ClassDB.class_get_property_setter(type, property.name) != &""
			if property.type in types and is_set and not property.name.begins_with("_"):
				cases.append(
					property.merged({"owner": type, "title": "%s.%s" % [type, property.name]})
				)
	return cases


class ErrorLog:
	extends Logger

	var _errors := []

	func take() -> Array:
		var taken := _errors
		_errors = []
		return taken

	func _log_error(_function, _file, _line, code, reason, _notify, _type, _traces) -> void:
		_errors.append(reason if reason else code)
