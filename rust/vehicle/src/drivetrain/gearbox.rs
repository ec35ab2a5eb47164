//! Choosing and changing gear.

use glam::FloatExt;

use super::{DrivetrainSpec, DrivetrainState};
use crate::state::numbers;

/// The least time between automatic shifts.
const HOLD_S: f64 = 0.6;
/// The longest that the clutch may take to match speeds after a shift.
const MATCHING_S: f64 = 0.5;
/// It changes down once the lower gear would be under this share of its own shift point.
const HYSTERESIS: f64 = 0.78;
/// How long a press of the throttle is remembered, so that on/off keys do not make it hunt.
const EAGERNESS_FADE_S: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GearboxState {
    pub gear: i32,
    since_shift_s: f64,
    /// Whether the clutch has yet to lock since the last shift.
    pub is_matching: bool,
    eagerness: f64,
}

numbers!(GearboxState: gear, since_shift_s, is_matching, eagerness);

impl Default for GearboxState {
    fn default() -> Self {
        Self {
            gear: 1,
            since_shift_s: 60.0,
            is_matching: false,
            eagerness: 0.0,
        }
    }
}

/// What an automatic gearbox goes by.
pub(crate) struct ShiftCues {
    pub throttle: f64,
    pub brake: f64,
    /// The speed of a driven wheel that rolled with the road. Wheelspin does not change it.
    pub rolling_rad_s: f64,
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

    /// Whether the drive is cut for a shift.
    pub fn is_shifting(&self, spec: &DrivetrainSpec) -> bool {
        self.since_shift_s < spec.shift_time_s
    }
}

impl DrivetrainState {
    pub fn update_gearbox(&mut self, spec: &DrivetrainSpec, cues: &ShiftCues, dt_s: f64) {
        let gearbox = &mut self.gearbox;
        gearbox.since_shift_s += dt_s;
        let engaged_s = gearbox.since_shift_s - spec.shift_time_s;
        let is_rolling = cues.rolling_rad_s * spec.ratio(gearbox.gear) > self.idle_rad_s;
        if engaged_s > MATCHING_S || (engaged_s > 0.0 && (self.is_clutch_locked || !is_rolling)) {
            gearbox.is_matching = false;
        }
        let faded = gearbox.eagerness - dt_s / EAGERNESS_FADE_S;
        gearbox.eagerness = faded.max(cues.throttle).max(0.5 * cues.brake);
        if spec.is_automatic && gearbox.gear > 0 && engaged_s > HOLD_S && cues.is_grounded {
            let gear = self.best_gear(spec, cues.rolling_rad_s);
            self.gearbox.shift_to(gear);
        }
    }

    fn shift_point_rad_s(&self, spec: &DrivetrainSpec) -> f64 {
        let eagerness = self.gearbox.eagerness.powi(2);
        spec.gentle_shift_point
            .lerp(spec.hard_shift_point, eagerness)
            * self.redline_rad_s
    }

    fn best_gear(&self, spec: &DrivetrainSpec, rolling_rad_s: f64) -> i32 {
        let revs_rad_s = |gear: i32| rolling_rad_s * spec.ratio(gear);
        let point_rad_s = self.shift_point_rad_s(spec);
        let gear = self.gearbox.gear;
        // Slipping tyres reach the limiter before the road reaches the shift point.
        let is_at_limiter = self.crank_rad_s > 0.97 * self.redline_rad_s
            && revs_rad_s(gear) > (HYSTERESIS + 0.04) * point_rad_s;
        if gear < spec.top_gear()
            && (revs_rad_s(gear) > point_rad_s || is_at_limiter)
            && revs_rad_s(gear + 1) > 1.5 * self.idle_rad_s
        {
            return gear + 1;
        }
        let is_labouring = gear > 1
            && revs_rad_s(gear) < 1.25 * self.idle_rad_s
            && revs_rad_s(gear - 1) < self.redline_rad_s;
        (1..gear)
            .find(|&lower| revs_rad_s(lower) < HYSTERESIS * point_rad_s)
            .unwrap_or(gear - i32::from(is_labouring))
    }

    /// Puts the gear and the crank where they would be after rolling at this speed for a while.
    pub fn match_speed(&mut self, spec: &DrivetrainSpec, rolling_rad_s: f64) {
        if spec.is_automatic && self.gearbox.gear > 0 {
            let point_rad_s =
                spec.gentle_shift_point.midpoint(spec.hard_shift_point) * self.redline_rad_s;
            self.gearbox.gear = (1..spec.top_gear())
                .find(|&gear| rolling_rad_s * spec.ratio(gear) < point_rad_s)
                .unwrap_or(spec.top_gear());
        }
        let geared_rad_s = rolling_rad_s * spec.ratio(self.gearbox.gear);
        self.crank_rad_s = geared_rad_s.max(self.crank_rad_s.min(self.idle_rad_s));
    }

    /// The throttle that brings the crank to the gearbox's speed during a shift.
    pub fn matching_throttle(&self, gearbox_rad_s: f64) -> f64 {
        ((gearbox_rad_s - self.crank_rad_s) / (0.15 * self.redline_rad_s)).clamp(0.0, 1.0)
    }
}
