extends "res://tests/skid/skid_case.gd"
## A patch of ground seen from above.

const VIEW_CENTER := Vector3(300, 0, 0)

var stage: SubViewport
var camera: Camera3D
var ribbon: SkidMarkRibbon


func set_stage() -> void:
	# Software rendering is slow, so only the pictures are drawn.
	RenderingServer.render_loop_enabled = false
	get_viewport().disable_3d = true
	stage = SubViewport.new()
	stage.size = Vector2i(128, 128)
	stage.own_world_3d = true
	stage.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(stage)
	var ground := MeshInstance3D.new()
	ground.name = "Ground"
	ground.mesh = PlaneMesh.new()
	ground.mesh.size = Vector2(10, 10)
	ground.mesh.material = StandardMaterial3D.new()
	ground.position = VIEW_CENTER
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-50, 30, 0)
	sun.light_energy = 0.8
	camera = Camera3D.new()
	camera.set_orthogonal(4.0, 0.1, 10.0)
	camera.position = VIEW_CENTER + Vector3.UP * 5.0
	camera.rotation_degrees.x = -90.0
	ribbon = SkidMarkRibbon.new()
	ribbon.width = 0.4
	for node: Node in [ground, sun, camera, ribbon]:
		stage.add_child(node)
	await get_tree().process_frame


func lay_line(x_m: float, intensity: float) -> void:
	for step in 7:
		ribbon.add_point(VIEW_CENTER + Vector3(x_m, 0, step * 0.5 - 1.5), Vector3.UP, intensity)
	ribbon.end_section()


func take_picture() -> Image:
	for frame in 2:
		await get_tree().process_frame
	# A timer fires once every node has had its frame, which is when Godot draws.
	await get_tree().create_timer(0.0).timeout
	RenderingServer.force_draw(false)
	return stage.get_texture().get_image()


func shift_origin() -> void:
	var origin := FloatingOrigin.new()
	origin.enabled = false
	stage.add_child(origin)
	origin.shift_to(700.0, 0.0, -900.0)


## At this distance to the right of the middle of the view.
func color_at(picture: Image, x_m: float) -> Color:
	var at_m := camera.position + Vector3(x_m + 0.08, -5.0, 0.0)
	return picture.get_pixelv(camera.unproject_position(at_m))


func brightness(picture: Image, x_m: float) -> float:
	return color_at(picture, x_m).get_luminance()
