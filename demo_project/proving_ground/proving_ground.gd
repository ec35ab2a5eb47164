extends Node3D
## Puts the chosen car at the chosen place, and hands it the controls, the camera and the gauges.

const Picker := preload("picker.gd")
const Dashboard := preload("../hud/dashboard.gd")

const CARS: Dictionary[String, PackedScene] = {
	"Sports car": preload("res://addons/backroads/presets/sports_car.tscn"),
	"Hatchback": preload("res://addons/backroads/presets/hatchback.tscn"),
	"Rally car": preload("res://addons/backroads/presets/rally_car.tscn"),
	"Drift car": preload("res://addons/backroads/presets/drift_car.tscn"),
	"Off-roader": preload("res://addons/backroads/presets/off_roader.tscn"),
	"6×6 truck": preload("res://addons/backroads/presets/truck.tscn"),
	"Carrier": preload("res://addons/backroads/presets/tracked_carrier.tscn"),
}
## A car that falls this far has left the edge of the field.
const LOST_BELOW_M: float = -20.0

var car: RaycastVehicle

var _cone_homes: Dictionary[RigidBody3D, Transform3D] = {}

@onready var _places: Node3D = $Grounds/Places
@onready var _camera: RaycastVehicleCamera = $Camera
@onready var _marks: SkidMarkRibbon = $SkidMarks
@onready var _effects: RaycastVehicleTyreEffects = $TyreEffects
@onready var _car_picker: Picker = %Cars
@onready var _place_picker: Picker = %Places
@onready var _telemetry_switch: Button = %Telemetry
@onready var _forces_switch: Button = %Forces
@onready var _overlay: RaycastVehicleOverlay = %Overlay
@onready var _dashboard: Dashboard = %Dashboard


func _ready() -> void:
	for title: String in CARS:
		_car_picker.add_choice(title)
	for place: Node in _places.get_children():
		_place_picker.add_choice(place.name)
	for cone: RigidBody3D in _places.find_children("Cone*", "RigidBody3D"):
		_cone_homes[cone] = cone.transform
	_car_picker.picked.connect(_change_car)
	_place_picker.picked.connect(_go_to_start.unbind(1))
	_telemetry_switch.toggled.connect(_overlay.set_visible)
	_forces_switch.toggled.connect(func(is_on: bool) -> void: car.debug_draw = is_on)
	_change_car(0)


func _physics_process(_delta_s: float) -> void:
	if car.position.y < LOST_BELOW_M:
		_go_to_start()


func _unhandled_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	if event is InputEventKey:
		_on_key(event.physical_keycode, -1 if event.shift_pressed else 1)
	elif event is InputEventJoypadButton:
		_on_gamepad_button(event.button_index)


func _on_key(key: Key, step: int) -> void:
	match key:
		KEY_C:
			_car_picker.pick(_car_picker.index + step)
		KEY_G:
			_place_picker.pick(_place_picker.index + step)
		KEY_BACKSPACE:
			_go_to_start()
		KEY_T:
			_flip(_telemetry_switch)
		KEY_F:
			_flip(_forces_switch)
		_ when key >= KEY_1 and key < KEY_1 + CARS.size():
			_car_picker.pick(key - KEY_1)


func _on_gamepad_button(button: JoyButton) -> void:
	match button:
		JOY_BUTTON_DPAD_LEFT:
			_car_picker.pick(_car_picker.index - 1)
		JOY_BUTTON_DPAD_RIGHT:
			_car_picker.pick(_car_picker.index + 1)
		JOY_BUTTON_DPAD_UP:
			_place_picker.pick(_place_picker.index - 1)
		JOY_BUTTON_DPAD_DOWN:
			_place_picker.pick(_place_picker.index + 1)
		JOY_BUTTON_X:
			_flip(_telemetry_switch)
		JOY_BUTTON_RIGHT_STICK:
			_flip(_forces_switch)


func _flip(switch: Button) -> void:
	switch.button_pressed = not switch.button_pressed


func _change_car(index: int) -> void:
	if car != null:
		remove_child(car)
		car.queue_free()
	car = CARS.values()[index].instantiate()
	car.debug_draw = _forces_switch.button_pressed
	car.add_child(RaycastVehicleInput.new())
	add_child(car)
	_camera.vehicle = car
	_marks.vehicle = car
	_effects.vehicle = car
	_overlay.vehicle = car
	_dashboard.vehicle = car
	_go_to_start()


func _go_to_start() -> void:
	var start: Marker3D = _places.get_child(_place_picker.index).get_node("Start")
	car.teleport(start.global_transform)
	_camera.snap()
	for cone: RigidBody3D in _cone_homes:
		if cone.position.distance_to(_cone_homes[cone].origin) > 0.02:
			cone.transform = _cone_homes[cone]
			cone.force_update_transform()
			cone.linear_velocity = Vector3.ZERO
			cone.angular_velocity = Vector3.ZERO
			cone.reset_physics_interpolation()
