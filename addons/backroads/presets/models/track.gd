@tool
extends Node3D
## Draws a track: a loop of links that follows its road wheels up and down, and runs at their speed.
##
## Make it an unturned child of the vehicle, on the track's centre line. Its first and last children
## are the raised wheels at the front and the back, which it spins.

const LINK_THICKNESS_M: float = 0.05
## The share of its pitch that a link fills. The gaps are what shows that the track moves.
const LINK_FILL: float = 0.72
const END_STEPS: int = 6
## The track leaves each end wheel this far round from its top.
const END_WRAP_RAD: float = 0.82 * PI

## The wheels that stand on it, front to back. Their radius includes the links.
@export_custom(PROPERTY_HINT_TYPE_STRING, "24/34:RaycastVehicleWheel") var road_wheels := []
## From the hub of an end wheel to the middle of a link.
@export_range(0.05, 2.0, 0.005, "suffix:m") var end_radius_m: float = 0.265
## The number of links in the loop.
@export_range(8, 256) var link_count: int = 56:
	set(value):
		link_count = clampi(value, 8, 256)

var _links: MultiMeshInstance3D = MultiMeshInstance3D.new()
var _link_poses: Array[Transform3D] = []
var _path_m: PackedVector3Array = PackedVector3Array()
## How far the links have run, in links.
var _phase: float = 0.0


func _init() -> void:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = Color(0.24, 0.23, 0.22)
	material.roughness = 0.7
	var link: BoxMesh = BoxMesh.new()
	link.material = material
	_links.multimesh = MultiMesh.new()
	_links.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	_links.multimesh.mesh = link
	# The links are posed in every frame, as the wheels are.
	physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	add_child(_links, false, Node.INTERNAL_MODE_BACK)


func _process(delta_s: float) -> void:
	var wheels: Array[RaycastVehicleWheel] = []
	wheels.assign(road_wheels.filter(is_instance_valid))
	if wheels.is_empty() or get_child_count() < 2 or not is_visible_in_tree():
		return
	var ends: Array[Node3D] = [get_child(0), get_child(-1)]
	var run_m: float = wheels[0].ground_speed * delta_s
	var path_m: PackedVector3Array = _loop_m(wheels, ends[0].position, ends[1].position)
	if run_m == 0.0 and path_m == _path_m and _link_poses.size() == link_count:
		return
	_path_m = path_m
	for end: Node3D in ends:
		end.rotation.x = wrapf(end.rotation.x - run_m / end_radius_m, -PI, PI)
	_lay_links(run_m, wheels[0].width)


## The pose of each link in this node's space, as last drawn. Its scale is the link's size.
func get_link_transforms() -> Array[Transform3D]:
	return _link_poses.duplicate()


## A closed line, in the direction that the links run when the vehicle drives forwards.
func _loop_m(
	wheels: Array[RaycastVehicleWheel], front_m: Vector3, back_m: Vector3
) -> PackedVector3Array:
	var path_m: PackedVector3Array = PackedVector3Array()
	var top_m: Vector3 = end_radius_m * Vector3.UP
	for step: int in END_STEPS + 1:
		path_m.append(front_m + top_m.rotated(Vector3.LEFT, END_WRAP_RAD * step / END_STEPS))
	for wheel: RaycastVehicleWheel in wheels:
		var hub_m: Vector3 = wheel.position - position
		var drop_m: Vector3 = (wheel.radius - LINK_THICKNESS_M / 2.0) * Vector3.DOWN
		if wheel == wheels[0]:
			path_m.append(hub_m + drop_m.rotated(Vector3.RIGHT, PI - END_WRAP_RAD))
		path_m.append(hub_m + drop_m)
		if wheel == wheels[-1]:
			path_m.append(hub_m + drop_m.rotated(Vector3.LEFT, PI - END_WRAP_RAD))
	for step: int in range(END_STEPS, -1, -1):
		path_m.append(back_m + top_m.rotated(Vector3.RIGHT, END_WRAP_RAD * step / END_STEPS))
	path_m.append(path_m[0])
	return path_m


func _lay_links(run_m: float, width_m: float) -> void:
	var distances_m: PackedFloat64Array = PackedFloat64Array([0.0])
	for index: int in range(1, _path_m.size()):
		distances_m.append(distances_m[-1] + _path_m[index].distance_to(_path_m[index - 1]))
	var pitch_m: float = distances_m[-1] / link_count
	_phase = fposmod(_phase + run_m / pitch_m, link_count)
	if _link_poses.size() != link_count:
		_link_poses.resize(link_count)
		_links.multimesh.instance_count = link_count
	var pin_m: Vector3 = _point_m(distances_m, _phase * pitch_m)
	for link: int in link_count:
		var next_pin_m: Vector3 = _point_m(distances_m, (_phase + link + 1) * pitch_m)
		var span_m: Vector3 = next_pin_m - pin_m
		var thickness_m: Vector3 = LINK_THICKNESS_M * span_m.cross(Vector3.RIGHT).normalized()
		_link_poses[link] = Transform3D(
			width_m * Vector3.RIGHT, thickness_m, LINK_FILL * span_m, pin_m + span_m / 2.0
		)
		_links.multimesh.set_instance_transform(link, _link_poses[link])
		pin_m = next_pin_m


func _point_m(distances_m: PackedFloat64Array, along_m: float) -> Vector3:
	along_m = fposmod(along_m, distances_m[-1])
	var after: int = mini(distances_m.bsearch(along_m, false), distances_m.size() - 1)
	var share: float = inverse_lerp(distances_m[after - 1], distances_m[after], along_m)
	return _path_m[after - 1].lerp(_path_m[after], share)
