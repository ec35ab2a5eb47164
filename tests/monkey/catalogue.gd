@tool
extends RefCounted
## The addon's classes and members, as ClassDB has them, and their instances in a scene.

## These panic on purpose, or are Godot's to make.
const LEFT_OUT := [
	&"BackroadsTestHooks",
	&"ResourceFormatLoader",
	&"EditorPlugin",
	&"EditorExportPlugin",
	&"EditorInspectorPlugin",
]
## Godot's own properties that name files or scripts, or move a node to another thread. Whatever is
## playing, a huge pitch hangs Godot's mixer and a move crashes it. test_thread_groups.gd has those.
const UNTOUCHED := [
	"pitch_scale", "script", "resource_", "process_thread_", "editor_", "unique_name_in_owner"
]

static var _classes: Array[String] = []
static var _links := {}


static func classes() -> Array[String]:
	if _classes.is_empty():
		var apis := [ClassDB.API_EXTENSION, ClassDB.API_EDITOR_EXTENSION]
		for type in ClassDB.get_class_list():
			var is_left_out := LEFT_OUT.any(func(base): return ClassDB.is_parent_class(type, base))
			if ClassDB.class_get_api_type(type) in apis and not is_left_out:
				_classes.append(type)
		_classes.sort()
	return _classes


static func is_ours(object: Object) -> bool:
	return object.get_class() in classes()


## The properties that the class itself declares, and that can be set.
static func properties(type: String) -> Array:
	var has_setter := func(it):
		return not ClassDB.class_get_property_setter(type, it.name).is_empty()
	return ClassDB.class_get_property_list(type, true).filter(has_setter)


## The stored properties that it has from Godot.
static func inherited_properties(type: String) -> Array:
	return ClassDB.class_get_property_list(ClassDB.get_parent_class(type)).filter(
		func(it):
			var is_untouched := UNTOUCHED.any(func(start): return it.name.begins_with(start))
			return it.usage & PROPERTY_USAGE_STORAGE and not is_untouched
	)


## Its own methods, apart from the setters of [method properties].
static func methods(type: String) -> Array:
	var setters := properties(type).map(
		func(it): return ClassDB.class_get_property_setter(type, it.name)
	)
	var all := ClassDB.class_get_method_list(type, true)
	return all.filter(func(it): return StringName(it.name) not in setters)


static func signals(type: String) -> Array:
	return ClassDB.class_get_signal_list(type, true)


## Every node under [param root], hidden ones too, and the objects that ours hold.
static func objects_in(root: Node) -> Array:
	var found: Array = [root] + Array(root.find_children("*", "", true, false))
	var held: Array = root.get_meta("kept", []).duplicate()
	for node: Node in found:
		held.append_array(links_of(node))
	while not held.is_empty():
		var object: Object = held.pop_back()
		if object is RefCounted and object not in found:
			found.append(object)
			held.append_array(links_of(object))
	return found


## The objects in the properties of one of ours.
static func links_of(object: Object) -> Array:
	var type := object.get_class()
	if type not in _links:
		var kinds := [TYPE_OBJECT, TYPE_ARRAY, TYPE_DICTIONARY]
		_links[type] = properties(type).filter(func(it): return it.type in kinds)
	var links := []
	for property: Dictionary in _links[type] if is_ours(object) else []:
		var value: Variant = object.get(property.name)
		match typeof(value):
			TYPE_ARRAY:
				links.append_array(value)
			TYPE_DICTIONARY:
				links.append_array(value.values())
			_:
				links.append(value)
	return links.filter(func(link): return is_instance_valid(link))


static func of_class(objects: Array, type: String) -> Array:
	return objects.filter(func(it): return is_instance_valid(it) and it.is_class(type))
