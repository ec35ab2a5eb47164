//! Choosing and changing gear.

use glam::FloatExt;

use super::anti_hunting::AntiHunting;
use super::{DrivetrainSpec, DrivetrainState};
use crate::state::numbers;

/// The least time between automatic shifts.
const HOLD_S: f64 = 0.6;
/// The longest that the clutch may take to match speeds after a shift.
const MATCHING_S: f64 = 0.5;
/// It changes down once the lower gear would be under this share of its own shift point.
const HYSTERESIS: f64 = 0.78;
/// How long a press of the throttle is remembered, so that on/off keys do not make it hunt.
const AGGRESSIVENESS_FADE_S: f64 = 3.0;
/// How long an automatic gearbox keeps a gear that the driver chose.
const CHOSEN_S: f64 = 5.0;
/// The share of the redline from which the engine is at its limiter.
const LIMITER: f64 = 0.97;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GearboxState {
    pub gear: i32,
    since_shift_s: f64,
    /// Whether the clutch has yet to lock since the last shift.
    pub is_matching: bool,
    aggressiveness: f64,
    /// How much longer it keeps the driver's gear.
    chosen_s: f64,
    anti_hunting: AntiHunting,
    /// The last tick's force on the road for each kilogram, before rolling resistance.
    pub pull_m_s2: f64,
}

numbers!(GearboxState: gear, since_shift_s, is_matching, aggressiveness; since_0_2: chosen_s, anti_hunting, pull_m_s2);

impl Default for GearboxState {
    fn default() -> Self {
        Self {
            gear: 1,
            since_shift_s: 60.0,
            is_matching: false,
            aggressiveness: 0.0,
            chosen_s: 0.0,
            anti_hunting: AntiHunting::default(),
            pull_m_s2: 0.0,
        }
    }
}

/// What an automatic gearbox goes by.
pub(crate) struct ShiftInputs {
    pub throttle: f64,
    pub brake: f64,
    /// The speed of a driven wheel that rolled with the road. Wheelspin does not change it.
    pub rolling_rad_s: f64,
    pub speed_m_s: f64,
    pub is_grounded: bool,
}

impl GearboxState {
    pub fn shift_to(&mut self, gear: i32) {
        if gear != self.gear {
            *self = Self {
                gear,
                since_shift_s: 0.0,
                is_matching: true,
                ..*self
            };
        }
    }

    /// Keeps an automatic gearbox from choosing in the next tick.
    pub fn hold(&mut self, spec: &DrivetrainSpec) {
        self.since_shift_s = self.since_shift_s.min(spec.shift_time_s + HOLD_S / 2.0);
    }

    /// Has an automatic gearbox leave this gear only to spare the engine, for a while.
    pub fn keep_chosen_gear(&mut self) {
        (self.chosen_s, self.anti_hunting) = (CHOSEN_S, AntiHunting::default());
    }

    /// Whether the drive is cut for a shift.
    pub fn is_shifting(&self, spec: &DrivetrainSpec) -> bool {
        self.since_shift_s < spec.shift_time_s
    }
}

impl DrivetrainState {
    pub fn update_gearbox(&mut self, spec: &DrivetrainSpec, inputs: &ShiftInputs, dt_s: f64) {
        let gearbox = &mut self.gearbox;
        gearbox.since_shift_s += dt_s;
        let engaged_s = gearbox.since_shift_s - spec.shift_time_s;
        let is_rolling = inputs.rolling_rad_s * spec.ratio(gearbox.gear) > self.idle_rad_s;
        if engaged_s > MATCHING_S || (engaged_s > 0.0 && (self.is_clutch_locked || !is_rolling)) {
            gearbox.is_matching = false;
        }
        let faded = gearbox.aggressiveness - dt_s / AGGRESSIVENESS_FADE_S;
        gearbox.aggressiveness = faded.max(inputs.throttle).max(0.5 * inputs.brake);
        if !spec.is_automatic || gearbox.gear < 1 {
            (gearbox.chosen_s, gearbox.anti_hunting) = Default::default();
            return;
        }
        gearbox.anti_hunting.watch(inputs, gearbox.pull_m_s2, dt_s);
        // A gear that was chosen to brake on a hill stays for as long as the hill.
        if inputs.throttle > 0.0 || !gearbox.anti_hunting.is_gaining() {
            gearbox.chosen_s = (gearbox.chosen_s - dt_s).max(0.0);
        }
        if engaged_s > HOLD_S && inputs.is_grounded {
            let gear = self.best_gear(spec, inputs.rolling_rad_s);
            let gearbox = &mut self.gearbox;
            gearbox
                .anti_hunting
                .note_shift(gearbox.gear, gear, inputs.throttle);
            gearbox.shift_to(gear);
        }
    }

    fn shift_point_rad_s(&self, spec: &DrivetrainSpec) -> f64 {
        let aggressiveness = self.gearbox.aggressiveness.powi(2);
        spec.gentle_shift_point
            .lerp(spec.hard_shift_point, aggressiveness)
            * self.redline_rad_s
    }

    fn best_gear(&self, spec: &DrivetrainSpec, rolling_rad_s: f64) -> i32 {
        let revs_rad_s = |gear: i32| rolling_rad_s * spec.ratio(gear);
        let GearboxState {
            gear, anti_hunting, ..
        } = self.gearbox;
        let is_chosen = self.gearbox.chosen_s > 0.0;
        let point_rad_s = if is_chosen {
            LIMITER * self.redline_rad_s
        } else {
            self.shift_point_rad_s(spec)
        };
        // Slipping tyres reach the limiter before the road reaches the shift point.
        let is_at_limiter = self.crank_rad_s > LIMITER * self.redline_rad_s
            && revs_rad_s(gear) > (HYSTERESIS + 0.04) * point_rad_s;
        if gear < spec.top_gear()
            && (revs_rad_s(gear) > point_rad_s || is_at_limiter)
            && revs_rad_s(gear + 1) > 1.5 * self.idle_rad_s
            && anti_hunting.allows(gear + 1)
        {
            return gear + 1;
        }
        let is_lugging =
            self.lugs(spec, gear, rolling_rad_s) && revs_rad_s(gear - 1) < self.redline_rad_s;
        let may_stay = is_chosen || anti_hunting.is_recovering();
        (1..gear)
            .find(|&lower| revs_rad_s(lower) < HYSTERESIS * point_rad_s)
            .filter(|_| is_lugging || !may_stay)
            .unwrap_or(gear - i32::from(is_lugging))
    }

    /// Whether this gear would turn the engine too slowly, with a lower one to take.
    pub fn lugs(&self, spec: &DrivetrainSpec, gear: i32, rolling_rad_s: f64) -> bool {
        gear > 1 && rolling_rad_s * spec.ratio(gear) < 1.25 * self.idle_rad_s
    }

    /// Whether this gear would drive the engine into its limiter.
    pub fn over_revs(&self, spec: &DrivetrainSpec, gear: i32, rolling_rad_s: f64) -> bool {
        rolling_rad_s * spec.ratio(gear) > LIMITER * self.redline_rad_s
    }

    /// The forward gear for this speed and a middling pedal.
    pub fn cruising_gear(&self, spec: &DrivetrainSpec, rolling_rad_s: f64) -> i32 {
        let point_rad_s =
            spec.gentle_shift_point.midpoint(spec.hard_shift_point) * self.redline_rad_s;
        (1..spec.top_gear())
            .find(|&gear| rolling_rad_s * spec.ratio(gear) < point_rad_s)
            .unwrap_or(spec.top_gear())
    }

    /// Takes a gear with no shift, and forgets the road that it was on.
    pub fn start_in(&mut self, spec: &DrivetrainSpec, gear: i32, rolling_rad_s: f64) {
        self.gearbox.gear = gear;
        (self.gearbox.chosen_s, self.gearbox.anti_hunting) = Default::default();
        let geared_rad_s = rolling_rad_s * spec.ratio(gear);
        self.crank_rad_s = geared_rad_s.max(self.crank_rad_s.min(self.idle_rad_s));
    }

    /// The throttle that brings the crank to the gearbox's speed during a shift.
    pub fn matching_throttle(&self, gearbox_rad_s: f64) -> f64 {
        ((gearbox_rad_s - self.crank_rad_s) / (0.15 * self.redline_rad_s)).clamp(0.0, 1.0)
    }
}
