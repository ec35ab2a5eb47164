//! One way out of a junction.
//!
//! An arm's stations are metres along its road, outward from the place nearest to the junction's
//! centre. Its rings are in the junction's space and face outward.

use std::f64::consts::PI;
use std::ops::Range;

use glam::{DAffine3, DMat2, DQuat, DVec2, DVec3, FloatExt, Vec3Swizzles};

use super::meeting::{ClosestApproach, JunctionRoad};
use super::planar::PlanRay;
use super::ramp::ArmRamp;
use super::{Gap, Markings};
use crate::algorithm::slab::{CONCAVE_COLUMNS, KERB_M};
use crate::path::ring::locate;
use crate::settings::MIN_SIZE_M;
use crate::{Algorithm, Ring, RoadPath};

/// The samples on each side of station 0.
const SAMPLES: usize = 160;

/// A mouth this near one of its road's rings moves to it, so that no sliver of road is left.
const SNAP_M: f64 = 0.05;

/// What a road has besides its width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ArmSection {
    pub concaves_m: [f64; 2],
    pub thickness_m: f64,
    pub shoulder_m: f64,
    pub has_kerb: bool,
    pub has_rail: bool,
}

impl ArmSection {
    pub fn of(member: &JunctionRoad) -> Self {
        let settings = &member.settings;
        let is_road = settings.algorithm == Algorithm::Road;
        let of_road = |size_m: f64| if is_road { size_m } else { 0.0 };
        let has_shoulder = settings.shoulder_width_m >= MIN_SIZE_M;
        Self {
            concaves_m: [settings.concave_m, settings.end_concave_m].map(of_road),
            thickness_m: settings.thickness_m,
            shoulder_m: of_road(settings.shoulder_width_m) * f64::from(has_shoulder),
            has_kerb: is_road && settings.use_kerbs,
            has_rail: is_road && settings.use_guard_rails,
        }
    }

    /// From the lanes' edge to the road's.
    pub fn verge_m(&self) -> f64 {
        self.shoulder_m + KERB_M[1].x * f64::from(self.has_kerb)
    }

    /// The top's height in `ring`'s plane, `left_m` from its middle. Past the lanes it is level.
    pub fn top_m(&self, ring: &Ring, left_m: f64) -> f64 {
        let half = CONCAVE_COLUMNS as f64 / 2.0;
        let column = (2.0 * left_m / ring.scale).abs().min(1.0) * half;
        let depth = |column: f64| (column / half).powi(2) - 1.0;
        let concave_m = self.concaves_m[0].lerp(self.concaves_m[1], ring.progress);
        concave_m * depth(column.floor()).lerp(depth(column.ceil()), column.fract())
    }
}

/// One way out of a junction: a road that ends there has one, and one that runs through has two.
#[derive(Clone, Debug)]
pub struct Arm {
    /// Which of the roads given it belongs to.
    pub road: usize,
    /// Whether that road's distances grow away from the junction.
    pub is_outbound: bool,
    /// How far along that road the junction takes over.
    pub distance_m: f64,
    /// The road's cross-section there, in the junction's space and facing away from it.
    pub mouth: Ring,
    /// The part of the road that the junction stands in for.
    pub gap: Gap,
    /// The road's lanes and lines.
    pub markings: Markings,
    pub(super) profile: ArmSection,
    /// The same for the two arms of a road that runs through.
    pub(super) pass: usize,
    /// The station of the mouth.
    pub(super) setback_m: f64,
    pub(super) ramp: Option<ArmRamp>,
    /// The stations at which there is road.
    pub(super) room_m: Range<f64>,
    /// The road's distance at station 0.
    zero_m: f64,
    step_m: f64,
    /// Where the road has ended, they run straight on.
    rings: Vec<Ring>,
}

/// A place beside an arm.
pub(super) struct ArmOffset {
    pub station_m: f64,
    /// How far it lies outside the lanes, or 0.
    pub outside_m: f64,
    /// That of the road's surface, carried on sideways.
    pub height_m: f64,
    /// The same for the plane through the lowest line of its top.
    pub lowest_m: f64,
}

impl Arm {
    /// `pose` leads from the road's space to the junction's. Stations run to `span_m` each way.
    pub(super) fn new(
        (road, member): (usize, &JunctionRoad),
        (number, pass): (usize, &ClosestApproach),
        is_outbound: bool,
        pose: DAffine3,
        (centre_m, span_m): (DVec3, f64),
    ) -> Self {
        let sign = if is_outbound { 1.0 } else { -1.0 };
        let run = pass.slope.xz();
        let short_m = (centre_m - pass.at_m).xz().dot(run) / run.length_squared().max(0.25);
        let past_m = pass.distance_m + short_m;
        let zero_m = match pass.section_m.contains(&past_m) {
            true => pass.distance_m,
            false => past_m,
        };
        let lap_m = member.path.length_m();
        let section_m = match pass.section_m.start.is_finite() {
            true => pass.section_m.clone(),
            false => zero_m - lap_m / 2.0..zero_m + lap_m / 2.0,
        };
        let ends_m = [section_m.start, section_m.end].map(|end_m| (end_m - zero_m) * sign);
        let step_m = span_m / SAMPLES as f64;
        let rings: Vec<_> = (0..=2 * SAMPLES)
            .map(|sample| zero_m + sign * (sample as f64 - SAMPLES as f64) * step_m)
            .map(|distance_m| carried_on(&member.path, &section_m, distance_m))
            .map(|ring| facing_out(ring, pose, is_outbound))
            .collect();
        Self {
            road,
            is_outbound,
            distance_m: zero_m,
            mouth: rings[SAMPLES],
            gap: Gap {
                from_m: DVec3::ZERO,
                length_m: 0.0,
            },
            markings: member.markings,
            profile: ArmSection::of(member),
            pass: number,
            setback_m: 0.0,
            ramp: None,
            room_m: ends_m[0].min(ends_m[1])..ends_m[0].max(ends_m[1]),
            zero_m,
            step_m,
            rings,
        }
    }

    /// Puts the mouth at the setback, on the very cross-section that the road will end with.
    pub(super) fn open(&mut self, path: &RoadPath, pose: DAffine3) {
        let sign = if self.is_outbound { 1.0 } else { -1.0 };
        let wanted_m = self.zero_m + sign * self.setback_m;
        self.distance_m = match path.is_closed() {
            true => wanted_m.rem_euclid(path.length_m()),
            false => wanted_m,
        };
        let (index, _) = locate(path.starts_m(), self.distance_m);
        let distances_m = path.stretches()[index].distances_m();
        let local_m = self.distance_m - path.starts_m()[index];
        let (segment, share) = locate(distances_m, local_m);
        let nudge_m = distances_m[segment + share.round() as usize] - local_m;
        if nudge_m.abs() < SNAP_M.min(0.02 * self.mouth.scale) {
            self.distance_m += nudge_m;
            self.setback_m += sign * nudge_m;
        }
        let ring = path.ring_at(self.distance_m);
        self.mouth = facing_out(ring, pose, self.is_outbound);
        self.gap = Gap {
            from_m: ring.position_m,
            length_m: -sign * (self.setback_m - self.room_m.start.max(0.0)),
        };
    }

    /// Has the gap take in the stub that the road leaves on the far side.
    pub(super) fn swallow_stub(&mut self) {
        self.gap.length_m = (self.setback_m - self.room_m.start).copysign(self.gap.length_m);
    }

    /// Half the width of the lanes and their verges, at the mouth.
    pub fn half_width_m(&self) -> f64 {
        self.mouth.scale / 2.0 + self.profile.verge_m()
    }

    /// How far toward the left of a driver who leaves by this arm the middle of a lane lies. Lane
    /// 0 is that driver's rightmost. For one who arrives, the same holds from their own seat.
    pub fn lane_offset_m(&self, lane: usize) -> f64 {
        ((lane as f64 + 0.5) / self.markings.lane_count as f64 - 0.5) * self.mouth.scale
    }

    pub(super) fn ring_at(&self, station_m: f64) -> Ring {
        let (sample, share) = self.sample_at(station_m);
        self.rings[sample].toward(&self.rings[sample + 1], share)
    }

    /// The point of the top that is `left` of the width from the middle.
    pub(super) fn top_at_m(&self, ring: &Ring, left: f64) -> DVec3 {
        let left_m = left * ring.scale;
        ring.place_m(DVec2::new(left_m, self.profile.top_m(ring, left_m)))
    }

    /// The way that the same point travels outward, for each metre of stations. A course's rings
    /// stay upright on a slope, so they do not tell.
    pub(super) fn slope_at(&self, station_m: f64, left: f64) -> DVec3 {
        let [behind_m, ahead_m] = [-self.step_m, self.step_m]
            .map(|step_m| self.top_at_m(&self.ring_at(station_m + step_m), left));
        (ahead_m - behind_m) / (2.0 * self.step_m)
    }

    /// The same point and its way outward, from above.
    pub(super) fn ray_at(&self, station_m: f64, left: f64) -> PlanRay {
        let ring = self.ring_at(station_m);
        let heading = self.slope_at(station_m, left).xz();
        PlanRay {
            at_m: self.top_at_m(&ring, left).xz(),
            heading: heading.normalize_or(DVec2::Y),
        }
    }

    pub(super) fn beside(&self, at_m: DVec2) -> ArmOffset {
        let span_m = self.step_m * SAMPLES as f64;
        let (mut station_m, mut rounds) = (0.0, 0);
        loop {
            let (sample, _) = self.sample_at(station_m);
            let ring = self.ring_at(station_m);
            let left = ring.rotation * DVec3::X;
            let slope =
                (self.rings[sample + 1].position_m - self.rings[sample].position_m) / self.step_m;
            let steps_m = DMat2::from_cols(left.xz(), slope.xz()).inverse_or_zero()
                * (at_m - ring.position_m.xz());
            rounds += 1;
            if steps_m.y.abs() < 1e-3 || rounds == 12 {
                let up_y = (ring.rotation * DVec3::Y).y.max(0.5);
                let lift_m = (self.ramp).map_or(0.0, |it| it.lift_at_m(station_m, self.setback_m));
                let plane_m = ring.position_m.y + left.y * steps_m.x + slope.y * steps_m.y + lift_m;
                return ArmOffset {
                    station_m,
                    outside_m: (steps_m.x.abs() - ring.scale / 2.0).max(0.0),
                    height_m: plane_m + self.profile.top_m(&ring, steps_m.x) / up_y,
                    lowest_m: plane_m + self.profile.top_m(&ring, 0.0).min(0.0) / up_y,
                };
            }
            // Outside a tight bend, whole steps would overshoot for ever.
            let damping = if rounds > 3 { 0.5 } else { 1.0 };
            station_m = (station_m + damping * steps_m.y).clamp(-span_m, span_m);
        }
    }

    /// Whether it would give the same junction as `other`, but for rounding.
    pub(super) fn matches(&self, other: &Self) -> bool {
        let is_same = |one: Ring, other: Ring| {
            one.pose().abs_diff_eq(other.pose(), 1e-6)
                && one.is_bridge == other.is_bridge
                && (one.scale - other.scale).abs() + (one.progress - other.progress).abs() < 1e-6
        };
        let lift_m = |arm: &Self| arm.ramp.map_or(0.0, |ramp| ramp.lift_m);
        let mut stations_m = (0..8).map(|step| self.setback_m * f64::from(step) / 8.0);
        (self.road, self.pass, self.is_outbound) == (other.road, other.pass, other.is_outbound)
            && (self.profile, self.markings) == (other.profile, other.markings)
            && is_same(self.mouth, other.mouth)
            && (lift_m(self) - lift_m(other)).abs() < 1e-6
            && stations_m.all(|at_m| is_same(self.ring_at(at_m), other.ring_at(at_m)))
    }

    fn sample_at(&self, station_m: f64) -> (usize, f64) {
        let samples = station_m / self.step_m + SAMPLES as f64;
        let sample = (samples as usize).min(2 * SAMPLES - 1);
        (sample, samples - sample as f64)
    }
}

/// The ring at a distance, where the road runs straight on past the ends of its section.
fn carried_on(path: &RoadPath, section_m: &Range<f64>, distance_m: f64) -> Ring {
    // At a section's very end, the path gives the next one's start.
    let margin_m = 1e-4_f64.min((section_m.end - section_m.start) / 4.0);
    let inside_m = distance_m.clamp(section_m.start + margin_m, section_m.end - margin_m);
    let mut ring = path.ring_at(inside_m);
    let beyond_m = distance_m - inside_m;
    if beyond_m != 0.0 {
        let step_m = 0.05_f64.min((section_m.end - section_m.start) / 2.0);
        let inner_m = path
            .ring_at(inside_m - step_m.copysign(beyond_m))
            .position_m;
        ring.position_m += (ring.position_m - inner_m).normalize_or_zero() * beyond_m.abs();
    }
    ring
}

fn facing_out(ring: Ring, pose: DAffine3, is_outbound: bool) -> Ring {
    let about = DQuat::from_rotation_y(if is_outbound { 0.0 } else { PI });
    Ring {
        position_m: pose.transform_point3(ring.position_m),
        rotation: (DQuat::from_mat3(&pose.matrix3) * ring.rotation * about).normalize(),
        ..ring
    }
}
