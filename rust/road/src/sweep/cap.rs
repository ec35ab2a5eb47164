//! Closes a road's end.

use glam::{DVec2, DVec3, Vec4};

use super::PieceGrid;
use crate::section::Strip;
use crate::surface::Vertex;
use crate::{MeshPiece, RoadPart};

impl PieceGrid<'_> {
    /// `facing` is -1 at the road's start and 1 at its end.
    pub(super) fn add_cap(&self, piece: &mut MeshPiece, ring: usize, facing: f64) {
        let grid = self.grid;
        let (row_m, axes) = (grid.row_m(ring), grid.axes[ring]);
        let place_m = |point: usize| grid.place_m(ring, row_m[point]);
        for &(mut corners) in &grid.section.cap {
            // An edge that its strip has split is met by a fan from the opposite corner.
            let mut splits = 1;
            for _ in 0..3 {
                let strip = self.strip_of(corners[0]);
                if corners[1] == corners[0] + 1 && strip.points.contains(&corners[1]) {
                    splits = grid.splits(ring, strip);
                    break;
                }
                corners.rotate_left(1);
            }
            let is_beam = self.strip_of(corners[0]).part == RoadPart::GuardRail;
            let surface = piece.surface_mut(if is_beam {
                RoadPart::GuardRail
            } else {
                RoadPart::Sides
            });
            let [from_m, to_m, apex_m] = corners.map(place_m);
            let on_edge_m = |step: usize| from_m.lerp(to_m, step as f64 / splits as f64);
            for step in 0..splits {
                let mut triangle_m: [DVec3; 3] = [on_edge_m(step), on_edge_m(step + 1), apex_m];
                if facing < 0.0 {
                    triangle_m.reverse();
                }
                for corner_m in triangle_m {
                    let flat_m = axes.transpose() * (corner_m - grid.rings[ring].position_m);
                    let vertex = Vertex {
                        position_m: corner_m - self.anchor_m,
                        normal: (axes.z_axis * facing).as_vec3a(),
                        across: (axes.x_axis * facing).as_vec3a(),
                        uv: DVec2::new(flat_m.x * facing, -flat_m.y),
                        layout_m: Vec4::new(flat_m.x as f32, 0.0, -flat_m.y as f32, 1.0),
                    };
                    let next = surface.next_index();
                    surface.mesh.indices.push(next);
                    surface.push(vertex, self.uv);
                }
            }
        }
    }

    fn strip_of(&self, point: usize) -> &Strip {
        let strips = &self.grid.section.strips;
        &strips[strips.partition_point(|strip| strip.points.end <= point)]
    }
}
