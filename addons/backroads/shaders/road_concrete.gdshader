// The default of a road's sides and kerbs, a Tube and custom shapes: concrete, cast in lengths.
// It reads CUSTOM0 as road.gdshader does.
shader_type spatial;

#include "road_noise.gdshaderinc"

uniform vec3 concrete_color : source_color = vec3(0.56, 0.55, 0.52);
uniform float joint_spacing_m : hint_range(0.5, 20.0) = 4.0;
// A painted line along each edge, which shows a driver where a half-pipe ends.
uniform float stripe_width_m : hint_range(0.0, 2.0) = 0.0;
uniform vec3 stripe_color : source_color = vec3(0.85, 0.42, 0.12);

varying vec4 layout_m;

void vertex() {
	layout_m = CUSTOM0;
}

void fragment() {
	vec2 at_m = layout_m.xz;
	float casts = periods(layout_m, joint_spacing_m);
	bool is_cap = layout_m.y == 0.0;
	float joint = is_cap ? 0.0 : bands(casts + 0.5, 0.025 / joint_spacing_m);
	float batch = is_cap ? 0.0 : hash(vec2(floor(casts), 7.0)) - 0.5;
	float mottle = 0.16 * noise(at_m * 40.0) + 0.12 * noise(at_m * 4.0) + 0.12 * noise(at_m * 0.8);

	float width_m = min(stripe_width_m, 0.1 * layout_m.y);
	float stripe = band(layout_m.y - abs(at_m.x) - 1.5 * width_m, width_m, fwidth(at_m.x));
	vec3 color = mix(concrete_color * (1.0 + 0.12 * batch), stripe_color, stripe);
	ALBEDO = color * (1.0 + mottle) * (1.0 - 0.6 * joint);
	ROUGHNESS = 0.9;
	SPECULAR = 0.3;
}
