extends RefCounted
## Ground with an obstacle on it, which starts at zero and lies towards −Z.

const SINGLE := ["kerb", "bevel", "hump", "log", "bar", "stones", "pothole", "mesh", "height_map"]
const SPAN_M := 900.0

var body := StaticBody3D.new()
var _random: RandomNumberGenerator


func _init(kind: String, height_m: float, random: RandomNumberGenerator) -> void:
	_random = random
	if kind == "pothole":
		_add_slab(-SPAN_M, 0.0, 0.0)
		_add_slab(random.randf_range(0.2, 2.0), SPAN_M, 0.0)
	_add_slab(-SPAN_M, SPAN_M, -height_m if kind == "pothole" else 0.0)
	if has_method("_add_" + kind):
		call("_add_" + kind, height_m)


func _add_kerb(height_m: float) -> void:
	_add_slab(0.0, SPAN_M, height_m)


func _add_bar(height_m: float) -> void:
	_add_slab(0.0, height_m, height_m)


func _add_stairs(height_m: float) -> void:
	var tread_m := _random.randf_range(0.25, 0.6)
	for step in 8:
		_add_slab(step * tread_m, SPAN_M, (step + 1) * height_m)


## A kerb with a sloped top edge, of triangles as a road's is.
func _add_bevel(height_m: float) -> void:
	var size_m := _random.randf_range(0.2, 1.0) * height_m
	var run_m := size_m * _random.randf_range(0.3, 2.0)
	var outline := [Vector2(0, 0), Vector2(0.001, height_m - size_m), Vector2(run_m, height_m)]
	_add_profile(outline + [Vector2(2.0, height_m), Vector2(2.001, 0)])


## Any outline at all.
func _add_mesh(height_m: float) -> void:
	var outline := [Vector2.ZERO]
	for corner in 10:
		var ahead_m: float = outline[-1].x + _random.randf_range(0.005, 0.4)
		outline.append(Vector2(ahead_m, _random.randf() * height_m))
	outline[_random.randi_range(1, 10)].y = height_m
	_add_profile(outline + [Vector2(outline[-1].x + 0.05, 0)])


func _add_hump(height_m: float) -> void:
	_add_roller(height_m * _random.randf_range(1.0, 15.0), height_m)


func _add_log(height_m: float) -> void:
	_add_roller(height_m / 2.0, height_m)


func _add_stones(height_m: float) -> void:
	for stone in 24:
		var shape := ConvexPolygonShape3D.new()
		var points := PackedVector3Array([Vector3.UP * height_m])
		for corner in 10:
			var across := Vector3.FORWARD.rotated(Vector3.UP, corner * TAU / 10)
			var up_m := _random.randf() * height_m * (corner % 2) - 0.01
			points.append(across * _random.randf_range(1.0, 2.5) * height_m + Vector3.UP * up_m)
		shape.points = points
		_add(shape, Vector3(_random.randf_range(-2, 2), 0, -_random.randf_range(0.5, 5)))


func _add_height_map(height_m: float) -> void:
	const COUNT := 33
	var shape := HeightMapShape3D.new()
	shape.map_width = COUNT
	shape.map_depth = COUNT
	var heights := PackedFloat32Array()
	for index in COUNT * COUNT:
		var is_inside := index % COUNT % (COUNT - 1) and floori(index / 33.0) % (COUNT - 1)
		heights.append(_random.randf() * height_m / 0.3 if is_inside else 0.0)
	shape.map_data = heights
	_add(shape, Vector3(0, 0, -4.8)).scale = Vector3.ONE * 0.3


func _add_roller(radius_m: float, height_m: float) -> void:
	var shape := CapsuleShape3D.new()
	shape.height = 60.0
	shape.radius = radius_m
	var half_m := sqrt(height_m * (2.0 * radius_m - height_m))
	var centre := Vector3(0, height_m - radius_m, -maxf(half_m, height_m / 2.0))
	_add(shape, centre).rotation.z = PI / 2


func _add_profile(outline: Array) -> void:
	var faces := PackedVector3Array()
	for index in outline.size() - 1:
		var near := Vector3(0, outline[index].y, -outline[index].x)
		var far := Vector3(0, outline[index + 1].y, -outline[index + 1].x)
		var side := Vector3.RIGHT * 30.0
		faces.append_array([near - side, far - side, far + side])
		faces.append_array([near - side, far + side, near + side])
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	_add(shape, Vector3.ZERO)


func _add_slab(near_m: float, far_m: float, top_m: float) -> void:
	var shape := BoxShape3D.new()
	shape.size = Vector3(2.0 * SPAN_M, top_m + 4.0, far_m - near_m)
	_add(shape, Vector3(0, top_m - shape.size.y / 2.0, -(near_m + far_m) / 2.0))


func _add(shape: Shape3D, place: Vector3) -> CollisionShape3D:
	var node := CollisionShape3D.new()
	node.shape = shape
	node.position = place
	body.add_child(node)
	return node
