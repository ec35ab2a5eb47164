extends RefCounted
## Compares a page's "Default" columns with the classes.

const Classes := preload("classes.gd")
const Page := preload("page.gd")
const Recipe := preload("recipe.gd")


## Pairs of a property and its default, where that is a number or a switch.
static func stated_in(page: Page) -> Array:
	var pairs := []
	var is_in_table := false
	for line in page.prose().split("\n"):
		var cells := Array(line.split("|")).map(func(cell): return cell.strip_edges())
		is_in_table = cells.size() > 3 and (is_in_table or cells[2] == "Default")
		if not is_in_table:
			continue
		var names := Page.find_all(r"`(\w+)`", cells[1])
		var values: PackedStringArray = cells[2].split(", ")
		for index in names.size() if names.size() == values.size() else 0:
			if Page.find_all(r"^(on$|off$|−?\d)", values[index]):
				pairs.append([names[index], values[index]])
	return pairs


## A row does not say whose property it is, so any class that the page names will do.
static func is_true(pair: Array, page: Page) -> bool:
	var text := page.prose()
	for type: String in Classes.names():
		if type not in text or not ClassDB.class_exists(type) or not ClassDB.can_instantiate(type):
			continue
		var sample: Object = ClassDB.instantiate(type)
		var value: Variant = sample.get(pair[0])
		if sample is Node:
			sample.free()
		if pair[1] in ["on", "off"]:
			if value is bool and value == (pair[1] == "on"):
				return true
		elif value is float or value is int:
			var scale := 1000.0 if pair[1].ends_with(" km") else 1.0
			var number := scale * Recipe.number(pair[1])
			var is_angle: bool = (
				pair[1].ends_with("°") and is_equal_approx(value, deg_to_rad(number))
			)
			if is_angle or is_equal_approx(value, number):
				return true
	return false
