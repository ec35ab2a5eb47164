# run-with: jolt
extends "terrain_case.gd"
## Under Godot Physics a sliding body trips on the edge of any triangle, seam or not.


func test_sliding_boxes_and_balls_do_not_trip_on_a_seam() -> void:
	var terrain := add_terrain(QuadTreeTerrainSettings.LAND_FLAT)
	var ice := PhysicsMaterial.new()
	ice.friction = 0.0
	var bodies := []
	for index in 120:
		var shape: Shape3D = BoxShape3D.new() if index % 2 else SphereShape3D.new()
		var body := add_prop(Vector3(-20.0 - index * 0.037, 0.5, 10.0 + index * 1.1), shape)
		body.physics_material_override = ice
		body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		terrain.add_body(body)
		bodies.append(body)
	await simulate_ticks(20)
	for index in bodies.size():
		bodies[index].linear_velocity.x = 20.0 + index % 19
	var highest_m := 0.0
	for tick in 100:
		await simulate_ticks(1)
		highest_m = maxf(highest_m, bodies.map(func(body): return body.position.y).max())
	# A collider's buried rim is a 1% ramp to a sunken hull. A trip throws it metres high.
	assert_less(highest_m - 0.5, 0.02, "the highest hop")
	assert_greater(bodies.map(func(body): return body.position.x).min(), 8.0, "the last body's X")
