# run-with: compatibility
# timeout-s: 600
extends BenchCase
## Skinning 10,000 vertices on 64 bones, against Godot's bake, which needs a renderer.

const Rig := preload("rig.gd")
const ROUNDS := 9


func bench_skinning() -> void:
	for width in [4, 8]:
		var rig := await _add_rig(width)
		var bake := _bake.bind(rig)
		if width == 4:
			restart_peak_memory()
			_call_us(rig.sampler.get_vertices, 100)
			report_peak_memory("10,000 vertices")
		var both := func() -> void:
			rig.sampler.get_vertices()
			rig.sampler.get_normals()
		assert_less(Rig.gap(rig.sampler.get_vertices(), bake.call()), 0.0001)
		var rows := {bake = [], ours = [], ratio = [], both = []}
		for round_index in ROUNDS:
			rows.bake.append(_call_us(bake, 30))
			rows.ours.append(_call_us(rig.sampler.get_vertices, 4000))
			rows.ratio.append(rows.bake[-1] / rows.ours[-1])
			rows.both.append(rows.bake[-1] / _call_us(both, 2000))
		report("Godot's bake and read, %d weights, µs" % width, rows.bake)
		report("get_vertices, %d weights, µs" % width, rows.ours)
		report("the bake / get_vertices, %d weights" % width, rows.ratio, ">= 100")
		report("the bake / vertices and normals, %d weights" % width, rows.both)
		rig.free()


func bench_more_vertices() -> void:
	var counts := [1000, 10_000, 100_000]
	var curves := {"SkinnedMeshSampler": [], "Godot's bake, read back": []}
	for count: int in counts:
		var rig := await _add_rig(4, count)
		rig.sampler.get_vertices()
		curves["SkinnedMeshSampler"].append(_call_us(rig.sampler.get_vertices, 4000))
		curves["Godot's bake, read back"].append(_call_us(_bake.bind(rig), 60))
		rig.free()
	for title: String in curves:
		report_curve("Skinning, µs", "vertices", title, counts, curves[title])


func bench_other_questions() -> void:
	var rig := await _add_rig(4)
	rig.sampler.particles = GPUParticles3D.new()
	rig.sampler.particles.process_material = ParticleProcessMaterial.new()
	rig.add_child(rig.sampler.particles)
	var questions := {
		"16 vertices by index": rig.sampler.get_vertices_at.bind(PackedInt32Array(range(16))),
		"the bounds": rig.sampler.get_bounds,
		"1,024 random points": rig.sampler.get_random_points.bind(1024),
		"feeding an emitter": RenderingServer.frame_pre_draw.emit,
	}
	for title: String in questions:
		var calls := 20000 if title.begins_with("16") else 1000
		report(
			title + ", µs", range(ROUNDS).map(func(_n): return _call_us(questions[title], calls))
		)


func _bake(rig: Rig) -> PackedVector3Array:
	var baked := rig.instance.bake_mesh_from_current_skeleton_pose()
	return baked.surface_get_arrays(0)[Mesh.ARRAY_VERTEX]


func _add_rig(width: int, vertex_count := 10_000) -> Rig:
	RenderingServer.render_loop_enabled = false
	var rig := Rig.new(64)
	rig.add_tube(width, vertex_count / Rig.RING_SIZE)
	add_child(rig)
	rig.bend(0.05)
	await simulate_ticks(2)
	return rig


## The sampler keeps no results, so each call skins afresh.
func _call_us(work: Callable, count: int) -> float:
	var start_s := cpu_seconds()
	for index in count:
		work.call()
	return (cpu_seconds() - start_s) / count * 1e6
