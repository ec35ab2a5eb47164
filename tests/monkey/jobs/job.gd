@tool
extends RefCounted
## What the monkey's jobs share. A job is a list of named cases, which run in a Godot of their own.

const Addon := preload("../../addon/addon_case.gd")
const Catalogue := preload("../catalogue.gd")
const SetUps := preload("../set_ups.gd")
const Values := preload("../values.gd")

## The levels' parent. In the editor it is the edited scene's root.
var stage: Node
var plan: Dictionary
var tree: SceneTree = Engine.get_main_loop()
var values := Values.new()
var level: Node3D

var _loose := []
var _homes := {}
var _seen := {}


## Each case's [Callable], by its name.
func cases() -> Dictionary:
	return {}


## Says what comes next. The supervisor reads this stream, where it is in order with the errors.
func act(text: String) -> void:
	printerr("@act ", text.replace("\n", " ").left(300))


func fail(text: String) -> void:
	printerr("@wrong ", text)


## While on, Godot may complain: the monkey has given a bad value to Godot itself.
func be_rough(is_rough: bool) -> void:
	printerr("@rough" if is_rough else "@fair")


func open(set_up: String) -> void:
	await close()
	act("build the set-up " + set_up)
	level = keep(SetUps.new().build(set_up))
	stage.add_child(level, true)
	values.objects = Catalogue.objects_in(level)


func close() -> void:
	if _loose.is_empty():
		return
	act("free everything")
	note_objects()
	values.objects = []
	while not _loose.is_empty():
		var node: Variant = _loose.pop_back()
		if is_instance_valid(node):
			node.free()
	tree.paused = false
	Engine.time_scale = 1.0
	Engine.physics_ticks_per_second = 60
	await frames(1)


## Remembers the objects of ours that are at hand, for [method check_for_leaks].
func note_objects() -> void:
	for object: Variant in values.objects:
		if is_instance_valid(object) and Catalogue.is_ours(object):
			_seen[object.get_instance_id()] = true


## Godot reports a leak only as it quits, which does not tell the case.
func check_for_leaks() -> void:
	await frames(2)
	for id: int in _seen.keys().filter(is_instance_id_valid):
		fail("%s has leaked" % describe(instance_from_id(id)))
	_seen.clear()


## Frees [param object] with the level, wherever it is by then.
func keep(object: Variant) -> Variant:
	if object is Node:
		_loose.append(object)
	return object


func frames(count: int) -> void:
	for frame in count:
		await tree.process_frame
		# A headless Godot draws nothing, and so would never send these.
		if not Engine.is_editor_hint():
			RenderingServer.frame_pre_draw.emit()
			RenderingServer.frame_post_draw.emit()


## The first set-up that has the class, or "" if none has it before it runs.
func home_of(type: String) -> String:
	if _homes.is_empty():
		_homes = {QuadTreeTerrainChunk = "land", RoadGeneratorRoute = "route"}
		for set_up in SetUps.NAMES:
			for found: String in classes_in(set_up):
				_homes.get_or_add(found, set_up)
	return _homes.get(type, "")


func classes_in(set_up: String) -> Array:
	var built := SetUps.new().build(set_up)
	var types := {}
	for object: Object in Catalogue.objects_in(built):
		types[object.get_class()] = true
	built.free()
	return types.keys()


## Calls a method as typed GDScript does, which passes its arguments by another route than `call`.
func call_typed(object: Object, method: Dictionary, arguments: Array) -> Variant:
	var key := "%s.%s" % [object.get_class(), method.name]
	if not has_meta(key.replace(".", "_")):
		# A script cannot name an internal class.
		var is_hidden := StringName(object.get_class()) in Addon.HIDDEN
		var declared := ["object: " + ("Object" if is_hidden else object.get_class())]
		var names := []
		for argument: Dictionary in method.args:
			names.append("a%d" % names.size())
			var type: String = type_string(argument.type)
			if argument.type == TYPE_OBJECT:
				type = argument.class_name
			declared.append(names[-1] + ("" if argument.type == TYPE_NIL else ": " + type))
		var script := GDScript.new()
		var gives := "return " if method["return"].type != TYPE_NIL else ""
		script.source_code = (
			'@tool\n@warning_ignore_start("untyped_declaration")\nstatic func go(%s):\n\t%sobject.%s(%s)'
			% [", ".join(declared), gives, method.name, ", ".join(names)]
		)
		script.reload()
		set_meta(key.replace(".", "_"), script)
	return get_meta(key.replace(".", "_")).callv("go", [object] + arguments)


func describe(value: Variant) -> String:
	if typeof(value) == TYPE_ARRAY:
		return "[%s]" % ", ".join(value.slice(0, 8).map(describe))
	if typeof(value) != TYPE_OBJECT:
		return str(value) if value is Dictionary else var_to_str(value)
	if not is_instance_valid(value):
		return "null"
	return "%s:%s" % [value.get_class(), value.name] if value is Node else value.get_class()


## Saves a branch as a scene, loads that on one thread and instantiates it on another.
func copy_through_file(root: Node) -> Node:
	act("save %s, and load it on a thread" % describe(root))
	var owned := _own(root, root)
	var scene := PackedScene.new()
	scene.pack(root)
	for node: Node in owned:
		node.owner = null
	var path := values.folder.path_join("scene_%d.scn" % root.get_instance_id())
	ResourceSaver.save(scene, path)
	ResourceLoader.load_threaded_request(path, "", true, ResourceLoader.CACHE_MODE_IGNORE)
	while ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
		OS.delay_msec(1)
		await frames(1)
	var loaded: PackedScene = ResourceLoader.load_threaded_get(path)
	DirAccess.remove_absolute(path)
	var copy: Node = await on_thread(loaded.instantiate)
	copy.scene_file_path = ""
	return copy


func on_thread(work: Callable) -> Variant:
	var thread := Thread.new()
	thread.start(work)
	while thread.is_alive():
		OS.delay_msec(1)
		await frames(1)
	return thread.wait_to_finish()


func _own(node: Node, owner: Node) -> Array:
	var owned := []
	for child in node.get_children():
		child.owner = owner
		owned += [child] + _own(child, owner)
	return owned
