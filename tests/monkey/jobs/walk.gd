@tool
extends "job.gd"
## The random walk. A seed picks a set-up, or bare objects, and then every action.

const Callbacks := preload("../users/callbacks.gd")

const ACTION_COUNT := 120
const MOST_NODES := 500
## How often each action is taken.
const WEIGHTS := {
	_set_property = 22,
	_call_method = 22,
	_set_inherited = 6,
	_make = 6,
	_duplicate = 5,
	_reparent = 6,
	_remove_or_return = 5,
	_free = 4,
	_change_time = 4,
	_attach_script = 2,
	_lay_trap = 8,
	_reload = 1,
	_inspect = 2,
}
## What a trap's handler may do.
const TRAPS := [
	&"_set_property", &"_call_method", &"_duplicate", &"_reparent", &"_remove_or_return", &"_free"
]
## What a game might well set on any node.
const FAIR_VALUES := {
	position = [Vector3.ZERO, Vector3(3, 40, -7), Vector3(9000, 0, 0), Vector3(0, -300, 0)],
	rotation = [Vector3.ZERO, Vector3(0, 2, 0), Vector3(PI, 0, 0), Vector3(1, 2, 3)],
	visible = [false, true],
	top_level = [false, true],
	process_mode = [0, 1, 2, 3, 4],
	physics_interpolation_mode = [0, 1, 2],
	process_physics_priority = [-5_000_000, 0, 5000],
	freeze = [false, true],
	sleeping = [false, true],
	mass = [1.0, 1200.0, 1e6],
	linear_velocity = [Vector3.ZERO, Vector3(90, 9, 0)],
	collision_layer = [0, 1],
	playing = [false, true],
}

var _random := RandomNumberGenerator.new()
var _is_rough := false
var _away := []
var _other_world: SubViewport


func cases() -> Dictionary:
	var all := {}
	for walk_seed in range(plan.first_seed, plan.first_seed + plan.seed_count):
		all["seed %d." % walk_seed] = _walk.bind(walk_seed)
	return all


func _walk(walk_seed: int) -> void:
	_random.seed = hash(walk_seed)
	var set_up: String = _pick(SetUps.NAMES + ["world", "world", "world", "", ""])
	await open(set_up if set_up else "skin")
	_other_world = keep(SubViewport.new())
	_other_world.own_world_3d = true
	stage.add_child(_other_world)
	Callbacks.relay = Callbacks.new()
	for made in 0 if set_up else 40:
		_make()
	_is_rough = _random.randf() < 0.25
	be_rough(_is_rough)
	for action in ACTION_COUNT:
		if action % 8 == 0:
			_look_round()
		var index := _random.rand_weighted(PackedFloat32Array(WEIGHTS.values()))
		await call(WEIGHTS.keys()[index])
		# Scripts act both in ticks and between them.
		match _random.randi() % 8:
			0, 1:
				await frames(1)
			2:
				await tree.physics_frame
			3:
				await frames(_random.randi_range(2, 6))
	await frames(2)
	Callbacks.relay = null
	_away = []
	await close()
	# The editor's history keeps what it has inspected.
	if not Engine.is_editor_hint():
		await check_for_leaks()


func _look_round() -> void:
	note_objects()
	_away = _away.filter(func(it): return is_instance_valid(it) and not it.get_parent())
	var made := values.objects.filter(func(it): return is_instance_valid(it) and it is RefCounted)
	values.objects = Catalogue.objects_in(level) + Catalogue.objects_in(_other_world).slice(1)
	values.objects += _away + made.slice(-8)


## It draws one number however long the list is, so a late worker does not change the whole walk.
func _pick(list: Array) -> Variant:
	var number := _random.randi()
	return list[number % list.size()] if list else null


## One of ours, with each class as likely as the next.
func _pick_ours(base := "Object") -> Object:
	var by_class := {}
	for object: Object in Catalogue.of_class(values.objects, base):
		if Catalogue.is_ours(object):
			by_class.get_or_add(object.get_class(), []).append(object)
	var types := by_class.keys()
	types.sort()
	return _pick(by_class.get(_pick(types), []))


## One of ours, or now and then any node of the level, those that we make and hide too.
func _pick_node() -> Node:
	var any: Node = _pick(Catalogue.of_class(values.objects, "Node").slice(1))
	var ours := _pick_ours("Node")
	return any if _random.randf() < 0.3 and any != level else ours


func _pick_parent(child: Node) -> Node:
	var parent: Node = _pick([level, level, _pick_ours("Node"), _pick_ours("Node"), _other_world])
	return level if parent == null or parent == child or child.is_ancestor_of(parent) else parent


func _pick_value(info: Dictionary, present: Variant = null) -> Variant:
	var extreme: Variant = _pick(values.extremes(info, present))
	var factor := _random.randf_range(0.0, 3.0)
	if _random.randf() < 0.5 or info.type in [TYPE_OBJECT, TYPE_ARRAY, TYPE_DICTIONARY, TYPE_BOOL]:
		return extreme
	if info.type == TYPE_FLOAT:
		return factor * (present if present else _pick([1.0, 30.0, 1000.0]))
	return int(factor) if info.type == TYPE_INT else values.plain(info)


func _set_property() -> void:
	var object := _pick_ours()
	var property: Variant = _pick(Catalogue.properties(object.get_class()) if object else [])
	if property:
		var value: Variant = _pick_value(property, object.get(property.name))
		act("%s.%s = %s" % [describe(object), property.name, describe(value)])
		object.set(property.name, value)


func _call_method() -> void:
	var object := _pick_ours()
	var methods := Catalogue.methods(object.get_class()) if object else []
	var method: Variant = _pick(
		methods.filter(func(it): return it.args or it.name.trim_prefix("get_") not in object)
	)
	if method:
		var arguments: Array = method.args.map(_pick_value)
		act("%s.%s(%s)" % [describe(object), method.name, describe(arguments)])
		var result: Variant = object.callv(method.name, arguments)
		if typeof(result) == TYPE_OBJECT and is_instance_valid(result) and result is RefCounted:
			values.objects += [result] if Catalogue.is_ours(result) else []


func _set_inherited() -> void:
	var node := _pick_ours("Node")
	if node == null:
		return
	var property: String = _pick(FAIR_VALUES.keys().filter(func(it): return it in node))
	var value: Variant = _pick(FAIR_VALUES[property])
	# Godot refuses this of any sound.
	if property == "playing" and not node.is_inside_tree():
		return
	if _is_rough and node is Node3D:
		property = "transform"
		value = _pick(values.extremes({type = TYPE_TRANSFORM3D}))
	if _is_rough and node is RigidBody3D and node.is_inside_tree() and _random.randf() < 0.5:
		value = _pick(values.extremes({type = TYPE_VECTOR3}))
		act("%s.apply_central_force(%s)" % [describe(node), value])
		node.apply_central_force(value)
	elif typeof(node.get(property)) == typeof(value):
		act("%s.%s = %s" % [describe(node), property, describe(value)])
		node.set(property, value)


func _make() -> void:
	var type: String = _pick(Catalogue.classes().filter(ClassDB.can_instantiate))
	var object: Object = keep(ClassDB.instantiate(type))
	if object is Node:
		_add(object, "a new " + type)
	values.objects.append(object)


func _add(node: Node, what: String) -> void:
	var parent := _pick_parent(node)
	act("add %s to %s" % [what, describe(parent)])
	parent.add_child(node, true)


func _duplicate() -> void:
	var object := _pick_ours()
	if object == null or values.objects.size() > MOST_NODES:
		return
	if ClassDB.can_instantiate(object.get_class()):
		act("duplicate " + describe(object))
		# Godot runs a car's `_init` as it copies it, and survives no meddling then.
		Callbacks.relay.set_block_signals(true)
		var copy: Object = keep(object.duplicate() if object is Node else object.duplicate(true))
		Callbacks.relay.set_block_signals(false)
		if copy is Node:
			_add(copy, "the copy")
		values.objects.append(copy)


func _reparent() -> void:
	var node := _pick_node()
	if node and node.is_inside_tree() and _is_movable(node):
		var parent := _pick_parent(node)
		act("reparent %s to %s" % [describe(node), describe(parent)])
		keep(node).reparent(parent, parent.is_inside_tree() and not _is_rough)


## Godot can neither save nor copy a node that has no constructor, so such a one stays hidden.
func _is_movable(node: Node) -> bool:
	return ClassDB.can_instantiate(node.get_class())


func _remove_or_return() -> void:
	var node := _pick_node()
	var away: Variant = _pick(_away)
	if is_instance_valid(away) and not away.get_parent() and _random.randf() < 0.7:
		_add(away, describe(away))
	elif node and node.get_parent() and _is_movable(node):
		act("remove " + describe(node))
		node.get_parent().remove_child(node)
		_away.append(keep(node))


func _free() -> void:
	var node := _pick_node()
	var is_queued := _random.randf() < 0.5
	if node and is_queued:
		act("queue_free " + describe(node))
		node.queue_free()
	elif node:
		act("free " + describe(node))
		node.free()


func _change_time() -> void:
	# Godot Physics divides by the step, and so gives NaN to any body that touches another.
	var slowest := 0.0 if OS.has_feature("jolt") else 0.01
	var change: Array = _pick(
		[
			[tree, "paused", [true, false, false]],
			[tree, "physics_interpolation", [true, false]],
			[Engine, "time_scale", [slowest, 0.01, 1.0, 1.0, 5.0]],
			[Engine, "physics_ticks_per_second", [10, 60, 60, 240]],
		]
	)
	var value: Variant = _pick(change[2])
	if not Engine.is_editor_hint():
		act("%s = %s" % [change[1], value])
		change[0].set(change[1], value)


func _attach_script() -> void:
	var node := _pick_ours("Node")
	if node:
		act("give %s a script, or take it away" % describe(node))
		node.set_script(null if node.get_script() else preload("../users/own_script.gd"))


## The next time that a signal comes, its handler takes an action.
func _lay_trap() -> void:
	var object: Object = _pick([_pick_ours(), _pick_ours(), _pick_ours(), Callbacks.relay])
	var names := Callbacks.CALLERS.keys()
	if object != Callbacks.relay:
		names = (
			Catalogue.signals(object.get_class()).map(func(it): return it.name) if object else []
		)
	var trap := [_pick(names), _pick(TRAPS)]
	if trap[0]:
		object.connect(trap[0], func(..._arguments): _spring(trap), CONNECT_ONE_SHOT)


func _spring(trap: Array) -> void:
	if OS.get_thread_caller_id() == OS.get_main_thread_id() and not values.objects.is_empty():
		act("in a handler of %s:" % trap[0])
		call(trap[1])


func _reload() -> void:
	var node := _pick_ours("Node")
	if node and _is_movable(node) and values.objects.size() < MOST_NODES:
		_add(keep(await copy_through_file(node)), "what was loaded")


## In the editor this runs the inspector's plugins and the gizmos.
func _inspect() -> void:
	var object := _pick_ours()
	if object == null:
		return
	act("inspect " + describe(object))
	for property in object.get_property_list():
		if property.usage & (PROPERTY_USAGE_EDITOR | PROPERTY_USAGE_STORAGE):
			object.get(property.name)
	if (
		Engine.is_editor_hint()
		and (object is Resource or (object is Node and object.is_inside_tree()))
	):
		var editor := Engine.get_singleton("EditorInterface")
		if object is Node:
			object.owner = stage
			editor.edit_node(object)
		else:
			editor.inspect_object(object)
		await frames(2)
		editor.get_selection().clear()
		editor.inspect_object(null)
		if is_instance_valid(object) and object is Node:
			object.owner = null
