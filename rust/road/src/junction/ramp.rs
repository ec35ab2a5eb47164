//! Ramps for neighbours that part sharply while one climbs and the other falls.
//!
//! Such arms are metres apart in height where their edges part, and only a few metres apart on
//! the ground. So the junction takes over more of each, and brings them level at their corner.

use glam::{DVec3, Vec3Swizzles};

use super::arm::Arm;
use super::{planar, setback};

/// The rise over run that a corner may have from one mouth to the next.
const GENTLE_GRADE: f64 = 0.15;
const LEAST_LENGTH_M: f64 = 0.5;
/// Lifting an arm for one of its corners changes the other.
const ROUNDS: usize = 4;

/// The outer part of an arm, over which its surface leaves its road's.
#[derive(Clone, Copy, Debug)]
pub struct ArmRamp {
    /// The station of its inner end, where the corners start.
    pub foot_m: f64,
    /// The surface's height over the road's there.
    pub lift_m: f64,
}

impl ArmRamp {
    /// It is 0 at the centre and at the mouth, and meets the road with no kink.
    pub fn lift_at_m(&self, station_m: f64, mouth_m: f64) -> f64 {
        let inner = (station_m / self.foot_m).clamp(0.0, 1.0);
        self.lift_m * inner * (2.0 - inner) * planar::eased(mouth_m, self.foot_m, station_m)
    }
}

/// Gives ramps to arms whose corners are clear, as far as their roads have room.
pub fn add(arms: &mut [Arm], radius_m: f64, span_m: f64) {
    let lifts_m = lifts_m(arms);
    if lifts_m.iter().all(|&lift_m| lift_m == 0.0) {
        return;
    }
    let feet_m: Vec<_> = arms.iter().map(|arm| arm.setback_m).collect();
    for share in [1.0, 0.5, 0.0] {
        for (index, arm) in arms.iter_mut().enumerate() {
            let foot_m = feet_m[index];
            let room_m = (0.9 * span_m).min(arm.room_m.end - 0.1 * arm.mouth.scale) - foot_m;
            let wanted_m = setback::easing_length_m(lifts_m[index].abs());
            let length_m = share * wanted_m.min(room_m).max(0.0);
            arm.setback_m = foot_m + length_m;
            arm.ramp = (length_m > LEAST_LENGTH_M).then(|| ArmRamp {
                foot_m,
                lift_m: lifts_m[index] * (length_m / wanted_m),
            });
        }
        // Roads that bend toward each other may leave no room for the corner further out.
        if share == 0.0 || setback::clear_corners(arms, radius_m, span_m).is_ok() {
            return;
        }
    }
}

/// The steepest way across the plane of an arm's mouth, as rise over run.
fn tilt(arm: &Arm) -> f64 {
    let left = arm.ring_at(arm.setback_m).rotation * DVec3::X;
    let normal = arm.slope_at(arm.setback_m, 0.0).cross(left);
    normal.xz().length() / normal.y.abs()
}

/// How far each arm must rise at its mouth, for its corners to be gentle.
fn lifts_m(arms: &[Arm]) -> Vec<f64> {
    // A major road that runs through keeps its shape, so its neighbour makes up the whole rise.
    let runs_through = arms[1..].iter().any(|arm| arm.pass == arms[0].pass);
    let is_free = |index: usize| !(runs_through && arms[index].pass == arms[0].pass);
    let mut lifts_m = vec![0.0; arms.len()];
    for _ in 0..ROUNDS {
        for first in 0..arms.len() {
            let pair = [first, (first + 1) % arms.len()];
            if arms[pair[0]].pass == arms[pair[1]].pass {
                continue;
            }
            let [from_m, to_m] = [(pair[0], -0.5), (pair[1], 0.5)].map(|(index, left)| {
                let arm = &arms[index];
                arm.top_at_m(&arm.ring_at(arm.setback_m), left) + DVec3::Y * lifts_m[index]
            });
            // On a steep hillside, the corners are as steep as the roads.
            let grade = pair
                .map(|index| tilt(&arms[index]))
                .into_iter()
                .fold(GENTLE_GRADE, f64::max);
            let gentle_m = grade * from_m.xz().distance(to_m.xz());
            let rise_m = to_m.y - from_m.y;
            let excess_m = rise_m - rise_m.clamp(-gentle_m, gentle_m);
            let [from_share, to_share] = pair.map(|index| f64::from(is_free(index)));
            let step_m = excess_m / (from_share + to_share);
            lifts_m[pair[0]] += from_share * step_m;
            lifts_m[pair[1]] -= to_share * step_m;
        }
    }
    lifts_m
}
