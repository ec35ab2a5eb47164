# run-with: godot-physics, jolt
extends "origin_case.gd"
## An animated node goes through shifts as its twin in another world does with none.

const FROM := Vector3(1990.25, 1, 7)
const TO := Vector3(1994, 9, 5.5)

var calls := []
var _stage := Node3D.new()
var _twin_stage := Node3D.new()


func _ready() -> void:
	var other_world := SubViewport.new()
	other_world.own_world_3d = true
	add_child(other_world)
	other_world.add_child(_twin_stage)
	add_child(_stage)
	_stage.add_to_group("backroads_origin_container")


func test_every_kind_of_position_track_is_carried_and_its_resource_is_not_changed() -> void:
	var poses := [Transform3D(Basis(), FROM), Transform3D(Basis(Vector3.UP, 1.0), TO)]
	var packed := animation_of("Lift", [FROM, TO], Animation.TYPE_POSITION_3D)
	packed.compress()
	var stepped := animation_of("Lift:position", [FROM, TO])
	stepped.track_set_key_time(0, 1, 0.2)
	stepped.value_track_set_update_mode(0, Animation.UPDATE_DISCRETE)
	var animations := [
		animation_of("Lift", [FROM, TO], Animation.TYPE_POSITION_3D),
		packed,
		stepped,
		animation_of("Lift:position", [FROM, TO]),
		animation_of("Lift:position:y", [1.0, 9.0]),
		animation_of("Lift:position:z", [7.0, 5.5], Animation.TYPE_BEZIER),
		animation_of("Lift:transform", poses),
		animation_of("Lift:transform:origin:z", [7.0, 5.5]),
		animation_of("Lift:global_position", [FROM, TO]),
		animation_of("Lift/Cab:position", [Vector3.ZERO, Vector3.ONE]),
		animation_of("Lift/Cab:global_position", [FROM, TO]),
	]
	for turn in [0.0, 0.7]:
		for animation: Animation in animations:
			var keys := var_to_str(animation.track_get_key_value(0, 1))
			var library := library_of({a = animation})
			_build(func(stage): add_player(stage, library), Marker3D, turn)
			var is_turned_axis: bool = turn and ":z" in str(animation.track_get_path(0))
			await _compare(str(animation.track_get_path(0)), 0.5 if is_turned_axis else 0.002)
			assert_equal(var_to_str(animation.track_get_key_value(0, 1)), keys, "the user's keys")
			assert_equal(library.get_animation("a"), animation, "the user's library")


func test_a_platform_that_is_synced_to_physics_is_carried_with_no_kick() -> void:
	var library := library_of({a = animation_of("Lift:position", [FROM, TO])})
	var fit := func(stage: Node) -> void:
		var player := add_player(stage, library)
		player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS
	_build(fit, AnimatableBody3D)
	await simulate_ticks(10)
	shift_to(ORIGINS[0])
	var lift: AnimatableBody3D = _stage.get_node("Lift")
	for tick in 5:
		await simulate_ticks(1)
		var speed := PhysicsServer3D.body_get_direct_state(lift.get_rid()).linear_velocity
		assert_less(speed.length(), 1.1 * FROM.distance_to(TO), "the platform's speed")
	assert_at(lift, _twin_stage.get_node("Lift").global_position)


func test_a_tree_is_carried_whatever_its_weights_add_up_to() -> void:
	for with_player in [false, true]:
		for mix: AnimationNode in [AnimationNodeBlend2.new(), AnimationNodeAdd2.new()]:
			var library := library_of(
				{
					a = animation_of("Lift", [FROM, TO], Animation.TYPE_POSITION_3D),
					b = animation_of("Lift", [Vector3.UP, Vector3.ONE], Animation.TYPE_POSITION_3D)
				}
			)
			_build(_add_tree.bind(library, mix, with_player))
			await _compare(mix.get_class())
			assert_equal(library.get_animation_list().size(), 2, "the user's animations")


func test_a_player_keeps_its_time_speed_queue_and_calls() -> void:
	for speed in [2.0, -2.0]:
		var players := []
		var fit := func(stage: Node) -> void:
			var own := animation_of("Lift:position", [FROM, TO])
			own.add_track(Animation.TYPE_METHOD)
			own.track_set_path(1, stage.get_path_to(self))
			for time_s in [0.1, 0.2, 0.5, 0.8]:
				own.track_insert_key(1, time_s, {method = "_note", args = [stage == _stage]})
			var down := animation_of("Lift:position", [TO, FROM])
			var player := add_player(stage, library_of({a = own, b = down}), "")
			player.play("a", -1, speed, speed < 0.0)
			player.queue("b")
			player.animation_started.connect(func(_name): _note(stage == _stage))
			players.append(player)
		calls.clear()
		_build(fit)
		for tick in 45:
			await simulate_ticks(1)
			# Godot does not tell whether an animation at its very start has had its first frame.
			if players[0].current_animation_position > 0.0:
				shift_to(Vector3(tick * 30 + 30, 0, 0))
			assert_at(_stage.get_node("Lift"), _twin_stage.get_node("Lift").position, str(tick))
		assert_equal(players[0].current_animation, &"b")
		assert_equal([calls.count(true), calls.count(false)], [5, 5], "the calls and starts")


func test_a_paused_or_unplayed_animation_is_right_when_it_plays() -> void:
	var library := library_of({a = animation_of("Lift:position", [FROM, TO])})
	library.add_animation("b", animation_of("Lift:position", [TO, FROM]))
	_build(func(stage): add_player(stage, library))
	await simulate_ticks(10)
	for playing in ["a", "b"]:
		propagate_call("pause")
		shift_to(ORIGINS[0] if playing == "a" else ORIGINS[2])
		await simulate_ticks(3)
		assert_false(_stage.get_node("Player").is_playing(), "it plays")
		propagate_call("play", [playing])
		await simulate_ticks(3)
		assert_at(_stage.get_node("Lift"), _twin_stage.get_node("Lift").position, playing)


func test_keys_that_a_handler_moves_are_not_moved_twice() -> void:
	for how: Handler in Handler.values():
		for asks_player in [false, true]:
			var held := animation_of("Lift:position", [FROM, TO])
			var twin := held.duplicate()
			_build(func(it): add_player(it, library_of({a = held if it == _stage else twin})))
			var cure := func(offset: Vector3) -> void:
				var it: Animation = held
				if asks_player:
					it = _stage.get_node("Player").get_animation("a")
				for key in 2:
					it.track_set_key_value(0, key, it.track_get_key_value(0, key) - offset)
			var handler := handle(how, cure)
			await _compare("%s %s" % [how, asks_player], 0.002, [ORIGINS[0], ORIGINS[2]])
			origin.shifted.disconnect(handler)


func test_a_script_may_still_edit_the_animation_and_library_that_it_holds() -> void:
	var held := animation_of("Lift:position", [FROM, TO])
	var library := library_of({a = held})
	_build(func(stage): add_player(stage, library))
	var player: AnimationPlayer = _stage.get_node("Player")
	await simulate_ticks(2)
	shift_to(ORIGINS[0])
	held.loop_mode = Animation.LOOP_LINEAR
	await simulate_ticks(70)
	assert_true(player.is_playing(), "it loops")
	assert_at(_stage.get_node("Lift"), _twin_stage.get_node("Lift").position)
	library.add_animation("b", animation_of("Lift:position", [Vector3.ONE, Vector3.ONE]))
	player.play("b")
	await simulate_ticks(2)
	assert_equal(_stage.get_node("Lift").position, Vector3.ONE)


func test_a_lift_that_was_out_of_the_tree_comes_back_on_its_animation() -> void:
	var library := library_of({a = animation_of("Lift:position", [FROM, TO])})
	_build(func(stage): add_player(stage, library))
	await simulate_ticks(2)
	var lift := _stage.get_node("Lift")
	_stage.remove_child(lift)
	shift_to(ORIGINS[0])
	expect_logged("couldn't resolve track")
	await simulate_ticks(3)
	_stage.add_child(lift)
	await simulate_ticks(3)
	assert_at(lift, _twin_stage.get_node("Lift").position)


func _note(is_shifted: bool) -> void:
	calls.append(is_shifted)


func _build(fit: Callable, type: Variant = Marker3D, turn := 0.0) -> void:
	for stage in [_stage, _twin_stage]:
		for child in stage.get_children():
			child.free()
		stage.rotation.y = turn
	origin.set_block_signals(true)
	shift_to(Vector3.ZERO)
	origin.set_block_signals(false)
	for stage in [_stage, _twin_stage]:
		add(Marker3D.new(), add(type.new(), stage, FROM, "Lift"), Vector3.ZERO, "Cab")
		fit.call(stage)


func _compare(what: String, tolerance_m := 0.002, origins_m: Array = ORIGINS) -> void:
	await simulate_ticks(2)
	for origin_m: Vector3 in origins_m:
		shift_to(origin_m)
		await simulate_ticks(4)
		var found := true_m(_stage.get_node("Lift/Cab").global_position)
		var expected: Vector3 = _twin_stage.get_node("Lift/Cab").global_position
		var step_m := 1.5 if origin_m.x > 1e6 else 0.0
		assert_near(found, expected, tolerance_m + step_m, "%s at %s" % [what, origin_m])


func _add_tree(stage: Node, library: AnimationLibrary, mix: AnimationNode, with_player: bool):
	var graph := AnimationNodeBlendTree.new()
	graph.add_node("mix", mix.duplicate())
	graph.connect_node("output", 0, "mix")
	for index in 2:
		var clip := AnimationNodeAnimation.new()
		clip.animation = "ab"[index]
		graph.add_node(clip.animation, clip)
		graph.connect_node("mix", index, clip.animation)
	var tree := AnimationTree.new()
	tree.tree_root = graph
	if with_player:
		add_player(stage, library, "")
		tree.anim_player = "../Player"
	else:
		tree.add_animation_library("", library)
	stage.add_child(tree)
	tree.set(
		"parameters/mix/" + ("add_amount" if mix is AnimationNodeAdd2 else "blend_amount"), 0.3
	)
