# run-with: godot-physics, jolt
# timeout-s: 900
extends BenchCase
## The default terrain, seen to 100 km, from a camera that skims it. It reads Linux's /proc.

const SPEED_M_S := 100.0

var terrain := QuadTreeTerrain.new()
var origin := FloatingOrigin.new()
var camera := Camera3D.new()


func _ready() -> void:
	camera.near = 0.1
	camera.far = 100_000.0
	add_child(camera)
	add_child(origin)


func bench_memory_over_1000_km() -> void:
	if not _is_on_linux():
		return
	var empty_mb := resident_mb()
	await _load()
	var used_mb := []
	for hundred_km in 10:
		for step in 100:
			_fly(1000.0)
			for frame in 3:
				OS.delay_msec(1)
				await get_tree().process_frame
		await _settle()
		used_mb.append(resident_mb() - empty_mb)
	report("memory at each 100 km, MB (headless, so meshes count)", used_mb, "<= 150")
	report("memory at 1,000 km over that at 200 km", [used_mb[9] / used_mb[1]], "<= 1.1")


## Every frame's whole cost is counted, Godot's own and this script's too.
func bench_main_thread_at_100_metres_a_second() -> void:
	if not _is_on_linux():
		return
	await _load()
	var percentiles_ms := [[], [], []]
	for round_number in 3:
		var costs_ms := []
		for frame in 2000:
			# The sleep gives the workers their time.
			var before_ms := main_thread_ms(1000)
			_fly(SPEED_M_S / 60.0)
			await get_tree().process_frame
			costs_ms.append(main_thread_ms(1) - before_ms)
		costs_ms.sort()
		for index in 3:
			percentiles_ms[index].append(costs_ms[costs_ms.size() * [0.5, 0.99, 0.999][index]])
	report("main thread at 100 m/s, median, ms", percentiles_ms[0])
	report("main thread at 100 m/s, 99th percentile, ms", percentiles_ms[1], "<= 2")
	report("main thread at 100 m/s, 99.9th percentile, ms", percentiles_ms[2])


func _is_on_linux() -> bool:
	if not has_proc():
		skip("it needs /proc")
		terrain.free()
	return has_proc()


func _load() -> void:
	add_child(terrain)
	_fly(0.0)
	await _settle()


func _settle() -> void:
	await get_tree().process_frame
	while not terrain.is_settled():
		OS.delay_msec(1)
		await get_tree().process_frame


func _fly(distance_m: float) -> void:
	var ahead := camera.position + Vector3(0.8, 0, -0.6) * distance_m
	camera.position = terrain.get_ground_position(ahead) + Vector3.UP * 2.0
