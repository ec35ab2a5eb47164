extends "../vehicle/vehicle_case.gd"
## What the presets' suites share.

const PRESETS := [
	"sports_car", "hatchback", "rally_car", "drift_car", "off_roader", "truck", "tracked_carrier"
]
const KM_H_PER_M_S := 3.6


## A preset by its file's name, or "bare". Cars made here pass through each other, so that they can
## share a course.
func make_preset(preset: String, keeps_engine := true) -> RaycastVehicle:
	var car: RaycastVehicle
	if preset == "bare":
		car = make_bare_car()
	else:
		car = load("res://addons/backroads/presets/%s.tscn" % preset).instantiate()
		if not keeps_engine:
			car.get_node("Engine").free()
	car.collision_layer = 2
	return car


## A box round the tyres and the collision shapes.
func body_m(car: RaycastVehicle) -> AABB:
	var box_m := AABB()
	for wheel in car.get_wheels():
		var reach_m := Vector3(wheel.width / 2, wheel.radius, wheel.radius)
		box_m = box_m.merge(AABB(wheel.position - reach_m, 2 * reach_m))
	for part: CollisionShape3D in car.find_children("*", "CollisionShape3D", false):
		box_m = box_m.merge(part.transform * part.shape.get_debug_mesh().get_aabb())
	return box_m


func tilt_degrees(car: RaycastVehicle) -> float:
	return rad_to_deg(car.global_basis.y.angle_to(Vector3.UP))


## 800 kg on slicks, with wings that press it down by its weight at 200 km/h.
func make_formula_car() -> RaycastVehicle:
	var car := make_preset("sports_car", false)
	car.mass = 800.0
	car.inertia = Vector3.ZERO
	car.center_of_mass = Vector3(0, 0.3, 0.1)
	car.front_downforce_area = 1.7
	car.rear_downforce_area = 2.3
	car.drag_area = 1.2
	for wheel in car.get_wheels():
		wheel.tyre = wheel.tyre.duplicate()
		wheel.tyre.longitudinal_friction = 1.6
		wheel.tyre.lateral_friction = 1.6
		wheel.suspension = wheel.suspension.duplicate()
		wheel.suspension.frequency = 4.0
		wheel.suspension.bump_travel = 0.05
	return car
