extends TestCase
## An EngineSimDefinition that comes from a .mr file.

const ScriptFolder := preload("script_folder.gd")
const V8_PATH := "res://addons/backroads/engines/v8_cross_plane.mr"
const SINGLE_PATH := "addons/backroads/engines/single.mr"
## 87 mm by 84 mm.
const SINGLE_LITRES := PI / 4.0 * 0.87 * 0.87 * 0.84

var _folder: ScriptFolder


func _ready() -> void:
	_folder = ScriptFolder.new("user://scripts_%d" % get_instance_id())


func _exit_tree() -> void:
	_folder.remove()


func test_from_file_gives_the_scripts_engine_and_gearbox() -> void:
	var definition := EngineSimDefinition.from_file(V8_PATH)
	assert_equal(definition.error, "")
	assert_equal(definition.engine_name, "6.2 cross-plane V8")
	assert_equal(definition.cylinder_count, 8)
	assert_near(definition.displacement_litres, 6.162, 0.001)
	assert_near(definition.redline_rpm, 6500.0, 0.01)
	assert_equal(definition.get_gear_ratios().size(), 6)
	assert_near(definition.get_final_drive(), 3.42, 1e-6)


func test_measured_torque_is_that_of_the_production_engine() -> void:
	var definition := EngineSimDefinition.from_file(V8_PATH)
	assert_near(definition.measure_torque(4600.0, 1.0), 575.0, 0.15 * 575.0, "full throttle")
	assert_less(definition.measure_torque(4600.0, 0.0), 0.0, "a shut throttle")


func test_torque_is_not_measured_at_a_speed_or_pedal_that_makes_no_sense() -> void:
	var definition := EngineSimDefinition.from_file(V8_PATH)
	expect_logged("`rpm` is NaN")
	assert_equal(definition.measure_torque(NAN, 1.0), 0.0)
	expect_logged("`throttle` is 50")
	assert_equal(definition.measure_torque(3000.0, 50.0), 0.0)


func test_every_kind_of_path_is_read() -> void:
	for path: String in [
		_folder.engine_path,
		ProjectSettings.globalize_path(_folder.engine_path),
		_folder.path.path_join("parts/../thumper.mr"),
		SINGLE_PATH,
		ResourceUID.id_to_text(ResourceLoader.get_resource_uid("res://" + SINGLE_PATH)),
	]:
		assert_near(
			EngineSimDefinition.from_file(path).displacement_litres, SINGLE_LITRES, 1e-4, path
		)


func test_files_are_found_in_the_wrong_letter_case_and_are_saved_with_the_definition() -> void:
	_folder.misspell_paths()
	var absolute_path := ProjectSettings.globalize_path(_folder.engine_path)
	assert_equal(EngineSimDefinition.from_file(absolute_path).get_source_files().size(), 3)
	var original := EngineSimDefinition.from_file(_folder.engine_path)
	var files := PackedStringArray([_folder.engine_path, _folder.kit_path, _folder.wav_path])
	var path := _folder.path.path_join("saved.tres")
	ResourceSaver.save(original, path)
	for file in files:
		DirAccess.remove_absolute(file)
	for definition: EngineSimDefinition in [original, load(path)]:
		assert_equal([definition.error, definition.warnings], ["", PackedStringArray()])
		assert_equal(definition.get_source_files(), files)


func test_reloading_finds_an_import_that_arrives_in_another_letter_case() -> void:
	_folder.misspell_paths()
	DirAccess.rename_absolute(_folder.kit_path, _folder.kit_path + ".away")
	expect_logged("no such file")
	var definition := EngineSimDefinition.from_file(_folder.engine_path)
	DirAccess.rename_absolute(_folder.kit_path + ".away", _folder.kit_path)
	definition.reload()
	assert_equal([definition.error, definition.cylinder_count], ["", 1])


func test_a_player_gives_up_on_an_engine_that_cannot_run() -> void:
	_folder.edit(_folder.engine_path, "fuel(", "fuel(energy_density: 0, ")
	var player := EngineSimPlayer.new()
	player.definition = EngineSimDefinition.from_file(_folder.engine_path)
	add_child(player)
	expect_logged("did not start in 10 s")
	await simulate_seconds(9.0)
	assert_greater(player.rpm, 0.0, "the revs on the starter")
	await simulate_seconds(5.0)
	assert_equal([player.rpm, player.is_running()], [0.0, false])


func test_a_file_that_cannot_be_read_gives_a_definition_with_an_error() -> void:
	for path: String in ["res://gone.mr", "uid://gone", _folder.path, ""]:
		expect_logged('cannot read "%s' % path)
		var definition := EngineSimDefinition.from_file(path)
		assert_contains(definition.error, "no such file")
		assert_equal(definition.cylinder_count, 0)
		assert_equal(definition.measure_torque(3000.0, 1.0), 0.0)


func test_an_error_gives_file_line_column_source_and_calls() -> void:
	_folder.write(_folder.kit_path, "node part {\n\tgear()\n}\npart()")
	var expected := (
		("{0}:2:2: there is no node named `gear`\n     gear()\n     ^\n  in `part`, from {0}:4:1")
		. format([_folder.kit_path])
	)
	expect_logged(expected)
	assert_equal(EngineSimDefinition.from_file(_folder.kit_path).error, expected)


func test_a_broken_edit_leaves_the_last_good_engine() -> void:
	var definition := EngineSimDefinition.from_file(_folder.engine_path)
	var torque_nm := definition.measure_torque(4000.0, 1.0)
	_folder.edit(_folder.engine_path, "rod_length: 145", "rod_length: 14")
	expect_logged("its rod is too short")
	definition.reload()
	assert_contains(definition.error, "in `cylinder`, from " + _folder.engine_path)
	assert_equal(definition.measure_torque(4000.0, 1.0), torque_nm)
	_folder.edit(_folder.engine_path, "rod_length: 14", "rod_length: 150")
	definition.reload()
	assert_equal(definition.error, "")


func test_a_player_runs_on_through_a_broken_edit() -> void:
	var player := EngineSimPlayer.new()
	player.definition = EngineSimDefinition.from_file(_folder.engine_path)
	add_child(player)
	await simulate_seconds(4.0)
	_folder.write(_folder.kit_path, "?")
	expect_logged("kit.mr:1:1")
	player.definition.reload()
	await simulate_seconds(2.0)
	assert_near(player.rpm, 1200.0, 200.0, "the single's idle")


func test_reloading_tells_listeners_only_of_a_change() -> void:
	var definition := EngineSimDefinition.from_file(_folder.engine_path)
	var heard_litres: Array[float] = []
	var listen := func() -> void: heard_litres.append(definition.displacement_litres)
	definition.changed.connect(listen)
	definition.reload()
	assert_equal(heard_litres, [])
	_folder.double_stroke_in_kit()
	definition.reload()
	definition.changed.disconnect(listen)
	if assert_equal(heard_litres.size(), 1):
		assert_near(heard_litres[0], 2.0 * SINGLE_LITRES, 1e-4)


func test_a_missing_or_corrupt_wav_gives_one_warning_and_is_still_heard() -> void:
	_folder.write(_folder.wav_path, "not a sound")
	expect_logged('"%s": it is not a valid WAV' % _folder.wav_path)
	var definition := EngineSimDefinition.from_file(_folder.engine_path)
	DirAccess.remove_absolute(_folder.wav_path)
	expect_logged('"%s": there is no such file' % _folder.wav_path)
	definition.reload()
	assert_equal([definition.error, definition.warnings.size()], ["", 1])
	var data := definition.render_sound(3000.0, 1.0, 0.2).data
	var loudest := 0
	for offset in range(0, data.size(), 2):
		loudest = maxi(loudest, data.decode_s16(offset))
	assert_greater(loudest, 1000, "the loudest sample")


func test_a_path_with_a_null_in_it_is_only_a_warning() -> void:
	var bytes := FileAccess.get_file_as_bytes(_folder.engine_path)
	bytes[FileAccess.get_file_as_string(_folder.engine_path).find("pipe.wav")] = 0
	FileAccess.open(_folder.engine_path, FileAccess.WRITE).store_buffer(bytes)
	expect_logged("using a built-in response")
	assert_equal(EngineSimDefinition.from_file(_folder.engine_path).cylinder_count, 1)


func test_one_of_a_files_engines_can_be_named() -> void:
	var engine_text := FileAccess.get_file_as_string(V8_PATH)
	_folder.write(
		_folder.path.path_join("v8.mr"), engine_text + "node big { alias output o: motor; }"
	)
	_folder.edit(_folder.engine_path, "units units()", "import v8 units units()")
	var definition := EngineSimDefinition.new()
	definition.engine_node = "big"
	definition.file_path = _folder.engine_path
	assert_equal(definition.engine_name, "6.2 cross-plane V8")


func test_a_saved_definition_holds_its_files_and_outlives_them() -> void:
	var original := EngineSimDefinition.from_file(_folder.engine_path)
	var paths := [_folder.path.path_join("saved.tres"), _folder.path.path_join("saved.res")]
	for path: String in paths:
		assert_equal(ResourceSaver.save(original, path), OK)
	for path: String in original.get_source_files():
		DirAccess.remove_absolute(path)
	for copy: EngineSimDefinition in paths.map(load) + [original.duplicate()]:
		assert_equal([copy.error, copy.warnings], ["", PackedStringArray()])
		assert_true(_folder.wav_path in copy.get_source_files(), "the recording is kept")
		assert_equal(copy.get_gear_ratios(), original.get_gear_ratios())
		assert_equal(copy.measure_torque(4000.0, 1.0), original.measure_torque(4000.0, 1.0))


func test_a_saved_definition_follows_its_files_while_they_are_good() -> void:
	var path := _folder.path.path_join("saved.tres")
	ResourceSaver.save(EngineSimDefinition.from_file(_folder.engine_path), path)
	_folder.double_stroke_in_kit()
	assert_near(load(path).displacement_litres, 2.0 * SINGLE_LITRES, 1e-4, "after an edit")
	_folder.write(_folder.kit_path, "?")
	expect_logged("kit.mr:1:1")
	var fallen_back := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	assert_near(fallen_back.displacement_litres, SINGLE_LITRES, 1e-4, "after a broken edit")


func test_a_scene_that_embeds_or_links_a_script_loads_on_a_thread() -> void:
	var node := Node.new()
	node.set_meta("embedded", EngineSimDefinition.from_file(_folder.engine_path))
	node.set_meta("linked", load(V8_PATH))
	var scene := PackedScene.new()
	scene.pack(node)
	node.free()
	var path := _folder.path.path_join("car.tscn")
	ResourceSaver.save(scene, path)
	scene = null
	DirAccess.remove_absolute(_folder.engine_path)

	# Godot 4.6's load_threaded_request now and then leaks an object, whatever it loads.
	var thread := Thread.new()
	thread.start(func() -> Resource: return load(path))
	while thread.is_alive():
		await get_tree().process_frame
	var car: Node = thread.wait_to_finish().instantiate()
	add_child(car)
	assert_near(car.get_meta("embedded").displacement_litres, SINGLE_LITRES, 1e-4)
	assert_equal(car.get_meta("linked").cylinder_count, 8)


func test_load_reads_a_script_from_the_project_or_the_users_folder() -> void:
	assert_equal(preload(V8_PATH).cylinder_count, 8)
	assert_true(load(V8_PATH) is EngineSimDefinition)
	assert_equal(load(_folder.engine_path).cylinder_count, 1)
	expect_logged("holds no engine")
	assert_equal(load(_folder.kit_path).cylinder_count, 0)


func test_a_community_engine_loads_unedited_with_its_import() -> void:
	var path := reference_data_path("engines/atg-video-1/08_radial_5.mr")
	if path:
		assert_near(EngineSimDefinition.from_file(path).displacement_litres, 8.848, 0.1)
