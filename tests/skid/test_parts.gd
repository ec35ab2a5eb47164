# run-with: godot-physics, jolt
extends "res://tests/skid/skid_case.gd"
## The marks of ribbons inside cars, while parts of the level come and go.


func test_a_part_takes_its_own_marks_along_and_no_others() -> void:
	for way in ["free", "queue_free", "remove"]:
		for car_is_in_part in [true, false]:
			for first in 2:
				var level := _add_part(self)
				var parts := [_add_part(level, 0.0), _add_part(level, 500.0)]
				var ribbons := []
				for index in [first, 1 - first]:
					ribbons.append(_add_car(parts[index] if car_is_in_part else level, 500 * index))
					await simulate_ticks(8)
				var watcher := _add_car(level, 250.0, 0.0)
				for ribbon: Node in ribbons:
					ribbon.get_parent().free()
				var kept_m := corners_m(watcher).filter(func(it): return it.x > 250.0)
				if way == "remove":
					level.remove_child(parts[0])
				elif way == "free":
					parts[0].free()
				else:
					parts[0].queue_free()
				await simulate_ticks(2)
				assert_greater(kept_m.size(), 40, "the corners in the other part")
				assert_equal(corners_m(watcher) == kept_m, true, "whether just those are left")
				if way == "remove":
					parts[0].free()
				level.free()


func test_a_slide_goes_on_unbroken_as_another_part_unloads() -> void:
	var parts := [_add_part(self, 0.0), _add_part(self, 500.0)]
	_add_car(parts[0], 0.0)
	await simulate_ticks(5)
	var ribbon := _add_car(parts[1], 500.0)
	await simulate_ticks(20)
	parts[0].free()
	await simulate_ticks(20)
	assert_equal(count_marks(ribbon), 4, "the marks")
	assert_near(ribbon.get_bounds().get_center().x, 500.0, 0.1)


func test_marks_outlast_the_part_that_their_car_came_from_and_a_change_of_parent() -> void:
	var home := _add_part(self)
	var part := _add_part(self, 0.0)
	_add_car(home, 0.0)
	await simulate_ticks(20)
	var watcher := _add_car(self, 250.0, 0.0)
	home.free()
	var before_m := corners_m(watcher)
	part.reparent(_add_part(self))
	await simulate_ticks(3)
	assert_greater(before_m.size(), 40, "the corners")
	assert_equal(corners_m(watcher) == before_m, true, "whether they stayed")


func test_a_script_s_marks_go_with_the_ground_under_them() -> void:
	var parts := [_add_part(self, 0.0), _add_part(self, 500.0)]
	var ribbon := _add_car(self, 250.0, 0.0)
	await simulate_ticks(2)
	for x_m in [0, 500]:
		for z_m in 10:
			ribbon.add_point(Vector3(x_m, 0, z_m), Vector3.UP, 1.0)
	parts[1].free()
	await simulate_ticks(2)
	ribbon.end_section()
	assert_equal(ribbon.get_point_count(), 10)
	assert_near(ribbon.get_bounds().get_center().x, 0.0, 0.01)


func test_a_car_that_outlives_the_level_finds_the_next_one_clean() -> void:
	var level := _add_part(self, 0.0)
	var ribbon := _add_car(self, 0.0)
	await simulate_ticks(20)
	assert_greater(ribbon.get_point_count(), 40, "the points")
	level.free()
	await simulate_ticks(5)
	assert_equal(corners_m(ribbon), [], "what is left")
	ribbon.get_parent().free()
	await simulate_ticks(3)
	var hidden := get_tree().root.get_children(true)
	assert_false(hidden.any(func(it): return it.is_class("SkidMarkRibbonKeeper")), "a keeper stays")


func test_each_world_keeps_its_own_marks() -> void:
	var ribbons := []
	for index in 2:
		var view := SubViewport.new()
		view.own_world_3d = true
		add_child(view)
		ribbons.append(_add_car(_add_part(view, 500.0 * index), 500.0 * index))
	await simulate_ticks(20)
	var count: int = ribbons[1].get_point_count()
	ribbons[0].get_viewport().free()
	assert_greater(count, 40, "the points")
	assert_equal(ribbons[1].get_point_count(), count)
	assert_near(ribbons[1].get_bounds().get_center().x, 500.0, 0.1)


func _add_part(parent: Node, ground_x_m := NAN) -> Node3D:
	var part := Node3D.new()
	parent.add_child(part)
	if not is_nan(ground_x_m):
		add_ground(at(ground_x_m, 0, 0), Vector3(200, 4, 200)).reparent(part)
	return part


## A car that slides, with a ribbon inside.
func _add_car(parent: Node, x_m: float, speed_m_s := 20.0) -> SkidMarkRibbon:
	var car := spawn_sliding(speed_m_s, at(x_m, 0, 0))
	car.reparent(parent)
	var ribbon := SkidMarkRibbon.new()
	car.add_child(ribbon)
	return ribbon
