@tool
extends RefCounted
## One undo step. Change the scene through it, or tell it what to watch, and then commit.

const RoadEdit := preload("road_edit.gd")

## The old values of each watched object.
var _watched: Dictionary[Object, Dictionary] = {}
var _added: Array[Place] = []
var _removed: Array[Place] = []


## Where a node belongs. Leaving the tree makes it and its descendants forget their owners.
class Place:
	var node: Node
	var parent: Node
	var index: int
	var owners: Dictionary[Node, Node] = {}

	func _init(placed: Node) -> void:
		node = placed
		parent = placed.get_parent()
		index = placed.get_index()
		for member: Node in [placed] + placed.find_children("*"):
			owners[member] = member.owner

	func leave() -> void:
		parent.remove_child(node)

	func enter() -> void:
		parent.add_child(node, true)
		if index < parent.get_child_count(false) - 1:
			parent.move_child(node, index)
		for member: Node in owners:
			member.owner = owners[member]


## The road that a selected node is, or belongs to.
static func road_of(node: Node) -> RoadGenerator:
	if node is not RoadGeneratorWayPoint or node.get_parent() is RoadGenerator:
		return (node.get_parent() if node is RoadGeneratorWayPoint else node) as RoadGenerator
	for road: RoadGenerator in roads_in_scene():
		if node in road.way_points:
			return road
	return null


static func roads_in_scene() -> Array[RoadGenerator]:
	var roads: Array[RoadGenerator] = []
	var root: Node = EditorInterface.get_edited_scene_root()
	if root != null:
		roads.assign(root.find_children("*", "RoadGenerator"))
	if root is RoadGenerator:
		roads.append(root)
	return roads


static func is_swept(road: RoadGenerator) -> bool:
	var whole: Array[int] = [RoadGenerator.ALGORITHM_CORNER, RoadGenerator.ALGORITHM_CUSTOM_SCRIPT]
	return road.algorithm not in whole


## Whether its way points' scale is a width in metres, and not a factor.
static func is_slab(road: RoadGenerator) -> bool:
	return road.algorithm in [RoadGenerator.ALGORITHM_ROAD, RoadGenerator.ALGORITHM_WOOD_BOARD]


static func select(node: Node) -> void:
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)


## Runs [param replace], which gives a road new way points and returns an [enum Error], as one
## undo step. Returns what went wrong, or nothing.
static func replace_way_points(road: RoadGenerator, replace: Callable, title: String) -> String:
	var old_points: Array[Node] = road.find_children("*", "RoadGeneratorWayPoint", false, false)
	var root: Node = EditorInterface.get_edited_scene_root()
	if old_points.any(func(point: Node) -> bool: return point.owner not in [root, null]):
		return "This road's way points belong to another scene. Open that scene to replace them."
	var edit: RoadEdit = RoadEdit.new()
	edit.watch(road)
	# They would be freed, and an undo needs them.
	edit.remove(old_points)
	if replace.call() != OK:
		edit.cancel()
		return "The way points were not replaced. The Output panel says why."
	for point: Node in road.find_children("*", "RoadGeneratorWayPoint", false, false):
		edit.adopt(point)
	edit.commit(title, road)
	return ""


## Remembers the properties of [param object], before they change.
func watch(object: Object) -> void:
	var values: Dictionary[StringName, Variant] = {}
	for property: Dictionary in object.get_property_list():
		# A road stores most values under its algorithm's name, and only once they have changed.
		var is_own: bool = ClassDB.class_get_property_setter(&"Node3D", property.name).is_empty()
		var wanted: int = PROPERTY_USAGE_STORAGE | (PROPERTY_USAGE_EDITOR if is_own else 0)
		if property.usage & wanted and "/" not in property.name:
			var value: Variant = object.get(property.name)
			values[property.name] = value.duplicate() if value is Array else value
	_watched[object] = values


## Takes note of a node that has just joined the scene, and has it saved with the scene.
func adopt(node: Node) -> void:
	var root: Node = EditorInterface.get_edited_scene_root()
	for member: Node in [node] + node.find_children("*", "RoadGeneratorWayPoint", true, false):
		if member.owner == null:
			member.owner = root
	_added.append(Place.new(node))


## Takes nodes out of the scene, and keeps them for an undo.
func remove(nodes: Array[Node]) -> void:
	_removed.assign(nodes.map(Place.new))
	_swap(_removed, [])


## Puts back all that was changed.
func cancel() -> void:
	_swap(_added, _removed)
	for object: Object in _watched:
		for property: StringName in _changes(object):
			object.set(property, _watched[object][property])


## Records the changes, which are already made, as one step. With none, it records nothing.
func commit(title: String, context: Node) -> void:
	var has_nodes: bool = not (_added.is_empty() and _removed.is_empty())
	if not has_nodes and _watched.keys().map(_changes).all(_is_empty):
		return
	var history: EditorUndoRedoManager = EditorInterface.get_editor_undo_redo()
	history.create_action(title, UndoRedo.MERGE_DISABLE, context)
	if has_nodes:
		history.add_do_method(self, &"_swap", _removed, _added)
		history.add_undo_method(self, &"_swap", _added, _removed)
	for place: Place in _added:
		history.add_do_reference(place.node)
	for place: Place in _removed:
		history.add_undo_reference(place.node)
	for object: Object in _watched:
		for property: StringName in _changes(object):
			var value: Variant = object.get(property)
			history.add_do_property(
				object, property, value.duplicate() if value is Array else value
			)
			history.add_undo_property(object, property, _watched[object][property])
	history.commit_action(false)


func _changes(object: Object) -> Array:
	var old: Dictionary = _watched[object]
	return old.keys().filter(func(name: StringName) -> bool: return object.get(name) != old[name])


func _is_empty(changes: Array) -> bool:
	return changes.is_empty()


func _swap(leaving: Array[Place], entering: Array[Place]) -> void:
	var selection: EditorSelection = EditorInterface.get_selection()
	var selected: Array[Node] = selection.get_selected_nodes()
	for index: int in range(leaving.size() - 1, -1, -1):
		var place: Place = leaving[index]
		place.leave()
		# Undoing a way point leaves its road selected, so that drawing can go on.
		if place.node in selected and place.parent is RoadGenerator:
			select(place.parent)
	for place: Place in entering:
		place.enter()
