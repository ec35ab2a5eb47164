//! One unbroken run of road.

use backroads_base::WorldPosition;
use glam::{DVec3, FloatExt};

use super::EntityId;

/// How far a rounded corner may stray from the straight pieces that the road is built of.
const ROUNDING_TOLERANCE_M: f64 = 0.35;
/// A sharp corner is rounded over at least this much on each side, or no car could take it.
const LEAST_ROUNDING_M: f64 = 7.0;
/// Segments in each of the spheres that a search looks at first.
const SPHERE_SEGMENTS: usize = 32;

/// One cross-section.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WaySection {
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
pub struct WayAttributes {
    /// Both ways together. At least 1.
    pub lane_count: usize,
    /// Whether every lane runs from the first section to the last.
    pub is_one_way: bool,
    /// Firm ground outside the lanes, on each side.
    pub shoulder_m: f64,
    /// Tarmac is 1.
    pub grip: f64,
}

impl WayAttributes {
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
    pub(crate) fn offset_m(self, attributes: &WayAttributes, width_m: f64) -> f64 {
        let index = self.index.min(attributes.lane_count - 1);
        let share = (index as f64 + 0.5) / attributes.lane_count as f64 - 0.5;
        share * if self.keeps_left { -width_m } else { width_m }
    }

    /// The nearest lane that is the driver's own on `attributes`.
    pub(crate) fn within(self, attributes: &WayAttributes) -> Self {
        Self {
            index: self.index.min(attributes.own_lane_count() - 1),
            ..self
        }
    }
}

/// A point of the centre line, as a driver on it sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CentreLinePoint {
    /// With the corners rounded.
    pub position_m: WorldPosition,
    pub forward: DVec3,
    pub left: DVec3,
    pub width_m: f64,
    /// On the straight pieces that are built.
    built_m: WorldPosition,
    crown_m: f64,
}

impl CentreLinePoint {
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
struct BoundingSphere {
    centre_m: WorldPosition,
    radius_m: f64,
}

/// One unbroken run of road.
#[derive(Debug)]
pub struct Way {
    /// The road or junction that it is part of.
    pub owner: EntityId,
    /// Its lanes and surface.
    pub attributes: WayAttributes,
    sections: Vec<WaySection>,
    distances_m: Vec<f64>,
    is_closed: bool,
    spheres: Vec<BoundingSphere>,
}

impl Way {
    /// A way through `sections`. It is closed if the last is the first again. Sections that are repeated
    /// or not finite are left out, and with under two left there is no way.
    pub fn new(
        owner: EntityId,
        attributes: WayAttributes,
        mut sections: Vec<WaySection>,
    ) -> Option<Self> {
        sections.retain(|section| {
            (section.position_m + section.up + section.width_m + section.crown_m).is_finite()
        });
        sections.dedup_by(|section, before| section.position_m.distance(before.position_m) < 1e-3);
        let [first, .., last] = sections[..] else {
            return None;
        };
        let mut distances_m = vec![0.0];
        for (index, pair) in sections.windows(2).enumerate() {
            distances_m.push(distances_m[index] + pair[0].position_m.distance(pair[1].position_m));
        }
        let spheres = (0..sections.len() - 1)
            .step_by(SPHERE_SEGMENTS)
            .map(|start| {
                let sections = &sections[start..sections.len().min(start + SPHERE_SEGMENTS + 1)];
                let centre_m = sections[sections.len() / 2].position_m;
                let reaches_m = sections
                    .iter()
                    .map(|section| section.position_m.distance(centre_m));
                BoundingSphere {
                    centre_m,
                    radius_m: reaches_m.fold(0.0, f64::max),
                }
            });
        Some(Self {
            owner,
            attributes: WayAttributes {
                lane_count: attributes.lane_count.max(1),
                ..attributes
            },
            spheres: spheres.collect(),
            is_closed: sections.len() > 3 && first.position_m.distance(last.position_m) < 1e-3,
            distances_m,
            sections,
        })
    }

    /// The ways of a road that is made of `pieces`. A gap between two pieces ends a way.
    pub fn from_pieces(
        owner: EntityId,
        attributes: WayAttributes,
        pieces: impl IntoIterator<Item = Vec<WaySection>>,
    ) -> impl Iterator<Item = Self> {
        let mut runs: Vec<Vec<WaySection>> = Vec::new();
        for piece in pieces {
            let is_joined = |run: &&mut Vec<WaySection>| {
                let ends = run.last().zip(piece.first());
                ends.is_some_and(|(end, start)| end.position_m.distance(start.position_m) < 1e-3)
            };
            match runs.last_mut().filter(is_joined) {
                Some(run) => run.extend(piece),
                None => runs.push(piece),
            }
        }
        (runs.into_iter()).filter_map(move |sections| Self::new(owner, attributes, sections))
    }

    /// The length of its centre line.
    pub fn length_m(&self) -> f64 {
        self.distances_m[self.sections.len() - 1]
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
        let sections = [from_m]
            .into_iter()
            .chain(between)
            .chain([to_m])
            .map(|at_m| {
                let (segment, into_m) = self.locate(at_m);
                let (from, to, share) = (
                    self.sections[segment],
                    self.sections[segment + 1],
                    into_m / self.chord(segment).1,
                );
                WaySection {
                    position_m: from.position_m.lerp(to.position_m, share),
                    up: from.up.lerp(to.up, share),
                    width_m: from.width_m.lerp(to.width_m, share),
                    crown_m: from.crown_m.lerp(to.crown_m, share),
                }
            });
        Self::new(self.owner, self.attributes, sections.collect())
    }

    /// The first section and the last.
    pub(crate) fn ends(&self) -> [WaySection; 2] {
        [self.sections[0], self.sections[self.sections.len() - 1]]
    }

    /// What a driver finds at a distance, which wraps round a closed way and stops at the ends.
    pub(crate) fn centre_line(&self, distance_m: f64, is_reversed: bool) -> CentreLinePoint {
        let (segment, into_m) = self.locate(distance_m);
        let (from, to) = (&self.sections[segment], &self.sections[segment + 1]);
        let (direction, length_m) = self.chord(segment);
        let share = into_m / length_m;
        let built_m = from.position_m + direction * into_m;

        // Each corner is cut by a parabola, which on an even polygon is all but its circle.
        let (section, from_section_m, side) = match share < 0.5 {
            true => (segment, into_m, -1.0),
            false => (segment + 1, length_m - into_m, 1.0),
        };
        let (turn, reach_m) = self.corner(section);
        let depth = (1.0 - from_section_m / reach_m).max(0.0);
        let tangent = direction + turn * (0.5 * depth * side);
        let forward = tangent.normalize_or(direction) * if is_reversed { -1.0 } else { 1.0 };
        let left = from.up.lerp(to.up, share).cross(forward);
        CentreLinePoint {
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
        let centres_m = self.spheres.iter().map(|sphere| sphere.centre_m);
        let bound_m =
            (centres_m.map(|centre_m| centre_m.distance(point_m))).fold(f64::MAX, f64::min);
        let mut best = (0.0, f64::INFINITY);
        for segment in self.segments_near(point_m, bound_m + 1e-6) {
            let ((direction, length_m), from_m) =
                (self.chord(segment), self.sections[segment].position_m);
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
                let to_centre_m = centre_m - self.sections[segment].position_m;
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
        let spheres = self.spheres.iter().enumerate();
        spheres
            .filter(move |(_, sphere)| {
                sphere.centre_m.distance(point_m) - sphere.radius_m <= reach_m
            })
            .flat_map(|(index, _)| {
                index * SPHERE_SEGMENTS
                    ..((index + 1) * SPHERE_SEGMENTS).min(self.sections.len() - 1)
            })
    }

    /// The segment that holds a distance, and how far into it that is.
    fn locate(&self, distance_m: f64) -> (usize, f64) {
        let distance_m = match self.is_closed {
            true => distance_m.rem_euclid(self.length_m()),
            false => distance_m.clamp(0.0, self.length_m()),
        };
        let passed = self.distances_m.partition_point(|&at_m| at_m <= distance_m);
        let segment = passed.clamp(1, self.sections.len() - 1) - 1;
        (segment, distance_m - self.distances_m[segment])
    }

    fn chord(&self, segment: usize) -> (DVec3, f64) {
        let length_m = self.distances_m[segment + 1] - self.distances_m[segment];
        let chord_m = self.sections[segment + 1].position_m - self.sections[segment].position_m;
        (chord_m / length_m, length_m)
    }

    /// The change of direction at a section, and how far on each side it is spread.
    fn corner(&self, section: usize) -> (DVec3, f64) {
        let segments = self.sections.len() - 1;
        if !self.is_closed && (section == 0 || section == segments) {
            return (DVec3::ZERO, 1.0);
        }
        let (before, before_m) = self.chord((section + segments - 1) % segments);
        let (after, after_m) = self.chord(section % segments);
        let turn = after - before;
        let tolerated_m = (4.0 * ROUNDING_TOLERANCE_M / turn.length()).max(LEAST_ROUNDING_M);
        (turn, tolerated_m.min(0.5 * before_m.min(after_m)))
    }
}
