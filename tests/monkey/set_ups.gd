@tool
extends RefCounted
## Small scenes that work, since most faults need state. Each soon makes its classes emit every
## signal that they have.

const Rig := preload("../skin/rig.gd")
const Callbacks := preload("users/callbacks.gd")

## A class is at home in the first of these that has it.
const NAMES: Array[String] = [
	"car",
	"engine",
	"roads",
	"drivers",
	"traffic",
	"land",
	"route",
	"endless",
	"skin",
	"wreck",
	"world"
]

var _level: Node3D


## The scene, not yet in the tree.
func build(set_up: String) -> Node3D:
	_level = Node3D.new()
	_level.name = "Level"
	call("_build_" + set_up)
	return _level


## A car that slides, is put straight and changes gear, over and over, and one that rams a third.
func _build_car() -> void:
	_add_ground().set_meta("backroads_surface", Callbacks.surface_at)
	var car := _add(_make_car(), {position = Vector3(3, 0, 0)})
	car.motor.motor_type = RaycastVehicleMotor.TYPE_SCRIPT
	car.motor.set_script(preload("users/motor.gd"))
	_equip(car)
	var rammer := _add(_make_car(), {position = Vector3.LEFT * 9})
	rammer.linear_velocity = Vector3.FORWARD * 20.0
	_add(RaycastVehicleInput.new(), {enabled = true}, rammer)
	_add(_make_car(), {position = Vector3(-9, 0, -7)})
	_add(FloatingOrigin.new(), {threshold = 2.0, target = car})
	_keep_sliding(car)
	var stock := _add(VehicleBody3D.new(), {position = Vector3(20, 0.6, 0), brake = 500.0})
	stock.linear_velocity = Vector3.RIGHT * 20.0
	for place: Vector3 in _wheel_places():
		_add(VehicleWheel3D.new(), {position = place - Vector3.UP * 0.4}, stock)
	_add(SkidMarkRibbon.new(), {vehicle = stock})
	var patch := _add_ground(Vector3(4, 4.02, 4))
	patch.set_meta("backroads_surface", RaycastVehicleSurface.new())
	_level.set_meta("kept", [patch.get_meta("backroads_surface")])


## A car that leaves the tree in mid-slide, and one that is freed in it.
func _build_wreck() -> void:
	_add_ground()
	for index in 2:
		var garage := _add(Node3D.new())
		var car := _add(
			_make_car(), {position = Vector3.RIGHT * 9 * index, handbrake = 1.0}, garage
		)
		car.linear_velocity = Vector3.FORWARD * 30.0
		_after(0.2, [car, garage][index].queue_free)


func _build_engine() -> void:
	_add_ground()
	var car := _add(_make_car(), {throttle = 1.0})
	car.engine = _add(EngineSimPlayer.new(), {definition = _make_single()}, car)
	var alone := _add(EngineSimPlayer.new(), {definition = car.engine.definition, rpm = 3000.0})
	_after(0.1, alone.set.bind("ignition", false))
	_after(0.1, alone.set.bind("rpm", 0.0))
	_add(EngineSimView.new(), {player = car.engine})
	_add(EngineSimDynoPlot.new(), {definition = car.engine.definition})


func _build_roads() -> void:
	_add_road([Vector3(0, 0, -40), Vector3(0, 1, 0), Vector3(5, 0, 40)], {use_guard_rails = true})
	_add_road([Vector3(40, 0, 0), Vector3(0, 1, 0)])
	_add(RoadGeneratorJunction.new())
	var trough := _add(RoadGenerator.new(), {position = Vector3.LEFT * 50})
	trough.algorithm = RoadGenerator.ALGORITHM_CUSTOM_VERTICES
	trough.vertex_groups.append(RoadGeneratorVertexGroup.new())
	var scripted := _add(RoadGenerator.new(), {position = Vector3.LEFT * 60})
	scripted.algorithm = RoadGenerator.ALGORITHM_CUSTOM_SCRIPT
	scripted.custom_script = preload("users/road.gd")
	_after(0.05, scripted.set.bind("variables", {size = 2.0}))


## A driver for each thing that can befall one.
func _build_drivers() -> void:
	_add_ground()
	var main := _add_road([Vector3(0, 0, -90), Vector3(0, 0, 90)])
	var side := _add_road([Vector3(90, 0, 0), Vector3.ZERO])
	_add(RoadGeneratorJunction.new())
	var one_way := _add_road([Vector3(-30, 0, 0), Vector3(-30, 0, 60)], {markings = 3})
	_add_road([Vector3(-30, 0, 60), Vector3(-30, 0, 120)], {markings = 3})
	_add_driver(main, Vector3(-1.75, 0, -30))
	_add_driver(main, Vector3(-1.75, 0, 87), 0.0)
	_add_driver(one_way, Vector3(-31.75, 0, 58))
	_after(0.05, _add_driver(one_way, Vector3(-30, 0, 10)).set.bind("lane", 1))
	_add_driver(side, Vector3(60, 0, 90), 0.0).reset_delay = 0.1
	# Once it is stuck, the road comes to it.
	var far := _add_road([Vector3(-200, 0, 0), Vector3(-200, 0, 90)])
	_add_driver(far, Vector3(-301.75, 0, 87.5), 0.0).reset_delay = 0.0
	_after(0.1, far.set_position.bind(Vector3.LEFT * 100))


func _build_traffic() -> void:
	var road := _add_road([Vector3(0, 0, -200), Vector3(9, 0, 0), Vector3(0, 0, 200)])
	_add_traffic(road, _add(Camera3D.new(), {position = Vector3(9, 2, 0)}))


## A road in a terrain that has a layer of each kind, a crate under the ground and one that leaves.
func _build_land() -> void:
	var terrain := _add_terrain()
	var hills := QuadTreeTerrainHeightMap.from_file("user://monkey/files/hills.r16")
	hills.cell_size = Vector2(20, 20)
	var noise := QuadTreeTerrainNoise.new()
	noise.octaves = 2
	noise.height = 10.0
	terrain.settings.layers.assign([noise, hills, QuadTreeTerrainFlatten.new()])
	terrain.settings.sea_enabled = true
	terrain.settings.sea_level = 1.0
	_add_road([Vector3(0, 3, -30), Vector3(0, 6, 30)], {terrain = terrain})
	var crate := _add(RigidBody3D.new(), {position = Vector3(30, -5, 0)})
	_add(CollisionShape3D.new(), {shape = BoxShape3D.new()}, crate)
	crate.add_to_group("backroads_terrain_bodies")
	terrain.body_left_world.connect(func(_body): pass)
	var runaway := {position = Vector3(598, 30, 0), linear_velocity = Vector3.RIGHT * 20}
	_add(CollisionShape3D.new(), {shape = BoxShape3D.new()}, _add(RigidBody3D.new(), runaway))
	_add(Camera3D.new(), {position = Vector3.UP * 9, far = 300.0})
	_after(0.1, terrain.settings.set.bind("noise_seed", 5), true)


func _build_route() -> void:
	var road := _add(RoadGenerator.new(), {terrain = _add_terrain()})
	var ends := {start = _add(Marker3D.new()), goal = _add(Marker3D.new())}
	ends.goal.position.z = 150.0
	var router := _add(RoadGeneratorRouter.new(), ends.merged({effort = 0.1}), road)
	var search := func() -> void: road.get_parent().set_meta("kept", [router.find_route()])
	_level.ready.connect(search, CONNECT_ONE_SHOT)


func _build_endless() -> void:
	var car := _add(_make_car())
	var road := _add(RoadGenerator.new())
	var endless := _add(RoadGeneratorEndless.new(), {target = car, lay_distance = 200.0}, road)
	_add(FloatingOrigin.new(), {target = car})
	_after(0.05, endless.jump_to.bind(50_000.0))


func _build_skin() -> void:
	var rig := Rig.new(6)
	rig.add_tube(4, 3)
	rig.bend()
	for part in rig.get_children():
		rig.remove_child(part)
		_add(part)
	var emitter := _add(GPUParticles3D.new(), {process_material = ParticleProcessMaterial.new()})
	rig.sampler.particles = emitter
	rig.free()


## All of it together: a driven car with an engine, on a road through a terrain, in traffic.
func _build_world() -> void:
	var terrain := _add_terrain()
	var places := [Vector3(0, 1, -150), Vector3(0, 1, 0), Vector3(20, 4, 150)]
	var road := _add_road(places, {terrain = terrain})
	_add_road([Vector3(80, 1, 0), Vector3(0, 1, 0)], {terrain = terrain})
	_add(RoadGeneratorJunction.new())
	var car: RaycastVehicle = _add_driver(road, Vector3(-1.75, 1, -60)).get_parent()
	car.engine = _add(EngineSimPlayer.new(), {definition = _make_single()}, car)
	_equip(car)
	_add(FloatingOrigin.new(), {threshold = 20.0, target = car})
	_add_traffic(road, car)
	_add(RoadGeneratorRouter.new(), {start = car, goal = road}, _add(RoadGenerator.new()))


func _add(node: Node, properties := {}, parent: Node = _level) -> Node:
	for property: String in properties:
		assert(property in node, "%s has no `%s`" % [node.get_class(), property])
		node.set(property, properties[property])
	parent.add_child(node, true)
	return node


func _after(seconds: float, deed: Callable, repeats := false) -> void:
	var timer := _add(Timer.new(), {wait_time = seconds, one_shot = not repeats, autostart = true})
	# Or the timer would be the one that is freed inside its own signal.
	timer.timeout.connect(deed, CONNECT_DEFERRED)


func _add_ground(size_m := Vector3(2000, 4, 2000)) -> StaticBody3D:
	var ground := _add(StaticBody3D.new(), {position = Vector3.DOWN * 2.0})
	_add(CollisionShape3D.new(), {shape = BoxShape3D.new()}, ground).shape.size = size_m
	return ground


func _wheel_places() -> Array:
	return [-1.3, 1.3].reduce(
		func(all, z): return all + [Vector3(-0.8, 0.33, z), Vector3(0.8, 0.33, z)], []
	)


func _make_car() -> RaycastVehicle:
	var car := RaycastVehicle.new()
	car.motor = RaycastVehicleMotor.new()
	car.drivetrain = RaycastVehicleDrivetrain.new()
	car.assists = RaycastVehicleAssists.new()
	var parts := {tyre = RaycastVehicleTyre.new(), suspension = RaycastVehicleSuspension.new()}
	for place: Vector3 in _wheel_places():
		_add(RaycastVehicleWheel.new(), parts.merged({position = place, radius = 0.33}), car)
	return car


func _equip(car: RaycastVehicle) -> void:
	_add(SkidMarkRibbon.new(), {}, car).looks[&"tarmac"] = SkidMarkRibbonLook.new()
	var effects := _add(RaycastVehicleTyreEffects.new(), {}, car)
	effects.profiles[&"tarmac"] = RaycastVehicleTyreEffectsProfile.new()
	_add(RaycastVehicleReplicator.new(), {}, car)
	_add(RaycastVehicleOverlay.new(), {vehicle = car})
	_add(RaycastVehicleCamera.new(), {vehicle = car, far = 300.0})


func _keep_sliding(car: RaycastVehicle) -> void:
	car.linear_velocity = Vector3(15, 0, -15)
	car.throttle = 0.3
	_after(0.1, car.shift_up)
	_after(0.15, car.teleport.bind(Transform3D.IDENTITY, 10.0))
	_after(0.25, car.set_linear_velocity.bind(Vector3(15, 0, -15)), true)


func _make_single() -> EngineSimDefinition:
	var definition := EngineSimDefinition.new()
	definition.layout = EngineSimDefinition.LAYOUT_INLINE
	definition.cylinder_count = 1
	return definition


func _add_road(places: Array, properties := {}) -> RoadGenerator:
	var settings := {auto_collect = true, use_curve = true, segments = 4}
	var road := _add(RoadGenerator.new(), settings.merged(properties))
	for place: Vector3 in places:
		var pose := Transform3D(Basis.from_scale(Vector3(7, 1, 1)), place)
		_add(RoadGeneratorWayPoint.new(), {transform = pose, auto_heading = true}, road)
	return road


## Its car heads along +Z.
func _add_driver(road: RoadGenerator, place: Vector3, speed_m_s := 15.0) -> RaycastVehicleDriver:
	var car := _add(_make_car(), {transform = Transform3D(Basis(Vector3.UP, PI), place)})
	car.linear_velocity = Vector3.BACK * speed_m_s
	return _add(RaycastVehicleDriver.new(), {road = road}, car)


func _add_traffic(road: RoadGenerator, target: Node3D) -> void:
	var car := _make_car()
	car.set_script(preload("users/traffic_car.gd"))
	for wheel in car.get_children():
		wheel.owner = car
	var scene := PackedScene.new()
	scene.pack(car)
	car.free()
	var settings := {road = road, target = target, count = 2, radius = 180.0, far_distance = 80.0}
	_add(RaycastVehicleTraffic.new(), settings).vehicle_scenes.append(scene)


func _add_terrain() -> QuadTreeTerrain:
	var settings := QuadTreeTerrainSettings.new()
	settings.land = QuadTreeTerrainSettings.LAND_FLAT
	settings.main_chunk_size = 1200.0
	settings.detail = 8
	return _add(QuadTreeTerrain.new(), {settings = settings})
