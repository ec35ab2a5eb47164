@tool
extends "job.gd"
## Faults on purpose, which the supervisor must report.


func cases() -> Dictionary:
	var all := {
		panic = BackroadsTestHooks.panic,
		worker_panic = BackroadsTestHooks.panic_on_worker,
		crash = OS.crash.bind("a crash on purpose"),
		engine_error = _hand_godot_nan,
		refusal = func(): RaycastVehicleSurface.from_name("custard"),
		flood = _flood,
		slow_call = _spin,
		deadlock = OS.delay_msec.bind(1_000_000),
		greed = _hoard,
		leak = func(): Object.new(),
	}
	for fault: String in all:
		all[fault] = _commit.bind(fault, all[fault])
	return all


func _commit(fault: String, deed: Callable) -> void:
	act("commit " + fault)
	deed.call()
	await frames(2)
	OS.delay_msec(200)


func _hand_godot_nan() -> void:
	var instance := RenderingServer.instance_create()
	RenderingServer.instance_set_transform(instance, Transform3D(Basis(), Vector3.ONE * NAN))
	RenderingServer.free_rid(instance)


func _flood() -> void:
	for count in 100:
		RaycastVehicleSurface.from_name("custard")


func _spin() -> void:
	while true:
		pass


func _hoard() -> void:
	var hoard := PackedByteArray()
	hoard.resize(400 << 20)
	hoard.fill(1)
	OS.delay_msec(1_000_000)
