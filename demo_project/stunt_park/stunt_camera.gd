extends Camera3D
## A chase camera that turns over with the car. RaycastVehicleCamera keeps the horizon level, which
## would put it outside the loop.

const EYE_M: Vector3 = Vector3(0.0, 2.5, 6.2)
const FOCUS_M: Vector3 = Vector3(0.0, 1.2, -2.0)
const LAG_S: float = 0.14
const AIRBORNE_LAG_S: float = 0.6

@export var vehicle: RaycastVehicle

var _posture: Basis


func _ready() -> void:
	snap()


func _physics_process(delta_s: float) -> void:
	var goal: Basis = vehicle.global_basis.orthonormalized()
	var lag_s: float = LAG_S
	# Off its wheels the car may tumble, or lie on its roof, so the camera comes upright.
	if vehicle.get_wheels().all(func(wheel: RaycastVehicleWheel) -> bool: return wheel.in_air):
		goal = Basis(Quaternion(_posture.y, Vector3.UP)) * _posture
		lag_s = AIRBORNE_LAG_S
	_posture = _posture.slerp(goal, 1.0 - exp(-delta_s / lag_s)).orthonormalized()
	_place()


## Cuts to its place behind the car.
func snap() -> void:
	_posture = vehicle.global_basis.orthonormalized()
	_place()
	reset_physics_interpolation()


func _place() -> void:
	var car_m: Vector3 = vehicle.global_position
	look_at_from_position(car_m + _posture * EYE_M, car_m + _posture * FOCUS_M, _posture.y)
