//! A rigid body over one step.

use std::ops::{Add, Sub};

use glam::{DAffine3, DMat3, DVec3};

/// How a body moves, in the scene's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Velocity {
    /// That of its centre of mass.
    pub linear_m_s: DVec3,
    /// Its spin.
    pub angular_rad_s: DVec3,
}

impl Velocity {
    /// That of the point at `arm_m` from the centre of mass.
    pub fn at_m_s(&self, arm_m: DVec3) -> DVec3 {
        self.linear_m_s + self.angular_rad_s.cross(arm_m)
    }

    /// No point within `reach_m` of the centre of mass is faster.
    pub fn fastest_m_s(&self, reach_m: f64) -> f64 {
        self.linear_m_s.length() + self.angular_rad_s.length() * reach_m
    }
}

impl Add for Velocity {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            linear_m_s: self.linear_m_s + other.linear_m_s,
            angular_rad_s: self.angular_rad_s + other.angular_rad_s,
        }
    }
}

impl Sub for Velocity {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self {
            linear_m_s: self.linear_m_s - other.linear_m_s,
            angular_rad_s: self.angular_rad_s - other.angular_rad_s,
        }
    }
}

/// A body at the start of a step. By default it is still, and nothing moves it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Body {
    /// Where it is, with no scale.
    pub pose: DAffine3,
    /// Its centre of mass, in the scene.
    pub centre_m: DVec3,
    /// The velocity that it will move with in the step.
    pub velocity: Velocity,
    /// Its inverse mass, and its inverse inertia in the scene's frame, if impulses move it.
    pub mobility: Option<(f64, DMat3)>,
    /// For a vehicle, its mass.
    pub mass_kg: f64,
    /// For a vehicle that is on its wheels or upright, the normal of the plane that it drives in.
    pub up: Option<DVec3>,
}

impl Body {
    /// Its centre of mass `time_s` into the step.
    pub fn centre_after_m(&self, time_s: f64) -> DVec3 {
        self.centre_m + self.velocity.linear_m_s * time_s
    }

    /// Its pose `time_s` into the step.
    pub fn pose_after(&self, time_s: f64) -> DAffine3 {
        let turn = glam::DQuat::from_scaled_axis(self.velocity.angular_rad_s * time_s);
        let origin_m = self.centre_after_m(time_s) + turn * (self.pose.translation - self.centre_m);
        DAffine3::from_mat3_translation(DMat3::from_quat(turn) * self.pose.matrix3, origin_m)
    }

    /// What an impulse at `arm_m` from its centre of mass adds to its velocity.
    pub fn response(&self, impulse_n_s: DVec3, arm_m: DVec3) -> Velocity {
        (self.mobility).map_or_else(Velocity::default, |(per_kg, per_kg_m2)| Velocity {
            linear_m_s: impulse_n_s * per_kg,
            angular_rad_s: per_kg_m2 * arm_m.cross(impulse_n_s),
        })
    }
}
