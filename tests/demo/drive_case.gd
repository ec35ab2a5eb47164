extends TestCase
## Starts the demo's drive, and works its controls.

## Kept loaded, so that their models are built once in a suite.
const PRESETS := [
	preload("res://addons/backroads/presets/hatchback.tscn"),
	preload("res://addons/backroads/presets/off_roader.tscn"),
	preload("res://addons/backroads/presets/rally_car.tscn"),
	preload("res://addons/backroads/presets/sports_car.tscn"),
	preload("res://addons/backroads/presets/truck.tscn"),
]

var demo: Node
var terrain: QuadTreeTerrain
var road: RoadGenerator
var origin: FloatingOrigin
var traffic: RaycastVehicleTraffic
var marks: SkidMarkRibbon
var streak: Node
var car: RaycastVehicle:
	get:
		return demo.player.car


## Returns as the curtain lifts. With no [param traffic_count] it has the usual traffic.
func start(traffic_count := -1) -> void:
	get_tree().physics_interpolation = true
	get_tree().root.size = Vector2i(1280, 720)
	demo = load(ProjectSettings.get_setting("application/run/main_scene")).instantiate()
	if traffic_count >= 0:
		demo.traffic_count = traffic_count
	terrain = demo.get_node("Terrain")
	road = demo.get_node("Road")
	origin = demo.get_node("FloatingOrigin")
	traffic = demo.get_node("Traffic")
	marks = demo.get_node("SkidMarks")
	streak = demo.get_node("Streak")
	# Ground that nobody sees would take most of the time.
	demo.get_node("Views/Chase").far = 400.0
	demo.get_node("Road/Endless").lay_distance = 1000.0
	add_child(demo)
	# Each kind of engine is baked once, which takes seconds, so few tests have every kind.
	if traffic_count >= 0:
		traffic.vehicle_scenes = traffic.vehicle_scenes.slice(0, 1)
	assert_true(demo.get_node("Curtain").visible, "the curtain hides the first frame")
	await demo.arrived


## Leaves the car's controls to the test.
func take_the_controls() -> void:
	demo.player.is_on_autopilot = false
	car.find_children("*", "RaycastVehicleInput", false, false)[0].enabled = false


func tap_key(code: Key) -> void:
	var key := InputEventKey.new()
	key.keycode = code
	key.physical_keycode = code
	await _tap(key)


func tap_button(index: JoyButton) -> void:
	var button := InputEventJoypadButton.new()
	button.button_index = index
	await _tap(button)


func click(at: Vector2) -> void:
	# As real input does. Godot Physics logs an error if a pause ends within a tick.
	await get_tree().process_frame
	var button := InputEventMouseButton.new()
	button.button_index = MOUSE_BUTTON_LEFT
	button.position = at
	var motion := InputEventMouseMotion.new()
	motion.position = at
	get_viewport().push_input(motion, true)
	for is_pressed in [true, false]:
		button.pressed = is_pressed
		get_viewport().push_input(button.duplicate(), true)
	await simulate_ticks(2)


func assert_on_the_road(what: String) -> void:
	var from_middle_m := road.get_nearest_point(car.global_position).distance_to(
		car.global_position
	)
	assert_less(from_middle_m, road.width / 2.0, what + ": its distance from the centre line")
	assert_greater(car.global_basis.y.y, 0.9, what + ": how upright it is")


func _tap(event: InputEvent) -> void:
	for is_pressed in [true, false]:
		event.pressed = is_pressed
		Input.parse_input_event(event.duplicate())
		await simulate_ticks(2)
