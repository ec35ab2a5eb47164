//! The crank, rods and pistons as one degree of freedom, tabulated over a cycle.

use std::f64::consts::TAU;

use super::error::{EnginePart, SpecError, SpecFault};
use super::geometry::RodPose;
use crate::air::{AMBIENT_PA, GAMMA, HEAT_CAPACITY};
use crate::spec::EngineSpec;

/// Rows of a table, over the two turns of a cycle.
pub(crate) const ROW_COUNT: usize = 512;
pub(crate) const CYCLE_RAD: f64 = 2.0 * TAU;
pub(crate) const ROW_RAD: f64 = CYCLE_RAD / ROW_COUNT as f64;
const ROWS_PER_TURN: usize = ROW_COUNT / 2;

/// A rod that leans further than this, about 84°, would lock.
const MAX_LEAN: f64 = 10.0;
const MAX_COMPRESSION_RATIO: f64 = 1000.0;
const MIN_SWEPT_M3: f64 = 1e-9;
const MIN_INERTIA_KG_M2: f64 = 1e-9;

/// One piston through one turn, in the running direction.
pub(super) struct PistonMotion {
    poses: Vec<RodPose>,
    pub stroke_m: f64,
    pub swept_m3: f64,
    pub clearance_m3: f64,
}

impl PistonMotion {
    pub fn new(spec: &EngineSpec, index: usize) -> Result<Self, SpecError> {
        let fail = |fault| Err(EnginePart::Cylinder(index).has(fault));
        let poses: Vec<_> = (0..ROWS_PER_TURN)
            .map(|row| spec.rod_pose(index, spec.direction() * row as f64 * ROW_RAD))
            .collect();
        if !poses.iter().all(|pose| pose.lean.abs() < MAX_LEAN) {
            return fail(SpecFault::RodTooShort);
        }
        let travels_m = poses.iter().map(|pose| pose.travel_m);
        let top_m = travels_m.clone().fold(f64::MIN, f64::max);
        let stroke_m = top_m - travels_m.fold(f64::MAX, f64::min);
        let cylinder = &spec.cylinders[index];
        let swept_m3 = stroke_m * spec.banks[cylinder.bank].bore_area_m2();
        let clearance_m3 = spec.chamber_volume_m3(cylinder, top_m);
        if swept_m3 < MIN_SWEPT_M3 {
            return fail(SpecFault::NoStroke);
        }
        if clearance_m3 * MAX_COMPRESSION_RATIO < swept_m3 {
            return fail(SpecFault::NoClearance { clearance_m3 });
        }
        Ok(Self {
            poses,
            stroke_m,
            swept_m3,
            clearance_m3,
        })
    }

    /// The work of compressing a full charge.
    pub fn compression_j(&self) -> f64 {
        let full_m3 = self.swept_m3 + self.clearance_m3;
        let heating = libm::pow(full_m3 / self.clearance_m3, f64::from(GAMMA - 1.0));
        f64::from(HEAT_CAPACITY * AMBIENT_PA) * full_m3 * (heating - 1.0)
    }

    pub fn pose(&self, row: usize) -> &RodPose {
        &self.poses[row % ROWS_PER_TURN]
    }
}

/// Inertia at the crank for each row, and for the first row again.
pub(super) fn inertia_table(
    spec: &EngineSpec,
    motions: &[PistonMotion],
) -> Result<Vec<f64>, SpecError> {
    let rotating_kg_m2: f64 = spec.crankshafts.iter().map(|c| c.inertia_kg_m2).sum();
    if rotating_kg_m2 < MIN_INERTIA_KG_M2 {
        return Err(EnginePart::Crankshaft(0).has(SpecFault::NoInertia));
    }
    let at_row = |row: usize| {
        let parts = spec
            .cylinders
            .iter()
            .zip(motions)
            .map(|(cylinder, motion)| {
                let (from, to) = (motion.pose(row + ROW_COUNT - 1), motion.pose(row + 1));
                let piston_m = to.wrist_pin_m - from.wrist_pin_m;
                let big_end_m = to.big_end_m - from.big_end_m;
                let rod = &cylinder.rod;
                let swing_rad = (piston_m - big_end_m).length() / rod.length_m;
                cylinder.piston.mass_kg * piston_m.length_squared()
                    + rod.mass_kg * piston_m.midpoint(big_end_m).length_squared()
                    + rod.inertia_kg_m2 * swing_rad * swing_rad
            });
        rotating_kg_m2 + parts.sum::<f64>() / (4.0 * ROW_RAD * ROW_RAD)
    };
    Ok((0..=ROW_COUNT).map(at_row).collect())
}

/// The row at or before a phase from 0 to 1, and the fraction of the way to the next.
#[inline(always)]
pub(crate) fn row_at(phase: f64) -> (usize, f32) {
    let position = phase * ROW_COUNT as f64;
    let row = position as i32;
    (row as usize % ROW_COUNT, (position - f64::from(row)) as f32)
}
