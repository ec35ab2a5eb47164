extends Node
## Copies the four inputs from one vehicle to another.

var from: RaycastVehicle
var to: RaycastVehicle


func _physics_process(_delta: float) -> void:
	for input: String in ["throttle", "brake", "handbrake", "steering"]:
		to.set(input, from.get(input))
