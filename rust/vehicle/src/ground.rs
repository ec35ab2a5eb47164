//! Where to look for the ground under a wheel, and what was found.

use glam::DVec3;

use crate::surface::Surface;

/// Ground steeper than this against the strut, as a cosine, is a wall.
const LEAST_FACING: f64 = 0.25;

/// The ground under one wheel for one tick: a plane that moves with its body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    /// Any point of the plane.
    pub point_m: DVec3,
    /// Its unit normal.
    pub normal: DVec3,
    /// Velocity of the ground at the contact.
    pub velocity_m_s: DVec3,
    /// How fast the contact gives way per newton. Zero unless the ground is a free body.
    pub mobility_per_kg: f64,
    /// What it is made of.
    pub surface: Surface,
}

impl Ground {
    /// Still tarmac.
    pub fn new(point_m: DVec3, normal: DVec3) -> Self {
        Self {
            point_m,
            normal,
            velocity_m_s: DVec3::ZERO,
            mobility_per_kg: 0.0,
            surface: Surface::default(),
        }
    }
}

/// One wheel's line of travel, in the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Probe {
    /// Where the hub rests.
    pub hub_m: DVec3,
    /// The direction of compression.
    pub up: DVec3,
    /// The axle, pointing left.
    pub axle: DVec3,
    /// The wheel's radius.
    pub radius_m: f64,
    /// Height above `hub_m` at which a ray starts.
    pub above_m: f64,
    /// Depth below `hub_m` at which a ray ends. It covers this tick's fall.
    pub below_m: f64,
}

/// Where a wheel meets a plane.
pub(crate) struct Touch {
    pub compression_m: f64,
    /// The direction from the contact to the hub.
    pub to_hub: DVec3,
    /// Cosine of the angle between the strut and the normal.
    pub facing: f64,
}

impl Probe {
    /// The compression at which the wheel touches this plane. `None` if it is a wall.
    pub fn compression_m(&self, point_m: DVec3, normal: DVec3) -> Option<f64> {
        Some(self.touch(point_m, normal)?.compression_m)
    }

    #[inline]
    pub(crate) fn touch(&self, point_m: DVec3, normal: DVec3) -> Option<Touch> {
        let facing = normal.dot(self.up);
        if facing < LEAST_FACING {
            return None;
        }
        let to_hub = normal.reject_from_normalized(self.axle).try_normalize()?;
        let compression_m = (point_m - self.hub_m + to_hub * self.radius_m).dot(normal) / facing;
        compression_m.is_finite().then_some(Touch {
            compression_m,
            to_hub,
            facing,
        })
    }

    /// The plane on which the rim rests when it stands on one point, such as a kerb's edge.
    ///
    /// `face_normal` belongs to the face that the point is on. It gives the sideways slope, so
    /// that a leaning tyre on flat ground does not stand on its shoulder.
    pub fn plane_on_edge(&self, point_m: DVec3, face_normal: DVec3) -> Option<(DVec3, DVec3)> {
        let ahead = self.axle.cross(self.up).try_normalize()?;
        let across = face_normal.cross(ahead).try_normalize()?;
        let sideways = across.dot(self.axle);
        if sideways < LEAST_FACING {
            return None;
        }
        let point_m = point_m - across * ((point_m - self.hub_m).dot(self.axle) / sideways);
        let sine = (point_m - self.hub_m).dot(ahead) / self.radius_m;
        let cosine = (1.0 - sine * sine).max(0.0).sqrt();
        let to_hub = ahead.cross(self.axle) * cosine - ahead * sine;
        let normal = to_hub - self.axle * (to_hub.dot(across) / sideways);
        Some((point_m, normal.try_normalize()?))
    }
}
