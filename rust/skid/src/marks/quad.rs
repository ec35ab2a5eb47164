//! The geometry of a mark.

use glam::{DAffine3, DVec3, Vec3, Vec4};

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

    /// The way that U grows, and the handedness.
    pub(super) fn tangent(&self) -> Vec4 {
        self.half_span_m.normalize_or(Vec3::X).extend(1.0)
    }

    /// The same edge, seen through a rigid transform.
    pub(super) fn transformed(self, transform: DAffine3) -> Self {
        let turn = transform.matrix3.as_mat3();
        Self {
            center_m: transform.transform_point3(self.center_m),
            half_span_m: turn * self.half_span_m,
            normal: turn * self.normal,
            ..self
        }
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
