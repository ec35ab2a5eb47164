extends Node3D

const CAR: PackedScene = preload("res://addons/backroads/presets/sports_car.tscn")

var origin: FloatingOrigin = FloatingOrigin.new()
var terrain: QuadTreeTerrain = QuadTreeTerrain.new()
var spawner: MultiplayerSpawner = MultiplayerSpawner.new()
var next_x_m: float = 0.0


func _ready() -> void:
	terrain.settings = load("res://addons/backroads/presets/terrain/plains.tres")
	spawner.spawn_path = ^".."
	spawner.spawn_function = make_car
	for node: Node in [origin, terrain, spawner]:
		add_child(node, true)


func host(address: String, port: int) -> void:
	var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	peer.set_bind_ip(address)
	peer.create_server(port)
	multiplayer.multiplayer_peer = peer
	multiplayer.peer_connected.connect(add_player)
	multiplayer.peer_disconnected.connect(func(id: int) -> void: get_node(str(id)).queue_free())


func join(address: String, port: int) -> void:
	var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	peer.create_client(address, port)
	multiplayer.multiplayer_peer = peer


func add_player(id: int) -> void:
	spawner.spawn([id, next_x_m])
	next_x_m += 50_000.0


## Runs on every peer.
func make_car(data: Array) -> RaycastVehicle:
	var car: RaycastVehicle = CAR.instantiate()
	car.name = str(data[0])
	car.add_child(RaycastVehicleReplicator.new(), true)
	car.set_multiplayer_authority(data[0])
	if multiplayer.is_server():
		car.get_node("Engine").free()
	elif data[0] == multiplayer.get_unique_id():
		car.ready.connect(drive.bind(car, data[1]))
	return car


func drive(car: RaycastVehicle, x_m: float) -> void:
	car.add_child(RaycastVehicleInput.new())
	car.add_child(RaycastVehicleCamera.new())
	origin.target = car
	origin.teleport(car, x_m, terrain.get_height(x_m, 0.0) + 1.0, 0.0)
