//! Which way is up for a camera: against its vehicle's gravity.

use glam::{DQuat, DVec3};

use super::smoothing::catch_up;

/// How long the view takes to follow a change of gravity, and to start turning.
const TURN_LAG_S: f64 = 0.4;
const START_LAG_S: f64 = 0.1;
/// The physics engine tells a body's gravity a tick or two after it is put somewhere.
const SETTLING_TICKS: u32 = 3;

/// A frame whose Y is up. It only ever tilts, so it has no pole at which the view would swing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Horizon {
    /// From that frame to the scene's.
    pub rotation: DQuat,
    turning_rad_s: DVec3,
    ticks: u32,
}

impl Horizon {
    /// For a vehicle that has jumped to a new place, whose gravity it will take at once.
    pub fn after_cut(&self) -> Self {
        Self {
            rotation: self.rotation,
            ..Self::default()
        }
    }

    pub fn up(&self) -> DVec3 {
        self.rotation * DVec3::Y
    }

    /// With no `up` it stays as it is. To turn right over, it rolls about `forward`. Returns
    /// whether it jumped.
    pub fn follow(&mut self, up: Option<DVec3>, forward: DVec3, dt_s: f64) -> bool {
        let (from, to) = (self.up(), up.unwrap_or(self.up()));
        let across = from.cross(to);
        let angle_rad = across.length().atan2(from.dot(to));
        let axis = if across.length() < 0.01 && angle_rad > 1.0 {
            (forward.reject_from_normalized(from)).normalize_or(self.rotation * DVec3::NEG_Z)
        } else {
            across.normalize_or_zero()
        };
        let mut turn_rad = axis * angle_rad;
        let is_settling = self.ticks < SETTLING_TICKS;
        if is_settling {
            self.ticks += 1;
        } else {
            let wanted_rad_s = turn_rad * catch_up(TURN_LAG_S, dt_s) / dt_s.max(1e-9);
            self.turning_rad_s =
                (self.turning_rad_s).lerp(wanted_rad_s, catch_up(START_LAG_S, dt_s));
            turn_rad = self.turning_rad_s * dt_s;
        }
        self.rotation = (DQuat::from_scaled_axis(turn_rad) * self.rotation).normalize();
        is_settling && angle_rad > 0.1
    }
}
