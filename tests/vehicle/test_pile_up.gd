# run-with: godot-physics, jolt
# timeout-s: 900
extends "res://tests/presets/preset_case.gd"
## Thirty presets meet at one spot. Their wheels must throw none of them.

enum Wheels { ALL, BLIND_TO_CARS, NONE }

const CAR_COUNT := 30
const GROUND_LAYER := 1
const EMPTY_LAYER := 4


func test_no_car_flies_much_higher_than_the_same_hulls_do_with_no_wheels() -> void:
	add_ground(Transform3D.IDENTITY, Vector3(2000, 10, 2000))
	for trial in 12 if is_long_run() else 2:
		var speed: float = [35.0, 20.0, 50.0][trial % 3]
		var with_wheels_m := await _highest_m(trial, speed, Wheels.ALL)
		var blind_m := await _highest_m(trial, speed, Wheels.BLIND_TO_CARS)
		var bare_m := await _highest_m(trial, speed, Wheels.NONE)
		var heights_m := [speed, with_wheels_m, blind_m, bare_m]
		print("%.0f m/s: %.2f m, with wheels blind to cars %.2f m, with none %.2f m" % heights_m)
		assert_less(with_wheels_m, minf(blind_m, bare_m) + 1.0, "the height in trial %d" % trial)


## How far any centre of mass rises above where it is on its wheels.
func _highest_m(trial: int, speed: float, wheels: Wheels) -> float:
	var random := RandomNumberGenerator.new()
	random.seed = trial
	var cars: Array[RaycastVehicle] = []
	for index in CAR_COUNT:
		var car := make_preset(PRESETS[(index + trial) % PRESETS.size()], false)
		car.collision_mask = GROUND_LAYER | car.collision_layer
		for wheel in car.get_wheels():
			wheel.collision_mask = [0, GROUND_LAYER, EMPTY_LAYER][wheels]
			wheel.swept = wheel.swept or trial % 2 == 1
		if wheels == Wheels.NONE:
			car.physics_material_override = PhysicsMaterial.new()
			car.physics_material_override.friction = 0.2
		var turn := Basis(Vector3.UP, TAU * index / CAR_COUNT)
		var distance_m := 30.0 + index % 3 * 9.0 + random.randf()
		cars.append(spawn(car, Transform3D(turn, turn.z * distance_m), speed))
	var highest_m := 0.0
	for tick in 300:
		await simulate_ticks(1)
		for car in cars:
			highest_m = maxf(highest_m, centre_of(car).y - car.center_of_mass.y)
	for car in cars:
		car.free()
	return highest_m
