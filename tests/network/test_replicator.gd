# run-with: godot-physics, jolt
extends "network_case.gd"
## States carried by hand from one world to the next. With no network this process is peer 1, so a
## car whose authority is 2 follows.


func test_a_follower_is_a_smooth_puppet_under_jitter_loss_and_origin_shifts() -> void:
	var driver := add_peer(1)
	var watcher := add_peer(2)
	for peer: Peer in [driver, watcher]:
		peer.origin.target = peer.car
	driver.origin.threshold = 30.0
	watcher.origin.threshold = 47.0
	var gears := [[], []]
	driver.car.gear_changed.connect(gears[0].append)
	watcher.car.gear_changed.connect(gears[1].append)
	driver.car.throttle = 1.0
	driver.car.steering = 0.05
	var random := RandomNumberGenerator.new()
	random.seed = 8
	var post := {}
	var track := []
	for tick in 480:
		await simulate_ticks(1)
		if random.randf() > 0.2:
			post.get_or_add(tick + random.randi_range(1, 6), []).append(driver.replicator.state)
		for state: PackedByteArray in post.get(tick, []):
			watcher.replicator.state = state
		var at_m := watcher.origin.to_true(watcher.car.global_position)
		track.append(Vector3(at_m[0], at_m[1], at_m[2]))
	var worst_m_s2 := 0.0
	for tick in range(90, 480):
		var bend: Vector3 = track[tick] - 2.0 * track[tick - 1] + track[tick - 2]
		worst_m_s2 = maxf(worst_m_s2, bend.length() * 3600.0)
	print("worst acceleration: %.1f m/s² at %.0f m/s" % [worst_m_s2, driver.car.speed])
	assert_less(worst_m_s2, 20.0, "the hardest that it seems to accelerate")
	assert_true(watcher.car.puppet and not driver.car.puppet, "only the follower is a puppet")
	assert_near(between_m(driver, watcher) / driver.car.speed, 0.16, 0.04, "its lag in seconds")
	assert_true(gears[0].size() > 0 and gears[0] == gears[1], "the same shifts: %s" % [gears])
	assert_within(watcher.car.engine_rpm, driver.car.engine_rpm, 0.05, "the revs")
	assert_within(watcher.car.steer_angle, driver.car.steer_angle, 0.1, "the steering")
	var wheels: Array = [watcher, driver].map(
		func(peer: Peer) -> Node: return peer.car.get_wheels()[0]
	)
	assert_within(wheels[0].rpm, wheels[1].rpm, 0.05, "a front wheel's speed")


func test_a_followers_engine_revs_as_the_drivers_does_whatever_the_local_keys_say() -> void:
	var driver := add_peer(1)
	var watcher := add_peer(2, load("res://addons/backroads/presets/sports_car.tscn").instantiate())
	watcher.car.add_child(RaycastVehicleInput.new())
	driver.car.drivetrain = driver.car.drivetrain.duplicate()
	driver.car.drivetrain.automatic = false
	driver.car.gear = 0
	driver.car.throttle = 0.6
	await _carry([driver, watcher], 120)
	assert_greater(driver.car.engine_rpm, 3000.0, "the driver's revs at a standstill")
	assert_within(watcher.car.engine.rpm, driver.car.engine_rpm, 0.1, "the revs that are heard")
	assert_near(watcher.car.throttle, 0.6, 0.004)
	assert_equal(watcher.car.gear, 0)


func test_a_relay_passes_on_a_car_at_5000_km_unchanged_and_a_teleport_is_a_snap() -> void:
	var peers: Array[Peer] = [add_peer(1), add_peer(2), add_peer(2)]
	peers[0].car.gravity_scale = 0.0
	peers[0].car.position.y = 20.0
	await _carry(peers, 30)
	peers[0].origin.target = peers[0].car
	peers[0].origin.teleport(peers[0].car, 5e6 + 0.123, 20.0, -5e6 - 0.456)
	peers[2].origin.shift_to(5e6 + 40.0, 0.0, -5e6)
	for tick in 20:
		await _carry(peers, 1)
		var x_m := peers[1].replicator.get_true_position()[0]
		assert_less(minf(absf(x_m), absf(x_m - 5e6 - 0.123)), 0.001, "how far from either end")
	await _carry(peers, 1)
	assert_equal(peers[1].replicator.state, peers[0].replicator.state, "the relay's bytes")
	assert_less(between_m(peers[0], peers[1]), 1e-6, "the relay's error")
	assert_near(peers[2].car.global_position, Vector3(-39.877, 20.0, -0.456), 1e-4)


func test_bad_state_is_refused_once_and_the_car_stays_put() -> void:
	var driver := add_peer(1)
	var watcher := add_peer(2)
	await _carry([driver, watcher], 180)
	var good := watcher.replicator.state
	var place := watcher.car.global_position
	var cases := {"it has 40 bytes, and not 78": good.slice(0, 40)}
	for case: Array in [["position", 16], ["time", 8]]:
		var bytes := good.duplicate()
		bytes.encode_double(case[1], NAN)
		cases["its %s is NaN or out of range" % case[0]] = bytes
	cases["it is in format 104, and this peer reads format 1"] = "hello".to_utf8_buffer()
	for message: String in cases:
		expect_logged("`state` is refused: " + message)
		for repeat in 3:
			watcher.replicator.state = cases[message]
			await simulate_ticks(1)
	assert_equal(watcher.replicator.state, good, "the state that it keeps")
	assert_near(watcher.car.global_position, place, 0.001)


func test_a_follower_halts_in_a_silence_and_is_released_with_its_replicator() -> void:
	var driver := add_peer(1)
	var watcher := add_peer(2)
	assert_equal(watcher.replicator.get_state_age(), INF)
	driver.car.teleport(at(0, 0.4, 0), 20.0)
	await _carry([driver, watcher], 60)
	var last := driver.car.global_position
	await simulate_seconds(2.0)
	assert_near(watcher.replicator.get_state_age(), 2.0, 0.05)
	assert_near(watcher.car.global_position.distance_to(last), 20.0 * 0.35, 0.6, "its run-on")
	assert_near(watcher.car.speed, 0.0, 0.01)
	watcher.replicator.free()
	assert_false(watcher.car.puppet)


func test_changing_authority_by_hand_swaps_the_roles_with_no_jump() -> void:
	var peers: Array[Peer] = [add_peer(1), add_peer(2)]
	var roles := []
	peers[1].replicator.simulating_changed.connect(roles.append)
	peers[0].car.teleport(at(0, 0.4, 0), 20.0)
	await _carry(peers, 90)
	peers[0].car.set_multiplayer_authority(2)
	peers[1].car.set_multiplayer_authority(1)
	peers.reverse()
	for tick in 90:
		var before := peers.map(func(peer: Peer) -> float: return peer.car.global_position.z)
		await _carry(peers, 1)
		var speeds_m_s := range(2).map(
			func(index: int) -> float:
				return (before[index] - peers[index].car.global_position.z) * 60
		)
		assert_between(speeds_m_s[0], 17.0, 20.0, "the new driver's speed")
		assert_between(speeds_m_s[1], 15.0, 21.0, "the old driver's speed")
	assert_equal(roles, [false, true])
	assert_equal(peers[0].car.grounded_wheel_count, 4)


func test_it_keeps_the_users_own_properties_and_warns_with_no_vehicle() -> void:
	var peer := make_peer(1)
	var config := SceneReplicationConfig.new()
	config.add_property(^"..:visible")
	peer.replicator.replication_config = config
	add_child(peer)
	assert_equal(peer.replicator.replication_config.get_properties(), [^"..:visible", ^".:state"])
	assert_equal(config.get_properties().size(), 1, "the properties of the user's own resource")
	expect_logged("`interpolation_delay` is NaN")
	peer.replicator.interpolation_delay = NAN
	expect_logged("Make this a child of a RaycastVehicle")
	var stray := RaycastVehicleReplicator.new()
	add_child(stray)
	await simulate_ticks(2)
	assert_true(stray.state.is_empty())


## Each peer gives its state to the next, after each tick.
func _carry(peers: Array[Peer], ticks: int) -> void:
	for tick in ticks:
		await get_tree().physics_frame
		await get_tree().process_frame
		for index in peers.size() - 1:
			peers[index + 1].replicator.state = peers[index].replicator.state


func test_a_car_that_is_frozen_at_speed_is_shown_at_rest() -> void:
	var driver := add_peer(1)
	var watcher := add_peer(2)
	driver.car.teleport(driver.car.transform, 20.0)
	for tick in 60:
		driver.car.freeze = tick > 10
		await simulate_ticks(1)
		watcher.replicator.state = driver.replicator.state
	assert_near(watcher.car.speed, 0.0, 0.01)
	assert_less(between_m(driver, watcher), 0.001)
