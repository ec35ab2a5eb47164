# run-with: godot-physics, jolt
extends TestCase

const TWO_SEGMENTS := """<gpx><trk>
<trkseg><trkpt lat="0" lon="10"/><trkpt lat="0" lon="10.001"/></trkseg>
<trkseg><trkpt lat="0" lon="10.002"/><trkpt lat="0" lon="10.003"/></trkseg>
</trk></gpx>"""

var road := RoadGenerator.new()


func _ready() -> void:
	add_child(road)


func test_spa_becomes_a_closed_circuit_in_one_call() -> void:
	var path := reference_data_path("roads/Spa.csv")
	if path.is_empty():
		return
	assert_equal(road.import_way_points(path), OK)
	assert_true(road.closed_path, "it is closed")
	assert_equal(road.get_active_way_points().size(), 1401)
	assert_near(road.get_path_length(), 7000.0, 7.0)
	await simulate_ticks(2)
	# The file's own edges, less 30 cm, and its line between the points.
	var rows := Array(FileAccess.get_file_as_string(path).split("\n", false)).slice(1)
	rows = rows.map(func(row: String) -> PackedFloat64Array: return row.split_floats(","))
	var places := rows.map(func(row) -> Vector3: return Vector3(row[0], 0.0, -row[1]))
	var misses := 0
	for index in rows.size():
		var left := Vector3.UP.cross(places[index] - places[index - 2]).normalized()
		# Past the section, since Jolt can let a ray through that is aimed at a triangle's edge.
		var place: Vector3 = places[index - 1].lerp(places[index], 0.02)
		for offset_m in [0.3 - rows[index - 1][2], 0.01, rows[index - 1][3] - 0.3]:
			misses += int(not absf(_height_m(place + left * offset_m)) < 0.001)
		misses += int(not absf(_height_m(place.lerp(places[index], 0.43))) < 0.001)
	assert_equal(misses, 0, "rays that miss the top")
	for step in 100:
		var place: Vector3 = places[-1].lerp(places[1], step / 100.0 + 0.003)
		assert_near(_height_m(place), 0.0, 0.001, "the height across the join")


func test_a_spreadsheets_file_gives_widths_heights_and_banking() -> void:
	var text := "\ufeffHill climb;;;;\r\nWidth;X;Y;Height;Banking\r\n;;;;\r\n"
	assert_equal(_import(text + "7,5;0;0;1;0\r\n8,5;0;40;4;10\r\n"), OK)
	var end := road.get_end_pose()
	assert_near(end.origin, Vector3(0, 4, -40), 1e-5)
	assert_near(end.basis.x.y, sin(deg_to_rad(10.0)) * 40.0 / sqrt(1609.0), 1e-5, "the left's lift")
	assert_near(road.get_active_way_points()[1].scale.x, 8.5, 1e-5, "the width")


func test_a_gpx_tracks_segments_stay_apart() -> void:
	assert_equal(_import(TWO_SEGMENTS), OK)
	await simulate_ticks(2)
	assert_near(road.get_path_length(), 2.0 * 111.319, 0.01)
	assert_near(_height_m(Vector3(50, 0, 3)), 0.0, 0.001, "the first segment, two lanes wide")
	assert_true(is_nan(_height_m(Vector3(160, 0, 0.1))), "there is a gap")
	assert_near(_height_m(Vector3(280, 0, 0.1)), 0.0, 0.001, "the second segment")


func test_a_file_with_no_widths_takes_the_roads_and_a_tube_keeps_its_radius() -> void:
	road.width = 3.0
	_import("x,y\n0,0\n10,0\n")
	assert_near(road.get_active_way_points()[0].scale.x, 3.0, 1e-6)
	road.algorithm = RoadGenerator.ALGORITHM_TUBE
	_import("x,y,width\n0,0,9\n10,0,9\n")
	assert_near(road.get_active_way_points()[0].scale.x, 1.0, 1e-6)


func test_an_assumption_is_logged() -> void:
	expect_logged('line.txt": it has no header')
	assert_equal(_import("0,0,4,4\n10,0,4,4\n"), OK)


func test_a_failed_import_names_its_cause_and_changes_nothing() -> void:
	_import("x,y\n0,0\n50,0\n50,50\n0,0\n")
	var points := road.get_children()
	var skeleton := road.get_skeleton()
	expect_logged('"user://line.txt", line 3: "north" in the column "y"')
	assert_equal(_import("x,y\n0,0\n5,north\n"), ERR_PARSE_ERROR)
	expect_logged('"user://absent.gpx" cannot be opened')
	assert_equal(road.import_way_points("user://absent.gpx"), ERR_FILE_NOT_FOUND)
	expect_logged('"user://" cannot be opened')
	assert_true(road.import_way_points("user://") != OK, "a folder is refused")
	expect_logged("two points")
	assert_equal(road.import_curve(Curve3D.new()), ERR_INVALID_DATA)
	expect_logged("`curve` is null")
	assert_equal(road.import_curve(null), ERR_INVALID_PARAMETER)
	road.algorithm = RoadGenerator.ALGORITHM_CORNER
	expect_logged("takes no way points")
	assert_equal(_import("x,y\n0,0\n5,5\n"), ERR_UNAVAILABLE)
	road.algorithm = RoadGenerator.ALGORITHM_ROAD
	assert_equal(road.get_children(), points)
	assert_equal(road.get_skeleton(), skeleton)
	assert_true(road.closed_path, "it is still closed")


func test_a_recordings_outliers_are_dropped_and_counted() -> void:
	var text := "<gpx><trk><trkseg>"
	for fix in 41:
		var height_m := {0: 540, 1: 540, 30: 0}.get(fix, 500) as int
		var place := [0.003 if fix == 20 else 0.0, 10.0 + fix * 0.0001, height_m]
		text += '<trkpt lat="%f" lon="%f"><ele>%d</ele></trkpt>' % place
	expect_logged("1 bad fix(es) were left out, and 3 bad height(s) were corrected")
	assert_equal(_import(text + "</trkseg></trk></gpx>"), OK)
	assert_equal(road.get_import_outliers(), {"fixes": 1, "heights": 3, "steep_heights": 0})
	assert_near(road.get_path_length(), 4.0 * 111.319, 0.01)
	for ring: Transform3D in road.get_skeleton():
		assert_near(ring.origin.y, 500.0, 0.001, "the height")
	_import(TWO_SEGMENTS)
	assert_equal(road.get_import_outliers(), {"fixes": 0, "heights": 0, "steep_heights": 0})


func test_two_edges_give_a_road_that_reaches_both() -> void:
	var text := "right_bound_x,right_bound_y,right_bound_z,left_bound_x,left_bound_y,left_bound_z\n"
	assert_equal(_import(text + "0,-3,0,0,7,1\n20,-3,0,20,7,1\n40,-3,0,40,7,1\n"), OK)
	await simulate_ticks(2)
	assert_near(_height_m(Vector3(10, 0.5, 2.9)), 0.01, 0.001, "the right edge")
	assert_near(_height_m(Vector3(10, 0.5, -6.9)), 0.99, 0.001, "the left edge")
	assert_true(is_nan(_height_m(Vector3(10, 0.5, 3.2))), "nothing lies beyond")


func test_a_long_road_takes_fewer_segments_and_is_built_whole() -> void:
	road.shoulder_width = 1.0
	road.segments = 256
	expect_logged("`segments` was lowered from 256 to 1")
	assert_equal(_import(_straight_table(4000, 5.0)), OK)
	await simulate_ticks(2)
	assert_near(road.get_path_length(), 3999 * 5.0, 0.01)
	assert_near(_height_m(Vector3(19_990, 0, 0.1)), 0.0, 0.001, "the road at its far end")


func test_a_road_that_could_not_be_built_is_refused_and_changes_nothing() -> void:
	_import("x,y\n0,0\n50,0\n")
	var points := road.get_children()
	# The posts of 1,900 km of guard rail alone have 23 million vertices.
	road.use_guard_rails = true
	expect_logged("16 million vertices")
	assert_equal(_import(_straight_table(20, 100_000.0)), ERR_PARAMETER_RANGE_ERROR)
	var curve := Curve3D.new()
	curve.add_point(Vector3.ZERO)
	curve.add_point(Vector3(1_900_000, 0, 0))
	expect_logged("16 million vertices")
	assert_equal(road.import_curve(curve), ERR_PARAMETER_RANGE_ERROR)
	assert_equal(road.get_children(), points)
	assert_near(road.get_path_length(), 50.0, 0.001)
	assert_equal(road.segments, 1)


func test_an_endless_road_refuses_an_import() -> void:
	var endless := RoadGenerator.new()
	endless.add_child(RoadGeneratorEndless.new())
	FileAccess.open("user://line.txt", FileAccess.WRITE).store_string("x,y\n0,0\n50,0\n")
	expect_logged("is endless")
	assert_equal(endless.import_way_points("user://line.txt"), ERR_UNAVAILABLE)
	endless.free()


func test_a_road_follows_a_curve_and_leans_as_it_does() -> void:
	var curve := Curve3D.new()
	curve.add_point(Vector3.ZERO, Vector3.ZERO, Vector3(0, 0, 40))
	curve.add_point(Vector3(60, 0, 70), Vector3(-30, 0, 0), Vector3(30, 0, 0))
	curve.add_point(Vector3(140, 0, 160), Vector3(0, 0, -20))
	curve.set_point_tilt(1, 0.35)
	_assert_follows(curve)
	curve.set_point_out(2, Vector3(0, 0, 150))
	curve.set_point_in(0, Vector3(0, 0, -60))
	curve.add_point(Vector3(-90, 0, 120), Vector3(0, 0, 150), Vector3(0, 0, -150))
	curve.closed = true
	road.import_curve(curve)
	assert_true(road.closed_path, "a closed curve closes the road")


func test_a_curve_that_loops_turns_the_road_over() -> void:
	var curve := Curve3D.new()
	for quarter in 5:
		var turn := Basis(Vector3.LEFT, quarter * PI / 2.0)
		var handle := turn * Vector3(0, 0, 11) + Vector3(0.8, 0, 0)
		curve.add_point(turn * Vector3(0, -20, 0) + Vector3(quarter * 2.5, 20, 0), -handle, handle)
	assert_equal(road.import_curve(curve), OK)
	for ring: Transform3D in road.get_skeleton():
		var to_axis := Vector3(ring.origin.x, 20, 0) - ring.origin
		assert_less(rad_to_deg(ring.basis.y.angle_to(to_axis)), 10.0, "the top's angle to the axis")


func _assert_follows(curve: Curve3D) -> void:
	assert_equal(road.import_curve(curve), OK)
	assert_near(road.get_path_length(), curve.get_baked_length(), 0.05)
	for ring: Transform3D in road.get_skeleton():
		var offset := curve.get_closest_offset(ring.origin)
		assert_near(ring.origin, curve.sample_baked(offset), 0.1, "the centre line")
		assert_near(ring.basis.y, curve.sample_baked_up_vector(offset, true), 0.02, "the up vector")


func _straight_table(count: int, step_m: float) -> String:
	var rows := range(count).map(func(row: int) -> String: return "%d,0" % (row * step_m))
	return "x,y\n" + "\n".join(rows)


func _import(text: String) -> Error:
	FileAccess.open("user://line.txt", FileAccess.WRITE).store_string(text)
	return road.import_way_points("user://line.txt")


func _height_m(place: Vector3) -> float:
	var ray := PhysicsRayQueryParameters3D.create(place + Vector3.UP, place + Vector3.DOWN)
	var hit := road.get_world_3d().direct_space_state.intersect_ray(ray)
	return hit.position.y if hit else NAN
