extends Button
## A row of the menu that steps through options: with left and right, with accept, or with a click
## on either arrow.

signal chosen(index: int)

const VALUE_WIDTH_PX: float = 190.0
const FONT_SIZE_PX: int = 17

var options: PackedStringArray = []
var index: int = 0:
	set(value):
		index = posmod(value, options.size())
		queue_redraw()


func _gui_input(event: InputEvent) -> void:
	var click: InputEventMouseButton = event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		var from_arrow_px: float = click.position.x - (size.x - VALUE_WIDTH_PX)
		_step(-1 if absf(from_arrow_px) < 0.25 * VALUE_WIDTH_PX else 1)
	elif event.is_action(&"ui_left") or event.is_action(&"ui_right"):
		accept_event()
		var step: int = -1 if event.is_action_pressed(&"ui_left") else 1
		# A held stick sends a stream of events.
		if (
			event.is_pressed()
			and Input.is_action_just_pressed(&"ui_left" if step < 0 else &"ui_right")
		):
			_step(step)
	elif event.is_action_pressed(&"ui_accept"):
		_step(1)


func _draw() -> void:
	var font: Font = get_theme_font(&"font")
	var color: Color = get_theme_color(&"font_focus_color" if has_focus() else &"font_color")
	var start: Vector2 = Vector2(size.x - VALUE_WIDTH_PX - 12.0, 0.5 * size.y + 0.36 * FONT_SIZE_PX)
	var parts: Dictionary[HorizontalAlignment, String] = {
		HORIZONTAL_ALIGNMENT_LEFT: "‹",
		HORIZONTAL_ALIGNMENT_CENTER: options[index],
		HORIZONTAL_ALIGNMENT_RIGHT: "›",
	}
	for side: HorizontalAlignment in parts:
		draw_string(font, start, parts[side], side, VALUE_WIDTH_PX, FONT_SIZE_PX, color)


func _step(by: int) -> void:
	accept_event()
	index += by
	chosen.emit(index)
