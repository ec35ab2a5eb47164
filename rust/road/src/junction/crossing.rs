//! Ways across a junction.

use glam::{DVec2, DVec3, FloatExt};

use super::plan::{self, Ray, Turn};
use super::{Junction, Layout};

/// A turn may come this share of its lanes' distance from the edge, and no nearer.
const CLEARANCE: f64 = 0.85;
const TRIES: usize = 12;

impl Layout {
    /// From one mouth of a road that runs through to the other, seen from above. `lefts` are
    /// shares of the width toward the traveller's left, at each end.
    pub(super) fn along_road_m(&self, arms: [usize; 2], lefts: [f64; 2]) -> Vec<DVec2> {
        let [from, to] = arms.map(|index| &self.arms[index]);
        let steps = ((from.setback_m + to.setback_m) / self.step_m()).ceil();
        let points_m = (0..=steps as usize).map(|step| {
            let share = step as f64 / steps;
            let station_m = (-from.setback_m).lerp(to.setback_m, share);
            let left = lefts[0].lerp(lefts[1], plan::eased(0.0, 1.0, share));
            to.ray_at(station_m, left).at_m
        });
        points_m.collect()
    }
}

impl Junction {
    /// Points on the surface, at most an eighth of a road's width apart on most junctions, that
    /// lead in by the first of `arms` and out by the second. `lefts_m` are the traveller's
    /// distances to the left of each road's middle. In and out by one arm is a U-turn.
    pub fn crossing_m(&self, arms: [usize; 2], lefts_m: [f64; 2]) -> Vec<DVec3> {
        let [from, to] = arms.map(|index| &self.layout.arms[index]);
        let lefts = [lefts_m[0] / from.mouth.scale, lefts_m[1] / to.mouth.scale];
        let line_m = self.line_across_m(arms, lefts).into_iter();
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
        let turn = Turn {
            from: Ray {
                heading: -leaving.heading,
                ..leaving
            },
            to: to.ray_at(to.setback_m, lefts[1]),
        };
        let line_m = match arms[0] == arms[1] {
            true => self.round_the_middle_m(turn, from.mouth.scale),
            false => self.widest_arc_m(turn),
        };
        plan::divided_m(&line_m, layout.step_m())
    }

    /// The gentlest way that does not cut a corner.
    fn widest_arc_m(&self, turn: Turn) -> Vec<DVec2> {
        let clearance_m = |at_m: DVec2| {
            let edges_m = self.corners.iter();
            let distances_m = edges_m.map(|corner| plan::distance_to_m(at_m, &corner.line_m));
            distances_m.fold(f64::MAX, f64::min)
        };
        let least_m = CLEARANCE * clearance_m(turn.from.at_m).min(clearance_m(turn.to.at_m));
        let [first_m, second_m] = turn.legs_m();
        let ways_m = (0..TRIES).map(|tries| {
            let tangent_m = first_m.min(second_m) * 0.85_f64.powi(tries as i32);
            turn.points_m(tangent_m)
        });
        let mut ways_m = ways_m.peekable();
        let widest_m = ways_m.peek().cloned().unwrap_or_default();
        let is_clear = |way_m: &Vec<DVec2>| {
            let between_m = &way_m[1..way_m.len() - 1];
            between_m
                .iter()
                .all(|&at_m| self.deck.height_m(at_m).is_some() && clearance_m(at_m) >= least_m)
        };
        ways_m.find(is_clear).unwrap_or(widest_m)
    }

    /// A loop about the junction's centre, where there is the most room.
    fn round_the_middle_m(&self, turn: Turn, width_m: f64) -> Vec<DVec2> {
        let centre_m = DVec2::new(self.layout.centre_m.x, self.layout.centre_m.z);
        let left = plan::left_of(turn.from.heading);
        let side = left * left.dot(turn.to.at_m - turn.from.at_m).signum();
        let apex = Ray {
            at_m: centre_m + turn.from.heading * 0.2 * width_m,
            heading: side,
        };
        let reach_m = (0.3 * width_m).max(turn.from.at_m.distance(turn.to.at_m) / 2.0);
        let beside = |way: f64| Ray {
            at_m: apex.at_m - turn.from.heading * reach_m + side * way * reach_m,
            heading: -turn.from.heading * way,
        };
        let rays = [turn.from, beside(-1.0), apex, beside(1.0), turn.to];
        let mut points_m = vec![turn.from.at_m];
        for pair in rays.windows(2) {
            let (from, to) = (pair[0], pair[1]);
            points_m.extend(&Turn { from, to }.points_m(f64::INFINITY)[1..]);
        }
        points_m
    }
}
