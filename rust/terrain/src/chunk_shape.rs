//! One chunk's mesh.

use glam::{DVec2, I64Vec2, Vec2, Vec3};

use crate::ground::span;
use crate::{ChunkKey, ChunkLayout, Ground, HeightGrid};

/// UVs are true X and Z in metres, less a multiple of this, which keeps them exact in 32 bits.
/// A texture whose size divides it has no seam between chunks.
pub const UV_PERIOD_M: f64 = 8192.0;

/// A square grid of (`detail` + 3)² vertices, whose outer ring is the skirt.
///
/// X and Z are measured from the chunk's centre. Y is the true height, so neighbours agree on it
/// to the bit.
#[derive(Clone, Debug, PartialEq)]
pub struct ChunkShape {
    /// The vertices, row by row from the north-west.
    pub positions_m: Vec<Vec3>,
    /// Their unit normals.
    pub normals: Vec<Vec3>,
    /// Their texture coordinates: see [`UV_PERIOD_M`].
    pub uvs: Vec<Vec2>,
    /// The same vertices laid on the parent's triangles: what the chunk morphs from.
    pub parent_positions_m: Vec<Vec3>,
    /// The parent's normals there, as a GPU blends them: a little under unit length.
    pub parent_normals: Vec<Vec3>,
    /// The lowest ground in either form, before the skirt is lowered.
    pub lowest_m: f64,
}

impl ChunkShape {
    /// How many vertices each chunk has, with those of its skirt.
    pub fn vertex_count(layout: &ChunkLayout) -> usize {
        (layout.detail() + 3).pow(2)
    }

    /// Builds a chunk's vertices.
    pub fn build(ground: &Ground, layout: &ChunkLayout, key: ChunkKey) -> Self {
        let first = layout.first_vertex(key) - 1;
        let side = layout.detail() + 3;
        let last = first + (side as i64 - 1);
        let grid = HeightGrid::sample(ground, layout, key.depth, first, last);
        let normals = grid.normals();
        let (parent_heights_m, parent_normals) = match key.parent() {
            Some(parent) => parent_surface(ground, layout, parent.depth, first, last),
            None => (grid.heights_m().to_vec(), normals.clone()),
        };

        let quad_m = layout.quad_m(key.depth);
        let offsets_m: Vec<f64> = (0..side)
            .map(|index| (index as f64 - (side - 1) as f64 / 2.0) * quad_m)
            .collect();
        let short_offsets_m = Vec::from_iter(offsets_m.iter().map(|&along_m| along_m as f32));
        let positions_m = |heights_m: &[f64]| {
            let mut positions_m = Vec::with_capacity(side * side);
            for (row_m, &z_m) in heights_m.chunks_exact(side).zip(&short_offsets_m) {
                let row_m = row_m.iter().zip(&short_offsets_m);
                positions_m.extend(row_m.map(|(&y_m, &x_m)| Vec3::new(x_m, y_m as f32, z_m)));
            }
            positions_m
        };
        let mut shape = Self {
            positions_m: positions_m(grid.heights_m()),
            normals,
            uvs: uvs(layout.centre_m(key), &offsets_m),
            parent_positions_m: positions_m(&parent_heights_m),
            parent_normals,
            lowest_m: span(grid.heights_m())[0].min(span(&parent_heights_m)[0]),
        };
        shape.lower_skirt(ground, layout, key, &grid, [first, last]);
        shape
    }

    /// The triangles, which all chunks share: clockwise from above, and cut as both physics
    /// engines cut a height map's quads.
    pub fn indices(layout: &ChunkLayout, has_skirt: bool) -> Vec<u32> {
        let side = layout.detail() as u32 + 3;
        let quads = if has_skirt { 0..side - 1 } else { 1..side - 2 };
        let row = |row: u32| quads.clone().map(move |column| row * side + column);
        let triangles = |north: u32| {
            [
                north,
                north + 1,
                north + side,
                north + 1,
                north + side + 1,
                north + side,
            ]
        };
        quads.clone().flat_map(row).flat_map(triangles).collect()
    }

    /// Puts the ring one quad under the lowest ground that a neighbour can draw there, be it a
    /// level coarser, the same or a level finer. The skirt then closes any crack from below.
    fn lower_skirt(
        &mut self,
        ground: &Ground,
        layout: &ChunkLayout,
        key: ChunkKey,
        grid: &HeightGrid,
        [first, last]: [I64Vec2; 2],
    ) {
        let quad_m = layout.quad_m(key.depth);
        let sides = [
            (first, I64Vec2::X, I64Vec2::Y),
            (first, I64Vec2::Y, I64Vec2::X),
            (last, I64Vec2::NEG_X, I64Vec2::NEG_Y),
            (last, I64Vec2::NEG_Y, I64Vec2::NEG_X),
        ];
        let quad_count = last.x - first.x;
        let mut skirt_m = Vec::with_capacity(4 * (quad_count as usize + 1));
        for (start, along, inward) in sides {
            // A finer neighbour's vertices: on the ring, and half way from there to the edge.
            let finer = (key.depth < layout.max_depth()).then(|| {
                let (from, to) = (start * 2, (start + along * quad_count) * 2 + inward);
                HeightGrid::sample(ground, layout, key.depth + 1, from.min(to), from.max(to))
            });
            for step in 0..=quad_count {
                let vertex = start + along * step;
                let index = grid.index(vertex);
                let parent_m = f64::from(self.parent_positions_m[index].y);
                let mut height_m = grid.at(vertex).min(parent_m) - quad_m;
                if let Some(finer) = &finer {
                    for half_step in (2 * step - 1).max(0)..=(2 * step + 1).min(2 * quad_count) {
                        let dip_m = finer_dip_m(grid, finer, start * 2 + along * half_step, inward);
                        height_m = height_m.min(grid.at(vertex) - dip_m - quad_m);
                    }
                }
                skirt_m.push((index, height_m as f32));
            }
        }
        for (index, height_m) in skirt_m {
            let height_m = height_m.min(self.positions_m[index].y);
            self.positions_m[index].y = height_m;
            self.parent_positions_m[index].y = height_m;
        }
    }
}

/// How far the ring must drop for the skirt to pass under a finer neighbour near `on_ring`.
fn finer_dip_m(grid: &HeightGrid, finer: &HeightGrid, on_ring: I64Vec2, inward: I64Vec2) -> f64 {
    let dip_m = |vertex: I64Vec2| {
        let [a, b] = coarse_ends(vertex);
        (grid.at(a) + grid.at(b)) / 2.0 - finer.at(vertex)
    };
    // Half way in, the skirt has made only half of its drop.
    dip_m(on_ring).max(2.0 * dip_m(on_ring + inward))
}

/// The ends of the next coarser level's edge that a vertex halves: the same twice if it is on a
/// coarser vertex. A quad's diagonal runs from north-east to south-west.
fn coarse_ends(vertex: I64Vec2) -> [I64Vec2; 2] {
    let (low, high) = (vertex >> 1u8, (vertex + 1) >> 1u8);
    [I64Vec2::new(high.x, low.y), I64Vec2::new(low.x, high.y)]
}

/// The heights and normals that the parent's level draws at each of a child's vertices.
fn parent_surface(
    ground: &Ground,
    layout: &ChunkLayout,
    parent_depth: u8,
    first: I64Vec2,
    last: I64Vec2,
) -> (Vec<f64>, Vec<Vec3>) {
    // One vertex beyond the child's ground, for the normals; that covers the child's ring too.
    let (from, to) = (((first + 1) >> 1u8) - 1, (last >> 1u8) + 1);
    let parent = HeightGrid::sample(ground, layout, parent_depth, from, to);
    let (heights_m, normals) = (parent.heights_m(), parent.normals());
    let width = (last.x - first.x + 1) as usize;
    let count = width * (last.y - first.y + 1) as usize;
    let mut surface = (vec![0.0; count], vec![Vec3::ZERO; count]);
    let rows = surface.0.chunks_mut(width).zip(surface.1.chunks_mut(width));
    for (row, (row_m, row_normals)) in (first.y..).zip(rows) {
        // Every second vertex halves an edge that is one further east.
        for step in 0..2 {
            let ends = coarse_ends(I64Vec2::new(first.x + step as i64, row));
            let ends = ends.map(|end| parent.index(end));
            halve(heights_m, ends, &mut row_m[step..], |a, b| (a + b) / 2.0);
            halve(&normals, ends, &mut row_normals[step..], |a, b| {
                (a + b) / 2.0
            });
        }
    }
    surface
}

/// Fills every second place in `row` from two runs of `coarse`, which start at `a` and `b`.
fn halve<T: Copy>(coarse: &[T], [a, b]: [usize; 2], row: &mut [T], middle: impl Fn(T, T) -> T) {
    for (pair, (&a, &b)) in row.chunks_mut(2).zip(coarse[a..].iter().zip(&coarse[b..])) {
        pair[0] = middle(a, b);
    }
}

fn uvs(centre_m: DVec2, offsets_m: &[f64]) -> Vec<Vec2> {
    let middle_m = centre_m - (centre_m / UV_PERIOD_M).round() * UV_PERIOD_M;
    let mut uvs = Vec::with_capacity(offsets_m.len().pow(2));
    let us = Vec::from_iter(offsets_m.iter().map(|x_m| (middle_m.x + x_m) as f32));
    for z_m in offsets_m {
        let v = (middle_m.y + z_m) as f32;
        uvs.extend(us.iter().map(|&u| Vec2::new(u, v)));
    }
    uvs
}
