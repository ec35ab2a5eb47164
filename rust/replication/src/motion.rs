//! Where a body is and how it moves, between and beyond two known moments.

use backroads_base::WorldPosition;
use glam::{DQuat, DVec3};

/// A body's true pose and its velocities.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// Its true position.
    pub position_m: WorldPosition,
    /// How it is turned.
    pub rotation: DQuat,
    /// Its linear velocity.
    pub velocity_m_s: DVec3,
    /// Its angular velocity, in the world's axes.
    pub spin_rad_s: DVec3,
}

impl Motion {
    /// `share` of the way to `next`, which is `span_s` later, on the cubic that has both velocities.
    pub(crate) fn toward(&self, next: &Self, span_s: f64, share: f64) -> Self {
        let chord_m = next.position_m - self.position_m;
        let leads_m = [self, next].map(|end| end.velocity_m_s * span_s - chord_m);
        let bow_m = (leads_m[0] * (1.0 - share) - leads_m[1] * share) * share * (1.0 - share);
        Self {
            position_m: self.position_m + chord_m * share + bow_m,
            rotation: self.rotation.slerp(next.rotation, share),
            velocity_m_s: self.velocity_m_s.lerp(next.velocity_m_s, share),
            spin_rad_s: self.spin_rad_s.lerp(next.spin_rad_s, share),
        }
    }

    /// `ahead_s` later, or earlier, if it holds its speed and its turn.
    pub(crate) fn carried_on(&self, ahead_s: f64) -> Self {
        // A car that spins faster has lost its grip, and its path bends no further.
        let turn_rad = self.spin_rad_s.y.clamp(-1.0, 1.0) * ahead_s;
        let veered_m_s = |share: f64| DQuat::from_rotation_y(turn_rad * share) * self.velocity_m_s;
        Self {
            position_m: self.position_m + veered_m_s(0.5) * ahead_s,
            rotation: DQuat::from_scaled_axis(self.spin_rad_s * ahead_s) * self.rotation,
            velocity_m_s: veered_m_s(1.0),
            spin_rad_s: self.spin_rad_s,
        }
    }

    /// Whether no driving could take it to `next` in `span_s`.
    pub(crate) fn leaps_to(&self, next: &Self, span_s: f64, slack_m: f64) -> bool {
        let travel_m = (self.velocity_m_s + next.velocity_m_s) * span_s / 2.0;
        let doubt_m = (self.velocity_m_s - next.velocity_m_s).length() * span_s;
        next.position_m.distance(self.position_m + travel_m) > slack_m + doubt_m
    }
}
