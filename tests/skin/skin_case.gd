extends TestCase

const Rig := preload("rig.gd")
const TOLERANCE_M := 0.0001
## A mesh stores each normal in 32 bits.
const NORMAL_TOLERANCE := 0.0005


## Moves one bone sideways, as inverse kinematics would.
class Push:
	extends SkeletonModifier3D

	const BONE := 3
	var offset := Vector3(0.4, 0.0, 0.0)

	func _process_modification() -> void:
		var skeleton := get_skeleton()
		skeleton.set_bone_pose_position(BONE, skeleton.get_bone_pose_position(BONE) + offset)


## Calls its functions from the two loops, as a game's script would.
class Mover:
	extends Node

	var each_tick := func(_dt_s): pass
	var each_frame := func(_dt_s): pass

	func _physics_process(dt_s: float) -> void:
		each_tick.call(dt_s)

	func _process(dt_s: float) -> void:
		each_frame.call(dt_s)


func add_rig(width := 4, parent: Node = self) -> Rig:
	var rig := Rig.new()
	rig.add_tube(width)
	parent.add_child(rig)
	rig.bend()
	return rig


func add_mover() -> Mover:
	var mover := Mover.new()
	add_child(mover)
	return mover


func assert_posed(rig: Rig, what := "") -> void:
	var gap_m := Rig.gap(rig.sampler.get_vertices(), rig.expected_vertices())
	assert_less(gap_m, TOLERANCE_M, "the vertices' error " + what)
	var gap := Rig.gap(rig.sampler.get_normals(), rig.expected_normals())
	assert_less(gap, NORMAL_TOLERANCE, "the normals' error " + what)
	print("error %s: %.4f mm" % [what, gap_m * 1000.0])


## The rig's skeleton and mesh, saved as glTF and loaded again.
func through_gltf(rig: Rig) -> Node3D:
	var document := GLTFDocument.new()
	var saved := GLTFState.new()
	rig.remove_child(rig.sampler)
	document.append_from_scene(rig, saved)
	rig.add_child(rig.sampler)
	var loaded := GLTFState.new()
	loaded.use_named_skin_binds = true
	document.append_from_buffer(document.generate_buffer(saved), "", loaded)
	return document.generate_scene(loaded)


func add_sampler_in(scene: Node) -> SkinnedMeshSampler:
	var sampler := SkinnedMeshSampler.new()
	sampler.mesh_instance = scene.find_children("*", "MeshInstance3D", true, false)[0]
	scene.add_child(sampler)
	return sampler
