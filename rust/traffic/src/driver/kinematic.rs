//! Moves a car that is not simulated along its path.

use glam::{DMat3, DQuat, DVec3};

use super::planned_path::{LateralShift, PlannedPath};
use crate::{DrivenCar, GRAVITY_M_S2, Handling, RigidMotion};

/// How long a car takes to settle from where the simulation left it onto its line.
const SETTLING_S: f64 = 2.0;

#[derive(Debug)]
pub struct KinematicFollower {
    pub along_m: f64,
    pub speed_m_s: f64,
    /// How the car stood to its line when it began, in the line's space.
    start_error: (DVec3, DQuat),
    age_s: f64,
    last: RigidMotion,
}

impl KinematicFollower {
    /// Carries on from exactly where `motion` is.
    pub fn new(
        motion: RigidMotion,
        handling: &Handling,
        line: (&PlannedPath, &LateralShift),
        along_m: f64,
    ) -> Self {
        let (position_m, rotation) = pose_on(line, handling, along_m);
        let to_line = rotation.inverse();
        Self {
            along_m,
            speed_m_s: motion.speed_m_s().max(0.0),
            start_error: (
                to_line * (motion.position_m - position_m),
                to_line * motion.rotation,
            ),
            age_s: 0.0,
            last: motion,
        }
    }

    /// The same, on a path that has been planned again.
    pub fn refit(
        &mut self,
        handling: &Handling,
        line: (&PlannedPath, &LateralShift),
        along_m: f64,
    ) {
        *self = Self {
            speed_m_s: self.speed_m_s,
            ..Self::new(self.last, handling, line, along_m)
        };
    }

    pub fn step(
        &mut self,
        car: &DrivenCar,
        line: (&PlannedPath, &LateralShift),
        wanted_m_s2: f64,
        dt_s: f64,
    ) -> RigidMotion {
        let handling = &car.handling;
        let resistance_m_s2 = GRAVITY_M_S2 * (self.last.forward().y + 0.02);
        let most_m_s2 = handling.power_w_per_kg / self.speed_m_s.max(2.0) - resistance_m_s2;
        let gain_m_s2 = wanted_m_s2
            .min(most_m_s2)
            .max(-handling.friction * GRAVITY_M_S2 * handling.grip_scale(self.speed_m_s.powi(2)));
        self.speed_m_s = (self.speed_m_s + gain_m_s2 * dt_s).max(0.0);
        self.along_m += self.speed_m_s * dt_s / line.1.at(self.along_m)[1].hypot(1.0);
        self.age_s += dt_s;

        let left = (1.0 - self.age_s / SETTLING_S).max(0.0);
        let left = left * left * (3.0 - 2.0 * left);
        let (line_m, line_rotation) = pose_on(line, handling, self.along_m);
        let position_m = line_m + line_rotation * self.start_error.0 * left;
        let rotation = line_rotation * DQuat::IDENTITY.lerp(self.start_error.1, left);
        let turn = rotation * self.last.rotation.inverse();
        let centre_m = |position_m, rotation: DQuat| position_m + rotation * handling.centre_m;
        let moved_m =
            centre_m(position_m, rotation) - centre_m(self.last.position_m, self.last.rotation);
        self.last = RigidMotion {
            position_m,
            rotation,
            velocity_m_s: moved_m / dt_s,
            spin_rad_s: turn.xyz() * (2.0 * turn.w.signum() / dt_s),
        };
        self.last
    }
}

/// With no line to follow, it slows down straight ahead.
pub fn coast(motion: &RigidMotion, dt_s: f64) -> RigidMotion {
    let velocity_m_s = motion
        .velocity_m_s
        .move_towards(DVec3::ZERO, 0.5 * GRAVITY_M_S2 * dt_s);
    RigidMotion {
        position_m: motion.position_m + velocity_m_s * dt_s,
        rotation: motion.rotation,
        velocity_m_s,
        spin_rad_s: DVec3::ZERO,
    }
}

/// The pose of a car whose pivot is on the line, and whose axles are on the road's surface.
fn pose_on(
    (path, shift): (&PlannedPath, &LateralShift),
    handling: &Handling,
    along_m: f64,
) -> (DVec3, DQuat) {
    let (rear, front) = (
        path.frame_at(along_m),
        path.frame_at(along_m + handling.wheelbase_m),
    );
    let ([offset_m, slope, _], up) = (shift.at(along_m), rear.up());
    let ground_m = rear.position_m + up * rear.rise_m;
    let ahead_m = front.position_m + front.up() * front.rise_m - ground_m;
    // In a bend the line ahead is off to one side, where a crown or a bank has another height.
    let mean_up = (up + front.up()).normalize_or(up);
    let pitch = (ahead_m - rear.left * ahead_m.dot(rear.left)).dot(up) / handling.wheelbase_m;
    let forward = (rear.forward + rear.left * slope + up * pitch).normalize_or(rear.forward);
    let right = forward.cross(mean_up).normalize_or(-rear.left);
    let rotation = DQuat::from_mat3(&DMat3::from_cols(right, right.cross(forward), -forward));
    (
        ground_m + rear.left * offset_m - rotation * handling.pivot_m,
        rotation,
    )
}
