// Stands in for a ParticleProcessMaterial in the frame of an origin shift.
shader_type particles;
render_mode disable_velocity, keep_data;

uniform vec3 travel;
uniform int stamp;

void start() {
	ACTIVE = false;
}

void process() {
	// A frame may take several steps, so a particle that has moved is stamped in the lowest bits
	// of its colour, which the emitter's own material works out afresh.
	uvec3 mark = (uvec3(uint(stamp)) >> uvec3(0u, 8u, 16u)) & uvec3(255u);
	uvec3 bits = floatBitsToUint(max(COLOR.rgb, vec3(1e-4)));
	if ((bits & uvec3(255u)) != mark) {
		COLOR.rgb = uintBitsToFloat((bits & ~uvec3(255u)) | mark);
		TRANSFORM[3].xyz += travel;
	}
	TRANSFORM[3].xyz += VELOCITY * DELTA;
	CUSTOM.y += DELTA / LIFETIME;
}
