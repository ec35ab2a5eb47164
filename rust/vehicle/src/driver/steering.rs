//! The angle of each wheel.

use super::{AssistSpec, Controls, Motion};
use crate::vehicle::Vehicle;

/// Countersteer leaves the rear slip angles of ordinary cornering alone.
const FREE_SLIP_RAD: f64 = 0.06;

impl AssistSpec {
    /// The lock falls with the square of speed, as does the angle that the tyres can follow.
    pub(super) fn lock_share(&self, speed_m_s: f64) -> f64 {
        if !self.speed_sensitive_steering {
            return 1.0;
        }
        let speed = speed_m_s / self.high_speed_m_s;
        (1.0 + speed * speed * (self.high_speed_lock.recip() - 1.0)).recip()
    }
}

impl Vehicle {
    pub(crate) fn steer(&mut self, controls: &Controls, motion: &Motion, dt_s: f64) {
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

        let lock_share = assists.lock_share(motion.forward_m_s);
        driver.active.speed_sensitive_steering = lock_share < 0.95 && driver.steering != 0.0;

        let mut counter_rad = 0.0;
        if assists.countersteer && controls.handbrake < 0.5 {
            let slide_rad =
                motion.rear_slip_rad - motion.rear_slip_rad.clamp(-FREE_SLIP_RAD, FREE_SLIP_RAD);
            let fade_in = ((motion.forward_m_s - 2.0) / 3.0).clamp(0.0, 1.0);
            counter_rad = assists.countersteer_gain * slide_rad * fade_in;
        }
        driver.active.countersteer = counter_rad != 0.0;
        let lock_rad = chassis.max_steer_rad;
        driver.steer_rad =
            (driver.steering * lock_rad * lock_share + counter_rad).clamp(-lock_rad, lock_rad);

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
