//! Turns stations into way points: as few as give the same road, with bank and width.

use super::cost_model::CostModel;
use super::horizontal::{HorizontalAlignment, limit_growth};
use crate::SurveyPoint;

const MAX_SPAN_M: f64 = 32.0;
/// The most that a span turns, and that its grade changes.
const SPAN_TURN_RAD: f64 = 0.3;
const SPAN_GRADE_CHANGE: f64 = 0.02;
/// A bend of this radius has half of the largest bank.
const HALF_BANK_RADIUS_M: f64 = 120.0;
/// A long vehicle's rear wheels cut a bend by this over the radius, in both lanes together.
const OFF_TRACKING_M2: f64 = 36.0;
/// Bank and width change over about twice this.
const RUN_OFF_M: f64 = 14.0;

/// The stations that become way points. `is_dense` marks those that all must.
pub fn choose(
    plan: &HorizontalAlignment,
    heights_m: &[f64],
    is_dense: &[bool],
    costs: &CostModel,
) -> Vec<usize> {
    let last = heights_m.len() - 1;
    let grade = |index: usize| {
        (heights_m[index + 1] - heights_m[index])
            / (plan.distances_m[index + 1] - plan.distances_m[index])
    };
    let is_wet = |index: usize| costs.is_wet(plan.ground_m[index]);
    let spans = (0..=last).map(|index| {
        if index == 0 || index == last || is_dense[index] || is_wet(index - 1) != is_wet(index + 1)
        {
            return 1.0;
        }
        let per_station = SPAN_GRADE_CHANGE / (grade(index) - grade(index - 1)).abs();
        let span_m = (SPAN_TURN_RAD / plan.curvatures_per_m[index].abs()).min(MAX_SPAN_M);
        (span_m / costs.station_m).min(per_station).max(1.0)
    });
    let mut spans: Vec<_> = spans.collect();
    // A way point takes its heading from its neighbours, which goes wrong if they are uneven.
    limit_growth(&mut spans, 0.5);
    let (mut chosen, mut index) = (vec![0], 0);
    while index < last {
        let mut span = 1;
        while index + span < last
            && spans[index..=index + span + 1]
                .iter()
                .all(|&most| most >= (span + 1) as f64)
        {
            span += 1;
        }
        index += span;
        chosen.push(index);
    }
    chosen
}

/// The way points at those stations, measured from the start.
pub fn way_points(
    plan: &HorizontalAlignment,
    heights_m: &[f64],
    chosen: &[usize],
    costs: &CostModel,
) -> Vec<SurveyPoint> {
    let (limits, last) = (&costs.limits, heights_m.len() - 1);
    let bank_rad = |curvature_per_m: f64| {
        limits.max_bank_rad * curvature_per_m / (curvature_per_m.abs() + 1.0 / HALF_BANK_RADIUS_M)
    };
    let widening_m = |curvature_per_m: f64| {
        // Open bends need none.
        let extra_m = OFF_TRACKING_M2 * curvature_per_m.abs() - 0.3;
        extra_m.clamp(0.0, limits.widening * limits.width_m)
    };
    let points = chosen.iter().enumerate().map(|(order, &index)| {
        let eased = |value: &dyn Fn(f64) -> f64| {
            let spread = (1.5 * RUN_OFF_M / costs.station_m) as usize + 1;
            let near = index.saturating_sub(spread)..=(index + spread).min(last);
            let weighted = near.map(|other| {
                (spread - other.abs_diff(index)) as f64 * value(plan.curvatures_per_m[other])
            });
            // The ends are level and of the plain width, to meet whatever is there.
            let fade = (index.min(last - index) as f64 / spread as f64).min(1.0);
            fade * weighted.sum::<f64>() / (spread * spread) as f64
        };
        let next = chosen.get(order + 1).map_or(index, |&next| next + 1);
        let at_m = plan.points_m[index];
        SurveyPoint {
            position_m: glam::DVec3::new(at_m.x, heights_m[index], at_m.y),
            width_m: limits.width_m + eased(&widening_m),
            roll_rad: eased(&bank_rad),
            starts_section: false,
            is_bridge: (plan.ground_m[index..next].iter()).any(|&ground_m| costs.is_wet(ground_m)),
        }
    });
    points.collect()
}
