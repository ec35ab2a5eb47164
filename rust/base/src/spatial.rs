//! Six-component vectors of rigid-body dynamics.

use std::ops::{Add, AddAssign, Mul, Sub};

use glam::DVec3;

/// A linear and an angular part, about the centre of mass: velocities, or a force and a torque.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spatial {
    /// Velocity, acceleration or force.
    pub linear: DVec3,
    /// Its angular counterpart.
    pub angular: DVec3,
}

impl Spatial {
    /// `force` acting at `arm_m` from the centre of mass.
    #[inline]
    pub fn force_at(force: DVec3, arm_m: DVec3) -> Self {
        Self {
            linear: force,
            angular: arm_m.cross(force),
        }
    }

    /// For a velocity, that of the point at `arm_m` from the centre of mass.
    #[inline]
    pub fn at_m_s(&self, arm_m: DVec3) -> DVec3 {
        self.linear + self.angular.cross(arm_m)
    }

    /// For a velocity, no point within `reach_m` of the centre of mass is faster.
    #[inline]
    pub fn fastest_m_s(&self, reach_m: f64) -> f64 {
        self.linear.length() + self.angular.length() * reach_m
    }

    /// Whether no part is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.linear.is_finite() && self.angular.is_finite()
    }
}

impl Add for Spatial {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            linear: self.linear + other.linear,
            angular: self.angular + other.angular,
        }
    }
}

impl Sub for Spatial {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self {
            linear: self.linear - other.linear,
            angular: self.angular - other.angular,
        }
    }
}

impl AddAssign for Spatial {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul<f64> for Spatial {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self {
            linear: self.linear * factor,
            angular: self.angular * factor,
        }
    }
}
