//! Lines and curves seen from above, as (x, z).

use std::f64::consts::PI;

use glam::{DVec2, FloatExt};

/// Edges that turn by less run on as one road's, and may be joined by an S.
pub const GENTLE_TURN_RAD: f64 = PI / 6.0;

const ARC_STEP_RAD: f64 = PI / 24.0;
const CUBIC_STEPS: usize = 24;

/// A place and a unit heading.
#[derive(Clone, Copy, Debug)]
pub struct PlanRay {
    pub at_m: DVec2,
    pub heading: DVec2,
}

/// A quarter turn toward a driver's left.
pub fn left_of(heading: DVec2) -> DVec2 {
    -heading.perp()
}

/// A way that leaves along one ray and arrives along another.
#[derive(Clone, Copy, Debug)]
pub struct Fillet {
    pub from: PlanRay,
    pub to: PlanRay,
}

impl Fillet {
    /// Positive to the left.
    pub fn angle_rad(&self) -> f64 {
        self.to.heading.angle_to(self.from.heading)
    }

    /// How far from each end the two lines meet. Negative where that is past the end.
    pub fn legs_m(&self) -> [f64; 2] {
        let chord_m = self.to.at_m - self.from.at_m;
        let sine = self.from.heading.perp_dot(self.to.heading);
        [
            chord_m.perp_dot(self.to.heading) / sine,
            self.from.heading.perp_dot(chord_m) / sine,
        ]
    }

    /// Whether the two lines meet between its ends, at an angle that an arc can round.
    pub fn has_apex(&self) -> bool {
        let least_m = 0.02 * self.from.at_m.distance(self.to.at_m);
        (0.1..PI - 0.1).contains(&self.angle_rad().abs())
            && self.legs_m().iter().all(|&leg_m| leg_m > least_m)
    }

    /// A line, an arc that starts at most `tangent_m` from where the lines meet, and a line.
    /// Where no arc fits, a cubic.
    pub fn points_m(&self, tangent_m: f64) -> Vec<DVec2> {
        let (angle_rad, [first_m, second_m]) = (self.angle_rad(), self.legs_m());
        if !self.has_apex() {
            return self.cubic_m();
        }
        let tangent_m = tangent_m.min(first_m).min(second_m);
        let start_m = self.from.at_m + self.from.heading * (first_m - tangent_m);
        let spoke_m = -left_of(self.from.heading) * tangent_m / (angle_rad / 2.0).tan();
        let steps = (angle_rad.abs() / ARC_STEP_RAD).ceil().max(6.0);
        let mut points_m = vec![self.from.at_m];
        for step in 0..=steps as usize {
            let turned = DVec2::from_angle(-angle_rad * step as f64 / steps);
            let at_m = start_m - spoke_m + turned.rotate(spoke_m);
            let is_apart = |end: PlanRay| end.at_m.distance(at_m) > 0.02 * tangent_m;
            if is_apart(self.from) && is_apart(self.to) {
                points_m.push(at_m);
            }
        }
        points_m.push(self.to.at_m);
        points_m
    }

    fn cubic_m(&self) -> Vec<DVec2> {
        let (from, to) = (self.from, self.to);
        let cosine = (self.angle_rad() / 4.0).cos();
        let handle_m = from.at_m.distance(to.at_m) / (3.0 * cosine * cosine);
        let inner_m = [
            from.at_m + from.heading * handle_m,
            to.at_m - to.heading * handle_m,
        ];
        let points_m = (0..=CUBIC_STEPS).map(|step| {
            let share = step as f64 / CUBIC_STEPS as f64;
            let middle_m = inner_m[0].lerp(inner_m[1], share);
            let early_m = from.at_m.lerp(inner_m[0], share).lerp(middle_m, share);
            early_m.lerp(middle_m.lerp(inner_m[1].lerp(to.at_m, share), share), share)
        });
        points_m.collect()
    }
}

/// The same line with no step longer than `step_m`.
pub fn divided_m(points_m: &[DVec2], step_m: f64) -> Vec<DVec2> {
    let mut divided_m = vec![points_m[0]];
    for pair_m in points_m.windows(2) {
        let steps = (pair_m[0].distance(pair_m[1]) / step_m - 0.01)
            .ceil()
            .max(1.0);
        let shares = (1..=steps as usize).map(|step| step as f64 / steps);
        divided_m.extend(shares.map(|share| pair_m[0].lerp(pair_m[1], share)));
    }
    divided_m
}

/// How far along a segment its nearest point to `at_m` lies, from 0 to 1.
pub fn share_along(at_m: DVec2, from_m: DVec2, to_m: DVec2) -> f64 {
    let chord_m = to_m - from_m;
    let length_m2 = chord_m.length_squared().max(f64::MIN_POSITIVE);
    ((at_m - from_m).dot(chord_m) / length_m2).clamp(0.0, 1.0)
}

/// From `at_m` to the nearest point of a line.
pub fn distance_to_m(at_m: DVec2, line_m: &[DVec2]) -> f64 {
    let distances_m2 = line_m.windows(2).map(|pair_m| {
        let share = share_along(at_m, pair_m[0], pair_m[1]);
        at_m.distance_squared(pair_m[0].lerp(pair_m[1], share))
    });
    distances_m2.fold(f64::INFINITY, f64::min).sqrt()
}

/// From 0 at `from` to 1 at `to`, level at both.
pub fn eased(from: f64, to: f64, value: f64) -> f64 {
    let share = f64::inverse_lerp(from, to, value).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
