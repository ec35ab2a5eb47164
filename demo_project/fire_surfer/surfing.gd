extends SkeletonModifier3D
## Poses the figure on a car's roof, left foot first. It leans into bends and its feet stay put.

const Figure := preload("figure.gd")
const STANCE_M: float = 0.36

var _time_s: float = 0.0
var _flutter_rad: float = 0.0
var _lean_rad: float = 0.0
var _wind: float = 0.0

@onready var car: RigidBody3D = owner.get_parent()


func _process(dt_s: float) -> void:
	var speed_m_s: float = car.linear_velocity.length()
	var lean_rad: float = clampf(-0.05 * speed_m_s * car.angular_velocity.y, -0.3, 0.3)
	_lean_rad = lerpf(_lean_rad, lean_rad, 1.0 - exp(-3.0 * dt_s))
	_wind = lerpf(_wind, minf(speed_m_s / 8.0, 1.0), 1.0 - exp(-2.0 * dt_s))
	_flutter_rad += (4.0 + 9.0 * _wind) * dt_s
	_time_s += dt_s


func _process_modification() -> void:
	# The figure makes its bones once it is ready.
	if not get_skeleton().is_node_ready():
		return
	var beat: float = sin(2.2 * _time_s)
	var hips_m: Vector3 = Vector3(0.08 * sin(1.1 * _time_s), 0.8 + 0.05 * beat, 0.6 * _lean_rad)
	var hips: Basis = Basis.from_euler(Vector3(0.15 + _lean_rad, 0.2, -0.08))
	get_skeleton().set_bone_pose(get_skeleton().find_bone("Hips"), Transform3D(hips, hips_m))
	_turn("Chest", Vector3(0.1 - 0.06 * beat, 0.25 + 0.2 * sin(1.1 * _time_s), -0.1))
	_turn("Head", Vector3(-0.2, 0.75, 0.0))
	for side: float in [1.0, -1.0]:
		# One wave runs from hand to hand.
		var wave_rad: float = 2.2 * _time_s + 0.9 * side
		var arm_rad: float = 0.15 - 0.25 * side + 0.45 * sin(wave_rad)
		_turn(Figure.limb("Arm", side), Vector3(0, 0.15, arm_rad * side))
		var elbow_rad: float = 0.2 + 0.4 * sin(wave_rad - 1.0)
		_turn(Figure.limb("Elbow", side), Vector3(0, -0.35, elbow_rad) * side)
		_turn(Figure.limb("Hand", side), Vector3(0, 0, 0.5 * sin(wave_rad - 2.0) * side))
		_plant_foot(side)
	for link: int in Figure.SCARF_LINKS:
		var ripple_rad: float = _flutter_rad - 0.85 * link
		var swing_rad: float = (0.1 + 0.035 * link) * (0.3 + 0.7 * _wind)
		var droop_rad: float = (1.0 - _wind) * minf(0.15 + 0.12 * link, 0.8) - 0.12 * _wind
		var twist_rad: float = 0.5 * sin(0.6 * ripple_rad)
		var yaw: Basis = Basis(Vector3.UP, swing_rad * cos(0.7 * ripple_rad) - 0.5)
		var pitch: Basis = Basis(Vector3.BACK, swing_rad * sin(ripple_rad) + droop_rad)
		_aim("Scarf%d" % link, yaw * pitch * Basis(Vector3.RIGHT, twist_rad))


## Two bones reach the foot's place, with the knee forward and out.
func _plant_foot(side: float) -> void:
	var thigh: String = Figure.limb("Thigh", side)
	var hip_m: Vector3 = get_skeleton().get_bone_global_pose(get_skeleton().find_bone(thigh)).origin
	var ankle_m: Vector3 = Vector3(STANCE_M * side, Figure.ANKLE_HEIGHT_M, -0.05)
	var reach_m: float = hip_m.distance_to(ankle_m)
	var down: Vector3 = hip_m.direction_to(ankle_m)
	var along_m: float = (reach_m ** 2 + Figure.THIGH_M ** 2 - Figure.SHIN_M ** 2) / (2.0 * reach_m)
	var out_m: float = sqrt(maxf(Figure.THIGH_M ** 2 - along_m ** 2, 0.0))
	var facing: Vector3 = Vector3(0.3 + 0.6 * side, 0, 1)
	var knee_m: Vector3 = hip_m + down * along_m + facing.slide(down).normalized() * out_m
	var hinge: Vector3 = facing.cross(down).normalized()
	var thigh_up: Vector3 = knee_m.direction_to(hip_m)
	var shin_up: Vector3 = ankle_m.direction_to(knee_m)
	_aim(thigh, Basis(hinge, thigh_up, hinge.cross(thigh_up)))
	_aim(Figure.limb("Shin", side), Basis(hinge, shin_up, hinge.cross(shin_up)))
	_aim(Figure.limb("Foot", side), Basis(Vector3.UP, atan2(facing.x, facing.z)))


## Turns a bone from its parent.
func _turn(title: String, angles_rad: Vector3) -> void:
	var bone: int = get_skeleton().find_bone(title)
	get_skeleton().set_bone_pose_rotation(bone, Quaternion.from_euler(angles_rad))


## Turns a bone from the skeleton's axes.
func _aim(title: String, turn: Basis) -> void:
	var bone: int = get_skeleton().find_bone(title)
	var place_m: Vector3 = get_skeleton().get_bone_global_pose(bone).origin
	get_skeleton().set_bone_global_pose(bone, Transform3D(turn, place_m))
