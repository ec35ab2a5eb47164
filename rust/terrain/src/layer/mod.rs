//! The steps that make the ground. Each changes the heights that those before it left.

mod flatten;
mod height_map;
mod noise_layer;
mod stack;

use std::ops::RangeInclusive;

use backroads_base::{InvalidValue, check};
use glam::DVec2;

pub use flatten::{Flatten, FlattenShape};
pub use height_map::{CELL_LIMITS_M, HeightMap};
pub(crate) use height_map::{SEA_DEPTH_M, is_awash};
pub use noise_layer::{Blend, NoiseLayer};
pub(crate) use stack::LayerStack;

use crate::Region;

/// The heights that a layer may ask for.
pub const HEIGHT_LIMITS_M: RangeInclusive<f64> = -1e5..=1e5;

/// One step of a [`Ground`](crate::Ground).
#[derive(Clone, Debug, PartialEq)]
pub enum Layer {
    /// Fractal noise, everywhere.
    Noise(NoiseLayer),
    /// A level patch.
    Flatten(Flatten),
    /// Real ground, from a file.
    HeightMap(HeightMap),
}

/// A block of points on its way through the layers.
#[derive(Clone, Copy)]
pub(crate) struct SampleBlock<'a> {
    pub xs_m: &'a [f64],
    pub zs_m: &'a [f64],
    /// The size of the features that may be left out.
    pub blur_m: f64,
    pub world_seed: u32,
}

impl SampleBlock<'_> {
    #[inline(always)]
    fn positions_m(&self) -> impl Iterator<Item = DVec2> {
        (self.xs_m.iter().zip(self.zs_m)).map(|(&x_m, &z_m)| DVec2::new(x_m, z_m))
    }
}

impl Layer {
    /// Refuses values that make no ground.
    pub fn check(&self) -> Result<(), InvalidValue> {
        match self {
            Self::Noise(noise) => noise.check(),
            Self::Flatten(flatten) => flatten.check(),
            Self::HeightMap(map) => map.check(),
        }
    }

    /// Outside this, the layer changes nothing at any level.
    pub fn region(&self) -> Region {
        match self {
            Self::Noise(_) => Region::EVERYWHERE,
            Self::Flatten(flatten) => flatten.region(),
            Self::HeightMap(map) => map.region(),
        }
    }

    #[inline(always)]
    pub(crate) fn apply(&self, points: SampleBlock, heights_m: &mut [f64]) {
        #[cfg(test)]
        stack::tests::count_work();
        match self {
            Self::Noise(noise) => noise.apply(points, heights_m),
            Self::Flatten(flatten) => flatten.apply(points, heights_m),
            Self::HeightMap(map) => map.apply(points, heights_m),
        }
    }
}

fn check_height(name: &'static str, height_m: f64) -> Result<f64, InvalidValue> {
    check::within(name, height_m, HEIGHT_LIMITS_M)
}

fn check_centre(centre_m: DVec2) -> Result<(), InvalidValue> {
    check::finite("center_x", centre_m.x)?;
    check::finite("center_z", centre_m.y).map(drop)
}

/// Rises from 0 to 1 as `t` does, with no jump in slope or curvature for a car to feel.
#[inline(always)]
fn ease(t: f64) -> f64 {
    let t = t.clamp(0.0, 1.0);
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

/// Exactly `from` at weight 0, and exactly `to` at 1.
#[inline(always)]
fn mix(from: f64, to: f64, weight: f64) -> f64 {
    from * (1.0 - weight) + to * weight
}
