# run-with: editor
@tool
extends TestCase
## Nothing drives in the editor, and each node says what it lacks.


func test_a_driver_warns_and_touches_nothing() -> void:
	var driver := RaycastVehicleDriver.new()
	assert_equal(driver.get_setup_warnings().size(), 2)
	var car := RaycastVehicle.new()
	car.add_child(driver)
	add_child(car)
	driver.road = RoadGenerator.new()
	add_child(driver.road)
	assert_true(driver.get_setup_warnings().is_empty())
	await simulate_ticks(3)
	assert_equal(car.throttle + car.brake + car.handbrake, 0.0)
	driver.lane = 5
	assert_contains(driver.get_setup_warnings()[0], "`lane` is 5")


func test_traffic_warns_and_makes_no_vehicles() -> void:
	var traffic := RaycastVehicleTraffic.new()
	add_child(traffic)
	assert_equal(traffic.get_setup_warnings().size(), 2)
	traffic.road = RoadGenerator.new()
	add_child(traffic.road)
	traffic.vehicle_scenes = [load("res://addons/backroads/presets/hatchback.tscn")]
	assert_true(traffic.get_setup_warnings().is_empty())
	await simulate_ticks(3)
	assert_equal(traffic.get_child_count(true), 0)


func test_a_saved_scene_keeps_their_links_and_settings() -> void:
	var root := Node3D.new()
	root.name = "Level"
	var nodes := [RoadGenerator.new(), RaycastVehicleDriver.new(), RaycastVehicleTraffic.new()]
	for node: Node in nodes:
		root.add_child(node, true)
		node.owner = root
	nodes[1].road = nodes[0]
	nodes[1].lane = 1
	nodes[1].reverse = true
	nodes[2].road = nodes[0]
	nodes[2].count = 3
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	root = scene.instantiate()
	nodes = root.get_children()
	assert_equal([nodes[1].road, nodes[1].lane, nodes[1].reverse], [nodes[0], 1, true])
	assert_equal([nodes[2].road, nodes[2].count], [nodes[0], 3])
	root.free()
