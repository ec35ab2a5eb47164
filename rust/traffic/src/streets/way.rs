//! One unbroken run of road.

use backroads_base::WorldPosition;
use glam::{DVec3, FloatExt};

use super::Key;

/// How far a rounded corner may stray from the straight pieces that the road is built of.
const ROUNDING_TOLERANCE_M: f64 = 0.35;
/// A sharp corner is rounded over at least this much on each side, or no car could take it.
const LEAST_ROUNDING_M: f64 = 7.0;
/// Segments in each of the spheres that a search looks at first.
const PATCH_SEGMENTS: usize = 32;

/// One cross-section.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Knot {
    /// The middle of the line between its edges.
    pub position_m: WorldPosition,
    /// The surface's normal.
    pub up: DVec3,
    /// The width of the lanes together.
    pub width_m: f64,
    /// How far the middle is above the edges.
    pub crown_m: f64,
}

/// What is the same all along a road.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paving {
    /// Both ways together. At least 1.
    pub lane_count: usize,
    /// Whether every lane runs from the first knot to the last.
    pub is_one_way: bool,
    /// Firm ground outside the lanes, on each side.
    pub shoulder_m: f64,
    /// Tarmac is 1.
    pub grip: f64,
}

impl Paving {
    /// How many lanes a driver has to itself in a direction that is allowed.
    pub fn own_lane_count(&self) -> usize {
        match self.is_one_way {
            true => self.lane_count,
            false => (self.lane_count / 2).max(1),
        }
    }
}

/// A lane, counted from the driver's own edge of the road.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lane {
    /// 0 is at the edge.
    pub index: usize,
    /// Whether that edge is the left one.
    pub keeps_left: bool,
}

impl Lane {
    /// How far its middle is to the driver's left of the centre line.
    pub(crate) fn offset_m(self, paving: &Paving, width_m: f64) -> f64 {
        let index = self.index.min(paving.lane_count - 1);
        let share = (index as f64 + 0.5) / paving.lane_count as f64 - 0.5;
        share * if self.keeps_left { -width_m } else { width_m }
    }

    /// The nearest lane that is the driver's own on `paving`.
    pub(crate) fn within(self, paving: &Paving) -> Self {
        Self {
            index: self.index.min(paving.own_lane_count() - 1),
            ..self
        }
    }
}

/// A point of the centre line, as a driver on it sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    /// With the corners rounded.
    pub position_m: WorldPosition,
    pub forward: DVec3,
    pub left: DVec3,
    pub width_m: f64,
    /// On the straight pieces that are built.
    built_m: WorldPosition,
    crown_m: f64,
}

impl Spot {
    pub fn up(&self) -> DVec3 {
        self.forward.cross(self.left)
    }

    /// A point of the surface `offset_m` to the left, and the normal there.
    pub fn surface(&self, offset_m: f64) -> (WorldPosition, DVec3) {
        let (up, half_m) = (self.up(), 0.5 * self.width_m.max(1e-3));
        let side = (offset_m / half_m).clamp(-1.0, 1.0);
        let rise_m = (self.built_m - self.position_m).dot(up) + self.crown_m * (1.0 - side * side);
        let normal = up + self.left * (2.0 * self.crown_m * side / half_m);
        (
            self.position_m + self.left * offset_m + up * rise_m,
            normal.normalize_or(up),
        )
    }
}

/// A sphere round some segments in a row.
#[derive(Clone, Copy, Debug)]
struct Patch {
    centre_m: WorldPosition,
    radius_m: f64,
}

/// One unbroken run of road.
#[derive(Debug)]
pub struct Way {
    /// The road or junction that it is part of.
    pub owner: Key,
    /// Its lanes and surface.
    pub paving: Paving,
    knots: Vec<Knot>,
    distances_m: Vec<f64>,
    is_closed: bool,
    patches: Vec<Patch>,
}

impl Way {
    /// A way through `knots`. It is closed if the last is the first again. Knots that are repeated
    /// or not finite are left out, and with under two left there is no way.
    pub fn new(owner: Key, paving: Paving, mut knots: Vec<Knot>) -> Option<Self> {
        knots.retain(|knot| (knot.position_m + knot.up + knot.width_m + knot.crown_m).is_finite());
        knots.dedup_by(|knot, before| knot.position_m.distance(before.position_m) < 1e-3);
        let [first, .., last] = knots[..] else {
            return None;
        };
        let mut distances_m = vec![0.0];
        for (index, pair) in knots.windows(2).enumerate() {
            distances_m.push(distances_m[index] + pair[0].position_m.distance(pair[1].position_m));
        }
        let patches = (0..knots.len() - 1).step_by(PATCH_SEGMENTS).map(|start| {
            let knots = &knots[start..knots.len().min(start + PATCH_SEGMENTS + 1)];
            let centre_m = knots[knots.len() / 2].position_m;
            let reaches_m = knots.iter().map(|knot| knot.position_m.distance(centre_m));
            Patch {
                centre_m,
                radius_m: reaches_m.fold(0.0, f64::max),
            }
        });
        Some(Self {
            owner,
            paving: Paving {
                lane_count: paving.lane_count.max(1),
                ..paving
            },
            patches: patches.collect(),
            is_closed: knots.len() > 3 && first.position_m.distance(last.position_m) < 1e-3,
            distances_m,
            knots,
        })
    }

    /// The length of its centre line.
    pub fn length_m(&self) -> f64 {
        self.distances_m[self.knots.len() - 1]
    }

    /// Whether it ends where it starts.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// What lies between two distances. On a closed way the second may be in the next lap.
    pub(crate) fn part(&self, from_m: f64, to_m: f64) -> Option<Self> {
        let laps = [0.0, self.length_m()]
            .into_iter()
            .flat_map(|lap_m| self.distances_m.iter().map(move |at_m| lap_m + at_m));
        let between = laps.filter(|at_m| (from_m + 0.05..to_m - 0.05).contains(at_m));
        let knots = [from_m]
            .into_iter()
            .chain(between)
            .chain([to_m])
            .map(|at_m| {
                let (segment, into_m) = self.locate(at_m);
                let (from, to, share) = (
                    self.knots[segment],
                    self.knots[segment + 1],
                    into_m / self.chord(segment).1,
                );
                Knot {
                    position_m: from.position_m.lerp(to.position_m, share),
                    up: from.up.lerp(to.up, share),
                    width_m: from.width_m.lerp(to.width_m, share),
                    crown_m: from.crown_m.lerp(to.crown_m, share),
                }
            });
        Self::new(self.owner, self.paving, knots.collect())
    }

    /// The first knot and the last.
    pub(crate) fn ends(&self) -> [Knot; 2] {
        [self.knots[0], self.knots[self.knots.len() - 1]]
    }

    /// What a driver finds at a distance, which wraps round a closed way and stops at the ends.
    pub(crate) fn spot(&self, distance_m: f64, is_reversed: bool) -> Spot {
        let (segment, into_m) = self.locate(distance_m);
        let (from, to) = (&self.knots[segment], &self.knots[segment + 1]);
        let (direction, length_m) = self.chord(segment);
        let share = into_m / length_m;
        let built_m = from.position_m + direction * into_m;

        // Each corner is cut by a parabola, which on an even polygon is all but its circle.
        let (knot, from_knot_m, side) = match share < 0.5 {
            true => (segment, into_m, -1.0),
            false => (segment + 1, length_m - into_m, 1.0),
        };
        let (turn, reach_m) = self.corner(knot);
        let depth = (1.0 - from_knot_m / reach_m).max(0.0);
        let tangent = direction + turn * (0.5 * depth * side);
        let forward = tangent.normalize_or(direction) * if is_reversed { -1.0 } else { 1.0 };
        let left = from.up.lerp(to.up, share).cross(forward);
        Spot {
            position_m: built_m + turn * (0.25 * reach_m * depth * depth),
            forward,
            left: left.normalize_or(forward.any_orthonormal_vector()),
            width_m: from.width_m.lerp(to.width_m, share),
            built_m,
            crown_m: from.crown_m.lerp(to.crown_m, share),
        }
    }

    /// The distance along it that is nearest to `point_m`, and how far off that is.
    pub(crate) fn nearest(&self, point_m: WorldPosition) -> (f64, f64) {
        let centres_m = self.patches.iter().map(|patch| patch.centre_m);
        let bound_m =
            (centres_m.map(|centre_m| centre_m.distance(point_m))).fold(f64::MAX, f64::min);
        let mut best = (0.0, f64::INFINITY);
        for segment in self.segments_near(point_m, bound_m + 1e-6) {
            let ((direction, length_m), from_m) =
                (self.chord(segment), self.knots[segment].position_m);
            let into_m = (point_m - from_m).dot(direction).clamp(0.0, length_m);
            let off_m = point_m.distance(from_m + direction * into_m);
            if off_m < best.1 {
                best = (self.distances_m[segment] + into_m, off_m);
            }
        }
        best
    }

    /// The start and length of each straight piece of it that lies within a sphere.
    pub(crate) fn pieces_within(
        &self,
        centre_m: WorldPosition,
        radius_m: f64,
    ) -> impl Iterator<Item = (f64, f64)> {
        self.segments_near(centre_m, radius_m)
            .filter_map(move |segment| {
                let (direction, length_m) = self.chord(segment);
                let to_centre_m = centre_m - self.knots[segment].position_m;
                let middle_m = to_centre_m.dot(direction);
                let half_m2 =
                    radius_m * radius_m - to_centre_m.length_squared() + middle_m * middle_m;
                let half_m = half_m2.max(0.0).sqrt();
                let (from_m, to_m) = (
                    (middle_m - half_m).max(0.0),
                    (middle_m + half_m).min(length_m),
                );
                (to_m > from_m).then(|| (self.distances_m[segment] + from_m, to_m - from_m))
            })
    }

    fn segments_near(&self, point_m: WorldPosition, reach_m: f64) -> impl Iterator<Item = usize> {
        let patches = self.patches.iter().enumerate();
        patches
            .filter(move |(_, patch)| patch.centre_m.distance(point_m) - patch.radius_m <= reach_m)
            .flat_map(|(index, _)| {
                index * PATCH_SEGMENTS..((index + 1) * PATCH_SEGMENTS).min(self.knots.len() - 1)
            })
    }

    /// The segment that holds a distance, and how far into it that is.
    fn locate(&self, distance_m: f64) -> (usize, f64) {
        let distance_m = match self.is_closed {
            true => distance_m.rem_euclid(self.length_m()),
            false => distance_m.clamp(0.0, self.length_m()),
        };
        let passed = self.distances_m.partition_point(|&at_m| at_m <= distance_m);
        let segment = passed.clamp(1, self.knots.len() - 1) - 1;
        (segment, distance_m - self.distances_m[segment])
    }

    fn chord(&self, segment: usize) -> (DVec3, f64) {
        let length_m = self.distances_m[segment + 1] - self.distances_m[segment];
        let chord_m = self.knots[segment + 1].position_m - self.knots[segment].position_m;
        (chord_m / length_m, length_m)
    }

    /// The change of direction at a knot, and how far on each side it is spread.
    fn corner(&self, knot: usize) -> (DVec3, f64) {
        let segments = self.knots.len() - 1;
        if !self.is_closed && (knot == 0 || knot == segments) {
            return (DVec3::ZERO, 1.0);
        }
        let (before, before_m) = self.chord((knot + segments - 1) % segments);
        let (after, after_m) = self.chord(knot % segments);
        let turn = after - before;
        let tolerated_m = (4.0 * ROUNDING_TOLERANCE_M / turn.length()).max(LEAST_ROUNDING_M);
        (turn, tolerated_m.min(0.5 * before_m.min(after_m)))
    }
}
