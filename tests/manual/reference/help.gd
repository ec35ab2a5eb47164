extends RefCounted
## The editor's help for the addon's classes, as BBCode.

const Classes := preload("../classes.gd")


## The texts by "Class" and by "Class.member".
static func read() -> Dictionary:
	var pages := BackroadsTestHooks.get_help_pages()
	for type: String in Classes.scripts():
		pages.append(_script_page(type))
	return Classes.AddonCase.read_help(pages)


## Only another Godot can turn a script's comments into help.
static func _script_page(type: String) -> String:
	var folder := DirAccess.create_temp("backroads_help")
	var arguments := ["--headless", "--path", ProjectSettings.globalize_path("res://")]
	arguments += ["--doctool", folder.get_current_dir()]
	arguments += ["--gdscript-docs", Classes.scripts()[type].get_base_dir()]
	OS.execute(OS.get_executable_path(), arguments, [])
	return FileAccess.get_file_as_string(folder.get_current_dir().path_join(type + ".xml"))
