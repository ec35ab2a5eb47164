extends HFlowContainer
## A button and a function key for each of the demo's scenes. The key or gamepad button that opens
## the drive's menu leads back to the drive.

const SCENES: Dictionary[String, String] = {
	"Drive": "res://main.tscn",
	"Proving ground": "res://proving_ground/proving_ground.tscn",
	"Engine bench": "res://engine_bench/engine_bench.tscn",
	"Fire surfer": "res://fire_surfer/fire_surfer.tscn",
	"Stunt park": "res://stunt_park/stunt_park.tscn",
}


func _ready() -> void:
	for title: String in SCENES:
		var key: InputEventKey = InputEventKey.new()
		key.keycode = (KEY_F1 + get_child_count()) as Key
		var button: Button = Button.new()
		button.text = "%s  %s" % [key.as_text(), title]
		button.shortcut = Shortcut.new()
		button.shortcut.events = [key]
		if get_child_count() == 0:
			button.shortcut.events += InputMap.action_get_events(&"drive_menu")
		# With the focus it would take Space, which is the handbrake.
		button.focus_mode = Control.FOCUS_NONE
		button.add_theme_font_size_override(&"font_size", 13)
		button.disabled = owner.scene_file_path == SCENES[title]
		button.pressed.connect(get_tree().change_scene_to_file.bind(SCENES[title]))
		add_child(button)
