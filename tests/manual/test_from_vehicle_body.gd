# run-with: godot-physics, jolt
extends "manual_case.gd"
## The manual's conversions, beside a real VehicleBody3D. Both cars face −Z.

const RADIUS_M := 0.35
const SHARE := 0.06

var old: VehicleBody3D
var car: RaycastVehicle


func _ready() -> void:
	add_ground()
	var source := _make_old()
	car = add_example("from-vehiclebody3d.md#converting-a-scene").to_raycast_vehicle(source)
	source.free()
	car.assists = RaycastVehicleAssists.new()
	car.assists.disable_all()
	car.gear = 0
	# The old one has neither drag nor rolling resistance.
	car.drag_area = 0.0
	for wheel in car.get_wheels():
		wheel.tyre = RaycastVehicleTyre.new()
		wheel.tyre.rolling_resistance = 0.0
	old = _make_old()
	old.rotation.y = PI
	for body: RigidBody3D in [old, car]:
		body.position.y = 0.4
		body.can_sleep = false
		body.collision_layer = 2
		add_child(body)


func test_it_stands_sinks_and_bounces_as_the_old_one_does() -> void:
	await simulate_seconds(4.0)
	assert_near(car.position.y, old.position.y, 0.005, "the height at rest")
	assert_near(car.get_node("Hull").global_position, old.get_node("Hull").global_position, 0.01)
	assert_equal(car.get_wheels()[0].get_child_count(), 1, "a wheel's meshes")
	var rest_m := old.position.y
	var worst_m := 0.0
	for tick in 240:
		if tick % 120 == 0:
			old.constant_force = Vector3.DOWN * (3000.0 if tick == 0 else 0.0)
			car.constant_force = old.constant_force
		await simulate_ticks(1)
		worst_m = maxf(worst_m, absf(car.position.y - old.position.y))
		if tick == 119:
			assert_within(rest_m - car.position.y, rest_m - old.position.y, 0.02, "the sag")
	assert_between(worst_m, 0.0, 0.005, "the worst difference in height")


func test_engine_force_and_brake() -> void:
	await simulate_seconds(2.0)
	old.engine_force = 1000.0
	for wheel in car.get_wheels():
		if wheel.drive_role == RaycastVehicleWheel.ROLE_ON:
			wheel.extra_drive_torque = old.engine_force * wheel.radius
	await simulate_seconds(5.0)
	assert_within(car.linear_velocity.z, old.linear_velocity.z, SHARE, "the velocity")
	var old_wheel: VehicleWheel3D = old.get_child(0)
	var wheel := car.get_wheels()[0]
	assert_within(wheel.rpm, old_wheel.get_rpm(), SHARE, "a wheel's rpm")
	assert_equal(wheel.in_air, not old_wheel.is_in_contact(), "whether it is in the air")
	assert_equal(wheel.contact_collider, old_wheel.get_contact_body(), "its ground")
	assert_near(wheel.contact_normal, old_wheel.get_contact_normal(), 0.001, "its normal")
	assert_equal([wheel.slide, old_wheel.get_skidinfo()], [0.0, 1.0], "the readings for grip")

	old.engine_force = 0.0
	old.brake = 15.0
	for braked in car.get_wheels():
		braked.extra_drive_torque = 0.0
		braked.extra_brake_torque = old.brake * Engine.physics_ticks_per_second * braked.radius
	var gained := await _velocity_gained(1.5)
	assert_within(gained[1].z, gained[0].z, SHARE, "the speed lost to the brakes")


func test_steering() -> void:
	await simulate_seconds(2.0)
	old.linear_velocity = Vector3.FORWARD * 4.0
	car.teleport(car.transform, 4.0)
	old.steering = 0.2
	car.steering = old.steering / car.max_steer_angle
	await simulate_seconds(2.0)
	var bend := func(body): return body.angular_velocity.y / body.linear_velocity.length()
	assert_within(bend.call(car), bend.call(old), SHARE, "the path's curvature")


func test_friction_slip_is_sideways_friction() -> void:
	await simulate_seconds(2.0)
	for wheel: VehicleWheel3D in old.find_children("*", "VehicleWheel3D", false, false):
		wheel.wheel_friction_slip = 0.6
	Recipe.apply("`lateral_friction` 0.6; `sliding_grip` 1", car)
	old.linear_velocity = Vector3.RIGHT * 15.0
	car.linear_velocity = old.linear_velocity
	await simulate_seconds(0.5)
	var gained := await _velocity_gained(1.0)
	assert_within(gained[1].x, gained[0].x, SHARE, "the speed lost in a sideways slide")


func test_the_default_friction_slip_would_roll_it_over() -> void:
	Recipe.apply("`lateral_friction` 10.5; `longitudinal_friction` 10.5", car)
	car.teleport(car.transform, 25.0)
	car.steering = 0.5
	assert_less(await seconds_until(func(): return car.basis.y.y < 0.1, 4.0), 4.0, "when it rolls")


## The old car's and the new one's.
func _velocity_gained(seconds: float) -> Array[Vector3]:
	var before := [old.linear_velocity, car.linear_velocity]
	await simulate_seconds(seconds)
	return [old.linear_velocity - before[0], car.linear_velocity - before[1]]


func _make_old() -> VehicleBody3D:
	var body := VehicleBody3D.new()
	body.mass = 1000.0
	body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	body.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
	for z in [1.3, -1.3]:
		for x in [0.8, -0.8]:
			var wheel := VehicleWheel3D.new()
			wheel.position = Vector3(x, 0.1, z)
			wheel.wheel_radius = RADIUS_M
			wheel.wheel_rest_length = 0.25
			wheel.suspension_stiffness = 35.0
			wheel.damping_compression = 1.2
			wheel.damping_relaxation = 1.8
			wheel.use_as_steering = z > 0.0
			wheel.use_as_traction = z < 0.0
			wheel.add_child(MeshInstance3D.new())
			body.add_child(wheel)
	var hull := CollisionShape3D.new()
	hull.name = "Hull"
	hull.shape = BoxShape3D.new()
	hull.shape.size = Vector3(1.6, 0.6, 4.0)
	hull.position = Vector3(0, 0.3, 0.2)
	body.add_child(hull)
	return body
