//! What a user chooses for one algorithm.

use backroads_base::{InvalidValue, check};
use glam::DVec2;

use crate::{Algorithm, Course, Edge, UvLayout, VertexGroup};

/// Sizes stay where a 32-bit vertex can still tell two of them apart, and cannot overflow.
pub(crate) const MIN_SIZE_M: f64 = 0.001;
pub(crate) const MAX_SIZE_M: f64 = 1e6;

const MAX_ROTATION_SEGMENTS: f64 = 128.0;
const MAX_RAILS: usize = 64;

/// The settings of one algorithm, which ignores those that are not its own.
#[derive(Clone, Debug, PartialEq)]
pub struct RoadSettings {
    /// What is built.
    pub algorithm: Algorithm,
    /// The centre line where there are no way points, and the segments of a span where there are.
    pub course: Course,
    /// A Corner's side.
    pub size_m: f64,
    /// Width at the start.
    pub width_m: f64,
    /// Width at the end.
    pub end_width_m: f64,
    /// From the top's edges down to the underside, or a Tube's wall.
    pub thickness_m: f64,
    /// Depth of the top's middle below its edges at the start. Negative for a crown.
    pub concave_m: f64,
    /// The same at the end.
    pub end_concave_m: f64,
    /// Whether the ends are closed.
    pub create_cap: bool,
    /// How textures lie.
    pub uv: UvLayout,
    /// A bit for each [`Edge`] of a Corner that a road may leave by.
    pub open_edges: u32,
    /// The centre of each rail.
    pub offsets_m: Vec<DVec2>,
    /// A rail's radius, or a Tube's outer one at the start.
    pub radius_m: f64,
    /// A Tube's outer radius at the end.
    pub end_radius_m: f64,
    /// The sides of a rail, or of a Tube's slice.
    pub rotation_segments: i64,
    /// Turns each rail about its centre.
    pub rotation_offset_degrees: f64,
    /// The angles between which a Tube has a wall, from +X through -Y.
    pub slice_degrees: DVec2,
    /// Level ground on each side of a Road, outside its width.
    pub shoulder_width_m: f64,
    /// Whether a Road has a kerb outside each shoulder.
    pub use_kerbs: bool,
    /// Whether a Road has a guard rail along each edge.
    pub use_guard_rails: bool,
    /// The outlines of Custom Vertices.
    pub groups: Vec<VertexGroup>,
}

impl RoadSettings {
    /// The defaults of `algorithm`.
    pub fn new(algorithm: Algorithm) -> Self {
        let is_tube = algorithm == Algorithm::Tube;
        Self {
            algorithm,
            course: Course::default(),
            size_m: 1.0,
            width_m: 1.0,
            end_width_m: 1.0,
            thickness_m: if is_tube { 0.05 } else { 1.0 },
            concave_m: 0.0,
            end_concave_m: 0.0,
            create_cap: true,
            uv: UvLayout::default(),
            open_edges: Edge::NegativeZ as u32 | Edge::PositiveX as u32,
            offsets_m: vec![DVec2::new(-0.38, 0.0), DVec2::new(0.38, 0.0)],
            radius_m: if is_tube { 0.5 } else { 0.06 },
            end_radius_m: 0.5,
            rotation_segments: if is_tube { 16 } else { 8 },
            rotation_offset_degrees: 0.0,
            slice_degrees: DVec2::new(0.0, 360.0),
            shoulder_width_m: 0.0,
            use_kerbs: false,
            use_guard_rails: false,
            groups: Vec::new(),
        }
    }

    /// Names the first setting that cannot be used.
    pub fn check(&self) -> Result<(), InvalidValue> {
        self.course.check()?;
        for (name, size_m) in [
            ("size", self.size_m),
            ("width", self.width_m),
            ("end_width", self.end_width_m),
            ("thickness", self.thickness_m),
            ("radius", self.radius_m),
            ("end_radius", self.end_radius_m),
        ] {
            check::within(name, size_m, MIN_SIZE_M..=MAX_SIZE_M)?;
        }
        let offsets_m = self.offsets_m.iter().flat_map(DVec2::to_array);
        let signed = [
            ("concave", self.concave_m),
            ("end_concave", self.end_concave_m),
            ("main_uv_offset", self.uv.main_offset.x),
            ("main_uv_offset", self.uv.main_offset.y),
            ("sides_uv_offset", self.uv.sides_offset),
        ];
        for (name, offset) in offsets_m.map(|at_m| ("offsets", at_m)).chain(signed) {
            check::within(name, offset, -MAX_SIZE_M..=MAX_SIZE_M)?;
        }
        let (rails, sides) = (self.offsets_m.len() as f64, self.rotation_segments as f64);
        for (name, value, range) in [
            ("offsets.size()", rails, 0.0..=MAX_RAILS as f64),
            ("rotation_segments", sides, 1.0..=MAX_ROTATION_SEGMENTS),
            (
                "rotation_offset",
                self.rotation_offset_degrees,
                -180.0..=180.0,
            ),
            ("slice", self.slice_degrees.x, -720.0..=720.0),
            ("slice", self.slice_degrees.y, -720.0..=720.0),
            ("shoulder_width", self.shoulder_width_m, 0.0..=MAX_SIZE_M),
            ("open_edges", self.open_edges.into(), 0.0..=15.0),
        ] {
            check::within(name, value, range)?;
        }
        self.groups.iter().try_for_each(VertexGroup::check)
    }

    /// The [`Ring::scale`](crate::Ring::scale) at each end of the course.
    pub(crate) fn end_scales(&self) -> [f64; 2] {
        match self.algorithm {
            Algorithm::Road => [self.width_m, self.end_width_m],
            Algorithm::WoodBoard => [self.width_m; 2],
            _ => [1.0; 2],
        }
    }

    /// Those of a road that starts as this one ends, where V has grown by `end_v`.
    pub(crate) fn continued(&self, end_v: f64) -> Self {
        let mut next = self.clone();
        match self.algorithm {
            Algorithm::Road => {
                (next.width_m, next.concave_m) = (self.end_width_m, self.end_concave_m)
            }
            Algorithm::Tube => next.radius_m = self.end_radius_m,
            _ => {}
        }
        let grow = |offset: &mut f64| *offset = (*offset + end_v) % MAX_SIZE_M;
        if self.algorithm.is_swept() {
            grow(&mut next.uv.main_offset[usize::from(!self.uv.rotate_main)]);
        }
        if self.algorithm.is_slab() {
            grow(&mut next.uv.sides_offset);
        }
        next
    }
}
