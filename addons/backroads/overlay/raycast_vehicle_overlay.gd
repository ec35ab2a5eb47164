@icon("../icons/raycast_vehicle_overlay.svg")
class_name RaycastVehicleOverlay
extends Control
## Shows what a [RaycastVehicle] is doing: speed, revs, gear, controls, assists and every wheel.
##
## Add it as a child of the vehicle, or put it anywhere and assign [member vehicle]. It takes the
## size that it needs, lets the mouse through, and costs nothing while hidden. Use
## [member Control.scale] to resize it.

const Ink := preload("ink.gd")
const WheelCard := preload("wheel_card.gd")

const MARGIN_PX: float = 10.0
const HEADER_HEIGHT_PX: float = 158.0
const ROW_PX: float = 15.0
## An assist stays lit for this long, so that the eye catches one that acts for a tick.
const ASSIST_GLOW_S: float = 0.25
## More rows of wheels than this go on in another pair of columns.
const MOST_ROWS: int = 5
const ASSIST_NAMES: Dictionary[int, String] = {
	RaycastVehicle.ASSIST_ABS: "ABS",
	RaycastVehicle.ASSIST_TRACTION_CONTROL: "Traction",
	RaycastVehicle.ASSIST_STABILITY_CONTROL: "Stability",
	RaycastVehicle.ASSIST_SPEED_SENSITIVE_STEERING: "Less lock",
	RaycastVehicle.ASSIST_COUNTERSTEER: "Counter",
	RaycastVehicle.ASSIST_AUTO_HOLD: "Hold",
	RaycastVehicle.ASSIST_SPEED_LIMITER: "Limiter",
	RaycastVehicle.ASSIST_AIR_CONTROL: "Air",
	RaycastVehicle.ASSIST_SELF_RIGHTING: "Righting",
}

## The vehicle to show. While it is empty or freed, the overlay shows its nearest ancestor that is
## a vehicle, or nothing.
@export var vehicle: RaycastVehicle
## The panel behind the figures.
@export var background_color: Color = Color(0.04, 0.05, 0.07, 0.78)

var _glow_s: Dictionary[int, float] = {}
var _wheel_rects: Dictionary[RaycastVehicleWheel, Rect2] = {}
var _panel_size: Vector2 = Vector2.ZERO


func _init() -> void:
	mouse_filter = Control.MOUSE_FILTER_IGNORE
	physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF


# A script that extends this one can have its own `_process` and `_draw`.
func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE, NOTIFICATION_VISIBILITY_CHANGED:
			set_process_internal(is_visible_in_tree())
			set_physics_process_internal(is_visible_in_tree())
			_glow_s.clear()
		NOTIFICATION_INTERNAL_PHYSICS_PROCESS:
			_watch_assists(get_physics_process_delta_time())
		NOTIFICATION_INTERNAL_PROCESS:
			queue_redraw()
		NOTIFICATION_DRAW:
			_draw_panel()


func _get_minimum_size() -> Vector2:
	return _panel_size


## The names of the assists that are lit.
func get_active_assists() -> PackedStringArray:
	var names: PackedStringArray = PackedStringArray()
	for assist: int in ASSIST_NAMES:
		if _glow_s.get(assist, 0.0) > 0.0:
			names.append(ASSIST_NAMES[assist])
	return names


## Where a wheel was last drawn, in this control's space. It is empty for a wheel that was not.
func get_wheel_rect(wheel: RaycastVehicleWheel) -> Rect2:
	return _wheel_rects.get(wheel, Rect2())


## A wheel's place in its friction circle: its force as a share of the most that the tyre can give
## with this load on this ground. +X pushes the vehicle right, and -Y forwards.
static func get_friction_use(wheel: RaycastVehicleWheel) -> Vector2:
	if not is_instance_valid(wheel):
		push_error("RaycastVehicleOverlay: `wheel` is null")
		return Vector2.ZERO
	return WheelCard.friction_use(wheel)


func _find_vehicle() -> RaycastVehicle:
	if is_instance_valid(vehicle):
		return vehicle if vehicle.is_inside_tree() else null
	var ancestor: Node = get_parent()
	while ancestor != null and ancestor is not RaycastVehicle:
		ancestor = ancestor.get_parent()
	return ancestor


func _watch_assists(delta_s: float) -> void:
	var shown: RaycastVehicle = _find_vehicle()
	for assist: int in ASSIST_NAMES:
		var is_active: bool = shown != null and shown.is_assist_active(assist)
		_glow_s[assist] = ASSIST_GLOW_S if is_active else _glow_s.get(assist, 0.0) - delta_s


func _draw_panel() -> void:
	var shown: RaycastVehicle = _find_vehicle()
	_wheel_rects.clear()
	var needed: Vector2 = Vector2.ZERO if shown == null else _place_wheels(shown.get_wheels())
	if needed != _panel_size:
		_panel_size = needed
		update_minimum_size()
	if shown == null:
		return
	draw_rect(Rect2(Vector2.ZERO, _panel_size), background_color)
	_draw_speed(shown)
	_draw_controls(shown)
	_draw_assists()
	for wheel: RaycastVehicleWheel in _wheel_rects:
		WheelCard.draw(self, wheel, _wheel_rects[wheel].position)


## Lays the wheels out as seen from above, nose up, and returns the size of the panel.
func _place_wheels(wheels: Array[RaycastVehicleWheel]) -> Vector2:
	wheels.sort_custom(
		func(first: Node3D, second: Node3D) -> bool: return first.position.z < second.position.z
	)
	var bounds: Rect2 = Rect2(0.0, 0.0, MARGIN_PX + 2.0 * WheelCard.SIZE.x, HEADER_HEIGHT_PX)
	var rows_used: Array[int] = [0, 0]
	for wheel: RaycastVehicleWheel in wheels:
		var side: int = int(wheel.position.x > 0.0)
		var row: int = rows_used[side]
		rows_used[side] += 1
		var cell: Vector2 = Vector2(side + 2.0 * floorf(float(row) / MOST_ROWS), row % MOST_ROWS)
		var corner: Vector2 = Vector2(MARGIN_PX, HEADER_HEIGHT_PX) + cell * WheelCard.SIZE
		_wheel_rects[wheel] = Rect2(corner, WheelCard.SIZE)
		bounds = bounds.merge(_wheel_rects[wheel])
	return bounds.end + Vector2(MARGIN_PX, MARGIN_PX / 2.0)


func _draw_speed(shown: RaycastVehicle) -> void:
	var width_px: float = 2.0 * WheelCard.SIZE.x
	var gear: String = "R" if shown.gear < 0 else "N" if shown.gear == 0 else str(shown.gear)
	var line: Rect2 = Rect2(MARGIN_PX, 8.0, width_px, 26.0)
	Ink.text(self, line, "%d km/h" % roundi(absf(shown.speed_kmh)), Ink.BRIGHT, 22)
	var revs: String = "%d rpm" % snappedi(shown.engine_rpm, 10)
	Ink.text(self, line.grow_side(SIDE_RIGHT, -36.0), revs, Ink.DIM, 14, HORIZONTAL_ALIGNMENT_RIGHT)
	var gear_color: Color = Ink.DIM if shown.shifting else Ink.AMBER
	Ink.text(self, line, gear, gear_color, 22, HORIZONTAL_ALIGNMENT_RIGHT)
	var share: float = shown.engine_rpm / maxf(shown.redline_rpm, 1.0)
	var color: Color = Ink.RED if share > 0.95 else Ink.AMBER
	Ink.bar(self, Rect2(MARGIN_PX, 38.0, width_px, 6.0), 0.0, share, color)


## A bar is what reaches the vehicle after the assists, and its mark is what the driver asks for.
func _draw_controls(shown: RaycastVehicle) -> void:
	var pedals: Vector2 = Vector2(shown.throttle, shown.brake)
	var swaps: bool = shown.assists == null or shown.assists.brake_to_reverse_enabled
	if shown.gear < 0 and swaps and (shown.drivetrain == null or shown.drivetrain.automatic):
		pedals = Vector2(shown.brake, shown.throttle)
	var lock_share: float = shown.steer_angle / maxf(shown.max_steer_angle, 0.001)
	_draw_control(0, "Throttle", 0.0, shown.applied_throttle, pedals.x, Ink.GREEN)
	_draw_control(1, "Brake", 0.0, shown.applied_brake, pedals.y, Ink.RED)
	_draw_control(2, "Handbrake", 0.0, shown.handbrake, shown.handbrake, Ink.AMBER)
	_draw_control(3, "Steering", 0.5, 0.5 - lock_share / 2.0, 0.5 - shown.steering / 2.0, Ink.BLUE)


func _draw_control(
	row: int, title: String, from: float, applied: float, asked: float, color: Color
) -> void:
	var line: Rect2 = Rect2(MARGIN_PX, 51.0 + row * ROW_PX, 2.0 * WheelCard.SIZE.x, ROW_PX)
	Ink.text(self, line, title, Ink.DIM)
	var trough: Rect2 = line.grow_individual(-68.0, -4.0, 0.0, -4.0)
	Ink.bar(self, trough, from, applied, color)
	Ink.mark(self, trough, asked)


func _draw_assists() -> void:
	var pitch: Vector2 = Vector2(2.0 * WheelCard.SIZE.x / 5.0, 18.0)
	for assist: int in ASSIST_NAMES:
		var cell: Vector2 = Vector2(assist % 5, floorf(assist / 5.0))
		var lamp: Rect2 = Rect2(Vector2(MARGIN_PX, 117.0) + cell * pitch, pitch).grow(-1.0)
		var is_lit: bool = _glow_s.get(assist, 0.0) > 0.0
		draw_rect(lamp, Ink.AMBER if is_lit else Ink.TROUGH)
		var color: Color = Color.BLACK if is_lit else Ink.DIM
		Ink.text(self, lamp, ASSIST_NAMES[assist], color, 11, HORIZONTAL_ALIGNMENT_CENTER)
