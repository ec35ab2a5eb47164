//! Idle control: a small, automatic movement of the throttle plate.

use super::management::TICK_S;
use crate::codec::{LARGEST, StateCodec};
use crate::model::{EngineModel, idle_flow, idle_losses_nm};

/// How quickly speed is corrected. It is low enough for a drivetrain's delay at 30 Hz.
const BANDWIDTH_RAD_S: f64 = 1.0;
const RATE_FILTER_S: f64 = 0.05;
/// The most air that it gives, over the estimate. A greater load stalls the engine.
const MAX_AIR: f64 = 4.0;

/// A PID controller, tuned from the engine's inertia, losses, manifold and cams.
///
/// Air is counted in multiples of an estimate of what idling takes, and speed in multiples of idle.
#[derive(Clone, Copy, Debug)]
pub(super) struct IdleControl {
    estimated_flow: f64,
    /// From 0 for a mild cam to 1 for one whose overlap leaves the manifold no vacuum.
    pub leakiness: f64,
    gain: f64,
    /// Makes up for the gain of a fixed plate, which overlap takes away.
    overlap_gain: f64,
    /// The manifold's lag, which the derivative term cancels.
    lead_s: f64,
    learned_air: f64,
    filtered_speed: f64,
}

impl IdleControl {
    pub fn new(model: &EngineModel) -> Self {
        let idle_rad_s = model.idle_rad_s();
        let (friction_nm, displacement_m3) = (model.bearing_friction_nm, model.displacement_m3());
        let losses_nm = idle_losses_nm(friction_nm, displacement_m3);
        let run_down_s = model.inertia_kg_m2() * idle_rad_s / losses_nm;
        let leakiness = model.breathing.leakiness(idle_rad_s);
        let emptying_s = 1.0 / model.breathing.emptying_per_s(idle_rad_s);
        // A manifold with no vacuum stores more air, and so lags more. How much more is uncertain,
        // and only a heavy flywheel forgives a guess that is too high.
        let storing = 1.0 + leakiness * run_down_s.min(2.0);
        // A very light flywheel answers within the drivetrain's delay, and the full lead would hunt.
        let caution = (run_down_s / 0.3).min(1.0);
        Self {
            leakiness,
            estimated_flow: idle_flow(friction_nm, displacement_m3, idle_rad_s),
            gain: (BANDWIDTH_RAD_S * run_down_s).clamp(0.3, 6.0),
            lead_s: emptying_s.min(1.0 + leakiness) * storing * caution,
            overlap_gain: 4.0 * leakiness * run_down_s.min(2.0),
            learned_air: 1.0,
            filtered_speed: 0.0,
        }
    }

    pub fn visit(&mut self, codec: &mut StateCodec) {
        codec.number(&mut self.learned_air, 0.1..=MAX_AIR);
        codec.signed(&mut self.filtered_speed, LARGEST);
    }

    /// The plate's opening for this tick. It learns only while the engine `is_idling`.
    pub fn opening(&mut self, model: &EngineModel, speed_rad_s: f64, is_idling: bool) -> f64 {
        let speed = speed_rad_s / model.idle_rad_s();
        let rate_per_s = (speed - self.filtered_speed) / RATE_FILTER_S;
        self.filtered_speed += rate_per_s * TICK_S;
        let error = 1.0 - speed;
        // Coasting in gear looks like too much air, and must not teach it to stall.
        let is_settling =
            error < 0.0 && (rate_per_s < 0.5 * error || self.learned_air < 0.8 && error < -0.3);
        if is_idling && !is_settling {
            let change = (self.gain + 1.0) * 0.6 * error.max(-0.15) * TICK_S;
            let least_air = 0.3 - 0.15 * self.leakiness;
            self.learned_air = (self.learned_air + change).clamp(least_air, MAX_AIR);
        }
        // A fixed plate has a gain of 1 by itself, since a slower engine gets more air per stroke.
        let gain = self.gain + self.overlap_gain;
        let correction = gain * error - (self.gain + 1.0) * self.lead_s * rate_per_s;
        let least_air = (0.6 - 0.4 * self.leakiness) * self.learned_air;
        let air = (self.learned_air + correction).clamp(least_air, MAX_AIR);
        let drawing_rad_s = speed.max(0.4) * model.idle_rad_s();
        let flow = (model.breathing).flow_for_air(air * self.estimated_flow, drawing_rad_s);
        model.breathing.opening(flow).min(1.0)
    }
}
