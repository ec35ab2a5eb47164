extends TestCase
## The manual hangs together: its links, pictures, names and examples.

const Classes := preload("classes.gd")
const Defaults := preload("defaults.gd")
const Example := preload("example.gd")
const Names := preload("names.gd")
const Page := preload("page.gd")

const MAX_PICTURE_BYTES := 250_000

var _pages := Page.read_manual()


func test_links_anchors_and_pictures_resolve() -> void:
	assert_greater(_pages.size(), 20, "the number of pages")
	for page in _pages + Page.read_all("reference"):
		assert_equal(_broken_links(page), [], "the broken links of " + page.path)


func test_the_readme_lists_every_page() -> void:
	var listed := Page.read("../README.md").links()
	for page in Page.read_all() + [Page.read("reference/README.md")]:
		assert_true("docs/" + page.path in listed, "the README links to " + page.path)


func test_the_limits_page_leads_to_every_section_of_limits() -> void:
	var listed := Page.read("limits.md").links()
	for page in Page.read_all():
		if page.path != "limits.md" and "limits" in page.anchors():
			assert_true(page.path + "#limits" in listed, "limits.md links to those of " + page.path)


func test_every_picture_is_shown_and_small() -> void:
	var shown := []
	for page in _pages:
		shown += page.links().map(func(link): return link.trim_prefix("docs/"))
	for file in DirAccess.get_files_at(Page.folder().path_join("images")):
		var path := "images/" + file
		assert_true(path in shown, path + " is shown")
		var bytes := FileAccess.get_file_as_bytes(Page.folder().path_join(path))
		assert_less(bytes.size(), MAX_PICTURE_BYTES, "the size of " + path)
	assert_true(FileAccess.file_exists(Page.folder().path_join(".gdignore")), "Godot skips them")


func test_every_node_has_a_page_or_a_section_with_a_picture() -> void:
	var nodes := Classes.names().filter(Classes.is_node)
	assert_true("RaycastVehicleOverlay" in nodes and "FloatingOrigin" in nodes, "nodes were found")
	for type: String in nodes:
		var home := Classes.home(type, Page.read_all())
		if assert_true(home != "", type + " has a page or a section"):
			var page := Page.read(home.get_slice("#", 0))
			var index := page.anchors().find(home.get_slice("#", 1)) if "#" in home else 1
			assert_true("![" in page.prose_under(page.sections[index]), home + " has a picture")


func test_names_in_backticks_exist() -> void:
	var names := Names.new()
	for page in _pages:
		assert_equal(names.unknown_in(page), [], "the unknown names in " + page.path)


func test_the_defaults_in_tables_are_the_classes_own() -> void:
	var count := 0
	for page in _pages:
		var stated := Defaults.stated_in(page)
		count += stated.size()
		var wrong := stated.filter(func(pair): return not Defaults.is_true(pair, page))
		assert_equal(wrong, [], "the wrong defaults in " + page.path)
	assert_greater(count, 80, "the number of defaults")


func test_every_block_of_gdscript_is_run_by_a_test() -> void:
	var sources := Page.text_under("../tests", "test_*.gd")
	for page in _pages:
		var left := _blocks_not_run(page, sources)
		if page.path == "../README.md":
			# `empty_project/test_readme_example.gd` runs the first, with nothing but the addon.
			left.pop_front()
		assert_equal(left, [], "the blocks that no test runs")


func test_the_example_of_a_test_passes() -> void:
	var suite: TestCase = Example.script_at("development.md#writing-a-gdscript-test").new()
	add_child(suite)
	await suite.test_a_body_falls_at_g()
	assert_equal(suite.check_count, 1, "its checks")


func test_each_fault_in_a_page_is_found() -> void:
	var lines := [
		"# Faults",
		"[a](roads.md#the-path) [b](#faults) [c](https://godotengine.org) `[d](in code)`",
		"[e](road.md) [f](roads.md#paths) [g](#fault) ![h](images/none.png) [i](Roads.md)",
		"`RaycastVehicle`, `RoadGenerator.clone()`, `max_steer_angle`, `ROLE_ON`, `0.5 m`",
		"`RaycastVehicles`, `RoadGenerator.throttle`, `max_steer`, `KIND_STEAM`, `take_off(x)`",
		"```gdscript\npass\n```\n1. In a list:\n   ```gdscript\n   pass\n   ```",
		"| Property | Default |\n|---|---|\n| `length`, `segments` | 4 m, 2 |\n| `use_curve` | on |",
		"```\nunlabelled()\n```\n```gd\npass\n```",
	]
	var page := Page.new("faults.md", "\r\n".join(lines))
	var broken := ["road.md", "roads.md#paths", "#fault", "images/none.png", "Roads.md"]
	assert_equal(_broken_links(page), broken)
	assert_equal(Names.new().unknown_in(page), Page.find_all("`(.+?)`", lines[4]))
	var verdicts := Defaults.stated_in(page).map(Defaults.is_true.bind(page))
	assert_equal(verdicts, [true, false, false], "the defaults")
	var sources := 'run_example("faults.md#faults")\n"faults.md#faults:2"'
	assert_equal(_blocks_not_run(page, sources), ["faults.md#faults:2", "faults.md#faults:gd"])


func _broken_links(page: Page) -> Array:
	var broken := []
	for link: String in page.links():
		if link.begins_with("http"):
			continue
		var file := link.get_slice("#", 0)
		var path := page.path.get_base_dir().path_join(file) if file else page.path
		var target := Page.folder().path_join(path).simplify_path()
		var folder := target.get_base_dir()
		# A listing tells the case of a name on any file system.
		var entries := PackedStringArray()
		if DirAccess.dir_exists_absolute(folder):
			var directory := DirAccess.open(folder)
			directory.include_hidden = true
			entries = directory.get_files() + directory.get_directories()
		if file and target.get_file() not in entries:
			broken.append(link)
		elif "#" in link and link.get_slice("#", 1) not in _anchors(path if file else "", page):
			broken.append(link)
	return broken


func _anchors(path: String, page: Page) -> Array:
	return (Page.read(path) if path else page).anchors()


## A test runs a block by handing its place to one of the functions named here.
func _blocks_not_run(page: Page, sources: String) -> Array:
	var run := Page.find_all(r'(?:add_example|run_example|code_at|script_at)\(\s*"(.+?)"', sources)
	var left := []
	for section in page.sections:
		var place := page.path + "#" + section.anchor
		for index in section.code("gdscript").size():
			var name := place + (":%d" % (index + 1) if index > 0 else "")
			if name not in run:
				left.append(name)
		for block in section.blocks:
			if block.language != "gdscript" and block.language.to_lower().begins_with("gd"):
				left.append(place + ":" + block.language)
	return left
