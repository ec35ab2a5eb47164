extends Node
## The endless drive. It joins the parts of the scene, and takes the player from place to place.

## The world is whole and the drive goes on, at the start and after each jump.
signal arrived

const Atmosphere := preload("../country/sky/atmosphere.gd")
const Coachwork := preload("coachwork.gd")
const Curtain := preload("../hud/curtain.gd")
const Obstacles := preload("../country/obstacles.gd")
const Player := preload("player.gd")
const Roadside := preload("../country/roadside.gd")
const Scenery := preload("../country/scenery.gd")
const Streak := preload("streak.gd")
const Views := preload("views.gd")

const START_M: float = 2650.0
const FAR_AWAY_M: float = 4_900_000.0
const ROLLING_START_M_S: float = 18.0
const LEAST_TRAFFIC_RADIUS_M: float = 500.0
## Two lanes run each way from the player, and a car needs 70 m of one.
const TRAFFIC_RADIUS_M_PER_CAR: float = 70.0 / 4.0
const LOADING_BUDGET_MS: float = 25.0
## The traffic's cars, by their titles in Player.CARS, and their colours.
const LIVERIES: Dictionary[String, PackedColorArray] = {
	"Hatchback":
	[Color("e8b422"), Color("2f6fb3"), Color("e9e6dc"), Color("8fb8a0"), Color("b3402c")],
	"Off-roader": [Color("4d6644"), Color("c9b489"), Color("33404f")],
	"Sports car": [Color("17454f"), Color("e07a1f")],
	"Rally car": [Color("dfe3e8")],
	"6×6 truck": [Color("2b5d8c"), Color("c8551f")],
}

## The cars on the road besides the player's.
@export_range(0, 100) var traffic_count: int = 14:
	set(value):
		traffic_count = value
		if is_node_ready():
			_fit_traffic()

var is_loading: bool = false

@onready var player: Player = $Player
@onready var views: Views = $Views
@onready var atmosphere: Atmosphere = $Atmosphere
@onready var endless: RoadGeneratorEndless = $Road/Endless
@onready var _terrain: QuadTreeTerrain = $Terrain
@onready var _traffic: RaycastVehicleTraffic = $Traffic
@onready var _scenery: Scenery = $Scenery
@onready var _roadside: Roadside = $Roadside
@onready var _obstacles: Obstacles = $Obstacles
@onready var _streak: Streak = $Streak
@onready var _curtain: Curtain = $Curtain
@onready var _driving_budget_ms: float = _scenery.frame_budget_ms


func _ready() -> void:
	var coachwork: Coachwork = Coachwork.new()
	var scenes: Array[PackedScene] = []
	for title: String in LIVERIES:
		var preset: PackedScene = load(Player.CARS[title])
		for color: Color in LIVERIES[title]:
			scenes.append(coachwork.repaint(preset, color))
	_traffic.vehicle_scenes = scenes
	_fit_traffic()
	player.car_changed.connect(_follow)
	player.car_index = 0
	travel_to(START_M)


func _exit_tree() -> void:
	get_viewport().disable_3d = false


func _process(_delta_s: float) -> void:
	if not is_loading:
		return
	_curtain.progress = 0.5 * (_terrain.get_load_progress() + _scenery.get_progress())
	var is_built: bool = endless.is_settled() and _terrain.get_load_progress() == 1.0
	if is_built and _scenery.is_planted() and _roadside.is_complete():
		_set_loading(false)
		player.car.teleport(player.car.global_transform, ROLLING_START_M_S)
		arrived.emit()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"drive_time"):
		set_time_index(atmosphere.time_index + 1)


## Puts the car on the road this far from the world's middle, behind the curtain.
func travel_to(distance_m: float) -> void:
	_set_loading(true)
	endless.jump_to(distance_m)


func is_far_away() -> bool:
	return endless.get_distance() > 0.5 * FAR_AWAY_M


func set_time_index(index: int) -> void:
	atmosphere.time_index = index
	player.are_headlights_on = atmosphere.times[atmosphere.time_index].needs_headlights


func _fit_traffic() -> void:
	_traffic.count = traffic_count
	_traffic.radius = maxf(LEAST_TRAFFIC_RADIUS_M, TRAFFIC_RADIUS_M_PER_CAR * traffic_count)


func _set_loading(value: bool) -> void:
	is_loading = value
	player.is_held = is_loading
	_curtain.is_closed = is_loading
	_streak.set_physics_process(not is_loading)
	_scenery.frame_budget_ms = LOADING_BUDGET_MS if is_loading else _driving_budget_ms
	get_viewport().disable_3d = is_loading


func _follow(car: RaycastVehicle) -> void:
	$FloatingOrigin.target = car
	$SkidMarks.vehicle = car
	$TyreEffects.vehicle = car
	$Hud/Dashboard.vehicle = car
	endless.target = car
	_traffic.target = car
	_obstacles.body = car
	_streak.follow(car)
	views.follow(car)
