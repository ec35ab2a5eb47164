class_name BenchCase
extends TestCase
## The base of every benchmark: clocks, a memory gauge, and rows for `cargo xtask bench`.
## Each `bench_` method has a Godot of its own. All but [method cpu_seconds] need Linux's /proc.

var _start_mb := 0.0


func _init() -> void:
	restart_peak_memory()


## CPU time of all of Godot's threads so far, to about 4 ms. Wall time where there is no /proc.
func cpu_seconds() -> float:
	if not has_proc():
		return Time.get_ticks_usec() * 1e-6
	var total_s := 0.0
	for thread in DirAccess.get_directories_at("/proc/self/task"):
		total_s += _thread_cpu_seconds(thread.to_int())
	return total_s


## The main thread's CPU time so far. It sleeps first, which brings the clock up to date.
func main_thread_ms(sleep_us := 500) -> float:
	OS.delay_usec(sleep_us)
	return 1e3 * _thread_cpu_seconds(OS.get_process_id())


## The mean CPU time of [param count] calls of [param work], which is given each call's index.
func cpu_seconds_each(count: int, work: Callable) -> float:
	var start_s := cpu_seconds()
	for step in count:
		work.call(step)
	return (cpu_seconds() - start_s) / count


func resident_mb() -> float:
	return _status_mb("VmRSS")


## Has [method report_peak_memory] count from now, and not from the benchmark's start.
func restart_peak_memory() -> void:
	if has_proc():
		FileAccess.open("/proc/self/clear_refs", FileAccess.WRITE).store_string("5")
	_start_mb = resident_mb()


## Reports how far the process's resident memory has risen at most. Call it before the baseline.
func report_peak_memory(work_name: String) -> void:
	if has_proc():
		report(work_name + ": peak memory, MB", [_status_mb("VmHWM") - _start_mb])


## Reports one figure, with a sample from each round. [param target] reads ">= 20" or "<= 1.5".
func report(row_name: String, samples: Array, target := "") -> void:
	check_count += 1
	print("@row %s\t%s\t%s" % [row_name, target, _spaced(samples)])


## Reports the cost at each size. Curves that follow each other with one chart are drawn together.
func report_curve(chart: String, size_name: String, curve: String, sizes: Array, costs: Array):
	check_count += 1
	print("@curve %s\t%s\t%s\t%s\t%s" % [chart, size_name, curve, _spaced(sizes), _spaced(costs)])


func percentile(samples: Array, percent := 50.0) -> float:
	var sorted := samples.duplicate()
	sorted.sort()
	return sorted[sorted.size() * percent / 100.0]


func physics_name() -> String:
	return "Jolt" if OS.has_feature("jolt") else "Godot Physics"


func has_proc() -> bool:
	return OS.get_name() == "Linux"


func _spaced(numbers: Array) -> String:
	return " ".join(numbers.map(str))


## Zero for a thread that has just ended.
func _thread_cpu_seconds(thread: int) -> float:
	var file := FileAccess.open("/proc/self/task/%d/schedstat" % thread, FileAccess.READ)
	return file.get_line().get_slice(" ", 0).to_int() * 1e-9 if file else 0.0


func _status_mb(field: String) -> float:
	var file := FileAccess.open("/proc/self/status", FileAccess.READ)
	while file and not file.eof_reached():
		var line := file.get_line()
		if line.begins_with(field):
			return line.to_int() * 1024e-6
	return 0.0
