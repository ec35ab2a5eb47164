@tool
extends RaycastVehicle


func _init() -> void:
	preload("callbacks.gd").tell(&"traffic_car_made")
