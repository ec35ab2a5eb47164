extends CanvasLayer
## The drive's menu. The game is paused while it is open.

const Choice := preload("choice.gd")
const Drive := preload("../drive/drive.gd")
const SceneMenu := preload("scene_menu.gd")

const TRAFFIC_COUNTS: Dictionary[String, int] = {
	"None": 0, "Light": 14, "Busy": 30, "Rush hour": 50
}

@export var drive: Drive
## Hidden while the menu is open.
@export var hud: CanvasLayer

@onready var _rows: VBoxContainer = %Rows


func _exit_tree() -> void:
	get_tree().paused = false


func _unhandled_input(event: InputEvent) -> void:
	if (
		visible
		and (event.is_action_pressed(&"drive_menu") or event.is_action_pressed(&"ui_cancel"))
	):
		# The gamepad's cancel button would go on to change the view.
		get_viewport().set_input_as_handled()
		close()
	elif event.is_action_pressed(&"drive_menu"):
		open()
	elif event is InputEventKey and event.is_pressed():
		var scene_index: int = (event as InputEventKey).keycode - KEY_F1
		if scene_index > 0 and scene_index < SceneMenu.SCENES.size():
			get_tree().change_scene_to_file(SceneMenu.SCENES.values()[scene_index])


func open() -> void:
	if drive.is_loading:
		return
	# Made anew, since keys change some of these settings too.
	for row: Node in _rows.get_children():
		row.free()
	var resume: Button = _add_action("Resume", Callable())
	_add_action("Back to the road", drive.player.return_to_road)
	if drive.is_far_away():
		_add_action("Jump back to the start", drive.travel_to.bind(Drive.START_M))
	else:
		_add_action("Jump to 4,900 km", drive.travel_to.bind(Drive.FAR_AWAY_M))
	_rows.add_child(HSeparator.new())
	_add_settings()
	_rows.add_child(HSeparator.new())
	for title: String in SceneMenu.SCENES.keys().slice(1):
		_add_action(title, get_tree().change_scene_to_file.bind(SceneMenu.SCENES[title]))
	var quit: Button = _add_action("Quit", get_tree().quit)
	quit.focus_neighbor_bottom = resume.get_path()
	resume.focus_neighbor_top = quit.get_path()
	_set_open(true)
	resume.grab_focus()


func close() -> void:
	_set_open(false)


func _set_open(is_open: bool) -> void:
	visible = is_open
	hud.visible = not is_open
	get_tree().paused = is_open


func _add_settings() -> void:
	var player: Drive.Player = drive.player
	var times: Array = drive.atmosphere.times.map(
		func(it: Resource) -> String: return it.resource_name
	)
	var counts: Array[int] = TRAFFIC_COUNTS.values()
	var traffic_index: int = mini(counts.bsearch(drive.traffic_count), counts.size() - 1)
	var set_traffic: Callable = func(index: int) -> void: drive.traffic_count = counts[index]
	_add_choice("Car", player.CARS.keys(), player.car_index, player.set_car_index)
	_add_choice("Engine", player.ENGINES.keys(), player.engine_index, player.set_engine_index)
	_add_choice(
		"Driver", ["You", "Autopilot"], int(player.is_on_autopilot), player.set_on_autopilot
	)
	_add_choice("View", drive.views.TITLES, drive.views.index, drive.views.set_index)
	_add_choice("Time", times, drive.atmosphere.time_index, drive.set_time_index)
	_add_choice("Traffic", TRAFFIC_COUNTS.keys(), traffic_index, set_traffic)


## A row that closes the menu, and then does something.
func _add_action(title: String, action: Callable) -> Button:
	var button: Button = Button.new()
	button.pressed.connect(close)
	if action.is_valid():
		button.pressed.connect(action)
	_add_row(title, button)
	return button


func _add_choice(title: String, options: PackedStringArray, index: int, choose: Callable) -> void:
	var choice: Choice = Choice.new()
	choice.options = options
	choice.index = index
	choice.chosen.connect(choose)
	_add_row(title, choice)


func _add_row(title: String, row: Button) -> void:
	row.text = title
	row.alignment = HORIZONTAL_ALIGNMENT_LEFT
	row.mouse_entered.connect(row.grab_focus)
	_rows.add_child(row)
