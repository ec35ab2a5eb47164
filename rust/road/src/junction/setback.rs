//! How far back each road stops, to leave room for the corners and for a change of slope.

use std::f64::consts::PI;

use super::JunctionError;
use super::arm::Arm;
use super::planar::{Fillet, GENTLE_TURN_RAD, PlanRay};

/// Arms that part by less have not parted yet. It is a little under the 15° that is promised.
const LEAST_ANGLE_RAD: f64 = 14.0 * PI / 180.0;

/// The radius of the crests and dips between roads whose slopes disagree.
const VERTICAL_RADIUS_M: f64 = 80.0;

/// Metres along for each metre that an edge steps sideways between roads in line.
const TAPER: f64 = 6.0;
const ROUNDS: usize = 200;

/// The edge from one arm's right side to the next arm's left, with the outside on its left.
pub fn corner(from: &Arm, to: &Arm) -> Fillet {
    corner_at([from, to], [from.setback_m, to.setback_m])
}

/// The same between any two stations.
pub fn corner_at([from, to]: [&Arm; 2], stations_m: [f64; 2]) -> Fillet {
    let leaving = from.ray_at(stations_m[0], -0.5);
    Fillet {
        from: PlanRay {
            heading: -leaving.heading,
            ..leaving
        },
        to: to.ray_at(stations_m[1], 0.5),
    }
}

/// How far from the meeting of two edges their arc starts. A sharp corner takes a smaller radius,
/// or it would reach far up both roads, but its verge must still fit inside it.
pub fn tangent_m(arms: [&Arm; 2], turn_rad: f64, radius_m: f64) -> f64 {
    let verge_m = arms[0].profile.verge_m().max(arms[1].profile.verge_m());
    let has_rail = arms[0].profile.has_rail || arms[1].profile.has_rail;
    let spare = if has_rail { 0.2 } else { 0.05 };
    let least_m = verge_m + spare * arms[0].mouth.scale.min(arms[1].mouth.scale);
    let ratio = (turn_rad.abs() / 2.0).tan();
    (radius_m * ratio.min(1.0)).max(least_m * ratio)
}

/// Sets the setbacks of arms that are in clockwise order. Returns the corners' radius, which is
/// less than `radius_m` where a road is too short for that.
pub fn solve(
    arms: &mut [Arm],
    major: usize,
    radius_m: f64,
    span_m: f64,
) -> Result<f64, JunctionError> {
    let mut outcome = Ok(());
    for share in [1.0, 0.5, 0.25, 0.0] {
        for index in 0..arms.len() {
            let eased_m = share * easing_m(arms, index, major);
            let arm = &mut arms[index];
            // A little of a road's end is always taken, and its cap with it.
            let least_m = arm.room_m.start.max(0.0) + 0.05 * arm.mouth.scale;
            arm.setback_m = eased_m.min(span_m / 2.0).max(least_m);
        }
        outcome = clear_corners(arms, share * radius_m, span_m);
        if outcome.is_ok() {
            return Ok(share * radius_m);
        }
    }
    outcome.map(|()| 0.0)
}

/// The setback from which an arm can ease into the major road's surface.
fn easing_m(arms: &[Arm], index: usize, major: usize) -> f64 {
    let (arm, major) = (&arms[index], &arms[major]);
    if arm.pass == major.pass {
        return 0.0;
    }
    let edge_m = major.mouth.scale / 2.0;
    let steps_m = [-0.5, 0.5].map(|left| {
        let at_m = arm.ray_at(2.0 * edge_m, left).at_m;
        (arm.beside(at_m).height_m - major.beside(at_m).height_m).abs()
    });
    edge_m + easing_length_m(steps_m[0].max(steps_m[1]))
}

/// The length over which a surface can rise smoothly by `rise_m`.
pub fn easing_length_m(rise_m: f64) -> f64 {
    // An S of height h and length l bends by 6h / l² at its ends.
    (6.0 * rise_m * VERTICAL_RADIUS_M).sqrt()
}

/// Moves mouths back until each corner has room for its arc.
pub fn clear_corners(arms: &mut [Arm], radius_m: f64, span_m: f64) -> Result<(), JunctionError> {
    for _ in 0..ROUNDS {
        let mut is_settled = true;
        for first in 0..arms.len() {
            let pair = [first, (first + 1) % arms.len()];
            let lacks_m = lacks_m(pair.map(|index| &arms[index]), radius_m);
            for (index, lack_m) in pair.into_iter().zip(lacks_m) {
                let arm = &mut arms[index];
                if lack_m > 1e-3 {
                    // In steps, since the roads may bend apart on the way.
                    arm.setback_m += lack_m.min(span_m / 40.0);
                    is_settled = false;
                }
                if arm.setback_m > 0.98 * span_m {
                    return Err(JunctionError::Overlap(
                        arms[pair[0]].road,
                        arms[pair[1]].road,
                    ));
                }
            }
        }
        if is_settled {
            let is_short = |arm: &&Arm| arm.setback_m + 0.03 * arm.mouth.scale > arm.room_m.end;
            return arms
                .iter()
                .find(is_short)
                .map_or(Ok(()), |arm| Err(JunctionError::TooShort(arm.road)));
        }
    }
    Err(JunctionError::Tangled)
}

/// How much further back each of two neighbours must stop.
fn lacks_m(arms: [&Arm; 2], radius_m: f64) -> [f64; 2] {
    let turn = corner(arms[0], arms[1]);
    let turn_rad = turn.angle_rad();
    if arms[0].pass == arms[1].pass {
        [0.0; 2]
    } else if turn_rad.abs() > PI - LEAST_ANGLE_RAD {
        [f64::INFINITY; 2]
    } else if turn_rad.abs() < GENTLE_TURN_RAD && turn.has_apex() {
        let width_m = arms[0].mouth.scale.min(arms[1].mouth.scale);
        (turn.legs_m()).map(|leg_m| radius_m.clamp(width_m / 4.0, width_m) - leg_m)
    } else if turn_rad.abs() < GENTLE_TURN_RAD {
        let chord_m = turn.to.at_m - turn.from.at_m;
        let along = (turn.from.heading + turn.to.heading).normalize();
        let wanted_m = (TAPER * along.perp_dot(chord_m).abs()).max(arms[0].mouth.scale / 2.0);
        // Where the mouths' distances differ, a bend looks like a step, which this must not chase.
        let shorter = usize::from(arms[1].setback_m < arms[0].setback_m);
        let mut lacks_m = [0.0; 2];
        lacks_m[shorter] = (wanted_m - along.dot(chord_m)) / 2.0;
        lacks_m
    } else {
        let tangent_m = tangent_m(arms, turn_rad, radius_m);
        turn.legs_m().map(|leg_m| tangent_m - leg_m)
    }
}
