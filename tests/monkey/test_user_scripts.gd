# run-with: godot-physics, threaded-jolt
# timeout-s: 900
extends TestCase
## A user's script takes nothing away from any of our nodes: a set-up runs the same with one.

const Job := preload("jobs/job.gd")
const Catalogue := preload("catalogue.gd")
const SetUps := preload("set_ups.gd")
const OwnScript := preload("users/own_script.gd")

const TICK_COUNT := 24
const CALLBACKS := [
	"_enter_tree", "_ready", "_process", "_physics_process", "_input", "_exit_tree", "_notification"
]
## These wait for workers, so they are judged by what they come to, and not tick by tick.
const GOALS := {
	QuadTreeTerrain = "is_loaded() and get_chunks().size() > 4 and get_collider_count() > 0",
	RoadGeneratorRouter = "get_active_road().get_path_length() > 140.0",
	EngineSimView = "get_pressure_curve().size() > 0",
	EngineSimDynoPlot = "get_torque_curve().size() > 10",
}
## These count from the start of the game.
const CLOCKS := ["get_state"]

var _job := Job.new()
var _baselines := {}


func _ready() -> void:
	InputMap.add_action("vehicle_throttle")
	Input.action_press("vehicle_throttle")


func _exit_tree() -> void:
	InputMap.erase_action("vehicle_throttle")


func test_a_script_with_every_callback_changes_nothing_and_gets_every_call() -> void:
	for type in _node_classes():
		var calls := {}
		var attach := func(node: Node) -> void:
			node.set_script(OwnScript)
			node.calls = calls
		await _assert_same(type, attach, Callable())
		assert_equal(
			CALLBACKS.filter(func(it): return it not in calls), [], "not called on " + type
		)


func test_a_script_may_turn_its_own_processing_off() -> void:
	for type in _node_classes():
		var calls := {}
		var attach := func(node: Node) -> void:
			node.set_script(OwnScript)
			node.calls = calls
			node.rests = true
		await _assert_same(type, attach, Callable())
		assert_false("_process" in calls or "_physics_process" in calls, type + " processes it")


func test_a_script_may_come_after_ready_and_go_again() -> void:
	for type in _node_classes():
		await _assert_same(type, Callable(), func(node): node.set_script(OwnScript))
		await _assert_same(
			type, func(node): node.set_script(OwnScript), func(node): node.set_script(null)
		)


## Or else the other tests could not fail.
func test_the_comparison_notices_each_node_that_is_missing() -> void:
	for type in _node_classes().filter(func(it): return it not in GOALS):
		var baseline := await _baseline(_job.home_of(type))
		var of_type := baseline.keys().filter(func(key): return key.begins_with(type + " "))
		assert_greater(of_type.size(), 0, "the readings of " + type)
	for type: String in ["RaycastVehicleInput", "RaycastVehicleCamera", "EngineSimPlayer"]:
		var disable := func(node: Node) -> void: node.process_mode = Node.PROCESS_MODE_DISABLED
		assert_greater((await _differences(type, disable, Callable())).size(), 0, type + ", off")


func _node_classes() -> Array:
	return Catalogue.classes().filter(
		func(type):
			var is_hidden: bool = type.ends_with("Keeper") or not ClassDB.can_instantiate(type)
			return ClassDB.is_parent_class(type, "Node") and not is_hidden
	)


func _assert_same(type: String, before: Callable, after: Callable) -> void:
	if assert_true(_job.home_of(type) != "", "a set-up has " + type):
		assert_equal(await _differences(type, before, after), [], "what differs with " + type)


func _differences(type: String, before: Callable, after: Callable) -> Array:
	var readings := await _run(_job.home_of(type), type, before, after)
	if type in GOALS:
		return [] if readings.has_reached_goal else [GOALS[type]]
	var baseline := await _baseline(_job.home_of(type))
	var keys := baseline.merged(readings).keys()
	return keys.filter(func(key): return readings.get(key) != baseline.get(key)).slice(0, 5)


func _baseline(set_up: String) -> Dictionary:
	if set_up not in _baselines:
		_baselines[set_up] = await _run(set_up, "", Callable(), Callable())
	return _baselines[set_up]


## Calls [param before] on each node of the class before it enters the tree, and [param after] once
## it is ready.
func _run(set_up: String, type: String, before: Callable, after: Callable) -> Dictionary:
	await get_tree().process_frame
	var world := SubViewport.new()
	world.own_world_3d = true
	var level := SetUps.new().build(set_up)
	world.add_child(level)
	var ours := Catalogue.objects_in(level).filter(func(it): return it is Node)
	ours = ours.filter(func(it): return Catalogue.is_ours(it) and it.get_class() not in GOALS)
	var subjects := Catalogue.of_class(Catalogue.objects_in(level), type)
	var readings := {}
	for node: Node in ours:
		for info: Dictionary in Catalogue.signals(node.get_class()):
			var key := "%s %s emitted %s" % [node.get_class(), level.get_path_to(node), info.name]
			node.connect(info.name, func(..._all): readings[key] = readings.get(key, 0) + 1)
	for node: Node in subjects if before else []:
		before.call(node)
	add_child(world)
	for node: Node in subjects if after else []:
		after.call(node)
	world.push_input(InputEventKey.new())
	await simulate_ticks(TICK_COUNT)
	for node: Node in ours:
		_read(node, "%s %s " % [node.get_class(), level.get_path_to(node)], readings)
	if type in GOALS:
		readings.has_reached_goal = await _reaches_goal(subjects[0])
	var result := readings.duplicate()
	world.free()
	return result


func _read(node: Node, prefix: String, readings: Dictionary) -> void:
	if node is Node3D:
		readings[prefix + "transform"] = var_to_str(node.global_transform)
	for method: Dictionary in Catalogue.methods(node.get_class()):
		var is_query: bool = method.name.get_slice("_", 0) in ["get", "is", "can"]
		var is_plain: bool = method["return"].type not in [TYPE_OBJECT, TYPE_ARRAY, TYPE_DICTIONARY]
		if is_query and is_plain and method.args.is_empty() and method.name not in CLOCKS:
			readings[prefix + method.name] = var_to_str(node.call(method.name))


func _reaches_goal(node: Node) -> bool:
	var goal := Expression.new()
	goal.parse(GOALS[node.get_class()])
	for frame in 3000:
		if goal.execute([], node):
			return true
		OS.delay_usec(frame * 10)
		await get_tree().process_frame
	return false
