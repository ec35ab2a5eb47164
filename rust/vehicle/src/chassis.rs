//! The chassis, as the physics engine reports it.

use backroads_base::Spatial;
use glam::{DAffine3, DMat3, DVec3};

use crate::simd::{F32x4, Vec3x4, splat};
use crate::state::numbers;

numbers!(Spatial: linear, angular);

/// Mass and its distribution, in the chassis's own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MassProperties {
    /// The whole vehicle, wheels included.
    pub mass_kg: f64,
    /// The centre of mass.
    pub centre_m: DVec3,
    /// Inertia in pitch (X), yaw (Y) and roll (Z).
    pub inertia_kg_m2: DVec3,
}

/// The chassis at the start of a tick, in the scene's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChassisState {
    /// The origin of the chassis's frame.
    pub origin_m: DVec3,
    /// Its orientation, with no scale.
    pub basis: DMat3,
    /// Velocity of the centre of mass, and angular velocity.
    pub velocity: Spatial,
    /// The gravity that the physics engine will add.
    pub gravity_m_s2: DVec3,
    /// Whether forces cannot move it.
    pub is_held: bool,
}

impl ChassisState {
    /// The chassis at `pose`, whose scale is taken out. It has no gravity yet.
    #[inline]
    pub fn new(pose: DAffine3, velocity: Spatial, is_held: bool) -> Self {
        let (up, back) = (pose.matrix3.y_axis.normalize(), pose.matrix3.z_axis);
        let right = up.cross(back).normalize();
        Self {
            origin_m: pose.translation,
            basis: DMat3::from_cols(right, up, right.cross(up)),
            velocity,
            gravity_m_s2: DVec3::ZERO,
            is_held,
        }
    }

    /// The way that the nose points.
    pub fn forward(&self) -> DVec3 {
        -self.basis.z_axis
    }

    /// The way that the roof points.
    pub fn up(&self) -> DVec3 {
        self.basis.y_axis
    }

    /// The velocity, less a spin too slow for the physics engine to act on. Jolt leaves out any
    /// turn under a microradian a tick, and tyres that believed in it would creep.
    pub(crate) fn velocity_as_moved(&self, dt_s: f64) -> Spatial {
        let Spatial { linear, angular } = self.velocity;
        let is_turning = (angular * dt_s).length_squared() > 1e-12;
        Spatial {
            linear,
            angular: if is_turning { angular } else { DVec3::ZERO },
        }
    }

    /// A point of the chassis, in the scene.
    pub fn to_scene_m(&self, local_m: DVec3) -> DVec3 {
        self.origin_m + self.basis * local_m
    }
}

/// How a body accelerates under a force, in the scene's frame.
#[derive(Clone, Copy)]
pub(crate) struct InverseMass {
    per_kg: f64,
    per_kg_m2: DMat3,
}

impl InverseMass {
    pub fn new(body: &ChassisState, mass: &MassProperties) -> Self {
        if body.is_held {
            return Self {
                per_kg: 0.0,
                per_kg_m2: DMat3::ZERO,
            };
        }
        let principal = DMat3::from_diagonal(mass.inertia_kg_m2.recip());
        Self {
            per_kg: mass.mass_kg.recip(),
            per_kg_m2: body.basis * principal * body.basis.transpose(),
        }
    }

    pub fn acceleration(&self, push: &Spatial) -> Spatial {
        Spatial {
            linear: push.linear * self.per_kg,
            angular: self.per_kg_m2 * push.angular,
        }
    }

    /// Acceleration of a unit force's own point along that force, given the force's torque.
    pub fn along_per_kg(&self, torque_m: &Vec3x4) -> F32x4 {
        let columns = [
            self.per_kg_m2.x_axis,
            self.per_kg_m2.y_axis,
            self.per_kg_m2.z_axis,
        ];
        let turning = Vec3x4(columns.map(|column| Vec3x4::splat(column).dot(torque_m)));
        splat(self.per_kg) + turning.dot(torque_m)
    }
}

/// Learns the forces that the vehicle is not told of: a load on the roof, a wall, a tow rope.
///
/// Without them the substeps see the chassis give way where it does not, so the dampers carry
/// part of a steady load and a braked car creeps under a steady push.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ExternalForces {
    expected_velocity: Spatial,
    has_expectation: bool,
    last_residual: Spatial,
}

numbers!(ExternalForces: expected_velocity, has_expectation, last_residual);

impl ExternalForces {
    /// The acceleration that the last two ticks agree on. A single knock counts for nothing.
    pub fn steady_acceleration(&mut self, velocity: Spatial, dt_s: f64) -> Spatial {
        const LARGEST: f64 = 30.0;
        if !self.has_expectation {
            return Spatial::default();
        }
        let residual = (velocity - self.expected_velocity) * dt_s.recip();
        let last = std::mem::replace(&mut self.last_residual, residual);
        let agreed = |a: DVec3, b: DVec3| {
            (a.min(b).max(DVec3::ZERO) + a.max(b).min(DVec3::ZERO)).clamp_length_max(LARGEST)
        };
        Spatial {
            linear: agreed(residual.linear, last.linear),
            angular: agreed(residual.angular, last.angular),
        }
    }

    /// The velocity that the last tick's own forces led to.
    pub fn expected(&self) -> Option<Spatial> {
        self.has_expectation.then_some(self.expected_velocity)
    }

    pub fn expect(&mut self, velocity: Spatial) {
        self.expected_velocity = velocity;
        self.has_expectation = true;
    }
}
