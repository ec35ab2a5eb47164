@tool
extends RefCounted
## Does what a cell of the manual's tables says, such as "`mass` 1,200 kg; front `toe` 1°".

const Page := preload("page.gd")


## The first number in a text.
static func number(text: String) -> float:
	var digits: String = Page.find_all(r"([−-]?\d[\d,]*\.?\d*)", text)[0]
	return digits.replace(",", "").replace("−", "-").to_float()


## Sets each property on the object, or for a vehicle on whichever of its parts has it.
static func apply(cell: String, subject: Object) -> void:
	var pattern := RegEx.create_from_string(r"(?:(front|rear) )?`(\w+)` ([^;]+)")
	for step in pattern.search_all(cell):
		var property := step.get_string(2)
		var owners := _parts(subject, step.get_string(1)).filter(
			func(part): return part != null and property in part
		)
		if owners.is_empty():
			push_error("Nothing has the property in: " + step.get_string())
		for part: Object in owners:
			if part.get_class() == owners[0].get_class():
				part.set(property, _value(step.get_string(3), part, property))


## Adds the nodes of a table whose columns are a name, a parent's name, a class or scene, and
## settings. The first of `nodes`, by name, is the scene's root.
static func build(rows: Array, nodes: Dictionary) -> void:
	for row: Array in rows:
		var kind: String = Page.find_all("`(.+?)`", row[2])[0]
		var node: Node
		if kind.ends_with(".tscn"):
			node = load("res://addons/backroads/" + kind).instantiate()
		else:
			node = ClassDB.instantiate(kind)
		node.name = row[0]
		apply(row[3], node)
		nodes[row[1]].add_child(node)
		node.owner = nodes.values()[0]
		nodes[row[0]] = node


static func _parts(subject: Object, axle: String) -> Array:
	if subject is not RaycastVehicle:
		return [subject, subject.get("shape")]
	var parts := [] if axle else [subject, subject.motor, subject.drivetrain, subject.assists]
	for wheel: Node3D in subject.find_children("*", "RaycastVehicleWheel", false, false):
		if axle.is_empty() or (axle == "front") == (wheel.position.z < 0.0):
			parts += [wheel, wheel.tyre, wheel.suspension]
	return parts


static func _value(text: String, part: Object, property: String) -> Variant:
	if text in ["on", "off"]:
		return text == "on"
	if text.begins_with('"'):
		return text.get_slice('"', 1)
	if text.begins_with("New "):
		return ClassDB.instantiate(text.trim_prefix("New "))
	if text.begins_with("("):
		var axes := text.split(", ")
		return Vector3(number(axes[0]), number(axes[1]), number(axes[2]))
	var is_wanted := func(entry): return entry.name == property
	var about: Dictionary = part.get_property_list().filter(is_wanted)[0]
	if about.hint == PROPERTY_HINT_ENUM:
		var options: Array = Array(about.hint_string.split(","))
		var index := (
			options.map(func(option): return option.get_slice(":", 0).capitalize()).find(text)
		)
		if index < 0:
			push_error("`%s` has no option %s" % [property, text])
		return index
	return deg_to_rad(number(text)) if "radians" in about.hint_string else number(text)
