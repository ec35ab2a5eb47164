//! Takes a GPS receiver's noise out of a track.

use glam::DVec2;

use super::{RawPoint, bad_fixes, globe};

/// Fixes closer than this show more of the noise than of the road.
pub const SPACING_M: f64 = 2.0;
/// How far the fixes of a receiver that stands still may stray.
const WANDER_M: f64 = 10.0;
/// A turn of 110° at one fix.
const REVERSAL_COSINE: f64 = -0.34;
/// More fixes than a road can have within [`WANDER_M`] of one of them.
const CROWD: usize = 16;
/// No road turns back so often within such a radius.
const TANGLE_REVERSALS: usize = 5;
const TANGLE_M: f64 = 25.0;
/// Heights are fitted over this distance to each side.
const SMOOTHING_M: f64 = 30.0;

/// The greatest of the least `share` of the values.
pub fn quantile(values: impl Iterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    let rank = (values.len().checked_sub(1)? as f64 * share) as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}

/// Drops the fixes that are in the wrong place, and returns their number. They are in degrees.
pub fn drop_bad_fixes(sections: &mut [Vec<RawPoint>]) -> usize {
    let count = |sections: &[Vec<RawPoint>]| sections.iter().map(Vec::len).sum::<usize>();
    let given = count(sections);
    globe::drop_missing_fixes(sections);
    for section in sections.iter_mut() {
        // The first fix may be on the other side of the world.
        let latitude = median(section.iter().map(|sample| sample.plan.y));
        let Some(middle) = section.iter().find(|it| Some(it.plan.y) == latitude) else {
            continue;
        };
        let mut flat = section.clone();
        globe::flatten_about(middle.plan, &mut flat);
        let mut is_bad = bad_fixes::find(&flat).into_iter();
        section.retain(|_| is_bad.next() == Some(false));
    }
    given - count(sections)
}

/// Fixes [`SPACING_M`] apart or more. Each takes what it lacks from those that it stands for.
pub fn thinned(samples: &[RawPoint]) -> Vec<RawPoint> {
    let mut samples = samples.to_vec();
    samples.dedup_by(|next, kept| {
        let is_near = next.plan.distance(kept.plan) < SPACING_M;
        if is_near {
            kept.height_m = kept.height_m.or(next.height_m);
            kept.left_m = kept.left_m.or(next.left_m);
            kept.right_m = kept.right_m.or(next.right_m);
            kept.roll_rad = kept.roll_rad.or(next.roll_rad);
        }
        is_near
    });
    samples
}

fn reverses(before: &RawPoint, at: &RawPoint, after: &RawPoint) -> bool {
    let (inward, outward) = (at.plan - before.plan, after.plan - at.plan);
    inward.dot(outward) < REVERSAL_COSINE * inward.length() * outward.length()
}

/// Puts one fix in the middle of each place where the track turns back again and again, as it
/// does at a stop among tall houses.
fn without_tangles(samples: &[RawPoint]) -> Vec<RawPoint> {
    let corners = (1..).zip(samples.array_windows());
    let reversals = corners.filter(|(_, [before, at, after])| reverses(before, at, after));
    let reversals: Vec<usize> = reversals.map(|(index, _)| index).collect();
    let are_close = |&one: &usize, &next: &usize| {
        let is_near = |other: &RawPoint| other.plan.distance(samples[one].plan) < 2.0 * TANGLE_M;
        next - one <= CROWD / 2 && samples[one..=next].iter().all(is_near)
    };
    let (mut kept, mut from) = (Vec::new(), 0);
    for group in reversals
        .chunk_by(are_close)
        .filter(|it| it.len() >= TANGLE_REVERSALS)
    {
        let (first, last) = (group[0], group[group.len() - 1]);
        let places_m = samples[first..=last].iter().map(|sample| sample.plan);
        let plan = places_m.clone().sum::<DVec2>() / places_m.len() as f64;
        let radius_m = places_m.map(|it| it.distance(plan)).fold(0.0, f64::max);
        if (WANDER_M / 2.0..TANGLE_M).contains(&radius_m) {
            kept.extend(&samples[from..first]);
            kept.push(RawPoint {
                plan,
                ..samples[first]
            });
            from = last + 1;
        }
    }
    kept.extend(&samples[from..]);
    kept
}

/// Leaves out the knots that a receiver draws while it stands still.
pub fn without_stops(samples: &[RawPoint]) -> Vec<RawPoint> {
    let samples = &without_tangles(samples);
    let reverses_at = |at: usize| {
        (samples.get(at + 1)).is_some_and(|after| reverses(&samples[at - 1], &samples[at], after))
    };
    let mut kept: Vec<RawPoint> = Vec::new();
    let mut index = 0;
    while let Some(sample) = samples.get(index) {
        index += 1;
        let is_near = |other: &&RawPoint| other.plan.distance(sample.plan) < WANDER_M;
        // The first fix to be reached in a knot may be on its far side.
        if let Some((before, after)) = kept.last().zip(samples.get(index).filter(is_near))
            && reverses(before, sample, after)
        {
            continue;
        }
        kept.push(*sample);
        let near_count = samples[index..].iter().take_while(is_near).count();
        if near_count > CROWD || (index..index + near_count).any(reverses_at) {
            index += near_count;
        }
    }
    kept
}

/// Replaces each height by that of a line fitted to its neighbours. An even slope stays as it
/// is, and so do points that are far apart.
pub fn smooth_heights(samples: &mut [RawPoint], is_closed: bool) {
    let count = samples.len();
    let fitted_m = |index: usize| {
        let height_m = samples[index].height_m?;
        // Weighted sums of 1, distance, distance², rise and distance × rise.
        let (mut w, mut d, mut dd, mut r, mut dr) = (1.0, 0.0, 0.0, 0.0, 0.0);
        for (sign, stride, room) in [(1.0, 1, count - 1 - index), (-1.0, count - 1, index)] {
            let (mut at, mut away_m) = (index, 0.0);
            for _ in 0..if is_closed { count / 2 } else { room } {
                let next = (at + stride) % count;
                away_m += samples[at].plan.distance(samples[next].plan);
                at = next;
                if away_m >= SMOOTHING_M {
                    break;
                }
                let weight = 1.0 - away_m / SMOOTHING_M;
                let (distance_m, rise_m) = (sign * away_m, samples[at].height_m? - height_m);
                w += weight;
                d += weight * distance_m;
                dd += weight * distance_m * distance_m;
                r += weight * rise_m;
                dr += weight * distance_m * rise_m;
            }
        }
        Some(height_m + (dd * r - d * dr) / (w * dd - d * d).max(1e-9))
    };
    let heights_m: Vec<_> = (0..count).map(fitted_m).collect();
    for (sample, height_m) in samples.iter_mut().zip(heights_m) {
        sample.height_m = height_m;
    }
}
