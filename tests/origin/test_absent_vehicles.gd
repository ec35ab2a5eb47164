# run-with: godot-physics, jolt
extends TestCase
## A vehicle's saved state holds its true place, also while it or its level is out of the tree.

const CAR := preload("res://addons/backroads/presets/hatchback.tscn")
const FAR_M := 5000.0
const HOMES := ["before the car", "after the car", "outside the level"]

var level: Node3D
var origin: FloatingOrigin
var car: RaycastVehicle


func test_a_state_is_saved_and_restored_while_its_level_is_away() -> void:
	for home in HOMES:
		await _build(home)
		var states := []
		car.tree_exiting.connect(func(): states.append(car.save_state()), CONNECT_ONE_SHOT)
		remove_child(level)
		states.append(car.save_state())
		for state in states:
			assert_near(state[0], FAR_M, 0.01, "the saved place, with the origin " + home)
		states[1][0] += 100.0
		assert_equal(car.restore_state(states[1]), OK)
		add_child(level)
		await _assert_at(FAR_M + 100.0, home)


func test_a_state_is_restored_as_its_level_enters() -> void:
	for home in HOMES:
		await _build(home)
		var state := car.save_state()
		state[0] += 100.0
		remove_child(level)
		car.tree_entered.connect(car.restore_state.bind(state), CONNECT_ONE_SHOT)
		add_child(level)
		await _assert_at(FAR_M + 100.0, home)


func test_a_new_car_takes_a_state_before_it_is_added_whatever_shifts_meanwhile() -> void:
	for home in HOMES:
		for shifts in [false, true]:
			await _build(home)
			var state := car.save_state()
			car.free()
			car = _make_car()
			assert_equal(car.restore_state(state), OK)
			if shifts:
				origin.shift_to(FAR_M - 700.0, 0, 30)
			assert_near(car.save_state()[0], FAR_M, 0.01, "the place that it would save")
			var parent := Node3D.new()
			parent.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(30, 0, 0))
			level.add_child(parent)
			parent.add_child(car)
			assert_near(car.global_basis.z, Vector3.BACK, 0.001, "its heading")
			await _assert_at(FAR_M, home)


func test_a_pooled_car_is_saved_and_restored_between_shifts() -> void:
	await _build(HOMES[0])
	level.remove_child(car)
	origin.shift_to(FAR_M - 700.0, 0, 30)
	var state := car.save_state()
	assert_near(state[0], FAR_M, 0.01, "the saved place")
	state[0] += 100.0
	car.restore_state(state)
	origin.shift_to(FAR_M + 900.0, 0, 0)
	level.add_child(car)
	await _assert_at(FAR_M + 100.0, HOMES[0])


func _make_car() -> RaycastVehicle:
	var made: RaycastVehicle = CAR.instantiate()
	made.gravity_scale = 0.0
	return made


func _build(home: String) -> void:
	level = Node3D.new()
	origin = FloatingOrigin.new()
	origin.enabled = false
	car = _make_car()
	level.add_child(car)
	(self if home == HOMES[2] else level).add_child(origin)
	if home == HOMES[0]:
		level.move_child(origin, 0)
	add_child(level)
	origin.shift_to(FAR_M, 0, 0)
	car.teleport(Transform3D.IDENTITY)
	await simulate_ticks(2)


func _assert_at(x_m: float, home: String) -> void:
	await simulate_ticks(2)
	assert_near(origin.to_true(car.global_position)[0], x_m, 0.01, "x, with the origin " + home)
	origin.free()
	level.free()
