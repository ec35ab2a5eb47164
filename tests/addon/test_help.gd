extends TestCase
## Each public class has an icon, and help for itself and for each of its members.

## Classes that users never make.
const HIDDEN := [
	&"BackroadsTestHooks", &"EngineSimScriptLoader", &"RaycastVehicleFleet", &"SkidMarkRibbonKeeper"
]

## The help, by "Class" and by "Class.member".
var _help := {}
var _classes: Array[StringName] = []


func _ready() -> void:
	for page in BackroadsTestHooks.get_help_pages():
		_read(page)
	for type in ClassDB.get_class_list():
		var is_ours := ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION
		if is_ours and type not in HIDDEN:
			_classes.append(type)


func test_every_class_and_member_has_help() -> void:
	assert_true(&"RaycastVehicle" in _classes, "the classes were found")
	var missing := []
	for type in _classes:
		for key in [String(type)] + _members(type).map(func(name): return "%s.%s" % [type, name]):
			if _help.get(key, "").strip_edges().is_empty():
				missing.append(key)
	assert_equal(missing, [], "what has no help")


func test_every_class_has_an_icon_and_every_icon_a_class() -> void:
	var extension := ConfigFile.new()
	assert_equal(extension.load("res://addons/backroads/backroads.gdextension"), OK)
	var listed := extension.get_section_keys("icons")
	assert_equal(_classes.filter(func(type): return type not in listed), [], "what has no icon")
	for type in listed:
		assert_true(StringName(type) in _classes, type + " is a class")
		var icon: Texture2D = load(extension.get_value("icons", type))
		assert_equal(icon.get_size(), Vector2(16, 16), "the size of the icon of " + type)


## A property's help stands for its getter's and setter's.
func _members(type: StringName) -> Array:
	var names := Array(ClassDB.class_get_integer_constant_list(type, true))
	var accessors := []
	for property in ClassDB.class_get_property_list(type, true):
		if property.type != TYPE_NIL:
			names.append(property.name)
			accessors.append(ClassDB.class_get_property_getter(type, property.name))
			accessors.append(ClassDB.class_get_property_setter(type, property.name))
	for member in (
		ClassDB.class_get_method_list(type, true) + ClassDB.class_get_signal_list(type, true)
	):
		if member.name not in accessors:
			names.append(member.name)
	return names


func _read(page: String) -> void:
	var parser := XMLParser.new()
	parser.open_buffer(page.to_utf8_buffer())
	var type := ""
	var key := ""
	while parser.read() == OK:
		if parser.get_node_type() == XMLParser.NODE_TEXT:
			_help[key] = _help.get(key, "") + parser.get_node_data()
		elif parser.get_node_type() != XMLParser.NODE_ELEMENT:
			continue
		elif parser.get_node_name() == "class":
			type = parser.get_named_attribute_value("name")
			key = type
		elif parser.get_node_name() in ["method", "member", "signal", "constant"]:
			key = type + "." + parser.get_named_attribute_value("name")
