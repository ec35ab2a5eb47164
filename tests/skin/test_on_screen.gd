# run-with: compatibility, forward-plus
# timeout-s: 400
extends "skin_case.gd"
## The sampler against what Godot bakes and draws. The mesh is red, and particles are green.

const SIZE := 128
const VIEW_M := 4.0

var _screen := SubViewport.new()
var _camera := Camera3D.new()


func _init() -> void:
	_screen.size = Vector2i(SIZE, SIZE)
	_screen.own_world_3d = true
	_screen.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	_camera.set_orthogonal(VIEW_M, 0.1, 20.0)
	_camera.position = Vector3(0, 1, 10)
	_camera.environment = Environment.new()
	_camera.environment.background_mode = Environment.BG_COLOR
	_screen.add_child(_camera)
	add_child(_screen)


func _enter_tree() -> void:
	get_tree().root.disable_3d = true


func _exit_tree() -> void:
	get_tree().physics_interpolation = false
	Engine.physics_ticks_per_second = 60


func test_it_agrees_with_godots_bake_of_a_gltf_mesh_under_a_modifier() -> void:
	for width in [4, 8]:
		var rig := add_rig(width)
		rig.add_tube(width)
		var scene := through_gltf(rig)
		scene.transform = Transform3D(Basis.from_euler(Vector3.ONE), Vector3(3, 4, 5))
		_screen.add_child(scene)
		var sampler := add_sampler_in(scene)
		var instance := sampler.mesh_instance
		instance.get_node(instance.skeleton).add_child(Push.new())
		await _take_picture()
		var baked := instance.bake_mesh_from_current_skeleton_pose()
		var vertices := PackedVector3Array()
		for surface in 2:
			vertices.append_array(baked.surface_get_arrays(surface)[Mesh.ARRAY_VERTEX])
		var gap_m := Rig.gap(sampler.get_vertices(), instance.global_transform * vertices)
		print("from the bake, with %d weights: %.4f mm" % [width, gap_m * 1000.0])
		assert_less(gap_m, TOLERANCE_M)


func test_its_triangles_cover_the_pixels_that_the_gpu_skins() -> void:
	for mode in [Mesh.BLEND_SHAPE_MODE_NORMALIZED, Mesh.BLEND_SHAPE_MODE_RELATIVE]:
		var rig := Rig.new()
		rig.instance.mesh.blend_shape_mode = mode
		rig.instance.mesh.add_blend_shape("Lean")
		for width in [8, 4, 0]:
			rig.add_tube(width)
		_show(rig)
		rig.instance.reparent(rig)
		rig.instance.skeleton = rig.instance.get_path_to(rig.skeleton)
		rig.skeleton.transform = Transform3D(Basis.from_scale(Vector3.ONE * 3.0), Vector3.RIGHT)
		rig.instance.transform = Transform3D(Basis.from_scale(Vector3(1.2, 0.8, 1)), Vector3.LEFT)
		rig.instance.set_blend_shape_value(0, 0.9)
		rig.skeleton.add_child(Push.new())
		var drawn := _pixels(await _take_picture(), 0)
		var copy := _copy_of(rig.sampler)
		rig.free()
		_screen.add_child(copy)
		var sampled := _pixels(await _take_picture(), 0)
		copy.free()
		assert_greater(drawn.size(), 1000, "the mesh's pixels")
		assert_less(
			_strays(drawn, sampled, 0) + _strays(sampled, drawn, 0), 5, "pixels that differ"
		)


func test_a_burst_in_the_first_frame_covers_the_mesh_and_nothing_else() -> void:
	for is_local in [false, true]:
		var rig := _add_red_rig()
		rig.skeleton.add_child(Push.new())
		var particles := _add_particles(rig, ParticleProcessMaterial.new())
		particles.local_coords = is_local
		particles.transform = Transform3D(Basis.from_euler(Vector3.ONE), Vector3(60, 0, 0))
		_assert_covered(await _take_picture(4))
		rig.free()


func test_new_particles_keep_up_with_a_fast_interpolated_mesh() -> void:
	get_tree().physics_interpolation = true
	Engine.physics_ticks_per_second = 2
	var rig := _add_red_rig()
	_camera.reparent(rig)
	var particles := _add_particles(rig, ParticleProcessMaterial.new())
	particles.top_level = true
	add_mover().each_tick = func(dt_s): rig.position.x += 30.0 * dt_s
	await simulate_ticks(2)
	for frame in 3:
		await get_tree().process_frame
		rig.bend()
		particles.restart()
		_assert_covered(await _take_picture(1))


func test_particles_that_inherit_the_meshs_velocity_stay_on_it() -> void:
	var rig := _add_red_rig()
	_camera.reparent(rig)
	var material := ParticleProcessMaterial.new()
	material.inherit_velocity_ratio = 1.0
	var particles := _add_particles(rig, material)
	particles.top_level = true
	particles.interpolate = false
	particles.fract_delta = false
	add_mover().each_frame = func(dt_s): rig.position.x += 30.0 * dt_s
	await _take_picture(3)
	await get_tree().process_frame
	particles.restart()
	for frame in 2:
		_assert_covered(await _take_picture(2))


func test_two_figures_that_share_a_material_each_get_their_own_points() -> void:
	var material := ParticleProcessMaterial.new()
	for x_m in [-1.0, 1.0]:
		var rig := _add_red_rig()
		rig.bend(0.1 + 0.1 * x_m)
		rig.position.x = x_m
		_add_particles(rig, material)
	_assert_covered(await _take_picture(4))


func test_a_particle_shader_gets_the_points_and_normals_of_one_surface() -> void:
	var rig := _add_red_rig()
	rig.bend(0.0)
	rig.add_tube()
	rig.sampler.particle_surface = 1
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = """shader_type particles;
		uniform sampler2D emission_texture_points;
		uniform sampler2D emission_texture_normal;
		uniform int emission_texture_point_count;
		void start() {
			int point = int(INDEX) * 2 % emission_texture_point_count;
			ivec2 texel = ivec2(point % 2048, point / 2048);
			TRANSFORM = EMISSION_TRANSFORM;
			TRANSFORM[3].xyz += texelFetch(emission_texture_points, texel, 0).xyz;
			TRANSFORM[3].xyz += texelFetch(emission_texture_normal, texel, 0).xyz * 0.85;
		}"""
	_add_particles(rig, material)
	var columns := _pixels(await _take_picture(4), 1).keys().map(func(pixel): return pixel.x)
	# A tube of 1 m radius, round x = 0.5 m.
	assert_near(columns.min(), _camera.unproject_position(Vector3(-0.5, 0, 0)).x, 2.0)
	assert_near(columns.max(), _camera.unproject_position(Vector3(1.5, 0, 0)).x, 2.0)


func _add_red_rig() -> Rig:
	var rig := Rig.new()
	rig.add_tube()
	_show(rig)
	return rig


func _show(rig: Rig) -> void:
	rig.instance.material_override = _paint(Color.RED)
	_screen.add_child(rig)
	rig.bend()


func _add_particles(rig: Rig, material: Material) -> GPUParticles3D:
	var particles := GPUParticles3D.new()
	material.set("gravity", Vector3.ZERO)
	particles.process_material = material
	particles.amount = 1500
	particles.lifetime = 1000.0
	particles.explosiveness = 1.0
	particles.one_shot = true
	particles.fixed_fps = 0
	particles.draw_pass_1 = BoxMesh.new()
	particles.draw_pass_1.size = Vector3.ONE * VIEW_M / SIZE
	particles.material_override = _paint(Color.GREEN)
	particles.material_override.blend_mode = BaseMaterial3D.BLEND_MODE_ADD
	particles.material_override.no_depth_test = true
	rig.add_child(particles)
	rig.sampler.particles = particles
	rig.sampler.particle_point_count = 3000
	return particles


func _paint(color: Color) -> StandardMaterial3D:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.cull_mode = BaseMaterial3D.CULL_DISABLED
	material.albedo_color = color
	return material


func _copy_of(sampler: SkinnedMeshSampler) -> MeshInstance3D:
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = sampler.get_vertices()
	arrays[Mesh.ARRAY_INDEX] = sampler.get_triangle_indices()
	var copy := MeshInstance3D.new()
	copy.mesh = ArrayMesh.new()
	copy.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	copy.material_override = _paint(Color.RED)
	return copy


func _take_picture(frame_count := 2) -> Image:
	for frame in frame_count:
		await RenderingServer.frame_post_draw
	return _screen.get_texture().get_image()


func _assert_covered(picture: Image) -> void:
	var mesh := _pixels(picture, 0)
	var particles := _pixels(picture, 1)
	assert_greater(mesh.size(), 300, "the mesh's pixels")
	assert_equal(_strays(particles, mesh, 2), 0, "the particles' pixels off the mesh")
	assert_less(_strays(mesh, particles, 2), 3, "the mesh's pixels with no particle near")


## The set of pixels that are bright in one channel.
func _pixels(picture: Image, channel: int) -> Dictionary:
	var pixels := {}
	for y in SIZE:
		for x in SIZE:
			if picture.get_pixel(x, y)[channel] > 0.5:
				pixels[Vector2i(x, y)] = true
	return pixels


## How many of [param pixels] have none of [param others] within reach.
func _strays(pixels: Dictionary, others: Dictionary, reach: int) -> int:
	var steps := []
	for y in range(-reach, reach + 1):
		for x in range(-reach, reach + 1):
			steps.append(Vector2i(x, y))
	var is_stray := func(pixel): return not steps.any(func(step): return others.has(pixel + step))
	return pixels.keys().filter(is_stray).size()
