extends RefCounted
## What a scene's nodes and resources hold, as lines of text.

const Addon := preload("../addon/addon_case.gd")


## Whether users set this property, and a scene keeps it.
static func is_set(type: StringName, property: Dictionary) -> bool:
	var has_setter := not ClassDB.class_get_property_setter(type, property.name).is_empty()
	return has_setter and property.usage & PROPERTY_USAGE_EDITOR != 0


static func settings_of(object: Object) -> Array:
	var type := object.get_class()
	if StringName(type) not in Addon.public_classes():
		return []
	return Addon.properties_of(type).filter(func(it): return is_set(type, it))


## Each object of ours in the scene, by the way to it.
static func objects_in(root: Node) -> Dictionary:
	var objects := {}
	for node in root.find_children("*"):
		_collect(node, root.get_path_to(node), objects)
		for key in node.get_meta_list():
			_collect(node.get_meta(key), "%s:metadata/%s" % [root.get_path_to(node), key], objects)
	return objects


static func list(root: Node) -> PackedStringArray:
	var lines := PackedStringArray()
	var objects := objects_in(root)
	for path: String in objects:
		for property in settings_of(objects[path]):
			var text := text_of(objects[path].get(property.name))
			lines.append("%s:%s = %s" % [path, property.name, text])
	return lines


static func text_of(value: Variant) -> String:
	if value is Node:
		return "^" + value.name
	if value is Resource:
		return "%s(%s)" % [value.get_class(), value.resource_name]
	if value is Array:
		return "[%s]" % ", ".join(Array(value).map(text_of))
	if value is Dictionary:
		var entries: Array = value.keys().map(
			func(key): return "%s: %s" % [key, text_of(value[key])]
		)
		return "{%s}" % ", ".join(entries)
	# A text scene may keep only 32 bits of a number.
	return var_to_str(PackedFloat32Array([value])[0] if value is float else value)


static func _collect(value: Variant, path: String, objects: Dictionary) -> void:
	if value is Array or value is Dictionary:
		for key in value.keys() if value is Dictionary else range(value.size()):
			if value[key] is not Node:
				_collect(value[key], "%s[%s]" % [path, key], objects)
	elif value is Object and not settings_of(value).is_empty():
		objects[path] = value
		for property in settings_of(value):
			if value.get(property.name) is not Node:
				_collect(value.get(property.name), "%s:%s" % [path, property.name], objects)
