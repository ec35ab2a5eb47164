extends WorldEnvironment
## Sets the sky, the sun and the haze together, from one time of day.

const TimeOfDay := preload("time_of_day.gd")

## Compatibility adds a light that casts shadows after the conversion to sRGB, where it counts for
## several times as much.
const COMPATIBILITY_SUN_SHARE: float = 0.24
const SKY_UNIFORMS: Array[StringName] = [
	&"zenith_color",
	&"middle_color",
	&"horizon_color",
	&"haze_color",
	&"sun_color",
	&"sun_scatter",
	&"cloud_color",
	&"cloud_shade_color",
	&"cloud_cover",
]

@export var times: Array[TimeOfDay] = []

var time_index: int = 0:
	set = set_time_index

@onready var _sun: DirectionalLight3D = $Sun


func _ready() -> void:
	set_time_index(time_index)


func set_time_index(index: int) -> void:
	time_index = posmod(index, times.size())
	var time: TimeOfDay = times[time_index]
	var is_compatibility: bool = (
		RenderingServer.get_current_rendering_method() == "gl_compatibility"
	)
	_sun.rotation_degrees = Vector3(-time.sun_elevation_degrees, time.sun_azimuth_degrees, 0.0)
	_sun.light_color = time.sun_color
	_sun.light_energy = time.sun_energy * (COMPATIBILITY_SUN_SHARE if is_compatibility else 1.0)
	environment.ambient_light_color = time.ambient_color
	environment.fog_light_color = time.haze_color
	environment.fog_density = 1.0 / time.haze_distance_m
	environment.fog_sun_scatter = time.sun_scatter / _sun.light_energy
	var sky: ShaderMaterial = environment.sky.sky_material
	sky.set_shader_parameter(&"to_sun", _sun.basis.z)
	for uniform: StringName in SKY_UNIFORMS:
		sky.set_shader_parameter(uniform, time.get(uniform))
