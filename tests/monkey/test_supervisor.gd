# timeout-s: 600
extends "monkey_case.gd"
## The monkey can fail: each kind of fault is reported, with its case and the action before it.

const REPORTS := {
	panic = "a panic on purpose",
	worker_panic = "a worker's panic on purpose",
	crash = "Godot crashed",
	engine_error = "is_finite",
	flood = "a flood of",
	slow_call = "s of CPU",
	deadlock = "it hung",
	greed = "it took over 350 MB",
	leak = "leaked at exit",
}


func test_each_kind_of_fault_is_reported() -> void:
	if not DirAccess.dir_exists_absolute("/proc/self"):
		skip("there is no /proc to watch CPU time and memory by")
		return
	for fault: String in REPORTS:
		supervisor = Supervisor.new()
		supervisor.most_cpu_s = 1.0 if fault == "slow_call" else 10.0
		supervisor.most_silence_s = 1.0 if fault == "deadlock" else 180.0
		supervisor.most_memory_mb = 350.0
		supervisor.run(
			{job = "faults", only = fault, shares = 1, share = 0, flips_interpolation = 0}
		)
		var report := "\n".join(supervisor.verdict.faults)
		assert_true(REPORTS[fault] in report, "%s is reported" % fault)
		assert_true(
			'"%s", after:\n    commit %s' % [fault, fault] in report, "%s is traced" % fault
		)


func test_the_addons_own_errors_are_allowed() -> void:
	supervisor.run(
		{job = "faults", only = "refusal", shares = 1, share = 0, flips_interpolation = 0}
	)
	assert_equal([supervisor.verdict.action_count, supervisor.verdict.faults], [1, []])
