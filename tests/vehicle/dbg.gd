extends "crash_case.gd"
func _time(runs, ticks):
	var t := Time.get_ticks_usec()
	await simulate_ticks(ticks)
	print("us per car tick ", float(Time.get_ticks_usec() - t) / ticks / runs.size(), " speed ", runs[0].car.speed, " impacts ", runs.map(func(r): return r.impacts.size()).reduce(func(a,b): return a+b))
func test_dbg_circle():
	add_ground()
	var runs = range(30).map(func(i): return launch("bare", at(i*50,0,0), 0))
	for r in runs:
		r.car.gear = 1; r.car.throttle = 0.4; r.car.steering = 0.6
	await simulate_seconds(2)
	await _time(runs, 150)
	await _time(runs, 300)
func test_dbg_highway():
	var terrain := QuadTreeTerrain.new()
	terrain.settings = load("res://addons/backroads/presets/terrain/countryside.tres")
	add_child(terrain)
	var road: RoadGenerator = load("res://addons/backroads/presets/roads/highway.tscn").instantiate()
	road.terrain = terrain
	var first = launch("sports_car", at(0,0,0), 0)
	var endless := RoadGeneratorEndless.new()
	endless.target = first.car; endless.min_radius = 300; endless.twistiness = 0.3
	road.add_child(endless); add_child(road); endless.jump_to(0)
	await simulate_ticks(5)
	var runs = [first]
	for i in 9:
		runs.append(launch(KINDS[i%4], at(0,1000,i*10), 0))
		road.place_vehicle(runs[-1].car, road.get_nearest_distance(first.car.global_position) + 70*(i+1))
	for r in runs:
		var d := RaycastVehicleDriver.new(); d.road = road; d.max_speed = 36; d.grip_use = 0.6; r.car.add_child(d); r.car.teleport(r.car.global_transform, 33); r.car.gear = 4
	await _time(runs, 1050)
func test_dbg_terrain():
	var terrain := QuadTreeTerrain.new()
	terrain.settings = load("res://addons/backroads/presets/terrain/plains.tres")
	add_child(terrain)
	var runs = range(10).map(func(i): return launch("rally_car", heading(0.6, Vector3(i*20,terrain.get_height(i*20,0)+0.2,0)), 110))
	for r in runs:
		r.car.gear = 4; r.car.throttle = 0.4
	await _time(runs, 1050)
