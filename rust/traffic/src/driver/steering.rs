//! The steering controller: follows the planned path.

use super::planned_path::{LateralShift, PathFrame, PlannedPath};
use crate::DrivenCar;

/// The steepest that it heads back toward its line.
const APPROACH_RAD: f64 = 0.7;
const DAMPING: f64 = 0.9;
/// The share of a shortfall in the rate of turn that is made up at once, and in each second.
const YAW_GAIN: f64 = 0.5;
const TRIM_PER_S: f64 = 1.2;
/// A car turns this long after it is steered.
const LAG_S: f64 = 0.16;

/// How a car stands to the line that it should be on.
#[derive(Clone, Copy, Debug)]
pub struct PathTracking {
    pub frame: PathFrame,
    pub along_m: f64,
    /// To the left of the path.
    pub offset_m: f64,
    /// To the left of the shift.
    pub lateral_error_m: f64,
    /// From the path to the way that it faces.
    pub heading_rad: f64,
    /// From the path in any direction.
    pub distance_m: f64,
    pub speed_m_s: f64,
}

impl PathTracking {
    pub fn new(car: &DrivenCar, path: &PlannedPath, shift: &LateralShift, along_m: f64) -> Self {
        let frame = path.frame_at(along_m);
        let offset_m = (car.pivot_m() - frame.position_m).dot(frame.left);
        Self {
            frame,
            along_m,
            offset_m,
            lateral_error_m: offset_m - shift.at(along_m)[0],
            heading_rad: frame.angle_rad(car.motion.forward()),
            distance_m: car.pivot_m().distance(path.sample_at(along_m).position_m),
            speed_m_s: car.motion.speed_m_s(),
        }
    }
}

#[derive(Debug, Default)]
pub struct SteeringController {
    /// The curvature that it asks for beyond what it wants, having found that the car needs it.
    trim_per_m: f64,
    /// Whether it has run out of lock.
    pub is_at_full_lock: bool,
}

impl SteeringController {
    /// The input that follows the line's curvature, and closes any error as a damped spring would.
    pub fn steer(
        &mut self,
        car: &DrivenCar,
        (path, shift): (&PlannedPath, &LateralShift),
        tracking: &PathTracking,
        limit_m_s2: f64,
        dt_s: f64,
    ) -> f64 {
        let speed_m_s = tracking.speed_m_s.max(0.0);
        let ahead_m = tracking.along_m + speed_m_s * (LAG_S + 0.5 * dt_s);
        let line_per_m = path.frame_at(ahead_m).curvature_per_m + shift.at(ahead_m)[2];

        // Godot's velocity is the mean over the last tick, so it lags the pose by half of one.
        let yaw_rad_s = car.motion.spin_rad_s.dot(car.motion.up());
        let course = car.pivot_velocity_m_s() + car.motion.forward() * (3.0 - speed_m_s).max(0.0);
        let course_rad = tracking.frame.angle_rad(course) + 0.5 * yaw_rad_s * dt_s
            - libm::atan(shift.at(tracking.along_m)[1]);
        let settling_m = 2.0 + 0.5 * car.handling.wheelbase_m + 0.6 * speed_m_s;
        let wanted_rad = (-tracking.lateral_error_m / (2.0 * DAMPING * settling_m))
            .clamp(-APPROACH_RAD, APPROACH_RAD);
        let most_per_m = 1.2 * limit_m_s2 / (speed_m_s * speed_m_s).max(1.0);
        let wanted_per_m = (line_per_m + 2.0 * DAMPING * (wanted_rad - course_rad) / settling_m)
            .clamp(-most_per_m, most_per_m);

        let feel = ((speed_m_s - 1.0) / 2.0).clamp(0.0, 1.0) * f64::from(car.grip.is_some());
        let shortfall_per_m = feel * (wanted_per_m - yaw_rad_s / speed_m_s.max(1.0));
        let asked_per_m = wanted_per_m + YAW_GAIN * shortfall_per_m + self.trim_per_m;
        let input = car.handling.input_for(asked_per_m, speed_m_s);
        if input.abs() < 1.0 || input * shortfall_per_m < 0.0 {
            self.trim_per_m += TRIM_PER_S * shortfall_per_m * dt_s;
        }
        // What it learnt in one bend must not outlast that bend.
        let most_trim_per_m = 0.7 * wanted_per_m.abs() + 0.1 * most_per_m.min(0.1);
        self.trim_per_m = self.trim_per_m.clamp(-most_trim_per_m, most_trim_per_m);
        self.is_at_full_lock = input.abs() >= 1.0;
        input.clamp(-1.0, 1.0)
    }
}
