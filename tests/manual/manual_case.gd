extends "res://tests/vehicle/vehicle_case.gd"
## What the manual's suites share.

const Example := preload("example.gd")
const Page := preload("page.gd")
const Recipe := preload("recipe.gd")


## Adds a node with a block as its members. It has `children`, by name, before it gets ready.
func add_example(place: String, context := {}, children := {}) -> Node3D:
	var host := Example.node_with(Example.code_at(place), context)
	for child_name: String in children:
		children[child_name].name = child_name
		host.add_child(children[child_name])
	add_child(host)
	return host


## Runs a block of statements, and returns the variables that it declares.
func run_example(place: String, context := {}, children := {}) -> Dictionary:
	return await add_example(place, context, children).run()


## A preset on its own motor, with resources of its own. Such cars pass through each other.
func make_own_preset(preset: String) -> RaycastVehicle:
	var path := "res://addons/backroads/presets/%s.tscn" % preset
	var scene: PackedScene = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	var car: RaycastVehicle = scene.instantiate()
	car.get_node("Engine").free()
	car.collision_layer = 2
	return car
