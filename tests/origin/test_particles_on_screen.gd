# run-with: compatibility, forward-plus
# timeout-s: 600
extends TestCase
## A row of white particles in the world's space, which drift right over a black screen.

const OFFSET := Vector3(2000, 0, -700)
const PIXELS_PER_M := 8.0

var screen := SubViewport.new()
var camera := Camera3D.new()
var origin := FloatingOrigin.new()


func _init() -> void:
	screen.size = Vector2i(128, 16)
	screen.own_world_3d = true
	screen.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	camera.set_orthogonal(screen.size.y / PIXELS_PER_M, 0.1, 20.0)
	camera.position = Vector3(7, 0, 10)
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	origin.enabled = false
	screen.add_child(camera)
	screen.add_child(origin)
	add_child(screen)


func _ready() -> void:
	get_viewport().disable_3d = true


func test_particles_drift_on_through_a_shift_at_any_step_rate() -> void:
	for steps_per_s in [0, 30, 240]:
		var emitter := _add_emitter(steps_per_s)
		await _draw(30)
		var before_m := await _front_m()
		_shift()
		# A speed of 6 m/s is 0.1 m a frame, and the shift may take one step more.
		assert_near(await _front_m(), before_m + 0.2, 0.3, "the front at %d Hz" % steps_per_s)
		await _draw(19)
		assert_near(await _front_m(), before_m + 2.2, 0.3, "the front 20 frames later")
		assert_greater(_lit_columns()[0], 0, "the first lit column")
		assert_less(_lit_columns()[0], 1.7 * PIXELS_PER_M, "where new particles appear")
		emitter.free()


func test_particles_out_of_sight_come_through_two_shifts_in_one_frame() -> void:
	_add_emitter(30)
	await _draw(30)
	var before_m := await _front_m()
	camera.position.y += 500.0
	await _draw(2)
	_shift()
	_shift()
	await _draw(2)
	camera.position.y -= 500.0
	assert_near(await _front_m(), before_m + 0.3, 0.4, "the front")


func test_particles_on_the_cpu_begin_again_and_none_is_left_behind() -> void:
	var emitter := CPUParticles3D.new()
	emitter.mesh = _white_square()
	emitter.lifetime = 10.0
	emitter.gravity = Vector3.ZERO
	screen.add_child(emitter)
	await _draw(5)
	origin.shift_to(6, 0, 0)
	await _draw(5)
	assert_near(await _front_m(), 0.25, 0.2, "the front")


func _shift() -> void:
	origin.shift_to(origin.origin_x + OFFSET.x, 0, origin.origin_z + OFFSET.z)


func _add_emitter(steps_per_s: int) -> GPUParticles3D:
	var emitter := GPUParticles3D.new()
	var motion := ParticleProcessMaterial.new()
	motion.gravity = Vector3.ZERO
	motion.spread = 0.0
	motion.initial_velocity_min = 6.0
	motion.initial_velocity_max = 6.0
	emitter.process_material = motion
	emitter.draw_pass_1 = _white_square()
	emitter.fixed_fps = steps_per_s
	emitter.lifetime = 2.0
	emitter.amount = 40
	emitter.position = origin.to_scene(0, 0, 0)
	screen.add_child(emitter)
	return emitter


func _white_square() -> Mesh:
	var square := QuadMesh.new()
	square.size = Vector2(0.5, 0.5)
	square.material = StandardMaterial3D.new()
	square.material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	return square


func _draw(frame_count: int) -> void:
	for frame in frame_count:
		await RenderingServer.frame_post_draw


## The true X of the rightmost lit pixel in the next frame.
func _front_m() -> float:
	await _draw(1)
	var lit := _lit_columns()
	return (lit[-1] + 1) / PIXELS_PER_M - 1.0 if lit else -INF


func _lit_columns() -> Array:
	var image := screen.get_texture().get_image()
	return range(screen.size.x).filter(func(column): return image.get_pixel(column, 8).r > 0.5)
