extends RefCounted
## Writes a property's type, default and range, from what the inspector is told.

const Page := preload("../page.gd")


## Of a property, an argument or a result. `link` turns a class's name into Markdown.
static func type_of(entry: Dictionary, link: Callable) -> String:
	if entry.type == TYPE_OBJECT:
		return link.call(entry["class_name"] if entry["class_name"] else "Object")
	if entry.type == TYPE_NIL:
		return "Variant" if entry.usage & PROPERTY_USAGE_NIL_IS_VARIANT else "void"
	if entry.type == TYPE_INT and entry["class_name"]:
		return entry["class_name"]
	if entry.type not in [TYPE_ARRAY, TYPE_DICTIONARY] or entry.hint_string.is_empty():
		return type_string(entry.type)
	# An element is "Class", "21:" for a plain type, or "24/17:Class".
	var elements := []
	for element: String in entry.hint_string.split(";"):
		var name := element.get_slice(":", 1) if ":" in element else element
		# A choice of classes comes in another order in each run.
		var choices := Array(name.split(","))
		choices.sort()
		elements.append(" or ".join(choices.map(link)) if name else type_string(element.to_int()))
	return "%s\\[%s\\]" % [type_string(entry.type), ", ".join(elements)]


static func default_of(property: Dictionary, value: Variant) -> String:
	if property.hint == PROPERTY_HINT_ENUM and value is int:
		return "%d (%s)" % [value, _options(property).get(value, "none")]
	if "radians_as_degrees" in property.hint_string and value is float:
		return "%s rad (%s°)" % [String.num(value, 3).trim_suffix(".0"), literal(rad_to_deg(value))]
	return literal(value) + _unit(property)


static func range_of(property: Dictionary) -> String:
	var hints: PackedStringArray = property.hint_string.split(",")
	match property.hint:
		PROPERTY_HINT_RANGE:
			var text := "%s to %s" % [literal(hints[0].to_float()), literal(hints[1].to_float())]
			var ends := int("or_less" in hints) + 2 * int("or_greater" in hints)
			return text + _unit(property) + ["", ", or less", ", or more", ", or beyond"][ends]
		PROPERTY_HINT_ENUM when property.type == TYPE_INT:
			var options := _options(property)
			return ", ".join(options.keys().map(func(key): return "%d %s" % [key, options[key]]))
		PROPERTY_HINT_ENUM, PROPERTY_HINT_ENUM_SUGGESTION, PROPERTY_HINT_FLAGS, PROPERTY_HINT_FILE:
			return ", ".join(Array(hints).map(func(hint): return "`%s`" % hint))
	return ""


## Numbers have at most four decimals, which hides the rounding of 32-bit ones.
static func literal(value: Variant) -> String:
	var parts := []
	match typeof(value):
		TYPE_FLOAT:
			return String.num(value, 4).trim_suffix(".0")
		TYPE_STRING, TYPE_STRING_NAME:
			return '`"%s"`' % value if value else "empty"
		TYPE_NIL, TYPE_OBJECT:
			return "empty" if value == null else "a new " + value.get_class()
		TYPE_VECTOR2, TYPE_VECTOR3, TYPE_COLOR:
			var size: int = {TYPE_VECTOR2: 2, TYPE_VECTOR3: 3, TYPE_COLOR: 4}[typeof(value)]
			parts = range(size).map(func(axis): return literal(value[axis]))
			return "(%s)" % ", ".join(parts)
	if typeof(value) < TYPE_DICTIONARY:
		return str(value)
	for element: Variant in value:
		parts.append(literal(element))
	return "\\[%s\\]" % ", ".join(parts) if parts else "empty"


static func _unit(property: Dictionary) -> String:
	var suffix := Page.find_all("suffix:([^,]+)", property.hint_string)
	if "degrees" in property.hint_string or suffix == ["°"]:
		return "°"
	return " " + suffix[0] if suffix else ""


static func _options(property: Dictionary) -> Dictionary:
	var options := {}
	var value := -1
	for option: String in property.hint_string.split(","):
		value = option.get_slice(":", 1).to_int() if ":" in option else value + 1
		options[value] = option.get_slice(":", 0).capitalize()
	return options
