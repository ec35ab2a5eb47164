@tool
extends RefCounted
## A page of Markdown, as sections that hold prose, tables and blocks of code.
##
## A place in the manual is written as in a link from `docs`: "roads.md#custom-script".

const Page := preload("page.gd")


## What stands between one heading and the next.
class Section:
	var title := ""
	var anchor := ""
	var level := 0
	var prose := ""
	## Each has a `language` and its `code`.
	var blocks: Array[Dictionary] = []

	func code(language: String) -> Array:
		var wanted := blocks.filter(func(block): return block.language == language)
		return wanted.map(func(block): return block.code)

	## The cells of its tables, without their headers.
	func rows() -> Array:
		var found := []
		for line in prose.split("\n"):
			if line.begins_with("|---"):
				found.pop_back()
			elif line.begins_with("|"):
				var cells := Array(line.split("|")).slice(1, -1)
				found.append(cells.map(func(cell): return cell.strip_edges()))
		return found


## Relative to `docs`.
var path: String
var sections: Array[Section] = [Section.new()]


func _init(page_path: String, text: String) -> void:
	path = page_path
	var block := {}
	var indent := ""
	for line in text.replace("\r", "").split("\n"):
		var is_fence := line.strip_edges().begins_with("```")
		if is_fence and block.is_empty():
			indent = line.get_slice("```", 0)
			block = {"language": line.get_slice("```", 1).strip_edges(), "code": ""}
			sections[-1].blocks.append(block)
		elif is_fence:
			block = {}
		elif not block.is_empty():
			block.code += line.trim_prefix(indent) + "\n"
		elif line.lstrip("#").begins_with(" ") and line.begins_with("#"):
			_start_section(line)
		else:
			sections[-1].prose += line + "\n"


static func folder() -> String:
	return OS.get_environment("BACKROADS_REPOSITORY").path_join("docs")


static func read(page_path: String) -> Page:
	return Page.new(page_path, FileAccess.get_file_as_string(folder().path_join(page_path)))


## The pages in a folder of `docs`.
static func read_all(subfolder := "") -> Array[Page]:
	var pages: Array[Page] = []
	for file in DirAccess.get_files_at(folder().path_join(subfolder)):
		if file.ends_with(".md"):
			pages.append(read(subfolder.path_join(file)))
	return pages


## The README and every page but the generated ones.
static func read_manual() -> Array[Page]:
	var pages := read_all()
	pages.append(read("../README.md"))
	return pages


static func section_at(place: String) -> Section:
	for section in read(place.get_slice("#", 0)).sections:
		if section.anchor == place.get_slice("#", 1):
			return section
	push_error("The manual has no " + place)
	return Section.new()


## The text of every matching file under a folder, which is given from `docs`.
static func text_under(subfolder: String, glob: String) -> String:
	var text := ""
	var full_path := folder().path_join(subfolder)
	for file in DirAccess.get_files_at(full_path):
		if file.match(glob):
			text += FileAccess.get_file_as_string(full_path.path_join(file))
	for child in DirAccess.get_directories_at(full_path):
		text += text_under(subfolder.path_join(child), glob)
	return text


## The first group of each match.
static func find_all(pattern: String, text: String) -> Array:
	var matches := RegEx.create_from_string(pattern).search_all(text)
	return Array(matches).map(func(found): return found.get_string(1))


func prose() -> String:
	return "\n".join(sections.map(func(section): return section.title + "\n" + section.prose))


func anchors() -> Array:
	return sections.map(func(section): return section.anchor) + find_all('<a id="(.+?)"', prose())


## The targets of its links and pictures.
func links() -> Array:
	var without_code := RegEx.create_from_string("`[^`\n]*`").sub(prose(), "code", true)
	return find_all(r"\]\(([^)\s]+)\)", without_code)


## A section's prose with that of the sections under it.
func prose_under(section: Section) -> String:
	var text := section.prose
	for later in sections.slice(sections.find(section) + 1):
		if later.level <= section.level:
			break
		text += later.prose
	return text


## Anchors are made as GitHub makes them.
func _start_section(heading: String) -> void:
	var section := Section.new()
	section.level = heading.find(" ")
	section.title = heading.substr(section.level + 1)
	var words := RegEx.create_from_string(r"[^\p{L}\p{N}_ -]").sub(section.title, "", true)
	var stem := words.to_lower().replace(" ", "-")
	section.anchor = stem
	var repeats := 0
	while sections.any(func(earlier): return earlier.anchor == section.anchor):
		repeats += 1
		section.anchor = "%s-%d" % [stem, repeats]
	sections.append(section)
