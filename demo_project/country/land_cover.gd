extends RefCounted
## Where the woods and the fields lie. ground.gdshader paints by the same maps and formulas, so
## trees stand on woodland and hedges run between fields.
##
## Places are true X and Z wrapped at PERIOD_M, as the terrain's UVs are.

enum Crop { PASTURE, MEADOW, CLOVER, WHEAT, STUBBLE, PLOUGH, LAVENDER }

const PERIOD_M: float = 8192.0
const FIELD_SIZE_M: Vector2 = Vector2(256.0, 128.0)
const FIELD_COUNTS: Vector2i = Vector2i(PERIOD_M * Vector2.ONE / FIELD_SIZE_M)
const WOODS_MAP_SIDE_PX: int = 512
const FARM_LINE_M: float = 150.0
const TREE_LINE_M: float = 620.0
## In the order of Crop. Alpha is how strongly its rows show.
const CROP_COLORS: Array[Color] = [
	Color(0.42, 0.5, 0.22, 0.0),
	Color(0.55, 0.56, 0.27, 0.1),
	Color(0.33, 0.45, 0.22, 0.35),
	Color(0.8, 0.66, 0.32, 0.3),
	Color(0.73, 0.66, 0.42, 0.45),
	Color(0.49, 0.38, 0.27, 0.7),
	Color(0.5, 0.43, 0.62, 1.0),
]
const CROP_WEIGHTS: PackedFloat32Array = [5.0, 4.0, 2.5, 4.0, 2.0, 0.8, 0.6]

var _woods_map: Image
var _crops: Array[Crop] = []


func _init() -> void:
	var noise: FastNoiseLite = FastNoiseLite.new()
	noise.frequency = 0.021
	noise.fractal_octaves = 4
	_woods_map = noise.get_seamless_image(WOODS_MAP_SIDE_PX, WOODS_MAP_SIDE_PX)
	_woods_map.generate_mipmaps()
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	random.seed = 1
	for field: int in FIELD_COUNTS.x * FIELD_COUNTS.y:
		_crops.append(random.rand_weighted(CROP_WEIGHTS) as Crop)


## Hands the maps to a material that uses ground.gdshader.
func paint(ground: ShaderMaterial) -> void:
	var crop_map: Image = Image.create(FIELD_COUNTS.x, FIELD_COUNTS.y, false, Image.FORMAT_RGBA8)
	for row: int in FIELD_COUNTS.y:
		for column: int in FIELD_COUNTS.x:
			crop_map.set_pixel(column, row, CROP_COLORS[_crops[row * FIELD_COUNTS.x + column]])
	ground.set_shader_parameter(&"crop_map", ImageTexture.create_from_image(crop_map))
	ground.set_shader_parameter(&"woods_map", ImageTexture.create_from_image(_woods_map))
	ground.set_shader_parameter(&"farm_line_m", FARM_LINE_M)
	ground.set_shader_parameter(&"tree_line_m", TREE_LINE_M)


## Above zero in a wood, and more the deeper in. Woods favour the slopes above the farms.
func get_woodedness(place_m: Vector2, height_m: float) -> float:
	var pixel: Vector2i = Vector2i(place_m.posmod(PERIOD_M) * (WOODS_MAP_SIDE_PX / PERIOD_M))
	var upland: float = 0.2 * smoothstep(0.6 * FARM_LINE_M, 1.4 * FARM_LINE_M, height_m)
	var alpine: float = 0.7 * smoothstep(0.6 * TREE_LINE_M, 1.2 * TREE_LINE_M, height_m)
	return _woods_map.get_pixelv(pixel % WOODS_MAP_SIDE_PX).r - 0.57 + upland - alpine


func get_crop(place_m: Vector2) -> Crop:
	var on_grid: Vector2 = to_grid(place_m)
	var row: int = floori(on_grid.y)
	var column: int = posmod(floori(on_grid.x - get_stagger(row)), FIELD_COUNTS.x)
	return _crops[posmod(row, FIELD_COUNTS.y) * FIELD_COUNTS.x + column]


## Roughly the colour of what grows on gentle ground here.
func get_growth_color(place_m: Vector2, height_m: float) -> Color:
	var is_sown: bool = height_m < FARM_LINE_M and get_woodedness(place_m, height_m) < 0.0
	return CROP_COLORS[get_crop(place_m) if is_sown else Crop.PASTURE]


static func wrap_place(true_x_m: float, true_z_m: float) -> Vector2:
	return Vector2(fposmod(true_x_m, PERIOD_M), fposmod(true_z_m, PERIOD_M))


## Fields are laid like bricks, on a grid that is bent so that no hedge runs straight for long.
static func to_grid(place_m: Vector2) -> Vector2:
	var x_m: float = place_m.x + _bend_m(place_m.y)
	return Vector2(x_m, place_m.y + _bend_m(x_m)) / FIELD_SIZE_M


static func from_grid(on_grid: Vector2) -> Vector2:
	var bent_m: Vector2 = on_grid * FIELD_SIZE_M
	var z_m: float = bent_m.y - _bend_m(bent_m.x)
	return Vector2(bent_m.x - _bend_m(z_m), z_m)


## How far along a row of the grid its first field starts.
static func get_stagger(row: int) -> float:
	return posmod(3 * row, 8) / 8.0


static func _bend_m(along_m: float) -> float:
	var angle_rad: float = TAU * along_m / PERIOD_M
	return 110.0 * sin(3.0 * angle_rad) + 22.0 * sin(11.0 * angle_rad)
