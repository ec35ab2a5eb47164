// The built-in patterns of a SkidMarkRibbonLook.
// COLOR.a is a point's intensity and fade. UV.x runs across the mark, and UV.y along it.
// UV2.x is 0 where the tyre rolled, and 1 where it slid.
shader_type spatial;
render_mode blend_mix, depth_draw_never, cull_disabled, specular_disabled;

const int RUBBER = 0;
const int RUT = 1;
// UV.y may drop by a multiple of this between two quads, so every pattern repeats in it.
const float V_PERIOD = 64.0;

uniform int pattern : hint_enum("Rubber", "Rut", "Track") = 0;
uniform vec4 color : source_color = vec4(0.04, 0.036, 0.032, 0.9);

float hash(vec2 cell) {
	uvec2 bits = uvec2(ivec2(cell) + 64) * uvec2(0x9E3779B1u, 0x85EBCA77u);
	uint mixed = (bits.x ^ bits.y ^ (bits.y >> 15u)) * 0xC2B2AE3Du;
	return float((mixed ^ (mixed >> 13u)) * 0x27D4EB2Fu >> 8u) / 16777216.0;
}

// From -1 to 1, with this many cells across the mark and in one repeat along it.
float noise(vec2 uv, vec2 cells) {
	vec2 at = uv * cells;
	vec2 low = floor(at);
	vec2 share = smoothstep(0.0, 1.0, at - low);
	vec2 rows = mod(low.y + vec2(0.0, 1.0), V_PERIOD * cells.y);
	float near = mix(hash(vec2(low.x, rows.x)), hash(vec2(low.x + 1.0, rows.x)), share.x);
	float far = mix(hash(vec2(low.x, rows.y)), hash(vec2(low.x + 1.0, rows.y)), share.x);
	return 2.0 * mix(near, far, share.y) - 1.0;
}

// How much of a detail with this many cells is left, when a pixel covers `pixel` of UV.
float resolved(vec2 pixel, vec2 cells) {
	return 1.0 - smoothstep(0.25, 0.8, max(pixel.x * cells.x, pixel.y * cells.y));
}

// The height of a rut or a track: -1 on its floor, 0 on untouched ground.
float relief(vec2 uv, float smear, vec2 pixel) {
	bool is_rut = pattern == RUT;
	float crumble = noise(uv, vec2(2.0, 7.0)) * resolved(pixel, vec2(2.0, 7.0));
	float side = 2.0 * abs(uv.x - 0.5) + crumble * (is_rut ? 0.09 : 0.035);
	float trough = 1.0 - smoothstep(is_rut ? 0.4 : 0.56, 0.76, side);
	float bank = smoothstep(0.62, 0.8, side) * (1.0 - smoothstep(0.8, 1.05, side));
	// The lugs of the two halves make staggered chevrons, either side of a middle rib.
	float lug = sin(TAU * (10.0 * uv.y + 1.1 * side + 0.5 * step(0.5, uv.x)));
	float print = smoothstep(0.0, 0.9, lug) * smoothstep(0.04, 0.16, side);
	print = mix(0.3, print, (1.0 - smear) * resolved(pixel, vec2(4.0, 10.0)));
	float drag = noise(uv, vec2(11.0, 0.5)) * resolved(pixel, vec2(11.0, 0.5));
	float grit = noise(uv, vec2(9.0, 26.0)) * resolved(pixel, vec2(9.0, 26.0));
	float ground = -1.0 + 0.5 * print + (0.06 + 0.3 * smear) * drag;
	return trough * ground + 0.35 * bank + grit * (is_rut ? 0.2 : 0.03 + 0.12 * bank);
}

void vertex() {
	// Sliding along the line of sight changes no pixel, and keeps far marks above the ground.
	if (PROJECTION_MATRIX[3][3] == 0.0) {
		VERTEX -= 0.002 * (MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz * mat3(MODELVIEW_MATRIX);
	}
}

void fragment() {
	vec2 pixel = fwidth(UV);
	float inside = min(UV.x, 1.0 - UV.x);
	ROUGHNESS = 1.0;
	if (pattern == RUBBER) {
		float ribs = 5.0 * UV.x;
		float groove = smoothstep(0.3, 0.47, abs(fract(ribs) - 0.5)) * step(0.1, inside);
		groove = mix(0.22, groove, resolved(pixel, vec2(8.0, 0.0)));
		float streak = noise(UV, vec2(17.0, 0.375)) * resolved(pixel, vec2(17.0, 0.375));
		float blotch = noise(UV, vec2(1.5, 0.75));
		float grain = noise(UV, vec2(14.0, 48.0)) * resolved(pixel, vec2(14.0, 48.0));
		// A light mark catches only the tops of the stones, and a heavy one fills in.
		float patchy = (0.2 * streak + 0.14 * blotch + 0.16 * grain) * (1.3 - COLOR.a);
		float rubber = (0.92 + 1.5 * patchy) * (1.0 - 0.55 * groove);
		ALBEDO = color.rgb;
		ALPHA = COLOR.a * color.a * min(rubber, 1.0) * smoothstep(0.0, 0.1, inside);
	} else {
		float height = relief(UV, UV2.x, pixel);
		float across = relief(UV + vec2(0.02, 0.0), UV2.x, pixel) - height;
		float along = relief(UV + vec2(0.0, 0.006), UV2.x, pixel) - height;
		float depth = 3.5 * resolved(pixel, vec2(3.0, 0.0));
		NORMAL = normalize(NORMAL - depth * (across * TANGENT - along * BINORMAL));
		// Light reaches the floor less, and what is turned up is paler.
		float shade = 1.0 + (pattern == RUT ? 0.85 : 0.4) * (height + 0.7);
		ALBEDO = min(color.rgb * pow(max(shade, 0.2), OUTPUT_IS_SRGB ? 1.0 : 2.2), 1.0);
		float cover = mix(1.0, 0.75, smoothstep(-0.5, 0.1, height));
		ALPHA = COLOR.a * color.a * cover * smoothstep(0.0, 0.12, inside);
	}
}
