@tool
extends "job.gd"
## Gives every property and every argument each extreme value, on a bare object and on one at work.

## Enough for a setting to reach a worker and come back, or for an error to become a flood.
const FRAME_COUNT := 3

var _opened := ""


func cases() -> Dictionary:
	var all := {}
	for type in Catalogue.classes():
		for property: Dictionary in Catalogue.properties(type):
			all["%s.%s" % [type, property.name]] = _sweep_property.bind(type, property)
		for method: Dictionary in Catalogue.methods(type):
			all["%s.%s()" % [type, method.name]] = _sweep_method.bind(type, method)
	return all


func _sweep_property(type: String, property: Dictionary) -> void:
	var setter := ClassDB.class_get_property_setter(type, property.name)
	var method := {"name": setter, "args": [property], "return": {"type": TYPE_NIL}}
	for subject: Variant in await _subjects(type, true):
		var first: Variant = subject.get(property.name)
		for value: Variant in values.extremes(property, first):
			var before := var_to_bytes(subject.get(property.name))
			act("%s.%s = %s" % [describe(subject), property.name, describe(value)])
			call_typed(subject, method, [value])
			if var_to_bytes(subject.get(property.name)) != before and _is_at_work(subject):
				await frames(FRAME_COUNT)
			if not is_instance_valid(subject):
				break
			subject.get_property_list()
		if is_instance_valid(subject):
			subject.set(property.name, first)


func _sweep_method(type: String, method: Dictionary) -> void:
	var is_getter: bool = method.args.is_empty() and method.name.begins_with("get_")
	for subject: Variant in await _subjects(type, not is_getter):
		var plain: Array = method.args.map(values.plain)
		var lists := [plain]
		for index in plain.size():
			for value: Variant in values.extremes(method.args[index], _like(subject, method)):
				lists.append(plain.duplicate())
				lists[-1][index] = value
		for arguments: Array in lists:
			if not is_instance_valid(subject):
				break
			act("%s.%s(%s)" % [describe(subject), method.name, describe(arguments)])
			call_typed(subject, method, arguments)
			await frames(int(_is_at_work(subject) and not method.name.begins_with("get_")))


## For `restore_state`, what `save_state` gives.
func _like(subject: Object, method: Dictionary) -> Variant:
	var saver: String = method.name.replace("restore_", "save_")
	return subject.call(saver) if saver != method.name and subject.has_method(saver) else null


## One that is in no tree, and the first of its set-up, or else a bare one in the tree.
func _subjects(type: String, changes_them: bool) -> Array:
	var home := home_of(type)
	if _opened != type or not is_instance_valid(level):
		await open(home if home else "skin")
		await frames(FRAME_COUNT)
	_opened = "" if changes_them else type
	var subjects := []
	for attempt in 2000 if home else 0:
		values.objects = Catalogue.objects_in(level)
		subjects = Catalogue.of_class(values.objects, type).slice(0, 1)
		if subjects:
			break
		OS.delay_msec(5)
		await frames(1)
	if home and subjects.is_empty():
		fail("the set-up %s has no %s" % [home, type])
	if ClassDB.can_instantiate(type):
		subjects.push_front(keep(ClassDB.instantiate(type)))
		if ClassDB.is_parent_class(type, "Node") and not home:
			subjects.append(ClassDB.instantiate(type))
			level.add_child(subjects[-1])
	return subjects


func _is_at_work(subject: Variant) -> bool:
	if not is_instance_valid(subject):
		return false
	return subject.is_inside_tree() if subject is Node else subject in values.objects
