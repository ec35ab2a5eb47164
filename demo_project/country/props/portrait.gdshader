// A far plant: one upright square that faces the camera, with a picture from portrait.gd.
// INSTANCE_CUSTOM is the foliage's tint, and the picture's layer.
shader_type spatial;
render_mode cull_disabled, world_vertex_coords, specular_disabled, shadows_disabled;

#include "../color.gdshaderinc"

uniform sampler2DArray portraits : filter_linear_mipmap, repeat_disable;
// It takes over from the plant's mesh at `from_m`, and has dwindled away by `reach_m`.
uniform float from_m = 260.0;
uniform float reach_m = 2000.0;

varying flat vec4 tint_and_layer;
varying flat vec3 to_camera;

void vertex() {
	vec3 foot = MODEL_MATRIX[3].xyz;
	float distance_m = distance(foot, INV_VIEW_MATRIX[3].xyz);
	float side_m = length(MODEL_MATRIX[1].xyz) * step(from_m, distance_m);
	side_m *= smoothstep(reach_m, 0.8 * reach_m, distance_m);
	to_camera = normalize((INV_VIEW_MATRIX[3].xyz - foot) * vec3(1.0, 0.0, 1.0));
	vec3 right = vec3(to_camera.z, 0.0, -to_camera.x);
	VERTEX = foot + side_m * (right * (UV.x - 0.5) + vec3(0.0, 1.0 - UV.y, 0.0));
	tint_and_layer = INSTANCE_CUSTOM;
}

void fragment() {
	vec4 texel = texture(portraits, vec3(UV, tint_and_layer.a));
	vec3 picture = texel.rgb / max(texel.a, 0.01);
	ALBEDO = from_srgb(picture.r * mix(vec3(0.9, 0.8, 0.65), 0.92 * tint_and_layer.rgb, picture.g));
	ALPHA = texel.a;
	ALPHA_SCISSOR_THRESHOLD = 0.35;
	vec3 right = vec3(to_camera.z, 0.0, -to_camera.x);
	vec3 normal = 0.55 * to_camera + right * 3.5 * (UV.x - 0.5) + vec3(0.0, 2.0 * picture.b - 1.0, 0.0);
	NORMAL = normalize(mat3(VIEW_MATRIX) * normal);
	BACKLIGHT = vec3(0.14, 0.14, 0.07);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
