@tool
extends TestCase
## The monkey's side: runs the cases of one job, in the Godot that a supervisor has started.

const Job := preload("jobs/job.gd")


func test_the_planned_job() -> void:
	check_count += 1
	var plan: Dictionary = str_to_var(OS.get_environment("BACKROADS_MONKEY_PLAN"))
	var job: Job = load("res://tests/monkey/jobs/%s.gd" % plan.job).new()
	job.plan = plan
	job.stage = await _open_scene() if Engine.is_editor_hint() else self
	var cases := job.cases()
	var titles := cases.keys()
	for title: String in titles.slice(titles.find(plan.after) + 1):
		# Unlike a count, a hash does not fall in step with the cases' own pattern.
		var lot := title.md5_buffer().decode_u32(0)
		if not title.begins_with(plan.only) or lot % plan.shares != plan.share:
			continue
		printerr("@case ", title)
		job.be_rough(false)
		if not Engine.is_editor_hint():
			get_tree().physics_interpolation = (lot >> 16) % 2 == int(plan.flips_interpolation)
		await cases[title].call()
		if title.begins_with("quit"):
			return
	await job.close()
	printerr("@finished")


func _open_scene() -> Node:
	var editor := Engine.get_singleton("EditorInterface")
	editor.add_root_node(Node3D.new())
	await get_tree().process_frame
	return editor.get_edited_scene_root()
