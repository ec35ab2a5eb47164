//! How far a crash on this peer has moved another's vehicle from where its states put it.
//!
//! Those states show the blow only after a round trip. Until then the vehicle runs on ahead of
//! them, and afterwards it slides back.

use glam::{DAffine3, DQuat, DVec3};

/// The time constants of the sliding back.
const SHIFT_S: f64 = 0.5;
const TURN_S: f64 = 0.25;
/// It slides no faster than this and a share of its speed, so that it seems to drive.
const SLIDING_M_S: f64 = 1.5;
const SLIDING_SHARE: f64 = 0.25;
/// It does not slide back while it runs ahead faster than this.
const LEADING_M_S: f64 = 0.5;
/// The delay explains a shift of up to this long of travel, and this much more.
const LAG_S: f64 = 0.5;
const LAG_M: f64 = 0.1;
const NOTHING: f64 = 1e-4;

/// A shift and a turn, in the world's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PredictionOffset {
    /// Of its centre of mass.
    pub shift_m: DVec3,
    turn_rad: DVec3,
}

impl PredictionOffset {
    /// Moves on by `dt_s`, with these velocities added to those of its states.
    pub fn advance(&mut self, [lead_m_s, lead_rad_s]: [DVec3; 2], speed_m_s: f64, dt_s: f64) {
        if lead_m_s.length() < LEADING_M_S {
            let back_m = self.shift_m * -(-dt_s / SHIFT_S).exp_m1();
            let most_m_s = SLIDING_M_S + SLIDING_SHARE * speed_m_s;
            self.shift_m -= back_m.clamp_length_max(most_m_s * dt_s);
        }
        self.shift_m += lead_m_s * dt_s;
        self.turn_rad = self.turn_rad * (-dt_s / TURN_S).exp() + lead_rad_s * dt_s;
        if self.shift_m.length().max(self.turn_rad.length()) < NOTHING {
            *self = Self::default();
        }
    }

    /// Where to show a vehicle that its states put at `pose`, with its centre of mass at `centre_m`
    /// in its own frame.
    pub fn apply(&self, pose: DAffine3, centre_m: DVec3) -> DAffine3 {
        let centre_m = pose.transform_point3(centre_m);
        let turn = DQuat::from_scaled_axis(self.turn_rad);
        DAffine3::from_rotation_translation(turn, centre_m + self.shift_m - turn * centre_m) * pose
    }

    /// How fast to move aside this peer's vehicle, where that keeps the other from sliding back.
    /// Each peer stopped its own against where it saw the other, so the two may truly overlap.
    pub fn parting_m_s(&self, speed_m_s: f64) -> f64 {
        let overlap_m = self.shift_m.length() - LAG_S * speed_m_s - LAG_M;
        (overlap_m / SHIFT_S).clamp(0.0, SLIDING_M_S)
    }
}
