extends TestCase
## The class reference says what the editor's help says now.

const Markup := preload("reference/markup.gd")
const Page := preload("page.gd")
const Reference := preload("reference/reference.gd")
const Values := preload("reference/values.gd")


func test_the_reference_is_not_stale() -> void:
	var pages := Reference.new().pages()
	var folder := Page.folder().path_join("reference")
	var stale := Array(DirAccess.get_files_at(folder)).filter(func(file): return file not in pages)
	for file: String in pages:
		if FileAccess.get_file_as_string(folder.path_join(file)).replace("\r", "") != pages[file]:
			stale.append(file)
	assert_equal(stale, [], "what `cargo xtask reference` would change")
	assert_contains(pages["RaycastVehicleOverlay.md"], "`get_wheel_rect`(wheel", "a script's page")
	var tag := r"(?<!\\)(\[/?(?:code|codeblock|br|i|b|url|member|method|param)\b[^\]]*\])(?!\()"
	assert_equal(Page.find_all(tag, "\n".join(pages.values())), [], "the BBCode that is left")


func test_bbcode_becomes_markdown_with_links() -> void:
	var markup := Markup.new({"Car": "", "Car.gear": "", "Road": "", "Road.clone": ""})
	var cases := {
		"[member gear] of a [Road]": "[`gear`](#gear) of a [Road](Road.md)",
		"[method Road.clone], [member mass]": "[`Road.clone()`](Road.md#clone), `mass`",
		"[code]gear[/code] or [code][a, b][/code]": "[`gear`](#gear) or `[a, b]`",
		"[i]true[/i][br][br][param x] | y": "*true*<br><br>`x` \\| y",
		"2 * <b> [1]": "2 \\* \\<b> \\[1\\]",
	}
	for bbcode: String in cases:
		assert_equal(markup.to_cell(bbcode, "Car"), cases[bbcode])


func test_a_default_and_a_range_have_their_units() -> void:
	var angle := {"hint": PROPERTY_HINT_RANGE, "hint_string": "0,70,0.1,radians_as_degrees"}
	assert_equal(Values.default_of(angle, PI / 4), "0.785 rad (45°)")
	assert_equal(Values.range_of(angle), "0 to 70°")
	var size := {"hint": PROPERTY_HINT_RANGE, "hint_string": "0.05,1.5,0.01,or_greater,suffix:m"}
	assert_equal(Values.default_of(size, Vector2(0.33, 1)), "(0.33, 1) m")
	assert_equal(Values.range_of(size), "0.05 to 1.5 m, or more")
