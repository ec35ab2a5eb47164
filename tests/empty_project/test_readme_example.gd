# run-with: godot-physics, jolt, compatibility
extends TestCase
## The README's first script, in a project that has the addon and nothing else.

const Readme := preload("readme.gd")


func test_the_first_example_makes_a_car_and_drives_it() -> void:
	var script := GDScript.new()
	script.source_code = Readme.first_example()
	assert_less(script.source_code.count("\n"), 11, "the number of lines")
	assert_equal(script.reload(), OK, "compiling it")
	# A software renderer needs a second for a frame, so only the last few are drawn.
	RenderingServer.render_loop_enabled = false
	var scene: Node = script.new()
	add_child(scene)

	var car: RaycastVehicle = scene.find_children("*", "RaycastVehicle", true, false)[0]
	var terrain: QuadTreeTerrain = scene.find_children("*", "QuadTreeTerrain", true, false)[0]
	var start := car.global_position
	Readme.hold_w()
	await simulate_seconds(5.0)
	Readme.hold_w(false)
	RenderingServer.render_loop_enabled = true
	await simulate_ticks(3)
	var end := car.global_position
	assert_greater((start - end).z, 30.0, "the distance driven forwards")
	assert_near(end.y, terrain.get_height(end.x, end.z), 1.5, "the car's height")
	assert_greater(car.global_basis.y.y, 0.9, "how upright it is")
	var camera := get_viewport().get_camera_3d()
	assert_true(camera.is_position_in_frustum(end), "the car is in view")
