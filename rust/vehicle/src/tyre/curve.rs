//! Force against slip, as a table.

use std::sync::Arc;

use glam::{DVec2, Mat4};

use super::TyreSpec;
use crate::simd::{F32x4, LANE_COUNT, Vec2x4};

const CELL_COUNT: usize = 256;

/// The share of friction that a tyre uses at each normalised slip, lengthwise (x) and sideways (y).
///
/// Normalised slip is slip × stiffness / friction, so a curve starts with slope 1 and peaks at 1.
#[derive(Clone, Debug, PartialEq)]
pub struct GripCurve {
    /// Share / slip, evenly spaced in slip / (1 + slip), which reaches any slip.
    secants: [[f32; 2]; CELL_COUNT + 1],
    peak_slip: f64,
}

impl GripCurve {
    /// Tabulates any function from normalised slip to the two shares.
    pub fn from_fn(mut share: impl FnMut(f64) -> DVec2) -> Self {
        let mut secants = [[0.0; 2]; CELL_COUNT + 1];
        let (mut best, mut best_slip) = (DVec2::ZERO, DVec2::ONE);
        for (cell, secant) in secants[..CELL_COUNT].iter_mut().enumerate() {
            let slip = (cell as f64 / (CELL_COUNT - cell) as f64).max(1e-4);
            let value = share(slip).max(DVec2::ZERO).min(DVec2::splat(slip * 100.0));
            *secant = (value / slip).as_vec2().into();
            // A curve that creeps up for ever peaks where it stops gaining.
            let gains = value.cmpgt(best + 1e-4);
            best = DVec2::select(gains, value, best);
            best_slip = DVec2::select(gains, DVec2::splat(slip), best_slip);
        }
        Self {
            secants,
            peak_slip: best_slip.max_element().clamp(0.1, 8.0),
        }
    }

    /// Peaks at `peak_slip`, and falls to `sliding_share` by five times that slip.
    /// A `peak_slip` of 1 is a straight line up to the peak, and 3 is the brush model.
    pub fn from_peak(peak_slip: f64, sliding_share: f64) -> Self {
        Self::from_fn(|slip| {
            let progress = slip / peak_slip;
            let fall = ((progress - 1.0) / 4.0).min(1.0);
            DVec2::splat(if progress < 1.0 {
                1.0 - libm::pow(1.0 - progress, peak_slip)
            } else {
                1.0 - (1.0 - sliding_share) * fall * fall * (3.0 - 2.0 * fall)
            })
        })
    }

    /// Pacejka's Magic Formula, from its shape factors C and curvature factors E.
    pub fn from_magic_formula(shape: DVec2, curvature: DVec2) -> Self {
        let formula = |slip: f64, shape: f64, curvature: f64| {
            let x = slip / shape;
            libm::sin(shape * libm::atan(x - curvature * (x - libm::atan(x))))
        };
        Self::from_fn(|slip| {
            DVec2::new(
                formula(slip, shape.x, curvature.x),
                formula(slip, shape.y, curvature.y),
            )
        })
    }

    /// The normalised slip of the greatest force.
    pub fn peak_slip(&self) -> f64 {
        self.peak_slip
    }
}

/// Each wheel's share of friction on its own curve, divided by its `slip`.
#[inline(always)]
pub(super) fn secants(curves: &[Arc<GripCurve>; LANE_COUNT], slip: F32x4) -> Vec2x4 {
    let place = CELL_COUNT as f32 * slip / (1.0 + slip);
    let cells = place
        .to_array()
        .map(|place| (place as i32 as usize).min(CELL_COUNT - 1));
    let ends = |lane: usize| F32x4::from_slice(curves[lane].secants[cells[lane]..].as_flattened());
    let ends = Mat4::from_cols(ends(0), ends(1), ends(2), ends(3)).transpose();
    let low = Vec2x4 {
        x: ends.x_axis,
        y: ends.y_axis,
    };
    let high = Vec2x4 {
        x: ends.z_axis,
        y: ends.w_axis,
    };
    low + (high - low) * (place - F32x4::from(cells.map(|cell| cell as i32 as f32)))
}

/// The numbers that make a [`GripCurve`], where none is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GripShape {
    /// The normalised slip of the greatest force.
    pub peak_slip: f64,
    /// The share of friction left in a full slide.
    pub sliding_share: f64,
    /// Whether the Magic Formula replaces those two.
    pub is_magic_formula: bool,
    /// Its shape factors, lengthwise and sideways.
    pub c: DVec2,
    /// Its curvature factors.
    pub e: DVec2,
}

impl Default for GripShape {
    fn default() -> Self {
        Self {
            peak_slip: TyreSpec::PEAK_SLIP,
            sliding_share: TyreSpec::SLIDING_SHARE,
            is_magic_formula: false,
            c: DVec2::new(1.65, 1.3),
            e: DVec2::new(0.45, 0.0),
        }
    }
}

impl GripShape {
    /// Its table.
    pub fn curve(&self) -> GripCurve {
        match self.is_magic_formula {
            true => GripCurve::from_magic_formula(self.c, self.e),
            false => GripCurve::from_peak(self.peak_slip, self.sliding_share),
        }
    }
}
