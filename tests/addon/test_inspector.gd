# run-with: editor
@tool
extends "addon_case.gd"
## What the inspector and the scene dock show for each class.

const MOST_UNGROUPED := 10
## Nodes that are of use with nothing assigned, and one that only a terrain makes.
const SELF_SUFFICIENT := [
	&"EngineSimPlayer", &"QuadTreeTerrain", &"QuadTreeTerrainChunk", &"RoadGenerator"
]


func test_every_number_has_a_range_or_choices() -> void:
	var bare := []
	for type in public_classes():
		for property in _editable(type):
			var is_number: bool = property.type in [TYPE_INT, TYPE_FLOAT]
			if is_number and property.hint == PROPERTY_HINT_NONE and "seed" not in property.name:
				bare.append("%s.%s" % [type, property.name])
	assert_equal(bare, [], "what has no range")


func test_every_default_is_within_its_range() -> void:
	var outside := []
	for type in public_classes():
		for property in _editable(type):
			if property.hint != PROPERTY_HINT_RANGE or property.type > TYPE_FLOAT:
				continue
			var object: Object = ClassDB.instantiate(type)
			var value: float = object.get(property.name)
			if "radians_as_degrees" in property.hint_string:
				value = rad_to_deg(value)
			var ends: PackedFloat64Array = property.hint_string.split_floats(",")
			if value < ends[0] or value > ends[1]:
				outside.append("%s.%s" % [type, property.name])
			if object is Node:
				object.free()
	assert_equal(outside, [], "the defaults that the inspector would change")


func test_long_lists_of_properties_are_grouped() -> void:
	for type in public_classes():
		var count := 0
		for property in ClassDB.class_get_property_list(type, true):
			if property.usage & PROPERTY_USAGE_GROUP:
				break
			count += int(property.usage & PROPERTY_USAGE_EDITOR != 0)
		assert_less(count, MOST_UNGROUPED + 1, "the ungrouped properties of " + type)


func test_choices_are_spelled_as_words_and_each_has_a_constant() -> void:
	var joined := RegEx.create_from_string("[a-z][A-Z]")
	var constants := []
	for type in public_classes():
		constants.append_array(ClassDB.class_get_integer_constant_list(type, true))
	for type in public_classes():
		for property in _editable(type).filter(func(it): return it.hint == PROPERTY_HINT_ENUM):
			for choice: String in (
				property.hint_string.split(",") if property.type == TYPE_INT else []
			):
				var ending := "_" + choice.to_upper().replace(" ", "_")
				assert_equal(joined.search(choice), null, choice)
				assert_true(constants.any(func(it): return it.ends_with(ending)), "*" + ending)


func test_a_node_that_cannot_work_alone_says_why_and_what_to_do() -> void:
	for type in public_classes():
		if not ClassDB.is_parent_class(type, &"Node") or type in SELF_SUFFICIENT:
			continue
		var node: Node = ClassDB.instantiate(type)
		add_child(node)
		await simulate_ticks(2)
		var warnings: PackedStringArray = node.get_setup_warnings()
		assert_false(warnings.is_empty(), type + " has no warning")
		for warning in warnings:
			var has_cure := ". " in warning or ": " in warning
			assert_true(has_cure, 'a cure follows in %s\'s "%s"' % [type, warning])
		node.free()


func test_a_way_point_has_no_warning_once_a_road_lists_it() -> void:
	var road := RoadGenerator.new()
	var points: Array[RoadGeneratorWayPoint] = []
	for z in [0.0, 10.0]:
		points.append(RoadGeneratorWayPoint.new())
		points[-1].position.z = z
		add_child(points[-1])
	add_child(road)
	assert_contains("".join(points[0].get_setup_warnings()), "`way_points`")
	road.way_points = points
	road.generate()
	assert_equal(points[0].get_setup_warnings(), PackedStringArray())


func _editable(type: StringName) -> Array:
	var is_editable := func(it):
		return it.usage & PROPERTY_USAGE_EDITOR and ClassDB.class_get_property_setter(type, it.name)
	return properties_of(type).filter(is_editable)
