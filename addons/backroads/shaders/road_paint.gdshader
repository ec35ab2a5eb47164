// The lines of a junction, on ribbons that lie on its surface. They match road.gdshader's.
// CUSTOM0 holds the distance from the line's middle, its width, and the width of the bare strip
// down a double line, in metres, and then 0, 1 for a centre line, or 2 for the path that tyres
// wear. U counts dashes. V is the share of each that is painted, or how deeply a path is worn.
shader_type spatial;
render_mode depth_draw_never;

#include "road_noise.gdshaderinc"

uniform vec3 edge_line_color : source_color = vec3(0.88, 0.88, 0.85);
uniform vec3 center_line_color : source_color = vec3(0.92, 0.74, 0.25);

varying vec4 line_m;
varying vec2 at_m;

// How much tyres darken asphalt. The Compatibility renderer blends in sRGB, where less does it.
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
const float POLISH = 0.07;
#else
const float POLISH = 0.14;
#endif

void vertex() {
	line_m = CUSTOM0;
	at_m = VERTEX.xz;
	// Drawn nearer along its line of sight, it covers the same pixels and never sinks in.
	vec3 seen_m = (MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;
	bool is_orthogonal = PROJECTION_MATRIX[3][3] == 1.0;
	seen_m = is_orthogonal ? seen_m + vec3(0.0, 0.0, 0.02) : seen_m * 0.996;
	POSITION = PROJECTION_MATRIX * vec4(seen_m, 1.0);
}

void fragment() {
	float pixel_m = fwidth(line_m.x);
	float cover = band(line_m.x, line_m.y, pixel_m) - band(line_m.x, line_m.z, pixel_m);
	float dashes = bands(UV.x, UV.y);
	float grain = noise(at_m * 70.0) + 0.35 * noise(at_m * 18.0);
	float wear = clamp(0.92 + 0.3 * grain + 0.2 * noise(at_m * 0.9), 0.0, 1.0);
	ALBEDO = line_m.w > 0.5 ? center_line_color : edge_line_color;
	ALPHA = cover * (UV.y > 0.99 ? 1.0 : dashes) * wear;
	ROUGHNESS = 0.72;
	SPECULAR = 0.3;
	if (line_m.w > 1.5) {
		ALBEDO = vec3(0.0);
		ALPHA = POLISH * UV.y * (1.0 - smoothstep(0.0, 0.5 * line_m.y, abs(line_m.x)));
	}
}
