extends "vehicle_case.gd"
## What the suites of crashes share: many cars at once, and the worst that befalls any.

## The presets, a car with nothing but wheels, and one with round shapes.
const KINDS: Array[String] = [
	"sports_car",
	"hatchback",
	"rally_car",
	"drift_car",
	"off_roader",
	"truck",
	"tracked_carrier",
	"bare",
	"round"
]
## No kind reaches further from its origin, along and across.
const REACH_M := Vector2(3.8, 1.4)

var random := RandomNumberGenerator.new()


## One car's run.
class Run:
	var car: RaycastVehicle
	var title: String
	var start_m: Vector3
	var start_j_kg: float
	## The most that its centre of mass has risen, and that its energy has grown.
	var rise_m := 0.0
	var gain_j_kg := -INF
	var impacts := []

	func centre_m() -> Vector3:
		return car.to_global(server_value(PhysicsServer3D.BODY_PARAM_CENTER_OF_MASS))

	func server_value(parameter: PhysicsServer3D.BodyParameter) -> Vector3:
		return PhysicsServer3D.body_get_param(car.get_rid(), parameter)

	func energy_j_kg() -> float:
		var spin := car.angular_velocity * car.global_basis
		var turning_j := spin.dot(server_value(PhysicsServer3D.BODY_PARAM_INERTIA) * spin) / 2.0
		var moving_j_kg := car.linear_velocity.length_squared() / 2.0
		return moving_j_kg + turning_j / car.mass + GRAVITY * centre_m().y

	func note() -> void:
		rise_m = maxf(rise_m, centre_m().y - start_m.y)
		gain_j_kg = maxf(gain_j_kg, energy_j_kg() - start_j_kg)


func _init() -> void:
	random.seed = 16


func tick_rates() -> Array:
	return [30, 60, 120, 240] if is_long_run() else [30, 60]


func make_car(kind: String) -> RaycastVehicle:
	if kind not in ["bare", "round"]:
		var preset: RaycastVehicle = (
			load("res://addons/backroads/presets/%s.tscn" % kind).instantiate()
		)
		var engine := preset.engine
		preset.engine = null
		engine.free()
		return preset
	var car := make_bare_car()
	if kind == "round":
		for x_m: float in [-0.45, 0.45]:
			var side := CollisionShape3D.new()
			side.shape = CapsuleShape3D.new()
			side.shape.height = 3.6
			side.transform = Transform3D(Basis(Vector3.RIGHT, PI / 2), Vector3(x_m, 0.7, 0))
			car.add_child(side)
		var cabin := CollisionShape3D.new()
		cabin.shape = CylinderShape3D.new()
		cabin.shape.radius = 0.7
		cabin.shape.height = 0.6
		cabin.position.y = 1.2
		car.add_child(cabin)
	return car


## A coasting car. A ghost meets the scenery and no other car.
func launch(kind: String, pose: Transform3D, speed_kmh: float, is_ghost := false) -> Run:
	var run := Run.new()
	run.car = make_car(kind)
	run.car.collision_layer = 2 if is_ghost else 1
	run.title = "%s at %d km/h and %d Hz" % [kind, speed_kmh, Engine.physics_ticks_per_second]
	spawn(run.car, pose, speed_kmh / 3.6).gear = 0
	var impacts := run.impacts
	run.car.impact.connect(
		func(speed: float, place: Vector3, body: Node3D) -> void:
			impacts.append({speed = speed, place = place, body = body})
	)
	return run


## Heading [param angle] to the left of −Z.
func heading(angle: float, place: Vector3) -> Transform3D:
	return Transform3D(Basis(Vector3.UP, angle), place)


## Room for a car that heads at [param angle] to a wall, and a random part of a tick's travel.
func run_up_m(angle: float, speed_kmh: float) -> float:
	var tick_m := speed_kmh / 3.6 / Engine.physics_ticks_per_second
	var along_m := REACH_M.x + tick_m * (1.0 + random.randf())
	return along_m * absf(sin(angle)) + REACH_M.y * absf(cos(angle))


func watch(runs: Array, seconds: float, each_tick := func(_run: Run) -> void: pass) -> void:
	for run: Run in runs:
		run.start_m = run.centre_m()
		run.start_j_kg = run.energy_j_kg()
	for tick in roundi(seconds * Engine.physics_ticks_per_second):
		await simulate_ticks(1)
		for run: Run in runs:
			run.note()
			each_tick.call(run)


## Checks a figure of each run, and logs the worst. [param by] is a Callable or a Dictionary.
func assert_worst(runs: Array, by: Variant, limit: float, what: String) -> void:
	var measure: Callable = by if by is Callable else func(run: Run) -> float: return by[run]
	var worst: Run = runs.reduce(func(a, b): return b if measure.call(b) > measure.call(a) else a)
	var over := runs.filter(func(run: Run) -> bool: return not measure.call(run) < limit)
	print("%s: %.2f, of %d runs (%s)" % [what, measure.call(worst), runs.size(), worst.title])
	assert_equal(over.map(func(run: Run) -> String: return run.title), [], what + " is too great")


func clear(runs: Array) -> void:
	for run: Run in runs:
		run.car.free()
