extends Skeleton3D
## A figure and its scarf: the bones and the mesh. At rest it faces +Z, with its arms out.

const FigureMesh := preload("figure_mesh.gd")
const SCARF_LINKS: int = 12
const SCARF_LINK_M: float = 0.17
const THIGH_M: float = 0.44
const SHIN_M: float = 0.43
const ANKLE_HEIGHT_M: float = 0.07

@export var mesh_instance: MeshInstance3D
@export var body_material: Material
@export var scarf_material: Material


func _ready() -> void:
	var body: FigureMesh = FigureMesh.new()
	_add_trunk(body)
	for side: float in [1.0, -1.0]:
		_add_arm(body, side)
		_add_leg(body, side)
	var scarf: FigureMesh = FigureMesh.new()
	_add_scarf(scarf)
	reset_bone_poses()
	var mesh: ArrayMesh = ArrayMesh.new()
	body.commit(mesh, body_material)
	scarf.commit(mesh, scarf_material)
	mesh_instance.mesh = mesh
	mesh_instance.skin = create_skin_from_rest_transforms()


## The name of a limb's bone. [param side] is 1 for the left and -1 for the right.
static func limb(part: String, side: float) -> String:
	return ("Left" if side > 0.0 else "Right") + part


func _add_joint(title: String, parent: String, place_m: Vector3) -> int:
	var bone: int = add_bone(title)
	if parent:
		set_bone_parent(bone, find_bone(parent))
		place_m -= get_bone_global_rest(find_bone(parent)).origin
	set_bone_rest(bone, Transform3D(Basis(), place_m))
	return bone


func _add_trunk(tubes: FigureMesh) -> void:
	var hips: int = _add_joint("Hips", "", Vector3(0, 0.98, 0))
	var chest: int = _add_joint("Chest", "Hips", Vector3(0, 1.16, 0))
	var head: int = _add_joint("Head", "Chest", Vector3(0, 1.54, 0))
	tubes.add_ring(Vector3(0, 0.85, 0), Vector2.ZERO, [hips])
	tubes.add_ring(Vector3(0, 0.87, -0.01), Vector2(0.15, 0.11), [hips])
	tubes.add_ring(Vector3(0, 0.99, -0.01), Vector2(0.175, 0.125), [hips])
	tubes.add_ring(Vector3(0, 1.14, 0.01), Vector2(0.12, 0.09), [hips, chest])
	tubes.add_ring(Vector3(0, 1.34, 0.015), Vector2(0.185, 0.135), [chest])
	tubes.add_ring(Vector3(0, 1.47, 0), Vector2(0.2, 0.095), [chest])
	tubes.add_ring(Vector3(0, 1.51, 0), Vector2(0.05, 0.05), [chest])
	tubes.add_ring(Vector3(0, 1.58, 0.005), Vector2(0.045, 0.05), [chest, head])
	tubes.add_ring(Vector3(0, 1.6, 0.025), Vector2(0.08, 0.095), [head])
	tubes.add_ring(Vector3(0, 1.72, 0.015), Vector2(0.105, 0.125), [head])
	tubes.add_ring(Vector3(0, 1.81, 0), Vector2(0.07, 0.085), [head])
	tubes.add_ring(Vector3(0, 1.825, 0), Vector2.ZERO, [head])
	tubes.end_tube()


func _add_arm(tubes: FigureMesh, side: float) -> void:
	var chest: int = find_bone("Chest")
	var arm: int = _add_joint(limb("Arm", side), "Chest", Vector3(0.19 * side, 1.43, 0))
	var elbow: int = _add_joint(
		limb("Elbow", side), limb("Arm", side), Vector3(0.48 * side, 1.43, 0)
	)
	var hand: int = _add_joint(
		limb("Hand", side), limb("Elbow", side), Vector3(0.74 * side, 1.43, 0)
	)
	tubes.add_ring(Vector3(0.08 * side, 1.42, 0), Vector2(0.05, 0.06), [chest])
	tubes.add_ring(Vector3(0.21 * side, 1.43, 0), Vector2(0.075, 0.075), [chest, arm])
	tubes.add_ring(Vector3(0.35 * side, 1.43, 0), Vector2(0.055, 0.052), [arm])
	tubes.add_ring(Vector3(0.48 * side, 1.43, 0), Vector2(0.036, 0.04), [arm, elbow])
	tubes.add_ring(Vector3(0.57 * side, 1.43, 0), Vector2(0.047, 0.05), [elbow])
	tubes.add_ring(Vector3(0.74 * side, 1.43, 0), Vector2(0.019, 0.023), [elbow, hand])
	tubes.add_ring(Vector3(0.8 * side, 1.43, 0), Vector2(0.024, 0.056), [hand])
	tubes.add_ring(Vector3(0.9 * side, 1.42, 0), Vector2(0.012, 0.036), [hand])
	tubes.add_ring(Vector3(0.92 * side, 1.415, 0), Vector2.ZERO, [hand])
	tubes.end_tube()


func _add_leg(tubes: FigureMesh, side: float) -> void:
	var ankle_m: Vector3 = Vector3(0.09 * side, ANKLE_HEIGHT_M, 0)
	var knee_m: Vector3 = ankle_m + Vector3.UP * SHIN_M
	var hip_m: Vector3 = knee_m + Vector3.UP * THIGH_M
	var hips: int = find_bone("Hips")
	var thigh: int = _add_joint(limb("Thigh", side), "Hips", hip_m)
	var shin: int = _add_joint(limb("Shin", side), limb("Thigh", side), knee_m)
	var foot: int = _add_joint(limb("Foot", side), limb("Shin", side), ankle_m)
	tubes.add_ring(hip_m + Vector3(-0.03 * side, 0.1, 0), Vector2(0.04, 0.05), [hips])
	tubes.add_ring(hip_m, Vector2(0.095, 0.11), [hips, thigh])
	tubes.add_ring(hip_m.lerp(knee_m, 0.4), Vector2(0.085, 0.095), [thigh])
	tubes.add_ring(knee_m.lerp(hip_m, 0.15), Vector2(0.058, 0.062), [thigh])
	tubes.add_ring(knee_m, Vector2(0.052, 0.062), [thigh, shin])
	tubes.add_ring(knee_m.lerp(ankle_m, 0.25), Vector2(0.062, 0.072), [shin])
	tubes.add_ring(ankle_m + Vector3(0, 0.07, 0), Vector2(0.03, 0.034), [shin])
	tubes.add_ring(ankle_m + Vector3(0, -0.05, 0), Vector2(0.035, 0.045), [foot])
	tubes.end_tube()
	tubes.add_ring(ankle_m + Vector3(0, 0.02, 0.05), Vector2.ZERO, [foot])
	tubes.add_ring(ankle_m + Vector3(0, 0.0, 0.05), Vector2(0.04, 0.08), [foot])
	tubes.add_ring(ankle_m + Vector3(0, -0.075, 0.05), Vector2(0.055, 0.16), [foot])
	tubes.add_ring(ankle_m + Vector3(0, -0.08, 0.05), Vector2.ZERO, [foot])
	tubes.end_tube()


func _add_scarf(tubes: FigureMesh) -> void:
	var chest: int = find_bone("Chest")
	tubes.add_ring(Vector3(0, 1.48, 0), Vector2(0.06, 0.06), [chest])
	tubes.add_ring(Vector3(0, 1.5, 0), Vector2(0.115, 0.115), [chest])
	tubes.add_ring(Vector3(0, 1.57, 0), Vector2(0.09, 0.095), [chest])
	tubes.add_ring(Vector3(0, 1.58, 0), Vector2(0.04, 0.04), [chest])
	tubes.end_tube()
	var parent: String = "Chest"
	for link: int in SCARF_LINKS:
		var place_m: Vector3 = Vector3(-0.04 - SCARF_LINK_M * link, 1.54, 0)
		var bone: int = _add_joint("Scarf%d" % link, parent, place_m)
		var width_m: float = 0.03 + 0.07 * sin(PI * link / SCARF_LINKS)
		tubes.add_ring(place_m, Vector2(width_m, 0.008), [bone])
		parent = get_bone_name(bone)
	var tip_m: Vector3 = Vector3(-0.04 - SCARF_LINK_M * SCARF_LINKS, 1.54, 0)
	tubes.add_ring(tip_m, Vector2.ZERO, [find_bone(parent)])
	tubes.end_tube()
