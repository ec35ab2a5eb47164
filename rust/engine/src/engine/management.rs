//! What stands between the driver and the engine: linkage, governor, limiter and fuel cut.

use super::controls::{CrankLoad, EngineControls, bounded};
use super::idle::IdleControl;
use super::starter::Starter;
use crate::STEP_RATE_HZ;
use crate::codec::{LARGEST, StateCodec};
use crate::model::{CYCLE_RAD, EngineModel};
use crate::spec::{Governor, Throttle};

/// Management acts once in this many steps.
pub(super) const STEPS_PER_TICK: u32 = 24;
pub(super) const TICK_S: f64 = STEPS_PER_TICK as f64 / STEP_RATE_HZ as f64;

/// A pedal below this is up.
const PEDAL_UP: f64 = 0.01;
/// The overrun begins above this multiple of idle.
const OVERRUN_FROM: f64 = 1.9;
/// It ends below this one, in time for the engine to catch itself.
const OVERRUN_UNTIL: f64 = 1.6;
/// Both are higher by up to this with a long cam. Its overlap draws the unburnt mixture back in, and
/// the surge from that must not start the next overrun.
const OVERRUN_RISE: f64 = 2.0;
/// Below this multiple of idle, the engine has stalled.
const STALLED: f64 = 0.25;

/// Takes the plate and the sparks out of management's hands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ManagementOverride {
    pub opening: f64,
    pub is_firing: bool,
    pub high_cams: Option<bool>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct EngineManagement {
    pub overridden: Option<ManagementOverride>,
    /// Of the throttle plate: 0 on its stop, 1 wide open, and below 0 when idle control shuts it.
    pub opening: f64,
    /// How far ahead of its phase each spark comes, in cycles.
    pub spark_advance: f64,
    pub is_fuelled: bool,
    pub is_limiting: bool,
    pub is_coasting: bool,
    pub is_running: bool,
    /// Whether the last spark lit its mixture.
    pub has_caught: bool,
    pub starter: Starter,
    limiter_left_s: f64,
    /// 0 with the governor's plate open, 1 with it shut.
    governor_travel: f64,
    governor_rate_per_s: f64,
    idle: IdleControl,
}

impl EngineManagement {
    pub fn new(model: &EngineModel) -> Self {
        Self {
            overridden: None,
            opening: 0.0,
            spark_advance: 0.0,
            is_fuelled: false,
            is_limiting: false,
            is_coasting: false,
            is_running: false,
            has_caught: false,
            starter: Starter::default(),
            limiter_left_s: 0.0,
            governor_travel: 1.0,
            governor_rate_per_s: 0.0,
            idle: IdleControl::new(model),
        }
    }

    pub fn visit(&mut self, codec: &mut StateCodec) {
        codec.signed(&mut self.opening, 1e3);
        codec.signed(&mut self.spark_advance, 0.5);
        codec.flag(&mut self.is_fuelled);
        codec.flag(&mut self.is_limiting);
        codec.flag(&mut self.is_coasting);
        codec.flag(&mut self.is_running);
        codec.flag(&mut self.has_caught);
        codec.signed(&mut self.limiter_left_s, LARGEST);
        codec.number(&mut self.governor_travel, 0.0..=1.0);
        codec.signed(&mut self.governor_rate_per_s, LARGEST);
        self.idle.visit(codec);
        self.starter.visit(codec);
    }

    pub fn is_firing(&self) -> bool {
        let is_allowed = self.is_fuelled && !self.is_limiting;
        self.overridden
            .map_or(is_allowed, |forced| forced.is_firing)
    }

    /// `mean_rad_s` is the speed without the strokes' ripple.
    pub fn tick(
        &mut self,
        model: &EngineModel,
        controls: &EngineControls,
        load: CrankLoad,
        speed_rad_s: f64,
        mean_rad_s: f64,
    ) {
        let spec = model.spec();
        let pedal = bounded(controls.throttle, 0.0, 1.0);
        let idle_rad_s = model.idle_rad_s();

        self.is_limiting = speed_rad_s > spec.ignition.rev_limit_rad_s;
        if self.is_limiting {
            self.limiter_left_s = spec.ignition.limiter_duration_s;
        } else if self.limiter_left_s > 0.0 {
            // A long cut would otherwise stall a light engine.
            let is_fast = mean_rad_s > OVERRUN_UNTIL * idle_rad_s;
            self.limiter_left_s = if is_fast {
                self.limiter_left_s - TICK_S
            } else {
                0.0
            };
            self.is_limiting = true;
        }

        let overrun = if self.is_coasting {
            OVERRUN_UNTIL
        } else {
            OVERRUN_FROM
        };
        self.is_coasting = pedal < PEDAL_UP
            && mean_rad_s > (overrun + OVERRUN_RISE * self.idle.leakiness) * idle_rad_s;
        self.is_fuelled = controls.ignition && !(controls.fuel_cut && self.is_coasting);

        let outrun_starter_rad_s =
            (1.2 * self.starter.speed_rad_s(model)).clamp(0.6 * idle_rad_s, 0.85 * idle_rad_s);
        self.has_caught &= controls.ignition && speed_rad_s > 0.0;
        self.is_running = controls.ignition
            && if self.is_running {
                mean_rad_s > STALLED * idle_rad_s
            } else {
                mean_rad_s > outrun_starter_rad_s && (self.has_caught || self.is_coasting)
            };

        self.starter.tick(controls, load, self.is_running);

        self.opening = match &spec.throttle {
            Throttle::Governor(governor) => self.govern(governor, pedal, speed_rad_s),
            Throttle::Direct { gamma } => {
                let is_struggling = controls.starter && self.starter.boost() > 0.0;
                let is_idling =
                    controls.idle_control && (self.is_running || is_struggling) && pedal < PEDAL_UP;
                let rest = self.idle.opening(model, mean_rad_s, is_idling);
                let rest = if controls.idle_control { rest } else { 0.0 };
                rest + (1.0 - rest) * linkage(pedal, *gamma)
            }
        };
        if let Some(forced) = self.overridden {
            (self.opening, self.is_fuelled) = (forced.opening, true);
        }

        let advance_rad =
            spec.direction() * spec.ignition.timing.at(spec.direction() * speed_rad_s);
        let advance = advance_rad / CYCLE_RAD;
        self.spark_advance = advance - advance.round();
    }

    /// Puts a governor where it would end up, seconds later, if the speed were held.
    pub fn settle_governor(&mut self, model: &EngineModel, throttle: f64, speed_rad_s: f64) {
        if let Throttle::Governor(governor) = &model.spec().throttle {
            let is_fast = speed_rad_s > governor.target_rad_s(bounded(throttle, 0.0, 1.0));
            (self.governor_travel, self.governor_rate_per_s) = (f64::from(is_fast), 0.0);
        }
    }

    fn govern(&mut self, governor: &Governor, pedal: f64, speed_rad_s: f64) -> f64 {
        let target_rad_s = governor.target_rad_s(pedal);
        let push = governor.stiffness * (speed_rad_s * speed_rad_s - target_rad_s * target_rad_s);
        // The damping is implicit, so any amount is stable.
        let rate_per_s =
            (self.governor_rate_per_s + push * TICK_S) / (1.0 + governor.damping_per_s * TICK_S);
        self.governor_rate_per_s =
            rate_per_s.clamp(governor.min_rate_per_s, governor.max_rate_per_s);
        self.governor_travel =
            (self.governor_travel + self.governor_rate_per_s * TICK_S).clamp(0.0, 1.0);
        if speed_rad_s < 0.5 * governor.min_speed_rad_s {
            (self.governor_travel, self.governor_rate_per_s) = (1.0, 0.0);
        }
        linkage(1.0 - self.governor_travel, governor.gamma)
    }
}

/// A gamma of 0 makes a switch of it, which must still shut.
fn linkage(travel: f64, gamma: f64) -> f64 {
    libm::pow(travel, gamma) * f64::from(travel > 0.0)
}

impl Governor {
    fn target_rad_s(&self, pedal: f64) -> f64 {
        self.min_speed_rad_s + pedal * (self.max_speed_rad_s - self.min_speed_rad_s)
    }
}
