# run-with: rendered-editor
# timeout-s: 600
@tool
extends "res://tests/road/editor_case.gd"


func test_a_wheel_is_picked_by_its_tyre_and_sized_by_its_handles() -> void:
	await open_level()
	var hub := Vector3(1, 0.33, 0)
	# A mesh's turn does not turn the wheel, so it must not turn the handles.
	var wheel := add(RaycastVehicleWheel.new(), {"position": hub, "rotation": Vector3(0, 1, 0)})
	await look_at_place(hub, 2.0)
	await select(null)
	await click(hub + Vector3(0, wheel.radius, 0))
	assert_equal(selected(), [wheel], "the selection after a click on its tread")
	await one_step(drag.bind(hub + Vector3(0, 0, -wheel.radius), hub + Vector3(0, 0, -0.5)))
	assert_near(wheel.radius, 0.5, 0.01, "the radius")
	await one_step(drag.bind(hub + Vector3(wheel.width / 2, 0, 0), hub + Vector3(0.2, 0, 0)))
	assert_near(wheel.width, 0.4, 0.01, "the width")


## The editor keeps the last hovered gizmo, and calls its node as it quits.
func test_a_gizmo_that_is_kept_never_points_at_a_freed_node() -> void:
	await open_level()
	for type in [RaycastVehicleWheel, RoadGenerator, RoadGeneratorWayPoint, RoadGeneratorJunction]:
		var node := add(type.new())
		await frames(2)
		var gizmos := node.get_gizmos()
		assert_equal(gizmos.size(), 1, "the number of gizmos of " + node.name)
		level.remove_child(node)
		assert_true(gizmos[0].get_node_3d() != node, "the gizmo has left " + node.name)
		node.free()
