# run-with: jolt
# timeout-s: 1800
extends "preset_case.gd"
## On an even hill at a steady pedal, no automatic gearbox makes the same change up twice.

## Slopes in degrees and pedals at which one gear gains speed and the next loses it.
const BETWEEN_GEARS := {
	truck = [[20, 1.0], [16, 0.6]],
	tracked_carrier = [[12, 0.6]],
	off_roader = [[16, 0.6]],
	hatchback = [[12, 0.6]],
}

var _hills := {}


func test_the_gearbox_settles_on_the_vehicles_own_motor() -> void:
	await _check_climbs(_climbs([-8, 0, 5, 10, 15, 20, 25], [0.15, 0.4, 0.7, 1.0]), false)


func test_the_gearbox_settles_on_a_simulated_engine() -> void:
	await _check_climbs(_climbs([-6, 8, 18], [0.25, 1.0]), true)


func _climbs(long_slopes: Array, long_pedals: Array) -> Array:
	var climbs := []
	for preset: String in PRESETS:
		for climb: Array in BETWEEN_GEARS.get(preset, []):
			climbs.append([preset] + climb)
		for slope: int in long_slopes if is_long_run() else []:
			climbs += long_pedals.map(func(pedal): return [preset, slope, pedal])
	return climbs


func _check_climbs(climbs: Array, keeps_engine: bool) -> void:
	var gears := []
	for climb: Array in climbs:
		var car := make_preset(climb[0], keeps_engine)
		var place := Vector3(10.0 * gears.size() - 1900.0, 0, 1900.0)
		spawn(car, _hill(climb[1]).translated_local(place))
		car.throttle = climb[2]
		gears.append([1])
		car.gear_changed.connect(_note.bind(gears[-1]))
	await simulate_seconds(45.0)
	var shift_count := 0
	for index in climbs.size():
		var taken: Array = gears[index]
		var steps := range(1, taken.size()).filter(func(step): return taken[step] > taken[step - 1])
		var ups := steps.map(func(step): return taken[step])
		var repeated := ups.filter(func(gear): return ups.count(gear) > 1)
		assert_equal(repeated, [], "repeats in the gears %s of %s" % [taken, climbs[index]])
		shift_count += steps.size()
	print("%d climbs, %d changes up" % [climbs.size(), shift_count])
	assert_greater(shift_count, 0, "the changes up")


func _note(gear: int, taken: Array) -> void:
	taken.append(gear)


## The slopes lie one over another, too far apart to cross.
func _hill(slope_degrees: int) -> Transform3D:
	if slope_degrees not in _hills:
		var tilt := Basis(Vector3.RIGHT, deg_to_rad(slope_degrees))
		_hills[slope_degrees] = Transform3D(tilt, Vector3(0, 200.0 * slope_degrees, 0))
		add_ground(_hills[slope_degrees])
	return _hills[slope_degrees]
