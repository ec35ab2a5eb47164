//! How much torque the clutch or converter can pass.
//!
//! It goes by the solver's own crank speed in every substep, never by the source's torque, so a
//! source that is late or lumpy cannot make it chatter.

use glam::FloatExt;

use super::{Coupling, DrivetrainSpec, DrivetrainState};

/// An automatic clutch opens below this multiple of the idle speed.
const BITE: f64 = 1.15;
/// The speed ratio from which a converter no longer multiplies torque.
const COUPLING_POINT: f64 = 0.85;

/// What the driver asks of the clutch, for one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClutchDemand {
    pub throttle: f64,
    /// 1 is fully open.
    pub pedal: f64,
    /// Whether an automatic clutch should let the wheels go, as for the handbrake.
    pub wants_open: bool,
    /// The most with which an automatic clutch or a converter may slow the wheels.
    pub most_braking_nm: Option<f64>,
}

pub(crate) struct ClutchEngagement {
    pub capacity_nm: f64,
    /// Torque out over torque in.
    pub multiplication: f64,
}

impl DrivetrainState {
    #[inline(always)]
    pub fn engagement(
        &self,
        spec: &DrivetrainSpec,
        demand: &ClutchDemand,
        gearbox_rad_s: f64,
    ) -> ClutchEngagement {
        let full_nm = if spec.clutch_capacity_nm > 0.0 {
            spec.clutch_capacity_nm
        } else {
            1.6 * self.peak_nm
        };
        let mut multiplication = 1.0;
        let capacity_nm = match spec.coupling {
            _ if self.gearbox.gear == 0 => 0.0,
            Coupling::ManualClutch => full_nm,
            _ if demand.wants_open || self.gearbox.is_shifting(spec) => 0.0,
            Coupling::AutomaticClutch => {
                full_nm * self.automatic_share(spec, demand, gearbox_rad_s)
            }
            Coupling::TorqueConverter => {
                let speed_ratio = gearbox_rad_s / self.crank_rad_s.max(1.0);
                let stall = (1.0 - speed_ratio / COUPLING_POINT).clamp(0.0, 1.0);
                multiplication = 1.0.lerp(spec.converter_ratio, stall);
                self.converter_nm(spec, gearbox_rad_s, speed_ratio, full_nm)
            }
        };
        let is_braking = self.clutch_nm < 0.0 || self.crank_rad_s < 0.99 * gearbox_rad_s;
        let capacity_nm = match demand.most_braking_nm {
            Some(most_nm) if is_braking && spec.coupling != Coupling::ManualClutch => {
                capacity_nm.min(most_nm)
            }
            _ => capacity_nm,
        };
        ClutchEngagement {
            capacity_nm: capacity_nm * (1.0 - demand.pedal),
            multiplication,
        }
    }

    fn launch_rad_s(&self, spec: &DrivetrainSpec) -> f64 {
        (spec.launch_point * self.redline_rad_s).max(1.6 * self.idle_rad_s)
    }

    fn automatic_share(
        &self,
        spec: &DrivetrainSpec,
        demand: &ClutchDemand,
        gearbox_rad_s: f64,
    ) -> f64 {
        let bite_rad_s = BITE * self.idle_rad_s;
        let is_rolling = gearbox_rad_s > bite_rad_s;
        if self.gearbox.is_matching && is_rolling {
            // The wheels feel about the torque that the pedal asks for, and no kick.
            return 0.12 + 0.45 * demand.throttle;
        }
        if self.idle_rad_s == 0.0 || (is_rolling && self.is_clutch_locked) {
            return 1.0;
        }
        // Like a centrifugal clutch, it passes all of the engine's torque at the launch speed.
        let launch_rad_s = (1.6 * self.idle_rad_s).lerp(self.launch_rad_s(spec), demand.throttle);
        let revs = ((self.crank_rad_s - bite_rad_s) / (launch_rad_s - bite_rad_s)).max(0.0);
        let launching = (0.6 * revs * revs).min(1.0).min(4.0 * demand.throttle);
        launching.max(if is_rolling { 0.12 } else { 0.0 })
    }

    fn converter_nm(
        &self,
        spec: &DrivetrainSpec,
        gearbox_rad_s: f64,
        speed_ratio: f64,
        full_nm: f64,
    ) -> f64 {
        // It lets go of a crank under idle speed, so that a weak starter can turn it.
        let faster_rad_s = self.crank_rad_s.max(gearbox_rad_s);
        let slack_rad_s = 0.6 * self.idle_rad_s;
        let launch_rad_s = self.launch_rad_s(spec);
        let pump = (faster_rad_s - slack_rad_s).max(0.0) / (launch_rad_s - slack_rad_s);
        let slip = ((1.0 - speed_ratio).abs() / (2.0 * (1.0 - COUPLING_POINT))).min(1.0);
        let fluid_nm = (self.peak_nm * pump * pump * slip).min(full_nm);
        let lock_up = (4.0 * (gearbox_rad_s / launch_rad_s - 1.0)).clamp(0.0, 1.0);
        let locks = !self.gearbox.is_matching;
        fluid_nm.max(if locks { lock_up * full_nm } else { 0.0 })
    }
}
