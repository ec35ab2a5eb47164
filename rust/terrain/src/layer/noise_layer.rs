//! The layer of fractal noise, and the ways in which a layer blends.

use backroads_base::{InvalidValue, check};

use super::{SampleBlock, check_height, ease, mix};
use crate::ground::{BLOCK_LEN, BlockValues};
use crate::simplex::scramble;
use crate::{Fractal, HeightCurve};

/// How a layer's heights join the ground below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    /// On top of it.
    Add,
    /// In its place.
    Replace,
    /// Whichever is higher.
    Highest,
    /// Whichever is lower.
    Lowest,
}

impl Blend {
    #[inline(always)]
    pub(super) fn join(self, ground_m: f64, layer_m: f64, weight: f64) -> f64 {
        let joined_m = match self {
            Self::Add => ground_m + layer_m,
            Self::Replace => layer_m,
            Self::Highest => ground_m.max(layer_m),
            Self::Lowest => ground_m.min(layer_m),
        };
        mix(ground_m, joined_m, weight)
    }
}

/// Fractal noise as heights: `offset + curve(noise) · height`.
#[derive(Clone, Debug, PartialEq)]
pub struct NoiseLayer {
    /// Tells this layer from others with the same sizes.
    pub seed: u32,
    /// The noise, from 0 to 1.
    pub fractal: Fractal,
    /// Reshapes the noise.
    pub curve: HeightCurve,
    /// The height that noise of 1 adds.
    pub height_m: f64,
    /// The height at noise of 0.
    pub offset_m: f64,
    /// How it joins the ground below.
    pub blend: Blend,
    /// How far a second noise pushes this one sideways.
    pub warp_m: f64,
    /// The size of those bends.
    pub warp_period_m: f64,
    /// The rough share of the world that has this layer, from 0 to 1.
    pub coverage: f64,
    /// The size of the patches that have it.
    pub coverage_period_m: f64,
    /// The layer is absent where the ground below it is at this height.
    pub absent_height_m: f64,
    /// The layer is whole where that ground is at this one. Equal heights mean no such limit.
    pub full_height_m: f64,
}

impl Default for NoiseLayer {
    fn default() -> Self {
        Self {
            seed: 0,
            fractal: Fractal::smooth(2000.0, 9),
            curve: HeightCurve::default(),
            height_m: 100.0,
            offset_m: 0.0,
            blend: Blend::Add,
            warp_m: 0.0,
            warp_period_m: 2000.0,
            coverage: 1.0,
            coverage_period_m: 10_000.0,
            absent_height_m: 0.0,
            full_height_m: 0.0,
        }
    }
}

impl NoiseLayer {
    /// Names the first value that cannot be used.
    pub fn check(&self) -> Result<(), InvalidValue> {
        self.fractal.check()?;
        self.curve.check()?;
        check_height("height", self.height_m)?;
        check_height("offset", self.offset_m)?;
        check::within("warp_distance", self.warp_m, 0.0..=1e6)?;
        check::within("warp_period", self.warp_period_m, 0.1..=1e8)?;
        check::within("mask_coverage", self.coverage, 0.0..=1.0)?;
        check::within("mask_period", self.coverage_period_m, 0.1..=1e8)?;
        check_height("mask_absent_height", self.absent_height_m)?;
        check_height("mask_full_height", self.full_height_m).map(drop)
    }

    #[inline(always)]
    pub(super) fn apply(&self, points: SampleBlock, heights_m: &mut [f64]) {
        let count = heights_m.len();
        let seed = scramble(points.world_seed).wrapping_add(self.seed.wrapping_mul(4));
        let weights = self.weights(seed.wrapping_add(1), points, heights_m);
        if weights[..count].iter().all(|&weight| weight == 0.0) {
            return;
        }
        let mut at_m = [points.xs_m, points.zs_m];
        let mut warped_m = [[0.0; BLOCK_LEN]; 2];
        if self.warp_m > 0.0 {
            let warp = Fractal::smooth(self.warp_period_m, 2);
            for (axis, warped_m) in warped_m.iter_mut().enumerate() {
                let seed = seed.wrapping_add(2 + axis as u32);
                warp.sample(seed, 0.0, at_m, &mut warped_m[..count]);
                for (warped_m, straight_m) in warped_m.iter_mut().zip(at_m[axis]) {
                    *warped_m = straight_m + (*warped_m - 0.5) * 2.0 * self.warp_m;
                }
            }
            at_m = [&warped_m[0], &warped_m[1]];
        }
        let mut values = [0.0; BLOCK_LEN];
        let values = &mut values[..count];
        self.fractal.sample(seed, points.blur_m, at_m, values);
        if !self.curve.points.is_empty() {
            for value in values.iter_mut() {
                *value = self.curve.apply(*value);
            }
        }
        for ((height_m, value), weight) in heights_m.iter_mut().zip(values).zip(weights) {
            let layer_m = self.offset_m + *value * self.height_m;
            *height_m = self.blend.join(*height_m, layer_m, weight);
        }
    }

    /// How much of the layer each point gets.
    #[inline(always)]
    fn weights(&self, seed: u32, points: SampleBlock, heights_m: &[f64]) -> BlockValues {
        /// The span of the patches' noise over which the layer fades in.
        const EDGE: f64 = 0.3;
        let mut weights = [1.0; BLOCK_LEN];
        if self.coverage < 1.0 {
            let weights = &mut weights[..heights_m.len()];
            let patches = Fractal::smooth(self.coverage_period_m, 2);
            patches.sample(seed, 0.0, [points.xs_m, points.zs_m], weights);
            // The noise gathers round 0.5, so the threshold moves slowly there.
            let lean = 1.0 - 2.0 * self.coverage;
            let threshold = 0.5 + lean * (0.2 + 0.45 * lean * lean * lean * lean);
            for weight in weights {
                *weight = ease((*weight - threshold) / EDGE + 0.5);
            }
        }
        let (absent_m, full_m) = (self.absent_height_m, self.full_height_m);
        if absent_m != full_m {
            for (weight, height_m) in weights.iter_mut().zip(heights_m) {
                *weight *= ease((height_m - absent_m) / (full_m - absent_m));
            }
        }
        weights
    }
}
