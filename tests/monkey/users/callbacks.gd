@tool
extends RefCounted
## Makes a signal of each place where the addon calls a user's script, so that the monkey can
## meddle there as it does in a handler.

signal surface_asked
signal torque_asked
signal road_script_ran
signal traffic_car_made

## For each signal: the class that calls, and a set-up where it does.
const CALLERS := {
	surface_asked = ["RaycastVehicle", "car"],
	torque_asked = ["RaycastVehicle", "car"],
	road_script_ran = ["RoadGenerator", "roads"],
	traffic_car_made = ["RaycastVehicleTraffic", "traffic"],
}

static var relay: RefCounted


static func tell(signal_name: StringName) -> void:
	if relay:
		relay.emit_signal(signal_name)


static func surface_at(_position: Vector3) -> String:
	tell(&"surface_asked")
	return "tarmac"
