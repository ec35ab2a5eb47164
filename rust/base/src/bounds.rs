//! An axis-aligned bounding box (AABB) in 64 bits.

use glam::DVec3;

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least corner.
    pub min_m: DVec3,
    /// The greatest corner.
    pub max_m: DVec3,
}

impl Bounds {
    /// Holds nothing, and adds nothing to a union.
    pub const EMPTY: Self = Self {
        min_m: DVec3::INFINITY,
        max_m: DVec3::NEG_INFINITY,
    };

    /// The smallest box that holds two points.
    pub fn of_segment(from_m: DVec3, to_m: DVec3) -> Self {
        Self {
            min_m: from_m.min(to_m),
            max_m: from_m.max(to_m),
        }
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            min_m: self.min_m.min(other.min_m),
            max_m: self.max_m.max(other.max_m),
        }
    }

    /// Grows to hold everything within `margin_m` of a point.
    #[inline]
    pub fn include(&mut self, point_m: DVec3, margin_m: f64) {
        self.min_m = self.min_m.min(point_m - margin_m);
        self.max_m = self.max_m.max(point_m + margin_m);
    }

    /// Whether a point is inside, or on a face.
    #[inline]
    pub fn holds(&self, point_m: DVec3) -> bool {
        self.min_m.cmple(point_m).all() && point_m.cmple(self.max_m).all()
    }

    /// Its middle.
    pub fn centre_m(&self) -> DVec3 {
        self.min_m / 2.0 + self.max_m / 2.0
    }

    /// Its sides along the three axes.
    pub fn size_m(&self) -> DVec3 {
        self.max_m - self.min_m
    }

    /// The square of the distance to its nearest point: zero inside it.
    #[inline]
    pub fn distance_squared_m2(&self, point_m: DVec3) -> f64 {
        let outside_m = (self.min_m - point_m).max(point_m - self.max_m);
        outside_m.max(DVec3::ZERO).length_squared()
    }
}
