// What the roads' shaders share.

float hash(vec2 cell) {
	uvec2 bits = uvec2(ivec2(cell) + 65536) * uvec2(1597334673u, 3812015801u);
	uint mixed = (bits.x ^ bits.y) * 1597334673u;
	return float(mixed >> 8u) / 16777216.0;
}

// From -0.5 to 0.5, fading to 0 where a cell is smaller than a pixel and would shimmer.
float noise(vec2 at) {
	vec2 cell = floor(at);
	vec2 blend = smoothstep(0.0, 1.0, at - cell);
	float near = mix(hash(cell), hash(cell + vec2(1.0, 0.0)), blend.x);
	float far = mix(hash(cell + vec2(0.0, 1.0)), hash(cell + vec2(1.0, 1.0)), blend.x);
	return (mix(near, far, blend.y) - 0.5) * (1.0 - smoothstep(0.4, 1.4, length(fwidth(at))));
}

// The share of this pixel that a band around zero covers.
float band(float offset, float width, float pixel) {
	float reach = max(pixel, 1e-5);
	float covered = min(offset + reach * 0.5, width * 0.5) - max(offset - reach * 0.5, -width * 0.5);
	return clamp(covered / reach, 0.0, 1.0);
}

// The same for bands that cover `share` of the middle of each whole number of `count`.
float bands(float count, float share) {
	float pixel = fwidth(count);
	return mix(band(fract(count) - 0.5, share, pixel), share, smoothstep(0.3, 1.0, pixel));
}

// How many periods lie behind a place, once they are stretched to fit its piece a whole number
// of times. So a pattern runs on across a join.
float periods(vec4 place_m, float period_m) {
	return place_m.z / place_m.w * max(round(place_m.w / period_m), 1.0);
}
