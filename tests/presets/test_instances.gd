extends "res://tests/vehicle/vehicle_case.gd"
## Each instance of a preset has its own settings, and equal engines share their bake.

const FOLDER := "res://addons/backroads/presets/"
const SIX := "res://addons/backroads/engines/inline_six.mr"


func test_no_two_instances_or_duplicates_of_a_preset_share_a_setting() -> void:
	var files := Array(DirAccess.get_files_at(FOLDER)).filter(func(it): return ".tscn" in it)
	assert_greater(files.size(), 7, "the number of presets")
	for file: String in files:
		var scene: PackedScene = load(FOLDER + file)
		var first := scene.instantiate()
		var second := scene.instantiate()
		var own := _resources_in(first)
		assert_greater(own.size(), 2, "the resources of " + file)
		assert_equal(_resources_in(second).filter(own.has), [], "what is shared in " + file)
		if first is RaycastVehicle:
			for flags in [Node.DUPLICATE_SCRIPTS, 15]:
				var copy := first.duplicate(flags)
				var copied := _resources_in(copy)
				var is_shared := func(it): return it in own and it is not Shape3D
				assert_equal(copied.filter(is_shared), [], "what a copy shares in " + file)
				assert_equal(copied.size(), own.size(), "the resources of a copy of " + file)
				copy.free()
			var wheels: Array = first.get_wheels()
			var is_across := func(it): return it.position == wheels[0].position * Vector3(-1, 1, 1)
			assert_equal(wheels.filter(is_across)[0].tyre, wheels[0].tyre, "an axle's tyre")
		first.free()
		second.free()


func test_tuning_one_car_changes_how_it_and_its_copy_drive_and_no_other() -> void:
	add_ground()
	var scene: PackedScene = load(FOLDER + "hatchback.tscn")
	var earlier := scene.instantiate()
	var tuned: RaycastVehicle = scene.instantiate()
	var copied_before := tuned.duplicate()
	for point in tuned.motor.torque_curve.point_count:
		tuned.motor.torque_curve.set_point_value(point, 0.2)
	tuned.engine.definition.bore_mm += 5.0
	var cars := [earlier, copied_before, scene.instantiate(), tuned, tuned.duplicate()]
	var bores := cars.map(
		func(car): return car.engine.definition.bore_mm - 5.0 * int(cars.find(car) > 2)
	)
	for index in cars.size():
		assert_near(bores[index], bores[0], 1e-9, "the bore, less the tuning")
		cars[index].engine.free()
		spawn(cars[index], at(10.0 * index, 0, 0)).throttle = 1.0
	await simulate_seconds(3.0)
	for index in [1, 2]:
		assert_within(cars[index].speed, earlier.speed, 0.001, "an untuned car's speed")
	assert_less(tuned.speed, 0.5 * earlier.speed, "the tuned car's speed")
	assert_within(cars[4].speed, tuned.speed, 0.001, "its copy's speed")


func test_a_resource_that_is_meant_to_be_shared_stays_shared() -> void:
	var car := make_sports_car()
	car.assists = RaycastVehicleAssists.new()
	var copy := car.duplicate(Node.DUPLICATE_SCRIPTS)
	assert_equal(copy.assists, car.assists, "a resource that is not local to its scene")
	copy.motor = car.motor
	assert_equal(copy.motor, car.motor, "one that a script assigns")
	var wheel := car.get_wheels()[0].duplicate()
	assert_equal(wheel.tyre, car.get_wheels()[0].tyre, "the tyre of one more wheel")
	for node: Node in [car, copy, wheel]:
		node.free()


func test_the_drift_car_reads_its_engine_file_and_depends_on_it() -> void:
	var car: RaycastVehicle = load(FOLDER + "drift_car.tscn").instantiate()
	assert_equal(car.engine.definition.displacement_litres, load(SIX).displacement_litres)
	car.engine.definition.file_path = SIX.replace("inline_six", "single")
	assert_equal(load(SIX).cylinder_count, 6, "the cylinders of the file's own definition")
	var dependencies := ResourceLoader.get_dependencies(FOLDER + "drift_car.tscn")
	assert_contains(" ".join(dependencies), SIX)
	car.free()


## A Distant engine in real time keeps the torque of a Reduced one until it has its tables.
func test_equal_engines_share_one_bake_even_after_the_first_is_gone() -> void:
	for preset in ["hatchback", "drift_car"]:
		var scene: PackedScene = load(FOLDER + preset + ".tscn")
		var take_definition := func() -> EngineSimDefinition:
			var car := scene.instantiate()
			var definition: EngineSimDefinition = car.engine.definition
			car.free()
			return definition
		assert_false(await _is_baked(take_definition.call()), "baked before any use")
		var first := _add_engine(take_definition.call(), EngineSimPlayer.DETAIL_DISTANT)
		first.sync_mode = EngineSimPlayer.SYNC_LOCKSTEP
		await simulate_seconds(60.0)
		first.free()
		await simulate_ticks(10)
		assert_true(await _is_baked(take_definition.call()), "baked for a later " + preset)


func _is_baked(definition: EngineSimDefinition) -> bool:
	var details := [EngineSimPlayer.DETAIL_REDUCED, EngineSimPlayer.DETAIL_DISTANT]
	var engines := details.map(func(detail): return _add_engine(definition, detail))
	var car := RaycastVehicle.new()
	for tick in 6:
		await simulate_ticks(1)
		for engine: EngineSimPlayer in engines:
			# Saving waits for the worker.
			car.engine = engine
			car.save_state()
	var is_baked: bool = engines[0].torque != engines[1].torque
	for node: Node in engines + [car]:
		node.free()
	return is_baked


func _add_engine(definition: EngineSimDefinition, detail: int) -> EngineSimPlayer:
	var engine := EngineSimPlayer.new()
	engine.definition = definition
	engine.detail = detail
	engine.sync_mode = EngineSimPlayer.SYNC_REAL_TIME
	engine.held_rpm = 3000.0
	engine.autoplay = false
	add_child(engine)
	return engine


## Each once, apart from the models' meshes and materials.
func _resources_in(root: Node) -> Array:
	var holders: Array = [root]
	holders += root.get_children().filter(
		func(it): return not it.scene_file_path and not it.get_script()
	)
	var found := []
	while holders:
		var holder: Object = holders.pop_back()
		for property in holder.get_property_list():
			if property.usage & PROPERTY_USAGE_STORAGE and "metadata" not in property.name:
				var value: Variant = holder.get(property.name)
				if value is Resource and value not in found:
					found.append(value)
					holders.append(value)
	return found
