extends TestCase
## An EngineSimDefinition that is described by its properties.

const SINGLE_PATH := "res://addons/backroads/engines/single.mr"
const TRIPLE := {
	"engine_name": "Triple",
	"layout": EngineSimDefinition.LAYOUT_INLINE,
	"cylinder_count": 3,
	"bank_angle_degrees": 60.0,
	"bore_mm": 80.0,
	"stroke_mm": 60.0,
	"compression_ratio": 12.0,
	"crank_plane": EngineSimDefinition.CRANK_PLANE_FLAT,
	"shared_crank_pins": true,
	"firing_order": [1, 3, 2],
	"firing_gaps_degrees": [180.0, 270.0, 270.0],
	"cam_duration_degrees": 240.0,
	"lobe_separation_degrees": 108.0,
	"breathing": 1.1,
	"collectors": EngineSimDefinition.COLLECTORS_PER_CYLINDER,
	"header_length": 0.5,
	"header_inequality": 0.2,
	"exhaust_length": 0.9,
	"silencer": EngineSimDefinition.SILENCER_SHARP,
	"redline_rpm": 11000.0,
	"idle_rpm": 1300.0,
	"flywheel_scale": 0.8,
}


func test_a_new_definition_is_a_five_litre_v8() -> void:
	var definition := EngineSimDefinition.new()
	assert_equal([definition.error, definition.cylinder_count], ["", 8])
	assert_near(definition.displacement_litres, 5.0, 0.05)
	_assert_petrol_engine(definition)


func test_each_layout_runs_with_the_size_that_was_asked_for() -> void:
	for pair: Array in [
		[EngineSimDefinition.LAYOUT_INLINE, 1],
		[EngineSimDefinition.LAYOUT_V, 10],
		[EngineSimDefinition.LAYOUT_FLAT, 6],
		[EngineSimDefinition.LAYOUT_RADIAL, 7],
	]:
		var definition := EngineSimDefinition.new()
		definition.layout = pair[0]
		definition.cylinder_count = pair[1]
		definition.bore_mm = 100.0
		definition.stroke_mm = 80.0
		var litres: float = pair[1] * PI / 4.0 * 0.8
		assert_near(definition.displacement_litres, litres, 0.02 * litres)
		_assert_petrol_engine(definition)


func test_higher_compression_gives_more_torque() -> void:
	var definition := EngineSimDefinition.new()
	var torque_nm := definition.measure_torque(3000.0, 1.0)
	definition.compression_ratio = 7.0
	assert_less(definition.measure_torque(3000.0, 1.0), 0.95 * torque_nm)


func test_every_property_is_saved_loaded_and_duplicated() -> void:
	var original := EngineSimDefinition.new()
	for property: String in TRIPLE:
		original.set(property, TRIPLE[property])
	var path := "user://triple.tres"
	ResourceSaver.save(original, path)
	for copy: EngineSimDefinition in [load(path), original.duplicate()]:
		for property: String in TRIPLE:
			assert_equal(str(copy.get(property)), str(TRIPLE[property]), property)
		assert_equal(copy.error, "")
		assert_equal(copy.measure_torque(7000.0, 1.0), original.measure_torque(7000.0, 1.0))
	DirAccess.remove_absolute(path)


func test_a_change_is_announced_to_a_listener_that_reads_it() -> void:
	var definition := EngineSimDefinition.new()
	var litres := definition.displacement_litres
	var heard_litres: Array[float] = []
	var listen := func() -> void: heard_litres.append(definition.displacement_litres)
	definition.changed.connect(listen)
	definition.cylinder_count = 8
	definition.cylinder_count = 4
	definition.changed.disconnect(listen)
	if assert_equal(heard_litres.size(), 1):
		assert_near(heard_litres[0], litres / 2.0, 1e-4)


func test_figures_that_disagree_give_one_error_and_keep_the_last_good_engine() -> void:
	var definition := EngineSimDefinition.new()
	definition.cylinder_count = 4
	definition.firing_gaps_degrees = [360.0, 360.0]
	expect_logged("`firing_gaps_degrees` must be empty, or 4 angles")
	assert_contains(definition.error, "`firing_gaps_degrees`")
	assert_near(definition.displacement_litres, 2.5, 0.05)
	definition.cylinder_count = 2
	assert_equal(definition.error, "")
	assert_near(definition.displacement_litres, 1.25, 0.05)


func test_a_value_that_means_nothing_is_refused() -> void:
	var definition := EngineSimDefinition.new()
	var values := {
		"bore_mm": NAN, "stroke_mm": 500.0, "idle_rpm": INF, "layout": 4, "cylinder_count": -1
	}
	for property: String in values:
		var before: Variant = definition.get(property)
		expect_logged("`%s` is" % property)
		definition.set(property, values[property])
		assert_equal(definition.get(property), before)
	assert_equal(definition.error, "")


func test_a_script_takes_over_from_the_properties_until_it_is_cleared() -> void:
	var definition := EngineSimDefinition.new()
	definition.cylinder_count = 6
	definition.file_path = SINGLE_PATH
	expect_logged("`bore_mm` comes from the script")
	definition.bore_mm = 50.0
	assert_equal(definition.cylinder_count, 1)
	assert_near(definition.bore_mm, 87.0, 1e-6)
	definition.file_path = ""
	assert_equal([definition.cylinder_count, definition.get_gear_ratios().size()], [6, 0])


func test_a_wrong_path_leaves_the_engine_that_was_in_use() -> void:
	var definition := EngineSimDefinition.new()
	var litres := definition.displacement_litres
	expect_logged('cannot read "res://gone.mr"')
	definition.file_path = "res://gone.mr"
	assert_equal(definition.displacement_litres, litres)


## One without a turbocharger gives 70 to 125 N·m a litre: 9 to 16 bar of mean pressure.
func _assert_petrol_engine(definition: EngineSimDefinition) -> void:
	var nm_per_litre := definition.measure_torque(4000.0, 1.0) / definition.displacement_litres
	assert_near(nm_per_litre, 97.5, 27.5, "the torque per litre")
