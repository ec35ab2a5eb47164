//! Takes a GPS receiver's noise out of a track.

use super::Sample;

/// Fixes closer than this show more of the noise than of the road.
pub const SPACING_M: f64 = 2.0;
/// How far the fixes of a receiver that stands still may stray.
const WANDER_M: f64 = 10.0;
/// A turn of 110° at one fix.
const REVERSAL_COSINE: f64 = -0.34;
/// More fixes than a road can have within [`WANDER_M`] of one of them.
const CROWD: usize = 16;
/// Heights are fitted over this distance to each side.
const SMOOTHING_M: f64 = 30.0;

/// Leaves out the knots that a receiver draws while it stands still.
pub fn without_stops(samples: &[Sample]) -> Vec<Sample> {
    let reverses = |before: &Sample, at: &Sample, after: &Sample| {
        let (inward, outward) = (at.plan - before.plan, after.plan - at.plan);
        inward.dot(outward) < REVERSAL_COSINE * inward.length() * outward.length()
    };
    let reverses_at = |at: usize| {
        (samples.get(at + 1)).is_some_and(|after| reverses(&samples[at - 1], &samples[at], after))
    };
    let mut kept: Vec<Sample> = Vec::new();
    let mut index = 0;
    while let Some(sample) = samples.get(index) {
        index += 1;
        let is_near = |other: &&Sample| other.plan.distance(sample.plan) < WANDER_M;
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
pub fn smooth_heights(samples: &mut [Sample], is_closed: bool) {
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
