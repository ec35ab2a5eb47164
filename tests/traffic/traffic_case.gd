extends "../presets/preset_case.gd"
## What the drivers' suites share: roads to drive on, and a record of each drive.

var all_cars := PRESETS + ["bare"]


## Follows one car along one road, by the road's own queries and not the driver's.
class Trip:
	var car: RaycastVehicle
	var driver: RaycastVehicleDriver
	var road: RoadGenerator
	var signals: Array[String] = []
	## Along the road, and positive the way that the driver goes.
	var covered_m := 0.0
	var worst_lane_error_m := 0.0
	## How far the outermost tyre has been from the road's edge. Negative is over it.
	var least_margin_m := INF
	var top_speed := 0.0
	var worst_cornering := 0.0
	var airborne_samples := 0
	var _distance_m := NAN

	func _init(of_driver: RaycastVehicleDriver) -> void:
		driver = of_driver
		car = driver.get_parent()
		road = driver.road
		for name in ["stuck", "recovered", "returned_to_road", "end_reached"]:
			driver.connect(name, _note.bind(name))

	## How far the car is to its driver's left of the middle of its lane.
	func lane_error_m() -> float:
		var offset_m := road.get_sideways_offset(car.global_position)
		var lane_m := road.get_lane_offset(driver.lane, distance_m())
		if driver.drive_on_left:
			lane_m = -lane_m
		return (-offset_m if driver.reverse else offset_m) - lane_m

	func distance_m() -> float:
		return road.get_nearest_distance(car.global_position)

	func sample() -> void:
		var now_m := distance_m()
		if not is_nan(_distance_m):
			var half_m := road.get_path_length() / 2.0
			var step_m := wrapf(now_m - _distance_m, -half_m, half_m)
			covered_m += -step_m if driver.reverse else step_m
		_distance_m = now_m
		worst_lane_error_m = maxf(worst_lane_error_m, absf(lane_error_m()))
		top_speed = maxf(top_speed, car.speed)
		worst_cornering = maxf(worst_cornering, absf(car.speed * car.angular_velocity.y))
		airborne_samples += int(car.grounded_wheel_count == 0 and not car.puppet)
		var wheels := car.get_wheels()
		for wheel in (
			wheels if wheels.size() == 4 else [wheels[0], wheels[1], wheels[-2], wheels[-1]]
		):
			var at: Vector3 = wheel.global_position
			var edge_m := road.get_width_at(road.get_nearest_distance(at)) / 2.0
			var reach_m: float = absf(road.get_sideways_offset(at)) + wheel.width / 2.0
			least_margin_m = minf(least_margin_m, edge_m - reach_m)

	func _note(name: String) -> void:
		signals.append(name)

	func _to_string() -> String:
		var text := "%s: %.0f m, top %.1f m/s, lane error %.2f m, margin %.2f m, %.1f m/s² %s"
		var figures := [top_speed, worst_lane_error_m, least_margin_m, worst_cornering, signals]
		return text % ([car.name, covered_m] + figures)


## A 7 m road along +Z, unless [param properties] say otherwise.
func add_straight(length_m: float, properties := {}, parent: Node = self) -> RoadGenerator:
	var road := RoadGenerator.new()
	var settings := {length = length_m, width = 7.0, end_width = 7.0, segments = 8}
	settings.merge(properties, true)
	for property: String in settings:
		road.set(property, settings[property])
	parent.add_child(road)
	return road


## A road of arcs, each [length in metres, turn in degrees, grade], that starts along +Z.
func add_course(arcs: Array, width_m := 7.0, properties := {}) -> RoadGenerator:
	var settings := {auto_collect = true, use_curve = true, segments = 4}
	var road := add_straight(1.0, settings.merged(properties, true))
	var place := Vector3.ZERO
	var heading := 0.0
	add_point(road, place, width_m)
	for arc: Array in arcs:
		var steps := maxi(ceili(arc[0] / 20.0), ceili(absf(arc[1]) / 20.0))
		var turn := deg_to_rad(arc[1]) / steps
		var step_m: float = arc[0] / steps
		var chord_m := step_m if turn == 0.0 else 2.0 * step_m / turn * sin(turn / 2.0)
		for step in steps:
			place += Vector3.BACK.rotated(Vector3.UP, heading + turn / 2.0) * chord_m
			place.y += step_m * (arc[2] if arc.size() > 2 else 0.0)
			heading += turn
			add_point(road, place, width_m)
	road.generate()
	return road


func add_point(road: RoadGenerator, place: Vector3, width_m := 7.0) -> RoadGeneratorWayPoint:
	var point := RoadGeneratorWayPoint.new()
	point.position = place
	point.scale.x = width_m
	point.auto_heading = true
	road.add_child(point)
	return point


func add_ring(radius_m: float, properties := {}) -> RoadGenerator:
	var count := maxi(12, roundi(radius_m / 6.0))
	var settings := {auto_collect = true, use_curve = true, closed_path = true}
	var road := add_straight(1.0, settings.merged(properties, true))
	for index in count:
		add_point(road, Vector3(radius_m, 0, 0).rotated(Vector3.UP, TAU * index / count))
	road.generate()
	return road


## The pose of a car in [param lane], counted from the right of one that heads along the road.
func lane_pose(road: RoadGenerator, distance_m: float, lane := 0, reverse := false) -> Transform3D:
	var pose := road.get_global_pose_at(distance_m)
	pose = pose.translated_local(Vector3(road.get_lane_offset(lane, distance_m), 0.05, 0))
	return pose if reverse else pose.rotated_local(Vector3.UP, PI)


## Puts [param car] in its lane with a driver, which takes [param settings].
func start(
	car: RaycastVehicle, road: RoadGenerator, distance_m: float, settings := {}, speed := 0.0
) -> Trip:
	var driver := RaycastVehicleDriver.new()
	driver.road = road
	for property: String in settings:
		driver.set(property, settings[property])
	car.add_child(driver)
	var lane := clampi(driver.lane, 0, road.lane_count - 1)
	if driver.reverse != driver.drive_on_left:
		lane = road.lane_count - 1 - lane
	spawn(car, lane_pose(road, distance_m, lane, driver.reverse), speed)
	return Trip.new(driver)


## A preset that neither meets nor sees other cars, so that many can share one road.
func make_ghost(preset: String, keeps_engine := false) -> RaycastVehicle:
	var car := make_preset(preset, keeps_engine)
	car.name = preset
	car.collision_layer = 0
	return car


func make_solid(preset: String) -> RaycastVehicle:
	var car := make_ghost(preset)
	car.collision_layer = 1
	return car


## Counts, in the first element, the times that [param car] touches another vehicle.
func count_crashes(car: RigidBody3D, crashes: Array) -> void:
	car.contact_monitor = true
	car.max_contacts_reported = 2
	car.body_entered.connect(func(other: Node) -> void: crashes[0] += int(other is RigidBody3D))


## Samples the trips five times a second, until [param is_done] or for [param limit_s]. Returns the
## seconds that passed.
func follow(trips: Array, limit_s: float, is_done := Callable()) -> float:
	for step in roundi(limit_s * 5.0):
		for trip: Trip in trips:
			if trip.driver.state != RaycastVehicleDriver.STATE_ARRIVED:
				trip.sample()
		if is_done and is_done.call():
			return step / 5.0
		await simulate_seconds(0.2)
	return limit_s


func have_signalled(trips: Array, name: String) -> Callable:
	var has_signalled := func(trip: Trip) -> bool: return name in trip.signals
	return func() -> bool: return trips.all(has_signalled)


## A 1 m cube.
func make_crate() -> RigidBody3D:
	return _with_box(RigidBody3D.new(), Vector3.ONE)


## Godot's own vehicle, 4 m long, which faces +Z.
func make_stock_car() -> VehicleBody3D:
	var car := VehicleBody3D.new()
	car.mass = 1000.0
	car.brake = 20.0
	for z in [-1.3, 1.3]:
		for x in [-0.8, 0.8]:
			var wheel := VehicleWheel3D.new()
			wheel.position = Vector3(x, 0, z)
			wheel.suspension_stiffness = 40.0
			car.add_child(wheel)
	return _with_box(car, Vector3(1.8, 0.5, 4.0))


## A scene of a preset on its own motor.
func scene_of(preset: String) -> PackedScene:
	var car := make_preset(preset, false)
	car.collision_layer = 1
	for child in car.get_children():
		child.owner = car
	var scene := PackedScene.new()
	scene.pack(car)
	car.free()
	return scene


func add_traffic(road: RoadGenerator, target: Node3D, settings := {}) -> RaycastVehicleTraffic:
	var traffic := RaycastVehicleTraffic.new()
	traffic.road = road
	traffic.target = target
	traffic.vehicle_scenes = [scene_of("bare")]
	for property: String in settings:
		traffic.set(property, settings[property])
	add_child(traffic)
	return traffic


func add_marker(place: Vector3) -> Node3D:
	var marker := Node3D.new()
	marker.position = place
	add_child(marker)
	return marker


func _with_box(body: RigidBody3D, size_m: Vector3) -> RigidBody3D:
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = size_m
	body.add_child(shape)
	return body
