@tool
extends RefCounted
## The classes that users meet: the library's, and the addon's scripts that have a `class_name`.

const AddonCase := preload("../addon/addon_case.gd")
const Page := preload("page.gd")


static func names() -> Array:
	var found := scripts().keys()
	for type in AddonCase.public_classes():
		found.append(String(type))
	found.sort()
	return found


## The paths of those that are scripts, by name.
static func scripts() -> Dictionary:
	var paths := {}
	for entry in ProjectSettings.get_global_class_list():
		if entry.path.begins_with("res://addons/backroads/"):
			paths[String(entry["class"])] = entry.path
	return paths


static func base(type: String) -> String:
	var script := _script(type)
	return script.get_instance_base_type() if script else ClassDB.get_parent_class(type)


static func is_node(type: String) -> bool:
	return ClassDB.is_parent_class(base(type), "Node")


## Without the inherited ones, as are the three below. Groups are among them.
static func properties(type: String) -> Array:
	var script := _script(type)
	if script:
		return script.get_script_property_list()
	return ClassDB.class_get_property_list(type, true)


static func methods(type: String) -> Array:
	var script := _script(type)
	return script.get_script_method_list() if script else ClassDB.class_get_method_list(type, true)


static func signals(type: String) -> Array:
	var script := _script(type)
	return script.get_script_signal_list() if script else ClassDB.class_get_signal_list(type, true)


## Their values by name. A script's constants are its own business.
static func constants(type: String) -> Dictionary:
	var values := {}
	if not _script(type):
		for constant in ClassDB.class_get_integer_constant_list(type, true):
			values[constant] = ClassDB.class_get_integer_constant(type, constant)
	return values


## The names of a class's members, Godot's classes too, with those that it inherits.
static func member_names(type: String) -> Array:
	if type.is_empty():
		return []
	var members := properties(type) + methods(type) + signals(type)
	var found := members.map(func(member): return String(member.name))
	return found + constants(type).keys() + member_names(base(type))


## The place in the manual that is about a class, or "". It is the page whose text opens with the
## class's name, or else the section that has the name in its heading or its first few words.
static func home(type: String, pages: Array[Page]) -> String:
	var places := ["", "", ""]
	for page in pages:
		for section in page.sections:
			var text := (
				RegEx.create_from_string(r"!\[.*").sub(section.prose, "", true).strip_edges()
			)
			text = text.replace("[`", "`")
			var place := page.path + "#" + section.anchor
			if section.level == 1:
				places[0] = page.path if text.begins_with("`%s`" % type) else places[0]
			elif Page.find_all(r"\b(%s)\b" % type, section.title):
				places[1] = place
			elif Page.find_all(r"^(?:\w+ ){0,3}`(%s)`" % type, text):
				places[2] = place
	return (places.filter(func(place): return place != "") + [""])[0]


static func _script(type: String) -> Script:
	return null if ClassDB.class_exists(type) else load(scripts()[type])
