//! Heights at the vertices of one level.

use fearless_simd::{Level, dispatch};
use glam::{DVec2, I64Vec2, Vec3};

use crate::earthworks::{SampleDetail, VertexLattice};
use crate::{ChunkKey, ChunkLayout, Ground};

/// A rectangle of vertex heights, row by row from the north-west.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightGrid {
    /// The first vertex, in the whole world's numbering at this level.
    first: I64Vec2,
    width: usize,
    quad_m: f64,
    half_world_m: f64,
    heights_m: Vec<f64>,
}

impl HeightGrid {
    /// The vertices of a chunk without its skirt.
    pub fn of_collider(ground: &Ground, layout: &ChunkLayout, key: ChunkKey) -> Self {
        let first = layout.first_vertex(key);
        let last = first + layout.detail() as i64;
        Self::sample(ground, layout, key.depth, first, last)
    }

    pub(crate) fn sample(
        ground: &Ground,
        layout: &ChunkLayout,
        depth: u8,
        first: I64Vec2,
        last: I64Vec2,
    ) -> Self {
        let (quad_m, half_world_m) = (layout.quad_m(depth), layout.half_world_m());
        let along_m = |vertex: i64| vertex as f64 * quad_m - half_world_m;
        // With one more vertex all round, whose triangles may press on the rest.
        let [xs_m, zs_m] =
            [0, 1].map(|axis| Vec::from_iter((first[axis] - 1..last[axis] + 2).map(along_m)));
        let lattice = VertexLattice {
            xs_m: &xs_m,
            zs_m: &zs_m,
            quad_m,
        };
        let (detail, width) = (SampleDetail::of_level(layout, depth), xs_m.len() - 2);
        let heights_m = if ground.earthworks().touches(lattice.region(), detail) {
            let heights_m = heights_with_roads_m(ground, &lattice, detail);
            let rows_m = heights_m
                .chunks_exact(width + 2)
                .skip(1)
                .take(zs_m.len() - 2);
            rows_m
                .flat_map(|row_m| &row_m[1..=width])
                .copied()
                .collect()
        } else {
            natural_heights_m(ground, &xs_m[1..=width], &zs_m[1..zs_m.len() - 1], detail)
        };
        Self {
            first,
            width,
            quad_m,
            half_world_m,
            heights_m,
        }
    }

    /// The height of the grid's triangles at a true position, and that triangle's unit normal.
    pub fn surface_at(&self, point_m: DVec2) -> (f64, Vec3) {
        let size = I64Vec2::new(
            self.width as i64,
            (self.heights_m.len() / self.width) as i64,
        );
        let at = (point_m + self.half_world_m) / self.quad_m;
        let cell = (at.floor().as_i64vec2()).clamp(self.first, self.first + size - 2);
        let within = (at - cell.as_dvec2()).clamp(DVec2::ZERO, DVec2::ONE);
        let (east_m, south_m) = (self.at(cell + I64Vec2::X), self.at(cell + I64Vec2::Y));
        let rise_m = if within.element_sum() <= 1.0 {
            DVec2::new(east_m, south_m) - self.at(cell)
        } else {
            self.at(cell + 1) - DVec2::new(south_m, east_m)
        };
        let normal = Vec3::new(-rise_m.x as f32, self.quad_m as f32, -rise_m.y as f32);
        (east_m + rise_m.dot(within - DVec2::X), normal.normalize())
    }

    pub(crate) fn at(&self, vertex: I64Vec2) -> f64 {
        self.heights_m[self.index(vertex)]
    }

    pub(crate) fn index(&self, vertex: I64Vec2) -> usize {
        let offset = vertex - self.first;
        offset.y as usize * self.width + offset.x as usize
    }

    pub(crate) fn heights_m(&self) -> &[f64] {
        &self.heights_m
    }

    /// A unit normal for each vertex, by central differences. The border copies the vertex inside.
    pub(crate) fn normals(&self) -> Vec<Vec3> {
        dispatch!(Level::new(), _simd => self.central_normals())
    }

    #[inline(always)]
    fn central_normals(&self) -> Vec<Vec3> {
        let (width, span_m) = (self.width, 2.0 * self.quad_m as f32);
        let mut normals = vec![Vec3::Y; self.heights_m.len()];
        let inner_rows = normals[width..].chunks_exact_mut(width);
        for (normals, rows_m) in inner_rows.zip(self.heights_m.windows(3 * width).step_by(width)) {
            let (north_m, rest_m) = rows_m.split_at(width);
            let (row_m, south_m) = rest_m.split_at(width);
            let across_m = row_m.iter().zip(&row_m[2..]);
            let along_m = north_m[1..].iter().zip(&south_m[1..]);
            for (normal, ((west_m, east_m), (north_m, south_m))) in
                normals[1..].iter_mut().zip(across_m.zip(along_m))
            {
                let tilted =
                    Vec3::new((west_m - east_m) as f32, span_m, (north_m - south_m) as f32);
                // glam's `normalize` calls libm's square root, which is the same but stays scalar.
                *normal = tilted * (1.0 / tilted.length_squared().sqrt());
            }
            (normals[0], normals[width - 1]) = (normals[1], normals[width - 2]);
        }
        let last_row = normals.len() - width;
        normals.copy_within(width..2 * width, 0);
        normals.copy_within(last_row - width..last_row, last_row);
        normals
    }
}

fn natural_heights_m(
    ground: &Ground,
    row_m: &[f64],
    column_m: &[f64],
    detail: SampleDetail,
) -> Vec<f64> {
    let xs_m = row_m.repeat(column_m.len());
    let mut zs_m = Vec::with_capacity(xs_m.len());
    for &z_m in column_m {
        zs_m.resize(zs_m.len() + row_m.len(), z_m);
    }
    let mut heights_m = vec![0.0; xs_m.len()];
    ground.sample_inside([&xs_m, &zs_m], detail.blur_m, &mut heights_m);
    heights_m
}

fn heights_with_roads_m(
    ground: &Ground,
    lattice: &VertexLattice,
    detail: SampleDetail,
) -> Vec<f64> {
    let (roads, xs_m) = (ground.earthworks(), lattice.xs_m);
    let mut heights_m = natural_heights_m(ground, xs_m, lattice.zs_m, detail);
    let mut zs_m = vec![0.0; xs_m.len()];
    for (row_m, &z_m) in heights_m.chunks_exact_mut(xs_m.len()).zip(lattice.zs_m) {
        zs_m.fill(z_m);
        roads.shape([xs_m, &zs_m], detail, row_m);
    }
    roads.press(
        lattice,
        detail,
        |at_m| ground.height_m(at_m),
        &mut heights_m,
    );
    heights_m
}
