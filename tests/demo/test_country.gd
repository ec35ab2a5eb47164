# timeout-s: 400
extends "drive_case.gd"
## What stands on the land, judged by the road's own geometry and the terrain's heights.

const Catalogue := preload("res://country/props/catalogue.gd")


func test_props_stand_on_dry_ground_and_clear_of_a_road_that_is_laid_later() -> void:
	await start(0)
	var scenery := demo.get_node("Scenery")
	scenery.reach_m = 700.0
	scenery.frame_budget_ms = 1000.0
	demo.player.is_held = true
	await _check_props(scenery)
	var before := _all_poses(scenery)
	demo.endless.lay_distance = 200.0
	demo.endless.seed += 1
	demo.endless.jump_to(demo.START_M)
	await _check_props(scenery)
	assert_false(_all_poses(scenery) == before, "the props are the same beside another road")
	before = _all_poses(scenery)
	demo.endless.lay_distance = 1000.0
	await _check_props(scenery)
	assert_false(_all_poses(scenery) == before, "the props are the same once the road is longer")


func test_a_plot_is_planted_alike_on_every_visit_and_freed_between() -> void:
	await start(0)
	var scenery := demo.get_node("Scenery")
	var before := _all_poses(scenery)
	var plot_count := scenery.get_child_count()
	for distance_m: float in [demo.FAR_AWAY_M, demo.START_M]:
		demo.travel_to(distance_m)
		await demo.arrived
	assert_greater(before.size(), 100, "the number of props")
	assert_true(_all_poses(scenery) == before, "they are the same")
	await simulate_ticks(2)
	assert_less(scenery.get_child_count(), 2 * plot_count, "the number of plots")


func test_posts_line_both_edges_and_follow_the_car() -> void:
	await start(0)
	var roadside := demo.get_node("Roadside")
	roadside.set_process(true)
	origin.threshold = 100.0
	await simulate_seconds(12.0)
	var sides := {}
	var here_m := road.get_nearest_distance(car.global_position)
	var along_m := []
	for stretch: Node3D in roadside.stretches:
		for kind in [Catalogue.Kind.POST, Catalogue.Kind.CHEVRON, Catalogue.Kind.POLE]:
			for pose: Transform3D in stretch.get_poses(kind):
				var offset_m := road.get_sideways_offset(stretch.to_global(pose.origin))
				assert_near(absf(offset_m), road.width / 2.0 + 3.0, 2.1, "a post's offset")
				sides[signf(offset_m)] = true
				along_m.append(road.get_nearest_distance(stretch.to_global(pose.origin)) - here_m)
	assert_equal(sides.size(), 2, "the sides that have posts")
	assert_near(along_m.max(), 400.0, 100.0, "how far ahead they go")
	assert_near(along_m.min(), -400.0, 100.0, "how far behind they go")


func _check_props(scenery: Node) -> void:
	await simulate_ticks(5)
	while not (demo.endless.is_settled() and scenery.is_planted()):
		await simulate_ticks(5)
	var nearest_m := INF
	var lowest_m := INF
	var gaps_m := []
	for plot: Node3D in scenery.plots.values():
		for kind: int in Catalogue.Kind.values():
			for pose: Transform3D in plot.get_poses(kind):
				var at := plot.to_global(pose.origin)
				var to_road := road.get_nearest_point(at) - at
				var ground := terrain.get_ground_position(at)
				nearest_m = minf(nearest_m, Vector2(to_road.x, to_road.z).length())
				lowest_m = minf(lowest_m, ground.y)
				gaps_m.append(at.y - ground.y)
	assert_greater(gaps_m.size(), 700, "the number of props")
	assert_greater(nearest_m, road.width / 2.0 + 4.0, "the nearest to the centre line")
	assert_less(nearest_m, road.width / 2.0 + 10.0, "the nearest to the centre line")
	assert_greater(lowest_m, terrain.settings.sea_level, "the lowest ground under one")
	assert_less(gaps_m.max(), 0.01, "the most that one floats")
	assert_greater(gaps_m.min(), -0.5, "the most that one is sunk")


func _all_poses(scenery: Node) -> Dictionary:
	var poses := {}
	for key: Vector2i in scenery.plots:
		for kind: int in Catalogue.Kind.values():
			for pose: Transform3D in scenery.plots[key].get_poses(kind):
				poses[[key, pose]] = kind
	return poses
