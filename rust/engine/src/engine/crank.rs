//! The crankshaft, with its bearings.

use super::controls::{CrankLoad, bounded};
use super::starter::Starter;
use crate::STEP_RATE_HZ;
use crate::model::{CYCLE_RAD, EngineModel, MAX_SPEED_RAD_S, phase_of};

pub(super) const STEP_S: f64 = 1.0 / STEP_RATE_HZ as f64;
/// Cycles covered in a step, per rad/s.
pub(super) const CYCLES_PER_STEP: f64 = STEP_S / CYCLE_RAD;
const MAX_LOAD: f64 = 1e12;

#[derive(Clone, Copy, Debug)]
pub(super) struct CrankState {
    pub phase: f64,
    /// Never negative: a crank that is pushed backwards stays where it is.
    pub speed_rad_s: f64,
}

impl CrankLoad {
    /// The same load with every number finite and in range.
    pub(super) fn bounded(self) -> Self {
        match self {
            Self::Held {
                from_rad_s,
                to_rad_s,
            } => Self::Held {
                from_rad_s: bounded(from_rad_s, 0.0, MAX_SPEED_RAD_S),
                to_rad_s: bounded(to_rad_s, 0.0, MAX_SPEED_RAD_S),
            },
            Self::Free {
                load_torque_nm,
                extra_inertia_kg_m2,
            } => Self::Free {
                load_torque_nm: bounded(load_torque_nm, -MAX_LOAD, MAX_LOAD),
                extra_inertia_kg_m2: bounded(extra_inertia_kg_m2, 0.0, MAX_LOAD),
            },
        }
    }
}

/// `phase`, which must be below 2, brought back into the cycle.
#[inline(always)]
pub(super) fn wrap(phase: f64) -> f64 {
    if phase >= 1.0 { phase - 1.0 } else { phase }
}

impl CrankState {
    pub fn new(model: &EngineModel) -> Self {
        Self {
            phase: phase_of(model.spec(), model.spec().crankshafts[0].tdc_rad),
            speed_rad_s: 0.0,
        }
    }

    /// The pistons' torque with an engaged starter's added and the bearings' taken away.
    #[inline(always)]
    pub fn output_nm(&self, model: &EngineModel, piston_nm: f64, starter: Option<&Starter>) -> f64 {
        let mut torque_nm = piston_nm - model.bearing_friction_nm;
        if let Some(starter) = starter {
            torque_nm += starter.torque_nm(model, self.speed_rad_s);
        }
        if self.speed_rad_s > 0.0 {
            torque_nm
        } else {
            torque_nm.max(0.0)
        }
    }

    /// Moves on by a step, and returns the cycles covered.
    #[inline(always)]
    pub fn turn(&mut self) -> f64 {
        let cycles = self.speed_rad_s * CYCLES_PER_STEP;
        self.phase = wrap(self.phase + cycles);
        cycles
    }

    /// The pistons borrow kinetic energy and give it back. This form conserves it exactly.
    #[inline(always)]
    pub fn trade_energy(&mut self, [from_kg_m2, to_kg_m2]: [f64; 2]) {
        self.speed_rad_s *= (from_kg_m2 / to_kg_m2).sqrt();
    }

    /// Applies a torque for a step.
    #[inline(always)]
    pub fn accelerate(&mut self, torque_nm: f64, inertia_kg_m2: f64) {
        let speed_rad_s = self.speed_rad_s + torque_nm * (STEP_S / inertia_kg_m2);
        self.speed_rad_s = speed_rad_s.clamp(0.0, MAX_SPEED_RAD_S);
    }
}
