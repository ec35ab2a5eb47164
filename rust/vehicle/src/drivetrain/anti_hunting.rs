//! Keeps an automatic gearbox from hunting.
//!
//! On a hill one gear can gain speed up to its shift point, while the next loses it all again. No
//! gap between the shift points cures that, and a source's torque at other revs is not known. So
//! the gearbox tries the higher gear once, and then remembers the load under which it failed.

use glam::FloatExt;

use super::ShiftInputs;
use crate::state::numbers;

/// How long the pull and the load are averaged over.
const AVERAGING_S: f64 = 0.3;
/// A pedal that moves by less than this is steady.
const STEADY_PEDAL: f64 = 0.1;
/// A gear that failed is tried again under this share of the load, once that has lasted this long.
const EASED_LOAD: f64 = 0.75;
const EASED_S: f64 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct AntiHunting {
    last_speed_m_s: f64,
    /// What the drive alone would add to the speed.
    pull_m_s2: f64,
    /// What slope, drag, soft ground and a trailer take of it.
    load_m_s2: f64,
    /// Whether it has changed up at this pedal.
    has_changed_up: bool,
    pedal: f64,
    /// The lowest gear that could not keep its speed, or zero.
    failed_gear: i32,
    failed_load_m_s2: f64,
    eased_s: f64,
}

numbers!(AntiHunting: last_speed_m_s, pull_m_s2, load_m_s2, has_changed_up, pedal, failed_gear,
    failed_load_m_s2, eased_s);

impl AntiHunting {
    pub fn watch(&mut self, inputs: &ShiftInputs, pull_m_s2: f64, dt_s: f64) {
        let last_m_s = std::mem::replace(&mut self.last_speed_m_s, inputs.speed_m_s);
        let gain_m_s2 = (inputs.speed_m_s - last_m_s) / dt_s;
        let share = dt_s / (AVERAGING_S + dt_s);
        // Zero is the speed of a vehicle that was just put down, however fast.
        if last_m_s != 0.0 && gain_m_s2.is_finite() {
            self.pull_m_s2 = self.pull_m_s2.lerp(pull_m_s2, share);
            self.load_m_s2 = self.load_m_s2.lerp(pull_m_s2 - gain_m_s2, share);
        }
        let is_eased = self.load_m_s2 < EASED_LOAD * self.failed_load_m_s2;
        self.eased_s = if is_eased { self.eased_s + dt_s } else { 0.0 };
        if (inputs.throttle - self.pedal).abs() > STEADY_PEDAL || inputs.brake > 0.0 {
            (self.has_changed_up, self.failed_gear) = (false, 0);
        } else if self.eased_s > EASED_S {
            self.failed_gear = 0;
        }
    }

    pub fn note_shift(&mut self, from: i32, to: i32, throttle: f64) {
        // With the drive cut, as by the clutch pedal, any gear loses speed.
        let was_pulling = self.pull_m_s2 > 0.1 * self.load_m_s2.abs();
        if to > from && !self.has_changed_up {
            (self.has_changed_up, self.pedal) = (true, throttle);
        } else if to < from && self.has_changed_up && was_pulling {
            (self.failed_gear, self.failed_load_m_s2) = (from, self.load_m_s2);
        }
    }

    pub fn allows(&self, gear: i32) -> bool {
        self.failed_gear == 0 || gear < self.failed_gear
    }

    pub fn is_gaining(&self) -> bool {
        self.pull_m_s2 > self.load_m_s2
    }

    /// Whether it is winning back the speed that a change up has cost.
    pub fn is_recovering(&self) -> bool {
        self.has_changed_up && self.is_gaining()
    }
}
