extends RefCounted
## Fills one square plot with woods, hedges, farms and rocks, a short step at a time. The same
## plot is planted in the same way on every visit.

const Catalogue := preload("props/catalogue.gd")
const LandCover := preload("land_cover.gd")
const PropGroup := preload("props/prop_group.gd")

const PLOT_M: float = 256.0
const TREES_PER_ROW: int = 30
const BUSHES_PER_FIELD: int = 72
## From a road's edge to the nearest side of any prop.
const ROAD_CLEARANCE_M: float = 4.5
const SHORE_CLEARANCE_M: float = 1.2
const STEEPEST_FARM_GRADE: float = 0.3
const STEEPEST_WOOD_GRADE: float = 0.75
const GREENS: Array[Color] = [
	Color(0.36, 0.49, 0.2),
	Color(0.44, 0.54, 0.21),
	Color(0.31, 0.44, 0.21),
	Color(0.54, 0.58, 0.23)
]
const GOLDS: Array[Color] = [
	Color(0.86, 0.68, 0.22), Color(0.84, 0.5, 0.18), Color(0.7, 0.66, 0.24)
]
const NEEDLES: Array[Color] = [Color(0.22, 0.37, 0.24), Color(0.28, 0.42, 0.24)]

## Which plot this is, counted from true zero.
var key: Vector2i
## Its origin is the plot's corner, at true height 0.
var group: PropGroup

var _terrain: QuadTreeTerrain
var _cover: LandCover
var _wrapped_corner_m: Vector2
var _random: RandomNumberGenerator = RandomNumberGenerator.new()
var _steps: Array[Callable] = []


func _init(plot_key: Vector2i, terrain: QuadTreeTerrain, cover: LandCover, into: PropGroup) -> void:
	key = plot_key
	group = into
	_terrain = terrain
	_cover = cover
	_wrapped_corner_m = LandCover.wrap_place(key.x * PLOT_M, key.y * PLOT_M)
	_random.seed = hash(key)
	for row: int in TREES_PER_ROW:
		_steps.append(_plant_row.bind(row))
	var middle: Vector2 = LandCover.to_grid(_wrapped_corner_m + 0.5 * PLOT_M * Vector2.ONE)
	for row: int in range(floori(middle.y) - 2, floori(middle.y) + 3):
		for column: int in range(floori(middle.x) - 2, floori(middle.x) + 2):
			_steps.append(_plant_field.bind(Vector2i(column, row)))
	_steps.append(group.build)


## Does the next step, and returns whether it was the last.
func advance() -> bool:
	_steps.pop_front().call()
	return _steps.is_empty()


func _plant_row(row: int) -> void:
	var places_m: PackedVector2Array = []
	for column: int in TREES_PER_ROW:
		var cell: Vector2 = Vector2(column + 0.8 * _random.randf(), row + 0.8 * _random.randf())
		places_m.append(cell * PLOT_M / TREES_PER_ROW)
	for spot: Vector4 in _survey(places_m):
		var place_m: Vector2 = _wrapped_corner_m + Vector2(spot.x, spot.z)
		var woodedness: float = _cover.get_woodedness(place_m, spot.y)
		var luck: float = _random.randf()
		if spot.w > STEEPEST_WOOD_GRADE:
			continue
		if woodedness > 0.02 * luck:
			_plant_wood(spot, woodedness)
		elif woodedness > -0.03 and luck < 0.4:
			_add(Catalogue.Kind.BUSH, spot, _random.randf_range(0.8, 1.7), _pick_tint(0.1))
		elif luck < 0.06:
			_plant_open_ground(spot, _cover.get_crop(place_m))


## Birches and oaks line a wood, and firs fill its heart and the heights.
func _plant_wood(spot: Vector4, woodedness: float) -> void:
	var fir_chance: float = 5.0 * woodedness + spot.y / 300.0 - 0.35
	var size: float = _random.randf_range(0.75, 1.3)
	if _random.randf() < fir_chance:
		_add(Catalogue.Kind.FIR, spot, 1.1 * size, NEEDLES[0].lerp(NEEDLES[1], _random.randf()))
	elif _random.randf() < 0.35:
		_add(Catalogue.Kind.BIRCH, spot, size, _pick_tint(0.6))
	else:
		_add(Catalogue.Kind.OAK, spot, size, _pick_tint(0.12))


func _plant_open_ground(spot: Vector4, crop: LandCover.Crop) -> void:
	var luck: float = _random.randf()
	if not _is_farmland(spot):
		var kind: Catalogue.Kind = Catalogue.Kind.ROCK if luck < 0.5 else Catalogue.Kind.BUSH
		_add(kind, spot, _random.randf_range(0.6, 1.8), _pick_tint(0.2))
	elif crop == LandCover.Crop.STUBBLE and spot.w < 0.15:
		_add(Catalogue.Kind.BALE, spot, 1.0)
	elif crop <= LandCover.Crop.MEADOW and luck < 0.1:
		_add(Catalogue.Kind.OAK, spot, _random.randf_range(1.0, 1.45), _pick_tint(0.15))
	elif crop == LandCover.Crop.PASTURE and luck < 0.2:
		_add(Catalogue.Kind.ROCK, spot, _random.randf_range(0.4, 1.1))
	elif crop == LandCover.Crop.PASTURE and luck < 0.23 and spot.w < 0.12:
		_add(Catalogue.Kind.FARMHOUSE, spot, 1.0)


## Hedges two sides of a field, as far as they lie in this plot.
func _plant_field(field: Vector2i) -> void:
	var corner: Vector2 = Vector2(field.x + LandCover.get_stagger(field.y), field.y)
	# Every plot that the field touches must choose alike.
	var style: int = hash(Vector2i(Vector2(field).posmodv(LandCover.FIELD_COUNTS)))
	if style % 4 != 0:
		_plant_hedge(corner, Vector2.RIGHT, BUSHES_PER_FIELD, false)
	if style % 3 != 0:
		_plant_hedge(corner, Vector2.DOWN, BUSHES_PER_FIELD >> 1, style % 5 < 2)


func _plant_hedge(from_on_grid: Vector2, along: Vector2, count: int, is_windbreak: bool) -> void:
	var plot: Rect2 = Rect2(0.0, 0.0, PLOT_M, PLOT_M)
	var places_m: PackedVector2Array = []
	for bush: int in range(0, count, 3 if is_windbreak else 1):
		var place_m: Vector2 = LandCover.from_grid(from_on_grid + along * bush / count)
		if plot.has_point(place_m - _wrapped_corner_m):
			places_m.append(place_m - _wrapped_corner_m)
	for spot: Vector4 in _survey(places_m):
		var place_m: Vector2 = _wrapped_corner_m + Vector2(spot.x, spot.z)
		if not _is_farmland(spot) or _cover.get_woodedness(place_m, spot.y) > 0.0:
			continue
		if is_windbreak:
			_add(Catalogue.Kind.POPLAR, spot, _random.randf_range(0.85, 1.15), _pick_tint(0.15))
		elif _random.randf() < 0.07:
			_add(Catalogue.Kind.OAK, spot, _random.randf_range(0.7, 1.3), _pick_tint(0.15))
		else:
			_add(
				Catalogue.Kind.BUSH,
				spot,
				_random.randf_range(0.9, 1.4),
				_pick_tint(0.03).darkened(0.12)
			)


## The ground at each place that is dry, with its grade in W.
func _survey(places_m: PackedVector2Array) -> PackedVector4Array:
	var count: int = places_m.size()
	var east_m: PackedVector2Array = Transform2D(0.0, Vector2.RIGHT) * places_m
	var south_m: PackedVector2Array = Transform2D(0.0, Vector2.DOWN) * places_m
	var heights_m: PackedFloat64Array = _terrain.get_heights(
		key.x * PLOT_M, key.y * PLOT_M, places_m + east_m + south_m
	)
	var lowest_m: float = _terrain.settings.sea_level + SHORE_CLEARANCE_M
	var spots: PackedVector4Array = []
	for index: int in count:
		var y_m: float = heights_m[index]
		var rise: Vector2 = Vector2(
			heights_m[index + count] - y_m, heights_m[index + 2 * count] - y_m
		)
		if y_m > lowest_m:
			spots.append(Vector4(places_m[index].x, y_m, places_m[index].y, rise.length()))
	return spots


func _add(kind: Catalogue.Kind, spot: Vector4, size: float, tint: Color = Color.WHITE) -> void:
	var basis: Basis = Basis(Vector3.UP, _random.randf() * TAU).scaled(size * Vector3.ONE)
	var radius_m: float = 12.0 if kind == Catalogue.Kind.FARMHOUSE else size
	var road_m: float = _terrain.get_road_distance(key.x * PLOT_M + spot.x, key.y * PLOT_M + spot.z)
	if road_m > ROAD_CLEARANCE_M + radius_m:
		# Sunk, so that its downhill side meets the ground.
		group.add(kind, Transform3D(basis, Vector3(spot.x, spot.y - 0.5 * spot.w, spot.z)), tint)


func _is_farmland(spot: Vector4) -> bool:
	return spot.y < LandCover.FARM_LINE_M and spot.w < STEEPEST_FARM_GRADE


func _pick_tint(gold_chance: float) -> Color:
	var tints: Array[Color] = GOLDS if _random.randf() < gold_chance else GREENS
	return tints[_random.randi() % tints.size()].darkened(0.12 * _random.randf())
