extends Node
## Hears and drives the README's scene in an exported game, and prints what it found.

const Microphone := preload("../engine/microphone.gd")
const Readme := preload("readme.gd")


func _ready() -> void:
	var microphone := Microphone.new()
	add_child(microphone)
	var scene: Node = load("res://example.gd").new()
	add_child(scene)
	var car: RaycastVehicle = scene.find_children("*", "RaycastVehicle", true, false)[0]
	var engine: EngineSimPlayer = car.engine
	engine.definition = load("res://addons/backroads/engines/inline_six.mr")
	await _wait(4)

	# With the game held still the revs stay put, so the note can be checked against them.
	var sound := microphone.record_still(1.0)
	var firing_hz := engine.rpm / 120.0 * engine.definition.cylinder_count
	var start := car.global_position
	Readme.hold_w()
	await _wait(7)
	var found := {
		"is_release": not OS.is_debug_build(),
		"forward_m": (start - car.global_position).z,
		"engine_files": engine.definition.get_source_files(),
		"rms": Microphone.rms(sound),
		"firing_hz": firing_hz,
		"note_hz": Microphone.line_near_hz(sound, firing_hz),
	}
	print("found ", JSON.stringify(found))
	get_tree().quit()


func _wait(seconds: int) -> void:
	for tick in seconds * Engine.physics_ticks_per_second:
		await get_tree().physics_frame
