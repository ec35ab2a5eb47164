// A shader's colours are sRGB in Compatibility and linear in the other renderers. These give the
// same look in all of them.

#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
const float GAMMA = 1.0;
#else
const float GAMMA = 2.2;
#endif

vec3 from_srgb(vec3 color) {
	return pow(max(color, 0.0), vec3(GAMMA));
}

vec3 to_linear(vec3 color) {
	return pow(max(color, 0.0), vec3(2.2 / GAMMA));
}

vec3 from_linear(vec3 color) {
	return pow(max(color, 0.0), vec3(GAMMA / 2.2));
}

vec3 shaded(vec3 color, float brightness) {
	return color * pow(max(brightness, 0.0), GAMMA);
}
