extends "res://tests/vehicle/vehicle_case.gd"
## What the suites of marks and effects share.


func add_ribbon(vehicle: RigidBody3D = null) -> SkidMarkRibbon:
	var ribbon := SkidMarkRibbon.new()
	ribbon.vehicle = vehicle
	add_child(ribbon)
	return ribbon


func add_surface(surface: Variant, pose := Transform3D.IDENTITY) -> StaticBody3D:
	var ground := add_ground(pose, Vector3(1000, 4, 1000))
	ground.set_meta("backroads_surface", surface)
	return ground


## The test car with all four wheels locked. On tarmac it slows at g.
func spawn_sliding(speed_m_s: float, pose := Transform3D.IDENTITY) -> RaycastVehicle:
	var car := spawn(make_test_car(), pose, speed_m_s)
	car.brake = 1.0
	return car


## A VehicleBody3D, which faces +Z, with tyres of friction 1.
func spawn_stock_car(velocity_m_s: Vector3) -> VehicleBody3D:
	var car := VehicleBody3D.new()
	car.mass = 1200.0
	car.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	car.position.y = 0.4
	car.linear_velocity = velocity_m_s
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = Vector3(1.8, 0.4, 4.0)
	car.add_child(shape)
	for z_m in [-1.3, 1.3]:
		for x_m in [-0.8, 0.8]:
			var wheel := VehicleWheel3D.new()
			wheel.position = Vector3(x_m, 0, z_m)
			wheel.wheel_radius = 0.33
			wheel.wheel_friction_slip = 1.0
			wheel.suspension_stiffness = 40.0
			wheel.suspension_max_force = 20000.0
			wheel.damping_compression = 2.0
			wheel.damping_relaxation = 2.5
			wheel.use_as_traction = z_m < 0.0
			car.add_child(wheel)
	add_child(car)
	return car


func corners_m(ribbon: SkidMarkRibbon) -> Array:
	return Array(ribbon.get_mesh_arrays()[Mesh.ARRAY_VERTEX])


func alphas(ribbon: SkidMarkRibbon) -> Array:
	var colors := Array(ribbon.get_mesh_arrays()[Mesh.ARRAY_COLOR])
	return colors.map(func(color: Color) -> float: return color.a)


## Each mark has one quad that starts clear.
func count_marks(ribbon: SkidMarkRibbon) -> int:
	var all := alphas(ribbon)
	return range(0, all.size(), 4).filter(func(first) -> bool: return all[first] == 0.0).size()


func longest_quad_m(ribbon: SkidMarkRibbon) -> float:
	var all_m := corners_m(ribbon)
	var longest_m := 0.0
	for first in range(0, all_m.size(), 4):
		longest_m = maxf(longest_m, all_m[first].distance_to(all_m[first + 2]))
	return longest_m


## How far the corners are, at worst, from [param height_m] above the XZ plane of [param pose].
func worst_height_error_m(ribbon: SkidMarkRibbon, pose: Transform3D, height_m := 0.02) -> float:
	var error_m := func(at_m: Vector3) -> float: return absf((at_m * pose).y - height_m)
	return corners_m(ribbon).map(error_m).max()
