@tool
extends "job.gd"
## From the handler of every signal, frees, removes or reparents the emitter, its parent, the whole
## level, an argument, and the level's nodes of each other class.

const Callbacks := preload("../users/callbacks.gd")

const DEEDS := ["free", "queue_free", "remove", "reparent"]
## Where a class emits with other nodes of ours at work, besides its home.
const ELSEWHERE := {
	FloatingOrigin = ["endless"],
	RaycastVehicle = ["wreck"],
}
const BYSTANDERS := ["Timer", "CollisionShape3D", "Node3D"]
const PATIENCE_FRAMES := 3000

var _has_fired := false


func cases() -> Dictionary:
	var all := {}
	for type in Catalogue.classes():
		for info: Dictionary in Catalogue.signals(type):
			for set_up: String in [home_of(type)] + ELSEWHERE.get(type, []):
				if set_up != "wreck" or info.name.ends_with("stopped"):
					_add_cases(all, type, info, set_up)
	for callback: String in Callbacks.CALLERS:
		var caller: Array = Callbacks.CALLERS[callback]
		_add_cases(all, caller[0], {name = callback, args = []}, caller[1])
	return all


func _add_cases(all: Dictionary, type: String, info: Dictionary, set_up: String) -> void:
	var victims := ["level"]
	if ClassDB.is_parent_class(type, "Node"):
		victims += ["emitter", "parent"]
	if info.args.any(func(it): return ClassDB.is_parent_class(it.class_name, "Node")):
		victims.append("argument")
	if not has_meta(set_up):
		set_meta(set_up, classes_in(set_up))
	for other: String in [] if plan.get("spares_others") else get_meta(set_up):
		if ClassDB.is_parent_class(other, "Node") and other not in BYSTANDERS:
			victims.append(other)
	for victim: String in victims:
		for deed: String in plan.get("deeds", DEEDS):
			var title := "%s.%s in %s: %s %s" % [type, info.name, set_up, deed, victim]
			all[title] = _run.bind(type, info.name, set_up, victim, deed)


func _run(type: String, signal_name: String, set_up: String, victim: String, deed: String) -> void:
	await open(set_up)
	_has_fired = false
	Callbacks.relay = Callbacks.new()
	var emitters := Catalogue.of_class(values.objects, type)
	if signal_name in Callbacks.CALLERS:
		# The roads' scripted one is the last, and the first car has the scripts.
		var caller: Node = emitters[-1 if type == "RoadGenerator" else 0]
		Callbacks.relay.connect(signal_name, _meddle.bind(caller.get_instance_id(), victim, deed))
	else:
		for emitter: Object in emitters:
			emitter.connect(signal_name, _meddle.bind(emitter.get_instance_id(), victim, deed))
	for frame in PATIENCE_FRAMES:
		if _has_fired:
			break
		# Frames run far faster than workers do here.
		OS.delay_usec(frame * 5)
		await frames(1)
	if not _has_fired:
		fail("the set-up %s never emitted %s" % [set_up, signal_name])
	await frames(4)
	Callbacks.relay = null
	await close()


func _meddle(...arguments: Array) -> void:
	if _has_fired:
		return
	_has_fired = true
	var deed: String = arguments.pop_back()
	var victim: String = arguments.pop_back()
	var emitter := instance_from_id(arguments.pop_back())
	var nodes := []
	match victim:
		"level":
			nodes = [level]
		"emitter":
			nodes = [emitter]
		"parent":
			nodes = [emitter.get_parent()]
		"argument":
			nodes = arguments
		_:
			nodes = level.find_children("*", victim, true, false)
	for node: Variant in nodes:
		if is_instance_valid(node) and node is Node:
			act("in the handler, %s %s" % [deed, describe(node)])
			_do(deed, keep(node))


func _do(deed: String, node: Node) -> void:
	match deed:
		"free":
			node.free()
		"queue_free":
			node.queue_free()
		"remove" when node.get_parent():
			node.get_parent().remove_child(node)
		"reparent" when node.is_inside_tree():
			node.reparent(stage if node.get_parent() != stage else stage.get_parent())
