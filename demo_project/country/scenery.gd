extends Node3D
## Keeps the plots round the camera planted, nearest first and within a budget for each frame.
## A plot is planted again when the road is laid through it.

## The plot has been planted, planted again or freed.
signal plot_changed(key: Vector2i)

const Catalogue := preload("props/catalogue.gd")
const LandCover := preload("land_cover.gd")
const Planting := preload("planting.gd")
const PropGroup := preload("props/prop_group.gd")

const PLOT_M: float = Planting.PLOT_M
## How far to the side a road's cuttings and embankments may reach.
const EARTHWORKS_M: float = 80.0
## Only rounding moves a road that is kept. Another seed's may pass within centimetres.
const SAME_ROAD_M: float = 0.002
## With no screen, only what a car might hit is needed.
const HEADLESS_REACH_M: float = 150.0

@export var terrain: QuadTreeTerrain
@export var road: RoadGenerator
@export var origin: FloatingOrigin
@export_range(0.1, 50.0, 0.1, "suffix:ms") var frame_budget_ms: float = 1.0

var reach_m: float = HEADLESS_REACH_M if DisplayServer.get_name() == "headless" else Catalogue.FAR_M
var catalogue: Catalogue = Catalogue.new()
var cover: LandCover = LandCover.new()
var plots: Dictionary[Vector2i, PropGroup] = {}

## The camera's plot, or Vector2i.MAX when the queue must be made again.
var _centre: Vector2i = Vector2i.MAX
## The nearest is last.
var _queue: Array[Vector2i] = []
var _planting: Planting
var _outdated: Dictionary[Vector2i, bool] = {}
## Where the road last ran. They are nodes, so that an origin shift moves them.
@onready var _old_start: Node3D = Node3D.new()
@onready var _old_middle: Node3D = Node3D.new()
@onready var _old_end: Node3D = Node3D.new()


func _ready() -> void:
	add_to_group(&"backroads_origin_container")
	for marker: Node3D in [_old_start, _old_middle, _old_end]:
		add_child(marker, false, Node.INTERNAL_MODE_FRONT)
	cover.paint(terrain.material)
	road.generated.connect(_on_road_generated)


func _process(_delta_s: float) -> void:
	var centre: Vector2i = get_key(get_viewport().get_camera_3d().global_position)
	if centre != _centre:
		_centre = centre
		_plan()
	var deadline_us: int = Time.get_ticks_usec() + roundi(1000.0 * frame_budget_ms)
	while not is_planted() and Time.get_ticks_usec() < deadline_us:
		if _planting == null:
			_start(_queue.pop_back())
		if _planting.advance():
			_finish()


func is_planted() -> bool:
	return _centre != Vector2i.MAX and _planting == null and _queue.is_empty()


## From 0 to 1.
func get_progress() -> float:
	return plots.size() / maxf(plots.size() + _queue.size(), 1.0)


## The plot that holds a position in the scene.
func get_key(point: Vector3) -> Vector2i:
	return Vector2i(
		floori((origin.origin_x + point.x) / PLOT_M), floori((origin.origin_z + point.z) / PLOT_M)
	)


func _plan() -> void:
	var radius: int = ceili(reach_m / PLOT_M)
	for key: Vector2i in plots.keys():
		if key.distance_to(_centre) > radius + 1.5:
			_free_plot(key)
			plot_changed.emit(key)
	_queue.clear()
	for x: int in range(-radius, radius + 1):
		for z: int in range(-radius, radius + 1):
			var key: Vector2i = _centre + Vector2i(x, z)
			if key.distance_to(_centre) < radius + 0.5 and (key in _outdated or not _is_begun(key)):
				_queue.append(key)
	_queue.sort_custom(
		func(a: Vector2i, b: Vector2i) -> bool:
			return a.distance_to(_centre) > b.distance_to(_centre)
	)


func _start(key: Vector2i) -> void:
	_outdated.erase(key)
	var group: PropGroup = PropGroup.new(catalogue)
	group.position = origin.to_scene(key.x * PLOT_M, 0.0, key.y * PLOT_M)
	add_child(group)
	_planting = Planting.new(key, terrain, cover, group)


func _finish() -> void:
	if _planting.key in plots:
		plots[_planting.key].queue_free()
	plots[_planting.key] = _planting.group
	plot_changed.emit(_planting.key)
	_planting = null


func _free_plot(key: Vector2i) -> void:
	plots[key].queue_free()
	plots.erase(key)
	_outdated.erase(key)


func _is_begun(key: Vector2i) -> bool:
	return key in plots or (_planting != null and _planting.key == key)


## An endless road changes at its ends, unless it is replaced whole.
func _on_road_generated() -> void:
	var length_m: float = road.get_path_length()
	var middle: Vector3 = _old_middle.position
	if middle.distance_to(road.get_nearest_point(middle)) < SAME_ROAD_M:
		_outdate_along(0.0, road.get_nearest_distance(_old_start.position))
		_outdate_along(road.get_nearest_distance(_old_end.position), length_m)
	else:
		for key: Vector2i in plots.keys() + ([_planting.key] if _planting else []):
			_outdated[key] = true
	_old_start.position = road.get_global_pose_at(0.0).origin
	_old_middle.position = road.get_global_pose_at(0.5 * length_m).origin
	_old_end.position = road.get_global_pose_at(length_m).origin
	_centre = Vector2i.MAX


func _outdate_along(from_m: float, to_m: float) -> void:
	for distance_m: float in range(from_m, to_m, 0.5 * EARTHWORKS_M):
		var middle: Vector3 = road.get_global_pose_at(distance_m).origin
		for corner: Vector2 in [Vector2(-1, -1), Vector2(1, -1), Vector2(-1, 1), Vector2(1, 1)]:
			var key: Vector2i = get_key(middle + Vector3(corner.x, 0.0, corner.y) * EARTHWORKS_M)
			if _is_begun(key):
				_outdated[key] = true
