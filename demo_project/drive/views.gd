extends Node
## The camera's views: two from a chase camera, and two from a camera fixed to the car.

enum View { CHASE, HIGH, BONNET, WHEEL }

const TITLES: PackedStringArray = ["Chase", "High", "Bonnet", "Wheel"]
## The distance, the height and the height looked at.
const CHASES_M: Dictionary[View, Vector3] = {
	View.CHASE: Vector3(6.9, 2.35, 1.65), View.HIGH: Vector3(15.0, 7.5, 3.6)
}
## Places in the body's bounds, from 0 to 1 on each axis.
const MOUNTS: Dictionary[View, Vector3] = {
	View.BONNET: Vector3(0.5, 0.98, 0.27), View.WHEEL: Vector3(-0.22, 0.42, 0.68)
}

@export var chase: RaycastVehicleCamera

var index: int = View.CHASE:
	set = set_index

var _mounted: Camera3D
var _body_bounds: AABB


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"drive_view"):
		index = (index + 1) % View.size()


func follow(car: RaycastVehicle) -> void:
	var body: MeshInstance3D = car.get_node("Body")
	_body_bounds = body.get_aabb()
	chase.vehicle = car
	_mounted = Camera3D.new()
	_mounted.fov = 66.0
	_mounted.near = chase.near
	_mounted.far = chase.far
	car.add_child(_mounted)
	set_index(index)


func set_index(value: int) -> void:
	index = value
	if index in MOUNTS:
		_mounted.position = _body_bounds.position + _body_bounds.size * MOUNTS[index]
		_mounted.reset_physics_interpolation()
		_mounted.make_current()
	else:
		chase.distance = CHASES_M[index].x
		chase.height = CHASES_M[index].y
		chase.look_height = CHASES_M[index].z
		chase.snap()
		chase.make_current()
