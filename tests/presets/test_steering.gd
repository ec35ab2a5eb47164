# run-with: godot-physics, jolt
# timeout-s: 600
extends "preset_case.gd"
## A held steering key takes every steered vehicle to its grip, and no further.

const TOP_SPEEDS_KM_H := {
	sports_car = 300,
	hatchback = 180,
	rally_car = 215,
	drift_car = 245,
	off_roader = 160,
	truck = 90,
	bare = 220,
	formula = 300,
}
const SPIN_DEGREES := 25.0
const MEASURED_S := 1.5


class Bend:
	var car: RaycastVehicle
	var title: String
	var speed_m_s: float
	var turned_rad := 0.0
	var limit_m_s2 := 0.0
	var sideslip_degrees := 0.0
	var course := Vector3.FORWARD


func test_full_steering_reaches_85_percent_of_the_grip_without_a_spin() -> void:
	var surfaces := ["tarmac", "gravel"]
	var speed_shares := [0.4, 0.87]
	if is_long_run():
		surfaces += ["dirt", "grass", "sand", "snow", "ice"]
		speed_shares += [0.55, 0.7, 1.0]
	var bends: Array[Bend] = []
	for surface: String in surfaces:
		var height_m := 50.0 * surfaces.find(surface)
		add_ground(at(0, height_m, 0)).set_meta("backroads_surface", surface)
		for preset: String in TOP_SPEEDS_KM_H:
			for share: float in speed_shares:
				var bend := Bend.new()
				bend.speed_m_s = share * TOP_SPEEDS_KM_H[preset] / KM_H_PER_M_S
				bend.title = "%s at %.0f m/s on %s" % [preset, bend.speed_m_s, surface]
				bend.car = make_formula_car() if preset == "formula" else make_preset(preset, false)
				bend.car.gear = 0
				spawn(bend.car, at(20.0 * (bends.size() % 40), height_m, 0), bend.speed_m_s)
				bends.append(bend)
	for tick in 5 * 60:
		await simulate_ticks(1)
		for bend in bends:
			_hold(bend, tick >= (5.0 - MEASURED_S) * 60)
	for bend in bends:
		var share := bend.speed_m_s * bend.turned_rad / MEASURED_S / bend.limit_m_s2
		print("%s: %.0f%%, %.0f°" % [bend.title, 100.0 * share, bend.sideslip_degrees])
		assert_greater(share, 0.85, "the share of the grip of the " + bend.title)
		assert_less(bend.sideslip_degrees, SPIN_DEGREES, "the slide of the " + bend.title)


## The speed is kept from outside, so that the tyres have nothing to do but corner.
func _hold(bend: Bend, is_measured: bool) -> void:
	var car := bend.car
	car.steering = 1.0
	var course := (car.linear_velocity * Vector3(1, 0, 1)).normalized()
	car.linear_velocity = course * bend.speed_m_s + Vector3.UP * car.linear_velocity.y
	bend.sideslip_degrees = maxf(bend.sideslip_degrees, absf(sideslip_degrees(car)))
	if is_measured:
		bend.turned_rad += bend.course.angle_to(course)
		bend.limit_m_s2 += _limit_m_s2(car) / (MEASURED_S * 60)
	bend.course = course


## The cornering at which the first end slides.
func _limit_m_s2(car: RaycastVehicle) -> float:
	var limits_n := Vector2.ZERO
	var weights_n := Vector2.ZERO
	for wheel in car.get_wheels():
		var end := int(wheel.position.z > 0.0)
		limits_n[end] += wheel.lateral_force_limit * cos(wheel.steer_angle)
		weights_n[end] += wheel.rest_load
	return GRAVITY * minf(limits_n.x / weights_n.x, limits_n.y / weights_n.y)
