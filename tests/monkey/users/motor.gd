@tool
extends RaycastVehicleMotor


func _get_torque(_rpm: float, throttle: float, _delta: float) -> float:
	preload("callbacks.gd").tell(&"torque_asked")
	return 200.0 * throttle
