//! How far to lift a body that is under the ground.

use backroads_base::Bounds;
use glam::{DMat3, DVec3};

/// Room under a rescued body's shapes, where a ray-cast vehicle has its wheels.
const CLEARANCE_M: f64 = 0.5;

/// A collider's surface at one place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundPoint {
    /// Its true height.
    pub height_m: f64,
    /// Its unit normal.
    pub normal: DVec3,
}

/// A move straight up, which leaves a body clear of the ground's slope.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lift {
    /// How far.
    pub by_m: f64,
    normal: DVec3,
}

impl Lift {
    /// For a body whose shapes have their middle at the true height `middle_m`. `bounds_m` holds
    /// them in the body's own space, which has the axes `basis`.
    pub fn of_shapes(ground: GroundPoint, middle_m: f64, basis: DMat3, bounds_m: Bounds) -> Self {
        Self::to(ground, middle_m, room_m(bounds_m, basis, ground.normal))
    }

    /// For a body whose origin is at the true height `origin_m`, and must be above the ground too.
    pub fn of_origin(
        ground: GroundPoint,
        origin_m: f64,
        basis: DMat3,
        bounds_m: Option<Bounds>,
    ) -> Self {
        let room_m = bounds_m.map_or(CLEARANCE_M, |bounds_m| {
            let middle_m = (basis * bounds_m.centre_m()).dot(ground.normal);
            (room_m(bounds_m, basis, ground.normal) - middle_m).max(clearance_m(bounds_m))
        });
        Self::to(ground, origin_m, room_m)
    }

    /// A velocity without its part into the ground.
    pub fn velocity_after_m_s(&self, velocity_m_s: DVec3) -> DVec3 {
        velocity_m_s - self.normal * velocity_m_s.dot(self.normal).min(0.0)
    }

    /// Takes a point from `height_m` to `room_m` off the ground, measured along its normal.
    fn to(ground: GroundPoint, height_m: f64, room_m: f64) -> Self {
        Self {
            by_m: ground.height_m - height_m + room_m / ground.normal.y,
            normal: ground.normal,
        }
    }
}

/// How far along the ground's normal the middle of a body's shapes must be from it.
fn room_m(bounds_m: Bounds, basis: DMat3, normal: DVec3) -> f64 {
    let own_normal = basis.transpose() * normal;
    own_normal.abs().dot(bounds_m.size_m() / 2.0) + clearance_m(bounds_m)
}

/// A small body gets less, or its drop would take it through the ground again.
fn clearance_m(bounds_m: Bounds) -> f64 {
    CLEARANCE_M.min(bounds_m.size_m().length() / 4.0)
}
