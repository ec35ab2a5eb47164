//! `SkidMarkRibbonLook`.

use backroads_base::{SurfaceKind, check};
use backroads_skid::marks::{MarkLook, MarkPattern};
use godot::classes::{Material, ShaderMaterial};

use super::contacts::surface_named;
use crate::support::built_in_material;
use crate::support::prelude::*;
use crate::support::properties::Choice;

const SHADER: &str = include_str!("../../../../addons/backroads/shaders/skid_mark.gdshader");

impl Choice for MarkPattern {
    const OPTIONS: &[Self] = &[Self::Rubber, Self::Rut, Self::Track];
}

class! {
    /// The mark that a tyre leaves on one surface.
    ///
    /// Put it in a [SkidMarkRibbon]'s `looks`, under the surface's name. A new one is rubber.
    pub struct SkidMarkRibbonLook: Resource {
        pub(super) look: MarkLook,
        /// The shared material, which keeps its shader compiled, and this look's copy.
        built_in: Option<(Gd<Material>, Gd<ShaderMaterial>)>,
    }
    properties() {
        /// Draws these marks in place of [member pattern] and [member color]. It should be
        /// transparent and use vertex alpha, which holds the intensity and the fade.
        #[export]
        material: Option<Gd<Material>>;
        /// What is drawn while [member material] is empty.
        #[export(enum = (Rubber, Rut, Track))]
        pattern: i64 => look.pattern, then set_uniforms;
        /// The pattern's colour. Alpha is the opacity of the darkest mark. For a rut or a track,
        /// take the ground's colour and darken it.
        #[export]
        color: Color => look.color, in check::not_negative, then set_uniforms;
        /// The intensity that contact alone gives. With 0, only a sliding tyre marks.
        #[export(range = (0.0, 1.0, 0.01))]
        rolling_intensity: f64 => look.rolling_intensity, in 0.0..=1.0;
        /// The mark's width over the tyre's. A rut needs about 1.4, for its banks.
        #[export(range = (0.1, 3.0, 0.01))]
        width_scale: f64 => look.width_scale, in 0.01..=100.0;
    }
    members {
        /// Flat streaks from the tread's ribs.
        #[constant]
        const PATTERN_RUBBER: i32 = 0;
        /// A rough trough with crumbling banks, as in dirt.
        #[constant]
        const PATTERN_RUT: i32 = 1;
        /// A crisp, pressed print of the tread, as in snow.
        #[constant]
        const PATTERN_TRACK: i32 = 2;
    }
}

#[godot_api(secondary)]
impl SkidMarkRibbonLook {
    /// A new copy of the look of a built-in surface, such as `"snow"`, to change as you like. An
    /// unknown name gives an error and rubber.
    #[func]
    fn from_name(name: StringName) -> Gd<Self> {
        Self::of(surface_named(&name, &*Self::new_gd().bind()))
    }
}

impl SkidMarkRibbonLook {
    pub(super) fn of(surface: SurfaceKind) -> Gd<Self> {
        let mut resource = Self::new_gd();
        resource.bind_mut().look = MarkLook::of(surface);
        resource
    }

    /// What draws it, in a ribbon that has `rubber` as its own material.
    pub(super) fn drawn_with(&mut self, rubber: Option<&Gd<Material>>) -> Gd<Material> {
        let rubber = rubber.filter(|_| self.look.pattern == MarkPattern::Rubber);
        if let Some(material) = self.material.as_ref().or(rubber) {
            return material.clone();
        }
        if let Some((_, own)) = &self.built_in {
            return own.clone().upcast();
        }
        let shared = built_in_material::shared(SHADER);
        let own: Gd<ShaderMaterial> = shared.duplicate_resource().cast();
        self.built_in = Some((shared, own.clone()));
        self.set_uniforms();
        own.upcast()
    }

    fn set_uniforms(&mut self) {
        let (pattern, color) = (self.get_pattern(), self.get_color());
        if let Some((_, material)) = &mut self.built_in {
            material.set_shader_parameter("pattern", &pattern.to_variant());
            material.set_shader_parameter("color", &color.to_variant());
        }
    }
}
