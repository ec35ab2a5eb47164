// Farmland, woods, rock and snow. land_cover.gd holds the maps and the same formulas.
// A chunk's UV is its true X and Z wrapped at 8,192 m, and VERTEX.y is its true height.
shader_type spatial;

#include "color.gdshaderinc"

const float PERIOD_M = 8192.0;
const vec2 FIELD_SIZE_M = vec2(256.0, 128.0);

uniform vec3 grass_color : source_color = vec3(0.4, 0.48, 0.22);
uniform vec3 dry_grass_color : source_color = vec3(0.6, 0.56, 0.31);
uniform vec3 wood_floor_color : source_color = vec3(0.29, 0.33, 0.17);
uniform vec3 canopy_color : source_color = vec3(0.17, 0.27, 0.17);
uniform vec3 rock_color : source_color = vec3(0.45, 0.41, 0.39);
uniform vec3 sand_color : source_color = vec3(0.7, 0.64, 0.5);
uniform vec3 snow_color : source_color = vec3(0.93, 0.94, 0.97);
uniform vec3 deep_water_color : source_color = vec3(0.06, 0.22, 0.28);

group_uniforms set_by_the_land_cover;
uniform sampler2D woods_map : filter_linear_mipmap;
uniform sampler2D crop_map : source_color, filter_nearest;
uniform float farm_line_m = 150.0;
uniform float tree_line_m = 620.0;

group_uniforms set_by_the_terrain;
uniform float terrain_sand_height;
uniform float terrain_snow_height;
uniform float terrain_rock_slope;
uniform float terrain_sea_level;
uniform sampler2D terrain_grain : filter_linear_mipmap_anisotropic;

varying float height_m;
varying vec3 ground_normal;

// Two slopes, the noise that they are of, and a second noise, each within about ±0.6.
vec4 grain(vec2 uv) {
	return texture(terrain_grain, uv) * 2.0 - 1.0;
}

float bend_m(float along_m) {
	float angle = TAU * along_m / PERIOD_M;
	return 110.0 * sin(3.0 * angle) + 22.0 * sin(11.0 * angle);
}

float woodedness(vec2 place_m) {
	float upland = 0.2 * smoothstep(0.6 * farm_line_m, 1.4 * farm_line_m, height_m);
	float alpine = 0.7 * smoothstep(0.6 * tree_line_m, 1.2 * tree_line_m, height_m);
	return texture(woods_map, place_m / PERIOD_M).r - 0.57 + upland - alpine;
}

// The crop here, with its rows, inside a margin of grass.
vec3 field(vec2 place_m, vec3 grass, float fray_m) {
	float x_m = place_m.x + bend_m(place_m.y);
	vec2 bent_m = vec2(x_m, place_m.y + bend_m(x_m));
	vec2 on_grid = bent_m / FIELD_SIZE_M;
	on_grid.x -= fract(floor(on_grid.y) * 3.0 / 8.0);
	vec4 crop = textureLod(crop_map, (floor(on_grid) + 0.5) * FIELD_SIZE_M / PERIOD_M, 0.0);

	float row = bent_m.y / 2.0;
	float furrows = cos(TAU * row) * (1.0 - smoothstep(0.1, 0.5, fwidth(row)));
	float swathes = cos(TAU * row / 8.0) * (1.0 - smoothstep(0.8, 4.0, fwidth(row)));
	vec3 color = shaded(crop.rgb, 1.0 + crop.a * (0.12 * furrows + 0.06 * swathes));
	color = mix(color, grass, 0.6 * crop.a * crop.a * crop.a * smoothstep(0.3, -0.8, furrows));

	vec2 inside_m = (0.5 - abs(fract(on_grid) - 0.5)) * FIELD_SIZE_M;
	float sown = smoothstep(3.0, 5.0, min(inside_m.x, inside_m.y) + fray_m);
	return mix(shaded(grass, 0.85), color, sown * mix(0.6, 0.95, min(4.0 * crop.a, 1.0)));
}

void vertex() {
	height_m = VERTEX.y;
	ground_normal = NORMAL;
}

void fragment() {
	vec3 normal = normalize(ground_normal);
	float slope = acos(clamp(normal.y, 0.0, 1.0));
	vec4 broad = grain(UV / 2048.0);
	// Each is bent by a coarser one, or its tiles would line up in rows.
	vec4 middle = grain(UV / 256.0 + 0.2 * broad.ba);
	vec4 fine = grain(UV / 32.0 + 0.3 * middle.ba);
	vec4 blades = grain(UV / 4.0 + 0.2 * fine.ba);
	float ragged = broad.a + 0.5 * middle.a + 0.2 * fine.a;

	float dryness = broad.b + 0.6 * middle.b + 0.4 * fine.a + height_m / tree_line_m * 0.6;
	vec3 grass = mix(grass_color, dry_grass_color, smoothstep(-0.4, 1.1, dryness));
	float farmed = smoothstep(farm_line_m + 10.0, farm_line_m, height_m + 30.0 * ragged);
	farmed *= smoothstep(0.36, 0.28, slope) * smoothstep(2.0, 4.0, height_m - terrain_sea_level);
	vec3 color = mix(grass, field(UV, grass, 2.0 * fine.b), farmed);

	// Beyond the last trees, the ground itself is painted as their crowns.
	float wood = smoothstep(-0.012, 0.012, woodedness(UV) + 0.03 * middle.a);
	float crowns = smoothstep(150.0, 1200.0, length(VERTEX));
	vec3 canopy = shaded(canopy_color, 1.0 + 0.55 * middle.a + 0.3 * broad.b);
	color = mix(color, mix(wood_floor_color, canopy, crowns), wood);

	float over_sand_m = height_m - terrain_sand_height + 0.8 * ragged;
	float rock = smoothstep(-0.04, 0.04, slope - terrain_rock_slope + 0.12 * ragged
			+ 0.2 * smoothstep(0.8 * tree_line_m, 1.4 * tree_line_m, height_m));
	float snow = smoothstep(-15.0, 15.0, height_m - terrain_snow_height + 160.0 * ragged);
	snow *= smoothstep(0.2, 0.1, slope - terrain_rock_slope + 0.2 * middle.b);
	vec4 strata = grain(vec2((UV.x + UV.y) / 2048.0, height_m / 500.0));
	color = mix(color, sand_color, smoothstep(0.3, -0.3, over_sand_m));
	color = mix(color, shaded(rock_color, 1.0 + 0.2 * strata.b + 0.1 * middle.b), rock);
	color = shaded(color, 1.0 + 0.05 * middle.a + 0.08 * fine.b + 0.14 * blades.a);
	color = mix(color, snow_color, snow);
	float depth_m = max(terrain_sea_level - height_m, 0.0);
	color = mix(color, deep_water_color, 1.0 - exp(-depth_m / 2.0));

	vec2 tilt = 0.04 * fine.rg + 0.1 * blades.rg + 0.5 * wood * crowns * middle.rg;
	tilt += max(rock, 0.4 * snow) * (0.7 * broad.rg + 0.3 * middle.rg + 0.2 * fine.rg);
	ALBEDO = color;
	NORMAL = normalize(mat3(VIEW_MATRIX) * (normal - vec3(tilt.x, 0.0, tilt.y)));
	// Stalks stand up into a low sun, which would only graze bare ground.
	BACKLIGHT = vec3(0.18 * (1.0 - max(rock, snow)) * (1.0 - wood));
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
