extends SceneTree
## A player in a process of its own. It joins the loopback port that follows `--`.

const Example := preload("../manual/example.gd")


func _initialize() -> void:
	await process_frame
	var game: Node3D = Example.script_at("multiplayer.md#a-whole-game").new()
	game.name = "Game"
	root.add_child(game)
	var referee: Node = load("res://tests/network/referee.gd").new()
	referee.game = game
	root.add_child(referee)
	game.join("127.0.0.1", int(OS.get_cmdline_user_args()[0]))
	get_multiplayer().connection_failed.connect(quit.bind(1))
	get_multiplayer().server_disconnected.connect(quit)
