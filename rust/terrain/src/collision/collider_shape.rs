//! The height maps that make a square of ground solid.

use glam::{DVec2, I64Vec2};

use super::PatchKey;
use crate::ground::span;
use crate::{ChunkKey, ChunkLayout, Ground, HeightGrid};

/// How far a collider reaches into its neighbours, in quads. Jolt loses some rays at the corners
/// of its blocks of 2 × 2 quads, and an odd number keeps those off the seam.
pub const OVERLAP_QUADS: i64 = 3;
/// The outer part of the overlap, which dips.
const RIM_QUADS: i64 = 2;
/// The rim drops by this share of a quad, or a sliding hull would trip on its edge.
const RIM_DROP_QUADS: f64 = 0.02;
/// And by this share of the relief round it. Jolt rounds a height to about 1/500 of that.
const RIM_DROP_RELIEF: f64 = 1.0 / 150.0;
/// Both engines let some rays through the very edge of a triangle. A height map is stretched by
/// this much each way, so that at a seam its neighbour's edges lie elsewhere and catch them.
const STRETCH_M: f64 = 0.0003;

/// A square of solid ground.
///
/// Colliders that only met would leave a crack, since each is rounded in its own way. So they
/// overlap: by one quad of true ground, and then by a rim that dips under the neighbour. The
/// surface that they make together has no gap and no step.
#[derive(Clone, Debug, PartialEq)]
pub struct ColliderShape {
    /// The true ground, with no dip.
    pub grid: HeightGrid,
    /// The true position of its middle.
    pub centre_m: DVec2,
    quad_m: f64,
    quad_count: usize,
    heights_m: Vec<f64>,
}

/// All or part of a [`ColliderShape`], as a physics engine takes it.
#[derive(Clone, Debug, PartialEq)]
pub struct ColliderPiece {
    /// Where its middle is.
    pub centre_m: DVec2,
    /// The number of vertices along each side.
    pub side: usize,
    /// The distance between its vertices, by which it is scaled on all three axes.
    pub scale_m: f32,
    /// Row by row from the north-west, in units of that scale.
    pub heights: Vec<f32>,
}

impl ColliderShape {
    /// The collider of one of the smallest chunks.
    pub fn of_chunk(ground: &Ground, layout: &ChunkLayout, key: ChunkKey) -> Self {
        let quad_count = layout.detail() as i64;
        Self::build(ground, layout, layout.first_vertex(key), quad_count)
    }

    /// The collider of a patch, which has the same triangles as its chunk's.
    pub fn of_patch(ground: &Ground, layout: &ChunkLayout, key: PatchKey) -> Self {
        let quad_count = PatchKey::quad_count(layout);
        Self::build(ground, layout, key.first_vertex(layout), quad_count)
    }

    /// Cuts it into equal squares of at most `most_quads` a side, which overlap by a quad or more.
    pub fn pieces(&self, most_quads: usize) -> impl Iterator<Item = ColliderPiece> {
        let count = (self.quad_count - 1).div_ceil(most_quads.max(2) - 1);
        let quad_count = (self.quad_count - 1).div_ceil(count) + 1;
        let start = move |at: usize| (at * (quad_count - 1)).min(self.quad_count - quad_count);
        (0..count * count)
            .map(move |at| self.piece(start(at % count), start(at / count), quad_count))
    }

    fn piece(&self, column: usize, row: usize, quad_count: usize) -> ColliderPiece {
        let side = quad_count + 1;
        let scale_m = (self.quad_m + 2.0 * STRETCH_M / quad_count as f64) as f32;
        let rows_m = self.heights_m.chunks_exact(self.quad_count + 1);
        let heights_m = (rows_m.skip(row).take(side)).flat_map(|row_m| &row_m[column..][..side]);
        let offset =
            DVec2::new(column as f64, row as f64) - (self.quad_count - quad_count) as f64 / 2.0;
        ColliderPiece {
            centre_m: self.centre_m + offset * self.quad_m,
            side,
            scale_m,
            heights: Vec::from_iter(heights_m.map(|at_m| (at_m / f64::from(scale_m)) as f32)),
        }
    }

    fn build(ground: &Ground, layout: &ChunkLayout, first: I64Vec2, quad_count: i64) -> Self {
        let depth = layout.max_depth();
        let (quad_m, world_quads) = (layout.quad_m(depth), (layout.detail() as i64) << depth);
        // At the world's edge it moves inwards, as Jolt is slow with a map that is not square.
        let quad_count = (quad_count + 2 * OVERLAP_QUADS).min(world_quads);
        let first =
            (first - OVERLAP_QUADS).clamp(I64Vec2::ZERO, I64Vec2::splat(world_quads - quad_count));
        let last = first + quad_count;
        let grid = HeightGrid::sample(ground, layout, depth, first, last);

        let mut heights_m = grid.heights_m().to_vec();
        // The world's edge has no rim.
        let [north_west, south_east] = [
            I64Vec2::select(first.cmpgt(I64Vec2::ZERO), first, first - OVERLAP_QUADS),
            I64Vec2::select(
                last.cmplt(I64Vec2::splat(world_quads)),
                last,
                last + OVERLAP_QUADS,
            ),
        ];
        for (index, height_m) in (0..).zip(&mut heights_m) {
            let vertex = first + I64Vec2::new(index % (quad_count + 1), index / (quad_count + 1));
            let inset = (vertex - north_west).min(south_east - vertex).min_element();
            if inset < RIM_QUADS {
                let [low_m, high_m] = span(
                    &[(-2, -2), (2, -2), (0, 0), (-2, 2), (2, 2)]
                        .map(|by| grid.at((vertex + I64Vec2::from(by)).clamp(first, last))),
                );
                let drop_m = RIM_DROP_QUADS * quad_m + RIM_DROP_RELIEF * (high_m - low_m);
                *height_m -= drop_m * (RIM_QUADS - inset) as f64 / RIM_QUADS as f64;
            }
        }
        Self {
            grid,
            centre_m: (first + last).as_dvec2() / 2.0 * quad_m - layout.half_world_m(),
            quad_m,
            quad_count: quad_count as usize,
            heights_m,
        }
    }
}
