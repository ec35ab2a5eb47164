extends RefCounted
## Tells which names in a page's backticks are nobody's.

const Classes := preload("classes.gd")
const Page := preload("page.gd")

## These speak of Rust, C# or the tools. Only the names of our classes are checked in them.
const OTHER_LANGUAGES := [
	"architecture.md",
	"csharp.md",
	"development.md",
	"engine-physics.md",
	"fuzzing.md",
	"installing.md",
	"performance.md",
	"../README.md",
]
## These may also use the words of engine scripts.
const ENGINE_PAGES := ["engine-files.md", "writing-an-engine.md"]
const ENGINE_FOLDERS := ["../rust/engine-script/library", "../addons/backroads/engines/parts"]
const FILE_EXTENSIONS := ["gd", "gdshader", "json", "md", "mr", "tres", "tscn", "txt"]
## This lists the names of a file's columns.
const CSV_TITLE := "CSV"
## The library must hold these as strings: groups, metadata, input actions and uniforms.
const STRING_PATTERN := r'"((?:backroads|vehicle|emission_texture)_\w+)"'
## Words that no class of ours has, nor one of Godot's that the page names.
const OTHER_WORDS := """
null true false INF Error vec3 USERDATA CUSTOM0 UV UV2 VERTEX R Y Z i n
tarmac dirt gravel grass rock sand snow ice wood metal mud
countryside plains mountains islands desert
ahead positions normals sections caps arches copies traffic_count
disable_3d get_skidinfo influence inherit_velocity_ratio wheel_friction_slip
EngineSim demo_project earthworks libm loudness noise
"""

var _ours := {}
var _prefixes := RegEx.create_from_string(
	"^(RaycastVehicle|RoadGenerator|QuadTreeTerrain|EngineSim|SkidMark|FloatingOrigin|SkinnedMesh)"
)


func _init() -> void:
	for type: String in Classes.names():
		_add(Classes.member_names(type), _ours)
		for method: Dictionary in Classes.methods(type) + Classes.signals(type):
			_add(method.args.map(func(argument): return String(argument.name)), _ours)
	_add(Page.find_all(r"(\S+)", OTHER_WORDS), _ours)
	_add(Page.find_all(STRING_PATTERN, Page.text_under("../rust/godot/src", "*.rs")), _ours)


func unknown_in(page: Page) -> Array:
	var known := _ours.duplicate()
	var text := ""
	for section in page.sections:
		text += "" if section.title == CSV_TITLE else section.title + "\n" + section.prose
	for type: String in Page.find_all(r"\b([A-Z]\w+)", text):
		if type not in known and ClassDB.class_exists(type):
			_add([type] + Classes.member_names(type), known)
	for section in page.sections:
		for code: String in section.code("gdscript"):
			_add(Page.find_all(r"(\w+)", code), known)
	if page.path in ENGINE_PAGES:
		for folder: String in ENGINE_FOLDERS:
			var scripts := Page.text_under(folder, "*.mr")
			_add(Page.find_all(r"(?:node|input|output) (\w+)", scripts), known)
	var unknown := []
	for span: String in Page.find_all("`([^`\n]+)`", text):
		var is_checked := page.path not in OTHER_LANGUAGES or _prefixes.search(span) != null
		if is_checked and not _is_known(span, known) and span not in unknown:
			unknown.append(span)
	return unknown


## Only a name, a dotted one or a call can be told. Files, commands and formulas pass.
func _is_known(span: String, known: Dictionary) -> bool:
	var found := Page.find_all(r"^([A-Za-z]\w*(?:\.\w+)*)(?:\(.*\))?(?: = .*)?$", span)
	if found.is_empty() or found[0].get_extension() in FILE_EXTENSIONS:
		return true
	var parts: PackedStringArray = found[0].split(".")
	if parts[0] in Classes.names() or ClassDB.class_exists(parts[0]):
		return parts.size() == 1 or parts[1] in Classes.member_names(parts[0])
	if parts[0].ends_with("_"):
		return known.keys().any(func(name): return name.begins_with(parts[0]))
	var is_type := range(TYPE_MAX).any(func(type): return type_string(type) == parts[0])
	return is_type or Array(parts).all(func(part): return part in known)


static func _add(names: Array, known: Dictionary) -> void:
	for name: String in names:
		known[name] = true
