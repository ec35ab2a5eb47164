# run-with: godot-physics, jolt
# timeout-s: 900
extends "../vehicle/crash_case.gd"
## Crashes between the cars of two peers. Each peer is a world in this process, where a car whose
## authority is 2 follows. States are carried by hand, late, and some are lost.

const DELAY_S := 0.1

var _worlds: Array[SubViewport] = []
var _duels: Array[Duel] = []
var _post := {}
var _tick := 0


## Two cars, each simulated by one peer. The first starts further along +Z.
class Duel:
	var title: String
	## By peer, and then by car.
	var cars := [[], []]
	var jitter_s := 0.0
	var loss := 0.0
	## The velocity that they would share after a dead blow.
	var common_m_s: Vector3
	var closing_m_s: float
	## For each peer: the second car's greatest speed along −Z, and their least distance along Z.
	var fastest_m_s := [-INF, -INF]
	var nearest_m := [INF, INF]
	var impacts := [[], []]

	func own(side: int) -> RaycastVehicle:
		return cars[side][side]

	func mean_m_s() -> Vector3:
		var momentum := own(0).linear_velocity * own(0).mass + own(1).linear_velocity * own(1).mass
		return momentum / (own(0).mass + own(1).mass)


func test_a_rammed_car_of_equal_mass_takes_half_of_the_speed_on_both_peers() -> void:
	for rate_hz: int in tick_rates():
		await _open(rate_hz)
		for kind in KINDS if is_long_run() else KINDS.slice(0, 2):
			for speed_m_s: float in [5.0, 20.0, 50.0, 83.0]:
				for is_rough: bool in [false, true]:
					_add_duel([kind, kind], [speed_m_s, 0.0], is_rough)
		await _play(2.0)
		for peer in 2:
			var share := func(it: Duel) -> float: return it.fastest_m_s[peer] / it.closing_m_s
			_assert_range(share, 0.35, 0.65, "the share of the speed on peer %d" % peer)
			var gap_m := func(it: Duel) -> float: return it.nearest_m[peer]
			_assert_range(gap_m, 3.0, 9.0, "the least distance on peer %d" % peer)
			var told := func(it: Duel) -> float: return it.impacts[peer].front() / it.closing_m_s
			_assert_range(told, 0.7, 1.05, "the share that `impact` tells of on peer %d" % peer)


func test_any_two_cars_share_their_momentum_once_whoever_sees_the_blow() -> void:
	for rate_hz: int in tick_rates():
		await _open(rate_hz)
		for index in 72 if is_long_run() else 18:
			var speed_m_s := random.randf_range(10, 60)
			# From behind, head-on, and with the second backing into the first.
			var speeds_m_s: Array = [
				[speed_m_s, speed_m_s * random.randf_range(0.2, 0.7)],
				[speed_m_s, -random.randf_range(5, 60)],
				[0.0, -speed_m_s]
			][index % 3]
			var kinds := [KINDS[random.randi() % 6], KINDS[random.randi() % 6]]
			var duel := _add_duel(kinds, speeds_m_s, index % 2 == 1)
			for row: Array in duel.cars:
				for car: RaycastVehicle in row:
					_free_wheel(car)
					if index % 6 > 2:
						car.get_node("Link").interpolation_delay = 0.0
		await _play(1.8)
		var drift := func(it: Duel) -> float: return (it.mean_m_s() - it.common_m_s).length()
		_assert_range(drift, 0.0, 0.6, "the change of their common velocity")
		var parting := func(it: Duel) -> float:
			return (it.own(0).linear_velocity.z - it.own(1).linear_velocity.z) / it.closing_m_s
		_assert_range(parting, -0.05, 0.15, "how fast they part, over how fast they closed")
		for peer in 2:
			var gap_m := func(it: Duel) -> float: return it.nearest_m[peer]
			_assert_range(gap_m, 2.5, 30.0, "the least distance on peer %d" % peer)


func test_the_peers_agree_on_where_the_cars_have_stopped() -> void:
	await _open(60)
	for speeds_m_s: Array in [[20.0, 0.0], [20.0, -20.0], [30.0, -10.0]]:
		_add_duel(["hatchback", "hatchback"], speeds_m_s, true)
	_add_duel(["hatchback", "truck"], [20.0, 0.0], true).own(1).rotate_y(PI / 2)
	await _play(1.5)
	for duel in _duels:
		for side in 2:
			duel.own(side).handbrake = 1.0
			duel.own(side).brake = 1.0
	await _play(5.0)
	for side in 2:
		var apart_m := func(it: Duel) -> float:
			return it.cars[0][side].position.distance_to(it.cars[1][side].position)
		_assert_range(apart_m, 0.0, 0.15, "how far apart the peers show car %d" % side)


func test_a_car_shoves_another_peers_along() -> void:
	await _open(60)
	var duel := _add_duel(["hatchback", "hatchback"], [2.0, 0.0], true)
	for side in 2:
		_free_wheel(duel.own(side))
	await _play(1.5)
	duel.own(0).constant_force = Vector3.FORWARD * 2.0 * duel.own(0).mass
	await _play(4.0)
	assert_near(-duel.mean_m_s().z, 1.0 + 4.0, 0.5, "their speed after 4 s at 1 m/s²")
	assert_near(duel.own(1).speed, duel.own(0).speed, 0.8, "the speed of the one in front")
	assert_equal(duel.impacts.map(func(all: Array) -> int: return all.size()), [1, 1], "impacts")


func test_a_frozen_car_stays_and_an_exception_or_a_mask_lets_cars_through() -> void:
	await _open(60)
	for index in 3:
		_add_duel(["hatchback", "hatchback"], [20.0, 0.0], false)
	_duels[0].own(1).freeze = true
	for peer in 2:
		_duels[1].cars[peer][0].add_collision_exception_with(_duels[1].cars[peer][1])
		for car: RaycastVehicle in _duels[2].cars[peer]:
			car.collision_layer = 2
	await _play(2.0)
	for duel: Duel in _duels.slice(1):
		assert_greater(duel.own(0).speed, 18.0, "the speed of one that passes through")
		assert_equal(duel.impacts, [[], []])
		assert_less(duel.fastest_m_s.max(), 0.1, "the other's speed")
	_duels[0].own(0).brake = 1.0
	_duels[0].own(0).handbrake = 1.0
	await _play(9.0)
	var frozen: Array = _duels[0].cars.map(func(row: Array) -> Vector3: return row[1].position)
	assert_near(frozen[0], frozen[1], 0.15, "where the rammer's peer shows the frozen car")
	assert_equal(_duels[0].own(0).get_node("Link").state.size(), 78, "a state's size, later")


func _open(rate_hz: int) -> void:
	for world in _worlds:
		world.free()
	_worlds.clear()
	_duels.clear()
	_post.clear()
	await use_tick_rate(rate_hz)
	for peer in 2:
		_worlds.append(SubViewport.new())
		_worlds[peer].own_world_3d = true
		add_child(_worlds[peer])
		add_ground().reparent(_worlds[peer])


## They meet after about a second. A speed is along −Z, and a car heads the way that it goes.
func _add_duel(kinds: Array, speeds_m_s: Array, is_rough: bool) -> Duel:
	var duel := Duel.new()
	duel.title = "%s at %s m/s, %d Hz" % [kinds, speeds_m_s, Engine.physics_ticks_per_second]
	if is_rough:
		duel.title += ", with jitter and loss"
		duel.jitter_s = 0.05
		duel.loss = 0.2
	duel.closing_m_s = speeds_m_s[0] - speeds_m_s[1]
	var time_s := random.randf_range(0.55, 0.65)
	for peer in 2:
		for side in 2:
			var car := make_car(kinds[side])
			var link := RaycastVehicleReplicator.new()
			link.name = "Link"
			car.add_child(link)
			car.set_multiplayer_authority(1 if side == peer else 2)
			var length_m := 3.7 if kinds[side] == "truck" else 2.6
			var z_m: float = speeds_m_s[side] * time_s + length_m * (1 - 2 * side)
			var pose := heading(PI * int(speeds_m_s[side] < 0), Vector3(_duels.size() * 25, 0, z_m))
			_worlds[peer].add_child(car)
			car.teleport(pose, absf(speeds_m_s[side]))
			car.gear = 0
			duel.cars[peer].append(car)
		var impacts: Array = duel.impacts[peer]
		var note := func(speed: float, _place: Vector3, body: Node3D) -> void:
			if body is RaycastVehicle:
				impacts.append(speed)
		duel.own(peer).impact.connect(note)
	duel.common_m_s = duel.mean_m_s()
	_duels.append(duel)
	return duel


## Takes away all that would slow it, but for the spinning up of its wheels.
func _free_wheel(car: RaycastVehicle) -> void:
	car.drag_area = 0.0
	car.assists = RaycastVehicleAssists.new()
	car.assists.disable_all()
	for wheel in car.get_wheels():
		wheel.grip = 0.0


func _play(seconds: float) -> void:
	var rate_hz := Engine.physics_ticks_per_second
	for step in roundi(seconds * rate_hz):
		await simulate_ticks(1)
		_tick += 1
		for duel in _duels:
			for side in 2:
				var late_s := DELAY_S + duel.jitter_s * random.randf_range(-1, 1)
				var letter := [duel.cars[1 - side][side], duel.own(side).get_node("Link").state]
				if random.randf() >= duel.loss:
					_post.get_or_add(_tick + roundi(late_s * rate_hz), []).append(letter)
				var row: Array = duel.cars[side]
				duel.fastest_m_s[side] = maxf(duel.fastest_m_s[side], row[1].speed)
				var gap_m: float = row[0].position.z - row[1].position.z
				duel.nearest_m[side] = minf(duel.nearest_m[side], gap_m)
		for letter: Array in _post.get(_tick, []):
			letter[0].get_node("Link").state = letter[1]
		_post.erase(_tick)


func _assert_range(measure: Callable, low: float, high: float, what: String) -> void:
	var values := _duels.map(measure)
	print("%s: %.3f to %.3f, of %d" % [what, values.min(), values.max(), values.size()])
	for index in values.size():
		var title := "%s (%s)" % [what, _duels[index].title]
		assert_near(values[index], (low + high) / 2.0, (high - low) / 2.0, title)
