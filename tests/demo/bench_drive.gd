# run-with: godot-physics, jolt
# timeout-s: 1200
extends BenchCase
## The demo's terrain and road, with a camera in place of the car, whose tyres would not hold this
## speed. A frame's cost is all that the main thread does in it, less what it does in an empty one.

const Drive := preload("res://drive/drive.gd")
const FRAMES := 3000
## The workers' time between frames. A real frame leaves them more.
const REST_US := 3000

var camera: Camera3D
var terrain: QuadTreeTerrain
var road: RoadGenerator
var endless: RoadGeneratorEndless
var empty_frame_ms := 0.0
## Which of the frames last measured had an origin shift.
var shift_frames := []
var shift_count := 0


func bench_100_metres_a_second() -> void:
	if not has_proc():
		return skip("it needs /proc")
	await _start()
	var rows := {50.0: [], 99.0: [], 99.9: []}
	var collider_ms := []
	var ratios := []
	var calm_ratios := []
	var shifts_ms := []
	for round_index in 5:
		var costs_ms := await _frame_costs_ms(FRAMES, _advance.bind(100.0))
		if round_index == 0:
			report_peak_memory("the terrain and the road")
		for percent: float in rows:
			rows[percent].append(percentile(costs_ms, percent))
		collider_ms.append(await _chunk_collider_ms())
		ratios.append(rows[99.9][-1] / collider_ms[-1])
		shift_frames.reverse()
		for frame: int in shift_frames:
			shifts_ms.append(costs_ms.pop_at(frame))
		calm_ratios.append(percentile(costs_ms, 99.9) / collider_ms[-1])
	for percent: float in rows:
		report("a frame at 100 m/s, percentile %s, ms" % percent, rows[percent])
	report("attaching one triangle-mesh chunk collider, ms", collider_ms)
	report("the frame at percentile 99.9 / the collider", ratios, "<= 0.333")
	report("the same without the frames that shift the origin", calm_ratios)
	report("a frame that shifts the origin, ms", shifts_ms)


func bench_other_speeds() -> void:
	if not has_proc():
		return skip("it needs /proc")
	await _start()
	var speeds_m_s := [25, 50, 100, 200]
	var runs_ms := []
	for speed_m_s: int in speeds_m_s:
		runs_ms.append(await _frame_costs_ms(FRAMES, _advance.bind(speed_m_s)))
	for percent: float in [99.9, 50.0]:
		var curve := "percentile %s, %s" % [percent, physics_name()]
		var costs_ms := runs_ms.map(percentile.bind(percent))
		report_curve("Terrain and road in a frame, ms", "m/s", curve, speeds_m_s, costs_ms)


func bench_a_jump() -> void:
	if not has_proc():
		return skip("it needs /proc")
	await _start()
	var costs_ms := []
	for jump in 9:
		var before_ms := main_thread_ms()
		endless.jump_to(4_900_000.0 - jump * 500_000.0)
		costs_ms.append(main_thread_ms() - before_ms)
		await simulate_ticks(2)
	report("a jump of 500 km or more, main thread, ms", costs_ms)


func _start() -> void:
	empty_frame_ms = percentile(await _frame_costs_ms(200, func() -> void: pass))
	var demo: Node = load("res://main.tscn").instantiate()
	restart_peak_memory()
	camera = Camera3D.new()
	camera.near = demo.get_node("Views/Chase").near
	camera.far = demo.get_node("Views/Chase").far
	terrain = demo.get_node("Terrain")
	road = demo.get_node("Road")
	endless = demo.get_node("Road/Endless")
	demo.get_node("FloatingOrigin").shifted.connect(func(_offset) -> void: shift_count += 1)
	add_child(camera)
	for node: Node in [demo.get_node("FloatingOrigin"), terrain, road]:
		for part: Node in node.find_children("*") + [node]:
			part.owner = null
		demo.remove_child(node)
		add_child(node)
	demo.free()
	endless.jump_to(Drive.START_M)
	await get_tree().process_frame
	while not (terrain.is_settled() and endless.is_settled()):
		OS.delay_msec(1)
		await get_tree().process_frame


func _advance(speed_m_s: float) -> void:
	var ahead_m := road.get_nearest_distance(camera.global_position) + speed_m_s / 60.0
	camera.global_position = road.get_global_pose_at(ahead_m) * Vector3.UP


func _frame_costs_ms(count: int, step: Callable) -> Array:
	var costs_ms := []
	shift_frames.clear()
	for frame in count:
		shift_count = 0
		var before_ms := main_thread_ms(REST_US)
		step.call()
		await get_tree().process_frame
		costs_ms.append(main_thread_ms(1) - before_ms - empty_frame_ms)
		if shift_count > 0:
			shift_frames.append(frame)
	return costs_ms


## Making a chunk of 50 by 50 quads solid as a triangle mesh, as far as the first ray.
func _chunk_collider_ms() -> float:
	var plane := PlaneMesh.new()
	plane.size = Vector2(152.0, 152.0)
	plane.subdivide_width = 49
	plane.subdivide_depth = 49
	var faces := plane.get_faces()
	for index in faces.size():
		faces[index].y = 5.0 * sin(faces[index].x / 20.0) * cos(faces[index].z / 15.0)
	var costs_ms := []
	for attempt in 9:
		await get_tree().physics_frame
		var body := StaticBody3D.new()
		var shape := ConcavePolygonShape3D.new()
		var before_ms := main_thread_ms(REST_US)
		shape.set_faces(faces)
		body.shape_owner_add_shape(body.create_shape_owner(body), shape)
		add_child(body)
		var ray := PhysicsRayQueryParameters3D.create(Vector3(1, 9, 1), Vector3(1, -9, 1))
		body.get_world_3d().direct_space_state.intersect_ray(ray)
		costs_ms.append(main_thread_ms(1) - before_ms)
		body.free()
	return percentile(costs_ms)
