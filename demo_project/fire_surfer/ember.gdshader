// Dark crust with glowing veins, hottest at its outline.
shader_type spatial;
render_mode unshaded;

uniform vec3 crust : source_color;
uniform vec3 glow : source_color;
uniform float energy = 2.0;

varying vec3 place_m;

void vertex() {
	place_m = VERTEX;
}

void fragment() {
	vec3 flow = place_m * 16.0 - vec3(0.0, 3.0 * TIME, 0.0);
	flow += 1.3 * sin(flow.yzx * 0.7);
	float vein = smoothstep(0.45, 0.0, abs(dot(sin(flow), cos(flow.zxy))));
	float rim = pow(1.0 - clamp(dot(NORMAL, VIEW), 0.0, 1.0), 1.6);
	ALBEDO = crust + glow * energy * (rim + 0.25 * vein);
}
