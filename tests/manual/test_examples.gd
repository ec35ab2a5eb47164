extends "manual_case.gd"
## Runs the examples on the nodes' pages, each in the scene that it takes for granted.

const Rig := preload("../skin/rig.gd")

const PRESETS := "res://addons/backroads/presets/"


func test_a_bare_car_drives() -> void:
	add_ground()
	var scene: Node = Example.script_at("vehicle.md#vehicles").new()
	add_child(scene)
	await simulate_seconds(3.0)
	assert_less(scene.get_child(0).position.z, -5.0, "how far it has gone")


func test_a_scripted_motor_gives_its_torque() -> void:
	add_ground()
	var car := make_bare_car()
	car.motor = Example.script_at("vehicle.md#torque-sources").new()
	spawn(car).throttle = 0.5
	await simulate_seconds(2.0)
	var torque_nm := 300.0 * car.applied_throttle + (car.motor.idle_rpm - car.engine_rpm) * 0.05
	assert_within(car.engine_torque, torque_nm, 0.05, "the torque")


func test_each_line_labels_a_surface() -> void:
	var wet := RaycastVehicleSurface.new()
	wet.surface_name = &"wet"
	ResourceSaver.save(wet, "res://wet_tarmac.tres")
	var felt := []
	for line in Example.code_at("vehicle.md#surfaces").split("\n", false):
		var place := at(100.0 * felt.size(), 0, 0)
		var host := Example.node_with(
			line + "\n", {"ground": add_ground(place, Vector3(50, 1, 50))}
		)
		add_child(host)
		host.run()
		var car := spawn(make_bare_car(), place)
		await simulate_ticks(5)
		felt.append(car.get_wheels()[0].surface_name)
	DirAccess.remove_absolute("res://wet_tarmac.tres")
	assert_equal(felt, [&"gravel", &"ice", &"wet", &"grass"], "what the tyres felt")


func test_a_preset_gets_controls_and_a_camera() -> void:
	add_ground()
	var made := await run_example("driving.md#controls-camera-and-models")
	await simulate_ticks(5)
	var camera := get_viewport().get_camera_3d()
	assert_equal(camera.get_parent(), made.car, "the current camera's car")
	assert_greater(camera.global_position.z, 4.0, "how far behind it is")


func test_the_overlay_shows_its_car() -> void:
	var car := _car_on_ground()
	var made := await run_example("presets.md#the-telemetry-overlay", {"car": car})
	await simulate_ticks(5)
	assert_true(made.layer.get_child(0).get_wheel_rect(car.get_wheels()[0]).has_area(), "a wheel")


func test_an_engine_drives_a_car() -> void:
	var car := _car_on_ground()
	var made := await run_example("engine.md#the-simulated-engine", {"car": car})
	car.throttle = 1.0
	await simulate_seconds(4.0)
	assert_greater(car.speed, 5.0, "the speed")
	assert_within(made.engine.rpm, car.engine_rpm, 0.05, "the engine's revs")


func test_an_engine_is_rendered_to_files_and_a_loop() -> void:
	var player := AudioStreamPlayer.new()
	await run_example("engine.md#export", {"v8": EngineSimDefinition.new()}, {"Player": player})
	assert_near(AudioStreamWAV.load_from_file("user://steady.wav").get_length(), 2.0, 0.01)
	assert_near(AudioStreamWAV.load_from_file("user://sweep.wav").get_length(), 8.0, 0.01)
	assert_equal(player.stream.loop_mode, AudioStreamWAV.LOOP_FORWARD, "the loop")
	assert_near(player.stream.get_length(), 2.0, 0.04, "its length")


func test_definitions_come_from_files_and_figures() -> void:
	DirAccess.make_dir_recursive_absolute("user://engines/parts")
	var shipped := "res://addons/backroads/engines/"
	DirAccess.copy_absolute(shipped + "flat_four.mr", "user://engines/rally.mr")
	DirAccess.copy_absolute(shipped + "parts/kit.mr", "user://engines/parts/kit.mr")
	var made := await run_example("engine-files.md#engine-files")
	for pair: Array in [[made.v8, 8], [made.modded, 4], [made.triple, 3]]:
		assert_equal([pair[0].error, pair[0].cylinder_count], ["", pair[1]], "an engine")


func test_a_waypoint_keeps_its_true_place_through_a_teleport() -> void:
	var origin := FloatingOrigin.new()
	var car := Node3D.new()
	origin.target = car
	var children := {"FloatingOrigin": origin, "Car": car}
	var host := add_example("floating-origin.md#floating-origin", {}, children)
	assert_equal(Array(origin.to_true(car.global_position)), [4.9e6, 120.0, -4.9e6], "the car")
	assert_less(car.global_position.length(), 1.0, "its distance from the scene's zero")
	assert_equal(Array(origin.to_true(host.waypoint)), [40.0, 0.0, -900.0], "the waypoint")


func test_trees_are_scattered_on_grass() -> void:
	var terrain := _add_terrain()
	var tree := PackedScene.new()
	var trunk := Marker3D.new()
	tree.pack(trunk)
	trunk.free()
	var host := add_example("terrain.md#chunks", {"terrain": terrain, "TREE": tree})
	terrain.chunk_added.connect(host._on_chunk_added)
	var camera := Camera3D.new()
	camera.far = 300.0
	camera.position.y = 100.0
	add_child(camera)
	while not terrain.is_loaded():
		await get_tree().process_frame
	var trees := []
	for chunk in terrain.get_chunks():
		trees += chunk.find_children("*", "Marker3D", false, false)
		if chunk.level == 2:
			assert_near(chunk.size, 610.0, 1.0, "the side of a chunk of level 2")
	assert_greater(trees.size(), 50, "the number of trees")
	for place: Vector3 in trees.map(func(one): return one.global_position):
		assert_near(place.y, terrain.get_height(place.x, place.z), 0.01, "a tree's height")


func test_an_airfield_is_level() -> void:
	var terrain := _add_terrain()
	var height_m := terrain.get_height(5000.0, 0.0)
	await run_example("terrain-layers.md#level-patches", {"terrain": terrain})
	for x: float in [4050.0, 5950.0]:
		assert_near(terrain.get_height(x, 140.0), height_m, 0.001, "the height of an end")


func test_a_height_file_becomes_the_ground() -> void:
	var samples := PackedByteArray()
	samples.resize(2 * 1201 * 1201)
	samples.fill(2)
	DirAccess.make_dir_absolute("res://maps")
	FileAccess.open("res://maps/N43E007.hgt", FileAccess.WRITE).store_buffer(samples)
	var terrain := _add_terrain()
	await run_example("terrain-layers.md#real-ground", {"terrain": terrain})
	assert_near(terrain.get_height(0.0, 0.0), 514.0, 0.01, "the height")
	DirAccess.remove_absolute("res://maps/N43E007.hgt")
	DirAccess.remove_absolute("res://maps")


func test_a_cloned_road_bends_back() -> void:
	var road: RoadGenerator = (await run_example("roads.md#roads")).road
	var next: RoadGenerator = road.get_parent().get_child(1)
	assert_near(next.position, road.get_end_pose().origin, 0.001, "where the clone starts")
	var heading := next.get_global_pose_at(next.get_path_length()).basis.get_euler().y
	assert_near(rad_to_deg(heading), 15.0, 0.01, "the heading at its end")


func test_a_custom_script_builds_a_triangle_that_faces_up() -> void:
	var road := RoadGenerator.new()
	road.algorithm = RoadGenerator.ALGORITHM_CUSTOM_SCRIPT
	road.custom_script = Example.script_at("roads.md#custom-script")
	road.variables = {"size": 10.0}
	add_child(road)
	await simulate_ticks(2)
	var ray := PhysicsRayQueryParameters3D.create(Vector3(4, 1, 4), Vector3(4, -1, 4))
	assert_near(road.get_world_3d().direct_space_state.intersect_ray(ray).normal, Vector3.UP, 0.01)


func test_a_circuit_is_imported() -> void:
	var text := "x,y\n"
	for step in 36:
		text += "%f,%f\n" % [100.0 * cos(step * TAU / 36), 100.0 * sin(step * TAU / 36)]
	FileAccess.open("user://circuit.csv", FileAccess.WRITE).store_string(text)
	var road: RoadGenerator = (await run_example("road-editing.md#importing")).road
	assert_true(road.closed_path, "it is closed")
	assert_within(road.get_path_length(), TAU * 100.0, 0.005, "its length")


func test_a_draped_road_lies_on_the_terrain_with_a_bridge() -> void:
	var terrain := QuadTreeTerrain.new()
	var road := _add_road(range(8).map(func(step): return Vector3(0, 0, 40.0 * step)))
	await run_example("earthworks.md#earthworks", {"road": road}, {"Terrain": terrain})
	await simulate_ticks(2)
	var place := road.get_global_pose_at(40.0).origin
	assert_near(terrain.get_height(place.x, place.z), place.y - 0.1, 0.1, "the ground under it")
	assert_true(road.get_active_way_points()[3].bridge, "the bridge")


func test_a_junction_joins_two_roads_and_leads_a_car_left() -> void:
	var high_street := _add_road([Vector3(0, 0, -80), Vector3(0, 0, 80)])
	var lane := _add_road([Vector3(80, 0, 0), Vector3.ZERO])
	var roads := {"high_street": high_street, "lane": lane}
	var made := await run_example("junctions.md#setting-one-up", roads)
	await simulate_ticks(2)
	assert_equal(made.junction.get_arm_count(), 3, "its arms")

	var car := spawn(make_bare_car(), at(-1.75, 0, -40))
	var code := Example.code_at("junctions.md#finding-the-way") + "\tway = points\n"
	var context := {"road": high_street, "car": car, "way": PackedVector3Array()}
	var host := Example.node_with(code, context)
	add_child(host)
	host.run()
	# Facing +Z, left is +X.
	assert_greater(host.way[-1].x, 5.0, "where the crossing ends")


func test_a_route_is_found_and_laid() -> void:
	var road := _add_road([])
	road.terrain = _add_terrain()
	var bar := ProgressBar.new()
	add_child(bar)
	var made := await run_example("routing.md#from-a-script", {"road": road, "progress_bar": bar})
	assert_equal(made.route.status, RoadGeneratorRoute.STATUS_FOUND, made.route.message)
	assert_less(made.route.steepest_grade, 0.0801, "its grade")
	assert_greater(road.get_path_length(), 5000.0, "the road's length")
	assert_greater(bar.ratio, 0.5, "the progress shown")


func test_an_endless_road_takes_the_car_4900_km_out() -> void:
	var car := make_bare_car()
	var origin := FloatingOrigin.new()
	origin.target = car
	var children := {"QuadTreeTerrain": QuadTreeTerrain.new(), "Car": car, "FloatingOrigin": origin}
	await run_example("endless-road.md#the-endless-road", {}, children)
	await simulate_seconds(1.0)
	assert_near(origin.to_true(car.global_position)[2], 4.9e6, 100.0, "the car's true Z")
	assert_equal(car.get_wheels()[0].surface_name, &"tarmac", "what it stands on")


func test_a_driver_sets_off_among_traffic() -> void:
	var road := _add_road([Vector3(0, 0, -600), Vector3(0, 0, 600)])
	var car := spawn(make_bare_car())
	var made := await run_example("traffic.md#drivers-and-traffic", {"road": road, "car": car})
	await simulate_seconds(3.0)
	assert_greater(car.speed, 3.0, "its speed")
	assert_equal(made.traffic.get_vehicles().size(), 12, "the other cars")


func test_a_driver_is_sent_round_a_parked_car() -> void:
	var road := _add_road([Vector3(0, 0, -20), Vector3(0, 0, 300)])
	var driver := _add_driver(road, 0.0)
	spawn(make_bare_car(), at(-1.75, 0, 40))
	var host := add_example("traffic.md#the-driver", {"driver": driver})
	var has_passed := func():
		host.run()
		return driver.get_parent().position.z > 50.0
	assert_less(await seconds_until(has_passed, 40.0), 40.0, "the time to get past")


func test_a_driver_is_sent_home_at_a_junction() -> void:
	var road := _add_road([Vector3(0, 0, -80), Vector3(0, 0, 80)])
	var home := _add_road([Vector3(80, 0, 0), Vector3.ZERO])
	road.create_junctions()
	var driver := _add_driver(road, -70.0)
	await run_example("traffic.md#junctions", {"driver": driver, "road_home": home})
	var is_home := func(): return driver.get_parent().position.x > 20.0
	assert_less(await seconds_until(is_home, 30.0), 30.0, "the time to turn off")


func test_looks_recolour_dirt_and_spare_grass() -> void:
	var ribbon := SkidMarkRibbon.new()
	add_child(ribbon)
	var made := await run_example("skid-marks.md#looks", {"ribbon": ribbon})
	assert_equal(ribbon.looks[&"dirt"], made.clay, "the look of dirt")
	for surface: StringName in [&"grass", &"dirt"]:
		ribbon.set_track_surface(0, surface)
		for step in 3:
			ribbon.add_point(Vector3(step, 0, 0), Vector3.UP, 1.0)
		assert_equal(ribbon.get_point_count() > 0, surface == &"dirt", "marks on " + surface)


func test_a_script_lays_a_mark_while_it_slides() -> void:
	var ribbon := SkidMarkRibbon.new()
	add_child(ribbon)
	var context := {"ribbon": ribbon, "is_sliding": true, "wheel_index": 2}
	context.merge({"contact_point": Vector3.ZERO, "contact_normal": Vector3.UP})
	var host := add_example("skid-marks.md#from-a-script", context)
	for step in 10:
		host.contact_point.x = step
		host.is_sliding = step <= 5
		host.run()
	assert_near(ribbon.get_bounds().size.x, 5.0 + 2.0 * ribbon.fade_length, 0.3, "its length")


func test_a_figure_gives_its_vertices_and_feeds_sparks() -> void:
	var rig := Rig.new()
	rig.add_tube()
	rig.sampler.free()
	rig.skeleton.name = "Skeleton3D"
	rig.instance.name = "Body"
	var sparks := GPUParticles3D.new()
	sparks.process_material = ParticleProcessMaterial.new()
	var children := {"Driver": rig, "Sparks": sparks}
	var made := await run_example("skinned-vertices.md#skinned-vertices", {}, children)
	var at_rest: PackedVector3Array = rig.surfaces[0][Mesh.ARRAY_VERTEX]
	assert_equal(made.vertices.size(), at_rest.size(), "the number of vertices")
	assert_near(made.vertices[-1], at_rest[-1], 0.001, "the last one")


func test_an_example_with_a_wrong_name_is_noticed() -> void:
	var host := Example.node_with("car.throtle = 1.0\n", {"car": _car_on_ground()})
	add_child(host)
	expect_logged("throtle")
	host.run()
	expect_logged('Identifier "RaycastCar" not declared')
	Example.compile("extends Node\nvar car: Node = RaycastCar.new()\n")


func _car_on_ground() -> RaycastVehicle:
	add_ground()
	return spawn(make_bare_car())


## As a user adds one, with nothing set.
func _add_terrain() -> QuadTreeTerrain:
	var terrain := QuadTreeTerrain.new()
	add_child(terrain)
	return terrain


func _add_road(places: Array) -> RoadGenerator:
	var road: RoadGenerator = load(PRESETS + "roads/country_road.tscn").instantiate()
	road.auto_collect = not places.is_empty()
	for place: Vector3 in places:
		var point := RoadGeneratorWayPoint.new()
		point.position = place
		point.auto_heading = true
		point.scale.x = road.width
		road.add_child(point)
	add_child(road)
	return road


## In a car that heads along +Z.
func _add_driver(road: RoadGenerator, z: float) -> RaycastVehicleDriver:
	var driver := RaycastVehicleDriver.new()
	driver.road = road
	spawn(make_bare_car(), at(-1.75, 0, z).rotated_local(Vector3.UP, PI)).add_child(driver)
	return driver
