//! The road seen from above: the search's arcs, eased into one flowing line.
//!
//! A smoothing spline on the change of curvature leaves straights and circles as they are, and
//! joins them by something close to a clothoid. Its reach varies along the road: long on open
//! ground, and short in hairpins and on steep hillsides, where a metre sideways is costly.

use glam::DVec2;

use super::arc::{self, ArcChain};
use super::banded::Banded;
use super::cost_model::CostModel;
use super::height_cache::HeightCache;
use super::progress::WorkBudget;

/// The stations at each end that stay where they are.
const PINNED: usize = 3;
/// How far easing may move the line: sideways, and up or down the ground.
const MAX_SHIFT_M: f64 = 8.0;
const MAX_LIFT_M: f64 = 1.0;
/// In stations. Any sharper a change of curvature makes the curve through them overshoot it.
const LEAST_REACH: f64 = 1.15;

/// The search's line at even stations, and how far to smooth it at each.
pub struct RawAlignment {
    pub points_m: Vec<DVec2>,
    ground_m: Vec<f64>,
    reaches_m: Vec<f64>,
    station_m: f64,
}

/// An eased line, station by station.
pub struct HorizontalAlignment {
    pub points_m: Vec<DVec2>,
    pub distances_m: Vec<f64>,
    /// Positive to the right.
    pub curvatures_per_m: Vec<f64>,
    pub ground_m: Vec<f64>,
}

impl RawAlignment {
    pub async fn new(
        line: &ArcChain,
        ground: &HeightCache<'_>,
        costs: &CostModel,
        budget: &mut WorkBudget<'_>,
    ) -> Self {
        let length_m = arc::length_m(&line.bends);
        let spans = (length_m / costs.station_m) as usize + 1;
        let station_m = length_m / spans as f64;
        let longest_m = (1.6 * costs.step_m).min(20.0 * station_m);
        let (mut points_m, mut reaches_m) = (Vec::new(), Vec::new());
        let (mut pose, mut passed_m) = (line.start, 0.0);
        for bend in &line.bends {
            let reach_m = (0.4 / bend.curvature_per_m.abs()).min(longest_m);
            while points_m.len() < spans {
                let along_m = points_m.len() as f64 * station_m - passed_m;
                if along_m > bend.length_m {
                    break;
                }
                points_m.push(pose.then(&bend.step(along_m)).position_m);
                reaches_m.push(reach_m);
            }
            pose = pose.then(&bend.step(bend.length_m));
            passed_m += bend.length_m;
            budget.spend(2).await;
        }
        points_m.push(costs.ends[1].position_m);
        reaches_m.push(longest_m);
        let mut draft = Self {
            ground_m: ground
                .survey_m(points_m.len(), |at| points_m[at], 0.0, budget)
                .await,
            points_m,
            reaches_m,
            station_m,
        };
        for _ in 0..3 {
            let plan = draft.ease(ground, budget).await;
            for (index, reach_m) in draft.reaches_m.iter_mut().enumerate() {
                let shift_m = plan.points_m[index].distance(draft.points_m[index]);
                let lift_m = (plan.ground_m[index] - draft.ground_m[index]).abs();
                let excess = (shift_m / MAX_SHIFT_M).max(lift_m / MAX_LIFT_M);
                *reach_m /= excess.sqrt().clamp(1.0, 2.0);
            }
        }
        draft
    }

    /// Keeps closer to the search's line round these stations, which are in order.
    pub fn tighten(&mut self, stations: &[usize]) {
        let (spread, mut next) = ((40.0 / self.station_m) as usize, 0);
        for &station in stations {
            let end = (station + spread + 1).min(self.reaches_m.len());
            for reach_m in &mut self.reaches_m[next.max(station.saturating_sub(spread))..end] {
                *reach_m /= 2.0;
            }
            next = end;
        }
    }

    pub async fn ease(
        &mut self,
        ground: &HeightCache<'_>,
        budget: &mut WorkBudget<'_>,
    ) -> HorizontalAlignment {
        const THIRD_DIFFERENCE: [f64; 4] = [-1.0, 3.0, -3.0, 1.0];
        let count = self.points_m.len();
        limit_growth(&mut self.reaches_m, 0.4 * self.station_m);
        let is_pinned = |index: usize| index.min(count - 1 - index) < PINNED;
        let mut matrix = Banded::diagonal((0..count).map(|index| {
            let ratio = (self.station_m / self.reaches_m[index]).min(1.0 / LEAST_REACH);
            let cube = ratio * ratio * ratio;
            if is_pinned(index) { 1e20 } else { cube * cube }
        }));
        // Solving for the shifts, and not the places, keeps the rounding small.
        let mut shifts_m = vec![DVec2::ZERO; count];
        for (first, points_m) in self.points_m.windows(4).enumerate() {
            matrix.add(first, &THIRD_DIFFERENCE, 1.0);
            let change_m = points_m[3] - points_m[0] - 3.0 * (points_m[2] - points_m[1]);
            for (shift_m, factor) in shifts_m[first..].iter_mut().zip(THIRD_DIFFERENCE) {
                *shift_m -= change_m * factor;
            }
        }
        matrix.solve(&mut shifts_m);
        budget.spend(count / 4).await;
        let moved = self.points_m.iter().zip(shifts_m).enumerate();
        let points_m: Vec<_> = moved
            .map(|(index, (&at_m, shift_m))| {
                if is_pinned(index) {
                    at_m
                } else {
                    at_m + shift_m
                }
            })
            .collect();
        let inner = (points_m.windows(3)).map(|at_m| curvature_per_m([at_m[0], at_m[1], at_m[2]]));
        let steps_m = points_m.windows(2).map(|pair| pair[0].distance(pair[1]));
        HorizontalAlignment {
            curvatures_per_m: [0.0].into_iter().chain(inner).chain([0.0]).collect(),
            distances_m: crate::path::ring::running_totals(steps_m),
            ground_m: ground
                .survey_m(points_m.len(), |at| points_m[at], 0.0, budget)
                .await,
            points_m,
        }
    }
}

/// Of the circle through three points.
pub fn curvature_per_m([before_m, here_m, after_m]: [DVec2; 3]) -> f64 {
    let (first_m, second_m) = (here_m - before_m, after_m - here_m);
    let sides_m6 = [first_m, second_m, first_m + second_m].map(DVec2::length_squared);
    2.0 * first_m.perp_dot(second_m) / sides_m6.iter().product::<f64>().sqrt()
}

/// Lowers values until none is more than `step` above a neighbour.
pub fn limit_growth(values: &mut [f64], step: f64) {
    for index in 1..values.len() {
        values[index] = values[index].min(values[index - 1] + step);
    }
    for index in (1..values.len()).rev() {
        values[index - 1] = values[index - 1].min(values[index] + step);
    }
}
