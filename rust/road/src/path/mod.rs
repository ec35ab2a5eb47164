//! A road's centre line: where it comes from, and what can be asked of it.

mod course;
pub(crate) mod ring;
mod span;
mod stretch;
mod way_point;
mod way_point_index;
mod way_point_path;

use std::sync::{Arc, OnceLock};

use backroads_base::BoxTree;
use glam::{DVec3, FloatExt};

pub use course::{Course, MAX_SEGMENTS};
pub use ring::{Inset, Ring};
use ring::{locate, running_totals};
pub use stretch::Stretch;
pub use way_point::{SurveyPoint, WayPoint};
pub use way_point_index::WayPointIndex;
pub use way_point_path::{SPANS_PER_STRETCH, WayPointOptions};
pub(crate) use way_point_path::{SweepSize, WayPointPath};

/// One or more stretches in a row. A gap between two adds nothing to distances. A clone shares
/// the stretches, so it is a cheap snapshot for a worker.
#[derive(Clone, Debug)]
pub struct RoadPath {
    stretches: Vec<Arc<Stretch>>,
    is_closed: bool,
    // Both are made by the first query, so that an edit does not pay for the whole road.
    starts_m: OnceLock<Vec<f64>>,
    tree: OnceLock<BoxTree>,
}

/// The place on a path that is nearest to a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nearest {
    /// How far along the path it is.
    pub distance_m: f64,
    /// The ring there.
    pub ring: Ring,
    /// How far the point lies toward that ring's +X, the driver's left.
    pub sideways_m: f64,
}

impl RoadPath {
    fn new(stretches: Vec<Arc<Stretch>>, is_closed: bool) -> Self {
        Self {
            stretches,
            is_closed,
            starts_m: OnceLock::new(),
            tree: OnceLock::new(),
        }
    }

    /// An open path of one stretch.
    pub(crate) fn through(rings: Vec<Ring>) -> Self {
        Self::new(vec![Arc::new(Stretch::new(rings, [None; 2], false))], false)
    }

    fn replace(&mut self, index: usize, stretch: Stretch) {
        self.stretches[index] = Arc::new(stretch);
        self.starts_m.take();
        self.tree.take();
    }

    /// The stretches, first to last.
    pub fn stretches(&self) -> &[Arc<Stretch>] {
        &self.stretches
    }

    /// Whether it ends where it starts.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Every ring once, but that a closed path ends with its first again.
    pub fn rings(&self) -> impl Iterator<Item = &Ring> {
        self.stretches
            .iter()
            .enumerate()
            .flat_map(|(index, stretch)| {
                let is_shared = index > 0 && stretch.neighbours[0].is_some();
                &stretch.rings()[usize::from(is_shared)..]
            })
    }

    /// The first ring and the last.
    pub fn ends(&self) -> [Ring; 2] {
        let last = self.stretches[self.stretches.len() - 1].rings();
        [self.stretches[0].rings()[0], last[last.len() - 1]]
    }

    /// The true length of the centre line.
    pub fn length_m(&self) -> f64 {
        self.starts_m()[self.stretches.len()]
    }

    /// The ring at a distance, which wraps round a closed path and stops at an open one's ends.
    pub fn ring_at(&self, distance_m: f64) -> Ring {
        let ([from, to], share) = self.segment_at(distance_m);
        from.toward(to, share)
    }

    /// One over the radius of the turn in the road's own plane, which is what a driver steers
    /// for. It is positive toward +X. Crests and loops add nothing.
    pub fn curvature_at_per_m(&self, distance_m: f64) -> f64 {
        let ([from, to], _) = self.segment_at(distance_m);
        let turn = from.rotation.inverse() * to.rotation;
        let turn_rad = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis().y;
        turn_rad / from.position_m.distance(to.position_m).max(1e-9)
    }

    /// The nearest place to `point_m`, in three dimensions: a flyover is not the road below it.
    pub fn nearest(&self, point_m: DVec3) -> Nearest {
        let tree = self.tree.get_or_init(|| {
            BoxTree::new(self.stretches.iter().map(|stretch| stretch.tree().bounds()))
        });
        let (mut found, mut best_m2) = ((0, 0, 0.0), f64::INFINITY);
        tree.search(point_m, &mut best_m2, &mut |index, best_m2| {
            let stretch = &self.stretches[index];
            stretch
                .tree()
                .search(point_m, best_m2, &mut |segment, best_m2| {
                    let from_m = stretch.rings()[segment].position_m;
                    let chord_m = stretch.rings()[segment + 1].position_m - from_m;
                    let length_m2 = chord_m.length_squared().max(f64::MIN_POSITIVE);
                    let share = ((point_m - from_m).dot(chord_m) / length_m2).clamp(0.0, 1.0);
                    let distance_m2 = point_m.distance_squared(from_m + chord_m * share);
                    if distance_m2 < *best_m2 {
                        (*best_m2, found) = (distance_m2, (index, segment, share));
                    }
                });
        });
        let (index, segment, share) = found;
        let (rings, distances_m) = (
            self.stretches[index].rings(),
            self.stretches[index].distances_m(),
        );
        let ring = rings[segment].toward(&rings[segment + 1], share);
        Nearest {
            distance_m: self.starts_m()[index]
                + distances_m[segment].lerp(distances_m[segment + 1], share),
            ring,
            sideways_m: (point_m - ring.position_m).dot(ring.rotation * DVec3::X),
        }
    }

    pub(crate) fn starts_m(&self) -> &[f64] {
        let lengths_m = self.stretches.iter().map(|stretch| stretch.length_m());
        self.starts_m.get_or_init(|| running_totals(lengths_m))
    }

    fn segment_at(&self, mut distance_m: f64) -> ([&Ring; 2], f64) {
        if self.is_closed {
            distance_m = distance_m.rem_euclid(self.length_m());
        }
        let (index, _) = locate(self.starts_m(), distance_m);
        let stretch = &self.stretches[index];
        let (segment, share) = locate(stretch.distances_m(), distance_m - self.starts_m()[index]);
        (
            [&stretch.rings()[segment], &stretch.rings()[segment + 1]],
            share,
        )
    }
}
