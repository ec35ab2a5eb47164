//! Turns a line of corners into one that a car can follow.
//!
//! It is Whittaker's smoother: the least sum of squared distances from the rough line and of
//! squared second and third differences. The third make curvature change gradually, as it does on
//! a surveyed road.

use glam::DVec2;

use super::SPAN_M;
use super::gates::Gate;
use super::local_land::direction;
use crate::SPANS_PER_STRETCH;
use crate::alignment::banded::Banded;
use crate::path::ring::{locate, running_totals};

/// How far the fair line may stray before it is pulled back.
const TOLERANCE_M: f64 = 4.0;
/// The points at each end that lie straight along the gate's heading, and their weight.
const HELD_POINTS: usize = 3;
const HELD_WEIGHT: f64 = 1e12;
/// Against a weight of 1, these iron out wiggles of under about 300 m.
const BEND_STIFFNESS: f64 = 150.0;
const EASE_STIFFNESS: f64 = 1500.0;
const PULL_ROUNDS: usize = 8;
const EASE_ROUNDS: usize = 60;

/// A smooth line near `rough_m` that meets both gates, at even steps. `None` if none was found
/// whose bends are all wider than `min_radius_m`.
pub fn fair_line_m(rough_m: &[DVec2], gates: [Gate; 2], min_radius_m: f64) -> Option<Vec<DVec2>> {
    let home_m = gates[0].point_m;
    let mut wishes_m: Vec<_> = evenly(rough_m).iter().map(|at_m| at_m - home_m).collect();
    let last = wishes_m.len() - 1;
    let mut weights = vec![1.0; last + 1];
    for held in 0..HELD_POINTS {
        let [leaving_m, arriving_m] =
            gates.map(|gate| direction(gate.heading_rad) * held as f64 * SPAN_M);
        wishes_m[held] = leaving_m;
        wishes_m[last - held] = gates[1].point_m - home_m - arriving_m;
        (weights[held], weights[last - held]) = (HELD_WEIGHT, HELD_WEIGHT);
    }
    let mut stiffnesses = vec![BEND_STIFFNESS; last - 1];
    for _ in 0..PULL_ROUNDS {
        let line_m = smooth(&wishes_m, &weights, &stiffnesses);
        for at in HELD_POINTS..=last - HELD_POINTS {
            weights[at] *= (line_m[at].distance(wishes_m[at]) / TOLERANCE_M).clamp(1.0, 2.5);
        }
    }
    let mut limit_per_m = 1.0 / min_radius_m;
    for _ in 0..EASE_ROUNDS {
        let line_m = smooth(&wishes_m, &weights, &stiffnesses);
        let corners = too_tight(&line_m, limit_per_m);
        if corners.is_empty() {
            let line_m = evenly(&line_m);
            if too_tight(&line_m, 1.0 / min_radius_m).is_empty() {
                return Some(line_m.iter().map(|at_m| at_m + home_m).collect());
            }
            limit_per_m *= 0.97;
        }
        for at in corners {
            stiffnesses[at - 1] *= 1.2;
            // A line that is only stiffened cuts the corner, and turns as sharply as before.
            let near = at.saturating_sub(7).max(HELD_POINTS)..(at + 8).min(last + 1 - HELD_POINTS);
            weights[near].iter_mut().for_each(|weight| *weight *= 0.9);
        }
    }
    None
}

/// The points where the cubics that join them would turn more sharply than the limit.
fn too_tight(line_m: &[DVec2], limit_per_m: f64) -> Vec<usize> {
    let turns_per_m: Vec<_> = [0.0]
        .into_iter()
        .chain(curvatures_per_m(line_m))
        .chain([0.0])
        .collect();
    let is_too_tight = |&at: &usize| {
        let peak_per_m = |next: usize| (2.0 * turns_per_m[at] - turns_per_m[next]).abs();
        peak_per_m(at - 1)
            .max(peak_per_m(at + 1))
            .max(turns_per_m[at].abs())
            > limit_per_m
    };
    (1..line_m.len() - 1).filter(is_too_tight).collect()
}

/// One over the radius at each point but the two ends. It is positive toward +X.
pub fn curvatures_per_m(line_m: &[DVec2]) -> impl Iterator<Item = f64> {
    line_m.array_windows().map(|[before_m, at_m, after_m]| {
        let (arriving_m, leaving_m) = (at_m - before_m, after_m - at_m);
        leaving_m.angle_to(arriving_m) / arriving_m.length().midpoint(leaving_m.length())
    })
}

/// Points at even steps of about a span on a Catmull-Rom curve through `line_m`. They make a
/// whole number of stretches.
pub fn evenly(line_m: &[DVec2]) -> Vec<DVec2> {
    let distances_m = running_totals(line_m.array_windows().map(|[from, to]| from.distance(*to)));
    let last = line_m.len() - 1;
    let stretches = (distances_m[last] / (SPAN_M * SPANS_PER_STRETCH as f64)).round();
    let spans = stretches as usize * SPANS_PER_STRETCH;
    let tangent = |at: usize| {
        let [before, after] = [at.saturating_sub(1), (at + 1).min(last)];
        (line_m[after] - line_m[before]).normalize_or_zero()
    };
    let points_m = (0..=spans).map(|span| {
        let (at, t) = locate(&distances_m, distances_m[last] * span as f64 / spans as f64);
        let chord_m = line_m[at + 1] - line_m[at];
        let [leaving_m, arriving_m] = [at, at + 1].map(|at| tangent(at) * chord_m.length());
        let bow_m = (leaving_m - chord_m) * (1.0 - t) - (arriving_m - chord_m) * t;
        line_m[at] + chord_m * t + bow_m * t * (1.0 - t)
    });
    points_m.collect()
}

/// The line with the least sum of squares.
fn smooth(wishes_m: &[DVec2], weights: &[f64], stiffnesses: &[f64]) -> Vec<DVec2> {
    let mut matrix = Banded::diagonal(weights.iter().copied());
    for (first, &stiffness) in stiffnesses.iter().enumerate() {
        matrix.add(first, &[1.0, -2.0, 1.0], stiffness);
    }
    for first in 0..wishes_m.len() - 3 {
        matrix.add(first, &[1.0, -3.0, 3.0, -1.0], EASE_STIFFNESS);
    }
    let pulls = wishes_m.iter().zip(weights);
    let mut line_m: Vec<_> = pulls.map(|(wish_m, weight)| wish_m * weight).collect();
    matrix.solve(&mut line_m);
    line_m
}
