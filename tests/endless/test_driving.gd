# timeout-s: 7200
extends "res://tests/endless/endless_case.gd"
## A driver on the default land. In the long form, each seed is driven for 100 km.

## Half of the road, without its shoulders.
const HALF_WIDTH_M := 3.25
const TICKS_PER_LOOK := 4


func test_a_driver_keeps_to_the_road_of_seed_1() -> void:
	await _drive(1, 0.0, 100_000.0)


func test_a_driver_keeps_to_the_road_of_seed_2() -> void:
	await _drive(2, -60_000.0, 100_000.0)


func test_a_driver_keeps_to_the_road_of_seed_3_at_4900_km() -> void:
	await _drive(3, FAR_M, 100_000.0)


func _drive(road_seed: int, start_m: float, long_m: float) -> void:
	var car := add_car()
	var terrain := add_terrain()
	terrain.settings.sea_enabled = true
	add_origin(car)
	add_endless_road(car, terrain, road_seed)
	endless.lay_distance = 2000.0
	endless.jump_to(start_m)
	var driver := RaycastVehicleDriver.new()
	driver.road = road
	driver.max_speed = 45.0
	driver.grip_use = 0.6
	car.add_child(driver)
	var mishaps := []
	driver.stuck.connect(func(): mishaps.append("stuck at %d m" % endless.get_distance()))
	terrain.body_rescued.connect(func(_car): mishaps.append("under the ground"))
	await simulate_seconds(1.0)

	var whole_m := long_m if is_long_run() else 2000.0
	var wheels := car.get_children().filter(func(child): return child is RaycastVehicleWheel)
	var worst := {aside_m = 0.0, sunk_m = 0.0, off_road_contacts = 0, lifted_wheels = 0}
	var footprints := []
	var driven_m := 0.0
	var looks := 0
	while driven_m < whole_m and mishaps.is_empty():
		await simulate_ticks(TICKS_PER_LOOK)
		looks += 1
		driven_m += car.linear_velocity.length() * TICKS_PER_LOOK / Engine.physics_ticks_per_second
		_watch(car, wheels, worst)
		if driven_m >= (footprints.size() + 1) * whole_m / 10.0:
			footprints.append([get_tree().get_node_count(), _resident_mb()])
			print(
				"%d m, %d looks: %s, nodes and MB %s" % [driven_m, looks, worst, footprints.back()]
			)

	assert_equal(mishaps, [], "the mishaps")
	assert_greater(endless.get_distance() - start_m, 0.4 * whole_m, "the distance gained")
	assert_less(worst.aside_m, HALF_WIDTH_M - 0.9, "the furthest that the car was from the middle")
	assert_equal(worst.off_road_contacts, 0, "the times that a wheel stood on anything but road")
	assert_less(worst.sunk_m, 0.15, "the most that the car was below its ride height")
	assert_less(worst.lifted_wheels, 0.002 * looks, "the times that a wheel found nothing")
	if footprints.size() == 10:
		assert_less(footprints[9][0], 1.25 * footprints[1][0], "the nodes at the end")
		_assert_memory_is_level(footprints.map(func(footprint): return footprint[1]))


## Once a worker has routed a hard leg, the allocator keeps about 9 MB for it. A leak would add to
## every tenth of the drive.
func _assert_memory_is_level(sizes_mb: Array) -> void:
	var steps_mb := range(1, 9).map(func(tenth): return sizes_mb[tenth + 1] - sizes_mb[tenth])
	steps_mb.sort()
	assert_less(steps_mb[4], 0.5, "the median growth of memory in MB in a tenth of the drive")
	var limit_mb := 10.0 + 9.0 * maxi(OS.get_processor_count() - 1, 2) if is_long_run() else 10.0
	assert_less(sizes_mb[9] - sizes_mb[1], limit_mb, "the growth of memory in MB")


func _watch(car: RaycastVehicle, wheels: Array, worst: Dictionary) -> void:
	var place := car.global_position
	worst.aside_m = maxf(worst.aside_m, absf(road.get_sideways_offset(place)))
	worst.sunk_m = maxf(worst.sunk_m, car.get_ride_height() - height_over_road_m(place))
	for wheel: RaycastVehicleWheel in wheels:
		var ground: Node = wheel.contact_collider
		if ground == null:
			worst.lifted_wheels += 1
		elif ground.get_parent() != road:
			worst.off_road_contacts += 1


## The memory that Godot and the library hold, where Linux tells it.
func _resident_mb() -> float:
	var file := FileAccess.open("/proc/self/statm", FileAccess.READ)
	var bytes := (
		file.get_line().split(" ")[1].to_int() * 4096 if file else OS.get_static_memory_usage()
	)
	return snappedf(bytes / 1e6, 0.1)
