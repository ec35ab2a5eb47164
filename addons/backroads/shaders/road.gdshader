// The default top of a Road or a Corner, and of a shoulder: asphalt with painted lines.
// It reads CUSTOM0, in metres: distance from the middle, half the width, distance from the
// piece's start, and the piece's length. So lines keep their size on any road.
shader_type spatial;

#include "road_noise.gdshaderinc"

uniform vec3 asphalt_color : source_color = vec3(0.255, 0.25, 0.245);
// The size of the stones: 1 is asphalt, and 3 is gravel.
uniform float coarseness : hint_range(0.5, 5.0) = 1.0;

group_uniforms lines;
uniform int markings : hint_enum("None", "Dashed Center", "Solid Center", "One Way") = 1;
uniform int lane_count : hint_range(1, 16) = 2;
uniform vec3 edge_line_color : source_color = vec3(0.88, 0.88, 0.85);
uniform vec3 center_line_color : source_color = vec3(0.92, 0.74, 0.25);
uniform float line_width_m : hint_range(0.0, 0.5) = 0.15;
uniform float edge_line_inset_m : hint_range(0.0, 3.0) = 0.45;
uniform float dash_period_m : hint_range(1.0, 30.0) = 9.0;
uniform float dash_share : hint_range(0.0, 1.0) = 0.4;

// The bits are those of the RoadGenerator's properties of the same names.
group_uniforms corner;
uniform bool is_corner = false;
uniform int open_edges : hint_range(0, 15) = 3;
uniform int marked_corners : hint_range(0, 15) = 15;

varying vec4 layout_m;

// How far a place on a Corner, measured from its middle, lies inside its edge line.
float inside_corner_line_m(vec2 at_m, float half_m) {
	float inside_m = half_m;
	for (int corner = 0; corner < 4; corner++) {
		vec2 side = vec2(corner < 2 ? 1.0 : -1.0, corner == 1 || corner == 2 ? 1.0 : -1.0);
		vec2 from_edges_m = half_m - at_m * side;
		bool is_open_x = (open_edges & (side.x > 0.0 ? 2 : 8)) != 0;
		bool is_open_z = (open_edges & (side.y > 0.0 ? 4 : 1)) != 0;
		bool is_round = (marked_corners & (1 << corner)) != 0;
		if (is_open_x && is_open_z) {
			float square_m = max(from_edges_m.x, from_edges_m.y);
			inside_m = min(inside_m, is_round ? length(from_edges_m) : square_m);
			continue;
		}
		inside_m = min(inside_m, is_open_x ? half_m : from_edges_m.x);
		inside_m = min(inside_m, is_open_z ? half_m : from_edges_m.y);
		if (is_round && !is_open_x && !is_open_z) {
			// A plain turn sweeps round the opposite corner.
			bool is_turn = open_edges == (side.x > 0.0 ? 8 : 2) + (side.y > 0.0 ? 1 : 4);
			float radius_m = is_turn ? 2.0 * half_m : half_m;
			inside_m = min(inside_m, radius_m - length(max(radius_m - from_edges_m, 0.0)));
		}
	}
	return inside_m - edge_line_inset_m;
}

void vertex() {
	layout_m = CUSTOM0;
}

void fragment() {
	vec2 at_m = layout_m.xz;
	float half_width_m = layout_m.y;
	float pixel_m = fwidth(at_m.x);
	float grain = noise(at_m * 70.0 / coarseness) + 0.35 * noise(at_m * 18.0 / coarseness);
	// Broad stains die away toward both ends, where the next piece's would not match.
	float from_end_m = min(at_m.y, layout_m.w - at_m.y);
	float stains = noise(at_m * vec2(0.9, 0.12)) + 0.5 * noise(at_m * vec2(2.5, 0.9));
	stains *= smoothstep(0.0, 3.0, from_end_m);

	float lane_m = 2.0 * half_width_m / float(lane_count);
	float lanes = (at_m.x + half_width_m) / lane_m;
	float has_lanes = markings == 0 || is_corner ? 0.0 : smoothstep(2.0, 2.5, lane_m);
	// Tyres polish two paths in each lane.
	float from_wheel_path_m = abs(abs(fract(lanes) - 0.5) * lane_m - 0.8);
	float polish = (1.0 - smoothstep(0.0, 0.6, from_wheel_path_m)) * has_lanes;
	vec3 asphalt = asphalt_color * (1.0 + 0.45 * grain + 0.16 * stains - 0.14 * polish);

	float divider = clamp(round(lanes), 1.0, max(float(lane_count - 1), 1.0));
	float from_divider_m = (lanes - divider) * lane_m;
	bool is_center = markings != 3 && int(divider) == (lane_count + 1) / 2;
	float dashed = band(from_divider_m, line_width_m, pixel_m);
	dashed *= bands(periods(layout_m, dash_period_m), dash_share);
	float doubled = band(from_divider_m, 2.4 * line_width_m, pixel_m);
	doubled -= band(from_divider_m, 0.8 * line_width_m, pixel_m);
	float lane_line = is_center && markings == 2 ? doubled : dashed;
	lane_line *= lane_count > 1 ? has_lanes : 0.0;

	float edge_m = half_width_m - edge_line_inset_m;
	float inside_m = edge_m - abs(at_m.x);
	if (is_corner) {
		inside_m = inside_corner_line_m(at_m - vec2(0.0, half_width_m), half_width_m);
		pixel_m = fwidth(inside_m);
	}
	float has_edges = markings == 0 ? 0.0 : smoothstep(0.5, 0.8, edge_m);
	float edge_line = band(inside_m, line_width_m, pixel_m) * has_edges;

	float wear = clamp(0.92 + 0.3 * grain + 0.2 * stains, 0.0, 1.0);
	ALBEDO = mix(asphalt, edge_line_color, edge_line * wear);
	ALBEDO = mix(ALBEDO, is_center ? center_line_color : edge_line_color, lane_line * wear);
	ROUGHNESS = 0.92 - 0.1 * polish - 0.2 * max(edge_line, lane_line);
	SPECULAR = 0.3;
}
