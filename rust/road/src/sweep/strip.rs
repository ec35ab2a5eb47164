//! The faces of one strip.

use glam::{DVec2, DVec3, Vec4};

use super::Cut;
use crate::Surface;
use crate::section::{Finish, Strip};
use crate::surface::Vertex;

/// A strip's course through one ring's plane, which is often the same in the next.
#[derive(Default)]
struct Outline {
    points_m: Vec<DVec2>,
    /// At each point: the way that the strip runs, and the distance from its start.
    runs: Vec<(DVec2, f64)>,
}

impl Outline {
    fn follow(&mut self, points_m: &[DVec2], is_loop: bool) {
        if self.points_m == points_m {
            return;
        }
        points_m.clone_into(&mut self.points_m);
        self.runs.clear();
        let edge = |to: usize| (points_m[to] - points_m[to - 1]).normalize_and_length();
        let last = points_m.len() - 1;
        let (mut arriving, mut distance_m) = (edge(if is_loop { last } else { 1 }).0, 0.0);
        for to in (1..=last).chain([if is_loop { 1 } else { last }]) {
            let (leaving, length_m) = edge(to);
            self.runs
                .push(((arriving + leaving).normalize_or(leaving), distance_m));
            (arriving, distance_m) = (leaving, distance_m + length_m);
        }
    }
}

impl Cut<'_> {
    pub(super) fn add_strip(&self, surface: &mut Surface, strip: &Strip) {
        let grid = self.grid;
        let first = *self.rings.start();
        surface.reserve((self.rings.end() - first + 1) * strip.points.len());
        let mut outline = Outline::default();
        let mut row_behind = None;
        let mut splits_behind = grid.splits_for(first.wrapping_sub(1), strip);
        for ring in self.rings.clone() {
            let splits_ahead = grid.splits_for(ring, strip);
            let splits = std::mem::replace(&mut splits_behind, splits_ahead).max(splits_ahead);
            outline.follow(
                &grid.row_m(ring)[strip.points.clone()],
                strip.finish == Finish::Loop,
            );
            let row = surface.next_index();
            self.add_row(surface, ring, strip, &outline, splits);
            if let Some(behind) = row_behind.replace(row) {
                surface.stitch(behind, row);
            }
        }
    }

    fn add_row(
        &self,
        surface: &mut Surface,
        ring: usize,
        strip: &Strip,
        outline: &Outline,
        splits: usize,
    ) {
        let grid = self.grid;
        let (axes, localise) = (grid.axes[ring], self.localiser(ring));
        let along_m = grid.distances_m[ring] - self.start_m;
        let v = self
            .v_per_m
            .map_or(grid.rings[ring].v, |v_per_m| along_m * v_per_m);
        let half_width_m = outline.runs[outline.runs.len() - 1].1 / 2.0;
        let mut push = |vertex: Vertex| {
            let position_m = localise(vertex.position_m);
            surface.push(
                Vertex {
                    position_m,
                    ..vertex
                },
                self.uv,
            );
        };
        let mut previous: Option<Vertex> = None;
        for (column, point) in strip.points.clone().enumerate() {
            let (across, from_start_m) = outline.runs[column];
            let across = across.extend(0.0);
            // Past the centre of a bend a point would travel backwards, but it is pinched.
            let travel_m = Some(grid.travel_m(ring, point)).filter(|travel_m| travel_m.z > 1e-9);
            let normal = travel_m.unwrap_or(DVec3::Z).cross(across).normalize();
            let layout_m = [
                from_start_m - half_width_m,
                half_width_m,
                along_m,
                self.length_m,
            ];
            let vertex = Vertex {
                position_m: grid.place_m(ring, outline.points_m[column]),
                normal: axes * normal,
                across: axes * across,
                uv: DVec2::new(grid.section.points[point].u, v),
                layout_m: Vec4::from(layout_m.map(|size_m| size_m as f32)),
            };
            if let Some(previous) = previous.replace(vertex) {
                (1..splits)
                    .for_each(|step| push(blend(&previous, &vertex, step as f64 / splits as f64)));
            }
            push(vertex);
        }
    }
}

fn blend(from: &Vertex, to: &Vertex, share: f64) -> Vertex {
    let across = from.across.lerp(to.across, share).normalize_or(to.across);
    let normal = from
        .normal
        .lerp(to.normal, share)
        .reject_from_normalized(across);
    Vertex {
        position_m: from.position_m.lerp(to.position_m, share),
        normal: normal.normalize_or(to.normal),
        across,
        uv: from.uv.lerp(to.uv, share),
        layout_m: from.layout_m.lerp(to.layout_m, share as f32),
    }
}
