@tool
extends TestCase
## Works the real editor as a user does: with the mouse, the keys and its buttons.

var level: Node3D
var camera := EditorInterface.get_editor_viewport_3d().get_camera_3d()

var _pointer_px := Vector2.ZERO
var _buttons := 0


func _exit_tree() -> void:
	var path := EditorInterface.get_edited_scene_root().scene_file_path
	EditorInterface.close_scene()
	DirAccess.remove_absolute(path)


## Opens a new, empty scene.
func open_level() -> void:
	# Software rendering is slow, and nothing here needs a picture.
	RenderingServer.render_loop_enabled = false
	var root := Node3D.new()
	root.name = "Level"
	var empty := PackedScene.new()
	empty.pack(root)
	root.free()
	var path := "res://level_%d.tscn" % get_instance_id()
	ResourceSaver.save(empty, path)
	EditorInterface.open_scene_from_path(path)
	EditorInterface.set_main_screen_editor("3D")
	await frames(4)
	level = EditorInterface.get_edited_scene_root()


func add(node: Node3D, properties := {}, parent: Node = level) -> Node3D:
	for property: String in properties:
		node.set(property, properties[property])
	parent.add_child(node, true)
	node.owner = level
	return node


## A road 20 m long and 6 m wide.
func add_road(properties := {}) -> RoadGenerator:
	var size := {"length": 20.0, "width": 6.0, "end_width": 6.0}
	return add(RoadGenerator.new(), size.merged(properties, true))


func select(node: Node) -> void:
	EditorInterface.get_selection().clear()
	if node != null:
		EditorInterface.get_selection().add_node(node)
	await frames(4)


func selected() -> Array[Node]:
	return EditorInterface.get_selection().get_selected_nodes()


## Looks at a place from the editor's usual angle, by its own focus key and wheel.
func look_at_place(place: Vector3, distance_m: float) -> void:
	var settings := EditorInterface.get_editor_settings()
	for motion in ["orbit", "translation", "zoom"]:
		settings.set_setting("editors/3d/navigation_feel/%s_inertia" % motion, 0.0)
	var marker := add(Node3D.new(), {"position": place})
	await select(marker)
	await move_to(_view().get_global_rect().get_center())
	await press_key(KEY_F)
	for notch in 100:
		var error := log(camera.global_position.distance_to(place) / distance_m)
		if absf(error) < 0.1:
			break
		for is_pressed in [true, false]:
			_send_button(
				MOUSE_BUTTON_WHEEL_UP if error > 0.0 else MOUSE_BUTTON_WHEEL_DOWN, is_pressed
			)
		await frames(1)
	await select(null)
	marker.free()


func on_screen(place: Vector3) -> Vector2:
	var point_px := _view().global_position + camera.unproject_position(place)
	assert_true(_view().get_global_rect().has_point(point_px), "%s is in view" % place)
	return point_px


func move_to(point_px: Vector2) -> void:
	var motion := InputEventMouseMotion.new()
	motion.position = point_px
	motion.global_position = point_px
	motion.relative = point_px - _pointer_px
	motion.button_mask = _buttons
	_pointer_px = point_px
	Input.parse_input_event(motion)
	await frames(2)


func set_button(is_pressed: bool, button := MOUSE_BUTTON_LEFT) -> void:
	_buttons = 1 << (button - 1) if is_pressed else 0
	_send_button(button, is_pressed)
	await frames(3)


func click(place: Vector3) -> void:
	await _click_at(on_screen(place))


## Leaves the button down.
func pull(from: Vector3, to: Vector3) -> void:
	await move_to(on_screen(from))
	await set_button(true)
	for step in 4:
		await move_to(on_screen(from.lerp(to, (step + 1) / 4.0)))


func drag(from: Vector3, to: Vector3) -> void:
	await pull(from, to)
	await set_button(false)


func click_button(title: String) -> void:
	var button := find_button(title)
	if assert_true(button != null, 'the button "%s" shows' % title):
		await _click_at(button.get_global_rect().get_center())


func find_button(title: String) -> Button:
	for button: Button in EditorInterface.get_base_control().find_children(
		"*", "Button", true, false
	):
		if button.text == title and button.is_visible_in_tree():
			return button
	return null


func press_key(keycode: Key, with_ctrl := false, with_shift := false) -> void:
	for is_pressed in [true, false]:
		var key := InputEventKey.new()
		key.keycode = keycode
		key.physical_keycode = keycode
		key.ctrl_pressed = with_ctrl
		key.shift_pressed = with_shift
		key.pressed = is_pressed
		Input.parse_input_event(key)
		await frames(2)


func undo() -> void:
	await press_key(KEY_Z, true)


func redo() -> void:
	await press_key(KEY_Z, true, true)


func step_count() -> int:
	var manager := EditorInterface.get_editor_undo_redo()
	return manager.get_history_undo_redo(manager.get_object_history_id(level)).get_history_count()


## The nodes that the scene would save, and their properties.
func saved() -> String:
	var scene := PackedScene.new()
	scene.pack(level)
	var state := scene.get_state()
	var text := ""
	for node in state.get_node_count():
		text += "\n%s" % state.get_node_path(node)
		var live := level.get_node(state.get_node_path(node))
		for property in live.get_property_list():
			var value: Variant = live.get(property.name)
			# Godot works the rest of a pose out from the transform, with rounding.
			var is_derived: bool = property.name in ["rotation", "quaternion", "basis", "scale"]
			var is_listed: bool = (
				property.usage & PROPERTY_USAGE_DEFAULT and "/" not in property.name
			)
			if is_listed and not is_derived:
				text += " %s=%s" % [property.name, value]
	return text


## Runs an edit, which must be one step that undoes and redoes exactly.
func one_step(edit: Callable) -> void:
	var steps := step_count()
	var before := saved()
	await edit.call()
	var after := saved()
	assert_true(after != before, "the scene has changed")
	assert_equal(step_count() - steps, 1, "the number of undo steps")
	await undo()
	assert_equal(saved(), before, "the scene after an undo")
	await redo()
	assert_equal(saved(), after, "the scene after a redo")


func frames(count: int) -> void:
	for frame in count:
		await get_tree().process_frame


func _view() -> Control:
	return camera.get_viewport().get_parent()


func _click_at(point_px: Vector2) -> void:
	await move_to(point_px)
	await set_button(true)
	await set_button(false)


func _send_button(button: MouseButton, is_pressed: bool) -> void:
	var event := InputEventMouseButton.new()
	event.position = _pointer_px
	event.global_position = _pointer_px
	event.button_index = button
	event.button_mask = _buttons
	event.pressed = is_pressed
	Input.parse_input_event(event)
