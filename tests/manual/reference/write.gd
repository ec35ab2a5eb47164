extends SceneTree
## What `cargo xtask reference` runs: it replaces the pages of docs/reference.

const Page := preload("../page.gd")
const Reference := preload("reference.gd")


func _initialize() -> void:
	var pages := Reference.new().pages()
	var folder := Page.folder().path_join("reference")
	DirAccess.make_dir_recursive_absolute(folder)
	for file in DirAccess.get_files_at(folder):
		DirAccess.remove_absolute(folder.path_join(file))
	for file: String in pages:
		FileAccess.open(folder.path_join(file), FileAccess.WRITE).store_string(pages[file])
	quit()
