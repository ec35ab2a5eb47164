# runs-alone
# timeout-s: 600
extends TestCase
## The manual's example: this process is its server, and two more are its players.

enum Row { TICK, TIME, TRUE_POSITION, NODE_POSITION, STATE }

const Example := preload("../manual/example.gd")
const Referee := preload("referee.gd")

var _processes: Array[int] = []


func _exit_tree() -> void:
	for process in _processes.filter(OS.is_process_running):
		OS.kill(process)


func test_a_server_and_two_clients_50_km_apart_agree_on_both_cars() -> void:
	get_tree().set_multiplayer(SceneMultiplayer.new(), get_path())
	var game: Node3D = Example.script_at("multiplayer.md#a-whole-game").new()
	game.name = "Game"
	add_child(game)
	var referee := Referee.new()
	referee.game = game
	add_child(referee)
	game.host("127.0.0.1", 0)
	for player in 2:
		_start_client(player, multiplayer.multiplayer_peer.host.get_local_port())
	if not await _until(func() -> bool: return multiplayer.get_peers().size() == 2):
		return
	referee.start.rpc()
	if not await _until(
		func() -> bool: return referee.records.size() == 2 and "origin" in referee.record
	):
		return

	assert_equal(get_viewport().get_camera_3d(), null, "the server's camera")
	assert_equal(referee.record.origin, [0.0, 0.0, 0.0], "the server's origin")
	var players: Array = referee.records.keys()
	var origins_m := players.map(func(id: int) -> float: return referee.records[id].origin[0])
	assert_near(absf(origins_m[0] - origins_m[1]), 50_000.0, 200.0, "how far apart the origins are")
	for index in 2:
		var own: Dictionary = referee.records[players[index]]
		assert_greater(own.shifts, 1, "a player's origin shifts")
		var truth: Array = own.cars[str(players[index])]
		for other: Dictionary in [referee.record, referee.records[players[1 - index]]]:
			_assert_agrees(other.cars[str(players[index])], truth)

	referee.fall_silent.rpc()
	await _until(referee.is_silent)
	for index in 2:
		referee.leave.rpc_id(players[index])
		await _until(func() -> bool: return multiplayer.get_peers().size() == 1 - index)
	await _until(func() -> bool: return not _processes.any(OS.is_process_running))
	for player in 2:
		var text := FileAccess.get_file_as_string(_log_path(player))
		assert_contains(text, "Godot Engine", "a player's log")
		assert_false("ERROR" in text or "WARNING" in text, "whether there is a fault in: " + text)
		assert_equal(OS.get_process_exit_code(_processes[player]), 0, "a player's exit code")
	await simulate_ticks(2)
	assert_equal(game.find_children("*", "RaycastVehicle", false, false), [], "the cars left")
	multiplayer.multiplayer_peer.close()
	get_tree().set_multiplayer(null, get_path())


func _assert_agrees(seen: Array, truth: Array) -> void:
	var sent := {}
	for row: Array in truth:
		sent[row[Row.STATE]] = true
	var worst_m := 0.0
	var worst_node_m := 0.0
	var worst_lag_s := 0.0
	var strange_states := 0
	for row: Array in seen.slice(Referee.DRIVE_TICKS.x):
		var ticks: float = (row[Row.TIME] - truth[0][Row.TIME]) * Engine.physics_ticks_per_second
		var then := _between(truth[floori(ticks)], truth[floori(ticks) + 1], fmod(ticks, 1.0))
		worst_m = maxf(worst_m, _apart_m(row[Row.TRUE_POSITION], then))
		worst_node_m = maxf(worst_node_m, _apart_m(row[Row.NODE_POSITION], then))
		worst_lag_s = maxf(worst_lag_s, (row[Row.TICK] - 1 - ticks) / 60.0)
		strange_states += int(row[Row.STATE] not in sent and row[Row.TICK] < Referee.LAST_TICK - 3)
	var rest_m := _apart_m(seen[-1][Row.TRUE_POSITION], truth[-1][Row.TRUE_POSITION])
	var figures := [1000.0 * worst_m, 1000.0 * worst_node_m, 1000.0 * rest_m, worst_lag_s]
	print("driving %.3f mm, its node %.3f mm, at rest %.6f mm, %.3f s late" % figures)
	assert_greater(_apart_m(truth[0][Row.TRUE_POSITION], truth[-1][Row.TRUE_POSITION]), 60.0)
	assert_less(worst_m, 0.005, "the error while driving")
	# A 32-bit coordinate has steps of 3.9 mm at 50 km.
	assert_less(worst_node_m, 0.007, "the error of the node")
	assert_less(rest_m, 0.0005, "the error at rest")
	assert_less(worst_lag_s, 0.2, "the lag")
	assert_equal(strange_states, 0, "the states that are not byte for byte the driver's")


func _between(from: Array, to: Array, share: float) -> PackedFloat64Array:
	var blend := func(axis: int) -> float:
		return lerpf(from[Row.TRUE_POSITION][axis], to[Row.TRUE_POSITION][axis], share)
	return range(3).map(blend)


func _apart_m(one: PackedFloat64Array, other: PackedFloat64Array) -> float:
	return Vector3(one[0] - other[0], one[1] - other[1], one[2] - other[2]).length()


func _start_client(player: int, port: int) -> void:
	var arguments := ["--headless", "--fixed-fps", "60"]
	arguments += [
		"--path", ProjectSettings.globalize_path("res://"), "--log-file", _log_path(player)
	]
	arguments += ["--script", "res://tests/network/client.gd", "--", str(port)]
	_processes.append(OS.create_process(OS.get_executable_path(), arguments))


func _log_path(player: int) -> String:
	return ProjectSettings.globalize_path("user://player_%d.log" % player)


func _until(condition: Callable) -> bool:
	var deadline_ms := Time.get_ticks_msec() + 400_000
	while not condition.call() and Time.get_ticks_msec() < deadline_ms:
		if not _processes.any(OS.is_process_running):
			break
		await get_tree().process_frame
	return assert_true(condition.call(), "what was waited for")
