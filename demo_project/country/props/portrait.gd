extends RefCounted
## Paints a plant as seen from the side, for portrait.gdshader to show in the distance.

const Cutouts := preload("cutouts.gd")

const SIDE_PX: int = 64
const DOTS_PER_PX: float = 2.0


## The side of the square, standing on the plant's origin, that its portrait covers.
static func get_side_m(mesh: ArrayMesh) -> float:
	var bounds: AABB = mesh.custom_aabb
	return maxf(bounds.end.y, 2.0 * maxf(bounds.end.x, -bounds.position.x))


## Red is brightness, green is how much is foliage, and blue is how far the surface faces up.
static func paint(mesh: ArrayMesh, cutouts: Cutouts) -> Image:
	var arrays: Array = mesh.surface_get_arrays(0)
	var positions_m: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var normals: PackedVector3Array = arrays[Mesh.ARRAY_NORMAL]
	var colors: PackedColorArray = arrays[Mesh.ARRAY_COLOR]
	var uvs: PackedVector2Array = arrays[Mesh.ARRAY_TEX_UV]
	var on_screen_m: PackedVector2Array = arrays[Mesh.ARRAY_TEX_UV2]
	var indices: PackedInt32Array = arrays[Mesh.ARRAY_INDEX]
	var px_per_m: float = SIDE_PX / get_side_m(mesh)
	var pixels: PackedVector2Array = []
	for index: int in positions_m.size():
		var flat_m: Vector2 = (
			Vector2(positions_m[index].x, positions_m[index].y) + on_screen_m[index]
		)
		pixels.append(Vector2(0.5 * SIDE_PX, SIDE_PX) + flat_m * Vector2(px_per_m, -px_per_m))

	var back_to_front: Array = range(0, indices.size(), 3)
	back_to_front.sort_custom(
		func(a: int, b: int) -> bool: return positions_m[indices[a]].z < positions_m[indices[b]].z
	)
	var image: Image = Image.create(SIDE_PX, SIDE_PX, false, Image.FORMAT_RGBA8)
	for first: int in back_to_front:
		var a: int = indices[first]
		var b: int = indices[first + 1]
		var c: int = indices[first + 2]
		var layer: int = floori(uvs[a].y / 2.0)
		var brightness: float = (colors[a].r + colors[b].r + colors[c].r) / 3.0
		_stipple(
			image,
			Transform2D(pixels[b] - pixels[a], pixels[c] - pixels[a], pixels[a]),
			cutouts.images[layer],
			Transform2D(uvs[b] - uvs[a], uvs[c] - uvs[a], uvs[a] - Vector2(0.0, 2.0 * layer)),
			Color(brightness, colors[a].a, 0.5 + 0.5 * normals[a].y)
		)
	return image


## Dots a triangle wherever its cutout is solid. The transforms lead from a unit triangle.
static func _stipple(
	image: Image, to_pixel: Transform2D, cutout: Image, to_uv: Transform2D, color: Color
) -> void:
	var frame: Rect2 = Rect2(0.0, 0.0, SIDE_PX, SIDE_PX)
	for dot: int in ceili(0.5 * absf(to_pixel.determinant()) * DOTS_PER_PX):
		# These two irrational steps cover a square evenly.
		var point: Vector2 = (Vector2(0.7548777, 0.5698403) * (dot + 1)).posmod(1.0)
		if point.x + point.y > 1.0:
			point = Vector2.ONE - point
		var texel: Color = cutout.get_pixelv(to_uv * point * (Cutouts.SIDE_PX - 1))
		if texel.a > 0.5 and frame.has_point(to_pixel * point):
			image.set_pixelv(to_pixel * point, Color(color, 1.0) * Color(texel.r, 1.0, 1.0))
