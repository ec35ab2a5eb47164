extends RefCounted
## Makes the pages of docs/reference from the editor's help and the classes themselves.

const Classes := preload("../classes.gd")
const Help := preload("help.gd")
const Markup := preload("markup.gd")
const Page := preload("../page.gd")
const Values := preload("values.gd")

const NOTICE := "*Generated from the editor's help by `cargo xtask reference`. Do not edit it.*"
const KEY := """The same text is in the editor: press F1 and type a class's name. A range is the \
inspector's, and a script may often go beyond it. Angles whose default is in radians are shown \
there in degrees."""
const PROPERTY_HEADER := "| Property | Type | Default | Range | Meaning |\n|---|---|---|---|---|"
const READING_HEADER := "| Property | Type | Meaning |\n|---|---|---|"

var _help := Help.read()
var _markup: Markup
var _manual := Page.read_all()
var _classes := Classes.names()


func _init() -> void:
	for key: String in _help.keys():
		if key.get_slice(".", 0) not in _classes:
			_help.erase(key)
	for type: String in _classes:
		_drop_accessors(type)
	_markup = Markup.new(_help)


## The text of each page, by its file's name.
func pages() -> Dictionary:
	var texts := {"README.md": _index()}
	for type: String in _classes:
		texts[type + ".md"] = _class_page(type)
	return texts


## A property's row stands for its getter and setter, and for what only the editor uses of it.
func _drop_accessors(type: String) -> void:
	for property: Dictionary in Classes.properties(type):
		if ClassDB.class_exists(type):
			_help.erase(type + "." + ClassDB.class_get_property_getter(type, property.name))
			_help.erase(type + "." + ClassDB.class_get_property_setter(type, property.name))
		if property.usage & PROPERTY_USAGE_INTERNAL or property.hint == PROPERTY_HINT_TOOL_BUTTON:
			_help.erase(type + "." + property.name)


func _index() -> String:
	var parts := ["# Class reference", NOTICE, KEY]
	for title: String in ["Nodes", "Resources and results"]:
		var lines := ["| Class | Is |", "|---|---|"]
		for type: String in _classes:
			if Classes.is_node(type) == (title == "Nodes"):
				var summary := _markup.to_cell(_help[type].get_slice("[br]", 0), type)
				summary = summary.replace("](#", "](%s.md#" % type)
				lines.append(_row([_markup.type_link(type), summary]))
		parts += ["## " + title, "\n".join(lines)]
	return "\n\n".join(parts) + "\n"


func _class_page(type: String) -> String:
	var lineage := "Inherits %s." % _markup.type_link(Classes.base(type))
	var home := Classes.home(type, _manual)
	if home:
		lineage += " See [the manual](../%s)." % home
	var parts := ["# " + type, NOTICE, lineage + " [All classes](README.md)."]
	parts.append(_markup.to_markdown(_help[type], type))
	parts += _properties(type)
	parts += _table("Methods", "| Method | Returns | Does |\n|---|---|---|", _method_rows(type))
	parts += _table("Signals", "| Signal | When |\n|---|---|", _signal_rows(type))
	parts += _table(
		"Constants", "| Constant | Value | Meaning |\n|---|---|---|", _constant_rows(type)
	)
	return "\n\n".join(parts) + "\n"


## In the inspector's order and groups. Those that it does not show come last.
func _properties(type: String) -> Array:
	var sample: Object = _instantiate(type)
	var groups := {"": []}
	var group := ""
	var for_scripts := []
	var readings := []
	for property: Dictionary in Classes.properties(type):
		if property.usage & (PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP):
			group = property.name
		if not _is_public(type, property):
			continue
		var cells := [_name(property.name), Values.type_of(property, _markup.type_link)]
		var meaning := _meaning(type, property.name)
		if (
			ClassDB.class_exists(type)
			and not ClassDB.class_get_property_setter(type, property.name)
		):
			readings.append(_row(cells + [meaning]))
			continue
		var default := Values.default_of(property, sample.get(property.name)) if sample else ""
		var row := _row(cells + [default, Values.range_of(property), meaning])
		if property.usage & PROPERTY_USAGE_EDITOR:
			groups.get_or_add(group, []).append(row)
		else:
			for_scripts.append(row)
	if sample is Node:
		sample.free()
	var parts := []
	for title: String in groups:
		parts += _table(
			"Properties: " + title if title else "Properties", PROPERTY_HEADER, groups[title]
		)
	parts += _table("Properties for scripts", PROPERTY_HEADER, for_scripts)
	return parts + _table("Read-only properties", READING_HEADER, readings)


func _method_rows(type: String) -> Array:
	var rows := []
	for method: Dictionary in _in_order(type, Classes.methods(type)):
		var call := ("static " if method.flags & METHOD_FLAG_STATIC else "") + _signature(method)
		var result := Values.type_of(method["return"], _markup.type_link)
		rows.append(_row([call, result, _meaning(type, method.name)]))
	return rows


func _signal_rows(type: String) -> Array:
	var to_row := func(entry): return _row([_signature(entry), _meaning(type, entry.name)])
	return _in_order(type, Classes.signals(type)).map(to_row)


func _constant_rows(type: String) -> Array:
	var values := Classes.constants(type)
	var names := values.keys()
	var rank := func(name): return [name.get_slice("_", 0), values[name], name]
	names.sort_custom(func(one, other): return rank.call(one) < rank.call(other))
	return names.map(
		func(name): return _row([_name(name), str(values[name]), _meaning(type, name)])
	)


func _signature(method: Dictionary) -> String:
	var arguments := []
	for index: int in method.args.size():
		var argument: Dictionary = method.args[index]
		var text := "%s: %s" % [argument.name, Values.type_of(argument, _markup.type_link)]
		var default_index: int = index - method.args.size() + method.default_args.size()
		if default_index >= 0:
			text += " = " + Values.literal(method.default_args[default_index])
		arguments.append(text)
	return "%s(%s)" % [_name(method.name), ", ".join(arguments)]


## By name, since the order in which the library registers them depends on its linker.
func _in_order(type: String, members: Array) -> Array:
	var public := members.filter(func(member): return _is_public(type, member))
	public.sort_custom(func(one, other): return String(one.name) < String(other.name))
	return public


func _is_public(type: String, member: Dictionary) -> bool:
	return type + "." + member.name in _help and not member.name.begins_with("_")


func _meaning(type: String, member: String) -> String:
	return _markup.to_cell(_help.get(type + "." + member, ""), type)


static func _instantiate(type: String) -> Object:
	if not ClassDB.class_exists(type):
		return load(Classes.scripts()[type]).new()
	return ClassDB.instantiate(type) if ClassDB.can_instantiate(type) else null


static func _name(member: String) -> String:
	return '<a id="%s"></a>`%s`' % [member.to_lower(), member]


static func _row(cells: Array) -> String:
	return "| %s |" % " | ".join(cells)


static func _table(title: String, header: String, rows: Array) -> Array:
	return ["## " + title, "\n".join([header] + rows)] if rows else []
