extends TestCase
## What the vehicle suites share: ground, cars and measurements.

const SPORTS_CAR := "res://addons/backroads/presets/sports_car.tscn"
const GRAVITY := 9.8


## A box whose top face passes through the origin of [param pose].
func add_ground(pose := Transform3D.IDENTITY, size := Vector3(4000, 4, 4000)) -> StaticBody3D:
	return add_box(StaticBody3D.new(), pose, size)


func add_box(body: PhysicsBody3D, pose: Transform3D, size: Vector3) -> PhysicsBody3D:
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = size
	body.transform = pose.translated_local(Vector3(0, -size.y / 2, 0))
	body.add_child(shape)
	add_child(body)
	return body


func add_origin(target: Node3D, threshold_m: float) -> FloatingOrigin:
	var origin := FloatingOrigin.new()
	origin.threshold = threshold_m
	origin.target = target
	add_child(origin)
	return origin


## Four default wheels and nothing else, standing on y = 0.
func make_bare_car() -> RaycastVehicle:
	var car := RaycastVehicle.new()
	for z in [-1.3, 1.3]:
		for x in [-0.8, 0.8]:
			var wheel := RaycastVehicleWheel.new()
			wheel.position = Vector3(x, wheel.radius, z)
			car.add_child(wheel)
	return car


## The sports car on its own motor. A simulated engine has a state and a start-up of its own.
func make_sports_car() -> RaycastVehicle:
	var car: RaycastVehicle = load(SPORTS_CAR).instantiate()
	var engine := car.engine
	car.engine = null
	engine.free()
	return car


func spawn(car: RaycastVehicle, pose := Transform3D.IDENTITY, speed := 0.0) -> RaycastVehicle:
	add_child(car)
	car.teleport(pose, speed)
	return car


func at(x: float, y: float, z: float) -> Transform3D:
	return Transform3D(Basis.IDENTITY, Vector3(x, y, z))


## Waits until [param condition] holds, and returns the seconds that it took, or INF.
func seconds_until(condition: Callable, limit_s: float) -> float:
	for tick in roundi(limit_s * Engine.physics_ticks_per_second):
		if condition.call():
			return float(tick) / Engine.physics_ticks_per_second
		await get_tree().physics_frame
	return INF


## The angle from the nose to the direction of travel, in degrees. Godot's velocity is the mean
## over the last tick, so it is half a tick older than the pose.
func sideslip_degrees(car: RaycastVehicle) -> float:
	var velocity := car.linear_velocity * car.global_basis
	var turned_since := car.angular_velocity.y / Engine.physics_ticks_per_second / 2.0
	return rad_to_deg(atan2(-velocity.x, -velocity.z) + turned_since)


func total_load(car: RaycastVehicle) -> float:
	var load_n := 0.0
	for wheel in car.get_wheels():
		load_n += wheel.load
	return load_n


## The car of the acceptance cases in docs/vehicle-model.md, in neutral with no assists. Its centre
## of mass is at [param centre], and it stands on y = 0 when that is 0.5 m up.
func make_test_car(centre := Vector3(0, 0.5, 0)) -> RaycastVehicle:
	var car := RaycastVehicle.new()
	car.mass = 1200.0
	car.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
	car.center_of_mass = centre
	car.inertia = Vector3(1800, 2000, 450)
	car.can_sleep = false
	car.drag_area = 0.0
	car.ackermann = 0.0
	car.max_steer_angle = 1.0
	car.assists = RaycastVehicleAssists.new()
	car.assists.disable_all()
	car.motor = _make_flat_motor()
	car.drivetrain = _make_plain_drivetrain()
	for z in [-1.0, 1.5]:
		var tyre := _make_linear_tyre()
		var suspension := RaycastVehicleSuspension.new()
		suspension.frequency = 1.5
		suspension.bump_damping = 0.3
		suspension.rebound_damping = 0.3
		suspension.bump_travel = 0.2
		suspension.droop_travel = 0.2
		for x in [-0.75, 0.75]:
			var wheel := RaycastVehicleWheel.new()
			wheel.position = centre + Vector3(x, -0.2, z)
			wheel.radius = 0.3
			wheel.inertia = 1.0
			wheel.max_brake_torque = 20000.0
			wheel.tyre = tyre
			wheel.suspension = suspension
			car.add_child(wheel)
	car.gear = 0
	return car


func set_tyres(car: RaycastVehicle, property: StringName, value: Variant) -> void:
	for wheel in car.get_wheels():
		wheel.tyre.set(property, value)


func set_friction(car: RaycastVehicle, friction: float) -> void:
	set_tyres(car, "longitudinal_friction", friction)
	set_tyres(car, "lateral_friction", friction)


func centre_of(car: RaycastVehicle) -> Vector3:
	return car.to_global(car.center_of_mass)


## Works the throttle to hold a speed for this long.
func cruise(car: RaycastVehicle, speed: float, seconds: float) -> void:
	for tick in roundi(seconds * Engine.physics_ticks_per_second):
		car.throttle = 10.0 * (speed - car.linear_velocity.length())
		await simulate_ticks(1)


## The mean acceleration along the path over the next [param seconds].
func measure_acceleration(car: RaycastVehicle, seconds: float) -> float:
	var before := car.linear_velocity.length()
	await simulate_seconds(seconds)
	return (car.linear_velocity.length() - before) / seconds


## Checks a figure to within a share of itself, and logs it.
func assert_within(actual: float, expected: float, share: float, what: String) -> void:
	print("%s: %.4f, expected %.4f" % [what, actual, expected])
	assert_near(actual, expected, absf(expected) * share, what)


## Checks a figure against a range, and logs it.
func assert_between(actual: float, low: float, high: float, what: String) -> void:
	print("%s: %.4f, expected %s to %s" % [what, actual, low, high])
	assert_near(actual, (low + high) / 2.0, (high - low) / 2.0, what)


## Changes the tick rate, which takes hold in the next frame.
func use_tick_rate(rate_hz: int) -> void:
	Engine.physics_ticks_per_second = rate_hz
	await get_tree().process_frame
	await get_tree().process_frame
	await get_tree().physics_frame


func _exit_tree() -> void:
	Engine.physics_ticks_per_second = 60


func _make_flat_motor() -> RaycastVehicleMotor:
	var motor := RaycastVehicleMotor.new()
	motor.torque_curve = Curve.new()
	motor.torque_curve.add_point(Vector2(0, 1))
	motor.peak_torque = 200.0
	motor.idle_rpm = 0.0
	motor.redline_rpm = 50000.0
	motor.inertia = 0.2
	motor.engine_braking = 0.0
	return motor


func _make_plain_drivetrain() -> RaycastVehicleDrivetrain:
	var drivetrain := RaycastVehicleDrivetrain.new()
	drivetrain.gear_ratios = [2.0]
	drivetrain.final_drive = 4.0
	drivetrain.efficiency = 1.0
	drivetrain.automatic = false
	drivetrain.coupling = RaycastVehicleDrivetrain.COUPLING_MANUAL_CLUTCH
	drivetrain.clutch_capacity = 5000.0
	return drivetrain


func _make_linear_tyre() -> RaycastVehicleTyre:
	var tyre := RaycastVehicleTyre.new()
	tyre.longitudinal_friction = 1.0
	tyre.lateral_friction = 1.0
	tyre.longitudinal_stiffness = 20.0
	tyre.lateral_stiffness = 16.0
	tyre.peak_slip = 1.0
	tyre.sliding_grip = 1.0
	tyre.load_sensitivity = 0.0
	tyre.camber_stiffness = 0.0
	tyre.pneumatic_trail = 0.0
	tyre.rolling_resistance = 0.0
	return tyre
