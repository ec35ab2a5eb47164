@tool
extends "../road/road_case.gd"
## What the junctions' suites share.

const PRESETS := "res://addons/backroads/presets/roads/%s.tscn"


## A preset road through `places`, with its own width and a bank in degrees.
func add_preset(preset: String, places: Array, bank := 0.0, parent: Node = self) -> RoadGenerator:
	var road: RoadGenerator = load(PRESETS % preset).instantiate()
	road.auto_collect = true
	road.use_curve = true
	for place: Vector3 in places:
		var point := add_way_point(road, place)
		point.auto_heading = true
		point.rotation_degrees.z = bank
		point.scale.x = road.width
	parent.add_child(road, true)
	return road


func add_junction(properties := {}, parent: Node = self) -> RoadGeneratorJunction:
	var junction := RoadGeneratorJunction.new()
	for property: String in properties:
		if property == "roads":
			junction.roads.assign(properties.roads)
		else:
			junction.set(property, properties[property])
	parent.add_child(junction, true)
	return junction


## A country road along Z, and a street that ends on it from +X.
func add_level_t(parent: Node = self) -> Array[RoadGenerator]:
	return [
		add_preset("country_road", [Vector3(0, 0, -80), Vector3(0, 0, 80)], 0.0, parent),
		add_preset("street", [Vector3(80, 0, 0), Vector3.ZERO], 0.0, parent),
	]


## A banked country road that bends and climbs at 8%, and a street that ends on it or crosses it.
func add_hillside(is_crossroads: bool) -> Array[RoadGenerator]:
	var major := [Vector3(-15, -7, -90), Vector3.ZERO, Vector3(-15, 7, 90)]
	var minor := [Vector3(90, 4, 30), Vector3.ZERO, Vector3(-90, -4, -20)]
	return [
		add_preset("country_road", major, 3.0),
		add_preset("street", minor if is_crossroads else minor.slice(0, 2), -1.0),
	]


func settle() -> void:
	await get_tree().process_frame
	await simulate_ticks(2)


## The greatest step at any join, over the lanes and shoulders. Two rays on each side of a join
## give that side's height at the join itself, so a slope does not count as a step.
func worst_step_m(junction: RoadGeneratorJunction) -> float:
	var worst_m := 0.0 if junction.get_arm_count() > 0 else INF
	for arm in junction.get_arm_count():
		var road := junction.get_arm_road(arm)
		var mouth := junction.get_arm_global_pose(arm)
		var half_m := road.get_width_at(junction.get_arm_distance(arm)) / 2 + road.shoulder_width
		for column in range(-12, 13):
			# Both engines can miss with a ray that runs exactly down an edge, as on any centre line.
			var on_join := mouth * Vector3((half_m - 0.15) * column / 12.0 + 0.013, 0, 0)
			var sides_m := []
			for way: float in [-1.0, 1.0]:
				var near := cast_down(on_join + mouth.basis.z * way * 0.02)
				var far := cast_down(on_join + mouth.basis.z * way * 0.04)
				var holder: Node = road if way > 0.0 else junction
				if near.is_empty() or far.is_empty() or near.collider.get_parent() != holder:
					return INF
				sides_m.append(2.0 * near.position.y - far.position.y)
			worst_m = maxf(worst_m, absf(sides_m[0] - sides_m[1]))
			for hair in range(-3, 4):
				if cast_down(on_join + mouth.basis.z * hair * 0.00005).is_empty():
					return INF
	return worst_m


func holder_at(point: Vector3) -> Node:
	var hit := cast_down(point)
	return hit.collider.get_parent() if hit else null
