//! A rigid body's true pose and its velocities.

use glam::{DAffine3, DQuat, DVec3};

use crate::WorldPosition;

/// Where a body is and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RigidMotion {
    /// Of its origin.
    pub position_m: WorldPosition,
    /// It faces −Z.
    pub rotation: DQuat,
    /// Of its centre of mass.
    pub velocity_m_s: DVec3,
    /// About the world's axes.
    pub spin_rad_s: DVec3,
}

impl RigidMotion {
    /// Its transform in a scene whose origin is at `origin_m`.
    pub fn pose(&self, origin_m: WorldPosition) -> DAffine3 {
        DAffine3::from_rotation_translation(self.rotation, self.position_m - origin_m)
    }

    /// The way that it faces.
    pub fn forward(&self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    /// The way that its roof faces.
    pub fn up(&self) -> DVec3 {
        self.rotation * DVec3::Y
    }

    /// Negative in reverse.
    pub fn speed_m_s(&self) -> f64 {
        self.velocity_m_s.dot(self.forward())
    }

    /// Whether it holds no NaN or infinity.
    pub fn is_finite(&self) -> bool {
        (self.position_m + self.velocity_m_s + self.spin_rad_s).is_finite()
            && self.rotation.is_finite()
    }
}
