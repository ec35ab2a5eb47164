extends RefCounted
## One vehicle of a sweep, and the worst that it has done.

const GRAVITY := 9.8

var car: RaycastVehicle
var title: String
## Energy above the lowest so far, in J/kg.
var gain := 0.0
var lift_m := 0.0
var tilt_degrees := 0.0
var rising_m_s := 0.0
## The furthest that a hub has moved from its rest, in radii.
var stroke := 0.0

var _start_m: float
var _lowest := INF
## Each wheel with its settings, which are slow to read.
var _corners := []


## The wheels need an inertia of their own.
func _init(vehicle: RaycastVehicle, ground_m: float, description: String) -> void:
	car = vehicle
	title = description
	_start_m = ground_m + car.center_of_mass.y
	for wheel in car.get_wheels():
		var corner := {wheel = wheel, radius = wheel.radius, inertia = wheel.inertia}
		corner.preload_n = wheel.rest_load
		corner.travel_m = wheel.suspension.bump_travel
		corner.rate = wheel.rest_load / GRAVITY * (TAU * wheel.suspension.frequency) ** 2
		_corners.append(corner)


func watch() -> void:
	var centre_m := car.to_global(car.center_of_mass).y - _start_m
	lift_m = maxf(lift_m, centre_m)
	tilt_degrees = maxf(tilt_degrees, rad_to_deg(car.global_basis.y.angle_to(Vector3.UP)))
	rising_m_s = maxf(rising_m_s, car.linear_velocity.y)
	var energy := _energy_j(centre_m) / car.mass
	_lowest = minf(_lowest, energy)
	gain = maxf(gain, energy - _lowest)


## From what a script can read. Godot's velocity holds half a tick before its pose.
func _energy_j(centre_m: float) -> float:
	var velocity := car.linear_velocity
	var spin := car.angular_velocity * car.global_basis
	var height_m := centre_m - velocity.y / Engine.physics_ticks_per_second / 2.0
	var joules := car.mass * (velocity.length_squared() / 2.0 + GRAVITY * height_m)
	joules += spin.dot(car.inertia * spin) / 2.0
	for corner: Dictionary in _corners:
		var compression_m: float = corner.wheel.compression
		joules += corner.preload_n * compression_m
		joules += corner.rate * minf(compression_m, corner.travel_m) ** 2 / 2.0
		joules += corner.inertia * corner.wheel.angular_velocity ** 2 / 2.0
		stroke = maxf(stroke, absf(compression_m) / corner.radius)
	return joules
