//! The starter motor. It tries harder on an engine that is slow to catch, and at last gives up.

use super::controls::{CrankLoad, EngineControls};
use super::management::TICK_S;
use crate::codec::{LARGEST, StateCodec};
use crate::model::EngineModel;

/// An engine that has been cranked for this long, with no lasting run, has failed to start.
pub const LONGEST_CRANKING_S: f64 = 10.0;
/// A run of this length shows that the engine works.
const LASTING_RUN_S: f64 = 3.0;
/// Over these times the starter goes from the spec's figures to ones that suit the engine.
const BOOST_S: [f64; 2] = [1.0, 2.0];
/// Its speed then, as a share of idle.
const BOOSTED_SPEED: f64 = 0.65;
/// Its torque fades over this last share of its speed.
const FADE: f64 = 0.2;
/// A press of the pedal past this asks for another try.
const PEDAL_DOWN: f64 = 0.1;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Starter {
    cranking_s: f64,
    running_s: f64,
    /// What resisted the crank when it was last cranked.
    load_nm: f64,
    was_pedal_down: bool,
}

impl Starter {
    pub fn visit(&mut self, codec: &mut StateCodec) {
        codec.number(&mut self.cranking_s, 0.0..=LONGEST_CRANKING_S);
        codec.number(&mut self.running_s, 0.0..=LASTING_RUN_S);
        codec.signed(&mut self.load_nm, LARGEST);
        codec.flag(&mut self.was_pedal_down);
    }

    pub fn has_given_up(&self) -> bool {
        self.cranking_s >= LONGEST_CRANKING_S
    }

    /// From 0, with the spec's own figures, to 1.
    pub fn boost(&self) -> f64 {
        ((self.cranking_s - BOOST_S[0]) / (BOOST_S[1] - BOOST_S[0])).clamp(0.0, 1.0)
    }

    pub fn tick(&mut self, controls: &EngineControls, load: CrankLoad, is_running: bool) {
        let load_nm = match load {
            CrankLoad::Held { .. } => LARGEST,
            CrankLoad::Free { load_torque_nm, .. } => load_torque_nm.clamp(-LARGEST, LARGEST),
        };
        let is_pedal_down = controls.throttle > PEDAL_DOWN;
        let is_pressed =
            !std::mem::replace(&mut self.was_pedal_down, is_pedal_down) && is_pedal_down;
        let is_relieved = load_nm < self.load_nm - 0.5 * self.load_nm.abs();
        let has_new_chance = self.has_given_up() && (is_pressed || is_relieved);
        self.running_s = (self.running_s + TICK_S).min(LASTING_RUN_S) * f64::from(is_running);
        if !controls.ignition || has_new_chance || self.running_s == LASTING_RUN_S {
            self.cranking_s = 0.0;
        } else if controls.starter && !is_running {
            self.cranking_s = (self.cranking_s + TICK_S).min(LONGEST_CRANKING_S);
            self.load_nm = load_nm;
        }
    }

    /// The speed that it drives towards.
    #[inline(always)]
    pub fn speed_rad_s(&self, model: &EngineModel) -> f64 {
        let own_rad_s = model.spec().starter_speed_rad_s.abs();
        own_rad_s + self.boost() * (BOOSTED_SPEED * model.idle_rad_s() - own_rad_s).max(0.0)
    }

    /// A spec with no starter torque has no starter, and gets none.
    #[inline(never)]
    pub fn torque_nm(&self, model: &EngineModel, crank_rad_s: f64) -> f64 {
        let (own_nm, target_rad_s) = (model.spec().starter_torque_nm, self.speed_rad_s(model));
        if own_nm == 0.0 || crank_rad_s >= target_rad_s {
            return 0.0;
        }
        let most_nm = own_nm + self.boost() * (model.cranking_nm - own_nm).max(0.0);
        most_nm * ((target_rad_s - crank_rad_s) / (FADE * target_rad_s)).min(1.0)
    }
}
