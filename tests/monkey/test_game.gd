# run-with: godot-physics, jolt, threaded-godot-physics, threaded-jolt
# timeout-s: 1800
extends "monkey_case.gd"
## The monkey in a game. Half of the cases have physics interpolation on.


func test_random_walks() -> void:
	run_walks(10_000 * physics_number(), 4, 50)


func test_every_property_and_argument_takes_every_extreme_value() -> void:
	run_job("values", 12, 4)


func test_godots_own_properties_take_extreme_values() -> void:
	run_job("inherited", 24, 4)


func test_every_handler_may_free_remove_or_reparent_any_node() -> void:
	run_job("signals", 48, 4)


func test_loading_on_threads_changing_scene_and_quitting() -> void:
	run_job("lifetimes", 12, 2)
