# timeout-s: 1800
extends "monkey_case.gd"
## The monkey in the editor, in an open scene.


func _ready() -> void:
	supervisor.arguments = ["--path", ProjectSettings.globalize_path("res://"), "--editor"]
	supervisor.most_memory_mb += 1000.0


func test_random_walks() -> void:
	run_walks(40_000, 2, 20)


func test_every_property_and_argument_takes_every_extreme_value() -> void:
	run_job("values", 60, 6)
