//! When a slip starts and stops.

use crate::telemetry::WheelTelemetry;

/// A slip goes on until it falls under this share of its threshold.
const HYSTERESIS: f64 = 0.8;
/// A slip outlasts a loss of contact this short, or of one tick.
const GRACE_S: f64 = 0.04;
/// Slower than this, a wheel's direction of travel is no skid.
const SLOWEST_SKID_M_S: f64 = 0.5;

/// The slips at which events fire.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlipThresholds {
    /// Of tread speed against road speed.
    pub velocity_m_s: f64,
    /// Of travel against the wheel's plane, forwards or backwards.
    pub angle_rad: f64,
}

impl Default for SlipThresholds {
    fn default() -> Self {
        Self {
            velocity_m_s: 5.0 / 3.6,
            angle_rad: 40f64.to_radians(),
        }
    }
}

/// What happened to a slip in one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SlipChange {
    /// It began.
    Started,
    /// It goes on.
    Continued,
    /// It ended, after this many seconds.
    Stopped(f64),
}

/// Follows one wheel's slip, or a whole vehicle's. Every start has exactly one stop.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SlipTimer {
    /// Whether it slips lengthwise.
    pub is_slipping: bool,
    /// Whether it slides sideways.
    pub is_skidding: bool,
    duration_s: f64,
    lifted_s: f64,
}

impl SlipTimer {
    /// Whether it slips either way.
    pub fn is_active(&self) -> bool {
        self.is_slipping || self.is_skidding
    }

    /// Advances by a tick in which a wheel did this.
    #[inline(always)]
    pub fn watch(
        &mut self,
        wheel: &WheelTelemetry,
        thresholds: &SlipThresholds,
        dt_s: f64,
    ) -> Option<SlipChange> {
        if !wheel.is_grounded {
            let is_brief = self.lifted_s == 0.0 || self.lifted_s + dt_s < GRACE_S;
            self.lifted_s += dt_s;
            return self.update(
                self.is_slipping && is_brief,
                self.is_skidding && is_brief,
                dt_s,
            );
        }
        self.lifted_s = 0.0;
        let ease = |is_on: bool| if is_on { HYSTERESIS } else { 1.0 };
        let is_slipping =
            wheel.slip_velocity_m_s().abs() > thresholds.velocity_m_s * ease(self.is_slipping);
        let (travel_m_s, eased) = (wheel.travel_m_s.abs(), ease(self.is_skidding));
        let is_skidding = travel_m_s.y > SLOWEST_SKID_M_S * eased
            && libm::atan2(travel_m_s.y, travel_m_s.x) > thresholds.angle_rad * eased;
        self.update(is_slipping, is_skidding, dt_s)
    }

    /// Advances by a tick in which it did or did not slip.
    pub fn update(
        &mut self,
        is_slipping: bool,
        is_skidding: bool,
        dt_s: f64,
    ) -> Option<SlipChange> {
        let was_active = self.is_active();
        (self.is_slipping, self.is_skidding) = (is_slipping, is_skidding);
        self.duration_s = if was_active {
            self.duration_s + dt_s
        } else {
            0.0
        };
        match (was_active, self.is_active()) {
            (false, false) => None,
            (false, true) => Some(SlipChange::Started),
            (true, true) => Some(SlipChange::Continued),
            (true, false) => Some(SlipChange::Stopped(self.duration_s)),
        }
    }
}
