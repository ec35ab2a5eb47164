extends CanvasLayer
## Hides the world while it loads, behind the title and a bar.

const OPENING_S: float = 0.7

var is_closed: bool = true
var progress: float = 0.0

@onready var _cloth: Control = $Cloth
@onready var _bar: ProgressBar = %Bar


func _process(delta_s: float) -> void:
	_cloth.modulate.a = 1.0 if is_closed else maxf(_cloth.modulate.a - delta_s / OPENING_S, 0.0)
	_bar.value = progress
	visible = _cloth.modulate.a > 0.0
