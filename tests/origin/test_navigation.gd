extends "origin_case.gd"
## Agents on an L-shaped map, which is rebuilt some ticks after a shift.

const START := Vector3(1902, 0, 2)
const GOAL := Vector3(1918, 0, 18)
const STEP_M := 0.25
const LATE_TICKS := 12

var _events := []
var _regions := Node.new()


## Threads would make the map late by chance. Here its regions are held back instead.
func _ready() -> void:
	add_child(_regions)
	var map := get_viewport().find_world_3d().navigation_map
	NavigationServer3D.map_set_use_async_iterations(map, false)
	for strip: Array in [[0, 0, 16, 4], [16, 0, 20, 4], [16, 4, 20, 20]]:
		var region := NavigationRegion3D.new()
		var mesh := NavigationMesh.new()
		var corners := [[0, 1], [2, 1], [2, 3], [0, 3]]
		mesh.vertices = corners.map(func(it): return Vector3(strip[it[0]], 0, strip[it[1]]))
		mesh.add_polygon([0, 1, 2, 3])
		region.navigation_mesh = mesh
		NavigationServer3D.call("region_set_use_async_iterations", region.get_rid(), false)
		add(region, _regions, Vector3(1900, 0, 0))


func test_an_agent_walks_the_same_way_through_a_shift_with_or_without_a_handler() -> void:
	var expected := await _walk(false, -1)
	assert_near(expected[-1], GOAL, 0.6, "the end with no shift")
	for how: Handler in Handler.values():
		for chases in [false, true]:
			var walked := await _walk(chases, 20, how)
			var what := "%s %s" % [Handler.keys()[how], chases]
			assert_near(walked[-1], GOAL, 0.6, "the end, " + what)
			assert_near(walked.size(), expected.size(), 3, "the ticks, " + what)
			assert_equal(_events, ["reached", "finished"], what)


func test_an_agent_that_has_finished_or_never_started_stays_idle() -> void:
	await _wait_for_map()
	var agents := [_add_agent(), _add_agent(), _add_agent()]
	var goals_m := [START + Vector3(0.1, 0, 0), START + Vector3(0, 30, 0)]
	for index in 2:
		agents[index].target_position = goals_m[index]
		assert_true(agents[index].is_navigation_finished(), "finished before the shift")
	_events.clear()
	shift_to(ORIGINS[0])
	for pass_number in 2:
		assert_equal(agents.map(func(it): return it.is_navigation_finished()), [true, true, true])
		assert_equal(agents.map(func(it): return it.is_target_reached()), [true, false, false])
		await _wait_for_map()
	assert_equal(_events, [], "the signals")
	assert_near(agents[0].distance_to_target(), 0.1, 0.001)
	assert_near(true_m(agents[1].target_position), goals_m[1], 0.001)
	assert_equal(agents[0].target_desired_distance, 0.5, "its own setting")


func test_a_pooled_agent_keeps_its_target_and_a_handler_may_give_another() -> void:
	var agents := [_add_agent(), _add_agent()]
	for agent: NavigationAgent3D in agents:
		agent.target_position = GOAL
	var walker: Node = agents[0].get_parent()
	remove_child(walker)
	await _wait_for_map()
	handle(Handler.AT_ONCE, func(_offset): agents[1].target_position = Vector3.ONE)
	shift_to(ORIGINS[0])
	agents[1].get_next_path_position()
	shift_to(ORIGINS[2])
	add_child(walker)
	assert_near(true_m(agents[0].target_position), GOAL, 0.001)
	assert_equal(agents[1].target_position, Vector3.ONE)


func test_a_handler_of_the_agent_may_shift() -> void:
	await _wait_for_map()
	var agent := _add_agent()
	agent.waypoint_reached.connect(func(_details): shift_to(ORIGINS[0]))
	agent.target_position = GOAL
	assert_near(true_m(agent.get_next_path_position()), Vector3(1916, 0, 4), 0.01, "the corner")


## Returns the agent's true position in each tick.
func _walk(chases: bool, shift_tick: int, how := Handler.NONE) -> Array:
	shift_to(Vector3.ZERO)
	await _wait_for_map()
	var agent := _add_agent()
	var walker: Node3D = agent.get_parent()
	var handler := handle(how, func(offset: Vector3) -> void: agent.target_position -= offset)
	agent.target_position = GOAL
	_events.clear()
	var walked := []
	while not agent.is_navigation_finished() and walked.size() < 300:
		walker.position = walker.position.move_toward(agent.get_next_path_position(), STEP_M)
		walked.append(true_m(walker.position))
		if walked.size() == shift_tick:
			_regions.process_mode = Node.PROCESS_MODE_DISABLED
			shift_to(ORIGINS[0])
			# This walks before the origin's tick, which undoes a late handler's move.
			await simulate_ticks(1 if how == Handler.NEXT_FRAME else 0)
		if shift_tick > 0 and walked.size() == shift_tick + LATE_TICKS:
			var map := agent.get_navigation_map()
			var nearest := NavigationServer3D.map_get_closest_point(map, walker.position)
			assert_greater(nearest.distance_to(walker.position), 1000.0, "how late the map is")
			_regions.process_mode = Node.PROCESS_MODE_INHERIT
		await simulate_ticks(1)
		if chases and "finished" not in _events:
			agent.target_position = origin.to_scene(GOAL.x, GOAL.y, GOAL.z)
	origin.shifted.disconnect(handler)
	walker.free()
	return walked


func _add_agent() -> NavigationAgent3D:
	var agent := NavigationAgent3D.new()
	agent.path_desired_distance = 0.3
	agent.target_desired_distance = 0.5
	agent.target_reached.connect(_events.append.bind("reached"))
	agent.navigation_finished.connect(_events.append.bind("finished"))
	add(Marker3D.new(), self, origin.to_scene(START.x, START.y, START.z)).add_child(agent)
	return agent


func _wait_for_map() -> void:
	var map := get_viewport().find_world_3d().navigation_map
	var ends := [START, GOAL].map(func(it): return origin.to_scene(it.x, it.y, it.z))
	while true:
		await simulate_ticks(1)
		if NavigationServer3D.map_get_iteration_id(map) > 0:
			var path := NavigationServer3D.map_get_path(map, ends[0], ends[1], true)
			if path and path[0].distance_to(ends[0]) + path[-1].distance_to(ends[1]) < 0.01:
				return
