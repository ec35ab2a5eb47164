extends TestCase
## What the suites of things that a shift carries share.

## The ways in which a script may make up for a shift by itself.
enum Handler { NONE, AT_ONCE, DEFERRED, NEXT_FRAME }

## Origins to go through in turn: near, far, back, and a small step.
const ORIGINS: Array[Vector3] = [
	Vector3(2001, 3, -40),
	Vector3(4_900_000, 0, -900),
	Vector3(-30, -7, 1500),
	Vector3(-28, -7, 1501)
]

var origin := FloatingOrigin.new()


func _init() -> void:
	origin.enabled = false
	add_child(origin)


func shift_to(origin_m: Vector3) -> void:
	origin.shift_to(origin_m.x, origin_m.y, origin_m.z)


func true_m(position: Vector3, of := origin) -> Vector3:
	var numbers := of.to_true(position)
	return Vector3(numbers[0], numbers[1], numbers[2])


## Checks a node's true position to a millimetre, or to a step of its position where that is more.
func assert_at(node: Node3D, expected_m: Vector3, what := "", of := origin) -> void:
	var tolerance_m := 0.001 + 3e-7 * node.global_position.length()
	assert_near(true_m(node.global_position, of), expected_m, tolerance_m, what)


func add(node: Node3D, parent: Node, position := Vector3.ZERO, node_name := "") -> Node3D:
	node.position = position
	if node_name:
		node.name = node_name
	parent.add_child(node)
	return node


## Has [param cure] called with each shift's offset. Returns what to disconnect.
func handle(how: Handler, cure: Callable) -> Callable:
	var handler := func(offset: Vector3) -> void:
		if how == Handler.NEXT_FRAME:
			await get_tree().process_frame
		if how != Handler.NONE:
			cure.call(offset)
	origin.shifted.connect(handler, CONNECT_DEFERRED if how == Handler.DEFERRED else 0)
	return handler


## An animation that takes [param path] through [param keys], one a second.
static func animation_of(path: String, keys: Array, type := Animation.TYPE_VALUE) -> Animation:
	var animation := Animation.new()
	animation.length = keys.size() - 1
	animation.add_track(type)
	animation.track_set_path(0, path)
	for second in keys.size():
		if type == Animation.TYPE_BEZIER:
			animation.bezier_track_insert_key(0, second, keys[second])
		else:
			animation.track_insert_key(0, second, keys[second])
	return animation


static func library_of(animations: Dictionary) -> AnimationLibrary:
	var library := AnimationLibrary.new()
	for animation_name: String in animations:
		library.add_animation(animation_name, animations[animation_name])
	return library


static func add_player(parent: Node, library: AnimationLibrary, playing := "a") -> AnimationPlayer:
	var player := AnimationPlayer.new()
	player.name = "Player"
	player.add_animation_library("", library)
	parent.add_child(player)
	if playing:
		player.play(playing)
	return player
