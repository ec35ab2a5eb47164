@tool
extends "job.gd"
## Gives extreme values to the properties that our nodes have from Godot. Godot may complain as it
## takes one, but we must not go on handing it back.

const TYPES := [TYPE_BOOL, TYPE_FLOAT, TYPE_VECTOR2, TYPE_VECTOR3, TYPE_TRANSFORM3D, TYPE_OBJECT]


func cases() -> Dictionary:
	var all := {}
	for type in Catalogue.classes():
		for property: Dictionary in Catalogue.inherited_properties(type):
			if property.type in TYPES and ClassDB.can_instantiate(type) and home_of(type):
				all["%s.%s" % [type, property.name]] = _sweep.bind(type, property)
	return all


func _sweep(type: String, property: Dictionary) -> void:
	await open(home_of(type))
	await frames(3)
	var subject: Variant = Catalogue.of_class(values.objects, type)[0]
	var first: Variant = subject.get(property.name)
	for value: Variant in values.extremes(property):
		be_rough(true)
		act("%s.%s = %s" % [describe(subject), property.name, describe(value)])
		subject.set(property.name, value)
		await frames(3)
		be_rough(_breaks_bodies(subject))
		await frames(2)
		be_rough(true)
		subject.set(property.name, first)
	await close()


## Godot complains in every tick of any rigid body under a node that is flat, vast or lost.
func _breaks_bodies(subject: Object) -> bool:
	if subject is not Node3D or subject.find_children("*", "RigidBody3D", true, false).is_empty():
		return false
	var volume := absf(subject.basis.determinant())
	return not (subject.position.length() < 1e18 and volume > 1e-18 and volume < 1e18)
