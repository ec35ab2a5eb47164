//! Joins a section's points from ring to ring.

mod barrier;
mod cap;
mod grid;
mod pinch;
mod posts;
mod ribbon;
mod strip;

use std::ops::RangeInclusive;

use glam::{DAffine3, DVec3};

use crate::bed::{Bed, SectionExtent};
use crate::section::CrossSection;
use crate::surface::Vertex;
use crate::{MeshPiece, RoadMesh, Stretch, UvLayout};
use grid::SweepGrid;
pub use pinch::REACH;

/// A piece ends at the first ring this far along it or sooner, and no segment is longer. So its vertices
/// stay within 2,048 m of its anchor, where 32 bits resolve [`SEAM_STEP_M`].
const PIECE_LENGTH_M: f64 = 512.0;

/// Two pieces round the ring that they share to this step, so that no crack opens between them.
const SEAM_STEP_M: f64 = 1.0 / 8192.0;

/// Pieces that come this near the road's origin are all anchored there, and need no rounding.
const HOME_M: f64 = 128.0;

pub fn sweep(stretch: &Stretch, section: &CrossSection, uv: &UvLayout) -> RoadMesh {
    let grid = SweepGrid::new(stretch, section);
    let pieces =
        piece_ranges(&grid).map(|rings| PieceGrid::new(&grid, rings, stretch.fits_v, uv).build());
    RoadMesh {
        pieces: pieces.collect(),
        warnings: grid.warnings,
    }
}

/// The bed under each piece that [`sweep`] makes.
pub fn beds(stretch: &Stretch, section: &CrossSection, pose: DAffine3, is_slab: bool) -> Vec<Bed> {
    let grid = SweepGrid::new(stretch, section);
    let beds = piece_ranges(&grid).map(|rings| {
        let (first, last) = (*rings.start(), *rings.end());
        let meets_bridge = [
            !grid.is_end(first) && grid.rings[first - 1].is_bridge,
            !grid.is_end(last) && grid.rings[last].is_bridge,
        ];
        let rings = rings.map(|ring| {
            (
                grid.rings[ring],
                SectionExtent::of_row(section, grid.row_m(ring)),
            )
        });
        Bed::along(rings, pose, is_slab, meets_bridge)
    });
    beds.collect()
}

/// The vertices that each metre adds, however few segments there are.
pub fn vertices_per_m(section: &CrossSection) -> f64 {
    section.points.len() as f64 / PIECE_LENGTH_M
        + section.posts.len() as f64 * posts::VERTICES_PER_M
}

/// The rings of each piece. Neighbours share one.
fn piece_ranges(grid: &SweepGrid) -> impl Iterator<Item = RangeInclusive<usize>> {
    let (mut start, last) = (*grid.own.start(), *grid.own.end());
    let length_m = grid.distances_m[last] - grid.distances_m[start];
    let share_m = (length_m / (length_m / PIECE_LENGTH_M).ceil()).max(1.0);
    std::iter::from_fn(move || {
        let limit_m = grid.distances_m[start] + share_m;
        let mut end = grid
            .distances_m
            .partition_point(|&at_m| at_m < limit_m)
            .min(last);
        // A stub would squeeze a whole dash or texture into itself.
        if grid.distances_m[last] - grid.distances_m[end] < PIECE_LENGTH_M / 8.0 {
            end = last;
        }
        let range = (start < last).then_some(start..=end);
        start = end;
        range
    })
}

/// One piece's share of a grid.
struct PieceGrid<'a> {
    grid: &'a SweepGrid<'a>,
    rings: RangeInclusive<usize>,
    anchor_m: DVec3,
    start_m: f64,
    length_m: f64,
    /// Where V is stretched to a whole number.
    v_per_m: Option<f64>,
    uv: &'a UvLayout,
}

impl<'a> PieceGrid<'a> {
    fn new(
        grid: &'a SweepGrid,
        rings: RangeInclusive<usize>,
        fits_v: bool,
        uv: &'a UvLayout,
    ) -> Self {
        let (first, last) = (*rings.start(), *rings.end());
        let start_m = grid.distances_m[first];
        let length_m = (grid.distances_m[last] - start_m).max(1e-9);
        let is_home = grid.is_home(first) || grid.is_home(last);
        Self {
            grid,
            rings,
            anchor_m: if is_home {
                DVec3::ZERO
            } else {
                grid.rings[first].position_m.round()
            },
            start_m,
            length_m,
            v_per_m: fits_v.then(|| length_m.round().max(1.0) / length_m),
            uv,
        }
    }

    fn build(&self) -> MeshPiece {
        let mut piece = MeshPiece {
            anchor_m: self.anchor_m,
            surfaces: Vec::new(),
        };
        let section = self.grid.section;
        let rows = self.rings.end() - self.rings.start() + 1;
        for strips in section
            .strips
            .chunk_by(|strip, next| strip.part == next.part)
        {
            let surface = piece.surface_mut(strips[0].part);
            let columns = strips[strips.len() - 1].points.end - strips[0].points.start;
            surface.reserve(rows * columns + 6 * section.cap.len());
            strips
                .iter()
                .for_each(|strip| self.add_strip(surface, strip));
        }
        for (ring, facing) in [(*self.rings.start(), -1.0), (*self.rings.end(), 1.0)] {
            if self.grid.is_end(ring) {
                self.add_cap(&mut piece, ring, facing);
            }
        }
        for post in &section.posts {
            self.add_posts(&mut piece, post);
            self.add_barrier(&mut piece, post);
        }
        piece
    }

    fn is_seam(&self, ring: usize) -> bool {
        let is_border = ring == *self.rings.start() || ring == *self.rings.end();
        is_border && !self.grid.is_end(ring) && !self.grid.is_home(ring)
    }

    /// Moves a vertex from the road's space into this piece's.
    #[inline(always)]
    fn localised(&self, mut vertex: Vertex, is_seam: bool) -> Vertex {
        vertex.position_m = self.localised_m(vertex.position_m, is_seam);
        vertex
    }

    #[inline(always)]
    fn localised_m(&self, position_m: DVec3, is_seam: bool) -> DVec3 {
        match is_seam {
            true => (position_m / SEAM_STEP_M).round() * SEAM_STEP_M - self.anchor_m,
            false => position_m - self.anchor_m,
        }
    }
}
