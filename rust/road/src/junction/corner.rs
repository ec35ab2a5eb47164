//! The edge between two neighbouring arms, and the shoulder, kerb and guard rail along it.

use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec2, DVec3, FloatExt, Vec3Swizzles};

use super::arm::ArmSection;
use super::planar::{self, Fillet};
use super::{Arm, JunctionLayout, deck, setback};
use crate::algorithm::slab::{KERB_M, RAIL_DIVE_M, add_guard_rail};
use crate::path::ring::distances_m;
use crate::section::{CrossSection, SectionPoint, StripKind};
use crate::sweep::sweep;
use crate::{MeshPiece, Ring, RoadPart, Stretch, UvLayout};

/// What a shoulder or kerb narrows to where the next road has none. Its faces need a direction.
const TRACE_M: f64 = 1e-4;

#[derive(Debug)]
pub struct KerbReturn {
    /// The arm that it leaves, and the one that it joins.
    pub arms: [usize; 2],
    /// Along the lanes' edge, with +X outward. Progress blends one arm's verge into the other's.
    pub rings: Vec<Ring>,
    pub line_m: Vec<DVec2>,
}

impl KerbReturn {
    /// The corner after `arm`.
    pub fn new(layout: &JunctionLayout, arm: usize) -> Self {
        let arms = [arm, (arm + 1) % layout.arms.len()];
        let [from, to] = arms.map(|index| &layout.arms[index]);
        let mut line_m = if from.pass == to.pass {
            layout.along_road_m(arms, [0.5; 2])
        } else {
            planar::divided_m(&rounded_m(layout, [from, to]), layout.step_m())
        };
        // A ring just beside a mouth would pinch the verge there.
        for _ in 0..2 {
            if let [end_m, near_m, next_m, _, ..] = line_m[..]
                && 4.0 * end_m.distance(near_m) < near_m.distance(next_m)
            {
                line_m.remove(1);
            }
            line_m.reverse();
        }
        let mut places_m: Vec<_> = line_m
            .iter()
            .map(|&at_m| DVec3::new(at_m.x, deck::blended_height_m(layout, at_m), at_m.y))
            .collect();
        let last = places_m.len() - 1;
        places_m[0] = from.top_at_m(&from.mouth, -0.5);
        places_m[last] = to.top_at_m(&to.mouth, 0.5);
        (line_m[0], line_m[last]) = (places_m[0].xz(), places_m[last].xz());
        let ends = [
            from.mouth.rotation * DQuat::from_rotation_y(PI),
            to.mouth.rotation,
        ];
        Self {
            arms,
            rings: rings_through(&places_m, ends, from.mouth),
            line_m,
        }
    }

    /// Its verge in a few parts, each with the road whose materials it takes.
    pub fn verges(&self, layout: &JunctionLayout) -> Vec<(usize, MeshPiece)> {
        let [from, to] = self.arms.map(|index| &layout.arms[index]);
        let section = section([from.profile, to.profile]);
        let last = self.rings.len() - 1;
        let change = match [from, to].map(|arm| arm.profile.verge_m() > 0.0) {
            [true, true] if from.road != to.road => last / 2,
            [false, true] => 0,
            _ => last,
        };
        let halves = [(from.road, 0..=change), (to.road, change..=last)];
        let mut verges = Vec::new();
        for (road, range) in halves {
            let before = range.start().checked_sub(1);
            let neighbours = [before, Some(range.end() + 1)];
            let neighbours = neighbours.map(|index| self.rings.get(index?).copied());
            if range.start() < range.end() {
                let stretch = Stretch::new(self.rings[range].to_vec(), neighbours, true);
                let pieces = sweep(&stretch, &section, &UvLayout::default()).pieces;
                verges.extend(pieces.into_iter().map(|piece| (road, piece)));
            }
        }
        let mut tops = section;
        tops.posts.clear();
        (tops.strips).retain(|strip| matches!(strip.part, RoadPart::Shoulder | RoadPart::Kerb));
        let ends = [(from, 0, -0.5), (to, last, 0.5)];
        for (arm, end, left) in ends.into_iter().filter(|end| end.0.profile.verge_m() > 0.0) {
            let mut rings = vec![self.rings[end]; 2];
            rings[usize::from(end > 0)].position_m += deck::lip_m(arm, left);
            let lip = sweep(
                &Stretch::new(rings, [None; 2], true),
                &tops,
                &UvLayout::default(),
            );
            verges.extend(lip.pieces.into_iter().map(|piece| (arm.road, piece)));
        }
        verges
    }
}

/// In along one arm's edge, round the corner, and out along the other's.
fn rounded_m(layout: &JunctionLayout, arms: [&Arm; 2]) -> Vec<DVec2> {
    let mouths_m = arms.map(|arm| arm.setback_m);
    let turn_at = |stations_m| setback::corner_at(arms, stations_m);
    if turn_at(mouths_m).angle_rad() < planar::GENTLE_TURN_RAD {
        return turn_at(mouths_m).points_m(f64::INFINITY);
    }
    let tangent_m = |turn: Fillet| setback::tangent_m(arms, turn.angle_rad(), layout.radius_m);
    // A mouth may lie far behind the arc, on a road that bends on the way.
    let mut stations_m = mouths_m;
    for _ in 0..8 {
        let turn = turn_at(stations_m);
        let nearer_m = [0, 1].map(|end| {
            let station_m = stations_m[end] - 0.6 * (turn.legs_m()[end] - tangent_m(turn));
            match station_m < mouths_m[end] - layout.step_m() / 2.0 {
                true => station_m,
                false => mouths_m[end],
            }
        });
        let next = turn_at(nearer_m);
        let has_room = next
            .legs_m()
            .iter()
            .all(|&leg_m| leg_m > 0.95 * tangent_m(next));
        if !(next.angle_rad() > 0.0 && next.has_apex() && has_room) {
            break;
        }
        stations_m = nearer_m;
    }
    let edge_m = |end: usize, left: f64| {
        let steps = ((mouths_m[end] - stations_m[end]) / layout.step_m()).ceil();
        (1..=steps as usize).map(move |step| {
            let station_m = stations_m[end].lerp(mouths_m[end], step as f64 / steps);
            arms[end].ray_at(station_m, left).at_m
        })
    };
    let turn = turn_at(stations_m);
    let arc_m = turn.points_m(tangent_m(turn));
    (edge_m(0, -0.5).rev().chain(arc_m).chain(edge_m(1, 0.5))).collect()
}

/// Rings that face along `places_m`, and turn evenly to the given rotation at each end.
fn rings_through(places_m: &[DVec3], ends: [DQuat; 2], model: Ring) -> Vec<Ring> {
    let last = places_m.len() - 1;
    let mut rings: Vec<_> = places_m
        .iter()
        .map(|&position_m| Ring {
            position_m,
            scale: 0.0,
            ..model
        })
        .collect();
    let distances_m = distances_m(&rings);
    let share = |index: usize| distances_m[index] / distances_m[last];
    let facing = |index: usize| {
        let chord = |to: usize| (places_m[to] - places_m[to - 1]).normalize_or_zero();
        let forward = (chord(index.max(1)) + chord((index + 1).min(last))).normalize_or(DVec3::Z);
        let up = (ends[0] * DVec3::Y).lerp(ends[1] * DVec3::Y, share(index));
        let left = up.cross(forward).normalize_or(DVec3::X);
        DQuat::from_mat3(&DMat3::from_cols(left, forward.cross(left), forward))
    };
    let errors = [
        facing(0).inverse() * ends[0],
        facing(last).inverse() * ends[1],
    ];
    for (index, ring) in rings.iter_mut().enumerate() {
        ring.rotation = (facing(index) * errors[0].slerp(errors[1], share(index))).normalize();
        ring.progress = planar::eased(0.1, 0.9, share(index));
    }
    rings
}

/// What lies outside the lanes' edge, blending from one road's to the other's.
fn section(profiles: [ArmSection; 2]) -> CrossSection {
    let has = |test: fn(&ArmSection) -> bool| profiles.iter().any(test);
    let mut bands = Vec::new();
    let mut foot_m = [DVec2::ZERO; 2];
    if has(|profile| profile.shoulder_m > 0.0) {
        foot_m = profiles.map(|profile| DVec2::X * profile.shoulder_m.max(TRACE_M));
        bands.push((RoadPart::Shoulder, [DVec2::ZERO; 2], foot_m));
    }
    if has(|profile| profile.has_kerb) {
        let [lip_m, edge_m] = [0, 1].map(|corner| {
            [0, 1].map(|end| match profiles[end].has_kerb {
                true => foot_m[end] + KERB_M[corner],
                false => foot_m[end] + DVec2::X * TRACE_M * (1 + corner) as f64,
            })
        });
        bands.extend([
            (RoadPart::Kerb, foot_m, lip_m),
            (RoadPart::Kerb, lip_m, edge_m),
        ]);
        foot_m = edge_m;
    }
    let floor_m = |at_m: [DVec2; 2]| [0, 1].map(|end| at_m[end].with_y(-profiles[end].thickness_m));
    let mut section = CrossSection {
        keeps_ends: true,
        ..CrossSection::default()
    };
    let mut add = |part: RoadPart, finish: StripKind, ends_m: [[DVec2; 2]; 2]| {
        let points = [0, 1].map(|index| SectionPoint {
            fixed_m: ends_m[index],
            scaled: [DVec2::ZERO; 2],
            u: index as f64,
        });
        section.add(part, finish, points);
    };
    for (part, inner_m, outer_m) in bands {
        add(part, StripKind::Deck, [inner_m, outer_m]);
        add(
            RoadPart::Sides,
            StripKind::Deck,
            [outer_m, inner_m].map(floor_m),
        );
    }
    add(RoadPart::Sides, StripKind::Plain, [foot_m, floor_m(foot_m)]);

    if has(|profile| profile.has_rail) {
        let first = section.points.len();
        add_guard_rail(&mut section, 1.0, 0.0);
        section.cap.clear();
        for point in &mut section.points[first..] {
            for (end, at_m) in point.fixed_m.iter_mut().enumerate() {
                let dive_m = RAIL_DIVE_M * f64::from(!profiles[end].has_rail);
                *at_m += DVec2::new(foot_m[end].x, -dive_m);
            }
        }
    }
    section
}
