# timeout-s: 600
extends "drive_case.gd"

const SceneMenu := preload("res://hud/scene_menu.gd")


func test_keys_pause_the_drive_and_change_every_car_on_the_move() -> void:
	await start(0)
	var presets := Array(DirAccess.get_files_at("res://addons/backroads/presets"))
	presets.erase("daylight.tscn")
	var driven := []
	for preset in presets:
		await tap_key(KEY_ESCAPE)
		var place := car.global_position
		var speed_m_s := car.speed
		await _move_to("Car", tap_key.bind(KEY_DOWN))
		await tap_key(KEY_RIGHT)
		assert_near(car.global_position, place, 0.3, "the new car's place in the paused game")
		await tap_key(KEY_ESCAPE)
		assert_near(car.speed, speed_m_s, 1.0, "its speed")
		await simulate_seconds(2.0)
		driven.append(car.scene_file_path.get_file())
		assert_on_the_road(driven[-1])
		assert_greater(car.speed, 5.0, driven[-1] + "'s speed")
		assert_equal(demo.get_node("Hud/Dashboard").vehicle, car)
		assert_true(get_viewport().get_camera_3d().is_position_in_frustum(car.global_position))
	driven.sort()
	assert_equal(driven, presets)


func test_a_gamepad_changes_every_engine_and_the_other_settings() -> void:
	await start(0)
	var engines := Array(DirAccess.get_files_at("res://addons/backroads/engines"))
	engines = engines.filter(func(file: String) -> bool: return file.ends_with(".mr"))
	var heard := []
	for engine in engines:
		await _pad_step("Engine", JOY_BUTTON_DPAD_RIGHT)
		await simulate_seconds(2.0)
		heard.append(car.engine.definition.resource_path.get_file())
		assert_true(car.engine.is_running(), heard[-1] + " runs")
		assert_greater(car.speed, 10.0, "the speed with " + heard[-1])
	heard.sort()
	assert_equal(heard, engines)

	var sun: DirectionalLight3D = demo.get_node("Atmosphere/Sun")
	var sun_height := sun.basis.z.y
	var beam: SpotLight3D = car.find_children("*", "SpotLight3D", true, false)[0]
	assert_false(beam.visible, "headlights by day")
	await _pad_step("Time", JOY_BUTTON_A)
	assert_less(sun.basis.z.y, sun_height, "the sun at dusk")
	assert_true(beam.visible, "headlights at dusk")
	await _pad_step("View", JOY_BUTTON_DPAD_LEFT)
	assert_equal(get_viewport().get_camera_3d().get_parent(), car, "the camera's mount")
	await _pad_step("Traffic", JOY_BUTTON_DPAD_RIGHT)
	await simulate_seconds(2.0)
	assert_greater(traffic.get_vehicles().size(), 0, "the cars in light traffic")
	await _pad_step("Driver", JOY_BUTTON_A)
	assert_equal(car.throttle, 0.0, "the throttle with the autopilot off")


func test_the_mouse_jumps_to_4900_km_and_back() -> void:
	await start(14)
	var home := origin.to_true(car.global_position)
	await _click_row("Jump to 4,900 km")
	assert_true(demo.get_node("Curtain").visible, "the curtain hides the jump")
	await demo.arrived
	var away := origin.to_true(car.global_position)
	assert_near(Vector2(away[0], away[2]).length(), 4.9e6, 1e4, "how far out the car is")
	await simulate_seconds(10.0)
	assert_on_the_road("far out")
	assert_less(car.global_position.length(), 2000.0, "its distance from the scene's zero")
	assert_greater(car.speed, 10.0, "its speed")
	assert_contains(demo.get_node("Hud/Readout/Card/Score/Distance").text, "4,900 km out")
	var near := traffic.get_vehicles().filter(
		func(other: Node3D) -> bool: return other.global_position.length() < 3000.0
	)
	assert_greater(near.size(), 5, "the traffic there")

	await _click_row("Jump back to the start")
	await demo.arrived
	var back := origin.to_true(car.global_position)
	assert_near(Vector2(back[0], back[2]), Vector2(home[0], home[2]), 0.5, "where it is again")

	car.teleport(car.global_transform.translated_local(Vector3(30.0, 20.0, 0.0)))
	await _click_row("Back to the road")
	assert_on_the_road("put back")
	await _click_row("Car")
	assert_equal(car.scene_file_path.get_file(), "hatchback.tscn")
	await click(_row("Resume").get_global_rect().get_center())
	assert_false(get_tree().paused, "the pause")


func test_the_menu_opens_every_other_scene_and_each_leads_back() -> void:
	var main: String = ProjectSettings.get_setting("application/run/main_scene")
	get_tree().node_added.connect(_lighten)
	get_tree().change_scene_to_file(main)
	await simulate_ticks(3)
	for title: String in SceneMenu.SCENES.keys().slice(1):
		demo = get_tree().current_scene
		if demo.is_loading:
			await demo.arrived
		await tap_button(JOY_BUTTON_START)
		await _move_to(title, tap_button.bind(JOY_BUTTON_DPAD_UP))
		await tap_button(JOY_BUTTON_A)
		await simulate_seconds(0.3)
		assert_equal(get_tree().current_scene.scene_file_path, SceneMenu.SCENES[title])
		assert_false(get_tree().paused, "the pause")
		await tap_button(JOY_BUTTON_START)
		assert_equal(get_tree().current_scene.scene_file_path, main)
	get_tree().unload_current_scene()


func test_the_function_keys_lead_through_the_scenes_and_back_even_while_loading() -> void:
	get_tree().node_added.connect(_lighten)
	get_tree().change_scene_to_file(ProjectSettings.get_setting("application/run/main_scene"))
	for step in [
		[KEY_F2, "proving_ground"],
		[KEY_F3, "engine_bench"],
		[KEY_F5, "stunt_park"],
		[KEY_F1, "main"]
	]:
		await simulate_ticks(3)
		await tap_key(step[0])
		assert_equal(get_tree().current_scene.scene_file_path.get_file(), step[1] + ".tscn")
		assert_true(step[1] == "main" or not get_viewport().disable_3d, "3D is drawn")
	get_tree().unload_current_scene()


## Spares the drive its traffic and its far ground.
func _lighten(node: Node) -> void:
	if "traffic_count" in node:
		node.traffic_count = 0
		node.get_node("Views/Chase").far = 400.0


func _move_to(title: String, tap: Callable) -> void:
	for row in 20:
		if get_viewport().gui_get_focus_owner().text == title:
			return
		await tap.call()
	assert_true(false, "the row " + title + " can be reached")


func _pad_step(title: String, button: JoyButton) -> void:
	await tap_button(JOY_BUTTON_START)
	await _move_to(title, tap_button.bind(JOY_BUTTON_DPAD_DOWN))
	await tap_button(button)
	await tap_button(JOY_BUTTON_B)


func _click_row(title: String) -> void:
	await click(demo.get_node("Hud/Readout/MenuButton").get_global_rect().get_center())
	assert_true(get_tree().paused, "the menu pauses the game")
	await click(_row(title).get_global_rect().end - Vector2(15.0, 15.0))


func _row(title: String) -> Button:
	var rows := demo.get_node("Menu").find_children("*", "Button", true, false)
	return rows.filter(func(row: Button) -> bool: return row.text == title)[0]
