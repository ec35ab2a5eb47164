@tool
extends Node
## A user's script that defines every usual callback, and counts the calls.

var calls := {}
## Turns the script's own processing off, as a script that has nothing more to do does.
var rests := false


func _enter_tree() -> void:
	_count("_enter_tree")


func _ready() -> void:
	_count("_ready")
	if rests:
		set_process(false)
		set_physics_process(false)


func _process(_delta: float) -> void:
	_count("_process")


func _physics_process(_delta: float) -> void:
	_count("_physics_process")


func _input(_event: InputEvent) -> void:
	_count("_input")


func _exit_tree() -> void:
	_count("_exit_tree")


func _notification(_what: int) -> void:
	_count("_notification")


func _get_configuration_warnings() -> PackedStringArray:
	return ["A warning of the script's own."]


func _count(callback: String) -> void:
	calls[callback] = calls.get(callback, 0) + 1
