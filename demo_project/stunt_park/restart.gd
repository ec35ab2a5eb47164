extends Marker3D
## Brings the car back here on Backspace, or on the gamepad's Back button.

const StuntCamera := preload("stunt_camera.gd")

@export var vehicle: RaycastVehicle
@export var camera: StuntCamera


func _unhandled_input(event: InputEvent) -> void:
	var is_key: bool = event is InputEventKey and event.physical_keycode == KEY_BACKSPACE
	var is_button: bool = event is InputEventJoypadButton and event.button_index == JOY_BUTTON_BACK
	if event.is_pressed() and (is_key or is_button):
		vehicle.teleport(global_transform)
		camera.snap()
