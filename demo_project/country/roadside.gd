extends Node3D
## Lines the road near the camera with grass, flowers, marker posts, chevrons and telegraph poles.
##
## It adds a stretch at either end of those that it has. A stretch is remembered by its position,
## since distances along an endless road change as its start is freed.

const Catalogue := preload("props/catalogue.gd")
const LandCover := preload("land_cover.gd")
const PropGroup := preload("props/prop_group.gd")
const Scenery := preload("scenery.gd")

const STRETCH_M: float = 48.0
const REACH_M: float = 400.0
const POST_SPACING_M: float = 24.0
const CHEVRON_SPACING_M: float = 12.0
const CHEVRON_RADIUS_M: float = 90.0
const VERGE_WIDTH_M: float = 7.0
const VERGE_STEP_M: float = 4.0
const TUFTS_PER_STEP: int = 26
const POLE_SETBACK_M: float = 3.5
const GRASS_TINTS: Array[Color] = [Color(0.45, 0.55, 0.24), Color(0.68, 0.64, 0.34)]
const FLOWER_TINTS: Array[Color] = [
	Color(0.95, 0.94, 0.88), Color(0.95, 0.8, 0.2), Color(0.88, 0.2, 0.12), Color(0.6, 0.5, 0.85)
]

@export var scenery: Scenery

## In the road's direction. Each one's origin is where it starts on the centre line.
var stretches: Array[PropGroup] = []

var _is_complete: bool = false
var _random: RandomNumberGenerator = RandomNumberGenerator.new()

@onready var _road: RoadGenerator = scenery.road
@onready var _terrain: QuadTreeTerrain = scenery.terrain


func _ready() -> void:
	add_to_group(&"backroads_origin_container")
	set_process(DisplayServer.get_name() != "headless")


func _process(_delta_s: float) -> void:
	var camera_at: Vector3 = get_viewport().get_camera_3d().global_position
	var here_m: float = _road.get_nearest_distance(camera_at)
	for end: int in [0, -1]:
		while stretches and not _is_wanted(stretches[end], here_m):
			stretches.pop_at(end).queue_free()
	_is_complete = false
	if stretches.is_empty():
		_is_complete = not _add_stretch(here_m, 0)
		return
	var after_m: float = _road.get_nearest_distance(stretches[-1].position) + STRETCH_M
	var before_m: float = _road.get_nearest_distance(stretches[0].position) - STRETCH_M
	if after_m < here_m + REACH_M and _add_stretch(after_m, stretches.size()):
		return
	_is_complete = not (before_m > here_m - REACH_M and _add_stretch(before_m, 0))


func is_complete() -> bool:
	return _is_complete or not is_processing()


func _is_wanted(stretch: PropGroup, here_m: float) -> bool:
	var start_m: float = _road.get_nearest_distance(stretch.position)
	var is_on_road: bool = (
		_road.get_global_pose_at(start_m).origin.distance_to(stretch.position) < 1.0
	)
	return is_on_road and absf(start_m - here_m) < REACH_M + STRETCH_M


## Returns whether the road goes that far.
func _add_stretch(start_m: float, index: int) -> bool:
	if start_m < 0.0 or start_m + STRETCH_M > _road.get_path_length():
		return false
	var stretch: PropGroup = PropGroup.new(scenery.catalogue)
	stretch.position = _road.get_global_pose_at(start_m).origin
	var flower_tint: Color = FLOWER_TINTS[_random.randi() % FLOWER_TINTS.size()]
	for along_m: float in range(0, STRETCH_M, VERGE_STEP_M):
		for side: float in [-1.0, 1.0]:
			_add_verge(stretch, start_m + along_m, side, flower_tint)
	_add_markers(stretch, start_m)
	_add_telegraph(stretch, start_m)
	stretch.build()
	add_child(stretch)
	stretches.insert(index, stretch)
	return true


## A few metres of one verge: green by the road, and the field's own colour further out.
func _add_verge(stretch: PropGroup, distance_m: float, side: float, flower_tint: Color) -> void:
	var edge: Transform3D = _get_edge(distance_m, side)
	var true_m: PackedFloat64Array = scenery.origin.to_true(edge.origin)
	var places_m: PackedVector2Array = []
	for tuft: int in TUFTS_PER_STEP:
		var out_m: float = 0.35 + VERGE_WIDTH_M * (float(tuft) / TUFTS_PER_STEP) ** 2.5
		var offset_m: Vector3 = Vector3(side * out_m, 0.0, _random.randf() * VERGE_STEP_M)
		places_m.append(Vector2((edge.basis * offset_m).x, (edge.basis * offset_m).z))
	var heights_m: PackedFloat64Array = _terrain.get_heights(true_m[0], true_m[2], places_m)
	if heights_m[-1] < _terrain.settings.sand_height:
		return
	var wrapped_m: Vector2 = LandCover.wrap_place(true_m[0], true_m[2])
	var field_tint: Color = scenery.cover.get_growth_color(wrapped_m, true_m[1])
	var edge_m: Vector3 = edge.origin - stretch.position
	for tuft: int in TUFTS_PER_STEP:
		var at_m: Vector3 = Vector3(places_m[tuft].x, heights_m[tuft] - true_m[1], places_m[tuft].y)
		var size: Vector3 = Vector3(1.0, _random.randf_range(0.6, 1.3), 1.0)
		var pose: Transform3D = Transform3D(Basis(Vector3.UP, tuft).scaled(size), edge_m + at_m)
		var tint: Color = GRASS_TINTS[0].lerp(GRASS_TINTS[1], _random.randf() ** 2.0)
		tint = tint.lerp(
			field_tint.lightened(0.05), smoothstep(0.4, 0.7, float(tuft) / TUFTS_PER_STEP)
		)
		stretch.add(Catalogue.Kind.GRASS, pose, tint)
		if _random.randf() < 0.08:
			stretch.add(Catalogue.Kind.FLOWERS, pose, flower_tint)


func _add_markers(stretch: PropGroup, start_m: float) -> void:
	for along_m: float in range(0, STRETCH_M, CHEVRON_SPACING_M):
		var curvature: float = _road.get_curvature_at(start_m + along_m)
		for side: float in [-1.0, 1.0]:
			if -side * curvature > 1.0 / CHEVRON_RADIUS_M:
				var board: Transform3D = _stand(start_m + along_m, side, 0.9)
				board.basis = board.basis.rotated(Vector3.UP, PI if side > 0.0 else 0.0)
				_add_if_grounded(stretch, Catalogue.Kind.CHEVRON, board)
			elif fmod(along_m, POST_SPACING_M) == 0.0:
				_add_if_grounded(stretch, Catalogue.Kind.POST, _stand(start_m + along_m, side, 0.4))


func _add_telegraph(stretch: PropGroup, start_m: float) -> void:
	var pole: Transform3D = _stand(start_m, 1.0, POLE_SETBACK_M)
	var next: Transform3D = _stand(start_m + STRETCH_M, 1.0, POLE_SETBACK_M)
	if _add_if_grounded(stretch, Catalogue.Kind.POLE, pole) and _is_grounded(next):
		pole.basis.z = next.origin - pole.origin
		stretch.add(Catalogue.Kind.WIRES, pole.translated(-stretch.position))


## The pose of the road's outer edge, on the left with a [param side] of 1 and the right with -1.
func _get_edge(distance_m: float, side: float) -> Transform3D:
	var half_width_m: float = 0.5 * _road.get_width_at(distance_m) + _road.shoulder_width
	return _road.get_global_pose_at(distance_m).translated_local(Vector3(side * half_width_m, 0, 0))


## An upright pose beside the road, and level with its edge.
func _stand(distance_m: float, side: float, setback_m: float) -> Transform3D:
	var edge: Transform3D = _get_edge(distance_m, side)
	var upright: Basis = Basis.looking_at(edge.basis.z.slide(Vector3.UP), Vector3.UP, true)
	return Transform3D(upright, edge.origin + upright.x * side * setback_m)


func _add_if_grounded(stretch: PropGroup, kind: Catalogue.Kind, pose: Transform3D) -> bool:
	if not _is_grounded(pose):
		return false
	stretch.add(kind, pose.translated(-stretch.position))
	return true


## On a bridge it is not. Every post reaches this far under its origin.
func _is_grounded(pose: Transform3D) -> bool:
	return pose.origin.y - _terrain.get_ground_position(pose.origin).y < 0.6
