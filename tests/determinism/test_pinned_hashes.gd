# run-with: godot-physics, jolt
extends "../road/earthworks_case.gd"
## Hashes of a drive, engines and a town, which show that a change to the code changed no result.
##
## After a change that is meant, run `cargo xtask test determinism/`. Each failure gives a new hash:
## copy it into `PINNED`, and say in the commit why the result changed.
##
## The hashes are the same with AVX2 and AVX-512, on any number of cores and under load. They pass
## through Godot's physics, its mesh packing or the system's maths library, so they are skipped on
## another Godot or platform. Rendered sound is skipped without AVX2 too, where the FFT rounds
## differently.

const PINNED := {
	"drive in Godot Physics": "ce071bc8ba8c6cde",
	"drive in Jolt": "953781f7f696e812",
	"described engine's sound": "621894287e1ee484",
	"scripted engine's sound": "62c192e38ac2435c",
	"lockstep torque": "7eaccff4d2743779",
	"roads and junctions": "02fa6f3b99a2cb50",
	"earthworks": "cc670aa1eb5476be",
	"terrain chunks": "4a06e8aa405eefdd",
}
const PINNED_GODOT := "4.6.3 debian"
const PRESETS := "res://addons/backroads/presets/%s.tscn"
const SCRIPTED_ENGINE := "res://addons/backroads/engines/flat_four.mr"
## The inputs from each of these ticks on: throttle, brake and steering.
const DRIVE := {
	0: [1.0, 0.0, 0.0],
	70: [1.0, 0.0, 0.08],
	90: [1.0, 0.0, -0.08],
	110: [1.0, 0.0, 0.0],
	270: [0.6, 0.0, 0.7],
	330: [0.0, 1.0, -0.3],
}
const DRIVE_TICKS := 390


func test_a_drive_over_a_kerb_and_into_a_parked_car() -> void:
	var terrain := add_terrain()
	var kerb := add_shaped(
		StaticBody3D.new(),
		terrain.get_ground_position(Vector3(0, 0, -12)),
		box_shape(Vector3(12, 0.24, 0.3))
	)
	kerb.rotation_degrees.y = 20.0
	var car := _add_car("sports_car", terrain.get_ground_position(Vector3.ZERO), 0.0)
	var parked := _add_car("hatchback", terrain.get_ground_position(Vector3(0, 0, -30)), 70.0)
	parked.handbrake = 1.0
	var met := {}
	car.impact.connect(func(_speed, _position, body): met[body] = true)
	var states := []
	for tick in DRIVE_TICKS:
		if tick in DRIVE:
			car.throttle = DRIVE[tick][0]
			car.brake = DRIVE[tick][1]
			car.steering = DRIVE[tick][2]
		await simulate_ticks(1)
		states.append([_state_of(car), _state_of(parked)])
		for wheel in car.get_wheels():
			met[wheel.contact_collider] = true
	assert_true(kerb in met, "a wheel was on the kerb")
	assert_true(parked in met, "the cars crashed")
	_assert_pinned("drive in Jolt" if OS.has_feature("jolt") else "drive in Godot Physics", states)


func test_the_sound_of_a_described_and_a_scripted_engine() -> void:
	if not "avx2" in _processor_flags():
		skip("the hashes of sound are for Linux with AVX2")
		return
	var definitions := {
		"described engine's sound": EngineSimDefinition.new(),
		"scripted engine's sound": EngineSimDefinition.from_file(SCRIPTED_ENGINE),
	}
	for what: String in definitions:
		var sweep: AudioStreamWAV = definitions[what].render_sweep(1500.0, 5500.0, 0.8, 0.5)
		var loop: AudioStreamWAV = definitions[what].render_loop(2000.0, 0.1, 0.25)
		assert_less(sweep.data.count(0), sweep.data.size() / 2.0, "the silent bytes of the " + what)
		_assert_pinned(what, [sweep.data, loop.data])


func test_the_torque_of_a_player_in_lockstep() -> void:
	var player := EngineSimPlayer.new()
	player.sync_mode = EngineSimPlayer.SYNC_LOCKSTEP
	player.detail = EngineSimPlayer.DETAIL_FULL
	player.load_inertia = 0.3
	await simulate_ticks(1)
	add_child(player)
	var readings := PackedFloat64Array()
	for tick in 150:
		player.throttle = 0.7 if tick >= 60 and tick < 120 else 0.0
		await simulate_ticks(1)
		readings.append_array([player.torque, player.rpm, player.manifold_pressure])
	assert_greater(player.rpm, 2000.0, "the revs")
	_assert_pinned("lockstep torque", readings)


func test_the_meshes_of_a_town() -> void:
	var terrain := add_terrain()
	var town := Node3D.new()
	town.position = terrain.get_ground_position(Vector3.ZERO)
	add_child(town)
	var main := _add_road(
		town, terrain, "country_road", [[-15, -6, -120], [0, -2, 0], [-9, 5, 120]]
	)
	_add_road(town, terrain, "street", [[90, 3, 30], [0, -2, 0], [-90, -4, -20]])
	_add_road(town, terrain, "street", [[70, 4, 90], [-5, 2, 70]])
	var bypass := _add_road(town, terrain, "highway", [[-99, 8, -70], [0, 9, -80], [99, 6, -60]])
	bypass.get_child(0).bridge = true
	await next_frame()
	var junctions := main.create_junctions()
	add_camera(town.position + Vector3.UP * 20.0, 400.0)
	await settle(terrain)
	assert_equal(junctions.map(func(it): return it.get_arm_count()), [4, 3], "the junctions' arms")
	_assert_pinned("roads and junctions", _geometry_under(town))
	_assert_pinned("earthworks", heights_round(terrain))
	var chunks := []
	for corner in [Vector3(9, 0, 9), Vector3(-9, 0, 9), Vector3(9, 0, -9), Vector3(-9, 0, -9)]:
		var mesh: ArrayMesh = chunks_at(drawn_chunks(terrain), corner)[0].mesh
		chunks.append([mesh.surface_get_arrays(0), mesh.surface_get_blend_shape_arrays(0)])
	_assert_pinned("terrain chunks", chunks)


func _add_car(preset: String, ground: Vector3, heading_degrees: float) -> RaycastVehicle:
	var car: RaycastVehicle = load(PRESETS % preset).instantiate()
	car.position = ground + Vector3.UP * 0.3
	car.rotation_degrees.y = heading_degrees
	add_child(car)
	return car


## What a script can see, and not `save_state()`, whose layout may grow.
func _state_of(car: RaycastVehicle) -> Array:
	var state := [car.global_transform, car.linear_velocity, car.angular_velocity]
	state.append_array([car.gear, car.engine_rpm, car.engine_torque, car.steering_torque])
	for wheel in car.get_wheels():
		state.append_array([wheel.load, wheel.angular_velocity, wheel.slip_velocity])
	return state


func _add_road(town: Node, terrain: Node, preset: String, places: Array) -> RoadGenerator:
	var road: RoadGenerator = load(PRESETS % ("roads/" + preset)).instantiate()
	road.auto_collect = true
	road.use_curve = true
	road.terrain = terrain
	for place: Array in places:
		append_point(road, Vector3(place[0], place[1], place[2])).scale.x = road.width
	town.add_child(road)
	return road


## A hash of each surface and collision shape with its place. They are sorted, since the order of
## generated nodes is no result.
func _geometry_under(node: Node) -> Array[String]:
	var hashes: Array[String] = []
	for child in node.get_children(true):
		if child is MeshInstance3D and child.mesh:
			for surface in child.mesh.get_surface_count():
				hashes.append(
					_hash([child.global_transform, child.mesh.surface_get_arrays(surface)])
				)
		elif child is CollisionObject3D:
			for holder in child.get_shape_owners():
				for index in child.shape_owner_get_shape_count(holder):
					var place = child.global_transform * child.shape_owner_get_transform(holder)
					hashes.append(
						_hash([place, child.shape_owner_get_shape(holder, index).get_faces()])
					)
		hashes.append_array(_geometry_under(child))
	hashes.sort()
	return hashes


func _assert_pinned(what: String, result: Variant) -> void:
	var version := Engine.get_version_info()
	var godot := "%d.%d.%d %s" % [version.major, version.minor, version.patch, version.build]
	var is_platform := OS.has_feature("linux") and OS.has_feature("x86_64")
	if not godot.begins_with(PINNED_GODOT) or not is_platform:
		skip("the hash of the %s is for Godot %s on x86-64 Linux" % [what, PINNED_GODOT])
		return
	assert_equal(_hash(result), PINNED[what], "the hash of the " + what)


func _hash(value: Variant) -> String:
	var context := HashingContext.new()
	context.start(HashingContext.HASH_SHA256)
	context.update(var_to_bytes(value))
	return context.finish().hex_encode().left(16)


func _processor_flags() -> PackedStringArray:
	var file := FileAccess.open("/proc/cpuinfo", FileAccess.READ)
	while file and not file.eof_reached():
		var line := file.get_line()
		if line.begins_with("flags"):
			return line.split(" ")
	return []
