extends RefCounted
## The script API as lines of text. A change that keeps old scripts working only adds lines, or
## widens a parameter.

const Addon := preload("../addon/addon_case.gd")
const Values := preload("values.gd")
## What a user's scene may name by its path.
const PUBLIC_FOLDERS := [
	"engines", "overlay", "presets", "presets/roads", "presets/terrain", "shaders"
]


static func list() -> PackedStringArray:
	var lines := PackedStringArray()
	for type in Addon.public_classes():
		lines.append("%s extends %s" % [type, ClassDB.get_parent_class(type)])
		lines.append_array(_members(type).map(func(line): return "%s.%s" % [type, line]))
	for entry in ProjectSettings.get_global_class_list():
		if entry.path.begins_with("res://addons/backroads/"):
			lines.append("%s extends %s" % [entry["class"], entry.base])
			for line in _script_members(load(entry.path)):
				lines.append("%s.%s" % [entry["class"], line])
	for folder in PUBLIC_FOLDERS:
		lines.append_array(_files("res://addons/backroads/" + folder))
	return lines


## The lines of an old list that no line of [param now] makes good. A method may take more than it
## did, but what it returns and what a signal gives must stay.
static func broken(then: PackedStringArray, now: PackedStringArray) -> Array:
	var lines := Array(now)
	var is_gone := func(line): return line not in now and not lines.any(_widens.bind(line))
	return Array(then).filter(is_gone)


static func _widens(new_line: String, old_line: String) -> bool:
	var opening := old_line.get_slice("(", 0) + "("
	if not (") -> " in old_line and new_line.begins_with(opening)):
		return false
	var old := old_line.trim_prefix(opening).split(") -> ")
	var new := new_line.trim_prefix(opening).split(") -> ")
	var old_types := old[0].split(", ")
	var new_types := new[0].split(", ")
	if new[-1] != old[-1] or new_types.size() != old_types.size():
		return false
	return range(old_types.size()).all(func(at): return _takes(new_types[at], old_types[at]))


## A Variant parameter is listed as Nil.
static func _takes(wide: String, narrow: String) -> bool:
	if wide == narrow or (wide == "Nil" and narrow != ""):
		return true
	if wide == "Array":
		return narrow.begins_with("Array[")
	return ClassDB.class_exists(narrow) and ClassDB.is_parent_class(narrow, wide)


static func _members(type: StringName) -> Array:
	var lines := []
	var fresh: Object = ClassDB.instantiate(type) if ClassDB.can_instantiate(type) else null
	for property in Addon.properties_of(type):
		lines.append("%s: %s" % [property.name, _type_of(property)])
		# A scene leaves out a default value, so a new default would change old scenes.
		if fresh and property.usage & PROPERTY_USAGE_STORAGE and Values.is_set(type, property):
			lines.append("%s = %s" % [property.name, Values.text_of(fresh.get(property.name))])
	if fresh is Node:
		fresh.free()
	for method in ClassDB.class_get_method_list(type, true):
		lines.append_array(_calls(method))
	for event in ClassDB.class_get_signal_list(type, true):
		lines.append("%s signal(%s)" % [event.name, _arguments(event.args)])
	for constant in ClassDB.class_get_integer_constant_list(type, true):
		lines.append("%s = %d" % [constant, ClassDB.class_get_integer_constant(type, constant)])
	return lines.filter(func(line): return not line.begins_with("_"))


static func _script_members(script: Script) -> Array:
	var lines := []
	for property in script.get_script_property_list().filter(func(it): return it.type != TYPE_NIL):
		lines.append("%s: %s" % [property.name, _type_of(property)])
	for method in script.get_script_method_list():
		lines.append_array(_calls(method))
	return lines.filter(func(line): return line[0] not in "_@")


## A line for each number of arguments, so that a new optional one is no break.
static func _calls(method: Dictionary) -> Array:
	var lines := []
	var required: int = method.args.size() - method.default_args.size()
	var kind := " static" if method.flags & METHOD_FLAG_STATIC else ""
	for count in range(required, method.args.size() + 1):
		var arguments := _arguments(method.args.slice(0, count))
		lines.append("%s%s(%s) -> %s" % [method.name, kind, arguments, _type_of(method["return"])])
	for index in method.default_args.size():
		var value := Values.text_of(method.default_args[index])
		lines.append("%s(%s = %s)" % [method.name, method.args[required + index].name, value])
	return lines


static func _arguments(arguments: Array) -> String:
	return ", ".join(arguments.map(_type_of))


static func _type_of(value: Dictionary) -> String:
	if value.type == TYPE_OBJECT:
		return value["class_name"]
	if value.type == TYPE_ARRAY and value.hint_string:
		# The classes that an array may hold come in any order.
		var classes: PackedStringArray = value.hint_string.split(":")[-1].split(",")
		classes.sort()
		return "Array[%s]" % ", ".join(classes)
	return type_string(value.type)


static func _files(folder: String) -> Array:
	var lines := []
	for file in DirAccess.get_files_at(folder):
		var path := folder.path_join(file)
		if file.get_extension() in ["mr", "tscn", "tres", "gdshader"]:
			lines.append(path)
		if file.get_extension() == "gdshader":
			var code := FileAccess.get_file_as_string(path)
			for found in RegEx.create_from_string(r"(?m)^uniform (\w+ \w+)").search_all(code):
				lines.append("%s %s" % [path, found.get_string(1)])
	return lines
