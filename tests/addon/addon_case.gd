@tool
extends TestCase
## The addon's classes and their help, for suites that check each one.

## Classes that users never make.
const HIDDEN := [
	&"BackroadsProcessDriver",
	&"BackroadsTestHooks",
	&"EngineSimScriptLoader",
	&"FloatingOriginStamp",
	&"SkidMarkRibbonKeeper"
]


static func public_classes() -> Array[StringName]:
	var names := Array(ClassDB.get_class_list()).filter(
		func(type):
			var is_ours := ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION
			return is_ours and StringName(type) not in HIDDEN
	)
	names.sort()
	return Array(names, TYPE_STRING_NAME, &"", null)


## The properties that a class adds, without its groups.
static func properties_of(type: StringName) -> Array:
	return ClassDB.class_get_property_list(type, true).filter(func(it): return it.type != TYPE_NIL)


## The help, by "Class" and by "Class.member". A class's first paragraph is its summary.
static func read_help(pages := BackroadsTestHooks.get_help_pages()) -> Dictionary:
	var help := {}
	for page in pages:
		var parser := XMLParser.new()
		parser.open_buffer(page.to_utf8_buffer())
		var type := ""
		var key := ""
		while parser.read() == OK:
			if parser.get_node_type() == XMLParser.NODE_TEXT:
				var text := parser.get_node_data().strip_edges()
				if text:
					help[key] = help[key] + "[br][br]" + text if key in help else text
			elif parser.get_node_type() != XMLParser.NODE_ELEMENT:
				continue
			elif parser.get_node_name() == "class":
				type = parser.get_named_attribute_value("name")
				key = type
			elif parser.get_node_name() in ["method", "member", "signal", "constant"]:
				key = type + "." + parser.get_named_attribute_value("name")
	return help


## Has a node freed with the test.
func _kept(object: Object) -> Object:
	if object is Node:
		tree_exited.connect(object.free)
	return object
