//! The line that a driver means to follow, from just behind its car to as far as it looks.
//!
//! A car is looked for only near where it last was on this line, so it cannot be taken for being
//! on another leg of a hairpin. The line needs no road to stay as it is.

use std::collections::VecDeque;

use backroads_base::WorldPosition;
use glam::{DVec3, FloatExt};

use crate::world::{CentreLinePoint, Lane};
use crate::{EntityId, WayAttributes};

pub const SPACING_M: f64 = 2.0;
/// How much is kept behind the car.
pub const BEHIND_M: f64 = 10.0;
const CAPACITY: usize = 512;

/// Which road a sample is on, in terms that outlast a change to the network.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathSource {
    pub owner: EntityId,
    pub is_reversed: bool,
    /// The arms that it joins, across a junction.
    pub arms: Option<[usize; 2]>,
    pub lane: Lane,
    pub attributes: WayAttributes,
}

#[derive(Clone, Copy, Debug)]
pub struct PathSample {
    pub source: PathSource,
    /// The road's centre line beside it.
    pub centre_m: WorldPosition,
    /// How far the lane is to the left of that.
    pub offset_m: f64,
    pub width_m: f64,
    pub position_m: WorldPosition,
    pub forward: DVec3,
    /// The surface's normal.
    pub up: DVec3,
    pub along_m: f64,
    /// Positive to the left.
    pub curvature_per_m: f64,
    /// Positive over a crest.
    pub crest_per_m: f64,
    /// The square of the speed that is safe here, for all that lies ahead.
    pub allowed_m2_s2: f64,
    /// The middle of the lane, before smoothing.
    lane_m: WorldPosition,
    surface_m: WorldPosition,
}

impl PathSample {
    pub fn left(&self) -> DVec3 {
        self.up.cross(self.forward)
    }

    /// How far the firm ground reaches to the left of the line, and to the right.
    pub fn room_m(&self) -> [f64; 2] {
        let half_m = 0.5 * self.width_m + self.source.attributes.shoulder_m;
        [half_m - self.offset_m, half_m + self.offset_m]
    }
}

/// The line between two samples.
#[derive(Clone, Copy, Debug)]
pub struct PathFrame {
    pub position_m: WorldPosition,
    pub forward: DVec3,
    pub left: DVec3,
    pub curvature_per_m: f64,
    /// How far the road's surface is above the line.
    pub rise_m: f64,
}

impl PathFrame {
    pub fn up(&self) -> DVec3 {
        self.forward.cross(self.left)
    }

    /// The angle from the line to `direction`, positive to the left.
    pub fn angle_rad(&self, direction: DVec3) -> f64 {
        libm::atan2(direction.dot(self.left), direction.dot(self.forward))
    }
}

#[derive(Debug)]
pub struct PlannedPath {
    pub samples: VecDeque<PathSample>,
    /// The weight in the smoothing of each sample that is two away.
    outer_weight: f64,
    start_m: f64,
}

impl Default for PlannedPath {
    fn default() -> Self {
        Self {
            samples: VecDeque::with_capacity(CAPACITY),
            outer_weight: 0.0,
            start_m: 0.0,
        }
    }
}

impl PlannedPath {
    /// Smoothing draws the line inward in a bend. That is sized so that the rear axle, which
    /// follows it, runs as far inside the lane's middle as the front one runs outside.
    pub fn restart(&mut self, start_m: f64, wheelbase_m: f64) {
        self.samples.clear();
        self.start_m = start_m;
        self.outer_weight = ((0.25 * wheelbase_m * wheelbase_m - 0.8) / 16.0).clamp(0.05, 0.2);
    }

    pub fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.samples.len() == CAPACITY
    }

    pub fn end_m(&self) -> f64 {
        self.samples
            .back()
            .map_or(self.start_m, |last| last.along_m)
    }

    pub fn push(&mut self, centre_line: &CentreLinePoint, offset_m: f64, source: PathSource) {
        let lane_m = centre_line.position_m + centre_line.left * offset_m;
        // A lane folds over inside a corner that is tighter than its offset.
        let last = self.samples.back();
        if last
            .is_some_and(|last| (lane_m - last.lane_m).dot(centre_line.forward) < 0.2 * SPACING_M)
        {
            return;
        }
        let (surface_m, up) = centre_line.surface(offset_m);
        self.samples.push_back(PathSample {
            source,
            centre_m: centre_line.position_m,
            offset_m,
            width_m: centre_line.width_m,
            position_m: lane_m,
            forward: centre_line.forward,
            up,
            along_m: self.start_m,
            curvature_per_m: 0.0,
            crest_per_m: 0.0,
            allowed_m2_s2: 0.0,
            lane_m,
            surface_m,
        });
        self.smooth_end();
    }

    pub fn drop_behind(&mut self, along_m: f64) {
        while self.samples.len() > 8 && self.samples[1].along_m < along_m - BEHIND_M {
            self.samples.pop_front();
        }
    }

    /// The last sample at or before `along_m`, or the first.
    pub fn index_at(&self, along_m: f64) -> usize {
        let passed = self
            .samples
            .partition_point(|sample| sample.along_m <= along_m);
        passed.saturating_sub(1)
    }

    pub fn sample_at(&self, along_m: f64) -> &PathSample {
        &self.samples[self.index_at(along_m)]
    }

    /// The samples on each side of `along_m`, and the share of the way between them.
    pub fn span_at(&self, along_m: f64) -> (&PathSample, &PathSample, f64) {
        let index = self.index_at(along_m);
        let from = &self.samples[index];
        let to = self.samples.get(index + 1).unwrap_or(from);
        let share = (along_m - from.along_m) / (to.along_m - from.along_m).max(1e-9);
        (from, to, share.clamp(0.0, 1.0))
    }

    /// Past either end the line runs straight on.
    pub fn frame_at(&self, along_m: f64) -> PathFrame {
        let (from, to, share) = self.span_at(along_m);
        let length_m = to.along_m - from.along_m;
        let forward = from
            .forward
            .lerp(to.forward, share)
            .normalize_or(from.forward);
        let bulge_m = (from.forward - to.forward) * (0.5 * length_m * share * (1.0 - share));
        let beyond_m = along_m - from.along_m - share * length_m;
        let position_m = from.position_m.lerp(to.position_m, share) + bulge_m;
        let up = from.up.lerp(to.up, share);
        PathFrame {
            position_m: position_m + forward * beyond_m,
            forward,
            left: up.cross(forward).normalize_or(DVec3::X),
            curvature_per_m: from.curvature_per_m.lerp(to.curvature_per_m, share),
            rise_m: (from.surface_m.lerp(to.surface_m, share) - position_m).dot(up),
        }
    }

    /// How far along the line `point_m` is, going downhill from a guess.
    pub fn project(&self, point_m: WorldPosition, guess_m: f64) -> f64 {
        let off_m2 = |index: usize| self.samples[index].position_m.distance_squared(point_m);
        let mut index = self.index_at(guess_m);
        while index + 1 < self.samples.len() && off_m2(index + 1) < off_m2(index) {
            index += 1;
        }
        while index > 0 && off_m2(index - 1) < off_m2(index) {
            index -= 1;
        }
        let sample = &self.samples[index];
        let to_point_m = point_m - sample.position_m;
        let squeeze = 1.0 - sample.curvature_per_m * to_point_m.dot(sample.left());
        sample.along_m + to_point_m.dot(sample.forward) / squeeze.clamp(0.5, 2.0)
    }

    /// A new sample completes the smoothing of the one two before it, and so the directions and
    /// curvatures from one before that.
    fn smooth_end(&mut self) {
        let (count, samples) = (self.samples.len(), &mut self.samples);
        if count >= 5 {
            let lane_m = |back: usize| samples[count - back].lane_m - samples[count - 3].lane_m;
            let pull_m =
                (lane_m(1) + lane_m(5)) * self.outer_weight + (lane_m(2) + lane_m(4)) * 0.2;
            // The two after it are drawn in too, until their own turn, or they would be a kink.
            for sample in samples.range_mut(count - 3..) {
                sample.position_m = sample.lane_m + pull_m;
            }
        }
        for index in count.saturating_sub(4).max(1)..count {
            let (before, sample) = (samples[index - 1], samples[index]);
            let behind_m = sample.position_m - before.position_m;
            samples[index].along_m = before.along_m + behind_m.length().max(1e-3);
            let Some(after) = samples.get(index + 1) else {
                samples[index].curvature_per_m = before.curvature_per_m;
                break;
            };
            let ahead_m = after.position_m - sample.position_m;
            let (behind, ahead) = (behind_m.normalize_or_zero(), ahead_m.normalize_or_zero());
            let turn_per_m =
                (ahead - behind) * 2.0 / (behind_m.length() + ahead_m.length()).max(0.1);
            let sample = &mut samples[index];
            sample.forward = (behind + ahead).normalize_or(sample.forward);
            sample.curvature_per_m = turn_per_m.dot(sample.left());
            sample.crest_per_m = -turn_per_m.dot(sample.up);
        }
    }
}

/// A smooth sideways move, measured from the path: a change of lane, or a way round something.
#[derive(Clone, Copy, Debug, Default)]
pub struct LateralShift {
    pub start_m: f64,
    pub length_m: f64,
    pub from_m: f64,
    pub from_slope: f64,
    pub to_m: f64,
}

impl LateralShift {
    /// The greatest curvature of a shift is this times its width, over its length squared.
    pub const PEAK: f64 = 5.8;

    /// The offset to the left, its slope and its curvature: a quintic, so that the last starts
    /// and ends at zero.
    pub fn at(&self, along_m: f64) -> [f64; 3] {
        if self.is_over(along_m) {
            return [self.to_m, 0.0, 0.0];
        }
        let t = ((along_m - self.start_m) / self.length_m).max(0.0);
        let (width_m, lead_m) = (self.to_m - self.from_m, self.from_slope * self.length_m);
        let c3 = 10.0 * width_m - 6.0 * lead_m;
        let c4 = 8.0 * lead_m - 15.0 * width_m;
        let c5 = 6.0 * width_m - 3.0 * lead_m;
        [
            self.from_m + t * (lead_m + t * t * (c3 + t * (c4 + t * c5))),
            (lead_m + t * t * (3.0 * c3 + t * (4.0 * c4 + t * 5.0 * c5))) / self.length_m,
            t * (6.0 * c3 + t * (12.0 * c4 + t * 20.0 * c5)) / self.length_m.powi(2),
        ]
    }

    pub fn is_over(&self, along_m: f64) -> bool {
        self.length_m <= 0.0 || along_m >= self.start_m + self.length_m
    }
}
