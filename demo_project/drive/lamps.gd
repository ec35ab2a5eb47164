extends Node3D
## The headlights, brake lights and shade of its parent, a car from coachwork.gd.

const TAIL_LIGHT: StandardMaterial3D = preload(
	"res://addons/backroads/presets/models/tail_light.tres"
)
const BRAKING_GLOW: float = 3.5

var are_headlights_on: bool = false

var _beam: SpotLight3D = SpotLight3D.new()
var _tail_light: StandardMaterial3D = TAIL_LIGHT.duplicate()

@onready var _car: RaycastVehicle = get_parent()
@onready var _shade: Node3D = _car.get_node("Shade")


func _ready() -> void:
	var body: MeshInstance3D = _car.get_node("Body")
	for surface: int in body.mesh.get_surface_count():
		if body.mesh.surface_get_material(surface) == TAIL_LIGHT:
			body.set_surface_override_material(surface, _tail_light)
	# Higher than a real lamp, whose light would only graze the road.
	_beam.position = Vector3(0.0, 1.6, body.get_aabb().position.z + 0.5)
	_beam.rotation_degrees.x = -5.0
	_beam.light_color = Color(1.0, 0.9, 0.72)
	_beam.light_energy = 9.0
	_beam.spot_range = 90.0
	_beam.spot_angle = 30.0
	_beam.spot_attenuation = 0.3
	add_child(_beam)


func _process(_delta_s: float) -> void:
	_shade.visible = _car.get_wheels().any(
		func(it: RaycastVehicleWheel) -> bool: return not it.in_air
	)
	_beam.visible = are_headlights_on
	var glow: float = BRAKING_GLOW if _car.applied_brake > 0.05 else 1.0
	_tail_light.emission_energy_multiplier = glow * TAIL_LIGHT.emission_energy_multiplier
