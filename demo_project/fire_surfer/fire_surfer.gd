extends Node3D
## Drives the car round a ring of lamps, and circles it with the camera.

const RADIUS_M: float = 45.0
const WEAVE_M: float = 4.0
const SPEED_M_S: float = 13.0
const LAMP_COUNT: int = 40

var _orbit_rad: float = 2.0

@onready var car: RaycastVehicle = %Car
@onready var camera: Camera3D = %Camera
@onready var chase_camera: RaycastVehicleCamera = %ChaseCamera
@onready var controls: RaycastVehicleInput = %Controls


func _ready() -> void:
	var lamp: Node3D = %Lamp
	for index: int in range(1, LAMP_COUNT):
		var copy: Node3D = lamp.duplicate()
		copy.transform = lamp.transform.rotated(Vector3.UP, TAU * index / LAMP_COUNT)
		add_child(copy)


func _physics_process(_dt_s: float) -> void:
	if controls.enabled:
		return
	var ahead_rad: float = atan2(-car.position.z, car.position.x) + 0.25
	var radius_m: float = RADIUS_M + WEAVE_M * sin(4.0 * ahead_rad)
	var goal_m: Vector3 = car.to_local(Vector3.RIGHT.rotated(Vector3.UP, ahead_rad) * radius_m)
	car.steering = clampf(2.0 * atan2(-goal_m.x, -goal_m.z), -1.0, 1.0)
	car.throttle = clampf(0.2 * (SPEED_M_S - car.linear_velocity.length()), 0.0, 0.5)


func _process(dt_s: float) -> void:
	_orbit_rad += 0.12 * dt_s
	var drawn: Transform3D = car.get_global_transform_interpolated()
	var heading: Basis = Basis(Vector3.UP, drawn.basis.get_euler().y)
	var focus_m: Vector3 = drawn.origin + heading * Vector3(0, 1.45, 0.6)
	var away_m: Vector3 = heading * Vector3(0, 0.3, 6.4).rotated(Vector3.UP, _orbit_rad)
	camera.look_at_from_position(focus_m + away_m, focus_m)


func _set_driving(is_driving: bool) -> void:
	controls.enabled = is_driving
	(chase_camera if is_driving else camera).make_current()
