// The default of a Rail and of guard rails: galvanised steel. It reads CUSTOM0 as road.gdshader
// does.
shader_type spatial;

#include "road_noise.gdshaderinc"

uniform vec3 steel_color : source_color = vec3(0.7, 0.72, 0.75);
// Short of 1, so that it is not black in a scene with no sky to reflect.
uniform float metallic : hint_range(0.0, 1.0) = 0.6;
uniform float joint_spacing_m : hint_range(0.5, 20.0) = 4.0;

varying vec4 layout_m;

void vertex() {
	layout_m = CUSTOM0;
}

void fragment() {
	float spangle = noise(layout_m.xz * 45.0) + noise(layout_m.xz * vec2(25.0, 1.5));
	bool is_cap = layout_m.y == 0.0;
	float joint = bands(periods(layout_m, joint_spacing_m) + 0.5, 0.015 / joint_spacing_m);
	ALBEDO = steel_color * (1.0 + 0.14 * spangle) * (is_cap ? 1.0 : 1.0 - 0.6 * joint);
	METALLIC = metallic;
	ROUGHNESS = 0.42 + 0.15 * spangle;
}
