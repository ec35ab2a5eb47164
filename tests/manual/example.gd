@tool
extends RefCounted
## Turns the manual's blocks of GDScript into scripts.
##
## A block is named by its place, with ":2" after it for a section's second. `test_pages.gd` looks
## through the tests for the name of every block.

const Page := preload("page.gd")

static var _count := 0


static func code_at(place: String) -> String:
	var number := place.get_slice(":", 1).to_int() if ":" in place else 1
	return Page.section_at(place.get_slice(":", 0)).code("gdscript")[number - 1]


## A block that is a whole script.
static func script_at(place: String) -> GDScript:
	return compile(code_at(place))


## A node with a block of members or of statements, and a typed variable for each of `context`.
## Statements become the body of `run()`, which returns the variables that they declare.
static func node_with(code: String, context: Dictionary) -> Node3D:
	var source := "extends Node3D\n"
	for key: String in context:
		var value: Variant = context[key]
		var type: String = value.get_class() if value is Object else type_string(typeof(value))
		source += "var %s: %s\n" % [key, type]
	if Page.find_all(r"(?m)^(func) ", code):
		source += code
	else:
		var locals := Page.find_all(r"(?m)^var (\w+)", code).map(
			func(local): return '"%s": %s' % [local, local]
		)
		source += "func run() -> Dictionary:\n%s" % code.indent("\t")
		source += "\treturn {%s}\n" % ", ".join(locals)
	var node: Node3D = compile(source).new()
	for key: String in context:
		node.set(key, context[key])
	return node


## Outside `tests`, an untyped declaration is an error.
static func compile(source: String) -> GDScript:
	_count += 1
	var script := GDScript.new()
	script.resource_path = "res://manual_example_%d.gd" % _count
	script.source_code = source
	script.reload()
	return script
