extends "addon_case.gd"
## Nodes work in the order that docs/architecture.md gives, unless the user sets another.

## One for each step of a tick that is a public node's, first to last.
const TICK_ORDER := [
	&"FloatingOrigin",
	&"RoadGeneratorEndless",
	&"QuadTreeTerrain",
	&"RaycastVehicleTraffic",
	&"RaycastVehicleInput",
	&"RaycastVehicleDriver",
	&"Node",
	&"RaycastVehicleReplicator",
	&"SkidMarkRibbon",
	&"RaycastVehicleCamera",
]


func test_each_step_of_a_tick_comes_after_the_one_before() -> void:
	var priorities := TICK_ORDER.map(func(type): return _priorities_in_tree(type, 0)[0])
	for step in range(1, priorities.size()):
		assert_less(priorities[step - 1], priorities[step], "what precedes " + TICK_ORDER[step])


func test_a_priority_that_the_user_has_set_stays() -> void:
	for type in TICK_ORDER:
		assert_equal(_priorities_in_tree(type, 7), [7, 7], type)


func _priorities_in_tree(type: StringName, given: int) -> Array:
	var node: Node = ClassDB.instantiate(type)
	node.process_physics_priority = given
	node.process_priority = given
	if node is RaycastVehicleReplicator:
		expect_logged("There is nothing to replicate")
	add_child(node)
	var priorities := [node.process_physics_priority, node.process_priority]
	node.free()
	return priorities
