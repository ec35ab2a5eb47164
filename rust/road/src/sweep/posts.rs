//! The posts of a guard rail.

use glam::{DVec2, DVec3, Vec4};

use super::PieceGrid;
use crate::path::ring::locate;
use crate::section::Post;
use crate::surface::Vertex;
use crate::{MeshPiece, RoadPart};

const SPACING_M: f64 = 4.0;
pub(super) const VERTICES_PER_M: f64 = (4 * FACES.len()) as f64 / SPACING_M;
const HALF_SIZE_M: DVec3 = DVec3::new(0.05, 0.55, 0.05);

/// The normal of each face of a box, and the way that its U runs.
const FACES: [(DVec3, DVec3); 6] = [
    (DVec3::X, DVec3::NEG_Z),
    (DVec3::NEG_X, DVec3::Z),
    (DVec3::Y, DVec3::X),
    (DVec3::NEG_Y, DVec3::X),
    (DVec3::Z, DVec3::X),
    (DVec3::NEG_Z, DVec3::NEG_X),
];

impl PieceGrid<'_> {
    pub(super) fn add_posts(&self, piece: &mut MeshPiece, post: &Post) {
        let grid = self.grid;
        let surface = piece.surface_mut(RoadPart::GuardRail);
        let count = (self.length_m / SPACING_M).round().max(1.0);
        for number in 0..count as usize {
            let distance_m = self.start_m + self.length_m * (number as f64 + 0.5) / count;
            let (segment, share) = locate(&grid.distances_m, distance_m);
            let [from_m, to_m] = [segment, segment + 1].map(|ring| {
                let top_m = grid.row_m(ring)[post.point] + post.offset_m;
                grid.place_m(ring, top_m - DVec2::Y * HALF_SIZE_M.y)
            });
            let centre_m = from_m.lerp(to_m, share) - self.anchor_m;
            let rotation = grid.rings[segment]
                .rotation
                .lerp(grid.rings[segment + 1].rotation, share);
            for (normal, across) in FACES {
                let first = surface.next_index();
                for uv in [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE] {
                    let side = 2.0 * uv - 1.0;
                    let corner = normal + across * side.x + across.cross(normal) * side.y;
                    let vertex = Vertex {
                        position_m: centre_m + rotation * (corner * HALF_SIZE_M),
                        normal: (rotation * normal).as_vec3a(),
                        across: (rotation * across).as_vec3a(),
                        uv,
                        layout_m: Vec4::W,
                    };
                    surface.push(vertex, self.uv);
                }
                surface.stitch(first, first + 2);
            }
        }
    }
}
