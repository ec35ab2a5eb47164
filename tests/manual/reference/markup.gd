extends RefCounted
## Turns the help's BBCode into Markdown.

const GODOT_DOCS := "https://docs.godotengine.org/en/stable/classes/class_%s.html"
const MARKS := {"i": "*", "/i": "*", "b": "**", "/b": "**", "br": "\n", "lb": "\\[", "rb": "\\]"}
const MEMBER_TAGS := ["member", "method", "signal", "constant"]

var _help: Dictionary
var _token := RegEx.create_from_string(
	r"(?s)\[(code|codeblock|kbd)\b[^\]]*\](.*?)\[/\1\]|\[(/?\w+)(?: ([\w.]+))?\]|[^\[]+|\["
)


## The keys of `help` say what has a page or a row to link to.
func _init(help: Dictionary) -> void:
	_help = help


func to_markdown(bbcode: String, type: String) -> String:
	var markdown := ""
	for token in _token.search_all(bbcode):
		var tag := token.get_string(3)
		if token.get_string(1) == "codeblock":
			var code := token.get_string(2).replace("[br]", "\n").strip_edges()
			markdown = markdown.strip_edges() + "\n\n```gdscript\n%s\n```\n\n" % code
		elif token.get_string(1):
			markdown += _code(token.get_string(2), type)
		elif tag in MARKS:
			markdown += MARKS[tag]
		elif tag == "param":
			markdown += "`%s`" % token.get_string(4)
		elif tag in MEMBER_TAGS:
			markdown += _member(token.get_string(4), type, "()" if tag == "method" else "")
		elif tag and tag[0] != tag[0].to_lower():
			markdown += type_link(tag)
		else:
			markdown += _escaped(token.get_string())
	return markdown.replace("\n ", "\n").strip_edges()


## The same, for a table.
func to_cell(bbcode: String, type: String) -> String:
	return to_markdown(bbcode, type).replace("|", "\\|").replace("\n", "<br>")


func type_link(type: String) -> String:
	if type in _help:
		return "[%s](%s.md)" % [type, type]
	if ClassDB.class_exists(type):
		return "[%s](%s)" % [type, GODOT_DOCS % type.to_lower()]
	return type


## A name in plain code links too, if it is one of the addon's classes or of this one's members.
func _code(text: String, type: String) -> String:
	if text in _help and "." not in text:
		return type_link(text)
	var name := text.trim_suffix("()")
	return _member(name, type, text.substr(name.length()))


func _member(name: String, type: String, ending: String) -> String:
	var key := name if "." in name else type + "." + name
	if key not in _help:
		return "`%s%s`" % [name, ending]
	var holder := key.get_slice(".", 0)
	var page := "" if holder == type else holder + ".md"
	return "[`%s%s`](%s#%s)" % [name, ending, page, key.get_slice(".", 1).to_lower()]


static func _escaped(text: String) -> String:
	for mark in "\\*<[]`":
		text = text.replace(mark, "\\" + mark)
	return text
