extends SceneTree
## Runs an unzipped demo from outside it. Ends with 0 once the autopilot has driven some way.

const DISTANCE_M := 50.0
const LIMIT_TICKS := 60 * 20


func _initialize() -> void:
	change_scene_to_file(ProjectSettings.get_setting("application/run/main_scene"))
	await scene_changed
	await current_scene.arrived
	var driven_m := 0.0
	for tick in LIMIT_TICKS:
		await physics_frame
		var car: RigidBody3D = current_scene.player.car
		driven_m += car.linear_velocity.dot(-car.global_basis.z) / Engine.physics_ticks_per_second
		if driven_m > DISTANCE_M:
			break
	print("The car drove %.0f m" % driven_m)
	quit(0 if driven_m > DISTANCE_M else 1)
