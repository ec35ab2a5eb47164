extends TestCase


func test_the_surfer_rides_the_car_moves_its_hands_and_keeps_its_feet_on_the_roof() -> void:
	var scene: Node3D = load("res://fire_surfer/fire_surfer.tscn").instantiate()
	add_child(scene)
	var sampler: SkinnedMeshSampler = scene.get_node("Car/Surfer/Embers/Sampler")
	for node: SkinnedMeshSampler in scene.find_children("*", "SkinnedMeshSampler"):
		assert_equal(node.get_setup_warnings(), PackedStringArray())
		assert_true(node.particles.emitting)
	await simulate_seconds(5.0)
	var tops_m := []
	for step in 8:
		await simulate_seconds(0.4)
		await sampler.pose_updated
		var on_car: PackedVector3Array = sampler.get_vertices() * scene.car.global_transform
		var heights_m := Array(on_car).map(func(vertex): return vertex.y)
		tops_m.append(heights_m.max())
		assert_near(heights_m.min(), 1.23, 0.03, "the soles, on the sports car's roof")
		assert_near(scene.car.position.length(), scene.RADIUS_M, 8.0, "the car's course")
	assert_greater(tops_m.max() - tops_m.min(), 0.1, "how far it reaches up")
	assert_greater(sampler.get_velocity_at(scene.car.position).length(), 10.0, "its speed")
	scene.get_node("Hud/Switches/Drive").button_pressed = true
	assert_true(scene.controls.enabled and scene.chase_camera.current, "the player has the car")
