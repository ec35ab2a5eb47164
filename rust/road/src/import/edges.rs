//! The centre line, widths and banking of a road that is given as its two edges.

use glam::{DVec2, FloatExt};

use super::table::WIDTHS_M;
use super::{RawPoint, ReadError};

/// A row's two points lie opposite each other if their line is within 30° of square to the road.
const SQUARE_SINE: f64 = 0.5;
/// The search for the opposite point looks this many points past the nearest so far.
const LOOK_AHEAD: usize = 4;
/// It moves on this often for one point, so that no file makes it slow.
const MOST_MOVES: usize = 32;

/// One sample midway across for each point of the edge that has more. Which edge is the left one
/// follows from where they lie.
pub fn centre_line(edges: [&[RawPoint]; 2]) -> Result<Vec<RawPoint>, ReadError> {
    if edges.iter().any(|edge| edge.len() < 2) {
        return Err(ReadError::of_whole("each edge needs two points or more"));
    }
    let rows = edges[0].iter().zip(edges[1]);
    let mut pairs: Vec<_> = rows.map(|(one, other)| [*one, *other]).collect();
    if edges[0].len() != edges[1].len() || !are_opposite(&pairs) {
        pairs = paired_by_distance(edges);
    }
    let samples = pairs.iter().enumerate().map(|(index, [one, other])| {
        let across_m = one.plan - other.plan;
        let leftward_m = heading(&pairs, index).perp_dot(across_m);
        let heights_m = one
            .height_m
            .or(other.height_m)
            .zip(other.height_m.or(one.height_m));
        let rise_m = heights_m.map_or(0.0, |(one_m, other_m)| one_m - other_m);
        let width_m = across_m.length().hypot(rise_m);
        if !WIDTHS_M.contains(&width_m) {
            let cause = format!("the edges are {width_m:.3} m apart, but must be 1 mm to 1 km");
            return Err(ReadError::at(one.offset, cause));
        }
        Ok(RawPoint {
            plan: one.plan.midpoint(other.plan),
            height_m: heights_m.map(|(one_m, other_m)| one_m.midpoint(other_m)),
            left_m: Some(width_m / 2.0),
            right_m: Some(width_m / 2.0),
            roll_rad: one.roll_rad.or(Some(libm::atan2(
                rise_m * leftward_m.signum(),
                across_m.length(),
            ))),
            ..*one
        })
    });
    samples.collect()
}

fn heading(pairs: &[[RawPoint; 2]], index: usize) -> DVec2 {
    let middle_m = |index: usize| pairs[index][0].plan.midpoint(pairs[index][1].plan);
    let (before, after) = (index.saturating_sub(1), (index + 1).min(pairs.len() - 1));
    (middle_m(after) - middle_m(before)).normalize_or_zero()
}

/// Edges that were traced one at a time drift apart from row to row, or run opposite ways.
fn are_opposite(pairs: &[[RawPoint; 2]]) -> bool {
    let is_askew = |&index: &usize| {
        let ([one, other], heading) = (&pairs[index], heading(pairs, index));
        (one.plan - other.plan)
            .normalize_or_zero()
            .dot(heading)
            .abs()
            > SQUARE_SINE
    };
    let part_ways = |[from, to]: &&[[RawPoint; 2]; 2]| {
        (to[0].plan - from[0].plan).dot(to[1].plan - from[1].plan) < 0.0
    };
    let faults = pairs.array_windows().filter(part_ways).count()
        + (1..pairs.len() - 1).filter(is_askew).count();
    // The inner edge of a hairpin may have a few.
    20 * faults < pairs.len()
}

/// Each point of the edge that has more, with the nearest place on the other.
fn paired_by_distance([mut dense, mut other]: [&[RawPoint]; 2]) -> Vec<[RawPoint; 2]> {
    if dense.len() < other.len() {
        std::mem::swap(&mut dense, &mut other);
    }
    let count = other.len();
    let steps_m = other
        .array_windows()
        .map(|[from, to]| from.plan.distance(to.plan));
    let is_lap = other[0].plan.distance(other[count - 1].plan) <= 1.5 * steps_m.fold(0.0, f64::max);
    let sides = if is_lap && count > 3 {
        count
    } else {
        count - 1
    };
    let nearest = |side: usize, to: &RawPoint| {
        let (start, end) = (&other[side], &other[(side + 1) % count]);
        let chord_m = end.plan - start.plan;
        let share = (to.plan - start.plan).dot(chord_m) / chord_m.length_squared().max(1e-12);
        let share = share.clamp(0.0, 1.0);
        let heights_m = start.height_m.zip(end.height_m);
        RawPoint {
            plan: start.plan.lerp(end.plan, share),
            height_m: heights_m.map(|(start_m, end_m)| start_m.lerp(end_m, share)),
            ..*start
        }
    };
    let best = |sides: &mut dyn Iterator<Item = usize>, to: &RawPoint| {
        let rated = sides.map(|side| (side, nearest(side, to).plan.distance_squared(to.plan)));
        rated
            .min_by(|one, other| one.1.total_cmp(&other.1))
            .unwrap_or_default()
            .0
    };
    // It follows the other edge, so that it stays on its own leg of a hairpin.
    let mut side = best(&mut (0..sides), &dense[0]);
    let pairs = dense.iter().map(|sample| {
        for _ in 0..MOST_MOVES {
            let steps = (0..=LOOK_AHEAD.min(sides)).flat_map(|step| [step, sides - step]);
            let last = side;
            side = best(&mut steps.map(|step| (last + step) % sides), sample);
            if side == last {
                break;
            }
        }
        [*sample, nearest(side, sample)]
    });
    pairs.collect()
}
