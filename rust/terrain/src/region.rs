//! A rectangle of the world, seen from above.

use backroads_base::Bounds;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::ground::span;

/// A rectangle of the world with its sides along X and Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    /// The north-west corner.
    pub min_m: DVec2,
    /// The south-east corner.
    pub max_m: DVec2,
}

impl Region {
    /// The whole plane.
    pub const EVERYWHERE: Self = Self {
        min_m: DVec2::NEG_INFINITY,
        max_m: DVec2::INFINITY,
    };

    /// No point at all, which adds nothing to a union.
    pub const NOWHERE: Self = Self {
        min_m: DVec2::INFINITY,
        max_m: DVec2::NEG_INFINITY,
    };

    /// The smallest rectangle that holds every X and every Z, none of them NaN.
    pub(crate) fn holding(xs_m: &[f64], zs_m: &[f64]) -> Self {
        let ([west_m, east_m], [north_m, south_m]) = (span(xs_m), span(zs_m));
        Self {
            min_m: DVec2::new(west_m, north_m),
            max_m: DVec2::new(east_m, south_m),
        }
    }

    /// A box, seen from above.
    #[inline]
    pub(crate) fn under(bounds: &Bounds) -> Self {
        Self {
            min_m: bounds.min_m.xz(),
            max_m: bounds.max_m.xz(),
        }
    }

    /// The box that stands over it, between two heights.
    pub(crate) fn between(self, lowest_m: f64, highest_m: f64) -> Bounds {
        Bounds {
            min_m: DVec3::new(self.min_m.x, lowest_m, self.min_m.y),
            max_m: DVec3::new(self.max_m.x, highest_m, self.max_m.y),
        }
    }

    /// The smallest rectangle that holds both.
    pub fn union(self, other: Self) -> Self {
        Self {
            min_m: self.min_m.min(other.min_m),
            max_m: self.max_m.max(other.max_m),
        }
    }

    /// The room between the two along X and along Z.
    #[inline]
    pub(crate) fn gap_m(self, other: Self) -> DVec2 {
        ((self.min_m - other.max_m).max(other.min_m - self.max_m)).max(DVec2::ZERO)
    }

    /// The rectangle that reaches `half_size_m` each way from `centre_m`.
    pub fn around(centre_m: DVec2, half_size_m: DVec2) -> Self {
        Self {
            min_m: centre_m - half_size_m,
            max_m: centre_m + half_size_m,
        }
    }

    /// This rectangle with `margin_m` added on every side.
    pub fn grown(self, margin_m: f64) -> Self {
        Self {
            min_m: self.min_m - margin_m,
            max_m: self.max_m + margin_m,
        }
    }

    /// Whether the two share a point.
    pub fn overlaps(self, other: Self) -> bool {
        self.min_m.cmple(other.max_m).all() && other.min_m.cmple(self.max_m).all()
    }

    /// Whether a point is inside, or on an edge.
    #[inline]
    pub fn holds(self, point_m: DVec2) -> bool {
        self.min_m.cmple(point_m).all() && point_m.cmple(self.max_m).all()
    }

    /// The distance to the nearest point of the rectangle: zero inside it.
    pub fn distance_m(self, point_m: DVec2) -> f64 {
        let outside_m = (self.min_m - point_m).max(point_m - self.max_m);
        outside_m.max(DVec2::ZERO).length()
    }
}
