// Trees, rocks and roadside things, from mesh_builder.gd. INSTANCE_CUSTOM is the foliage's tint.
shader_type spatial;
render_mode cull_disabled, world_vertex_coords, specular_disabled;

#include "../color.gdshaderinc"

uniform sampler2DArray cutouts : filter_linear_mipmap, repeat_disable;
// Copies further off are not drawn. Over the last `shrink_m` before it, they dwindle.
uniform float reach_m = 260.0;
uniform float shrink_m = 0.0;

varying flat float layer;
varying vec3 color;
varying vec3 lit_normal;

void vertex() {
	vec3 foot = MODEL_MATRIX[3].xyz;
	float scale = length(MODEL_MATRIX[1].xyz);
	// Whole cycles an hour, so that nothing jumps when TIME wraps.
	float gust = sin(TAU * TIME / 4.0 + 40.0 * scale + 0.7 * (VERTEX.y - foot.y));
	VERTEX.x += COLOR.a * gust * min(0.1 * (VERTEX.y - foot.y), 0.09);
	VERTEX += scale * (INV_VIEW_MATRIX[0].xyz * UV2.x + INV_VIEW_MATRIX[1].xyz * UV2.y);
	float spare_m = reach_m - distance(foot, MAIN_CAM_INV_VIEW_MATRIX[3].xyz);
	VERTEX = mix(foot, VERTEX, clamp(spare_m / max(shrink_m, 0.001), 0.0, 1.0));

	layer = floor(UV.y / 2.0);
	UV.y -= 2.0 * layer;
	color = COLOR.rgb * mix(vec3(1.0), INSTANCE_CUSTOM.rgb, COLOR.a);
	lit_normal = mat3(VIEW_MATRIX) * NORMAL;
}

void fragment() {
	vec4 cutout = texture(cutouts, vec3(UV, layer));
	ALBEDO = from_srgb(color * cutout.r / max(cutout.a, 0.01));
	ALPHA = cutout.a;
	ALPHA_SCISSOR_THRESHOLD = 0.4;
	// Godot would turn the normal round on a back face.
	NORMAL = normalize(lit_normal);
	BACKLIGHT = vec3(0.3, 0.3, 0.15) * COLOR.a;
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
