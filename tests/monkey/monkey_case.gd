extends TestCase
## What the monkey's suites share. `BACKROADS_MONKEY="walk seed 7."` replays one case, or all whose
## names start so, and prints the whole log.

const Supervisor := preload("supervisor.gd")

var supervisor := Supervisor.new()


## The short form runs one case in [param shares], and the long form one in [param long_shares].
## Each of the four kinds of physics takes another share.
func run_job(job: String, shares: int, long_shares := 1, extra := {}) -> void:
	shares = long_shares if is_long_run() else shares
	var plan := {job = job, only = "", shares = shares, share = physics_number() % shares}
	plan.flips_interpolation = OS.has_feature("jolt")
	var replay := OS.get_environment("BACKROADS_MONKEY")
	if replay.get_slice(" ", 0) == job:
		plan.merge({only = replay.substr(job.length() + 1), shares = 1, share = 0}, true)
	elif replay:
		skip("another job is being replayed")
		return
	supervisor.run(plan.merged(extra))
	var verdict := supervisor.verdict
	var figures := [job, verdict.case_count, verdict.action_count, supervisor.cpu_s]
	print("%s: %d cases, %d actions, %.1f s of CPU" % figures)
	assert_greater(verdict.action_count, 0, "the number of actions")
	for fault in verdict.faults:
		# An error keeps its lines in the report.
		push_error('%s\n  Replay: BACKROADS_MONKEY="%s <the case>"' % [fault, job])


## Seeds from [param first_seed] on. A replay may name any seed.
func run_walks(first_seed: int, count: int, long_count: int) -> void:
	var seeds := {first_seed = first_seed, seed_count = long_count if is_long_run() else count}
	var replay := OS.get_environment("BACKROADS_MONKEY")
	if replay.begins_with("walk seed "):
		seeds = {first_seed = replay.get_slice(" ", 2).to_int(), seed_count = 1}
	run_job("walk", 1, 1, seeds)


func physics_number() -> int:
	return int(OS.has_feature("jolt")) + 2 * int(OS.has_feature("threaded"))
