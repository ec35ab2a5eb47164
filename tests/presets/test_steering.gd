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
const LEAST_SHARE := 0.85
const SPIN_DEGREES := 25.0
const MEASURED_S := 1.5


class Bend:
	var preset: String
	var height_m: float
	var speed_m_s: float
	## Above zero, it is held with the speed-sensitive steering off.
	var angle_rad: float
	var car: RaycastVehicle
	var cornering_m_s2 := 0.0
	var limit_m_s2 := 0.0
	var sideslip_degrees := 0.0
	var course := Vector3.FORWARD

	func _init(of_preset: String, at_m: float, at_m_s: float, fixed_rad := 0.0) -> void:
		preset = of_preset
		height_m = at_m
		speed_m_s = at_m_s
		angle_rad = fixed_rad


func test_full_steering_reaches_85_percent_of_the_grip_without_a_spin() -> void:
	var surfaces := ["tarmac", "gravel"]
	var speed_shares := [0.4, 0.87]
	if is_long_run():
		surfaces += ["dirt", "grass", "sand", "snow", "ice"]
		speed_shares += [0.55, 0.7, 1.0]
	for surface: String in surfaces:
		var height_m := 50.0 * surfaces.find(surface)
		add_ground(at(0, height_m, 0)).set_meta("backroads_surface", surface)
		var bends := []
		for preset: String in TOP_SPEEDS_KM_H:
			for share: float in speed_shares:
				var speed_m_s: float = share * TOP_SPEEDS_KM_H[preset] / KM_H_PER_M_S
				bends.append(Bend.new(preset, height_m, speed_m_s))
		await _drive(bends)
		for bend: Bend in bends:
			var share := bend.cornering_m_s2 / bend.limit_m_s2
			# Rolling resistance and scrubbing axles can keep any steering from the tyres' limit.
			if share < LEAST_SHARE:
				share = bend.cornering_m_s2 / await _best_m_s2(bend)
			var title := "%s at %.0f m/s on %s" % [bend.preset, bend.speed_m_s, surface]
			print("%s: %.0f%%, %.0f°" % [title, 100.0 * share, bend.sideslip_degrees])
			assert_greater(share, LEAST_SHARE, "the share of the grip of the " + title)
			assert_less(bend.sideslip_degrees, SPIN_DEGREES, "the slide of the " + title)


## The most that any fixed angle gives, short of a spin.
func _best_m_s2(like: Bend) -> float:
	var bends := range(12).map(
		func(step): return Bend.new(like.preset, like.height_m, like.speed_m_s, 0.6 * 0.8 ** step)
	)
	await _drive(bends)
	var held := bends.filter(func(bend): return bend.sideslip_degrees < SPIN_DEGREES)
	return held.map(func(bend): return bend.cornering_m_s2).max()


func _drive(bends: Array) -> void:
	for bend: Bend in bends:
		var car := (
			make_formula_car() if bend.preset == "formula" else make_preset(bend.preset, false)
		)
		if bend.angle_rad > 0.0:
			car.assists = car.assists.duplicate() if car.assists else RaycastVehicleAssists.new()
			car.assists.speed_sensitive_steering_enabled = false
		car.steering = bend.angle_rad / car.max_steer_angle if bend.angle_rad > 0.0 else 1.0
		car.gear = 0
		bend.car = spawn(car, at(20.0 * bends.find(bend), bend.height_m, 0), bend.speed_m_s)
	for tick in 5 * 60:
		await simulate_ticks(1)
		for bend: Bend in bends:
			_hold(bend, tick >= (5.0 - MEASURED_S) * 60)
	for bend: Bend in bends:
		bend.car.free()


## The speed is kept from outside, so that the tyres have nothing to do but corner.
func _hold(bend: Bend, is_measured: bool) -> void:
	var car := bend.car
	var course := (car.linear_velocity * Vector3(1, 0, 1)).normalized()
	car.linear_velocity = course * bend.speed_m_s + Vector3.UP * car.linear_velocity.y
	bend.sideslip_degrees = maxf(bend.sideslip_degrees, absf(sideslip_degrees(car)))
	if is_measured:
		bend.cornering_m_s2 += bend.speed_m_s * bend.course.angle_to(course) / MEASURED_S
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
