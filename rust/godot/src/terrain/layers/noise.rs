use backroads_terrain::layer::{Layer, NoiseLayer};
use backroads_terrain::{CurvePoint, Fractal, FractalShape, HeightCurve, NoiseKind};
use godot::classes::Curve;
use godot::prelude::*;

use crate::convert;

use super::{BLENDS, LayerResource, choice, number_of};

const KINDS: [NoiseKind; 4] = [
    NoiseKind::Simplex,
    NoiseKind::Perlin,
    NoiseKind::Value,
    NoiseKind::SuperSimplex,
];
const SHAPES: [FractalShape; 3] = [
    FractalShape::Smooth,
    FractalShape::Ridged,
    FractalShape::Billow,
];

/// A terrain layer of fractal noise: plains, hills or mountains.
///
/// Add it to [member QuadTreeTerrainSettings.layers]. The noise runs from 0 to 1, and the layer is
/// [code]offset + height_curve(noise) * height[/code]. Its positions are 64-bit, it does not
/// repeat, and the same settings give the same heights on every platform.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct QuadTreeTerrainNoise {
    /// Switch it off to see the ground without it.
    #[export]
    #[init(val = true)]
    enabled: bool,
    /// How it joins the ground that the layers before it made: one of the [code]BLEND_[/code]
    /// constants.
    #[export(enum = (Add, Replace, Highest, Lowest))]
    blend: i64,
    /// The height from the lowest noise to the highest, in metres. Smooth noise with a height under
    /// 3% of its [member period] is easy to drive on.
    #[export(range = (0.0, 5000.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[init(val = 100.0)]
    height: f64,
    /// The height at the lowest noise, in metres.
    #[export(range = (-2000.0, 2000.0, 0.01, or_greater, or_less, suffix = "m"))]
    offset: f64,
    /// Reshapes the noise. A level start makes plains, and steps make terraces.
    #[export]
    height_curve: Option<Gd<Curve>>,

    /// The pattern of one octave: one of the [code]NOISE_[/code] constants.
    #[export_group(name = "Noise")]
    #[export]
    #[var(hint = ENUM, hint_string = "Simplex,Perlin,Value,Super Simplex")]
    noise_type: i64,
    /// How octaves are folded: one of the [code]FRACTAL_[/code] constants.
    #[export(enum = (Smooth, Ridged, Billow))]
    fractal_type: i64,
    /// Tells this layer from others. [member QuadTreeTerrainSettings.noise_seed] changes them all.
    #[export]
    noise_seed: i64,
    /// The size of the largest features, in metres. Use a few hundred for hills, and several
    /// thousand for mountains.
    #[export(range = (1.0, 100000.0, 0.1, or_greater, exp, suffix = "m"))]
    #[init(val = 2000.0)]
    period: f64,
    /// The number of ever finer copies. Those smaller than a quad cost time and show nothing.
    #[export(range = (1.0, 20.0))]
    #[init(val = 9)]
    octaves: i64,
    /// Each octave's height over the last one's. Lower it for smoother ground.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = 0.5)]
    persistence: f64,
    /// Each octave's frequency over the last one's. Above 2, fewer octaves reach the same detail.
    #[export(range = (1.0, 8.0, 0.01))]
    #[init(val = 2.0)]
    lacunarity: f64,
    /// Smooths slopes and leaves detail on tops and floors, like weathering. Simplex only.
    #[export(range = (0.0, 1.0, 0.01))]
    erosion: f64,

    /// How many metres a second noise pushes this one sideways, which makes ridges wind. Past a
    /// fifth of [member warp_period] the ground looks stirred.
    #[export_group(name = "Warp", prefix = "warp_")]
    #[export(range = (0.0, 5000.0, 0.1, or_greater, suffix = "m"))]
    warp_distance: f64,
    /// The size of the bends, in metres.
    #[export(range = (1.0, 100000.0, 0.1, or_greater, exp, suffix = "m"))]
    #[init(val = 2000.0)]
    warp_period: f64,

    /// The rough share of the world that has this layer.
    #[export_group(name = "Mask", prefix = "mask_")]
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = 1.0)]
    mask_coverage: f64,
    /// The size of the patches that have it, in metres.
    #[export(range = (1.0, 100000.0, 0.1, or_greater, exp, suffix = "m"))]
    #[init(val = 10000.0)]
    mask_period: f64,
    /// The layer is absent where the ground under it is this many metres high. Equal to
    /// [member mask_full_height], it sets no limit.
    #[export(range = (-1000.0, 5000.0, 0.1, or_greater, or_less, suffix = "m"))]
    mask_absent_height: f64,
    /// The layer is whole where the ground under it is this many metres high. It may be the lower
    /// of the two.
    #[export(range = (-1000.0, 5000.0, 0.1, or_greater, or_less, suffix = "m"))]
    mask_full_height: f64,
}

#[godot_api]
impl QuadTreeTerrainNoise {
    /// Adds to the ground.
    #[constant]
    const BLEND_ADD: i32 = 0;
    /// Takes the ground's place.
    #[constant]
    const BLEND_REPLACE: i32 = 1;
    /// Keeps whichever is higher.
    #[constant]
    const BLEND_HIGHEST: i32 = 2;
    /// Keeps whichever is lower.
    #[constant]
    const BLEND_LOWEST: i32 = 3;
    /// Even in every direction, and several times faster than the others.
    #[constant]
    const NOISE_SIMPLEX: i32 = 0;
    /// Rounder, with a faint grid.
    #[constant]
    const NOISE_PERLIN: i32 = 1;
    /// Blocky plateaus.
    #[constant]
    const NOISE_VALUE: i32 = 2;
    /// Like simplex, but softer.
    #[constant]
    const NOISE_SUPER_SIMPLEX: i32 = 3;
    /// Rolling hills.
    #[constant]
    const FRACTAL_SMOOTH: i32 = 0;
    /// Sharp crests, with smooth valleys between.
    #[constant]
    const FRACTAL_RIDGED: i32 = 1;
    /// Round tops, with creases between.
    #[constant]
    const FRACTAL_BILLOW: i32 = 2;
}

impl QuadTreeTerrainNoise {
    /// A resource that makes `layer`.
    pub fn from_layer(layer: &NoiseLayer) -> Gd<Self> {
        let fractal = layer.fractal;
        Gd::from_object(Self {
            enabled: true,
            blend: number_of(layer.blend, &BLENDS),
            height: layer.height_m,
            offset: layer.offset_m,
            height_curve: (!layer.curve.points.is_empty()).then(|| write_curve(&layer.curve)),
            noise_type: number_of(fractal.kind, &KINDS),
            fractal_type: number_of(fractal.shape, &SHAPES),
            noise_seed: layer.seed.cast_signed().into(),
            period: fractal.period_m,
            octaves: fractal.octaves.into(),
            persistence: fractal.persistence,
            lacunarity: fractal.lacunarity,
            erosion: fractal.erosion,
            warp_distance: layer.warp_m,
            warp_period: layer.warp_period_m,
            mask_coverage: layer.coverage,
            mask_period: layer.coverage_period_m,
            mask_absent_height: layer.fade_heights_m[0],
            mask_full_height: layer.fade_heights_m[1],
        })
    }
}

#[godot_dyn]
impl LayerResource for QuadTreeTerrainNoise {
    fn to_layer(&self) -> Result<Option<Layer>, String> {
        Ok(self.enabled.then_some(Layer::Noise(NoiseLayer {
            seed: self.noise_seed as u32,
            fractal: Fractal {
                kind: choice("noise_type", self.noise_type, &KINDS)?,
                shape: choice("fractal_type", self.fractal_type, &SHAPES)?,
                period_m: self.period,
                octaves: convert::narrowed(self.octaves),
                persistence: self.persistence,
                lacunarity: self.lacunarity,
                erosion: self.erosion,
            },
            curve: self
                .height_curve
                .as_ref()
                .map(read_curve)
                .unwrap_or_default(),
            height_m: self.height,
            offset_m: self.offset,
            blend: choice("blend", self.blend, &BLENDS)?,
            warp_m: self.warp_distance,
            warp_period_m: self.warp_period,
            coverage: self.mask_coverage,
            coverage_period_m: self.mask_period,
            fade_heights_m: [self.mask_absent_height, self.mask_full_height],
        })))
    }
}

/// Takes the points, not samples: Godot evaluates a curve in 32 bits, which would terrace a hill.
fn read_curve(curve: &Gd<Curve>) -> HeightCurve {
    let point = |index| {
        let position = curve.get_point_position(index);
        CurvePoint {
            input: position.x.into(),
            output: position.y.into(),
            left_slope: curve.get_point_left_tangent(index).into(),
            right_slope: curve.get_point_right_tangent(index).into(),
        }
    };
    HeightCurve {
        points: (0..curve.get_point_count()).map(point).collect(),
    }
}

fn write_curve(curve: &HeightCurve) -> Gd<Curve> {
    let mut resource = Curve::new_gd();
    for point in &curve.points {
        resource
            .add_point_ex(Vector2::new(point.input as f32, point.output as f32))
            .left_tangent(point.left_slope as f32)
            .right_tangent(point.right_slope as f32)
            .done();
    }
    resource
}
