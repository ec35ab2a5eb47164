extends Node
## The player's car, its engine, and who drives it. Any of them can change on the move.

signal car_changed(car: RaycastVehicle)

const Coachwork := preload("coachwork.gd")
const Lamps := preload("lamps.gd")

const CARS: Dictionary[String, String] = {
	"Sports car": "res://addons/backroads/presets/sports_car.tscn",
	"Hatchback": "res://addons/backroads/presets/hatchback.tscn",
	"Rally car": "res://addons/backroads/presets/rally_car.tscn",
	"Drift car": "res://addons/backroads/presets/drift_car.tscn",
	"Off-roader": "res://addons/backroads/presets/off_roader.tscn",
	"6×6 truck": "res://addons/backroads/presets/truck.tscn",
	"Carrier": "res://addons/backroads/presets/tracked_carrier.tscn",
}
const ENGINES: Dictionary[String, String] = {
	"The car's own": "",
	"500 single": "res://addons/backroads/engines/single.mr",
	"2.0 flat four": "res://addons/backroads/engines/flat_four.mr",
	"2.0 inline four": "res://addons/backroads/engines/inline_four.mr",
	"3.2 inline six": "res://addons/backroads/engines/inline_six.mr",
	"6.2 V8": "res://addons/backroads/engines/v8_cross_plane.mr",
	"6.5 V12": "res://addons/backroads/engines/v12.mr",
}
const AUTOPILOT_SPEED_M_S: float = 28.0
## A car further under the water than this is put back on the road.
const WADING_DEPTH_M: float = 1.2

@export var road: RoadGenerator
## What the car hits: the ground, the road, other cars and obstacles.
@export_flags_3d_physics var collision_mask: int = 3

var car: RaycastVehicle
var car_index: int = 0:
	set = set_car_index
var engine_index: int = 0:
	set = set_engine_index
var is_on_autopilot: bool = true:
	set = set_on_autopilot
## Holds the car still, as while the world loads round it.
var is_held: bool = false:
	set(value):
		is_held = value
		car.puppet = value
		set_on_autopilot(is_on_autopilot)
var are_headlights_on: bool = false:
	set(value):
		are_headlights_on = value
		_lamps.are_headlights_on = value

var _coachwork: Coachwork = Coachwork.new()
var _own_engine: EngineSimDefinition
var _input: RaycastVehicleInput
var _driver: RaycastVehicleDriver
var _lamps: Lamps


func _physics_process(_delta_s: float) -> void:
	var depth_m: float = road.terrain.settings.sea_level - car.global_position.y
	if Input.is_action_just_pressed(&"drive_return") or depth_m > WADING_DEPTH_M:
		return_to_road()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"drive_autopilot"):
		is_on_autopilot = not is_on_autopilot
	elif event.is_action_pressed(&"drive_take_over"):
		is_on_autopilot = false


## The new car carries on where the old one was, at its speed.
func set_car_index(index: int) -> void:
	car_index = index
	var old: RaycastVehicle = car
	car = _coachwork.build(load(CARS.values()[index]))
	car.name = "Car"
	car.collision_mask = collision_mask
	_own_engine = car.engine.definition
	_input = RaycastVehicleInput.new()
	_driver = RaycastVehicleDriver.new()
	_driver.road = road
	_driver.max_speed = AUTOPILOT_SPEED_M_S
	_lamps = Lamps.new()
	_lamps.are_headlights_on = are_headlights_on
	for part: Node in [_input, _driver, _lamps]:
		car.add_child(part)
	set_engine_index(engine_index)
	if old == null:
		add_child(car)
	else:
		var pose: Transform3D = old.global_transform
		remove_child(old)
		add_child(car)
		var lift_m: float = car.get_ride_height() - old.get_ride_height()
		car.teleport(pose.translated_local(lift_m * Vector3.UP), old.speed)
		old.queue_free()
	set_on_autopilot(is_on_autopilot)
	car_changed.emit(car)


func set_engine_index(index: int) -> void:
	engine_index = index
	var path: String = ENGINES.values()[index]
	car.engine.definition = load(path) if path else _own_engine


func set_on_autopilot(is_on: bool) -> void:
	is_on_autopilot = is_on
	_input.enabled = not is_on
	_driver.enabled = is_on and not is_held
	# It carries on the way that the car faces.
	var lane: Transform3D = road.get_global_pose_at(road.get_nearest_distance(car.global_position))
	_driver.reverse = lane.basis.z.dot(-car.global_basis.z) < 0.0


func return_to_road() -> void:
	road.place_vehicle(car)
