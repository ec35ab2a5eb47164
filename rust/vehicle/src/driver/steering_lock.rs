//! Speed-sensitive steering: the angle that the steering control gives at this speed and grip.
//!
//! A steady bend of acceleration a takes δ = L·a/v² + front slip angle − rear slip angle.
//! The first term falls with the square of speed, but the slip angles do not. So the inner half of
//! the control's travel follows the first term alone, and the outer half adds what is missing from
//! the whole sum at the limit of grip.

use super::{AssistSpec, GroundMotion};
use crate::vehicle::Vehicle;

/// The share of the control's travel in which the angle is in proportion to it.
const LINEAR_TRAVEL: f64 = 0.5;
/// The share of the grip that full steering is worked out for.
const GRIP_USE: f64 = 0.95;
/// Added to that, as a share of the front tyres' peak slip, for what the sum leaves out.
const MARGIN: f64 = 0.2;
/// The added angle is taken back between these shares of the rear tyres' peak slip.
const TAIL_SLIDES: [f64; 2] = [0.7, 1.1];
/// It goes by where the tail will be once the path has bent by this much, or the car would weave.
const FORESIGHT_RAD: f64 = 0.04;
/// Below this speed the wheels may be turned as far as they go, and so they may in reverse.
const MANOEUVRING_M_S: f64 = 3.0;
/// The share of the tightest bend that is never taken back.
const SAFE_BEND: f64 = 0.7;
/// The cornering of a road car on tarmac.
const TARMAC_M_S2: f64 = 9.0;
/// A vehicle whose tyres could tip it gets no added angle. It gets all from this much spare.
const TIPPING_SPARE: f64 = 0.15;

impl AssistSpec {
    /// The share of the lock by which the steering moves near its centre.
    pub(super) fn lock_share(&self, speed_m_s: f64) -> f64 {
        if !self.speed_sensitive_steering {
            return 1.0;
        }
        let speed = speed_m_s / self.high_speed_m_s;
        (1.0 + speed * speed * (self.high_speed_lock.recip() - 1.0)).recip()
    }
}

/// How the steering control turns the wheels at one moment, before smoothing and countersteer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SteeringLock {
    /// The angle for each unit of the control, near its centre.
    centre_rad: f64,
    /// The angle that takes the vehicle to the limit of its grip. Zero where none is added.
    grip_rad: f64,
    /// The most that `centre_rad` may give on this ground, where that is more than `grip_rad`.
    most_rad: f64,
}

impl SteeringLock {
    /// The share of the added angle that a control of this size asks for.
    pub(super) fn reach(control: f64) -> f64 {
        ((control.abs() - LINEAR_TRAVEL).max(0.0) / (1.0 - LINEAR_TRAVEL)).powi(2)
    }

    /// The angle of full steering.
    pub fn full_rad(&self) -> f64 {
        self.centre_rad.min(self.most_rad).max(self.grip_rad)
    }

    /// The control that gives this share of [`Self::full_rad`], from −1 to 1.
    pub fn control_for(&self, share: f64) -> f64 {
        if self.full_rad() == self.centre_rad || self.centre_rad.is_nan() {
            return share;
        }
        let angle_rad = share.abs() * self.full_rad();
        let beyond_rad = angle_rad - LINEAR_TRAVEL * self.centre_rad;
        if beyond_rad <= 0.0 {
            return (angle_rad / self.centre_rad).copysign(share);
        }
        // The root of added·x² + slope·x = beyond, where x is the share of the outer travel.
        let added_rad = (self.grip_rad - self.centre_rad).max(0.0);
        let slope_rad = (1.0 - LINEAR_TRAVEL) * self.centre_rad;
        let root_rad = (slope_rad * slope_rad + 4.0 * added_rad * beyond_rad).sqrt();
        let outer = 2.0 * beyond_rad / (slope_rad + root_rad);
        (LINEAR_TRAVEL + (1.0 - LINEAR_TRAVEL) * outer).copysign(share)
    }
}

impl Vehicle {
    /// What the steering control does at this forward speed, on the ground that it has lately felt.
    pub fn steering_lock(&self, speed_m_s: f64) -> SteeringLock {
        let lock_rad = self.spec.chassis.max_steer_rad;
        let centre_rad = lock_rad * self.spec.assists.lock_share(speed_m_s);
        if !self.steers_by_grip(speed_m_s) {
            return SteeringLock {
                centre_rad,
                grip_rad: 0.0,
                most_rad: lock_rad,
            };
        }
        let (grip, bicycle) = (&self.state.driver.grip, &self.layout.bicycle);
        let bend_rad = bicycle.wheelbase_m * grip.limit_m_s2() / speed_m_s.powi(2);
        let used_m_s2 = GRIP_USE * grip.limit_m_s2();
        let understeer_rad = grip.front.slip_rad(used_m_s2) - grip.rear.slip_rad(used_m_s2);
        let needed_rad = bend_rad + understeer_rad.max(0.0) + MARGIN * grip.front.peak_rad;
        let wheels = self.state.wheels.iter();
        let friction = wheels.map(|wheel| wheel.friction).fold(1e-6, f64::max);
        let steadiness = ((bicycle.tipping / friction - 1.0) / TIPPING_SPARE).clamp(0.0, 1.0);
        // The lock by speed is meant for tarmac, and would spin it on ice.
        let most_rad = (centre_rad * grip.limit_m_s2() / TARMAC_M_S2)
            .max(SAFE_BEND * bend_rad / bicycle.steering_ratio);
        SteeringLock {
            centre_rad,
            grip_rad: (needed_rad / bicycle.steering_ratio).min(lock_rad) * steadiness,
            most_rad: most_rad + slack_rad(speed_m_s),
        }
    }

    fn steers_by_grip(&self, speed_m_s: f64) -> bool {
        self.spec.assists.speed_sensitive_steering
            && speed_m_s > MANOEUVRING_M_S
            && self.state.driver.grip.is_known()
            && self.layout.bicycle.steering_ratio > 0.0
    }

    /// The angle that the control gives after speed-sensitive steering, to add to `counter_rad`.
    pub(super) fn assisted_rad(&self, motion: &GroundMotion, counter_rad: f64) -> f64 {
        let (driver, speed_m_s) = (&self.state.driver, motion.forward_m_s);
        if driver.steering == 0.0 || !self.steers_by_grip(speed_m_s) {
            let share = self.spec.assists.lock_share(speed_m_s);
            return driver.steering * self.spec.chassis.max_steer_rad * share;
        }
        let (lock, way) = (self.steering_lock(speed_m_s), driver.steering.signum());
        let (grip, bicycle) = (&driver.grip, &self.layout.bicycle);

        let swing_rad_s = motion.sideways_m_s2 / speed_m_s - motion.yaw_rad_s;
        let foresight_s = FORESIGHT_RAD * speed_m_s / grip.limit_m_s2();
        let tail_rad = (motion.rear_slip_rad + foresight_s * swing_rad_s).abs();
        let tail = tail_rad.max(motion.rear_slip_rad.abs()) / grip.rear.peak_rad;
        let kept = ((TAIL_SLIDES[1] - tail) / (TAIL_SLIDES[1] - TAIL_SLIDES[0])).clamp(0.0, 1.0);

        // Steering into a slide takes the slide's angle before the front tyres slip at all.
        let slide_rad = (way * motion.rear_slip_rad).max(0.0);
        let most_rad = lock.most_rad.max(kept * lock.grip_rad) + slide_rad;
        let missing_rad = lock.grip_rad - lock.centre_rad.min(most_rad) - way * counter_rad;
        let angle_rad = (driver.steering.abs() * lock.centre_rad).min(most_rad)
            + driver.reach.abs() * kept * missing_rad.max(0.0);

        // Past their peak, the front tyres only plough.
        let bend_rad = libm::atan(self.layout.steering_base_m * motion.yaw_rad_s.abs() / speed_m_s);
        let peak_rad = (bend_rad + grip.front.peak_rad + slide_rad) / bicycle.steering_ratio;
        way * angle_rad.min(peak_rad + slack_rad(speed_m_s))
    }
}

/// Brings the limits in gradually, just above the speed for manoeuvring.
fn slack_rad(speed_m_s: f64) -> f64 {
    (MANOEUVRING_M_S + 1.0 - speed_m_s).max(0.0)
}
