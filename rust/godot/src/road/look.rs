//! Which material each part of a road takes.

use std::sync::LazyLock;

use backroads_road::{Algorithm, RoadPart};
use godot::classes::{Material, ShaderMaterial};
use godot::prelude::*;

use super::values::Values;
use crate::support::built_in_material;

/// A shader's code. One that is compiled into the library has no folder to include a file from.
macro_rules! shader {
    ($name:literal) => {
        LazyLock::new(|| {
            let code = include_str!(concat!("../../../../addons/backroads/shaders/", $name));
            code.replace("#include \"road_noise.gdshaderinc\"", NOISE)
        })
    };
}

const NOISE: &str = include_str!("../../../../addons/backroads/shaders/road_noise.gdshaderinc");
static ASPHALT: LazyLock<String> = shader!("road.gdshader");
static CONCRETE: LazyLock<String> = shader!("road_concrete.gdshader");
static STEEL: LazyLock<String> = shader!("road_steel.gdshader");
static WOOD: LazyLock<String> = shader!("road_wood.gdshader");
pub static PAINT: LazyLock<String> = shader!("road_paint.gdshader");

const VERGE_COLORS: [(&str, u32); 7] = [
    ("dirt", 0x6b553f),
    ("gravel", 0x8a8172),
    ("grass", 0x4f6b33),
    ("rock", 0x77736e),
    ("sand", 0xbfa878),
    ("snow", 0xe6ebf0),
    ("ice", 0xb4cfdc),
];

/// The user's materials and markings.
#[derive(Clone, PartialEq)]
pub struct Look {
    pub main: Option<Gd<Material>>,
    pub sides: Option<Gd<Material>>,
    pub shoulder: Option<Gd<Material>>,
    pub kerb: Option<Gd<Material>>,
    pub guard_rail: Option<Gd<Material>>,
    pub lane_count: i64,
    pub markings: i64,
    pub marked_corners: u32,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            main: None,
            sides: None,
            shoulder: None,
            kerb: None,
            guard_rail: None,
            lane_count: 2,
            markings: 1,
            marked_corners: 0b1111,
        }
    }
}

/// All that decides a road's materials.
#[derive(Clone, Default, PartialEq)]
pub struct Style {
    algorithm: Algorithm,
    look: Look,
    custom: Vec<Option<Gd<Material>>>,
    open_edges: u32,
    has_verge: bool,
    shoulder_surface: StringName,
}

impl Style {
    /// `custom` are the materials of the vertex groups or sub-meshes.
    pub fn new(values: &Values, custom: Vec<Option<Gd<Material>>>) -> Self {
        Self {
            algorithm: values.shape.algorithm,
            look: values.look.clone(),
            custom,
            open_edges: values.shape.open_edges,
            has_verge: values.shape.shoulder_width_m > 0.0 || values.shape.use_kerbs,
            shoulder_surface: values.shoulder_surface.clone(),
        }
    }

    fn material(&self, part: RoadPart) -> Gd<Material> {
        let chosen = match part {
            RoadPart::Main => &self.look.main,
            RoadPart::Sides => &self.look.sides,
            RoadPart::Shoulder => &self.look.shoulder,
            RoadPart::Kerb => &self.look.kerb,
            RoadPart::GuardRail => &self.look.guard_rail,
            RoadPart::Custom(number) => self.custom.get(number).unwrap_or(&None),
        };
        chosen.clone().unwrap_or_else(|| self.built_in(part))
    }

    fn built_in(&self, part: RoadPart) -> Gd<Material> {
        match (part, self.algorithm) {
            (RoadPart::Main, Algorithm::Road | Algorithm::Corner) => self.asphalt(),
            (RoadPart::Shoulder, _) => self.shoulder(),
            (RoadPart::Kerb, _) => varied(&CONCRETE, &[("joint_spacing_m", 1.0.to_variant())]),
            (RoadPart::GuardRail, _) | (_, Algorithm::Rail) => varied(&STEEL, &[]),
            (_, Algorithm::WoodBoard) => varied(&WOOD, &[]),
            (RoadPart::Main, Algorithm::Tube) => {
                varied(&CONCRETE, &[("stripe_width_m", 0.2.to_variant())])
            }
            _ => varied(&CONCRETE, &[]),
        }
    }

    fn asphalt(&self) -> Gd<Material> {
        let (look, plain) = (&self.look, Look::default());
        let is_corner = self.algorithm == Algorithm::Corner;
        let parameters = [
            (
                look.lane_count != plain.lane_count,
                "lane_count",
                look.lane_count.to_variant(),
            ),
            (
                look.markings != plain.markings,
                "markings",
                look.markings.to_variant(),
            ),
            (self.has_verge, "edge_line_inset_m", 0.12.to_variant()),
            (is_corner, "is_corner", true.to_variant()),
            (is_corner, "open_edges", self.open_edges.to_variant()),
            (
                is_corner,
                "marked_corners",
                look.marked_corners.to_variant(),
            ),
        ];
        let needed = parameters.into_iter().filter(|(is_needed, ..)| *is_needed);
        varied(
            &ASPHALT,
            &needed
                .map(|(_, name, value)| (name, value))
                .collect::<Vec<_>>(),
        )
    }

    fn shoulder(&self) -> Gd<Material> {
        let known = VERGE_COLORS
            .iter()
            .find(|(name, _)| self.shoulder_surface == *name);
        let (rgb, coarseness) = known.map_or((0x4a4947, 1.0), |&(_, rgb)| (rgb, 3.0));
        let color = Color::from_u32_rgba(rgb << 8 | 0xff, ColorChannelOrder::RGBA);
        let parameters = [
            ("asphalt_color", color.to_variant()),
            ("coarseness", coarseness.to_variant()),
            ("markings", 0.to_variant()),
        ];
        varied(&ASPHALT, &parameters)
    }
}

/// The shared material of a shader, or a copy that has its own `parameters`.
fn varied(code: &'static str, parameters: &[(&str, Variant)]) -> Gd<Material> {
    let shared = built_in_material::shared(code);
    if parameters.is_empty() {
        return shared;
    }
    let mut copy = ShaderMaterial::new_gd();
    copy.set_shader(
        shared
            .clone()
            .cast::<ShaderMaterial>()
            .get_shader()
            .as_ref(),
    );
    for (name, value) in parameters {
        copy.set_shader_parameter(*name, value);
    }
    // The shared one must live for the next copy to find the shader, and not compile it again.
    copy.set_meta("_shared", &shared.to_variant());
    copy.upcast()
}

/// The materials of a style, each made when first needed.
#[derive(Default)]
pub struct Palette {
    pub style: Style,
    made: Vec<(RoadPart, Gd<Material>)>,
}

impl Palette {
    pub fn new(style: Style) -> Self {
        Self {
            style,
            made: Vec::new(),
        }
    }

    pub fn material(&mut self, part: RoadPart) -> Gd<Material> {
        if let Some((_, material)) = self.made.iter().find(|(made, _)| *made == part) {
            return material.clone();
        }
        let material = self.style.material(part);
        self.made.push((part, material.clone()));
        material
    }
}
