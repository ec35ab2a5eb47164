extends "network_case.gd"
## Peers in one process, each with its own `SceneMultiplayer`, joined by ENet on loopback.

var _peers: Array[Peer] = []
var _port := 0


func test_authority_goes_round_and_a_late_joiner_is_told() -> void:
	var server := await _connect()
	var first := await _connect()
	var second := await _connect()
	server.car.teleport(at(0, 0.4, 0), 15.0)
	await _assert_driven_by(server)
	for step: Array in [[server, first], [first, second], [server, first]]:
		assert_equal(step[0].replicator.hand_over(_id(step[1])), OK)
		await _assert_driven_by(step[1])
	await _connect()
	await _assert_driven_by(first)
	expect_logged("must be called on the server or on the vehicle's authority")
	assert_equal(second.replicator.hand_over(_id(second)), ERR_UNAUTHORIZED)
	expect_logged("was given peer 77, which is not connected")
	assert_equal(server.replicator.hand_over(77), ERR_INVALID_PARAMETER)
	_disconnect_all()


func test_the_server_takes_over_from_a_player_who_has_left() -> void:
	var server := await _connect()
	var player := await _connect()
	server.car.teleport(at(0, 0.4, 0), 15.0)
	await _assert_driven_by(server)
	server.replicator.hand_over(_id(player))
	await _assert_driven_by(player)
	server.multiplayer.peer_disconnected.connect(server.replicator.hand_over.bind(1).unbind(1))
	player.multiplayer.multiplayer_peer.close()
	await _until(server.replicator.is_simulating)
	await simulate_seconds(0.5)
	assert_greater(server.car.speed, 5.0, "its speed on the server")
	assert_true(player.replicator.is_simulating(), "the player drives on alone")
	_disconnect_all()


func test_a_crash_is_shared_over_godots_multiplayer() -> void:
	var peers := [await _connect(true), await _connect(true)]
	var targets := peers.map(func(peer: Peer) -> Node: return peer.get_node("Target"))
	for target: RaycastVehicle in targets:
		target.set_multiplayer_authority(_id(peers[1]))
	targets[1].teleport(at(-300, 0, -40))
	await _until(func() -> bool: return targets[0].position.z < -39.0)
	peers[0].car.teleport(at(0, 0, 0), 20.0)
	var fastest_m_s := [0.0, 0.0]
	for tick in 240:
		# A packet takes real time, and a tick takes almost none.
		OS.delay_usec(500)
		await simulate_ticks(1)
		for index in 2:
			fastest_m_s[index] = maxf(fastest_m_s[index], targets[index].speed)
	for index in 2:
		assert_between(fastest_m_s[index] / 20.0, 0.35, 0.65, "its share of the speed")
	_disconnect_all()


## The first is the server.
func _connect(has_target := false) -> Peer:
	var peer := make_peer(1)
	if has_target:
		var target := make_sports_car()
		target.name = "Target"
		target.position.x = 50.0
		target.add_child(RaycastVehicleReplicator.new(), true)
		peer.add_child(target)
	peer.name = "Peer%d" % _peers.size()
	var link := ENetMultiplayerPeer.new()
	if _peers.is_empty():
		link.set_bind_ip("127.0.0.1")
		link.create_server(0)
		_port = link.host.get_local_port()
	else:
		link.create_client("127.0.0.1", _port)
	var network := SceneMultiplayer.new()
	get_tree().set_multiplayer(network, "%s/%s" % [get_path(), peer.name])
	network.multiplayer_peer = link
	add_child(peer)
	peer.origin.shift_to(300.0 * _peers.size(), 0.0, 0.0)
	_peers.append(peer)
	await _until(func() -> bool: return network.get_peers().size() == _peers.size() - 1)
	for other: ENetPacketPeer in (
		_peers[0].multiplayer.multiplayer_peer.host.get_peers() + link.host.get_peers()
	):
		other.throttle_configure(5000, 32, 0)
	return peer


func _disconnect_all() -> void:
	for peer in _peers:
		var path := peer.get_path()
		var network := peer.multiplayer
		peer.free()
		network.multiplayer_peer.close()
		get_tree().set_multiplayer(null, path)


func _id(peer: Peer) -> int:
	return peer.multiplayer.get_unique_id()


func _assert_driven_by(driver: Peer) -> void:
	var is_told := func(peer: Peer) -> bool:
		return peer.car.get_multiplayer_authority() == _id(driver)
	await _until(func() -> bool: return _peers.all(is_told))
	driver.car.throttle = 0.2
	await simulate_seconds(1.5)
	assert_greater(driver.car.speed, 10.0, "the driver's speed")
	for peer in _peers:
		assert_equal(peer.car.puppet, peer != driver, "whether it is a puppet")
		assert_less(between_m(peer, driver) / driver.car.speed, 0.2, "the seconds that it lags by")


func _until(condition: Callable) -> void:
	var deadline_ms := Time.get_ticks_msec() + 60_000
	while not condition.call() and Time.get_ticks_msec() < deadline_ms:
		await get_tree().process_frame
	assert_true(condition.call(), "what was waited for")
