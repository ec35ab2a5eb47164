extends TestCase
## A level that is built in the frame in which the old one is queued for deletion ignores that one.

const ROAD := preload("res://addons/backroads/presets/roads/country_road.tscn")
const CAR := preload("res://addons/backroads/presets/hatchback.tscn")


func test_the_new_level_gets_its_own_junction() -> void:
	for makes_node in [false, true]:
		var level: Node3D
		for run in 3:
			if level:
				level.queue_free()
			level = Node3D.new()
			add_child(level)
			var major := _add(ROAD.instantiate(), level, {length = 200.0})
			_add(ROAD.instantiate(), level, {position = Vector3.BACK * 100, rotation = Vector3.UP})
			if makes_node:
				_add(RoadGeneratorJunction.new(), level, {position = Vector3.BACK * 100})
			else:
				assert_equal(major.create_junctions().size(), 1, "the new junctions")
			await simulate_ticks(5)
			assert_equal(major.get_next_junction(0).junction.get_arm_count(), 3, "its arms")
		level.free()


func test_the_old_terrain_rescues_nothing_when_the_new_level_brings_another_origin() -> void:
	var old := _add(Node3D.new(), self)
	var origin := _add(FloatingOrigin.new(), old, {enabled = false})
	var terrain := _add(QuadTreeTerrain.new(), old)
	var ground_m: float = terrain.get_height(3000, 0)
	origin.shift_to(3000, ground_m + 500.0, 0)
	_add(CAR.instantiate(), old, {position = Vector3.DOWN * 499.5})
	await simulate_ticks(10)
	var rescued := []
	terrain.body_rescued.connect(rescued.append)
	old.queue_free()
	_add(FloatingOrigin.new(), self, {enabled = false})
	await simulate_ticks(3)
	assert_equal(rescued.size(), 0, "the number of rescues")


func _add(node: Node, parent: Node, properties := {}) -> Node:
	for property in properties:
		node.set(property, properties[property])
	parent.add_child(node)
	return node
