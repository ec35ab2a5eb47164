//! The road's heights along a leg, and where it is a bridge.

use glam::FloatExt;

use super::SPAN_M;
use super::gates::Gate;

/// Each of two running means takes this many points on each side, which rounds crests and dips.
const ROUNDING_POINTS: usize = 3;
/// The points by a gate that keep its grade, so that rounding leaves the gate where it is.
const HELD_POINTS: usize = 2 * ROUNDING_POINTS;
/// The most road that those points take.
pub const LEVEL_RUN_M: f64 = 1.05 * HELD_POINTS as f64 * SPAN_M;
/// Where the ground is too steep, this share of the difference is filled and the rest is cut.
const FILL_SHARE: f64 = 0.55;
/// A bridge runs on until the road is this share of the bridge height above the ground.
const ABUTMENT_SHARE: f64 = 0.4;
/// Less embankment than this between two bridges joins them, and a shorter dry bridge is filled.
const FEWEST_SPANS: usize = 3;

/// Heights near `wishes_m` that keep the first and the last, and differ from each to the next by
/// `rises_m` at most. The rises must add up to the difference between the ends.
pub fn within_rises(wishes_m: &[f64], rises_m: &[f64]) -> Vec<f64> {
    // The lowest such heights that are never under the wishes, or with -1, the highest never over.
    let envelope_m = |side: f64| {
        let mut heights_m: Vec<_> = wishes_m.iter().map(|wish_m| side * wish_m).collect();
        for (at, rise_m) in rises_m.iter().enumerate() {
            heights_m[at + 1] = heights_m[at + 1].max(heights_m[at] - rise_m);
        }
        for (at, rise_m) in rises_m.iter().enumerate().rev() {
            heights_m[at] = heights_m[at].max(heights_m[at + 1] - rise_m);
        }
        heights_m.into_iter().map(move |height_m| side * height_m)
    };
    let (first_m, last_m) = (wishes_m[0], wishes_m[rises_m.len()]);
    let (mut behind_m, total_m) = (0.0, rises_m.iter().sum::<f64>());
    let envelopes_m = envelope_m(-1.0).zip(envelope_m(1.0));
    let heights_m = envelopes_m.enumerate().map(|(at, (under_m, over_m))| {
        let ahead_m = total_m - behind_m;
        let low_m = (first_m - behind_m).max(last_m - ahead_m);
        let high_m = (first_m + behind_m).min(last_m + ahead_m);
        behind_m += rises_m.get(at).unwrap_or(&0.0);
        under_m.lerp(over_m, FILL_SHARE).max(low_m).min(high_m)
    });
    heights_m.collect()
}

/// A height for each of `wishes_m`, which are `step_m` apart from one gate to the other.
pub fn heights_m(wishes_m: &[f64], step_m: f64, grade: f64, [from, to]: [Gate; 2]) -> Vec<f64> {
    let held = HELD_POINTS as isize;
    let run_m = |gate: Gate| {
        (-held..=held).map(move |point| gate.height_m + gate.grade * step_m * point as f64)
    };
    let mut heights_m: Vec<_> = run_m(from).collect();
    heights_m.extend(&wishes_m[HELD_POINTS + 1..wishes_m.len() - HELD_POINTS - 1]);
    heights_m.extend(run_m(to));
    let free = 2 * HELD_POINTS..heights_m.len() - 2 * HELD_POINTS;
    let rises_m = vec![grade * step_m; free.len() - 1];
    let limited_m = within_rises(&heights_m[free.clone()], &rises_m);
    heights_m[free].copy_from_slice(&limited_m);
    // A mean is never steeper than what it is taken of.
    running_mean(&running_mean(&heights_m, ROUNDING_POINTS), ROUNDING_POINTS)
}

/// The mean of each value and `side` more on each side. Those at the ends are left out.
pub fn running_mean(values: &[f64], side: usize) -> Vec<f64> {
    let mean = |window: &[f64]| window.iter().sum::<f64>() / window.len() as f64;
    values.windows(2 * side + 1).map(mean).collect()
}

/// Whether each span is a bridge, given each point's height over the ground and if that is wet.
pub fn bridges(fills_m: &[f64], is_wet: &[bool], bridge_height_m: f64) -> Vec<bool> {
    let spans: Vec<_> = (0..fills_m.len() - 1).collect();
    let is_over_water = |&span: &usize| is_wet[span] || is_wet[span + 1];
    let fill_m = |span: usize| fills_m[span].max(fills_m[span + 1]);
    let is_raised =
        |span: &usize| is_over_water(span) || fill_m(*span) > ABUTMENT_SHARE * bridge_height_m;
    let mut is_bridge = Vec::new();
    for run in spans.chunk_by(|span, next| is_raised(span) == is_raised(next)) {
        let is_high = run.iter().any(|&span| fill_m(span) > bridge_height_m);
        let is_needed = run.iter().any(is_over_water) || (is_high && run.len() >= FEWEST_SPANS);
        is_bridge.extend(run.iter().map(|_| is_needed));
    }
    let runs = spans.chunk_by(|&span, &next| is_bridge[span] == is_bridge[next]);
    let joined = runs.flat_map(|run| {
        let is_inner = run[0] > 0 && run[run.len() - 1] + 1 < spans.len();
        let is_clear = run
            .iter()
            .all(|&span| fills_m[span].min(fills_m[span + 1]) > 1.0);
        let is_joined = is_inner && is_clear && run.len() < FEWEST_SPANS;
        std::iter::repeat_n(is_bridge[run[0]] || is_joined, run.len())
    });
    joined.collect()
}
