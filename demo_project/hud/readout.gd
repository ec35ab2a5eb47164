extends Control
## The words over the drive: the streak, the distance, news of both, and the controls.

signal menu_requested

const Drive := preload("../drive/drive.gd")
const Streak := preload("../drive/streak.gd")

const NEWS_S: float = 2.2
## The controls fade once the player has driven for this long.
const HELP_S: float = 12.0
const KEY_HELP: String = "WASD drive  ·  Space handbrake  ·  R road  ·  C view  ·  F autopilot"
const PAD_HELP: String = "Triggers drive  ·  A handbrake  ·  Y road  ·  B view  ·  X autopilot"

@export var drive: Drive
@export var streak: Streak

var _news_left_s: float = 0.0
var _help_left_s: float = HELP_S

@onready var _points: Label = %Points
@onready var _multiplier: Label = %Multiplier
@onready var _best: Label = %Best
@onready var _distance: Label = %Distance
@onready var _news: Label = %News
@onready var _autopilot: Label = %Autopilot
@onready var _help: Label = %Help
@onready var _menu_button: Button = %MenuButton


func _ready() -> void:
	streak.passed_close.connect(_announce.bind("Close pass"))
	streak.ended.connect(_on_streak_ended)
	_menu_button.pressed.connect(menu_requested.emit)
	_help.text = KEY_HELP


func _input(event: InputEvent) -> void:
	if event.is_pressed() and event is not InputEventMouse:
		_help.text = KEY_HELP if event is InputEventKey else PAD_HELP
		_menu_button.text = "Esc  Menu" if event is InputEventKey else "Start  Menu"


func _process(delta_s: float) -> void:
	var is_on_autopilot: bool = drive.player.is_on_autopilot
	var out_km: int = floori(absf(drive.endless.get_distance()) / 1000.0)
	_points.text = _grouped(floori(streak.points))
	_multiplier.text = "×%d" % streak.multiplier if streak.multiplier > 1 else ""
	_best.text = "Clean streak  ·  best %s" % _grouped(streak.best_points)
	_distance.text = "%.1f km driven  ·  %s km out" % [streak.driven_m / 1000.0, _grouped(out_km)]
	_autopilot.visible = is_on_autopilot
	_news_left_s -= delta_s
	_news.modulate.a = clampf(2.0 * _news_left_s, 0.0, 1.0)
	_help_left_s = HELP_S if is_on_autopilot else _help_left_s - delta_s
	_help.modulate.a = clampf(_help_left_s, 0.0, 1.0)


func _on_streak_ended(reason: String, points: int) -> void:
	var verdict: String = "a new best of" if points >= streak.best_points else "streak over at"
	_announce("%s: %s %s" % [reason, verdict, _grouped(points)])


func _announce(text: String) -> void:
	_news.text = text
	_news_left_s = NEWS_S


## With commas between the thousands.
static func _grouped(number: int) -> String:
	@warning_ignore("integer_division")
	return str(number) if number < 1000 else "%s,%03d" % [_grouped(number / 1000), number % 1000]
