# run-with: godot-physics, jolt
extends "road_case.gd"


func test_a_hairpins_lanes_are_whole_and_clear_whatever_lies_beside_them() -> void:
	for radius_m: float in [4.5, 6.0, 9.0]:
		for shoulder_m: float in [1.0, 4.0, 8.0]:
			var road := _add_hairpin(radius_m, shoulder_m)
			await simulate_ticks(2)
			var faults := 0
			for step in range(1, 200):
				var pose := road.get_global_pose_at(road.get_path_length() * (step + 0.37) / 201.0)
				for left_m: float in [-3.9, -3.0, -1.5, 1.5, 3.0, 3.9]:
					var hit := _cast(pose * Vector3(left_m, 2, 0), pose * Vector3(left_m, -1, 0))
					var is_lane: bool = (
						hit and hit.collider.get_meta("backroads_surface") == &"tarmac"
					)
					faults += int(not is_lane or absf(hit.position.y) > 0.001)
				for left_m: float in [-3.9, 3.9]:
					var hit := _cast(pose * Vector3(0, 0.6, 0), pose * Vector3(left_m, 0.6, 0))
					faults += int(not hit.is_empty())
			assert_equal(faults, 0, "faults at a radius of %s m with %s m" % [radius_m, shoulder_m])
			road.free()


func _add_hairpin(radius_m: float, shoulder_m: float) -> RoadGenerator:
	var road := new_road({auto_collect = true, use_curve = true, segments = 16})
	road.shoulder_width = shoulder_m
	road.shoulder_surface = &"gravel"
	road.use_kerbs = true
	road.use_guard_rails = true
	add_way_point(road, Vector3(0, 0, -30))
	add_way_point(road, Vector3.ZERO)
	add_way_point(road, Vector3(radius_m, 0, radius_m), 90.0)
	add_way_point(road, Vector3(2.0 * radius_m, 0, 0), 180.0)
	add_way_point(road, Vector3(2.0 * radius_m, 0, -30), 180.0)
	add_child(road)
	return road


func _cast(from: Vector3, to: Vector3) -> Dictionary:
	var space := get_viewport().world_3d.direct_space_state
	return space.intersect_ray(PhysicsRayQueryParameters3D.create(from, to))
