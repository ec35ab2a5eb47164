extends Node3D
## Makes the trunks, rocks and buildings near one body solid: a collider for each of the nine cells
## round it.

const Catalogue := preload("props/catalogue.gd")
const Scenery := preload("scenery.gd")

const CELL_M: float = 16.0

@export var scenery: Scenery
## Keep it out of the camera's mask, or the camera ducks at every trunk.
@export_flags_3d_physics var collision_layer: int = 2

var body: Node3D

## For the plots near the body: the bounds of the props in each cell.
var _cells_by_plot: Dictionary[Vector2i, Dictionary] = {}
var _colliders: Dictionary[Vector2i, StaticBody3D] = {}
var _centre: Vector2i = Vector2i.MAX


func _ready() -> void:
	add_to_group(&"backroads_origin_container")
	scenery.plot_changed.connect(_forget)


func _physics_process(_delta_s: float) -> void:
	if not is_instance_valid(body):
		return
	var true_m: PackedFloat64Array = scenery.origin.to_true(body.global_position)
	var centre: Vector2i = Vector2i(floori(true_m[0] / CELL_M), floori(true_m[2] / CELL_M))
	if centre == _centre:
		return
	_centre = centre
	var near: Rect2i = Rect2i(centre - Vector2i.ONE, Vector2i(3, 3))
	for cell: Vector2i in _colliders.keys():
		if not near.has_point(cell):
			_remove_collider(cell)
	for x: int in range(near.position.x, near.end.x):
		for z: int in range(near.position.y, near.end.y):
			if Vector2i(x, z) not in _colliders:
				_add_collider(Vector2i(x, z))


func _add_collider(cell: Vector2i) -> void:
	var key: Vector2i = _get_plot_key(cell)
	if key not in scenery.plots:
		return
	if key not in _cells_by_plot:
		_cells_by_plot[key] = _sort_into_cells(key)
	if cell not in _cells_by_plot[key]:
		return
	var collider: StaticBody3D = StaticBody3D.new()
	collider.collision_layer = collision_layer
	collider.position = scenery.plots[key].position
	for bounds: AABB in _cells_by_plot[key][cell]:
		var cylinder: CylinderShape3D = CylinderShape3D.new()
		cylinder.radius = bounds.size.x / 2.0
		cylinder.height = bounds.size.y
		var shape: CollisionShape3D = CollisionShape3D.new()
		shape.shape = cylinder
		shape.position = bounds.get_center()
		collider.add_child(shape)
	add_child(collider)
	_colliders[cell] = collider


func _remove_collider(cell: Vector2i) -> void:
	_colliders[cell].queue_free()
	_colliders.erase(cell)


func _sort_into_cells(key: Vector2i) -> Dictionary[Vector2i, Array]:
	var cells: Dictionary[Vector2i, Array] = {}
	var first_cell: Vector2i = key * int(Scenery.PLOT_M / CELL_M)
	for kind: Catalogue.Kind in Catalogue.SOLID_SIZES_M:
		for pose: Transform3D in scenery.plots[key].get_poses(kind):
			var size_m: Vector2 = Catalogue.SOLID_SIZES_M[kind] * pose.basis.y.length()
			var cell: Vector2i = (
				first_cell + Vector2i(Vector2(pose.origin.x, pose.origin.z) / CELL_M)
			)
			var bounds: AABB = AABB(pose.origin, Vector3.UP * (size_m.y - size_m.x)).grow(size_m.x)
			cells.get_or_add(cell, []).append(bounds)
	return cells


func _forget(key: Vector2i) -> void:
	_cells_by_plot.erase(key)
	for cell: Vector2i in _colliders.keys():
		if _get_plot_key(cell) == key:
			_remove_collider(cell)
	_centre = Vector2i.MAX


func _get_plot_key(cell: Vector2i) -> Vector2i:
	return Vector2i((Vector2(cell) * (CELL_M / Scenery.PLOT_M)).floor())
