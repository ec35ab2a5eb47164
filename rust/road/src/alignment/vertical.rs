//! The road's heights along a fixed plan: the least earthwork with a smooth ride, within the
//! limits on grade, vertical radius, cut and fill.
//!
//! That is a quadratic programme with a banded matrix. A primal-dual interior-point method
//! (Nocedal and Wright, Numerical Optimization, 16.6) solves it in a few dozen linear passes.

use super::banded::Banded;
use super::cost_model::{CostModel, greater};
use super::horizontal::{HorizontalAlignment, limit_growth};
use super::progress::WorkBudget;

/// The shares of each limit that the stations use. The curves between them need the rest.
const GRADE_SHARE: f64 = 0.98;
const DEPTH_SHARE: f64 = 0.96;
const CURVATURE_SHARE: f64 = 0.75;
/// Ground shorter than about 2π times this is levelled, and longer ground is followed.
/// The first is for tight bends, which are driven slowly.
const SMOOTHING_M: [f64; 2] = [18.0, 42.0];
const MAX_ROUNDS: usize = 80;
/// Bounds to work through between two chances to end a slice.
const BATCH: usize = 2048;
/// How far a bound may be missed.
const TOLERANCE_M: f64 = 1e-6;

/// A bound on a weighted sum of three neighbours' heights.
struct HeightConstraint {
    first: usize,
    stencil: [f64; 3],
    range_m: [f64; 2],
    /// For the low side and the high: the room left, and the force that keeps it.
    slacks_m: [f64; 2],
    forces: [f64; 2],
}

impl HeightConstraint {
    fn new(first: usize, stencil: [f64; 3], range_m: [f64; 2]) -> Self {
        let slack_m = ((range_m[1] - range_m[0]) / 2.0).clamp(1.0, 20.0);
        Self {
            first,
            stencil,
            range_m,
            slacks_m: [slack_m; 2],
            forces: [30.0 / slack_m; 2],
        }
    }

    /// What each side's room exceeds its slack by.
    fn residuals_m(&self, heights_m: &[f64]) -> [f64; 2] {
        let value_m = apply(self.first, self.stencil, heights_m);
        [
            value_m - self.range_m[0] - self.slacks_m[0],
            self.range_m[1] - value_m - self.slacks_m[1],
        ]
    }

    /// The changes to each side's slack and force that go with `moves_m`.
    fn changes(&self, heights_m: &[f64], moves_m: &[f64], gap: f64) -> [(f64, f64); 2] {
        let (moved_m, residuals_m) = (
            apply(self.first, self.stencil, moves_m),
            self.residuals_m(heights_m),
        );
        [(0, moved_m), (1, -moved_m)].map(|(side, moved_m)| {
            let (slack_m, force) = (self.slacks_m[side], self.forces[side]);
            let change_m = moved_m + residuals_m[side];
            (change_m, (gap - force * change_m) / slack_m - force)
        })
    }
}

fn apply(first: usize, stencil: [f64; 3], values: &[f64]) -> f64 {
    stencil[0] * values[first] + stencil[1] * values[first + 1] + stencil[2] * values[first + 2]
}

/// The lowest and highest that the road may be at each station.
pub fn ranges_m(plan: &HorizontalAlignment, costs: &CostModel) -> Vec<[f64; 2]> {
    let range_m = |&ground_m: &f64| costs.heights_m(ground_m, DEPTH_SHARE);
    let mut ranges_m: Vec<_> = plan.ground_m.iter().map(range_m).collect();
    let last = ranges_m.len() - 1;
    for (end, [outer, inner]) in costs.ends.iter().zip([[0, 1], [last, last - 1]]) {
        ranges_m[outer] = [end.height_m; 2];
        if let Some(grade) = end.grade {
            let run_m = plan.distances_m[inner] - plan.distances_m[outer];
            ranges_m[inner] = [end.height_m + grade * run_m; 2];
        }
    }
    ranges_m
}

/// Gives a height for each station, or else the stations at which the limits clash.
pub async fn solve(
    plan: &HorizontalAlignment,
    ranges_m: &[[f64; 2]],
    costs: &CostModel,
    budget: &mut WorkBudget<'_>,
) -> Result<Vec<f64>, Vec<usize>> {
    let count = ranges_m.len();
    let rests_m: Vec<_> = (plan.ground_m.iter().map(|&at_m| costs.rest_height_m(at_m))).collect();
    let (mut bounds, bends) = bounds(plan, ranges_m, costs);
    let stiffnesses = stiffnesses(plan, costs);
    let mut heights_m = rests_m.clone();
    let (mut error_m, mut centring) = (f64::INFINITY, 0.3);
    for _ in 0..MAX_ROUNDS {
        let products = bounds
            .iter()
            .map(|bound| bound.slacks_m[0] * bound.forces[0] + bound.slacks_m[1] * bound.forces[1]);
        let mean_gap = products.sum::<f64>() / (2 * bounds.len()) as f64;
        if error_m < TOLERANCE_M && mean_gap < 1e-3 {
            let held = heights_m.iter().zip(ranges_m);
            return Ok(held
                .map(|(at_m, range_m)| at_m.max(range_m[0]).min(range_m[1]))
                .collect());
        }
        let gap = (centring * mean_gap).max(2e-4);

        let mut matrix = Banded::diagonal(std::iter::repeat_n(1.0, count));
        let mut moves_m: Vec<_> =
            (rests_m.iter().zip(&heights_m).map(|(to, at)| to - at)).collect();
        let mut add = |first: usize, stencil: [f64; 3], weight: f64, push: f64| {
            matrix.add(first, &stencil, weight);
            for (move_m, factor) in moves_m[first..first + 3].iter_mut().zip(stencil) {
                *move_m += push * factor;
            }
        };
        for (first, &stencil) in bends.iter().enumerate() {
            let stiffness = stiffnesses[first + 1];
            let push = -stiffness * apply(first, stencil, &heights_m);
            add(first, stencil, stiffness, push);
        }
        error_m = 0.0;
        for batch in bounds.chunks(BATCH) {
            for bound in batch {
                let residuals_m = bound.residuals_m(&heights_m);
                error_m = error_m.max(residuals_m[0].abs() + residuals_m[1].abs());
                let [low, high] = [0, 1].map(|side| {
                    let (force, inverse) = (bound.forces[side], 1.0 / bound.slacks_m[side]);
                    (force * inverse, (gap - force * residuals_m[side]) * inverse)
                });
                add(bound.first, bound.stencil, low.0 + high.0, low.1 - high.1);
            }
            budget.spend(BATCH / 8).await;
        }
        matrix.solve(&mut moves_m);

        // As far as keeps every slack and force above zero.
        let mut fall = 0.99;
        let mut changes = Vec::with_capacity(bounds.len());
        for batch in bounds.chunks(BATCH) {
            for bound in batch {
                let sides = bound.changes(&heights_m, &moves_m, gap);
                for (side, (slack_m, force)) in sides.into_iter().enumerate() {
                    fall = greater(fall, -slack_m / bound.slacks_m[side]);
                    fall = greater(fall, -force / bound.forces[side]);
                }
                changes.push(sides);
            }
            budget.spend(BATCH / 8).await;
        }
        let step = 0.99 / fall;
        if step < 1e-4 || !moves_m.iter().sum::<f64>().is_finite() {
            break;
        }
        for (bound, sides) in bounds.iter_mut().zip(changes) {
            for (side, (slack_m, force)) in sides.into_iter().enumerate() {
                bound.slacks_m[side] += step * slack_m;
                bound.forces[side] += step * force;
            }
        }
        for (height_m, move_m) in heights_m.iter_mut().zip(moves_m) {
            *height_m += step * move_m;
        }
        centring = (1.0 - step).clamp(0.1, 0.5);
    }
    // Where bounds cannot all hold, their forces grow without limit.
    let force = |bound: &HeightConstraint| (bound.forces[0] - bound.forces[1]).abs();
    let strongest = bounds.iter().map(force).fold(0.0, f64::max);
    let clashing = bounds
        .iter()
        .filter(|bound| force(bound) >= 0.05 * strongest);
    Err(clashing.map(|bound| bound.first + 1).collect())
}

/// The weight of a smooth ride against earthwork, at each station.
fn stiffnesses(plan: &HorizontalAlignment, costs: &CostModel) -> Vec<f64> {
    let lengths = plan.curvatures_per_m.iter().map(|curvature_per_m| {
        (0.2 / curvature_per_m.abs()).clamp(SMOOTHING_M[0], SMOOTHING_M[1]) / costs.station_m
    });
    let mut lengths: Vec<_> = lengths.collect();
    limit_growth(&mut lengths, 0.15);
    lengths
        .into_iter()
        .map(|length| (length * length) * (length * length))
        .collect()
}

/// Every bound, and each inner station's stencil for the second difference.
fn bounds(
    plan: &HorizontalAlignment,
    ranges_m: &[[f64; 2]],
    costs: &CostModel,
) -> (Vec<HeightConstraint>, Vec<[f64; 3]>) {
    let (count, limits) = (ranges_m.len(), &costs.limits);
    let run_m = |index: usize| plan.distances_m[index + 1] - plan.distances_m[index];
    let bend_m = costs.station_m * costs.station_m * CURVATURE_SHARE / limits.min_vertical_radius_m;
    let (mut bounds, mut bends) = (Vec::with_capacity(3 * count), Vec::with_capacity(count));
    for (index, &[low_m, high_m]) in ranges_m.iter().enumerate() {
        let first = index.min(count - 3);
        let shifted = |mut stencil: [f64; 3]| {
            stencil.rotate_right(index - first);
            stencil
        };
        // The method needs an inside, even where the height is fixed.
        let range_m = [low_m - 1e-5, high_m + 1e-5];
        bounds.push(HeightConstraint::new(
            first,
            shifted([1.0, 0.0, 0.0]),
            range_m,
        ));
        if index + 1 < count {
            let curvatures = [index, index + 1].map(|end| plan.curvatures_per_m[end].abs());
            let share = GRADE_SHARE * costs.grade_share(curvatures[0].max(curvatures[1]));
            let rise_m = run_m(index) * limits.max_grade * share;
            bounds.push(HeightConstraint::new(
                first,
                shifted([-1.0, 1.0, 0.0]),
                [-rise_m, rise_m],
            ));
        }
        if index + 2 < count {
            let (before_m, after_m) = (run_m(index), run_m(index + 1));
            let scale_m = 2.0 * costs.station_m * costs.station_m / (before_m + after_m);
            let (before, after) = (scale_m / before_m, scale_m / after_m);
            bends.push([before, -before - after, after]);
            bounds.push(HeightConstraint::new(
                index,
                bends[index],
                [-bend_m, bend_m],
            ));
        }
    }
    (bounds, bends)
}
