extends "addon_case.gd"
## Every link to a node survives `duplicate()`, even if that node was never given a name.


func test_each_link_of_each_class_leads_to_the_copy_of_its_node() -> void:
	for type in public_classes().filter(ClassDB.can_instantiate):
		for property in properties_of(type):
			var is_list: bool = property.hint_string.begins_with("24/34:")
			if property.hint == PROPERTY_HINT_NODE_TYPE or is_list:
				_check_link(type, property, is_list)
	assert_greater(check_count, 20, "the number of links")


func test_a_copy_of_a_scripted_car_drives_with_its_own_engine() -> void:
	var car: RaycastVehicle = load("res://addons/backroads/presets/hatchback.tscn").instantiate()
	car.engine.free()
	var engine := EngineSimPlayer.new()
	car.add_child(engine)
	car.engine = engine
	add_child(car)
	await simulate_ticks(2)
	var copy: RaycastVehicle = car.duplicate()
	copy.position.x = 10.0
	add_child(copy)
	copy.throttle = 1.0
	await simulate_seconds(2.0)
	assert_equal(copy.engine.get_parent(), copy, "the parent of the copy's engine")
	assert_greater(copy.engine.rpm, car.engine.rpm + 500.0, "the revs of the copy")


func _check_link(type: StringName, property: Dictionary, is_list: bool) -> void:
	var linked_type: String = property.hint_string.split(":")[-1]
	if property.name == "engine":
		linked_type = "EngineSimPlayer"
	elif linked_type == "RigidBody3D":
		linked_type = "RaycastVehicle"
	var level := Node3D.new()
	for each in [type, linked_type]:
		level.add_child(ClassDB.instantiate(each))
	var linked := level.get_child(1)
	level.get_child(0).set(property.name, [linked] if is_list else linked)
	var copy := level.duplicate()
	var link = copy.get_child(0).get(property.name)
	assert_equal(link[0] if is_list else link, copy.get_child(1), "%s.%s" % [type, property.name])
	level.free()
	copy.free()
