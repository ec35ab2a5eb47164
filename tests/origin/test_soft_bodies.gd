# run-with: godot-physics, jolt
extends TestCase
## A cloth that swings from two pinned corners.

const OFFSET := Vector3(300, 0, -200)
const FREE_CORNER := 24

var target := Marker3D.new()
var origin := FloatingOrigin.new()


func _init() -> void:
	add_child(target)
	origin.target = target
	origin.enabled = false
	add_child(origin)


func test_a_cloth_swings_through_shifts_as_it_does_with_none() -> void:
	var calm := await _swing(Vector3.ZERO)
	var shifted := await _swing(OFFSET)
	assert_greater(calm[0].distance_to(calm[-1]), 0.3, "the corner's swing")
	var strays_m := range(calm.size()).map(func(at): return calm[at].distance_to(shifted[at]))
	assert_less(strays_m.max(), 0.02, "the furthest that the corner strays")


func test_a_cloth_that_is_new_or_disabled_is_no_trouble() -> void:
	var disabled := _add_cloth(self)
	await simulate_ticks(2)
	disabled.process_mode = PROCESS_MODE_DISABLED
	var cloth := _add_cloth(self)
	origin.shift_to(OFFSET.x, OFFSET.y, OFFSET.z)
	await simulate_ticks(2)
	assert_near(cloth.get_point_transform(0) + OFFSET, Vector3(1, 5, 1), 0.01, "a pinned corner")


func test_a_cloth_goes_with_the_node_that_it_is_under() -> void:
	var cloth := _add_cloth(target)
	await simulate_ticks(5)
	origin.teleport(target, 4_900_000.25, 0, 0)
	await simulate_ticks(2)
	assert_near(cloth.get_point_transform(0), Vector3(1.25, 5, 1), 0.01, "a pinned corner")


func test_a_teleport_puts_the_middle_of_a_cloth_at_the_place() -> void:
	var cloth := _add_cloth(self)
	for x_m in [300.0, -40.0]:
		origin.teleport(cloth, x_m, 20, 0)
		await simulate_ticks(2)
		var corner := origin.to_scene(x_m + 1.0, 20, 1)
		assert_near(cloth.get_point_transform(0), corner, 0.05, "a pinned corner")
		origin.shift_to(OFFSET.x, OFFSET.y, OFFSET.z)


## The true path of the free corner, with three shifts by [param offset] on the way.
func _swing(offset: Vector3) -> Array[Vector3]:
	await simulate_ticks(1)
	var cloth := _add_cloth(self)
	var path: Array[Vector3] = []
	for tick in 40:
		await simulate_ticks(1)
		if tick % 10 == 9 and tick < 30:
			origin.shift_to(origin.origin_x + offset.x, 0, origin.origin_z + offset.z)
		var corner := origin.to_true(cloth.get_point_transform(FREE_CORNER))
		path.append(Vector3(corner[0], corner[1], corner[2]))
	cloth.free()
	return path


func _add_cloth(parent: Node) -> SoftBody3D:
	var cloth := SoftBody3D.new()
	cloth.mesh = PlaneMesh.new()
	cloth.mesh.subdivide_width = 3
	cloth.mesh.subdivide_depth = 3
	cloth.position.y = 5.0
	parent.add_child(cloth)
	cloth.set_point_pinned(0, true)
	cloth.set_point_pinned(4, true)
	return cloth
