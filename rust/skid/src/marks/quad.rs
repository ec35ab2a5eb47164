//! The geometry of a mark.

use glam::{DVec3, Vec3};

/// A line across a mark, in the frame of its ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MarkEdge {
    /// Its middle, already lifted off the ground.
    pub center_m: DVec3,
    /// From the middle to the end where U is 1.
    pub half_span_m: Vec3,
    /// The ground's unit normal.
    pub normal: Vec3,
    /// Opacity, 0 to 1.
    pub alpha: f32,
    /// 0 where the tread left a clean print, to 1 where it slid.
    pub smear: f32,
    /// The texture coordinate along the mark.
    pub v: f32,
}

impl MarkEdge {
    /// Its two ends, where U is 0 and 1.
    pub fn ends_m(&self) -> [DVec3; 2] {
        [-1.0, 1.0].map(|side| self.center_m + self.half_span_m.as_dvec3() * side)
    }

    /// The way that the mark runs.
    pub(super) fn heading(&self) -> Vec3 {
        self.half_span_m.cross(self.normal).normalize_or_zero()
    }
}

/// A stretch of mark between two edges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MarkQuad {
    /// The older edge, then the newer.
    pub edges: [MarkEdge; 2],
    /// How many quads were laid before it.
    pub(super) serial: u64,
    pub(super) born_s: f64,
    /// Whether it stands for a point, unlike a mark's fade out or the extra quads on a crest.
    pub(super) is_point: bool,
    /// The part of the level that it goes with. None once it has gone.
    pub(super) part: Option<i64>,
}

impl MarkQuad {
    /// Its two triangles, clockwise from above, as indices into [`Self::corners_m`].
    pub const INDICES: [u32; 6] = [0, 1, 2, 1, 3, 2];

    /// The older edge's ends, then the newer's.
    pub fn corners_m(&self) -> [DVec3; 4] {
        let [[a, b], [c, d]] = self.edges.map(|edge| edge.ends_m());
        [a, b, c, d]
    }
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoundingBox {
    /// The least corner.
    pub min_m: DVec3,
    /// The greatest corner.
    pub max_m: DVec3,
}

impl BoundingBox {
    /// Holds nothing.
    pub const EMPTY: Self = Self {
        min_m: DVec3::INFINITY,
        max_m: DVec3::NEG_INFINITY,
    };

    /// Grows to hold everything within `margin_m` of a point.
    pub fn include(&mut self, point_m: DVec3, margin_m: f64) {
        self.min_m = self.min_m.min(point_m - margin_m);
        self.max_m = self.max_m.max(point_m + margin_m);
    }

    /// Whether a point is inside, or on a face.
    pub fn holds(&self, point_m: DVec3) -> bool {
        self.min_m.cmple(point_m).all() && point_m.cmple(self.max_m).all()
    }
}
