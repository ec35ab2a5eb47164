//! The ground that a road needs under it.

use glam::{DAffine3, DVec2, DVec3};

use crate::section::CrossSection;
use crate::{MeshPiece, Ring, RoadPart};

/// Ground lies this far under what is driven on. Jolt's height maps are up to 6 cm off.
pub const CLEARANCE_M: f64 = 0.1;

/// Road that is tilted past 35°, as in a loop or a wall ride, is not carried by the ground.
const LEAST_UPRIGHT: f64 = 0.819;
const LONGEST_STEP_M: f64 = 16.0;
/// The ground under one step is flat, so a step may twist and widen only this much.
const MOST_TWIST_M: f64 = 0.08;
const MOST_FLARE_M: f64 = 1.0;
const MOST_STEPS: f64 = 64.0;

/// What holds up a length of road.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bearing {
    /// The ground, which is cut or filled to meet it.
    Ground,
    /// Piers.
    Bridge,
    /// Nothing: it is too steep, or upside down.
    Air,
}

/// One cross-section of a [`Bed`]. Each pair is the -X edge and then the +X edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Station {
    /// Where the ground should be.
    pub ground_m: [DVec3; 2],
    /// The road's underside.
    pub underside_m: [DVec3; 2],
    /// What holds up the road from here to the next station.
    pub bearing: Bearing,
}

/// The strip of ground under one piece of a road.
#[derive(Clone, Debug, PartialEq)]
pub struct Bed {
    /// Two or more, in true positions.
    pub stations: Vec<Station>,
    /// Whether a bridge runs on before its first station, and after its last.
    pub meets_bridge: [bool; 2],
    /// Whether the road has a flat underside, which walls and a girder can meet.
    pub is_slab: bool,
    /// No two points of the piece are further apart.
    pub size_m: f64,
}

/// The extent of a cross-section.
#[derive(Clone, Copy)]
pub(crate) struct SectionExtent {
    least_m: DVec2,
    greatest_m: DVec2,
    /// The lowest point of a face that looks up.
    lowest_top_m: f64,
}

impl SectionExtent {
    const EMPTY: Self = Self {
        least_m: DVec2::INFINITY,
        greatest_m: DVec2::NEG_INFINITY,
        lowest_top_m: f64::INFINITY,
    };

    pub fn of_row(section: &CrossSection, row_m: &[DVec2]) -> Self {
        let mut outline = Self::EMPTY;
        for strip in &section.strips {
            for edge_m in row_m[strip.points.clone()].windows(2) {
                let run_m = edge_m[1] - edge_m[0];
                // A pinch may tip a wall a little past upright.
                let looks_up = run_m.x > 0.2 * run_m.y.abs() && strip.part != RoadPart::GuardRail;
                edge_m.iter().for_each(|&at_m| outline.add(at_m, looks_up));
            }
        }
        outline
    }

    fn add(&mut self, point_m: DVec2, looks_up: bool) {
        self.least_m = self.least_m.min(point_m);
        self.greatest_m = self.greatest_m.max(point_m);
        if looks_up {
            self.lowest_top_m = self.lowest_top_m.min(point_m.y);
        }
    }

    pub fn size_m(&self) -> f64 {
        self.least_m.distance(self.greatest_m)
    }

    /// A slab is let into the ground. Anything else rests on it.
    fn station(&self, pose: DAffine3, is_slab: bool, bearing: Bearing) -> Station {
        let mut ground_m = self.lowest_top_m - CLEARANCE_M;
        if !is_slab || !ground_m.is_finite() {
            ground_m = ground_m.min(self.least_m.y);
        }
        let edges_m = |y_m: f64| {
            [self.least_m.x, self.greatest_m.x]
                .map(|x_m| pose.transform_point3(DVec3::new(x_m, y_m, 0.0)))
        };
        Station {
            ground_m: edges_m(ground_m),
            underside_m: edges_m(self.least_m.y),
            bearing,
        }
    }
}

impl Station {
    /// The station `share` of the way to `next`.
    pub(crate) fn toward(&self, next: &Self, share: f64) -> Self {
        let blend = |from_m: [DVec3; 2], to_m: [DVec3; 2]| {
            [0, 1].map(|side| from_m[side] + (to_m[side] - from_m[side]) * share)
        };
        Self {
            ground_m: blend(self.ground_m, next.ground_m),
            underside_m: blend(self.underside_m, next.underside_m),
            bearing: self.bearing,
        }
    }

    pub(crate) fn centre_m(&self) -> DVec3 {
        self.ground_m[0].midpoint(self.ground_m[1])
    }

    pub(crate) fn across_m(&self) -> DVec3 {
        self.ground_m[1] - self.ground_m[0]
    }
}

impl Bed {
    /// The bed under some rings, for a road whose own space has the true `pose`.
    pub(crate) fn along(
        rings: impl Iterator<Item = (Ring, SectionExtent)>,
        pose: DAffine3,
        is_slab: bool,
        meets_bridge: [bool; 2],
    ) -> Self {
        let mut bed = Self {
            stations: Vec::new(),
            meets_bridge,
            is_slab,
            size_m: 0.0,
        };
        let (mut section_m, mut was_upright) = (0.0f64, true);
        for (ring, outline) in rings {
            let pose = pose * ring.pose();
            let bearing = match ring.is_bridge {
                true => Bearing::Bridge,
                false => Bearing::Ground,
            };
            let is_upright = pose.y_axis.normalize().y >= LEAST_UPRIGHT;
            bed.extend(
                outline.station(pose, is_slab, bearing),
                is_upright && was_upright,
            );
            was_upright = is_upright;
            section_m = section_m.max(outline.size_m() * pose.x_axis.length());
        }
        bed.size_m += section_m;
        bed
    }

    /// The rectangle under a mesh that is not swept.
    pub(crate) fn under(piece: &MeshPiece, pose: DAffine3, is_slab: bool) -> Self {
        let (mut outline, mut ends_m) = (SectionExtent::EMPTY, [f64::INFINITY, f64::NEG_INFINITY]);
        for [a, b, c] in piece.triangles() {
            let looks_up = (c - a).cross(b - a).normalize_or_zero().y > 0.2;
            for at_m in [a, b, c].map(|corner_m| piece.anchor_m + corner_m.as_dvec3()) {
                outline.add(at_m.truncate(), looks_up);
                ends_m = [ends_m[0].min(at_m.z), ends_m[1].max(at_m.z)];
            }
        }
        let rings = ends_m.map(|z_m| Ring {
            position_m: DVec3::Z * z_m,
            rotation: glam::DQuat::IDENTITY,
            scale: 1.0,
            progress: 0.0,
            v: 0.0,
            is_bridge: false,
            insets: Default::default(),
        });
        Self::along(
            rings.into_iter().map(|ring| (ring, outline)),
            pose,
            is_slab,
            [false; 2],
        )
    }

    /// Each pair of stations that the ground or a bridge holds up.
    pub fn steps(&self) -> impl Iterator<Item = &[Station; 2]> {
        (self.stations.array_windows()).filter(|[from, _]| from.bearing != Bearing::Air)
    }

    fn extend(&mut self, to: Station, is_upright: bool) {
        if let Some(from) = self.stations.last_mut() {
            let (chord_m, turn_m) = (
                to.centre_m() - from.centre_m(),
                to.across_m() - from.across_m(),
            );
            let normal = chord_m.cross(from.across_m() + to.across_m()).normalize();
            if !(is_upright && normal.y.abs() >= LEAST_UPRIGHT) {
                from.bearing = Bearing::Air;
            }
            self.size_m += chord_m.length();
            let steps = (chord_m.length() / LONGEST_STEP_M)
                .max(turn_m.dot(normal).abs() / MOST_TWIST_M)
                .max((to.across_m().length() - from.across_m().length()).abs() / MOST_FLARE_M)
                .ceil()
                .clamp(1.0, MOST_STEPS);
            let from = *from;
            let between = (1..steps as usize).map(|step| from.toward(&to, step as f64 / steps));
            self.stations.extend(between);
        }
        self.stations.push(to);
    }
}
