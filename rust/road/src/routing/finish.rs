//! From the search's arcs to way points whose road keeps to every limit.

use glam::{DVec2, DVec3};

use super::arc::Line;
use super::ground::Ground;
use super::pace::Pace;
use super::plan::{Draft, Plan};
use super::rules::Rules;
use super::{Found, explore, inspect, profile, spacing};

const EASINGS: usize = 6;
/// Tries at the heights, and at the way points, for one plan.
const TRIES: usize = 4;

/// Gives the route, or else the places at which it could not be made to keep to the limits.
pub async fn finish(
    ground: &Ground<'_>,
    rules: &Rules,
    line: &Line,
    pace: &mut Pace<'_>,
) -> Result<Found, Vec<DVec2>> {
    let mut draft = Draft::new(line, ground, rules, pace).await;
    let mut faults = Vec::new();
    for round in 1..=EASINGS {
        let left = 1.0 - explore::PROGRESS_SHARE;
        pace.report(1.0 - left / (round + 1) as f64);
        let plan = draft.ease(ground, pace).await;
        faults = match complete(&plan, ground, rules, pace).await {
            Ok(found) => return Ok(found),
            Err(faults) => faults,
        };
        faults.sort_unstable();
        draft.tighten(&faults);
    }
    let mut places_m: Vec<_> = faults.iter().map(|&index| draft.points_m[index]).collect();
    places_m.dedup_by(|next_m, kept_m| next_m.distance(*kept_m) < 4.0 * rules.step_m);
    Err(places_m)
}

/// Gives the route along a plan, or else the stations at fault.
async fn complete(
    plan: &Plan,
    ground: &Ground<'_>,
    rules: &Rules,
    pace: &mut Pace<'_>,
) -> Result<Found, Vec<usize>> {
    let count = plan.points_m.len();
    let is_faulty = |&index: &usize| {
        plan.curvatures_per_m[index].abs() * rules.limits.min_radius_m > 0.91
            || rules.room_m(plan.points_m[index]) < 0.0
            || (rules.limits.max_bridge_m == 0.0 && rules.is_wet(plan.ground_m[index]))
    };
    let mut faults: Vec<_> = (0..count).filter(is_faulty).collect();
    if !faults.is_empty() {
        return Err(faults);
    }
    let heights_m = heights_m(plan, rules, pace).await?;
    let mut is_dense = vec![false; count];
    for _ in 0..TRIES {
        let chosen = spacing::choose(plan, &heights_m, &is_dense, rules);
        let mut points = spacing::way_points(plan, &heights_m, &chosen, rules);
        pace.spend(count / 4).await;
        match inspect::measure(&points, ground, rules, pace).await {
            Ok(summary) => {
                let origin_m = DVec3::new(rules.origin_m.x, 0.0, rules.origin_m.y);
                points
                    .iter_mut()
                    .for_each(|point| point.position_m += origin_m);
                return Ok(Found { points, summary });
            }
            Err(spans) => {
                let stations = spans
                    .into_iter()
                    .flat_map(|span| chosen[span]..=chosen[span + 1]);
                faults = stations.collect();
            }
        }
        if faults.iter().all(|&index| is_dense[index]) {
            break;
        }
        faults.iter().for_each(|&index| is_dense[index] = true);
    }
    Err(faults)
}

/// Where two legs are too near for the height between them, each gives up half of the excess.
async fn heights_m(
    plan: &Plan,
    rules: &Rules,
    pace: &mut Pace<'_>,
) -> Result<Vec<f64>, Vec<usize>> {
    let mut ranges_m = profile::ranges_m(plan, rules);
    let mut faults = Vec::new();
    for _ in 0..TRIES {
        let heights_m = profile::solve(plan, &ranges_m, rules, pace).await?;
        let crowded = inspect::crowding(plan, &heights_m, rules, pace).await;
        if crowded.is_empty() {
            return Ok(heights_m);
        }
        faults = crowded
            .iter()
            .flat_map(|pair| [pair.lower, pair.upper])
            .collect();
        for pair in crowded {
            let give_m = pair.shortfall_m * rules.limits.embankment_slope / 2.0 + 0.2;
            let (floor_m, ceiling_m) = (
                heights_m[pair.lower] + give_m,
                heights_m[pair.upper] - give_m,
            );
            if floor_m > ceiling_m.min(ranges_m[pair.lower][1])
                || ceiling_m < ranges_m[pair.upper][0]
            {
                return Err(faults);
            }
            ranges_m[pair.lower][0] = ranges_m[pair.lower][0].max(floor_m);
            ranges_m[pair.upper][1] = ranges_m[pair.upper][1].min(ceiling_m);
        }
    }
    Err(faults)
}
