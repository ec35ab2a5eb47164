extends RefCounted
## Judges the monkey's log, line by line. The addon's own errors are allowed, unless they flood.

const SHOWN_ACTIONS := 12
## The same message this often, within one action, is a flood.
const FLOOD_COUNT := 30
const PROBLEMS := ["ERROR:", "WARNING:", "SCRIPT ERROR:", "SHADER ERROR:"]
const ALWAYS_WRONG := ["[panic", "panicked", "godot-rust", "leaked", "still in use at exit"]
## What Godot says to the monkey itself, or of the machine.
const HARMLESS := [
	"Object is locked and can't be freed",
	"Attempted to free a locked object",
	"Can't save Callables",
	"Can't save resource to empty path",
	"Cannot create file 'user://monkey/files/none/",
	# It saves a branch that has a link to a node outside the tree.
	'Parameter "common_parent" is null',
	# Godot Physics says this of any rigid body when a pause ends inside a tick.
	'Condition "p_elem->_root" is true',
	# Jolt says this of any body that is removed from a contact while the time scale is 0.
	"at: _flush_contacts (modules/jolt_physics",
	"Jolt Physics job system exceeded",
]

## Each with its case and the actions before it.
var faults: Array[String] = []
var case_count := 0
var action_count := 0
var case_title := ""
var has_finished := false
var has_quit := false

var _actions: Array[String] = []
var _is_rough := false
var _problem := ""
var _repeats := {}
var _seen := {}


func read(line: String) -> void:
	if _problem and line.strip_edges().begins_with("at: "):
		_problem += "\n" + line
		end_problem()
	elif line.begins_with("@") or PROBLEMS.any(line.begins_with):
		end_problem()
		_read_start(line)
	elif _problem:
		_problem += "\n" + line


func end_problem() -> void:
	var problem := _problem
	_problem = ""
	if problem.is_empty() or HARMLESS.any(problem.contains):
		return
	_repeats[problem] = _repeats.get(problem, 0) + 1
	if ALWAYS_WRONG.any(problem.contains) or problem.begins_with("SCRIPT"):
		add_fault(problem)
	elif "rust/godot/src" not in problem.replace("\\", "/"):
		if not _is_rough:
			add_fault(problem)
	elif _repeats[problem] == FLOOD_COUNT:
		add_fault("a flood of " + problem)


## The first of its kind in a case is enough.
func add_fault(text: String) -> void:
	var kind := case_title + text.get_slice("\n", text.count("\n"))
	if kind not in _seen:
		_seen[kind] = true
		var story := "\n    ".join(_actions)
		faults.append('%s\n  in the case "%s", after:\n    %s' % [text, case_title, story])


func _read_start(line: String) -> void:
	var rest := line.substr(line.find(" ") + 1)
	match line.get_slice(" ", 0):
		"@case":
			case_title = rest
			case_count += 1
			_actions.clear()
		"@act":
			action_count += 1
			_actions = _actions.slice(1 - SHOWN_ACTIONS)
			_actions.append(rest)
			_repeats.clear()
		"@rough", "@fair":
			_is_rough = line == "@rough"
		"@wrong":
			add_fault(rest)
		# Nodes that wait to be freed at the end of the frame are no leak yet.
		"@fail" when not case_title.begins_with("quit"):
			add_fault(rest)
		"@finished":
			has_finished = true
		"@quit":
			has_quit = true
		_:
			_problem = "" if line.begins_with("@") else line
