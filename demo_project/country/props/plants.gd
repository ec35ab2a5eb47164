extends RefCounted
## Grows the meshes of trees, bushes and grass. Each stands at its origin, and its trunk goes on
## underground so that it never floats on a slope.

const Cutouts := preload("cutouts.gd")
const MeshBuilder := preload("mesh_builder.gd")

const BARK_COLOR: Color = Color(0.33, 0.27, 0.21)
const BIRCH_BARK_COLOR: Color = Color(0.66, 0.63, 0.56)
const ROOT_M: Vector3 = Vector3(0.0, -1.5, 0.0)
const GOLDEN_ANGLE_RAD: float = 2.39996

var _random: RandomNumberGenerator = RandomNumberGenerator.new()


func _init() -> void:
	_random.seed = 1


func oak() -> ArrayMesh:
	var builder: MeshBuilder = MeshBuilder.new()
	var fork_m: Vector3 = Vector3(0.15, 3.0, 0.0)
	var heart_m: Vector3 = Vector3(0.0, 6.5, 0.0)
	builder.add_limb(ROOT_M, fork_m, Vector2(0.55, 0.33), BARK_COLOR, 7)
	for bough: int in 9:
		var rise: float = bough / 8.0
		var reach_m: float = 3.9 * sqrt(1.0 - rise * rise) * _random.randf_range(0.8, 1.1)
		var lobe_m: Vector3 = _outward(bough) * reach_m + Vector3.UP * (5.0 + 5.2 * rise)
		builder.add_limb(fork_m + 0.4 * Vector3.DOWN, lobe_m, Vector2(0.22, 0.06), BARK_COLOR, 3)
		_add_lobe(builder, lobe_m, Vector3(1.7, 1.2, 1.7), heart_m, 9, 1.45)
	return builder.commit()


func birch() -> ArrayMesh:
	var builder: MeshBuilder = MeshBuilder.new()
	var top_m: Vector3 = Vector3(0.5, 11.5, 0.0)
	builder.add_limb(ROOT_M, top_m, Vector2(0.22, 0.05), BIRCH_BARK_COLOR)
	for bough: int in 8:
		var stem_m: Vector3 = top_m * lerpf(0.4, 1.0, bough / 7.0)
		var lobe_m: Vector3 = stem_m + _outward(bough) * (1.8 - 0.22 * bough)
		builder.add_limb(stem_m + 1.5 * Vector3.DOWN, lobe_m, Vector2(0.07, 0.03), BARK_COLOR, 3)
		_add_lobe(builder, lobe_m, Vector3(0.9, 1.2, 0.9), 0.6 * top_m, 6, 1.1)
	return builder.commit()


func poplar() -> ArrayMesh:
	var builder: MeshBuilder = MeshBuilder.new()
	builder.add_limb(ROOT_M, 12.0 * Vector3.UP, Vector2(0.38, 0.08), BARK_COLOR)
	for puff: int in 64:
		var rise: float = puff / 63.0
		var girth: float = sin(PI * lerpf(0.2, 0.97, rise))
		var centre_m: Vector3 = _outward(puff) * 1.15 * girth + Vector3.UP * (2.6 + 15.0 * rise)
		var normal: Vector3 = _outward(puff) + 0.5 * Vector3.UP
		builder.add_puff(centre_m, 0.65 + 0.65 * girth, normal, lerpf(0.8, 1.0, rise))
	return builder.commit()


func fir() -> ArrayMesh:
	var builder: MeshBuilder = MeshBuilder.new()
	builder.add_limb(ROOT_M, 15.5 * Vector3.UP, Vector2(0.36, 0.03), BARK_COLOR)
	for bough: int in 96:
		var rise: float = (bough / 95.0) ** 0.85
		var outward: Vector3 = _outward(bough)
		var reach_m: float = lerpf(3.9, 0.45, rise) * _random.randf_range(0.8, 1.1)
		var root_m: Vector3 = Vector3.UP * lerpf(4.0, 16.6, rise)
		var tip_m: Vector3 = root_m + outward * reach_m + Vector3.DOWN * (0.5 * reach_m + 0.8)
		var across: Vector3 = outward.cross(Vector3.UP).rotated(outward, _random.randfn(0.0, 0.4))
		var across_m: Vector3 = across * (0.75 * reach_m + 0.3)
		var normal: Vector3 = outward + 0.6 * Vector3.UP
		builder.add_frond(Cutouts.Layer.BOUGH, root_m, tip_m, across_m, normal, 0.6)
	return builder.commit()


func bush() -> ArrayMesh:
	var builder: MeshBuilder = MeshBuilder.new()
	_add_lobe(builder, 0.9 * Vector3.UP, Vector3(1.2, 0.8, 1.2), Vector3.ZERO, 13, 1.0)
	return builder.commit()


## Three crossed cutouts of grass or flowers, lit as the ground is.
func tuft(layer: Cutouts.Layer) -> ArrayMesh:
	var builder: MeshBuilder = MeshBuilder.new()
	for sheet: int in 3:
		var across: Vector3 = Vector3.RIGHT.rotated(Vector3.UP, TAU * sheet / 3.0)
		var lean_m: Vector3 = 0.15 * across.cross(Vector3.UP)
		var root_m: Vector3 = lean_m + 0.08 * Vector3.DOWN
		var tip_m: Vector3 = 2.0 * lean_m + 0.5 * Vector3.UP
		builder.add_frond(layer, root_m, tip_m, 1.1 * across, Vector3.UP, 0.78)
	return builder.commit()


## Puffs over an ellipsoid. Each is lit partly as the lobe and partly as the whole crown.
func _add_lobe(
	builder: MeshBuilder,
	centre_m: Vector3,
	radii_m: Vector3,
	heart_m: Vector3,
	puff_count: int,
	puff_radius_m: float
) -> void:
	var first_turn: int = _random.randi_range(0, 20)
	for puff: int in puff_count:
		var up: float = lerpf(-0.7, 0.95, puff / (puff_count - 1.0))
		var direction: Vector3 = _outward(first_turn + puff) * sqrt(1.0 - up * up) + Vector3.UP * up
		var place_m: Vector3 = centre_m + direction * radii_m
		var normal: Vector3 = 0.6 * direction + heart_m.direction_to(place_m) + 0.3 * Vector3.UP
		var radius_m: float = puff_radius_m * _random.randf_range(0.85, 1.15)
		builder.add_puff(place_m, radius_m, normal, 0.84 + 0.16 * normal.normalized().y)


## Level directions that never line up, as on a real stem.
func _outward(index: int) -> Vector3:
	return Vector3.RIGHT.rotated(Vector3.UP, GOLDEN_ANGLE_RAD * index)
