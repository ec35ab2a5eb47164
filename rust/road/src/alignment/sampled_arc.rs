//! Carries a partial route along one bend: what it costs, and whether it keeps to the limits.

use glam::DVec2;

use super::arc::{CircularArc, PlanPose};
use super::cost_model::{BRIDGE_COST, CostModel, greater, lesser};
use super::height_cache::HeightCache;
use super::search_tree::RouteTip;

const SAMPLE_M: f64 = 11.0;
/// A bend of this radius costs twice its length.
const COMFORT_RADIUS_M: f64 = 30.0;
/// Makes a few long legs cheaper than many short ones.
const TURN_M_PER_RAD: f64 = 45.0;
/// The cost of a change of curvature, which keeps a road from wriggling.
const STEERING_M2: f64 = 250.0;
/// The extra cost of a metre at the water's edge, or the region's.
const BRINK_COST: f64 = 6.0;

/// How many times the steepest ramp's length a road needs to gain height on ground that climbs too.
const FORCED_RUN: f64 = 2.0;

/// A bend, cut into the even steps at which the ground is read.
pub struct SampledArc {
    pub bend: CircularArc,
    pub steps: usize,
    /// The pose half way, from the origin facing +X.
    pub middle: PlanPose,
    step_m: f64,
    step: PlanPose,
    rise_m: f64,
    bend_cost: f64,
}

impl SampledArc {
    pub fn new(bend: CircularArc, costs: &CostModel) -> Self {
        let steps = (bend.length_m / SAMPLE_M) as usize + 1;
        let step_m = bend.length_m / steps as f64;
        let comfort_m = COMFORT_RADIUS_M.max(1.2 * costs.limits.min_radius_m);
        let tightness = bend.curvature_per_m * comfort_m;
        Self {
            bend,
            steps,
            step_m,
            step: bend.step(step_m),
            middle: bend.step(bend.length_m / 2.0),
            rise_m: step_m * costs.search_grade() * costs.grade_share(bend.curvature_per_m),
            bend_cost: 1.0 + tightness * tightness + bend.curvature_per_m.abs() * TURN_M_PER_RAD,
        }
    }

    /// Gives the tip at the bend's end, with what it will still cost to regain the ground.
    /// `visit` sees the tip after each step, and may narrow its reach or refuse it.
    #[inline]
    pub fn take(
        &self,
        mut tip: RouteTip,
        ground: &mut HeightCache,
        costs: &CostModel,
        mut visit: impl FnMut(&mut RouteTip) -> bool,
    ) -> Option<(RouteTip, f64)> {
        let half_width_m = costs.limits.width_m / 2.0 + costs.limits.verge_m;
        tip.cost_m += (self.bend.curvature_per_m - tip.curvature_per_m).abs() * STEERING_M2;
        tip.curvature_per_m = self.bend.curvature_per_m;
        let (mut depth_m, mut slope) = (0.0, DVec2::ZERO);
        for _ in 0..self.steps {
            tip.pose = tip.pose.then(&self.step);
            tip.length_m += self.step_m;
            let room_m = costs.room_m(tip.pose.position_m);
            let ground_m;
            (ground_m, slope) = ground.at(tip.pose.position_m);
            let is_wet = costs.is_wet(ground_m);
            tip.wet_m = if is_wet { tip.wet_m + self.step_m } else { 0.0 };
            // A bridge starts and ends on dry stations, up to a step from the samples.
            let spare_m = SAMPLE_M + (2.0 + costs.caution) * costs.station_m;
            if room_m < 0.0 || (is_wet && tip.wet_m + spare_m > costs.limits.max_bridge_m) {
                return None;
            }
            let [low_m, high_m] = costs.heights_m(ground_m, costs.search_depth_share());
            tip.reach_m = [
                greater(tip.reach_m[0] - self.rise_m, low_m),
                lesser(tip.reach_m[1] + self.rise_m, high_m),
            ];
            let start = &costs.ends[0];
            if let Some(grade) = start.grade {
                narrow(&mut tip.reach_m, start.height_m, grade, tip.length_m, costs);
            }
            let rest_m = costs.rest_height_m(ground_m);
            let wanted_m = within(
                rest_m,
                [tip.height_m - self.rise_m, tip.height_m + self.rise_m],
            );
            tip.height_m = within(wanted_m, tip.reach_m);
            if !visit(&mut tip) || tip.reach_m[0] > tip.reach_m[1] {
                return None;
            }
            tip.height_m = within(wanted_m, tip.reach_m);
            depth_m = (tip.height_m - rest_m).abs();
            // To be this much higher or lower here, the road behind must have left the ground.
            let forced_m = (tip.height_m - wanted_m).abs();
            if forced_m > 0.0 {
                let run_m = FORCED_RUN * forced_m / costs.search_grade();
                tip.cost_m += costs.earth_cost(depth_m, 0.0) * run_m;
            }
            let side_slope = slope.perp_dot(tip.pose.heading).abs();
            let mut cost = self.bend_cost;
            if is_wet {
                cost += BRIDGE_COST + costs.earth_cost(depth_m, 0.0) / 4.0;
            } else {
                cost += costs.earth_cost(depth_m, side_slope);
                if costs.is_wet(ground_m - side_slope * half_width_m - 0.2) {
                    cost += BRINK_COST;
                }
            }
            if room_m < half_width_m {
                cost += BRINK_COST;
            }
            tip.cost_m += cost * self.step_m;
        }
        let regain_m = depth_m / costs.search_grade();
        let rate = costs.climbing_cost(slope.length_squared().sqrt());
        let debt_m = regain_m * (rate + costs.earth_cost(depth_m, 0.0) / 4.0);
        Some((tip, debt_m))
    }
}

/// Narrows `reach_m` to what a road can be at `away_m` from an end that has a height and a
/// grade, since the grade changes only by a vertical curve.
pub fn narrow(reach_m: &mut [f64; 2], height_m: f64, grade: f64, away_m: f64, costs: &CostModel) {
    let radius_m = 1.5 * costs.limits.min_vertical_radius_m;
    let curving_m = greater(away_m - costs.station_m, 0.0);
    let spread_m = curving_m * curving_m / (2.0 * radius_m) + 0.01;
    let straight_m = height_m + grade * away_m;
    reach_m[0] = greater(reach_m[0], straight_m - spread_m);
    reach_m[1] = lesser(reach_m[1], straight_m + spread_m);
}

fn within(value: f64, [low, high]: [f64; 2]) -> f64 {
    lesser(greater(value, low), high)
}
