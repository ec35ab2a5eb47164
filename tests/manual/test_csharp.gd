extends TestCase
## The C# page is not run, so this checks each name that it passes as a string.

const Classes := preload("classes.gd")
const Page := preload("page.gd")

## The class of each variable on the page.
const TYPES := {
	"_car": "RaycastVehicle",
	"wheel": "RaycastVehicleWheel",
	"engine": "EngineSimPlayer",
	"drivetrain": "RaycastVehicleDrivetrain",
	"origin": "FloatingOrigin",
	"terrain": "QuadTreeTerrain",
}


func test_every_name_on_the_page_exists() -> void:
	var code := ""
	for section in Page.read("csharp.md").sections:
		code += "\n".join(section.code("csharp"))
	assert_contains(code, '.Call("get_wheels")', "the page")
	assert_equal(_faults(code), [])


func test_wrong_names_and_calls_are_found() -> void:
	for code: String in [
		'_car.Set("throtle", 1.0);',
		'StringName Pedal = "pedal";\n_car.Get(Pedal);',
		'_car.Set("speed", 1.0);',
		'stranger.Get("speed");',
		'_car.Connect("gear", handler);',
		'terrain.Call("get_height", 1.0);',
		'ClassDB.Instantiate("RaycastCar");',
		'var engine = ClassDB.Instantiate("EngineSimPlayer").As<Resource>();',
		'ClassDB.ClassGetIntegerConstant("RaycastVehicle", "LAYOUT_ALL");',
		'GD.Load<Resource>("res://addons/backroads/none.mr");',
	]:
		assert_equal(_faults(code).size(), 1, "the number of faults in " + code)


func _faults(code: String) -> Array:
	var faults := []
	for constant in _matches(r'StringName (\w+) = ("\w+")', code):
		code = code.replace("(" + constant[1], "(" + constant[2])
	for use in _matches(r'(\w+)\.(Get|Set|Call|Connect)\("?(\w+)"?([^)]*)', code):
		if use[1] not in TYPES or not _allows(TYPES[use[1]], use[2], use[3], use[4].count(",")):
			faults.append(use[0])
	for made in _matches(r'Instantiate\("(\w+)"\)(?:\.As<(\w+)>)?', code):
		if made[1] not in Classes.names() or Classes.base(made[1]) != made[2]:
			faults.append(made[0])
	for constant in _matches(r'IntegerConstant\("(\w+)", "(\w+)"', code):
		if not ClassDB.class_has_integer_constant(constant[1], constant[2]):
			faults.append(constant[0])
	var paths := Page.find_all('"(res://.+?)"', code)
	return faults + paths.filter(func(path): return not ResourceLoader.exists(path))


func _allows(type: String, verb: String, member: String, argument_count: int) -> bool:
	match verb:
		"Get":
			return ClassDB.class_get_property_getter(type, member) != &""
		"Set":
			return ClassDB.class_get_property_setter(type, member) != &""
		"Connect":
			return ClassDB.class_has_signal(type, member)
	for method: Dictionary in Classes.methods(type):
		if method.name == member:
			var left_out: int = method.args.size() - argument_count
			return left_out >= 0 and left_out <= method.default_args.size()
	return false


func _matches(pattern: String, code: String) -> Array:
	var found := RegEx.create_from_string(pattern).search_all(code)
	return Array(found).map(func(one): return one.strings)
