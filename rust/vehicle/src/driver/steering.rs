//! The angle of each wheel.

use super::{GroundMotion, SteeringLock, VehicleControls};
use crate::vehicle::Vehicle;

/// Countersteer leaves the rear slip angles of ordinary cornering alone.
const FREE_SLIP_RAD: f64 = 0.06;
/// The angle for the limit of grip is added at this share of the steering's rate, so that a tap of
/// a key stays gentle and the tail has time to settle.
const REACH_RATE: f64 = 0.3;

impl Vehicle {
    pub(crate) fn steer(&mut self, controls: &VehicleControls, motion: &GroundMotion, dt_s: f64) {
        let (assists, chassis) = (&self.spec.assists, &self.spec.chassis);
        let driver = &mut self.state.driver;
        let change = controls.steering - driver.steering;
        let is_returning = change * driver.steering < 0.0;
        let rate_per_s = if is_returning {
            assists.return_rate_per_s
        } else {
            assists.steer_rate_per_s
        };
        let most = if assists.steering_smoothing {
            rate_per_s * dt_s
        } else {
            2.0
        };
        driver.steering += change.clamp(-most, most);

        let asked = SteeringLock::reach(driver.steering);
        let reached = (driver.reach * driver.steering.signum()).max(0.0);
        let most_reach = if assists.steering_smoothing {
            reached + REACH_RATE * assists.steer_rate_per_s * dt_s
        } else {
            1.0
        };
        driver.reach = asked.min(most_reach).copysign(driver.steering);

        let mut counter_rad = 0.0;
        if assists.countersteer && controls.handbrake < 0.5 {
            // On ice the tyres let go at a smaller angle.
            let free_rad = match driver.grip.is_known() {
                true => FREE_SLIP_RAD.min(0.55 * driver.grip.rear.peak_rad),
                false => FREE_SLIP_RAD,
            };
            let slide_rad = motion.rear_slip_rad - motion.rear_slip_rad.clamp(-free_rad, free_rad);
            let fade_in = ((motion.forward_m_s - 2.0) / 3.0).clamp(0.0, 1.0);
            counter_rad = assists.countersteer_gain * slide_rad * fade_in;
        }
        driver.active.countersteer = counter_rad != 0.0;
        let lock_rad = chassis.max_steer_rad;
        let asked_rad = driver.steering * lock_rad;
        let steer_rad = self.assisted_rad(motion, counter_rad);
        let driver = &mut self.state.driver;
        driver.active.speed_sensitive_steering = steer_rad.abs() < 0.95 * asked_rad.abs();
        driver.steer_rad = (steer_rad + counter_rad).clamp(-lock_rad, lock_rad);

        let ackermann_per_m = chassis.ackermann / self.layout.steering_base_m;
        for (index, corner) in self.layout.corners.iter().enumerate() {
            let mut angle_rad = driver.steer_rad * corner.steering_ratio;
            if angle_rad != 0.0 && ackermann_per_m != 0.0 {
                let (sin, cos) = libm::sincos(angle_rad);
                let inwards = corner.left_m * ackermann_per_m * corner.steering_ratio.signum();
                angle_rad = libm::atan2(sin, cos - sin * inwards);
            }
            let toe_rad = -corner.side * self.spec.wheels[index].suspension.toe_rad;
            self.state.wheels[index].steer_rad =
                angle_rad + toe_rad + self.wheel_controls[index].steer_rad;
        }
    }
}
