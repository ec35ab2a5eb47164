@tool
extends EditorInspectorPlugin
## The buttons above a road's properties.

const RoadEdit := preload("road_edit.gd")


func _can_handle(object: Object) -> bool:
	return object is RoadGenerator


func _parse_begin(object: Object) -> void:
	var road: RoadGenerator = object
	var is_root: bool = road == EditorInterface.get_edited_scene_root()
	var is_swept: bool = RoadEdit.is_swept(road)
	var is_slab: bool = RoadEdit.is_slab(road)
	var grid: GridContainer = GridContainer.new()
	grid.columns = 2
	for row: Array in [
		["Clone", _clone, not is_root, "Add a copy that carries on from this road's end."],
		["Generate", _generate, true, "Build the road again, and run its custom script again."],
		["Create Way Points", _create_way_points, is_swept, "Put a way point at each section."],
		["Save Mesh…", _ask_where_to_save, true, "Save the road's mesh as a resource."],
		["Import File…", _ask_for_file, is_swept, "Take the way points from a CSV or GPX file."],
		["Import Path3D…", _ask_for_path, is_swept, "Take the way points from a Path3D's curve."],
		["Drape on Terrain", _drape, is_swept, "Lay the way points on the terrain, smoothly."],
		["Add Junctions", _add_junctions, is_slab, "Join it to each road that it meets."],
	]:
		var button: Button = Button.new()
		button.text = row[0]
		button.pressed.connect(row[1].bind(road))
		button.disabled = not row[2]
		button.tooltip_text = row[3]
		button.size_flags_horizontal = Control.SIZE_EXPAND_FILL
		grid.add_child(button)
	add_custom_control(grid)


func _clone(road: RoadGenerator) -> void:
	var copy: RoadGenerator = road.clone()
	if copy == null:
		return
	var edit: RoadEdit = RoadEdit.new()
	edit.adopt(copy)
	edit.commit("Clone Road", road)
	RoadEdit.select(copy)


func _generate(road: RoadGenerator) -> void:
	road.generate()


func _create_way_points(road: RoadGenerator) -> void:
	var edit: RoadEdit = RoadEdit.new()
	edit.watch(road)
	var old_count: int = road.get_child_count()
	road.create_way_points()
	for child: Node in road.get_children().slice(old_count):
		edit.adopt(child)
	edit.commit("Create Way Points", road)


func _drape(road: RoadGenerator) -> void:
	var edit: RoadEdit = RoadEdit.new()
	edit.watch(road)
	for point: RoadGeneratorWayPoint in road.get_active_way_points():
		edit.watch(point)
	var old_count: int = road.get_child_count()
	if road.drape() != OK:
		_tell("The road was not draped. The Output panel says why.")
	for child: Node in road.get_children().slice(old_count):
		edit.adopt(child)
	edit.commit("Drape on Terrain", road)


func _add_junctions(road: RoadGenerator) -> void:
	var edit: RoadEdit = RoadEdit.new()
	var root: Node = EditorInterface.get_edited_scene_root()
	var old: Array[Node] = root.find_children("*", "RoadGeneratorJunction")
	for junction: Node in old:
		edit.watch(junction)
	var made: Array[RoadGeneratorJunction] = road.create_junctions()
	for junction: Node in made:
		edit.adopt(junction)
	edit.commit("Add Junctions", road)
	var is_joined: bool = not road.get_next_junction(0.0).is_empty()
	is_joined = is_joined or not road.get_next_junction(road.get_path_length(), true).is_empty()
	if made.is_empty() and not is_joined:
		_tell("This road meets no other. Bring it within 15 m of one, at the same height.")


func _ask_where_to_save(road: RoadGenerator) -> void:
	var dialog: EditorFileDialog = _new_dialog("*.res, *.tres ; Mesh")
	dialog.file_mode = EditorFileDialog.FILE_MODE_SAVE_FILE
	dialog.title = "Save Road Mesh"
	dialog.current_file = road.name.to_snake_case() + ".res"
	dialog.file_selected.connect(_save.bind(road))
	dialog.popup_file_dialog()


func _save(path: String, road: RoadGenerator) -> void:
	if road.save_mesh(path) != OK:
		_tell("The mesh was not saved. The Output panel says why.")


func _ask_for_file(road: RoadGenerator) -> void:
	var dialog: EditorFileDialog = _new_dialog("*.csv, *.gpx, *.tsv, *.txt ; Centre lines")
	dialog.file_mode = EditorFileDialog.FILE_MODE_OPEN_FILE
	dialog.title = "Import Way Points"
	dialog.access = EditorFileDialog.ACCESS_FILESYSTEM
	dialog.file_selected.connect(_import_file.bind(road))
	dialog.popup_file_dialog()


func _import_file(path: String, road: RoadGenerator) -> void:
	_import(road, road.import_way_points.bind(path))


func _ask_for_path(road: RoadGenerator) -> void:
	EditorInterface.popup_node_selector(_import_path.bind(road), [&"Path3D"])


## The road follows the path where that lies in the scene.
func _import_path(node_path: NodePath, road: RoadGenerator) -> void:
	if node_path.is_empty():
		return
	var path: Path3D = EditorInterface.get_edited_scene_root().get_node(node_path)
	var curve: Curve3D = path.curve.duplicate() if path.curve != null else Curve3D.new()
	var to_road: Transform3D = road.global_transform.affine_inverse() * path.global_transform
	for index: int in curve.point_count:
		curve.set_point_position(index, to_road * curve.get_point_position(index))
		curve.set_point_in(index, to_road.basis * curve.get_point_in(index))
		curve.set_point_out(index, to_road.basis * curve.get_point_out(index))
	_import(road, road.import_curve.bind(curve))


func _import(road: RoadGenerator, import: Callable) -> void:
	var problem: String = RoadEdit.replace_way_points(road, import, "Import Way Points")
	if not problem.is_empty():
		_tell(problem)


func _new_dialog(filter: String) -> EditorFileDialog:
	var dialog: EditorFileDialog = EditorFileDialog.new()
	dialog.filters = [filter]
	dialog.file_selected.connect(dialog.queue_free.unbind(1))
	dialog.canceled.connect(dialog.queue_free)
	EditorInterface.get_base_control().add_child(dialog)
	return dialog


func _tell(problem: String) -> void:
	EditorInterface.get_editor_toaster().push_toast(problem, EditorToaster.SEVERITY_WARNING)
