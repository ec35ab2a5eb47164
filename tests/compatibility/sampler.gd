extends RefCounted
## Builds a scene that has every class, with each property away from its default.

const Addon := preload("../addon/addon_case.gd")
const Values := preload("values.gd")

const ENGINE_FILE := "res://tests/compatibility/stored/own_engine.mr"
## Values that cannot be worked out from a property's type and range.
const CHOSEN := {
	"cylinder_count": 2,
	"firing_order": [2, 1],
	"firing_gaps_degrees": [270.0, 450.0],
	"idle_rpm": 900.0,
	"gear_ratios": [3.0, 1.5, 0.75],
	"wheel_indices": [1, 2],
	"offsets": [Vector2(-0.7, 0.1), Vector2(0.7, 0.1)],
	"vertices": [Vector2(-1, 0), Vector2(0, 0.2), Vector2(1, 0)],
	"uvs": [0.0, 0.25, 1.0],
	"variables": {"steps": 3},
	"surface": &"gravel",
	"shoulder_surface": &"grass",
	"file_path": "res://maps/N43E007.hgt",
}

var _root := Node3D.new()


func build() -> Node3D:
	_root.name = "EveryClass"
	for type in Addon.public_classes():
		if ClassDB.is_parent_class(type, &"Node") and ClassDB.can_instantiate(type):
			_node_of(type)
	for node in _root.get_children():
		_change(node)
	for algorithm in RoadGenerator.ALGORITHM_CUSTOM_SCRIPT + 1:
		var road: RoadGenerator = _add(RoadGenerator.new(), "Algorithm%d" % algorithm)
		road.algorithm = algorithm
		_change(road, ["algorithm"])
	_node_of("StaticBody3D").set_meta(&"backroads_surface", _object_of("RaycastVehicleSurface"))
	var player: EngineSimPlayer = _add(EngineSimPlayer.new(), "FromFile")
	player.definition = EngineSimDefinition.new()
	player.definition.engine_node = "thumper"
	player.definition.file_path = ENGINE_FILE
	return _root


func _change(object: Object, kept := []) -> Object:
	if object is EngineSimDefinition:
		kept = ["file_path", "engine_node"]
	for property in Values.settings_of(object):
		if property.name not in kept and _is_shown(object, property):
			object.set(property.name, _other_value(property, object.get(property.name)))
	return object


## A road hides what its algorithm does not use.
func _is_shown(object: Object, property: Dictionary) -> bool:
	var is_it := func(it): return it.name == property.name and it.usage & PROPERTY_USAGE_EDITOR
	return object is not RoadGenerator or object.get_property_list().any(is_it)


func _other_value(property: Dictionary, value: Variant) -> Variant:
	var hint: String = property.hint_string
	if property.name in CHOSEN:
		return type_convert(CHOSEN[property.name], property.type)
	match property.type:
		TYPE_BOOL:
			value = not value
		TYPE_INT, TYPE_FLOAT:
			value = _other_number(property, value)
		TYPE_STRING, TYPE_STRING_NAME:
			value = "other_" + property.name
		TYPE_COLOR:
			value = Color(0.25, 0.5, 0.75, 0.5)
		TYPE_OBJECT:
			value = _object_of(property["class_name"])
		TYPE_ARRAY:
			value = value.duplicate()
			value.assign(Array(hint.get_slice(":", 1).split(",")).map(_object_of))
		TYPE_DICTIONARY:
			value = value.duplicate()
			value[&"dirt"] = _object_of(hint.split(":")[-1])
		_:
			value += Vector3.ONE if value is Vector3 else type_convert(Vector2.ONE, property.type)
	return value


func _other_number(property: Dictionary, value: Variant) -> Variant:
	var hint: String = property.hint_string
	if property.hint == PROPERTY_HINT_ENUM:
		return (value + 1) % hint.split(",").size()
	if property.hint != PROPERTY_HINT_RANGE:
		return value ^ 2
	var ends := hint.split_floats(",")
	var scale := PI / 180.0 if "radians_as_degrees" in hint else 1.0
	var step: Variant = 1 if value is int else minf(0.125, scale * (ends[1] - ends[0]) / 64.0)
	if value is float:
		step = maxf(step, absf(value) / 64.0)
	return value + step if value + step <= scale * ends[1] else value - step


func _object_of(type: String) -> Object:
	var stand_ins := {
		"Node": "EngineSimPlayer",
		"RigidBody3D": "RaycastVehicle",
		"Material": "StandardMaterial3D",
		"AudioStream": "AudioStreamWAV",
		"Script": "GDScript",
	}
	type = stand_ins.get(type, type)
	if ClassDB.is_parent_class(type, &"Node"):
		return _node_of(type)
	var resource: Resource = ClassDB.instantiate(type)
	resource.resource_name = "Mine"
	if resource is PackedScene:
		var car := RaycastVehicle.new()
		car.name = "Car"
		resource.pack(car)
		car.free()
	return _change(resource)


func _node_of(type: String) -> Node:
	return _root.get_node(type) if _root.has_node(type) else _add(ClassDB.instantiate(type), type)


func _add(node: Node, name: String) -> Node:
	node.name = name
	_root.add_child(node)
	node.owner = _root
	return node
