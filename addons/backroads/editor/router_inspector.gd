@tool
extends EditorInspectorPlugin
## The buttons and the progress bar above a router's properties.

const RoadEdit := preload("road_edit.gd")


## It lasts only while the router is selected, and the search goes on without it.
class Controls:
	extends VBoxContainer

	var router: RoadGeneratorRouter
	var find: Button = Button.new()
	var _cancel: Button = Button.new()
	var _bar: ProgressBar = ProgressBar.new()

	func _init(of_router: RoadGeneratorRouter) -> void:
		router = of_router
		find.text = "Find Route"
		find.tooltip_text = "Replace the road's way points with a route from Start to Goal."
		_cancel.text = "Cancel Search"
		_cancel.pressed.connect(router.cancel)
		_bar.max_value = 1.0
		for control: Control in [find, _cancel, _bar]:
			add_child(control)
		_process(0.0)

	func _process(_delta_s: float) -> void:
		var route: RoadGeneratorRoute = null
		if is_instance_valid(router):
			route = router.get_pending_route()
		find.visible = route == null
		_cancel.visible = route != null
		_bar.visible = route != null
		if route != null:
			_bar.value = route.progress


func _can_handle(object: Object) -> bool:
	return object is RoadGeneratorRouter


func _parse_begin(object: Object) -> void:
	var controls: Controls = Controls.new(object)
	controls.find.pressed.connect(_find.bind(object))
	add_custom_control(controls)


func _find(router: RoadGeneratorRouter) -> void:
	var road: RoadGenerator = router.get_active_road()
	var route: RoadGeneratorRoute = await router.find_route(false).finished
	if route.status == RoadGeneratorRoute.STATUS_CANCELED:
		return
	if route.status != RoadGeneratorRoute.STATUS_FOUND:
		_tell("The road is unchanged: %s." % route.message, EditorToaster.SEVERITY_WARNING)
	elif is_instance_valid(road) and road.is_inside_tree():
		_lay(route, road)


func _lay(route: RoadGeneratorRoute, road: RoadGenerator) -> void:
	var problem: String = RoadEdit.replace_way_points(road, route.lay.bind(road), "Find Route")
	if not problem.is_empty():
		_tell(problem, EditorToaster.SEVERITY_WARNING)
		return
	var figures: Array[float] = [
		route.length / 1000.0, route.steepest_grade * 100.0, route.deepest_cut, route.highest_fill
	]
	var summary: String = "Laid %.1f km: grade up to %.1f%%, cut %.1f m, fill %.1f m." % figures
	_tell(summary, EditorToaster.SEVERITY_INFO)


func _tell(text: String, severity: EditorToaster.Severity) -> void:
	EditorInterface.get_editor_toaster().push_toast(text, severity)
