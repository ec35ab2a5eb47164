//! The faces of one strip.

use glam::{DVec2, Vec3A, Vec4};

use super::PieceGrid;
use super::grid::SweepGrid;
use crate::MeshSurface;
use crate::section::{Strip, StripKind};
use crate::surface::Vertex;

/// A strip's course through one ring's plane, which is often the same in the next.
#[derive(Default)]
struct StripCourse {
    points_m: Vec<DVec2>,
    /// At each point: the way that the strip runs, and the distance from its start.
    runs: Vec<(DVec2, f64)>,
}

impl StripCourse {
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

impl PieceGrid<'_> {
    pub(super) fn add_strip(&self, surface: &mut MeshSurface, strip: &Strip) {
        if self.is_ribbon(strip) {
            return self.add_ribbon(surface, strip);
        }
        let grid = self.grid;
        let first = *self.rings.start();
        let mut outline = StripCourse::default();
        let mut row_behind = None;
        let mut splits_behind = grid.splits_for(first.wrapping_sub(1), strip);
        for ring in self.rings.clone() {
            let splits_ahead = grid.splits_for(ring, strip);
            let splits = std::mem::replace(&mut splits_behind, splits_ahead).max(splits_ahead);
            outline.follow(
                &grid.row_m(ring)[strip.points.clone()],
                strip.finish == StripKind::Loop,
            );
            let row = surface.next_index();
            self.add_row(surface, &self.row(ring, strip, &outline), splits);
            if let Some(behind) = row_behind.replace(row) {
                surface.stitch(behind, row);
            }
        }
    }

    fn row<'a>(&'a self, ring: usize, strip: &'a Strip, outline: &'a StripCourse) -> StripRow<'a> {
        let grid = self.grid;
        let along_m = grid.distances_m[ring] - self.start_m;
        let half_width_m = (outline.runs[outline.runs.len() - 1].1 / 2.0) as f32;
        StripRow {
            grid,
            ring,
            first_point: strip.points.start,
            outline,
            v: self
                .v_per_m
                .map_or(grid.rings[ring].v, |v_per_m| along_m * v_per_m),
            layout_m: Vec4::new(
                -half_width_m,
                half_width_m,
                along_m as f32,
                self.length_m as f32,
            ),
        }
    }

    fn add_row(&self, surface: &mut MeshSurface, row: &StripRow, splits: usize) {
        let is_seam = self.is_seam(row.ring);
        for column in 0..row.outline.runs.len() {
            if splits > 1 && column > 0 {
                let (from, to) = (row.vertex(column - 1), row.vertex(column));
                for step in 1..splits {
                    let vertex = blend(&from, &to, step as f64 / splits as f64);
                    surface.push(self.localised(vertex, is_seam), self.uv);
                }
            }
            surface.push(self.localised(row.vertex(column), is_seam), self.uv);
        }
    }
}

/// One strip in one ring.
struct StripRow<'a> {
    grid: &'a SweepGrid<'a>,
    ring: usize,
    first_point: usize,
    outline: &'a StripCourse,
    v: f64,
    /// That of its first vertex.
    layout_m: Vec4,
}

impl StripRow<'_> {
    #[inline(always)]
    fn vertex(&self, column: usize) -> Vertex {
        let (grid, point) = (self.grid, self.first_point + column);
        let (run, from_start_m) = self.outline.runs[column];
        let across = Vec3A::new(run.x as f32, run.y as f32, 0.0);
        let frame = &grid.frames[self.ring];
        Vertex {
            position_m: grid.place_m(self.ring, self.outline.points_m[column]),
            normal: *frame * normal(grid.travel_m(self.ring, point), across),
            across: *frame * across,
            uv: DVec2::new(grid.section.points[point].u, self.v),
            layout_m: self.layout_m + Vec4::X * from_start_m as f32,
        }
    }
}

/// In a ring's axes, as its arguments are.
#[inline(always)]
pub(super) fn normal(travel_m: Vec3A, across: Vec3A) -> Vec3A {
    // Past the centre of a bend a point would travel backwards, but it is pinched.
    let travel_m = if travel_m.z > 1e-9 {
        travel_m
    } else {
        Vec3A::Z
    };
    travel_m.cross(across).normalize()
}

fn blend(from: &Vertex, to: &Vertex, share: f64) -> Vertex {
    let across = from
        .across
        .lerp(to.across, share as f32)
        .normalize_or(to.across);
    let normal = from
        .normal
        .lerp(to.normal, share as f32)
        .reject_from_normalized(across);
    Vertex {
        position_m: from.position_m.lerp(to.position_m, share),
        normal: normal.normalize_or(to.normal),
        across,
        uv: from.uv.lerp(to.uv, share),
        layout_m: from.layout_m.lerp(to.layout_m, share as f32),
    }
}
