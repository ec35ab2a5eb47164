extends RefCounted
## One wheel of the overlay: its friction circle, load, travel and slip.

const Ink := preload("ink.gd")

const SIZE: Vector2 = Vector2(156.0, 78.0)
const CIRCLE_CENTRE: Vector2 = Vector2(30.0, 33.0)
const CIRCLE_RADIUS_PX: float = 27.0


static func draw(canvas: Control, wheel: RaycastVehicleWheel, corner: Vector2) -> void:
	_draw_circle(canvas, wheel, corner + CIRCLE_CENTRE)
	var ground: String = "in the air" if wheel.in_air else String(wheel.surface_name)
	var caption: Rect2 = Rect2(corner + Vector2(0.0, 62.0), Vector2(60.0, 13.0))
	Ink.text(canvas, caption, ground, Ink.DIM, 10, HORIZONTAL_ALIGNMENT_CENTER)

	var line: Rect2 = Rect2(corner + Vector2(64.0, 2.0), Vector2(86.0, 14.0))
	var load_share: float = 0.5 * wheel.load / maxf(wheel.rest_load, 1.0)
	_draw_figure(canvas, line, "Load", "%.1f kN" % (wheel.load / 1000.0))
	Ink.bar(canvas, _trough_under(line), 0.0, load_share, Ink.GREEN)
	Ink.mark(canvas, _trough_under(line), 0.5)

	line.position.y += 22.0
	var springs: RaycastVehicleSuspension = wheel.suspension
	if springs == null:
		springs = RaycastVehicleSuspension.new()
	var range_m: float = springs.bump_travel if wheel.compression > 0.0 else springs.droop_travel
	var travel_share: float = wheel.compression / maxf(range_m, 0.001)
	_draw_figure(canvas, line, "Travel", "%+d mm" % roundi(1000.0 * wheel.compression))
	var travel_color: Color = Ink.RED if travel_share >= 1.0 else Ink.BLUE
	Ink.bar(canvas, _trough_under(line), 0.5, 0.5 + travel_share / 2.0, travel_color)

	line.position.y += 22.0
	var slip_share: float = wheel.longitudinal_slip * signf(wheel.slip_velocity)
	_draw_figure(canvas, line, "Slip", "%+d%%" % roundi(100.0 * slip_share))
	line.position.y += 14.0
	# In reverse the angle is near a half turn, though the tyre rolls true.
	_draw_figure(canvas, line, "Angle", "%+.1f°" % rad_to_deg(asin(sin(wheel.slip_angle))))


static func friction_use(wheel: RaycastVehicleWheel) -> Vector2:
	var limit_n: Vector2 = Vector2(wheel.lateral_force_limit, wheel.longitudinal_force_limit)
	return -Vector2(wheel.lateral_force, wheel.longitudinal_force) / limit_n.maxf(0.001)


static func _draw_circle(canvas: Control, wheel: RaycastVehicleWheel, centre: Vector2) -> void:
	var color: Color = Ink.GREEN.lerp(
		Ink.AMBER, clampf(2.0 * wheel.peak_slip_share - 1.0, 0.0, 1.0)
	)
	if wheel.peak_slip_share > 1.0:
		color = Ink.RED
	canvas.draw_circle(centre, CIRCLE_RADIUS_PX, Ink.TROUGH)
	for axis: Vector2 in [Vector2(CIRCLE_RADIUS_PX, 0.0), Vector2(0.0, CIRCLE_RADIUS_PX)]:
		canvas.draw_line(centre - axis, centre + axis, Ink.TROUGH)
	if wheel.in_air:
		return
	canvas.draw_circle(centre, CIRCLE_RADIUS_PX, Ink.DIM, false, 1.0, true)
	var tip: Vector2 = centre + CIRCLE_RADIUS_PX * friction_use(wheel).limit_length(1.0)
	canvas.draw_line(centre, tip, color, 1.5, true)
	canvas.draw_circle(tip, 3.5, color, true, -1.0, true)


static func _draw_figure(canvas: Control, line: Rect2, title: String, figure: String) -> void:
	Ink.text(canvas, line, title, Ink.DIM)
	Ink.text(canvas, line, figure, Ink.BRIGHT, 11, HORIZONTAL_ALIGNMENT_RIGHT)


static func _trough_under(line: Rect2) -> Rect2:
	return Rect2(line.position.x, line.end.y + 1.0, line.size.x, 4.0)
