extends RefCounted
## Every kind of prop, with its mesh and how far off it is drawn.

## Those up to BUSH have a portrait, which stands in for the mesh beyond NEAR_M.
enum Kind {
	OAK, BIRCH, POPLAR, FIR, BUSH, ROCK, BALE, FARMHOUSE, GRASS, FLOWERS, POST, CHEVRON, POLE, WIRES
}

const Cutouts := preload("cutouts.gd")
const Fixtures := preload("fixtures.gd")
const Plants := preload("plants.gd")
const Portrait := preload("portrait.gd")

const NEAR_M: float = 240.0
const FAR_M: float = 2200.0
## The radius and the height of what a car can hit, at a scale of 1.
const SOLID_SIZES_M: Dictionary[Kind, Vector2] = {
	Kind.OAK: Vector2(0.45, 5.0),
	Kind.BIRCH: Vector2(0.2, 5.0),
	Kind.POPLAR: Vector2(0.35, 5.0),
	Kind.FIR: Vector2(0.33, 5.0),
	Kind.ROCK: Vector2(0.9, 0.7),
	Kind.BALE: Vector2(0.8, 1.5),
	Kind.FARMHOUSE: Vector2(5.0, 6.0),
}

var meshes: Dictionary[Kind, ArrayMesh] = {}
var reaches_m: Dictionary[Kind, float] = {}
var portrait_sides_m: Dictionary[Kind, float] = {}
var portrait_mesh: QuadMesh = QuadMesh.new()

var _cutouts: Cutouts = Cutouts.new()
var _cutout_texture: Texture2DArray = Cutouts.to_texture(_cutouts.images)


func _init() -> void:
	var plants: Plants = Plants.new()
	_add(Kind.OAK, plants.oak(), NEAR_M, 0.0)
	_add(Kind.BIRCH, plants.birch(), NEAR_M, 0.0)
	_add(Kind.POPLAR, plants.poplar(), NEAR_M, 0.0)
	_add(Kind.FIR, plants.fir(), NEAR_M, 0.0)
	_add(Kind.BUSH, plants.bush(), NEAR_M, 0.0)
	_add_portraits()
	_add(Kind.ROCK, Fixtures.rock(), 400.0, 100.0)
	_add(Kind.BALE, Fixtures.bale(), 500.0, 100.0)
	_add(Kind.FARMHOUSE, Fixtures.farmhouse(), FAR_M, 300.0)
	_add(Kind.GRASS, plants.tuft(Cutouts.Layer.GRASS), 130.0, 70.0)
	_add(Kind.FLOWERS, plants.tuft(Cutouts.Layer.FLOWERS), 70.0, 20.0)
	_add(Kind.POST, Fixtures.marker_post(), 300.0, 60.0)
	_add(Kind.CHEVRON, Fixtures.chevron(), 350.0, 60.0)
	_add(Kind.POLE, Fixtures.telegraph_pole(), 450.0, 60.0)
	_add(Kind.WIRES, Fixtures.wires(), 200.0, 0.0)


func _add(kind: Kind, mesh: ArrayMesh, reach_m: float, shrink_m: float) -> void:
	var material: ShaderMaterial = ShaderMaterial.new()
	material.shader = preload("prop.gdshader")
	material.set_shader_parameter(&"cutouts", _cutout_texture)
	material.set_shader_parameter(&"reach_m", reach_m)
	material.set_shader_parameter(&"shrink_m", shrink_m)
	mesh.surface_set_material(0, material)
	meshes[kind] = mesh
	reaches_m[kind] = reach_m


func _add_portraits() -> void:
	var portraits: Array[Image] = []
	for kind: Kind in meshes:
		portraits.append(Portrait.paint(meshes[kind], _cutouts))
		portrait_sides_m[kind] = Portrait.get_side_m(meshes[kind])
	var material: ShaderMaterial = ShaderMaterial.new()
	material.shader = preload("portrait.gdshader")
	material.set_shader_parameter(&"portraits", Cutouts.to_texture(portraits))
	material.set_shader_parameter(&"from_m", NEAR_M)
	material.set_shader_parameter(&"reach_m", FAR_M)
	portrait_mesh.material = material
	portrait_mesh.custom_aabb = AABB(Vector3(-0.5, 0.0, -0.5), Vector3.ONE)
