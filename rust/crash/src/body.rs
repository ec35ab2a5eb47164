//! A rigid body over one step.

use backroads_base::Spatial;
use glam::{DAffine3, DMat3, DVec3};

/// A body at the start of a step. By default it is still, and nothing moves it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CrashBody {
    /// Where it is, with no scale.
    pub pose: DAffine3,
    /// Its centre of mass, in the scene.
    pub centre_m: DVec3,
    /// The velocity that it will move with in the step.
    pub velocity: Spatial,
    /// Its inverse mass, and its inverse inertia in the scene's frame, if impulses move it.
    pub mobility: Option<(f64, DMat3)>,
    /// For a vehicle, its mass.
    pub mass_kg: f64,
    /// For a vehicle that is on its wheels or upright, the normal of the plane that it drives in.
    pub up: Option<DVec3>,
}

impl CrashBody {
    /// Its centre of mass `time_s` into the step.
    pub fn centre_after_m(&self, time_s: f64) -> DVec3 {
        self.centre_m + self.velocity.linear * time_s
    }

    /// Its pose `time_s` into the step.
    pub fn pose_after(&self, time_s: f64) -> DAffine3 {
        let turn = glam::DQuat::from_scaled_axis(self.velocity.angular * time_s);
        let origin_m = self.centre_after_m(time_s) + turn * (self.pose.translation - self.centre_m);
        DAffine3::from_mat3_translation(DMat3::from_quat(turn) * self.pose.matrix3, origin_m)
    }

    /// What an impulse at `arm_m` from its centre of mass adds to its velocity.
    pub fn response(&self, impulse_n_s: DVec3, arm_m: DVec3) -> Spatial {
        (self.mobility).map_or_else(Spatial::default, |(per_kg, per_kg_m2)| Spatial {
            linear: impulse_n_s * per_kg,
            angular: per_kg_m2 * arm_m.cross(impulse_n_s),
        })
    }
}
