@tool
extends Node
## Joins the road tools and the gizmos to the editor.
## The library's own plugin starts it, as its child.

const RoadInspector := preload("road_inspector.gd")
const RouterInspector := preload("router_inspector.gd")
const RoadGizmos := preload("road_gizmos.gd")
const WayPointGizmos := preload("way_point_gizmos.gd")
const JunctionGizmos := preload("junction_gizmos.gd")
const WayPointPen := preload("way_point_pen.gd")
const WheelGizmos := preload("wheel_gizmos.gd")
const RoadEnds := preload("road_ends.gd")
const RoadEdit := preload("road_edit.gd")

var _ends: RoadEnds = RoadEnds.new()
var _pen: WayPointPen = WayPointPen.new(_ends)
var _gizmos: Array[EditorNode3DGizmoPlugin] = [
	RoadGizmos.new(_ends), WayPointGizmos.new(_ends), JunctionGizmos.new(), WheelGizmos.new()
]
var _inspectors: Array[EditorInspectorPlugin] = [RoadInspector.new(), RouterInspector.new()]
var _exporter: LeaveOutOfGame = LeaveOutOfGame.new()
var _bar: HBoxContainer = HBoxContainer.new()
var _pen_button: Button
## The roads that are selected, or have a selected way point.
var _roads: Array[RoadGenerator] = []
var _is_holding: bool = false
## Where the selected road was when the mouse button went down.
var _pressed_at: Vector3 = Vector3.INF

@onready var _plugin: EditorPlugin = get_parent()


## These scripts use classes that only the editor has.
class LeaveOutOfGame:
	extends EditorExportPlugin

	func _get_name() -> String:
		return "BackroadsEditorTools"

	func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
		if path.begins_with("res://addons/backroads/editor/"):
			skip()


func _ready() -> void:
	_pen_button = _add_switch(
		"Add Way Points",
		"Click the ground to add a way point after the selected one. Esc stops.",
		&"CurveCreate"
	)
	var snap_button: Button = _add_switch(
		"Snap Ends", "Join a road's end to another road's when they come near.", &"Snap"
	)
	snap_button.button_pressed = true
	snap_button.toggled.connect(func(is_on: bool) -> void: _ends.is_snapping = is_on)
	_plugin.add_control_to_container(EditorPlugin.CONTAINER_SPATIAL_EDITOR_MENU, _bar)
	for gizmos: EditorNode3DGizmoPlugin in _gizmos:
		_plugin.add_node_3d_gizmo_plugin(gizmos)
	for inspector: EditorInspectorPlugin in _inspectors:
		_plugin.add_inspector_plugin(inspector)
	_plugin.add_export_plugin(_exporter)
	EditorInterface.get_selection().selection_changed.connect(_follow_selection)
	_follow_selection()


func _exit_tree() -> void:
	_plugin.remove_export_plugin(_exporter)
	for inspector: EditorInspectorPlugin in _inspectors:
		_plugin.remove_inspector_plugin(inspector)
	for gizmos: EditorNode3DGizmoPlugin in _gizmos:
		_plugin.remove_node_3d_gizmo_plugin(gizmos)
	_plugin.remove_control_from_container(EditorPlugin.CONTAINER_SPATIAL_EDITOR_MENU, _bar)
	_bar.queue_free()


## Watching the mouse covers every kind of drag: our handles, Godot's, and inspector sliders.
func _input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask & MOUSE_BUTTON_MASK_LEFT:
		_hold_colliders(true)


## The button may come up over another window, which would get the event.
func _process(_delta_s: float) -> void:
	if not Input.is_mouse_button_pressed(MOUSE_BUTTON_LEFT):
		_hold_colliders(false)
	if _roads.size() == 1 and is_instance_valid(_roads[0]):
		_pen_button.disabled = not RoadEdit.is_swept(_roads[0])


## Sees each event of a 3D viewport before Godot does. Returns whether it is used up.
func take_viewport_input(camera: Camera3D, event: InputEvent) -> bool:
	if _roads.size() != 1 or not is_instance_valid(_roads[0]) or not _roads[0].is_inside_tree():
		return false
	var road: RoadGenerator = _roads[0]
	var click: InputEventMouseButton = event as InputEventMouseButton
	var is_left: bool = click != null and click.button_index == MOUSE_BUTTON_LEFT
	if _pen_button.button_pressed and RoadEdit.is_swept(road):
		if event.is_action_pressed(&"ui_cancel"):
			_pen_button.button_pressed = false
			return true
		# With Alt, the left button moves the view in some navigation schemes.
		if is_left and not click.alt_pressed:
			if click.pressed:
				_pen.add(road, camera, click.position)
			return true
	if is_left:
		# Godot's undo step records where the road is when it sees the release.
		_snap_moved_road(camera)
		_pressed_at = road.global_position if click.pressed else Vector3.INF
	elif event is InputEventMouseMotion and _pressed_at.is_finite():
		if event.button_mask & MOUSE_BUTTON_MASK_LEFT:
			_snap_moved_road.call_deferred(camera)
		else:
			_pressed_at = Vector3.INF
	return false


func _snap_moved_road(camera: Camera3D) -> void:
	var selected: Array[Node] = EditorInterface.get_selection().get_selected_nodes()
	if not _pressed_at.is_finite() or selected.size() != 1 or selected[0] is not RoadGenerator:
		return
	var road: RoadGenerator = selected[0]
	if not road.global_position.is_equal_approx(_pressed_at):
		_ends.snap_road(road, camera)


func _follow_selection() -> void:
	_hold_colliders(false)
	_pressed_at = Vector3.INF
	_roads.clear()
	for node: Node in EditorInterface.get_selection().get_selected_nodes():
		var road: RoadGenerator = RoadEdit.road_of(node)
		if road != null and road not in _roads:
			_roads.append(road)
	_bar.visible = _roads.size() == 1
	if not _bar.visible:
		_pen_button.button_pressed = false


func _hold_colliders(is_held: bool) -> void:
	if is_held == _is_holding:
		return
	_is_holding = is_held
	for index: int in _roads.size():
		if is_instance_valid(_roads[index]):
			_roads[index].hold_collision = is_held
			_roads[index].update_gizmos()


func _add_switch(title: String, help: String, icon: StringName) -> Button:
	var button: Button = Button.new()
	button.text = title
	button.tooltip_text = help
	button.icon = EditorInterface.get_editor_theme().get_icon(icon, &"EditorIcons")
	button.theme_type_variation = &"FlatButton"
	button.toggle_mode = true
	button.focus_mode = Control.FOCUS_NONE
	_bar.add_child(button)
	return button
