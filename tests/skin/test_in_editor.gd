# run-with: editor
@tool
extends TestCase


func test_it_says_what_it_lacks_and_leaves_the_emitter_alone() -> void:
	var sampler := SkinnedMeshSampler.new()
	var skeleton := Skeleton3D.new()
	var instance := MeshInstance3D.new()
	var particles := GPUParticles3D.new()
	skeleton.add_bone("Root")
	for node in [sampler, skeleton, instance, particles]:
		add_child(node)
	var cures := [
		["mesh_instance", sampler, "mesh_instance", instance],
		["has no mesh", instance, "mesh", BoxMesh.new()],
		["has no skeleton", instance, "skeleton", skeleton.get_path()],
		["no process material", particles, "process_material", ParticleProcessMaterial.new()],
	]
	sampler.particles = particles
	for cure in cures:
		assert_contains("\n".join(sampler.get_setup_warnings()), cure[0])
		cure[1].set(cure[2], cure[3])
	assert_equal(sampler.get_setup_warnings(), PackedStringArray())
	assert_near(sampler.get_bounds().size, Vector3.ONE, 0.0001, "what a tool script gets")
	RenderingServer.frame_pre_draw.emit()
	await simulate_ticks(3)
	assert_equal(particles.process_material.emission_point_texture, null)
