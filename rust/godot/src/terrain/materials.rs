//! The materials of the ground and the sea.

use backroads_base::WorldPosition;
use backroads_terrain::{SurfaceRules, UV_PERIOD_M, grain};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{
    Image, ImageTexture, Material, MeshInstance3D, PlaneMesh, RenderingServer, StandardMaterial3D,
    image,
};
use godot::prelude::*;

use crate::convert::IntoGodot;
use crate::support::built_in_material;

// Built in, so that they work wherever the addon is put and whatever an export leaves out.
const GROUND_SHADER: &str = include_str!("../../../../addons/backroads/shaders/terrain.gdshader");
const SEA_SHADER: &str = include_str!("../../../../addons/backroads/shaders/sea.gdshader");

const DEBUG_COLOUR_COUNT: u8 = 8;

/// What the user has chosen.
#[derive(Clone, Default, PartialEq)]
pub struct MaterialSettings {
    pub ground: Option<Gd<Material>>,
    pub sea: Option<Gd<Material>>,
    pub render_layers: u32,
    pub casts_shadow: bool,
    pub shows_levels: bool,
    pub surfaces: SurfaceRules,
    pub sea_level_m: Option<f64>,
}

/// The chosen materials, or ours in their place.
pub struct TerrainMaterials {
    settings: MaterialSettings,
    default_ground: Gd<Material>,
    default_sea: Gd<Material>,
    level_colours: Vec<Gd<Material>>,
    grain: Option<Gd<ImageTexture>>,
    unit_square: Gd<PlaneMesh>,
}

impl TerrainMaterials {
    pub fn new() -> Self {
        let mut unit_square = PlaneMesh::new_gd();
        unit_square.set_size(Vector2::ONE);
        Self {
            settings: MaterialSettings::default(),
            default_ground: built_in_material::unshared(GROUND_SHADER),
            default_sea: built_in_material::unshared(SEA_SHADER),
            level_colours: Vec::new(),
            grain: grain_texture(),
            unit_square,
        }
    }

    /// Returns whether the chunks need their materials again.
    pub fn set(&mut self, settings: MaterialSettings) -> bool {
        if settings.shows_levels && self.level_colours.is_empty() {
            self.level_colours = (0..DEBUG_COLOUR_COUNT).map(level_colour).collect();
        }
        std::mem::replace(&mut self.settings, settings) != self.settings
    }

    /// Tells the shaders about the world. It goes by the server, so no user's material is saved
    /// with these values.
    pub fn set_uniforms(&self, origin_m: WorldPosition) {
        let rules = self.settings.surfaces;
        let rock_slope_rad = rules.rock_slope_deg.to_radians();
        let sea_level_m = self.settings.sea_level_m.unwrap_or(-1e9);
        let wrapped_origin_m = origin_m.rem_euclid(WorldPosition::splat(UV_PERIOD_M));
        let grain = self.grain.as_ref().map(|texture| texture.get_rid());
        let uniforms = [
            ("terrain_sand_height", rules.sand_height_m.to_variant()),
            ("terrain_snow_height", rules.snow_height_m.to_variant()),
            ("terrain_rock_slope", rock_slope_rad.to_variant()),
            ("terrain_sea_level", sea_level_m.to_variant()),
            ("terrain_origin", wrapped_origin_m.into_godot().to_variant()),
            ("terrain_grain", grain.unwrap_or(Rid::Invalid).to_variant()),
        ];
        for material in [self.ground_material(), self.sea_material()] {
            for (name, value) in &uniforms {
                RenderingServer::singleton().material_set_param(material.get_rid(), *name, value);
            }
        }
    }

    pub fn apply(&self, chunk: &mut Gd<MeshInstance3D>, level: u8) {
        chunk.set_material_override(if self.settings.shows_levels {
            &self.level_colours[usize::from(level % DEBUG_COLOUR_COUNT)]
        } else {
            self.ground_material()
        });
        chunk.set_layer_mask(self.settings.render_layers);
        chunk.set_cast_shadows_setting(if self.settings.casts_shadow {
            ShadowCastingSetting::ON
        } else {
            ShadowCastingSetting::OFF
        });
    }

    /// The water for a chunk, if any of it is under the sea.
    pub fn sea_over(&self, lowest_m: f64, size_m: f64) -> Option<Gd<MeshInstance3D>> {
        let level_m = self.settings.sea_level_m.filter(|&it| lowest_m < it)?;
        let mut sea = MeshInstance3D::new_alloc();
        sea.set_name("Sea");
        sea.set_mesh(&self.unit_square);
        sea.set_material_override(self.sea_material());
        sea.set_layer_mask(self.settings.render_layers);
        sea.set_cast_shadows_setting(ShadowCastingSetting::OFF);
        sea.set_position(Vector3::UP * level_m as f32);
        sea.set_scale(Vector3::splat(size_m as f32));
        Some(sea)
    }

    fn ground_material(&self) -> &Gd<Material> {
        (self.settings.ground.as_ref()).unwrap_or(&self.default_ground)
    }

    fn sea_material(&self) -> &Gd<Material> {
        self.settings.sea.as_ref().unwrap_or(&self.default_sea)
    }
}

fn level_colour(level: u8) -> Gd<Material> {
    let mut material = StandardMaterial3D::new_gd();
    // Three steps round the wheel at a time keep neighbouring levels far apart.
    let hue = f64::from(level * 3 % DEBUG_COLOUR_COUNT) / f64::from(DEBUG_COLOUR_COUNT);
    material.set_albedo(Color::from_hsv(hue, 0.6, 0.8));
    material.upcast()
}

fn grain_texture() -> Option<Gd<ImageTexture>> {
    let (side, texels) = (grain::SIDE as i32, PackedArray::from(grain::texels()));
    let mut image = Image::create_from_data(side, side, false, image::Format::RGBA8, &texels)?;
    image.generate_mipmaps();
    ImageTexture::create_from_image(&image)
}
