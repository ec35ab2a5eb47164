// The built-in particles of a RaycastVehicleTyreEffects: puffs of smoke or dust, and stones.
// COLOR is in sRGB. INSTANCE_CUSTOM holds a random number, the share of its life that has
// passed, and 1 for a stone.
shader_type spatial;
render_mode blend_mix, depth_draw_never, cull_disabled, specular_disabled, diffuse_lambert_wrap;

uniform sampler2D scene_depth : hint_depth_texture, filter_nearest, repeat_disable;

varying flat vec4 particle;

// Smooth lumps from -1 to 1: waves that bend each other.
float billows(vec2 at, float phase) {
	float sum = 0.0;
	float weight = 0.55;
	for (int octave = 0; octave < 3; octave++) {
		at += 0.6 * sin(at.yx * 1.3 + phase);
		sum += weight * sin(at.x + phase * 1.7) * cos(at.y - phase);
		at = mat2(vec2(1.5, 1.3), vec2(-1.3, 1.5)) * at;
		weight *= 0.55;
	}
	return sum;
}

void vertex() {
	float size_m = length(MODEL_MATRIX[0].xyz);
	particle = vec4(INSTANCE_CUSTOM.xyz, size_m);
	vec4 middle = VIEW_MATRIX * MODEL_MATRIX[3];
	// A puff that would fill the screen fades, and then is not drawn at all.
	float clearance = particle.z > 0.5 ? 1.0 : smoothstep(0.4, 1.6, -middle.z / size_m);
	COLOR.a *= clearance;
	VERTEX *= COLOR.a > 0.002 ? size_m : 0.0;
	MODELVIEW_MATRIX = mat4(vec4(1, 0, 0, 0), vec4(0, 1, 0, 0), vec4(0, 0, 1, 0), middle);
	MODELVIEW_NORMAL_MATRIX = mat3(1.0);
	if (!OUTPUT_IS_SRGB) {
		COLOR.rgb = pow(COLOR.rgb, vec3(2.2));
	}
}

void fragment() {
	vec2 offset = vec2(2.0, -2.0) * (UV - 0.5);
	float turn = TAU * particle.x + (fract(7.0 * particle.x) - 0.5) * 2.0 * particle.y;
	vec2 turned = mat2(vec2(cos(turn), sin(turn)), vec2(-sin(turn), cos(turn))) * offset;
	float lumps = billows(2.6 * turned, 40.0 * particle.x + 1.5 * particle.y);
	float radius = length(offset);

	float depth = texture(scene_depth, SCREEN_UV).r;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	depth = 2.0 * depth - 1.0;
#endif
	vec4 behind = INV_PROJECTION_MATRIX * vec4(2.0 * SCREEN_UV - 1.0, depth, 1.0);
	float room_m = VERTEX.z - behind.z / behind.w;

	float puff = smoothstep(0.0, 0.85, 1.0 - radius * radius + 0.75 * lumps - 0.25);
	puff *= (1.0 - smoothstep(0.55, 1.0, radius)) * smoothstep(0.0, 0.35 * particle.w, room_m);
	float stone = 1.0 - smoothstep(0.6, 0.8, radius + 0.3 * lumps);
	ALPHA = COLOR.a * mix(puff, stone, particle.z);
	ALBEDO = COLOR.rgb * (0.94 + 0.06 * lumps);
	// Light scatters through a cloud, so it is lit from above whichever way it is seen.
	NORMAL = normalize(VIEW_MATRIX[1].xyz + vec3(0.5 * offset, 0.2));
	BACKLIGHT = 0.15 * COLOR.rgb;
	ROUGHNESS = 1.0;
}
