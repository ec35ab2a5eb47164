# run-with: godot-physics, compatibility
extends BenchCase
## The cost of a new point in a full ribbon, against rebuilding an ImmediateMesh.
## Each point is uploaded by itself, as if it were the only one of its frame. Its cost is that
## of the ribbon's frame with it, less one without, since the rebuild is charged no frame either.
## Both sides run from GDScript with their positions ready made, and neither is drawn.

const ROUNDS := 15
const POINTS := 12_000
const REBUILT_POINTS := 160_000.0


func bench_a_new_point() -> void:
	# A software renderer's threads would still be at the last frame while the next is measured.
	RenderingServer.render_loop_enabled = false
	var rows := {rebuild = [], point = [], idle = [], ratio = [], whole = [], growth = []}
	var ribbons := [null, _add_full_ribbon(10_000), null]
	report_peak_memory("10,000 points")
	ribbons[0] = _add_full_ribbon(100)
	ribbons[2] = _add_full_ribbon(100_000)
	for round_index in ROUNDS:
		var frame_us := [0.0, 0.0, 0.0]
		var idle_us := _idle_us(ribbons[1])
		var rebuild_us := _rebuild_us(10_000)
		# Each takes its turn at going first, with the caches as the rebuild left them.
		for turn in 3:
			var index := (round_index + turn) % 3
			frame_us[index] = _lay_us(ribbons[index], POINTS)
		var point_us := frame_us.map(func(whole_us: float) -> float: return whole_us - idle_us)
		rows.idle.append(idle_us)
		rows.rebuild.append(rebuild_us)
		rows.point.append(point_us[1])
		rows.ratio.append(rebuild_us / point_us[1])
		rows.whole.append(rebuild_us / frame_us[1])
		rows.growth.append(point_us[2] / point_us[0])
		await get_tree().process_frame
	report("rebuilding an ImmediateMesh of 10,000 points, µs", rows.rebuild)
	report("a frame with no new point, µs", rows.idle)
	report("a new point among 10,000, with its upload, µs", rows.point)
	report("the rebuild / the new point", rows.ratio, ">= 1000")
	report("the rebuild / the ribbon's whole frame with the point", rows.whole)
	report("a new point among 100,000 / among 100", rows.growth, "<= 1.2")


func bench_more_points() -> void:
	if DisplayServer.get_name() == "headless":
		return skip("it uploads nothing")
	RenderingServer.render_loop_enabled = false
	var counts := [100, 1000, 10_000, 100_000]
	var curves := {"SkidMarkRibbon": [], "ImmediateMesh, rebuilt": []}
	for count: int in counts:
		var ribbon := _add_full_ribbon(count)
		curves["SkidMarkRibbon"].append(_lay_us(ribbon, 4 * POINTS) - _idle_us(ribbon))
		curves["ImmediateMesh, rebuilt"].append(_rebuild_us(count))
	for title: String in curves:
		report_curve("A new skid point, µs", "points laid", title, counts, curves[title])


func _add_full_ribbon(budget: int) -> SkidMarkRibbon:
	var ribbon := SkidMarkRibbon.new()
	ribbon.max_points = budget
	ribbon.set_meta("step", 0)
	add_child(ribbon)
	_lay_us(ribbon, budget + 2000)
	assert_equal(ribbon.get_point_count(), budget, "the points")
	return ribbon


func _idle_us(ribbon: SkidMarkRibbon) -> float:
	var start_s := cpu_seconds()
	for frame in POINTS:
		ribbon.notification(NOTIFICATION_INTERNAL_PROCESS)
	return (cpu_seconds() - start_s) / POINTS * 1e6


func _lay_us(ribbon: SkidMarkRibbon, count: int) -> float:
	var first: int = ribbon.get_meta("step")
	ribbon.set_meta("step", first + count)
	var points_m := PackedVector3Array(range(first, first + count).map(_on_circle_m))
	var start_s := cpu_seconds()
	for point_m in points_m:
		ribbon.add_point(point_m, Vector3.UP, 0.8)
		ribbon.notification(NOTIFICATION_INTERNAL_PROCESS)
	return (cpu_seconds() - start_s) / count * 1e6


## A strip from corners that are already worked out, with a colour and a UV for each.
func _rebuild_us(count: int) -> float:
	var mesh := ImmediateMesh.new()
	var corners_m := PackedVector3Array()
	for step in count:
		corners_m.append_array([_on_circle_m(step), 1.002 * _on_circle_m(step)])
	var start_s := cpu_seconds()
	var rebuild_count := ceili(REBUILT_POINTS / count)
	for rebuild in rebuild_count:
		mesh.clear_surfaces()
		mesh.surface_begin(Mesh.PRIMITIVE_TRIANGLE_STRIP)
		for step in count:
			mesh.surface_set_normal(Vector3.UP)
			mesh.surface_set_color(Color(1, 1, 1, 0.8))
			mesh.surface_set_uv(Vector2(0, step))
			mesh.surface_add_vertex(corners_m[2 * step])
			mesh.surface_set_uv(Vector2(1, step))
			mesh.surface_add_vertex(corners_m[2 * step + 1])
		mesh.surface_end()
	return (cpu_seconds() - start_s) / rebuild_count * 1e6


func _on_circle_m(step: int) -> Vector3:
	return Vector3(cos(0.004 * step), 0.0, sin(0.004 * step)) * 100.0
