//! A strip that is one quad wide all along, as most are.
//!
//! It gets the vertices that any strip would. A short loop for each attribute takes half the time.

use glam::{DVec2, Vec3A, Vec4};

use super::PieceGrid;
use super::strip::normal;
use crate::MeshSurface;
use crate::section::{Strip, StripKind};
use crate::surface::Vertex;

impl PieceGrid<'_> {
    pub(super) fn is_ribbon(&self, strip: &Strip) -> bool {
        let mut segments = self.rings.start().saturating_sub(1)..self.rings.end() + 1;
        let is_whole = |segment| self.grid.splits_for(segment, strip) == 1;
        strip.points.len() == 2 && (strip.finish == StripKind::Plain || segments.all(is_whole))
    }

    pub(super) fn add_ribbon(&self, surface: &mut MeshSurface, strip: &Strip) {
        let (grid, left) = (self.grid, strip.points.start);
        let rings = *self.rings.start()..self.rings.end() + 1;
        let rows = rings.clone().map(|ring| {
            let ends_m = [grid.row_m(ring)[left], grid.row_m(ring)[left + 1]];
            let (run, width_m) = (ends_m[1] - ends_m[0]).normalize_and_length();
            let across = run.as_vec2().extend(0.0).into();
            let travels_m = [grid.travel_m(ring, left), grid.travel_m(ring, left + 1)];
            (ends_m, travels_m, across, width_m as f32)
        });
        let rows: Vec<(_, _, Vec3A, _)> = rows.collect();
        let us = [left, left + 1].map(|point| grid.section.points[point].u);
        let poses = grid.rings[rings.clone()]
            .iter()
            .zip(&grid.axes[rings.clone()]);
        let frames = grid.frames[rings.clone()].iter();
        let frames = frames.zip(&grid.distances_m[rings.clone()]);
        let pairs = rows.iter().zip(poses.zip(frames)).map(
            #[inline(always)]
            |(&(ends_m, travels_m, across, width_m), ((ring, axes), (frame, distance_m)))| {
                let along_m = distance_m - self.start_m;
                let layout_m =
                    |x_m| Vec4::new(x_m, width_m / 2.0, along_m as f32, self.length_m as f32);
                let vertex = |end: usize| Vertex {
                    position_m: ring.position_m
                        + axes.x_axis * ends_m[end].x
                        + axes.y_axis * ends_m[end].y
                        - self.anchor_m,
                    normal: *frame * normal(travels_m[end], across),
                    across: *frame * across,
                    uv: DVec2::new(us[end], self.v_per_m.map_or(ring.v, |it| along_m * it)),
                    layout_m: layout_m((end as f32 - 0.5) * width_m),
                };
                [vertex(0), vertex(1)]
            },
        );
        let first = surface.next_index();
        surface.extend(pairs, self.uv);
        for (row, ring) in [(0, rings.start), (rows.len() - 1, rings.end - 1)] {
            let positions_m = &mut surface.mesh.positions_m[first as usize + 2 * row..];
            for (position_m, end_m) in positions_m.iter_mut().zip(rows[row].0) {
                *position_m = self
                    .localised_m(grid.place_m(ring, end_m), self.is_seam(ring))
                    .as_vec3();
            }
        }
        let quad = |back: u32| [back, back + 1, back + 2, back + 1, back + 3, back + 2];
        let backs = (0..rows.len() as u32 - 1).map(|row| first + 2 * row);
        surface.mesh.indices.extend(backs.flat_map(quad));
    }
}
