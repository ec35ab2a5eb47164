extends RefCounted
## Draws the grey pictures that foliage is cut from. Each is a layer of one texture array.

enum Layer { SOLID, LEAVES, BOUGH, GRASS, FLOWERS }

const SIDE_PX: int = 256

## In the order of Layer.
var images: Array[Image] = []

var _random: RandomNumberGenerator = RandomNumberGenerator.new()


func _init() -> void:
	_random.seed = 1
	var solid: String = '<rect width="100" height="100" fill="white"/>'
	for shapes: String in [solid, _leaves(), _bough(), _grass(), _flowers()]:
		var image: Image = Image.new()
		var svg: String = '<svg viewBox="0 0 100 100" width="%d" height="%d">%s</svg>'
		image.load_svg_from_string(svg % [SIDE_PX, SIDE_PX, shapes])
		images.append(image)


## The shaders divide by alpha again, so that the mipmaps have no dark fringe.
static func to_texture(layers: Array[Image]) -> Texture2DArray:
	var prepared: Array[Image] = []
	for layer: Image in layers:
		var image: Image = layer.duplicate()
		image.premultiply_alpha()
		image.generate_mipmaps()
		prepared.append(image)
	var texture: Texture2DArray = Texture2DArray.new()
	texture.create_from_images(prepared)
	return texture


func _leaves() -> String:
	var shapes: String = ""
	for leaf: int in 170:
		var outward: Vector2 = Vector2.from_angle(_random.randf() * TAU)
		var stalk: Vector2 = Vector2(50.0, 50.0) + outward * 37.0 * _random.randf() ** 0.6
		var tip: Vector2 = stalk + outward.rotated(_random.randfn(0.0, 0.8)) * 11.0
		shapes += _blade(stalk, tip, 5.5, _random.randf_range(0.74, 1.0) - 0.001 * stalk.y)
	return shapes


## It grows up the picture.
func _bough() -> String:
	var shapes: String = _blade(Vector2(50.0, 100.0), Vector2(50.0, 1.0), 20.0, 0.75)
	for twig: int in 90:
		var along: float = _random.randf()
		var stalk: Vector2 = Vector2(50.0, 98.0 - 84.0 * along)
		var side: float = _random.randf_range(0.5, 1.0) * (1.0 if twig % 2 else -1.0)
		var length: float = 54.0 * sin(PI * lerpf(0.25, 0.93, along))
		var tip: Vector2 = stalk + Vector2.UP.rotated(side) * length
		shapes += _blade(stalk, tip, 4.5, _random.randf_range(0.75, 1.0))
	return shapes


func _grass() -> String:
	var shapes: String = ""
	for blade: int in 70:
		var across: float = _random.randf_range(-1.0, 1.0)
		var root: Vector2 = Vector2(50.0 + 34.0 * across, 108.0)
		var length: float = _random.randf_range(45.0, 105.0) * (1.0 - 0.4 * across * across)
		var tip: Vector2 = root + Vector2.UP.rotated(_random.randfn(0.2 * across, 0.1)) * length
		shapes += _blade(root, tip, 1.7, _random.randf_range(0.84, 1.0))
	return shapes


func _flowers() -> String:
	var shapes: String = ""
	for flower: int in 14:
		var x: float = _random.randf_range(8.0, 92.0)
		var y: float = _random.randf_range(8.0, 50.0)
		shapes += '<ellipse cx="%f" cy="%f" rx="2.6" ry="3.4" fill="white"/>' % [x, y]
	return shapes


func _blade(from: Vector2, to: Vector2, width: float, brightness: float) -> String:
	var across: Vector2 = from.direction_to(to).orthogonal() * width
	var left: Vector2 = from.lerp(to, 0.4) + across
	var right: Vector2 = from.lerp(to, 0.4) - across
	var grey: String = Color(brightness, brightness, brightness).to_html(false)
	return (
		'<path d="M%f %fQ%f %f %f %fQ%f %f %f %f" fill="#%s"/>'
		% [from.x, from.y, left.x, left.y, to.x, to.y, right.x, right.y, from.x, from.y, grey]
	)
