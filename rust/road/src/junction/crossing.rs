//! Ways across a junction.

use glam::{DVec2, DVec3, FloatExt};

use super::planar::{self, Fillet, PlanRay};
use super::{Junction, JunctionLayout};

/// A turn may come this share of its lanes' distance from the edge, and no nearer.
const CLEARANCE: f64 = 0.85;
const TRIES: usize = 12;
const SMOOTHING_ROUNDS: usize = 30;

impl JunctionLayout {
    /// From one mouth of a road that runs through to the other, seen from above. `lefts` are
    /// shares of the width toward the traveller's left, at each end.
    pub(super) fn along_road_m(&self, arms: [usize; 2], lefts: [f64; 2]) -> Vec<DVec2> {
        let [from, to] = arms.map(|index| &self.arms[index]);
        let steps = ((from.setback_m + to.setback_m) / self.step_m()).ceil();
        let points_m = (0..=steps as usize).map(|step| {
            let share = step as f64 / steps;
            let station_m = (-from.setback_m).lerp(to.setback_m, share);
            let left = lefts[0].lerp(lefts[1], planar::eased(0.0, 1.0, share));
            to.ray_at(station_m, left).at_m
        });
        points_m.collect()
    }
}

impl Junction {
    /// Points on the surface, about an eighth of a road's width apart, that
    /// lead in by the first of `arms` and out by the second. `lefts_m` are the traveller's
    /// distances to the left of each road's middle. In and out by one arm is a U-turn.
    pub fn crossing_m(&self, arms: [usize; 2], lefts_m: [f64; 2]) -> Vec<DVec3> {
        let [from, to] = arms.map(|index| &self.layout.arms[index]);
        let lefts = [lefts_m[0] / from.mouth.scale, lefts_m[1] / to.mouth.scale];
        let line_m = self
            .kept_clear_m(self.line_across_m(arms, lefts))
            .into_iter();
        let mut points_m: Vec<_> = line_m.map(|at_m| self.lifted_m(at_m)).collect();
        let last = points_m.len() - 1;
        points_m[0] = from.top_at_m(&from.mouth, -lefts[0]);
        points_m[last] = to.top_at_m(&to.mouth, lefts[1]);
        points_m
    }

    /// The same from above, for shares of the roads' widths.
    pub(super) fn line_across_m(&self, arms: [usize; 2], lefts: [f64; 2]) -> Vec<DVec2> {
        let layout = &self.layout;
        if layout.opposite(arms[0]) == Some(arms[1]) {
            return layout.along_road_m(arms, lefts);
        }
        let [from, to] = arms.map(|index| &layout.arms[index]);
        let leaving = from.ray_at(from.setback_m, -lefts[0]);
        let turn = Fillet {
            from: PlanRay {
                heading: -leaving.heading,
                ..leaving
            },
            to: to.ray_at(to.setback_m, lefts[1]),
        };
        let line_m = match arms[0] == arms[1] {
            true => self.round_the_middle_m(turn, from.mouth.scale),
            false => self.widest_arc_m(turn),
        };
        planar::divided_m(&line_m, layout.step_m())
    }

    /// How far inside the lanes' edge a point lies, and the way inward from that edge.
    fn clearance_m(&self, at_m: DVec2) -> (f64, DVec2) {
        let sides_m = (self.corners.iter()).flat_map(|corner| corner.line_m.array_windows());
        let offsets_m = sides_m.map(|&[from_m, to_m]| {
            let nearest_m = from_m.lerp(to_m, planar::share_along(at_m, from_m, to_m));
            (at_m - nearest_m, (to_m - from_m).perp())
        });
        let nearest = offsets_m
            .min_by(|one, other| one.0.length_squared().total_cmp(&other.0.length_squared()));
        let (offset_m, inward) = nearest.unwrap_or_default();
        (
            offset_m.length().copysign(offset_m.dot(inward)),
            inward.normalize_or_zero(),
        )
    }

    fn least_clearance_m(&self, ends_m: [DVec2; 2]) -> f64 {
        CLEARANCE
            * self
                .clearance_m(ends_m[0])
                .0
                .min(self.clearance_m(ends_m[1]).0)
    }

    /// Pushes a way off the edges where it comes too near, and smooths out the dent.
    fn kept_clear_m(&self, mut way_m: Vec<DVec2>) -> Vec<DVec2> {
        let last = way_m.len() - 1;
        let least_m = self.least_clearance_m([way_m[0], way_m[last]]);
        let mut pushes_m = vec![DVec2::ZERO; way_m.len()];
        for _ in 0..SMOOTHING_ROUNDS {
            for index in 1..last {
                let push_m = pushes_m[index - 1].midpoint(pushes_m[index + 1]);
                let (clearance_m, inward) = self.clearance_m(way_m[index] + push_m);
                pushes_m[index] = push_m + inward * (least_m - clearance_m).max(0.0);
            }
            if pushes_m.iter().all(|push_m| *push_m == DVec2::ZERO) {
                break;
            }
        }
        (way_m.iter_mut().zip(pushes_m)).for_each(|(at_m, push_m)| *at_m += push_m);
        way_m
    }

    /// The gentlest way that does not cut a corner.
    fn widest_arc_m(&self, turn: Fillet) -> Vec<DVec2> {
        let least_m = self.least_clearance_m([turn.from.at_m, turn.to.at_m]);
        let [first_m, second_m] = turn.legs_m();
        let ways_m = (0..TRIES).map(|tries| {
            let tangent_m = first_m.min(second_m) * 0.85_f64.powi(tries as i32);
            turn.points_m(tangent_m)
        });
        let mut ways_m = ways_m.peekable();
        let widest_m = ways_m.peek().cloned().unwrap_or_default();
        let is_clear = |way_m: &Vec<DVec2>| {
            way_m
                .iter()
                .all(|&at_m| self.clearance_m(at_m).0 >= least_m)
        };
        ways_m.find(is_clear).unwrap_or(widest_m)
    }

    /// A loop about the junction's centre, where there is the most room.
    fn round_the_middle_m(&self, turn: Fillet, width_m: f64) -> Vec<DVec2> {
        let centre_m = DVec2::new(self.layout.centre_m.x, self.layout.centre_m.z);
        let left = planar::left_of(turn.from.heading);
        let side = left * left.dot(turn.to.at_m - turn.from.at_m).signum();
        let apex = PlanRay {
            at_m: centre_m + turn.from.heading * 0.2 * width_m,
            heading: side,
        };
        let reach_m = (0.3 * width_m).max(turn.from.at_m.distance(turn.to.at_m) / 2.0);
        let beside = |way: f64| PlanRay {
            at_m: apex.at_m - turn.from.heading * reach_m + side * way * reach_m,
            heading: -turn.from.heading * way,
        };
        let rays = [turn.from, beside(-1.0), apex, beside(1.0), turn.to];
        let mut points_m = vec![turn.from.at_m];
        for pair in rays.windows(2) {
            let (from, to) = (pair[0], pair[1]);
            points_m.extend(&Fillet { from, to }.points_m(f64::INFINITY)[1..]);
        }
        points_m
    }
}
