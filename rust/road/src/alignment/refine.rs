//! From the search's arcs to way points whose road keeps to every limit.

use glam::{DVec2, DVec3};

use super::arc::ArcChain;
use super::cost_model::CostModel;
use super::height_cache::HeightCache;
use super::horizontal::{HorizontalAlignment, RawAlignment};
use super::progress::WorkBudget;
use super::{FoundRoute, beam_search, validate, vertical, way_points};

const EASINGS: usize = 6;
/// Tries at the heights, and at the way points, for one plan.
const TRIES: usize = 4;

/// Gives the route, or else the places at which it could not be made to keep to the limits.
pub async fn refine(
    ground: &HeightCache<'_>,
    costs: &CostModel,
    line: &ArcChain,
    budget: &mut WorkBudget<'_>,
) -> Result<FoundRoute, Vec<DVec2>> {
    let mut draft = RawAlignment::new(line, ground, costs, budget).await;
    let mut faults = Vec::new();
    for round in 1..=EASINGS {
        let left = 1.0 - beam_search::PROGRESS_SHARE;
        budget.report(1.0 - left / (round + 1) as f64);
        let plan = draft.ease(ground, budget).await;
        faults = match complete(&plan, ground, costs, budget).await {
            Ok(found) => return Ok(found),
            Err(faults) => faults,
        };
        faults.sort_unstable();
        draft.tighten(&faults);
    }
    let mut places_m: Vec<_> = faults.iter().map(|&index| draft.points_m[index]).collect();
    places_m.dedup_by(|next_m, kept_m| next_m.distance(*kept_m) < 4.0 * costs.step_m);
    Err(places_m)
}

/// Gives the route along a plan, or else the stations at fault.
async fn complete(
    plan: &HorizontalAlignment,
    ground: &HeightCache<'_>,
    costs: &CostModel,
    budget: &mut WorkBudget<'_>,
) -> Result<FoundRoute, Vec<usize>> {
    let count = plan.points_m.len();
    let is_faulty = |&index: &usize| {
        plan.curvatures_per_m[index].abs() * costs.limits.min_radius_m > 0.91
            || costs.room_m(plan.points_m[index]) < 0.0
            || (costs.limits.max_bridge_m == 0.0 && costs.is_wet(plan.ground_m[index]))
    };
    let mut faults: Vec<_> = (0..count).filter(is_faulty).collect();
    if !faults.is_empty() {
        return Err(faults);
    }
    let heights_m = heights_m(plan, costs, budget).await?;
    let mut is_dense = vec![false; count];
    for _ in 0..TRIES {
        let chosen = way_points::choose(plan, &heights_m, &is_dense, costs);
        let mut points = way_points::way_points(plan, &heights_m, &chosen, costs);
        budget.spend(count / 4).await;
        match validate::measure(&points, ground, costs, budget).await {
            Ok(summary) => {
                let origin_m = DVec3::new(costs.origin_m.x, 0.0, costs.origin_m.y);
                points
                    .iter_mut()
                    .for_each(|point| point.position_m += origin_m);
                return Ok(FoundRoute { points, summary });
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
    plan: &HorizontalAlignment,
    costs: &CostModel,
    budget: &mut WorkBudget<'_>,
) -> Result<Vec<f64>, Vec<usize>> {
    let mut ranges_m = vertical::ranges_m(plan, costs);
    let mut faults = Vec::new();
    for _ in 0..TRIES {
        let heights_m = vertical::solve(plan, &ranges_m, costs, budget).await?;
        let crowded = validate::crowding(plan, &heights_m, costs, budget).await;
        if crowded.is_empty() {
            return Ok(heights_m);
        }
        faults = crowded
            .iter()
            .flat_map(|pair| [pair.lower, pair.upper])
            .collect();
        for pair in crowded {
            let give_m = pair.shortfall_m * costs.limits.embankment_slope / 2.0 + 0.2;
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
