extends RefCounted
## Runs a job in another Godot, so that it can report a crash or a hang and go on with the next
## case. CPU time and memory are watched where there is a /proc.

const Verdict := preload("verdict.gd")

const GAME := ["--fixed-fps", "60", "--script", "res://tests/framework/game_runner.gd"]
const MOST_FAULTS := 400

## The CPU time that one action may take, with the frames after it.
var most_cpu_s := 10.0
## How long one action may take on the clock, on a busy machine.
var most_silence_s := 180.0
var most_memory_mb := 2000.0
var program := OS.get_executable_path()
var arguments := ["--path", ProjectSettings.globalize_path("res://")] + GAME
var verdict := Verdict.new()
## What the job's Godots have used so far.
var cpu_s := 0.0


func run(plan: Dictionary) -> void:
	OS.set_environment("BACKROADS_SUITE", "res://tests/monkey/session.gd")
	OS.set_environment("BACKROADS_TEST_FILTER", "")
	# With glibc, this spoils freed memory, so that its use crashes at once.
	OS.set_environment("MALLOC_PERTURB_", "165")
	while not verdict.has_finished and verdict.faults.size() < MOST_FAULTS:
		var after := verdict.case_title
		OS.set_environment("BACKROADS_MONKEY_PLAN", var_to_str(plan.merged({after = after})))
		_run_once()
		if verdict.case_title == after:
			break


func _run_once() -> void:
	var all_arguments := ["--headless", "--disable-crash-handler"] + arguments
	if OS.has_environment("BACKROADS_MONKEY"):
		# This names what has leaked.
		all_arguments.append("--verbose")
	var child := OS.execute_with_pipe(program, all_arguments, false)
	var unread := {child.stderr: PackedByteArray(), child.stdio: PackedByteArray()}
	var heard_ms := Time.get_ticks_msec()
	var heard_cpu_s := 0.0
	var has_begun := false
	var used_s := 0.0
	var excess := ""
	var is_running := true
	verdict.has_quit = false
	while is_running and excess.is_empty():
		OS.delay_msec(20)
		used_s = maxf(used_s, _cpu_seconds(child.pid))
		is_running = OS.is_process_running(child.pid)
		var progress := [verdict.case_count, verdict.action_count]
		for pipe: FileAccess in unread:
			unread[pipe] = _read_lines(pipe, unread[pipe])
		if progress != [verdict.case_count, verdict.action_count]:
			heard_ms = Time.get_ticks_msec()
			heard_cpu_s = used_s
			has_begun = true
		# The editor takes a while to start.
		if used_s - heard_cpu_s > most_cpu_s * (1.0 if has_begun else 6.0):
			excess = "it took over %d s of CPU" % most_cpu_s
		elif Time.get_ticks_msec() - heard_ms > most_silence_s * 1000.0 and has_begun:
			excess = "it hung"
		elif _memory_mb(child.pid) > most_memory_mb:
			excess = "it took over %d MB" % most_memory_mb
	cpu_s += used_s
	verdict.end_problem()
	if excess:
		OS.kill(child.pid)
		verdict.add_fault(excess)
	elif OS.get_process_exit_code(child.pid) != 0:
		verdict.add_fault("Godot crashed, with status %d" % OS.get_process_exit_code(child.pid))
	elif not (verdict.has_finished or verdict.has_quit):
		verdict.add_fault("Godot quit before the last case")


## Returns the start of a line that has not ended yet.
func _read_lines(pipe: FileAccess, bytes: PackedByteArray) -> PackedByteArray:
	var more := pipe.get_buffer(1 << 16)
	while not more.is_empty():
		bytes.append_array(more)
		more = pipe.get_buffer(1 << 16) if bytes.size() < 1 << 22 else PackedByteArray()
	var end := bytes.rfind(10) + 1
	for line in bytes.slice(0, end).get_string_from_utf8().split("\n", false):
		if OS.has_environment("BACKROADS_MONKEY"):
			print("| ", line.replace("panicked at", "panicked in"))
		verdict.read(line.trim_suffix("\r"))
	return bytes.slice(end)


func _cpu_seconds(pid: int) -> float:
	var fields := _proc_fields(pid, "stat")
	return (fields[13].to_float() + fields[14].to_float()) / 100.0 if fields.size() > 14 else 0.0


func _memory_mb(pid: int) -> float:
	var fields := _proc_fields(pid, "statm")
	return fields[1].to_float() * 4096e-6 if fields.size() > 1 else 0.0


func _proc_fields(pid: int, file_name: String) -> PackedStringArray:
	var file := FileAccess.open("/proc/%d/%s" % [pid, file_name], FileAccess.READ)
	return file.get_line().split(" ") if file else PackedStringArray()
