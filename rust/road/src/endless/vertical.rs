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

/// What lies under a span.
pub struct SpanGround {
    /// The most that the road is above the ground.
    pub fill_m: f64,
    pub is_wet: bool,
    /// Whether all of the ground is below it, so that it needs no cutting.
    pub has_room: bool,
}

/// Whether each span is a bridge.
pub fn bridges(spans: &[SpanGround], bridge_height_m: f64) -> Vec<bool> {
    let is_raised = |span: &SpanGround| {
        span.has_room && (span.is_wet || span.fill_m > ABUTMENT_SHARE * bridge_height_m)
    };
    let mut marked = Vec::new();
    for run in spans.chunk_by(|span, next| is_raised(span) == is_raised(next)) {
        let is_high = run.iter().any(|span| span.fill_m > bridge_height_m);
        let is_needed =
            run.iter().any(|span| span.is_wet) || (is_high && run.len() >= FEWEST_SPANS);
        marked.extend(run.iter().map(|span| (span, is_needed && is_raised(span))));
    }
    let runs: Vec<_> = marked.chunk_by(|one, next| one.1 == next.1).collect();
    let joined = runs.iter().enumerate().flat_map(|(at, run)| {
        let is_gap = at > 0 && at + 1 < runs.len() && run.len() < FEWEST_SPANS;
        let is_joined = is_gap && run.iter().all(|(span, _)| span.has_room);
        std::iter::repeat_n(run[0].1 || is_joined, run.len())
    });
    joined.collect()
}
