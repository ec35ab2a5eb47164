//! The materials of roads and junctions.

use std::cell::RefCell;
use std::sync::LazyLock;

use backroads_road::{BuiltInShader, RoadPart, RoadStyle, Uniform};
use godot::classes::{Material, ShaderMaterial};
use godot::prelude::*;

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
static PAINT: LazyLock<String> = shader!("road_paint.gdshader");

/// The materials of a style, each made when first needed.
#[derive(Default)]
pub struct RoadMaterials {
    pub style: RoadStyle<Gd<Material>>,
    made: RefCell<Vec<(RoadPart, Gd<Material>)>>,
}

impl PartialEq for RoadMaterials {
    fn eq(&self, other: &Self) -> bool {
        self.style == other.style
    }
}

impl RoadMaterials {
    pub fn new(style: RoadStyle<Gd<Material>>) -> Self {
        let made = RefCell::default();
        Self { style, made }
    }

    pub fn of(&self, part: RoadPart) -> Gd<Material> {
        let mut made = self.made.borrow_mut();
        if let Some((_, material)) = made.iter().find(|(known, _)| *known == part) {
            return material.clone();
        }
        let own = self.style.own_material(part);
        let material = own.unwrap_or_else(|| built_in(self.style.built_in(part)));
        made.push((part, material.clone()));
        material
    }
}

/// The lines on a junction.
pub fn paint() -> Gd<Material> {
    let mut material = built_in_material::shared(&PAINT);
    // Skid marks lie on top of it.
    material.set_render_priority(-1);
    material
}

/// Whether it is `road.gdshader`, or was made from it.
pub fn paints_lines(material: &Gd<Material>) -> bool {
    let shaded = material.clone().try_cast::<ShaderMaterial>().ok();
    let shader = shaded.and_then(|material| material.get_shader());
    shader.is_some_and(|shader| shader.get_code().contains("uniform int markings"))
}

/// For a junction, which the lines of a straight road would not fit.
pub fn without_lines(material: Gd<Material>) -> Gd<Material> {
    if !paints_lines(&material) {
        return material;
    }
    let copy = material.duplicate_resource().cast();
    varied(copy, &material, &[("markings", Uniform::Integer(0))])
}

fn built_in((shader, uniforms): (BuiltInShader, Vec<(&str, Uniform)>)) -> Gd<Material> {
    let shared = built_in_material::shared(match shader {
        BuiltInShader::Asphalt => &ASPHALT,
        BuiltInShader::Concrete => &CONCRETE,
        BuiltInShader::Steel => &STEEL,
        BuiltInShader::Wood => &WOOD,
    });
    if uniforms.is_empty() {
        return shared;
    }
    let shader = shared.clone().cast::<ShaderMaterial>().get_shader();
    let mut copy = ShaderMaterial::new_gd();
    copy.set_shader(shader.as_ref());
    varied(copy, &shared, &uniforms)
}

/// Gives a copy of `original` its own `uniforms`.
fn varied(
    mut copy: Gd<ShaderMaterial>,
    original: &Gd<Material>,
    uniforms: &[(&str, Uniform)],
) -> Gd<Material> {
    for &(name, uniform) in uniforms {
        let value = match uniform {
            Uniform::Flag(flag) => flag.to_variant(),
            Uniform::Integer(integer) => integer.to_variant(),
            Uniform::Number(number) => number.to_variant(),
            Uniform::Rgb(rgb) => {
                Color::from_u32_rgba(rgb << 8 | 0xff, ColorChannelOrder::RGBA).to_variant()
            }
        };
        copy.set_shader_parameter(name, &value);
    }
    // The original must live for the next copy to find the shader, and not compile it again.
    copy.set_meta("_shared", &original.to_variant());
    copy.upcast()
}
