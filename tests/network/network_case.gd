extends "../vehicle/vehicle_case.gd"
## Peers in one process. Each has a world, an origin, level ground and a car named Car.


class Peer:
	extends SubViewport

	var origin := FloatingOrigin.new()
	var car: RaycastVehicle
	var replicator := RaycastVehicleReplicator.new()


func add_peer(authority: int, car := make_sports_car()) -> Peer:
	var peer := make_peer(authority, car)
	add_child(peer)
	return peer


func make_peer(authority: int, car := make_sports_car()) -> Peer:
	var peer := Peer.new()
	peer.own_world_3d = true
	peer.car = car
	car.name = "Car"
	car.position.y = 0.5
	car.add_child(peer.replicator, true)
	car.set_multiplayer_authority(authority)
	var ground := add_ground()
	remove_child(ground)
	for node: Node in [peer.origin, ground, car]:
		peer.add_child(node)
	return peer


func apart_m(one: PackedFloat64Array, other: PackedFloat64Array) -> float:
	return Vector3(one[0] - other[0], one[1] - other[1], one[2] - other[2]).length()


func between_m(one: Peer, other: Peer) -> float:
	return apart_m(one.replicator.get_true_position(), other.replicator.get_true_position())
