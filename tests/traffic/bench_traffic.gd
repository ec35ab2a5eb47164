# run-with: godot-physics, jolt
# timeout-s: 1200
extends BenchCase
## The demo's drive with 50 cars in traffic, against real time.

const CARS := 50
## A few are always waiting for a place out of sight.
const SPARE_CARS := 2
const ROUNDS := 5
const ROUND_S := 12.0


## The target is for two idle cores, so it goes by the clock. CPU time says how near one core comes.
func bench_the_demo_with_fifty_cars() -> void:
	var demo: Node = load(ProjectSettings.get_setting("application/run/main_scene")).instantiate()
	demo.traffic_count = CARS + SPARE_CARS
	add_child(demo)
	await demo.arrived
	# Each engine's tables are baked in the first tick that needs them.
	await simulate_seconds(10.0)
	var traffic: RaycastVehicleTraffic = demo.get_node("Traffic")
	var rows := {clock = [], cpu = [], cars = [], simulated = []}
	for round_index in ROUNDS:
		var start_cpu_s := cpu_seconds()
		var start_us := Time.get_ticks_usec()
		await simulate_seconds(ROUND_S)
		rows.clock.append(ROUND_S * 1e6 / (Time.get_ticks_usec() - start_us))
		rows.cpu.append(ROUND_S / (cpu_seconds() - start_cpu_s))
		var cars := traffic.get_vehicles().filter(_has_engine_in_lockstep)
		rows.cars.append(cars.size())
		rows.simulated.append(cars.filter(func(car: Node) -> bool: return not car.puppet).size())
	report("The demo with 50 cars, times real time", rows.clock, ">= 2")
	report("The same, in simulated seconds for each CPU second", rows.cpu)
	report("Cars on the road with a simulated engine", rows.cars, ">= %d" % CARS)
	report("Those that are not puppets", rows.simulated)


## Headless, the automatic mode is lockstep.
func _has_engine_in_lockstep(car: RaycastVehicle) -> bool:
	var engine := car.engine as EngineSimPlayer
	return engine != null and engine.sync_mode != EngineSimPlayer.SYNC_REAL_TIME
