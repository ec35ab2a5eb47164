extends RefCounted
## Readies the presets for a busy road: fewer draw calls, a patch of shade, and other colours.

## Beyond this a wheel is a few pixels.
const WHEEL_REACH_M: float = 200.0

## By the path of the model's scene.
var _welded: Dictionary[String, ArrayMesh] = {}


## A preset whose body, and each wheel, is one mesh in place of dozens.
func build(preset: PackedScene) -> RaycastVehicle:
	var car: RaycastVehicle = preset.instantiate()
	_add_shade(car, _weld(car.get_node("Body")).get_aabb())
	for wheel: Node in car.find_children("*", "RaycastVehicleWheel", false):
		_weld(wheel.get_node("Mesh")).visibility_range_end = WHEEL_REACH_M
	return car


## The same as a scene for traffic, with the colour of its body's first part changed.
func repaint(preset: PackedScene, color: Color) -> PackedScene:
	var car: RaycastVehicle = build(preset)
	var body: MeshInstance3D = car.get_node("Body")
	var paint: StandardMaterial3D = body.mesh.surface_get_material(0).duplicate()
	paint.albedo_color = color
	body.set_surface_override_material(0, paint)
	# Traffic keeps to the road, where a swept wheel costs three rays and gains nothing.
	for wheel: RaycastVehicleWheel in car.get_wheels():
		wheel.swept = false
	var scene: PackedScene = PackedScene.new()
	scene.pack(car)
	car.free()
	return scene


## Without it a car seems to hover wherever the sun casts no shadow.
func _add_shade(car: RaycastVehicle, body_bounds: AABB) -> void:
	var shade: MeshInstance3D = MeshInstance3D.new()
	shade.name = "Shade"
	shade.mesh = preload("shade.tres")
	shade.position.y = 0.07
	shade.scale = body_bounds.size + Vector3(0.7, 0.0, 0.9)
	shade.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	shade.visibility_range_end = WHEEL_REACH_M
	car.add_child(shade)
	shade.owner = car


func _weld(model: Node3D) -> MeshInstance3D:
	if model.scene_file_path not in _welded:
		_welded[model.scene_file_path] = _merge_by_material(model)
	var welded: MeshInstance3D = MeshInstance3D.new()
	welded.mesh = _welded[model.scene_file_path]
	welded.name = model.name
	welded.transform = model.transform
	var parent: Node = model.get_parent()
	var car: Node = model.owner
	model.free()
	parent.add_child(welded)
	welded.owner = car
	return welded


func _merge_by_material(model: Node3D) -> ArrayMesh:
	var tools: Dictionary[Material, SurfaceTool] = {}
	for part: MeshInstance3D in model.find_children("*", "MeshInstance3D"):
		var material: Material = part.get_active_material(0)
		if material not in tools:
			tools[material] = SurfaceTool.new()
			tools[material].set_material(material)
		tools[material].append_from(part.mesh, 0, _get_pose(part, model))
	var mesh: ArrayMesh = ArrayMesh.new()
	for tool: SurfaceTool in tools.values():
		tool.commit(mesh)
	return mesh


func _get_pose(part: Node3D, model: Node3D) -> Transform3D:
	return Transform3D() if part == model else _get_pose(part.get_parent(), model) * part.transform
