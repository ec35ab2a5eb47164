//! Finds where roads meet, and each road's passes by that place.

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DMat2, DVec2, DVec3, FloatExt, Vec3Swizzles};

use super::{JunctionError, Markings, planar};
use crate::{Road, RoadPath, RoadSettings};

/// A road further above or below passes over or under. It may also climb by [`GRADE`].
pub(super) const HEADROOM_M: f64 = 3.0;
const GRADE: f64 = 0.2;

/// Keeps the meeting point near its guess along roads that are almost parallel.
const INERTIA: f64 = 0.02;
const ROUNDS: usize = 24;
const MAX_SCAN_STEPS: f64 = 20_000.0;

/// A road that is offered to a junction.
#[derive(Clone, Debug)]
pub struct JunctionRoad {
    pub(super) path: RoadPath,
    pub(super) settings: RoadSettings,
    pub(super) pose: DAffine3,
    pub(super) markings: Markings,
}

/// The place where a road comes nearest to a point, of all places within reach before and after.
#[derive(Clone, Debug)]
pub(super) struct ClosestApproach {
    pub distance_m: f64,
    pub at_m: DVec3,
    /// For each metre along the road.
    pub slope: DVec3,
    /// The distances between which the road runs unbroken.
    pub section_m: Range<f64>,
}

impl JunctionRoad {
    /// `pose` leads from the road's space to the world's, in which +Y is up.
    pub fn new(road: &Road, pose: DAffine3, markings: Markings) -> Self {
        Self {
            path: road.path().clone(),
            settings: road.settings().clone(),
            pose,
            markings,
        }
    }

    /// Whether it is a road that can be joined, and comes within `reach_m` of `at_m`.
    pub fn is_near(&self, at_m: DVec3, reach_m: f64) -> bool {
        self.check(0).is_ok() && !self.passes(at_m, reach_m, true).is_empty()
    }

    /// Places where it comes nearest to one of `others` that is within reach, or to itself.
    pub fn meetings_m(&self, others: &[Self], reach_m: f64) -> Vec<DVec3> {
        let length_m = self.path.length_m();
        let place_m = |distance_m: f64| {
            let ring = self.path.ring_at(distance_m.min(length_m));
            self.pose.transform_point3(ring.position_m)
        };
        let mut places_m = Vec::new();
        let is_joinable = |other: &&Self| self.check(0).and(other.check(0)).is_ok();
        for other in others.iter().filter(is_joinable) {
            let is_self = Arc::ptr_eq(&self.path.stretches()[0], &other.path.stretches()[0]);
            let away_m = |at_m: DVec3| match is_self {
                true => (self.passes(at_m, reach_m, true).get(1))
                    .map_or(1.5 * reach_m, |pass| pass.at_m.distance(at_m)),
                false => other.nearest_m(at_m).distance(at_m),
            };
            let (mut distance_m, mut nearest) = (0.0, None::<(f64, DVec3)>);
            while distance_m < length_m + reach_m / 4.0 {
                let at_m = place_m(distance_m);
                let away_m = away_m(at_m);
                if away_m > reach_m {
                    places_m.extend(nearest.take().map(|(_, at_m)| at_m));
                } else if nearest.is_none_or(|(least_m, _)| away_m < least_m) {
                    nearest = Some((away_m, at_m));
                }
                distance_m += (away_m - reach_m)
                    .min(length_m - distance_m)
                    .max(reach_m / 4.0);
            }
            places_m.extend(nearest.map(|(_, at_m)| at_m));
        }
        places_m
    }

    pub(super) fn check(&self, number: usize) -> Result<(), JunctionError> {
        let axes = self.pose.matrix3;
        let is_rigid = (axes * axes.transpose()).abs_diff_eq(glam::DMat3::IDENTITY, 1e-4);
        if !self.settings.algorithm.is_slab() {
            Err(JunctionError::NoSlab(number))
        } else if !(is_rigid && axes.determinant() > 0.0 && self.pose.is_finite()) {
            Err(JunctionError::Distorted(number))
        } else {
            Ok(())
        }
    }

    /// Nearest first, as seen from above.
    pub(super) fn passes(
        &self,
        at_m: DVec3,
        reach_m: f64,
        minds_height: bool,
    ) -> Vec<ClosestApproach> {
        let mut near = Vec::new();
        let stretches = self.path.stretches().iter().zip(self.path.starts_m());
        for (index, (stretch, start_m)) in stretches.enumerate() {
            let place_m =
                |ring: usize| self.pose.transform_point3(stretch.rings()[ring].position_m);
            if place_m(0).xz().distance(at_m.xz()) > stretch.length_m() + reach_m {
                continue;
            }
            for (ring, ends_m) in stretch.distances_m().windows(2).enumerate() {
                let (from_m, to_m) = (place_m(ring), place_m(ring + 1));
                let share = planar::share_along(at_m.xz(), from_m.xz(), to_m.xz());
                let nearest_m = from_m.lerp(to_m, share);
                let away_m = nearest_m.xz().distance(at_m.xz());
                let is_level = (nearest_m.y - at_m.y).abs() <= HEADROOM_M + GRADE * away_m;
                if away_m <= reach_m && (is_level || !minds_height) {
                    let distance_m = start_m + ends_m[0].lerp(ends_m[1], share);
                    let slope = (to_m - from_m).normalize_or_zero();
                    near.push((away_m, index, distance_m, nearest_m, slope));
                }
            }
        }
        near.sort_by(|one, other| one.0.total_cmp(&other.0));
        let mut passes: Vec<ClosestApproach> = Vec::new();
        for (_, stretch, distance_m, at_m, slope) in near {
            let is_known = |pass: &ClosestApproach| {
                let lap_m = self.path.length_m();
                let apart_m = (pass.distance_m - distance_m).abs();
                match pass.section_m.start.is_finite() {
                    true => pass.section_m == self.section_m(stretch) && apart_m < 3.0 * reach_m,
                    false => apart_m.min(lap_m - apart_m) < 3.0 * reach_m,
                }
            };
            if !passes.iter().any(is_known) {
                passes.push(ClosestApproach {
                    distance_m,
                    at_m,
                    slope,
                    section_m: self.section_m(stretch),
                });
            }
        }
        passes
    }

    /// Endless on an unbroken lap.
    fn section_m(&self, stretch: usize) -> Range<f64> {
        let (stretches, starts_m) = (self.path.stretches(), self.path.starts_m());
        let (count, lap_m) = (stretches.len(), self.path.length_m());
        let first = (0..count)
            .map(|step| (stretch + count - step) % count)
            .find(|&index| stretches[index].neighbours[0].is_none());
        let last = (0..count)
            .map(|step| (stretch + step) % count)
            .find(|&index| stretches[index].neighbours[1].is_none());
        let (Some(first), Some(last)) = (first, last) else {
            return f64::NEG_INFINITY..f64::INFINITY;
        };
        let laps_m = |is_round: bool| if is_round { lap_m } else { 0.0 };
        starts_m[first] - laps_m(first > stretch)..starts_m[last + 1] + laps_m(last < stretch)
    }

    fn nearest_m(&self, at_m: DVec3) -> DVec3 {
        let local_m = self.pose.inverse().transform_point3(at_m);
        self.pose
            .transform_point3(self.path.nearest(local_m).ring.position_m)
    }
}

/// Where all of `members` meet: near `hint_m` if they do, or else the nearest such place to it.
pub(super) fn find(
    members: &[JunctionRoad],
    hint_m: DVec3,
    reach_m: f64,
) -> Result<DVec3, JunctionError> {
    let stray = |centre_m: DVec3| {
        let is_stray = |member: &JunctionRoad| member.passes(centre_m, reach_m, true).is_empty();
        members.iter().position(is_stray)
    };
    let near_m = settle(members, hint_m, reach_m);
    let Some(road) = stray(near_m) else {
        return Ok(near_m);
    };
    let far_m = scan(members, hint_m, reach_m).map(|guess_m| settle(members, guess_m, reach_m));
    (far_m.filter(|&far_m| stray(far_m).is_none())).ok_or(JunctionError::OutOfReach(road))
}

/// Moves to the point that is nearest to the line of every pass, at the first one's height.
fn settle(members: &[JunctionRoad], mut centre_m: DVec3, reach_m: f64) -> DVec3 {
    let heights_m = members.iter().filter_map(|member| {
        let passes = member.passes(centre_m, reach_m, false).into_iter();
        passes
            .map(|pass| pass.at_m.y - centre_m.y)
            .min_by(|one, other| one.abs().total_cmp(&other.abs()))
    });
    centre_m.y += heights_m
        .min_by(|one, other| one.abs().total_cmp(&other.abs()))
        .unwrap_or_default();
    for _ in 0..ROUNDS {
        let (mut stiffness, mut pull_m) = (DMat2::IDENTITY * INERTIA, DVec2::ZERO);
        let mut nearest = (f64::INFINITY, centre_m.y);
        let passes = members
            .iter()
            .flat_map(|member| member.passes(centre_m, reach_m, true));
        for pass in passes {
            let across = pass.slope.xz().normalize_or_zero().perp();
            let offset_m = (pass.at_m - centre_m).xz();
            stiffness += DMat2::from_cols(across * across.x, across * across.y);
            pull_m += across * across.dot(offset_m);
            if offset_m.length() < nearest.0 - 0.01 {
                nearest = (offset_m.length(), pass.at_m.y);
            }
        }
        let step_m = (stiffness.inverse() * pull_m).clamp_length_max(reach_m / 2.0);
        centre_m = DVec3::new(centre_m.x + step_m.x, nearest.1, centre_m.z + step_m.y);
        if step_m.length() < 1e-7 {
            break;
        }
    }
    centre_m
}

/// The place on the shortest road that the most others come near, and of those the nearest.
fn scan(members: &[JunctionRoad], hint_m: DVec3, reach_m: f64) -> Option<DVec3> {
    let length_m = |member: &&JunctionRoad| member.path.length_m();
    let shortest = members
        .iter()
        .min_by(|one, other| length_m(one).total_cmp(&length_m(other)))?;
    let steps = (4.0 * length_m(&shortest) / reach_m)
        .ceil()
        .min(MAX_SCAN_STEPS);
    let places = (0..=steps as usize).map(|step| {
        let ring = shortest
            .path
            .ring_at(length_m(&shortest) * step as f64 / steps);
        let at_m = shortest.pose.transform_point3(ring.position_m);
        let is_stray =
            |member: &&JunctionRoad| member.nearest_m(at_m).distance(at_m) > 1.5 * reach_m;
        let spread_m =
            |member: &JunctionRoad| member.nearest_m(at_m).distance(at_m).min(2.0 * reach_m);
        let cost_m = at_m.distance(hint_m) + 4.0 * members.iter().map(spread_m).sum::<f64>();
        (members.iter().filter(is_stray).count(), cost_m, at_m)
    });
    let best = places.min_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)));
    best.map(|(.., at_m)| at_m)
}
