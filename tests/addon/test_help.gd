extends "addon_case.gd"
## Each public class has an icon, and help for itself and for each of its members.

## How the help may word each unit that the inspector shows.
const UNIT_WORDS := {
	"m": "metres",
	"mm": "millimetres",
	"L": "litres",
	"s": "seconds",
	"°": "degrees",
	"Hz": "hertz",
	"W": "watts",
	"N": "newtons",
	"N/m": "N/m|newtons per metre",
	"N·m·s": "N·m per rad/s",
	"/s": "per second",
	"/rad": "per radian",
}

var _help := read_help()
var _classes := public_classes()


func test_every_class_and_member_has_help() -> void:
	assert_true(&"RaycastVehicle" in _classes, "the classes were found")
	var missing := []
	for type in _classes:
		for key in [String(type)] + _members(type).map(func(name): return "%s.%s" % [type, name]):
			if _help.get(key, "").strip_edges().is_empty():
				missing.append(key)
	assert_equal(missing, [], "what has no help")


## The inspector shows a unit beside the value, but a script's author has only the help.
func test_a_property_with_a_unit_has_it_in_its_name_or_its_help() -> void:
	var named := RegEx.create_from_string("_(rpm|db|degrees|mm|litres)$")
	var missing := []
	var count := 0
	for type in _classes:
		for property in properties_of(type):
			var unit: String = property.hint_string.get_slice("suffix:", 1)
			if "radians_as_degrees" in property.hint_string:
				unit = "radians"
			elif "suffix:" not in property.hint_string or named.search(property.name):
				continue
			count += 1
			var key := "%s.%s" % [type, property.name]
			var words := RegEx.create_from_string(UNIT_WORDS.get(unit, unit).replace(" ", "\\s+"))
			if not words.search(_help[key]):
				missing.append("%s (%s)" % [key, unit])
	assert_greater(count, 100, "the number of properties with a unit")
	assert_equal(missing, [], "what does not say its unit")


func test_every_link_in_the_help_leads_somewhere() -> void:
	var link := RegEx.create_from_string(
		r"\[(?:(member|method|signal|constant|param)\s+)?([A-Z@]\w+(?=[.\]]))?\.?(\w*)\]"
	)
	var broken := []
	var count := 0
	for key: String in _help:
		for found in link.search_all(_help[key]):
			var kind := found.get_string(1)
			var type := found.get_string(2)
			var member := found.get_string(3)
			if kind == "constant" and member.is_empty():
				member = type
				type = ""
			if kind or type:
				count += 1
				if not _exists(kind, type if type else key.get_slice(".", 0), member, key):
					broken.append("%s in %s" % [found.get_string(), key])
	assert_greater(count, 300, "the number of links")
	assert_equal(broken, [], "the links that lead nowhere")


func test_every_class_has_an_icon_and_every_icon_a_class() -> void:
	var extension := ConfigFile.new()
	assert_equal(extension.load("res://addons/backroads/backroads.gdextension"), OK)
	var listed := extension.get_section_keys("icons")
	assert_equal(_classes.filter(func(type): return type not in listed), [], "what has no icon")
	for type in listed:
		assert_true(StringName(type) in _classes, type + " is a class")
		var icon: Texture2D = load(extension.get_value("icons", type))
		assert_equal(icon.get_size(), Vector2(16, 16), "the size of the icon of " + type)
	var is_ours := func(entry: Dictionary) -> bool: return entry.path.begins_with("res://addons/")
	var scripted := ProjectSettings.get_global_class_list().filter(is_ours)
	assert_greater(scripted.size(), 0, "the classes written in GDScript")
	for entry: Dictionary in scripted:
		assert_true(ResourceLoader.exists(entry.icon), entry.class + " has an icon")


## A property's help stands for its getter's and setter's.
func _members(type: StringName) -> Array:
	var names := Array(ClassDB.class_get_integer_constant_list(type, true))
	var accessors := []
	for property in properties_of(type):
		names.append(property.name)
		accessors.append(ClassDB.class_get_property_getter(type, property.name))
		accessors.append(ClassDB.class_get_property_setter(type, property.name))
	for member in (
		ClassDB.class_get_method_list(type, true) + ClassDB.class_get_signal_list(type, true)
	):
		if member.name not in accessors:
			names.append(member.name)
	return names


func _exists(kind: String, type: String, member: String, page: String) -> bool:
	if not ClassDB.class_exists(type):
		return type == "@GDScript" or type in range(TYPE_MAX).map(type_string)
	var is_member := func(it): return it.name == member
	var callables := ClassDB.class_get_method_list(type) + ClassDB.class_get_signal_list(type)
	var is_taken := func(it): return it.name == page.get_slice(".", 1) and it.args.any(is_member)
	return {
		"": true,
		"member": ClassDB.class_get_property_list(type).any(is_member),
		"method": ClassDB.class_has_method(type, member),
		"signal": ClassDB.class_has_signal(type, member),
		"constant": ClassDB.class_has_integer_constant(type, member),
		"param": callables.any(is_taken),
	}[kind]
