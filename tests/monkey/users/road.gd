@tool
extends RefCounted


func generate(variables: Dictionary) -> Array:
	# The first run is inside Godot's `add_child`, where no script may free a node.
	if variables:
		preload("callbacks.gd").tell(&"road_script_ran")
	return [[[Vector3.ZERO, Vector3.RIGHT, Vector3.BACK], null, null, [0, 1, 2]]]
