//! Where to look for the ground under a wheel, and what was found.

use backroads_base::SurfaceProperties;
use glam::DVec3;

/// Ground steeper than this against the strut, as a cosine, is a wall.
pub(crate) const LEAST_FACING: f64 = 0.25;

/// The ground that one wheel reaches at the end of a tick. It moves with its body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WheelGround {
    /// A point of a face, or the edge.
    pub point_m: DVec3,
    /// The face's unit normal, or the rim's where it meets the edge.
    pub normal: DVec3,
    /// Whether the tyre stands on something smaller than itself, which is no ramp to follow.
    pub is_edge: bool,
    /// Velocity of the ground at the contact.
    pub velocity_m_s: DVec3,
    /// How fast the contact gives way per newton. Zero unless the ground is a free body.
    pub mobility_per_kg: f64,
    /// What it is made of.
    pub surface: SurfaceProperties,
}

impl WheelGround {
    /// A face of still tarmac.
    pub fn new(point_m: DVec3, normal: DVec3) -> Self {
        Self {
            point_m,
            normal,
            is_edge: false,
            velocity_m_s: DVec3::ZERO,
            mobility_per_kg: 0.0,
            surface: SurfaceProperties::default(),
        }
    }

    /// Makes it a free body that gives way by `per_kg`, under a wheel that carries `carried_kg`.
    /// Returns the share of the wheel's force to give that body back: a tick's whole force would
    /// fling a plank or a can, so a light body is pushed as if it were heavier.
    pub fn give_way(&mut self, per_kg: f64, carried_kg: f64) -> f64 {
        /// The lightest that ground may act, as a share of the mass that the wheel carries.
        const LIGHTEST_SHARE: f64 = 0.1;
        self.mobility_per_kg = per_kg.min(LIGHTEST_SHARE.recip() / carried_kg);
        if per_kg > 0.0 {
            self.mobility_per_kg / per_kg
        } else {
            1.0
        }
    }
}

/// One wheel's line of travel, in the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WheelProbe {
    /// Where the hub rests, at the pose that is drawn. That is the middle of the tick.
    pub hub_m: DVec3,
    /// The direction of compression.
    pub up: DVec3,
    /// The axle, pointing left.
    pub axle: DVec3,
    /// The wheel's radius.
    pub radius_m: f64,
    /// How far `hub_m` moves over the ground in the tick.
    pub(crate) travel_m: DVec3,
}

impl WheelProbe {
    /// The compression at which the wheel touches this plane. `None` if it is a wall.
    #[inline]
    pub fn compression_m(&self, point_m: DVec3, normal: DVec3) -> Option<f64> {
        let (facing, lean) = (normal.dot(self.up), normal.dot(self.axle));
        let reach_m = self.radius_m * (1.0 - lean * lean).sqrt();
        let compression_m = ((point_m - self.hub_m).dot(normal) + reach_m) / facing;
        (facing >= LEAST_FACING && compression_m.is_finite()).then_some(compression_m)
    }

    /// The direction to the hub from where the rim touches a plane.
    #[inline]
    pub(crate) fn to_hub(self, normal: DVec3) -> DVec3 {
        (normal.reject_from_normalized(self.axle)).normalize_or(self.up)
    }

    /// The way that the wheel rolls, at right angles to the strut.
    pub(crate) fn ahead(&self) -> DVec3 {
        self.axle.cross(self.up).normalize_or_zero()
    }
}
