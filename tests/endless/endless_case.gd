@tool
extends "res://tests/terrain/terrain_case.gd"
## What the endless road's suites share.

const ROAD_SCENE := "res://addons/backroads/presets/roads/country_road.tscn"
const ROAD_LAYER := 4

var road: RoadGenerator
var endless: RoadGeneratorEndless


## A country road in a physics layer of its own, as well as in the first.
func add_endless_road(target: Node3D, terrain: QuadTreeTerrain = null, road_seed := 1) -> void:
	road = load(ROAD_SCENE).instantiate()
	road.terrain = terrain
	road.collision_layer = 1 | ROAD_LAYER
	endless = RoadGeneratorEndless.new()
	endless.seed = road_seed
	endless.target = target
	endless.lay_distance = 600.0
	road.add_child(endless)
	add_child(road)


func add_marker() -> Node3D:
	var marker := Node3D.new()
	marker.position.y = 1.0
	add_child(marker)
	return marker


## The sports car with its plain motor, which costs far less than its engine.
func add_car() -> RaycastVehicle:
	var car: RaycastVehicle = load("res://addons/backroads/presets/sports_car.tscn").instantiate()
	car.engine.free()
	add_child(car)
	return car


func lay_all() -> void:
	await simulate_ticks(2)
	while not endless.is_settled():
		await simulate_ticks(1)


## How far the road's collider lies below a position in the scene, or INF.
func height_over_road_m(position: Vector3) -> float:
	var from := position + Vector3.UP * 2.0
	var query := PhysicsRayQueryParameters3D.create(from, from + Vector3.DOWN * 9.0, ROAD_LAYER)
	var hit := road.get_world_3d().direct_space_state.intersect_ray(query)
	return position.y - hit.position.y if hit else INF


## Moves a node along the road, and a metre above it.
func slide(node: Node3D, by_m: float) -> void:
	var pose := road.get_global_pose_at(road.get_nearest_distance(node.global_position) + by_m)
	node.global_position = pose * Vector3(0.3, 1.0, 0.0)
