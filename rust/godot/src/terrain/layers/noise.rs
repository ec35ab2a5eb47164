//! The layer of fractal noise.

use backroads_base::InvalidValue;
use backroads_terrain::layer::{Layer, NoiseLayer};
use backroads_terrain::{CurvePoint, FractalShape, HeightCurve, NoiseKind};
use godot::classes::Curve;

use super::{LayerReading, LayerResource};
use crate::support::prelude::*;
use crate::support::properties::Choice;

impl Choice for NoiseKind {
    const OPTIONS: &[Self] = &[Self::Simplex, Self::Perlin, Self::Value, Self::SuperSimplex];
}

impl Choice for FractalShape {
    const OPTIONS: &[Self] = &[Self::Smooth, Self::Ridged, Self::Billow];
}

class! {
    /// A terrain layer of fractal noise: plains, hills or mountains.
    ///
    /// Add it to [member QuadTreeTerrainSettings.layers]. The noise runs from 0 to 1, and the layer
    /// is [code]offset + height_curve(noise) * height[/code]. Its positions are 64-bit, it does not
    /// repeat, and the same settings give the same heights on every platform.
    pub struct QuadTreeTerrainNoise: Resource {
        /// All but the seed and the curve.
        layer: NoiseLayer,
    }
    properties(check: validate) {
        /// Switch it off to see the ground without it.
        #[export]
        enabled: bool = true;
        /// How it joins the ground that the layers before it made: one of the [code]BLEND_[/code]
        /// constants.
        #[export(enum = (Add, Replace, Highest, Lowest))]
        blend: i64 => layer.blend;
        /// The height from the lowest noise to the highest, in metres. Smooth noise with a height
        /// under 3% of its [member period] is easy to drive on.
        #[export(range = (0.0, 5000.0, 0.01, or_greater, or_less, suffix = "m"))]
        height: f64 => layer.height_m;
        /// The height at the lowest noise, in metres.
        #[export(range = (-2000.0, 2000.0, 0.01, or_greater, or_less, suffix = "m"))]
        offset: f64 => layer.offset_m;
        /// Reshapes the noise. A level start makes plains, and steps make terraces.
        #[export]
        height_curve: Option<Gd<Curve>>;

        /// The pattern of one octave: one of the [code]NOISE_[/code] constants.
        #[export_group(name = "Noise")]
        #[export]
        noise_type(hint = ENUM, hint_string = "Simplex,Perlin,Value,Super Simplex"):
            i64 => layer.fractal.kind;
        /// How octaves are folded: one of the [code]FRACTAL_[/code] constants.
        #[export(enum = (Smooth, Ridged, Billow))]
        fractal_type: i64 => layer.fractal.shape;
        /// Tells this layer from others. [member QuadTreeTerrainSettings.noise_seed] changes them
        /// all.
        #[export]
        noise_seed: i64;
        /// The size of the largest features, in metres. Use a few hundred for hills, and several
        /// thousand for mountains.
        #[export(range = (1.0, 100000.0, 0.1, or_greater, exp, suffix = "m"))]
        period: f64 => layer.fractal.period_m;
        /// The number of ever finer copies. Those smaller than a quad cost time and show nothing.
        #[export(range = (1.0, 20.0))]
        octaves: i64 => layer.fractal.octaves;
        /// Each octave's height over the last one's. Lower it for smoother ground.
        #[export(range = (0.0, 1.0, 0.01))]
        persistence: f64 => layer.fractal.persistence;
        /// Each octave's frequency over the last one's. Above 2, fewer octaves reach the same
        /// detail.
        #[export(range = (1.0, 8.0, 0.01))]
        lacunarity: f64 => layer.fractal.lacunarity;
        /// Smooths slopes and leaves detail on tops and floors, like weathering. Simplex only.
        #[export(range = (0.0, 1.0, 0.01))]
        erosion: f64 => layer.fractal.erosion;

        /// How many metres a second noise pushes this one sideways, which makes ridges wind. Past a
        /// fifth of [member warp_period] the ground looks stirred.
        #[export_group(name = "Warp", prefix = "warp_")]
        #[export(range = (0.0, 5000.0, 0.1, or_greater, suffix = "m"))]
        warp_distance: f64 => layer.warp_m;
        /// The size of the bends, in metres.
        #[export(range = (1.0, 100000.0, 0.1, or_greater, exp, suffix = "m"))]
        warp_period: f64 => layer.warp_period_m;

        /// The rough share of the world that has this layer.
        #[export_group(name = "Mask", prefix = "mask_")]
        #[export(range = (0.0, 1.0, 0.01))]
        mask_coverage: f64 => layer.coverage;
        /// The size of the patches that have it, in metres.
        #[export(range = (1.0, 100000.0, 0.1, or_greater, exp, suffix = "m"))]
        mask_period: f64 => layer.coverage_period_m;
        /// The layer is absent where the ground under it is this many metres high. Equal to
        /// [member mask_full_height], it sets no limit.
        #[export(range = (-1000.0, 5000.0, 0.1, or_greater, or_less, suffix = "m"))]
        mask_absent_height: f64 => layer.absent_height_m;
        /// The layer is whole where the ground under it is this many metres high. It may be the
        /// lower of the two.
        #[export(range = (-1000.0, 5000.0, 0.1, or_greater, or_less, suffix = "m"))]
        mask_full_height: f64 => layer.full_height_m;
    }
    members {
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
}

impl QuadTreeTerrainNoise {
    /// A resource that makes `layer`.
    pub fn from_layer(mut layer: NoiseLayer) -> Gd<Self> {
        let curve = std::mem::take(&mut layer.curve);
        let mut resource = Self::new_gd();
        let mut this = resource.bind_mut();
        this.height_curve = (!curve.points.is_empty()).then(|| write_curve(&curve));
        this.noise_seed = layer.seed.cast_signed().into();
        this.layer = layer;
        drop(this);
        resource
    }

    fn validate(&self) -> Result<(), InvalidValue> {
        self.layer.check()
    }
}

#[godot_dyn]
impl LayerResource for QuadTreeTerrainNoise {
    fn to_layer(&self) -> LayerReading {
        let curve = self.height_curve.as_ref().map(read_curve);
        Ok(self.enabled.then_some(Layer::Noise(NoiseLayer {
            seed: self.noise_seed as u32,
            curve: curve.unwrap_or_default(),
            ..self.layer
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
