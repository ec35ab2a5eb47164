// The default of a Wood Board: planks laid across it. It reads CUSTOM0 as road.gdshader does.
shader_type spatial;

#include "road_noise.gdshaderinc"

uniform vec3 light_color : source_color = vec3(0.7, 0.53, 0.34);
uniform vec3 dark_color : source_color = vec3(0.45, 0.3, 0.18);
uniform float plank_width_m : hint_range(0.05, 2.0) = 0.25;
uniform float gap_m : hint_range(0.0, 0.1) = 0.012;

varying vec4 layout_m;

void vertex() {
	layout_m = CUSTOM0;
}

void fragment() {
	float planks = periods(layout_m, plank_width_m);
	float is_resolved = 1.0 - smoothstep(0.4, 1.5, fwidth(planks));
	float tone = (hash(vec2(floor(planks), 3.0)) - 0.5) * is_resolved;
	vec2 on_plank = vec2(layout_m.x + 40.0 * tone, planks);
	float grain = noise(on_plank * vec2(1.5, 14.0)) + 0.6 * noise(on_plank * vec2(6.0, 45.0));
	float gap = bands(planks + 0.5, gap_m / plank_width_m);

	vec2 from_nail_m = vec2(layout_m.y - abs(layout_m.x) - 0.1, (fract(planks) - 0.5) * plank_width_m);
	float nail = band(length(from_nail_m), 0.02, fwidth(layout_m.x)) * is_resolved;
	vec3 wood = mix(dark_color, light_color, clamp(0.55 + 0.6 * tone + 0.55 * grain, 0.0, 1.0));
	ALBEDO = wood * (1.0 - 0.85 * max(gap, nail));
	ROUGHNESS = 0.8 + 0.15 * grain;
	SPECULAR = 0.3;
}
