//! Every point of a section in every ring of a stretch.
//!
//! What is found for a ring depends on it and the two beside it alone, so two stretches agree on
//! the ring that they share.

use std::ops::RangeInclusive;

use glam::{DMat3, DVec2, DVec3, Mat3A, Vec3A};

use super::pinch::pinch;
use super::{HOME_M, PIECE_LENGTH_M};
use crate::path::ring::distances_m;
use crate::section::{CrossSection, Strip, StripKind};
use crate::{Inset, Ring, ShapeWarning, Stretch};

/// The highest ridge that a twisting quad's diagonal may raise under a wheel.
const MAX_RIDGE_M: f64 = 0.005;
const MAX_COLUMNS: usize = 64;

pub struct SweepGrid<'a> {
    pub section: &'a CrossSection,
    /// The stretch's rings, with its neighbours' nearest.
    pub rings: Vec<Ring>,
    /// Which of them are its own.
    pub own: RangeInclusive<usize>,
    pub distances_m: Vec<f64>,
    pub axes: Vec<DMat3>,
    /// The same in 32 bits, which is enough for directions.
    pub frames: Vec<Mat3A>,
    /// By ring and point, in the ring's plane, after pinching.
    points_m: Vec<DVec2>,
    /// By ring and point, in the road's space, before pinching.
    unpinched_m: Vec<DVec3>,
    /// By segment and point: the chord, as the ring half way along it sees it.
    chords_m: Vec<Vec3A>,
    pub warnings: Vec<ShapeWarning>,
}

impl<'a> SweepGrid<'a> {
    pub fn new(stretch: &Stretch, section: &'a CrossSection) -> Self {
        let (rings, own) = short_segments(stretch);
        let width = section.points.len();
        let axes = rings.iter().map(|ring| DMat3::from_quat(ring.rotation));
        let axes: Vec<_> = axes.collect();
        let mut grid = Self {
            section,
            own,
            distances_m: distances_m(&rings),
            frames: axes.iter().map(|axes| axes.as_mat3().into()).collect(),
            axes,
            points_m: Vec::with_capacity(rings.len() * width),
            unpinched_m: Vec::with_capacity(rings.len() * width),
            chords_m: Vec::with_capacity(rings.len() * width),
            warnings: Vec::new(),
            rings,
        };
        for (index, ring) in grid.rings.iter().enumerate() {
            let points_m = section.points.iter().map(|point| point.in_ring_m(ring));
            grid.points_m.extend(points_m);
            let row_m = &mut grid.points_m[index * width..];
            if let Some(verge) = section
                .verge
                .filter(|_| ring.insets != [Inset::default(); 2])
            {
                verge.narrow(section, ring, row_m);
            }
            let axes = grid.axes[index];
            let placed_m = row_m
                .iter()
                .map(|at_m| ring.position_m + (axes.x_axis * at_m.x + axes.y_axis * at_m.y));
            grid.unpinched_m.extend(placed_m);
            if section.keeps_ends && (index == 0 || index == grid.rings.len() - 1) {
                continue;
            }
            for (other, direction) in [(index.wrapping_sub(1), 1.0), (index + 1, -1.0)] {
                let Some(neighbour) = grid.rings.get(other) else {
                    continue;
                };
                let away = grid.axes[other].z_axis * direction;
                let clearance_m = (ring.position_m - neighbour.position_m).dot(away);
                let closing = -DVec2::new(axes.x_axis.dot(away), axes.y_axis.dot(away));
                if let Some(warning) = pinch(section, row_m, clearance_m, closing) {
                    warning.add_to(&mut grid.warnings);
                }
            }
        }
        for (index, pair) in grid.rings.windows(2).enumerate() {
            let halfway = pair[0]
                .rotation
                .as_quat()
                .lerp(pair[1].rotation.as_quat(), 0.5);
            let into_halfway = Mat3A::from_quat(halfway.inverse());
            let (from_m, to_m) = grid.unpinched_m[index * width..].split_at(width);
            let ends_m = from_m.iter().zip(to_m);
            let chords_m = ends_m.map(|(from_m, to_m)| into_halfway * (to_m - from_m).as_vec3a());
            grid.chords_m.extend(chords_m);
        }
        grid
    }

    /// Whether the road stops at `ring`.
    pub fn is_end(&self, ring: usize) -> bool {
        ring == 0 || ring == self.rings.len() - 1
    }

    pub fn is_home(&self, ring: usize) -> bool {
        self.rings[ring].position_m.abs().max_element() <= HOME_M
    }

    /// The section in `ring`'s plane.
    #[inline]
    pub fn row_m(&self, ring: usize) -> &[DVec2] {
        let width = self.section.points.len();
        &self.points_m[ring * width..][..width]
    }

    #[inline]
    pub fn place_m(&self, ring: usize, point_m: DVec2) -> DVec3 {
        let axes = &self.axes[ring];
        self.rings[ring].position_m + axes.x_axis * point_m.x + axes.y_axis * point_m.y
    }

    /// The way that a point travels through `ring`, in that ring's axes. A chord points the way
    /// of its middle, so this is the same on both sides of a join between two roads.
    #[inline]
    pub fn travel_m(&self, ring: usize, point: usize) -> Vec3A {
        let width = self.section.points.len();
        let chord_m = |index: usize| self.chords_m.get(index).copied().unwrap_or_default();
        let ahead = ring * width + point;
        chord_m(ahead.wrapping_sub(width)) + chord_m(ahead)
    }

    /// Into how many each edge of `strip` is split in `ring`.
    pub fn splits(&self, ring: usize, strip: &Strip) -> usize {
        self.splits_for(ring.wrapping_sub(1), strip)
            .max(self.splits_for(ring, strip))
    }

    /// How many splits keep the ridges of one segment low. One that does not exist needs 1.
    pub fn splits_for(&self, segment: usize, strip: &Strip) -> usize {
        if strip.finish != StripKind::Deck || segment >= self.rings.len() - 1 {
            return 1;
        }
        let width = self.section.points.len();
        let edges_m =
            |ring: usize| self.unpinched_m[ring * width..][strip.points.clone()].windows(2);
        let mut ridge_m: f64 = 0.0;
        for (from_m, to_m) in edges_m(segment).zip(edges_m(segment + 1)) {
            let (behind_m, ahead_m) = (from_m[1] - from_m[0], to_m[1] - to_m[0]);
            // The quad tilts across its width, most where a bend makes its edge shortest.
            for side in 0..2 {
                let normal = (to_m[side] - from_m[side]).cross(behind_m + ahead_m);
                let lift = (ahead_m - behind_m).dot(normal) / 4.0;
                if lift * lift > MAX_RIDGE_M * MAX_RIDGE_M * normal.length_squared() {
                    ridge_m = ridge_m.max(lift.abs() / normal.length());
                }
            }
        }
        if ridge_m == 0.0 {
            return 1;
        }
        ((ridge_m / MAX_RIDGE_M).ceil() as usize).min(MAX_COLUMNS / (strip.points.len() - 1))
    }
}

/// The rings of a stretch and its neighbours, with more where a segment would outrun a piece.
fn short_segments(stretch: &Stretch) -> (Vec<Ring>, RangeInclusive<usize>) {
    let [before, after] = &stretch.neighbours;
    let mut rings: Vec<Ring> = Vec::with_capacity(stretch.rings().len() + 2);
    let mut add = |ring: &Ring| {
        if let Some(&last) = rings.last()
            && last.position_m.distance_squared(ring.position_m) > PIECE_LENGTH_M * PIECE_LENGTH_M
        {
            let steps = (last.position_m.distance(ring.position_m) / PIECE_LENGTH_M).ceil();
            rings.extend((1..steps as usize).map(|step| last.toward(ring, step as f64 / steps)));
        }
        rings.push(*ring);
        rings.len() - 1
    };
    before.as_ref().map(&mut add);
    let first = add(&stretch.rings()[0]);
    let last = stretch.rings()[1..].iter().fold(first, |_, ring| add(ring));
    after.as_ref().map(&mut add);
    (rings, first..=last)
}
