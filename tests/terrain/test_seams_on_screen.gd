# run-with: compatibility, forward-plus
# timeout-s: 900
extends "screen_case.gd"
## Black ground over a magenta background, with the whole view below the horizon.

const VIEWPOINT_COUNT := 50
## In software, Forward+ is too slow for them all.
const SHORT_FORWARD_PLUS_COUNT := 3


func test_no_magenta_shows_from_50_viewpoints_at_rest_or_while_morphing() -> void:
	assert_equal(await _count_views_with_magenta(0.6, _affordable(VIEWPOINT_COUNT)), 0)


func test_with_skirts_and_morphing_off_the_same_check_finds_cracks() -> void:
	terrain.debug_hide_skirts = true
	assert_greater(await _count_views_with_magenta(0.0, _affordable(8)), 0)


func _affordable(viewpoint_count: int) -> int:
	var is_slow := RenderingServer.get_current_rendering_method() == "forward_plus"
	return SHORT_FORWARD_PLUS_COUNT if is_slow and not is_long_run() else viewpoint_count


func _count_views_with_magenta(morph_time_s: float, viewpoint_count: int) -> int:
	var black := StandardMaterial3D.new()
	black.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	black.albedo_color = Color.BLACK
	terrain.material = black
	terrain.settings.land = QuadTreeTerrainSettings.LAND_MOUNTAINS
	camera.far = 40_000.0
	var random := RandomNumberGenerator.new()
	random.seed = 5
	# Viewpoints near each other share their coarse chunks, which keeps the short form short.
	var spread_m := 1e5 if is_long_run() else 2500.0
	var count := 0
	for viewpoint in viewpoint_count:
		var x_m := FAR_M - 1e5 + random.randf_range(-spread_m, spread_m)
		var z_m := random.randf_range(-spread_m, spread_m)
		var above_m := random.randf_range(20.0, 500.0)
		var yaw_deg := random.randf() * 360.0
		terrain.morph_time = 0.0
		stand(x_m, z_m, above_m, -31.0, yaw_deg)
		await settle(terrain)
		var has_magenta := await _shows_magenta()
		terrain.morph_time = morph_time_s
		stand(x_m + 120.0, z_m, above_m, -31.0, yaw_deg)
		await simulate_ticks(18)
		count += int(await _shows_magenta() or has_magenta)
	return count


func _shows_magenta() -> bool:
	var bytes := (await picture()).get_data()
	return bytes.count(0) < bytes.size()
