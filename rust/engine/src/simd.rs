//! Eight cylinders side by side.
//!
//! The kernels use only operations that IEEE 754 rounds exactly, in a fixed order, and no fused
//! multiply-add, so every instruction set gives the same bits.

use fearless_simd::{f32x8, prelude::*};

/// Cylinders in a block.
pub(crate) const LANE_COUNT: usize = 8;

/// One value for each cylinder of a block, at rest in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(32))]
pub(crate) struct CylinderLanes(pub [f32; LANE_COUNT]);

impl CylinderLanes {
    pub fn splat(value: f32) -> Self {
        Self([value; LANE_COUNT])
    }

    pub fn from_fn(value: impl FnMut(usize) -> f32) -> Self {
        Self(std::array::from_fn(value))
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, value: f32x8<S>) {
        value.store_array(&mut self.0);
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, value: f32x8<S>) {
        self.set(self.get(value.simd) + value);
    }

    /// The sum of the lanes, each times its weight.
    pub fn dot(&self, weights: &Self) -> f32 {
        self.0.iter().zip(weights.0).map(|(a, b)| a * b).sum()
    }
}

/// The sum of the lanes.
#[inline(always)]
pub(crate) fn sum<S: Simd>(value: f32x8<S>) -> f32 {
    let (low, high) = value.simd.split_f32x8(value);
    let [a, b, c, d] = (low + high).to_array();
    (a + c) + (b + d)
}

/// The block and the lane of a cylinder.
#[inline(always)]
pub(crate) fn locate(cylinder: usize) -> (usize, usize) {
    (cylinder / LANE_COUNT, cylinder % LANE_COUNT)
}

/// Weights of four neighbouring rows in a cubic B-spline.
///
/// It never overshoots and has two continuous derivatives, so a table's rows cannot be heard.
#[derive(Clone, Copy)]
pub(crate) struct Spline([f32; 4]);

impl Spline {
    /// The value, at `t` of the way from the second row to the third.
    #[inline(always)]
    pub fn value(t: f32) -> Self {
        const SIXTH: f32 = 1.0 / 6.0;
        let u = 1.0 - t;
        Self([
            u * u * u * SIXTH,
            2.0 / 3.0 - t * t * (1.0 - 0.5 * t),
            2.0 / 3.0 - u * u * (1.0 - 0.5 * u),
            t * t * t * SIXTH,
        ])
    }

    /// The first derivative, per row.
    #[inline(always)]
    pub fn slope(t: f32) -> Self {
        let u = 1.0 - t;
        Self([
            -0.5 * u * u,
            t * (1.5 * t - 2.0),
            u * (2.0 - 1.5 * u),
            0.5 * t * t,
        ])
    }

    /// The second derivative, per row squared.
    #[inline(always)]
    pub fn curvature(t: f32) -> Self {
        Self([1.0 - t, 3.0 * t - 2.0, 1.0 - 3.0 * t, t])
    }

    /// Applies the weights to the first four of `rows`.
    #[inline(always)]
    pub fn of<S: Simd>(&self, simd: S, rows: &[CylinderLanes]) -> f32x8<S> {
        let rows = &rows[..4];
        let [a, b, c, d] = self.0;
        (rows[0].get(simd) * a + rows[3].get(simd) * d)
            + (rows[1].get(simd) * b + rows[2].get(simd) * c)
    }
}
