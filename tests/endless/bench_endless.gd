# run-with: godot-physics, jolt
# timeout-s: 900
extends BenchCase
## A camera that flies along a country road on the default terrain. It reads Linux's /proc.

const SPEED_M_S := 100.0
const FRAMES := 3000

var camera := Camera3D.new()
var terrain := QuadTreeTerrain.new()
var endless := RoadGeneratorEndless.new()
var road: RoadGenerator = (
	load("res://addons/backroads/presets/roads/country_road.tscn").instantiate()
)


func _ready() -> void:
	camera.near = 0.2
	camera.far = 30_000.0
	road.terrain = terrain
	road.add_child(endless)
	for node: Node in [camera, FloatingOrigin.new(), terrain, road]:
		add_child(node)


## Every frame's whole cost is counted: the road's, the terrain's, Godot's own and this script's.
func bench_main_thread_at_100_metres_a_second() -> void:
	if OS.get_name() != "Linux":
		return skip("it needs /proc")
	endless.jump_to(0.0)
	await get_tree().process_frame
	while not (terrain.is_settled() and endless.is_settled()):
		OS.delay_msec(1)
		await get_tree().process_frame
	var rows := [[], [], [], []]
	for round_number in 3:
		var costs_ms := []
		for frame in FRAMES:
			var before_ms := _main_thread_ms()
			var ahead_m := road.get_nearest_distance(camera.global_position) + SPEED_M_S / 60.0
			camera.global_position = road.get_global_pose_at(ahead_m) * Vector3.UP
			await get_tree().process_frame
			costs_ms.append(_main_thread_ms() - before_ms)
		costs_ms.sort()
		for index in 3:
			rows[index].append(costs_ms[FRAMES * [0.5, 0.99, 0.999][index]])
		rows[3].append(rows[2].back() / await _chunk_collider_ms())
	report("endless road at 100 m/s, main thread, median, ms", rows[0])
	report("endless road at 100 m/s, main thread, 99th percentile, ms", rows[1])
	report("endless road at 100 m/s, main thread, 99.9th percentile, ms", rows[2])
	report("that over attaching one triangle-mesh chunk collider", rows[3], "<= 0.333")


func bench_a_jump() -> void:
	if OS.get_name() != "Linux":
		return skip("it needs /proc")
	var costs_ms := []
	for jump in 9:
		var before_ms := _main_thread_ms()
		endless.jump_to(4_900_000.0 - jump * 500_000.0)
		costs_ms.append(_main_thread_ms() - before_ms)
		await simulate_ticks(2)
	report("a jump of 500 km or more, main thread, ms", costs_ms)


## Making a chunk of 50 by 50 quads solid as a triangle mesh, as far as the first ray.
func _chunk_collider_ms() -> float:
	var plane := PlaneMesh.new()
	plane.size = Vector2(152.0, 152.0)
	plane.subdivide_width = 49
	plane.subdivide_depth = 49
	var faces := plane.get_faces()
	for index in faces.size():
		faces[index].y = 5.0 * sin(faces[index].x / 20.0) * cos(faces[index].z / 15.0)
	await get_tree().physics_frame
	var body := StaticBody3D.new()
	var shape := ConcavePolygonShape3D.new()
	var before_ms := _main_thread_ms()
	shape.set_faces(faces)
	body.shape_owner_add_shape(body.create_shape_owner(body), shape)
	add_child(body)
	var ray := PhysicsRayQueryParameters3D.create(Vector3(1, 9, 1), Vector3(1, -9, 1))
	body.get_world_3d().direct_space_state.intersect_ray(ray)
	var cost_ms := _main_thread_ms() - before_ms
	body.free()
	return cost_ms


func _main_thread_ms() -> float:
	# Sleeping brings the thread's CPU clock up to date, and gives the workers their time.
	OS.delay_usec(500)
	var clock := FileAccess.open(
		"/proc/self/task/%d/schedstat" % OS.get_process_id(), FileAccess.READ
	)
	return clock.get_line().split(" ")[0].to_int() * 1e-6
