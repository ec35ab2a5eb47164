// A sky with clouds, whose horizon is the colour of the haze, so that far hills melt into it.
// It does not read TIME, so Godot filters its reflections once and not in every frame.
shader_type sky;
render_mode use_debanding;

#include "../color.gdshaderinc"

uniform sampler2D cloud_noise : filter_linear_mipmap, repeat_enable;

group_uniforms set_by_the_atmosphere;
uniform vec3 zenith_color : source_color = vec3(0.25, 0.45, 0.75);
uniform vec3 middle_color : source_color = vec3(0.55, 0.75, 0.85);
uniform vec3 horizon_color : source_color = vec3(0.95, 0.85, 0.75);
uniform vec3 haze_color : source_color = vec3(0.7, 0.75, 0.8);
uniform vec3 sun_color : source_color = vec3(1.0, 0.85, 0.65);
uniform vec3 cloud_color : source_color = vec3(1.0, 0.92, 0.85);
uniform vec3 cloud_shade_color : source_color = vec3(0.6, 0.63, 0.72);
uniform vec3 to_sun = vec3(0.0, 0.3, -0.95);
uniform float sun_scatter = 0.3;
uniform float cloud_cover = 0.45;

float cloud_depth(vec2 place) {
	float banks = texture(cloud_noise, place * 0.04 + 0.3).r;
	float heaps = texture(cloud_noise, place * vec2(0.2, 0.15)).r;
	float wisps = texture(cloud_noise, place * 0.7).r;
	return 0.45 * banks + 0.43 * heaps + 0.12 * wisps - 1.0 + cloud_cover;
}

void sky() {
	float up = max(EYEDIR.y, 0.0);
	float sunward = max(dot(EYEDIR, to_sun), 0.0);
	float glow = 0.5 + 0.5 * dot(EYEDIR, to_sun);
	vec3 sun = to_linear(sun_color);
	vec3 haze = to_linear(haze_color);
	// Straight from blue to gold would pass through a muddy purple.
	vec3 color = mix(to_linear(zenith_color), to_linear(middle_color), exp(-4.0 * up));
	color = mix(color, to_linear(horizon_color), exp(-up * (14.0 - 8.0 * glow)) * (0.6 + 0.4 * glow));
	color += sun * 10.0 * smoothstep(0.99978, 0.99995, sunward);

	// A cloud is lit where it thins toward the sun.
	vec2 place = EYEDIR.xz / (up + 0.12);
	float depth = cloud_depth(place);
	float thinning = depth - cloud_depth(place * 0.975 + 0.06 * to_sun.xz);
	float lit = smoothstep(-0.09, 0.07, thinning + 0.05 - 0.55 * depth);
	vec3 cloud = mix(to_linear(cloud_shade_color), 1.25 * to_linear(cloud_color), lit);
	cloud += sun * lit * 0.6 * pow(sunward, 16.0);
	color = mix(color, cloud, 0.92 * smoothstep(0.0, 0.11, depth) * smoothstep(0.015, 0.14, up));

	color += sun * (0.45 * pow(sunward, 50.0) + 0.9 * pow(sunward, 700.0));
	color = mix(haze, color, smoothstep(-0.01, 0.035, EYEDIR.y));
	// Godot's own formula for the sun's glow in fog.
	color += sun * sun_scatter * pow(sunward, 8.0) * exp(-5.0 * up);
	COLOR = from_linear(color);
}
