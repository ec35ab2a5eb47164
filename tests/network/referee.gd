extends Node
## Sits beside the example game on each peer. It drives the player's car, writes down where every
## car is shown, and keeps the peers' ticks in step however busy the machine is.

const DRIVE_TICKS := Vector2i(60, 420)
const LAST_TICK := 780
const LEAD_TICKS := 1
const PATIENCE_MS := 120_000

var game: Node3D
var tick := 0
## On the server: each client's `record`, by peer.
var records := {}
## By the name of each car: a [tick, time shown, true position, node's true position, state] row
## for each tick. `origin` is this peer's last.
var record := {cars = {}, shifts = 0}

var _ticks := {}
var _is_running := false


func _ready() -> void:
	name = "Referee"
	# After the replicators.
	process_physics_priority = 95
	game.origin.threshold = 50.0
	game.origin.shifted.connect(func(_offset: Vector3) -> void: record.shifts += 1)
	for action: String in ["vehicle_throttle", "vehicle_steer_left", "vehicle_handbrake"]:
		if not InputMap.has_action(action):
			InputMap.add_action(action)


func _physics_process(_delta_s: float) -> void:
	if not _is_running:
		OS.delay_msec(5)
		return
	tick += 1
	_report_tick.rpc(tick)
	for car in game.find_children("*", "RaycastVehicle", false, false):
		var replicator: RaycastVehicleReplicator = car.get_node("RaycastVehicleReplicator")
		var row := [tick, replicator.get_shown_time(), replicator.get_true_position()]
		row.append_array([game.origin.to_true(car.global_position), replicator.state])
		record.cars.get_or_add(str(car.name), []).append(row)
	if not multiplayer.is_server():
		_press_keys()
	if tick == LAST_TICK:
		_is_running = false
		record.origin = [game.origin.origin_x, game.origin.origin_y, game.origin.origin_z]
		if not multiplayer.is_server():
			_hand_in.rpc_id(1, record)


func _process(_delta_s: float) -> void:
	var start_ms := Time.get_ticks_msec()
	while _is_running and _ticks.values().min() < tick - LEAD_TICKS:
		var waited_ms := Time.get_ticks_msec() - start_ms
		if waited_ms > PATIENCE_MS:
			push_error("the other peers have stopped")
			_is_running = false
		OS.delay_msec(clampi(waited_ms, 1, 50))
		multiplayer.poll()


@rpc("call_local", "reliable")
func start() -> void:
	for peer in multiplayer.get_peers():
		_ticks.get_or_add(peer, 0)
	# ENet takes a starved process for a bad line, and would drop states and then the peer.
	for link: ENetPacketPeer in multiplayer.multiplayer_peer.host.get_peers():
		link.throttle_configure(5000, 32, 0)
		link.set_timeout(32, PATIENCE_MS, PATIENCE_MS)
	_is_running = true


@rpc("reliable")
func leave() -> void:
	multiplayer.multiplayer_peer.host.get_peers()[0].peer_disconnect_later()


## Has this peer send nothing more.
@rpc("reliable")
func fall_silent() -> void:
	var car := game.get_node(str(multiplayer.get_unique_id()))
	car.get_node("RaycastVehicleReplicator").public_visibility = false
	_report_tick.rpc_id(1, -1)


func is_silent() -> bool:
	return _ticks.values().max() == -1


@rpc("any_peer", "reliable")
func _report_tick(reached: int) -> void:
	_ticks[multiplayer.get_remote_sender_id()] = reached


@rpc("any_peer", "reliable")
func _hand_in(theirs: Dictionary) -> void:
	records[multiplayer.get_remote_sender_id()] = theirs


func _press_keys() -> void:
	if tick == DRIVE_TICKS.x:
		Input.action_press("vehicle_throttle", 0.7)
		Input.action_press("vehicle_steer_left", 0.2)
	elif tick == DRIVE_TICKS.y:
		Input.action_release("vehicle_throttle")
		Input.action_release("vehicle_steer_left")
		InputMap.add_action("vehicle_brake")
		Input.action_press("vehicle_brake")
		Input.action_press("vehicle_handbrake")
