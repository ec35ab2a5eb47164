extends Node
## The game's goal: points for each metre that the player drives without a crash or leaving the
## road. Each close pass raises what a metre is worth. The best streak is saved.

signal passed_close
signal ended(reason: String, points: int)

const Player := preload("player.gd")

const SAVE_PATH: String = "user://drive.cfg"
const POINTS_PER_M: float = 0.1
const HIGHEST_MULTIPLIER: int = 9
const CLOSE_GAP_M: float = 0.9
const CLOSE_PASS_SPEED_M_S: float = 5.0
## A slower blow is a nudge.
const CRASH_SPEED_M_S: float = 2.0
const OFF_ROAD_GRACE_S: float = 1.0
const ROAD_SURFACES: Array[StringName] = [&"tarmac", &"gravel"]

@export var player: Player

## With the autopilot's share.
var driven_m: float = 0.0
var points: float = 0.0
var multiplier: int = 1
var best_points: int = 0

var _off_road_s: float = 0.0
## The cars that have come close since the last crash.
var _close_cars: Array[Node3D] = []
## A fast blow is signalled before the other car has come close.
var _hit_body: Node3D


func _ready() -> void:
	var file: ConfigFile = ConfigFile.new()
	file.load(SAVE_PATH)
	best_points = type_convert(file.get_value("streak", "best", 0), TYPE_INT)


func _exit_tree() -> void:
	_save()


func _physics_process(delta_s: float) -> void:
	var car: RaycastVehicle = player.car
	var step_m: float = absf(car.speed) * delta_s
	_off_road_s = 0.0 if car.get_wheels().any(_is_on_road) else _off_road_s + delta_s
	driven_m += step_m
	if _off_road_s > OFF_ROAD_GRACE_S:
		end("Off the road")
	elif not player.is_on_autopilot:
		points += step_m * POINTS_PER_M * multiplier
		best_points = maxi(best_points, floori(points))


## Gives a new car the senses that scoring needs.
func follow(car: RaycastVehicle) -> void:
	car.impact.connect(_on_impact)
	var body: MeshInstance3D = car.get_node("Body")
	var box: BoxShape3D = BoxShape3D.new()
	box.size = body.get_aabb().size + Vector3(2.0 * CLOSE_GAP_M, -0.6, 0.0)
	var shape: CollisionShape3D = CollisionShape3D.new()
	shape.shape = box
	shape.position = body.get_aabb().get_center()
	var surroundings: Area3D = Area3D.new()
	surroundings.monitorable = false
	surroundings.add_child(shape)
	surroundings.body_entered.connect(_on_body_near)
	surroundings.body_exited.connect(_on_body_gone)
	car.add_child(surroundings)
	_close_cars.clear()


func end(reason: String) -> void:
	if points >= 1.0:
		ended.emit(reason, floori(points))
		_save()
	points = 0.0
	multiplier = 1
	_close_cars.clear()


func _on_impact(speed_m_s: float, _position: Vector3, body: Node3D) -> void:
	if speed_m_s > CRASH_SPEED_M_S:
		_hit_body = body
		end("Crash")


func _on_body_near(body: Node3D) -> void:
	if body is RaycastVehicle and body not in [player.car, _hit_body]:
		_close_cars.append(body)


func _on_body_gone(body: Node3D) -> void:
	if body == _hit_body:
		_hit_body = null
	if body not in _close_cars:
		return
	_close_cars.erase(body)
	var other: RaycastVehicle = body
	var passing_m_s: float = other.linear_velocity.distance_to(player.car.linear_velocity)
	if minf(passing_m_s, player.car.speed) > CLOSE_PASS_SPEED_M_S and not player.is_on_autopilot:
		multiplier = mini(multiplier + 1, HIGHEST_MULTIPLIER)
		passed_close.emit()


func _is_on_road(wheel: RaycastVehicleWheel) -> bool:
	return not wheel.in_air and wheel.surface_name in ROAD_SURFACES


func _save() -> void:
	var file: ConfigFile = ConfigFile.new()
	file.set_value("streak", "best", best_points)
	file.save(SAVE_PATH)
