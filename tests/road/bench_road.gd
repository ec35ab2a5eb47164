# run-with: godot-physics, jolt
# timeout-s: 900
extends BenchCase
## What building, editing and querying a road cost. Only the collider's row needs both engines.

const ROUNDS := 5


func bench_a_road_of_256_segments() -> void:
	var road := _add_bend(256)
	var rebuild := _rebuild.bind(road)
	cpu_seconds_each(600, rebuild)
	report_peak_memory("256 segments")
	var rebuild_polygon := _rebuild_polygon.bind(await _add_csg_polygon(road))
	var rows := {ratio = [], mesh_ms = [], polygon_ms = [], collider_ms = []}
	for round in 3 * ROUNDS:
		var mesh_s := cpu_seconds_each(600, rebuild)
		var polygon_s := cpu_seconds_each(12, rebuild_polygon)
		road.collision_enabled = true
		rows.collider_ms.append(1e3 * (cpu_seconds_each(30, rebuild) - mesh_s))
		road.collision_enabled = false
		road.generate()
		rows.ratio.append(polygon_s / mesh_s)
		rows.mesh_ms.append(1e3 * mesh_s)
		rows.polygon_ms.append(1e3 * polygon_s)
		await simulate_ticks(2)
	report("256 segments: times faster than CSGPolygon3D", rows.ratio, ">= 50")
	report("256 segments: ms for the mesh", rows.mesh_ms)
	report("256 segments: ms for CSGPolygon3D", rows.polygon_ms)
	report("256 segments: ms more for the collider", rows.collider_ms)


func bench_more_segments() -> void:
	if OS.has_feature("jolt"):
		return skip("it builds no collider")
	var counts := [16, 32, 64, 128, 256]
	var curves := {RoadGenerator = [], CSGPolygon3D = []}
	for count: int in counts:
		var road := _add_bend(count)
		var rebuild_polygon := _rebuild_polygon.bind(await _add_csg_polygon(road))
		curves.RoadGenerator.append(1e3 * cpu_seconds_each(2000, _rebuild.bind(road)))
		curves.CSGPolygon3D.append(1e3 * cpu_seconds_each(40, rebuild_polygon))
	for title: String in curves:
		report_curve("A road's mesh, ms", "segments", title, counts, curves[title])


func bench_moving_a_way_point() -> void:
	if OS.has_feature("jolt"):
		return skip("it builds no collider")
	var roads := [_add_lap(14), _add_lap(1400)]
	var rows := {ratio = [], long_us = []}
	for round in ROUNDS:
		var costs_s := []
		for road: RoadGenerator in roads:
			var points := road.get_active_way_points()
			var move := func(step: int) -> void:
				points[step % points.size()].position.y += 0.001
				road.generate()
			costs_s.append(cpu_seconds_each(1400, move))
			await simulate_ticks(1)
		rows.ratio.append(costs_s[1] / costs_s[0])
		rows.long_us.append(1e6 * costs_s[1])
	report("moving a way point: cost with 1,400 over cost with 14", rows.ratio, "<= 1.25")
	report("moving a way point: µs with 1,400", rows.long_us)


func bench_the_nearest_point_on_10_km() -> void:
	if OS.has_feature("jolt"):
		return skip("it builds no collider")
	var road := _winding_road(10.0)
	add_child(road)
	var curve := Curve3D.new()
	for pose in road.get_skeleton():
		curve.add_point(pose.origin)
	var places := PackedVector3Array()
	for index in 997:
		places.append(road.get_pose_at(index * 10.0) * Vector3(9.0 * sin(index), 1.0, 0.0))
	var place := places[500]
	assert_near(road.get_nearest_distance(place), curve.get_closest_offset(place), 0.5)
	var ours := func(step: int) -> void: road.get_nearest_distance(places[step * 31 % 997])
	var godots := func(step: int) -> void: curve.get_closest_offset(places[step * 31 % 997])
	var rows := {ratio = [], ours_us = []}
	for round in ROUNDS:
		var ours_s := cpu_seconds_each(100_000, ours)
		rows.ratio.append(cpu_seconds_each(200, godots) / ours_s)
		rows.ours_us.append(1e6 * ours_s)
	report("nearest point on 10 km: times faster than Curve3D", rows.ratio, ">= 100")
	report("nearest point on 10 km: µs", rows.ours_us)


func bench_growth_to_1000_km() -> void:
	if OS.has_feature("jolt"):
		return skip("it builds no collider")
	var rows := {time = [], memory = [], long_s = [], long_mb = []}
	# Every road stays, so that none is built in memory that another has freed.
	for round in 3:
		var costs := []
		for lengths_km: Array in [[100.0, 100.0, 100.0, 100.0], [1000.0]]:
			var start_mb := resident_mb()
			var roads := lengths_km.map(_winding_road)
			var start_s := cpu_seconds()
			for road: RoadGenerator in roads:
				add_child(road)
			costs.append(Vector2(cpu_seconds() - start_s, resident_mb() - start_mb) / roads.size())
		rows.time.append(costs[1].x / costs[0].x / 10.0)
		rows.memory.append(costs[1].y / costs[0].y / 10.0)
		rows.long_s.append(costs[1].x)
		rows.long_mb.append(costs[1].y)
	report("time for each km: 1,000 km over 100 km", rows.time, "<= 1.25")
	report("memory for each km: 1,000 km over 100 km", rows.memory, "<= 1.25")
	report("1,000 km: s to build", rows.long_s)
	report("1,000 km: MB, way points included", rows.long_mb)


func _add_bend(segments: int) -> RoadGenerator:
	var road := RoadGenerator.new()
	road.length = 500.0
	road.bend_degrees = Vector3(0, 180, 0)
	road.segments = segments
	road.width = 8.0
	road.end_width = 8.0
	road.collision_enabled = false
	add_child(road)
	return road


func _rebuild(step: int, road: RoadGenerator) -> void:
	road.length = 500.0 + step % 2
	road.generate()


func _rebuild_polygon(step: int, polygon: CSGPolygon3D) -> void:
	polygon.path_u_distance = 1.0 + step % 2
	polygon._update_shape()


## The same section along the same path, in as many segments.
func _add_csg_polygon(road: RoadGenerator) -> CSGPolygon3D:
	var path := Path3D.new()
	path.curve = Curve3D.new()
	for pose in road.get_skeleton():
		path.curve.add_point(pose.origin)
	add_child(path)
	var polygon := CSGPolygon3D.new()
	polygon.polygon = [Vector2(-4, -1), Vector2(-4, 0), Vector2(4, 0), Vector2(4, -1)]
	polygon.mode = CSGPolygon3D.MODE_PATH
	polygon.path_node = path.get_path()
	polygon.path_interval_type = CSGPolygon3D.PATH_INTERVAL_SUBDIVIDE
	polygon.path_interval = 1.0
	polygon.path_simplify_angle = 0.0
	add_child(polygon)
	await simulate_ticks(2)
	var triangle_count: int = polygon.get_meshes()[1].get_faces().size() / 3
	assert_near(triangle_count, 8 * road.segments + 4, 8, "the polygon's triangles")
	return polygon


func _add_lap(count: int) -> RoadGenerator:
	var places := []
	for index in count:
		places.append(Vector3(count * 4.0, 0, 0).rotated(Vector3.UP, TAU * index / count))
	var road := _road_through(places)
	road.closed_path = true
	add_child(road)
	return road


## A way point every 50 m along Z, and a cross-section every 6 m or so.
func _winding_road(length_km: float) -> RoadGenerator:
	var places := []
	for index in int(length_km * 20.0) + 1:
		places.append(Vector3(20.0 * sin(index * 0.4), 3.0 * sin(index * 0.13), 50.0 * index))
	return _road_through(places)


func _road_through(places: Array) -> RoadGenerator:
	var road := RoadGenerator.new()
	road.collision_enabled = false
	road.auto_collect = true
	road.use_curve = true
	road.segments = 8
	for place: Vector3 in places:
		var point := RoadGeneratorWayPoint.new()
		point.position = place
		point.scale.x = 8.0
		point.auto_heading = true
		road.add_child(point)
	return road
