# run-with: compatibility, forward-plus
# timeout-s: 600
extends "res://tests/skid/screen_case.gd"
## A headless Godot drops partial uploads, so only a picture shows that they work.


func test_a_point_added_to_a_mark_that_is_already_drawn_shows() -> void:
	await set_stage()
	for z_m in [-1.9, -1.0]:
		ribbon.add_point(VIEW_CENTER + Vector3(-1, 0, z_m), Vector3.UP, 1.0)
	var ground := brightness(await take_picture(), -1.0)
	ribbon.add_point(VIEW_CENTER + Vector3(-1, 0, 1), Vector3.UP, 1.0)
	assert_less(brightness(await take_picture(), -1.0), 0.7 * ground, "the new stretch")


func test_a_freed_cars_own_marks_and_its_smoke_are_seen_after_a_shift() -> void:
	await set_stage()
	stage.get_node("Ground").mesh.material.albedo_color = Color(0.4, 0.4, 0.4)
	add_ground().reparent(stage)
	var car := make_test_car()
	car.add_child(SkidMarkRibbon.new())
	stage.add_child(car)
	var effects := RaycastVehicleTyreEffects.new()
	effects.vehicle = car
	stage.add_child(effects)
	car.teleport(Transform3D(Basis.IDENTITY, VIEW_CENTER + Vector3.BACK * 6.0), 16.0)
	car.brake = 1.0
	await simulate_seconds(0.7)
	effects.vehicle = null
	effects.set_process_internal(false)
	car.free()
	shift_origin()
	var smoky := brightness(await take_picture(), 0.67)
	effects.hide()
	var picture := await take_picture()
	assert_less(brightness(picture, 0.67), 0.7 * brightness(picture, 0.0), "the mark")
	assert_greater(smoky, brightness(picture, 0.67) + 0.05, "the smoke over it")
