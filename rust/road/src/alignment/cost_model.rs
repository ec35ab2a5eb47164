//! The limits and costs that every step shares. Costs are in metres of plain road, and
//! positions are measured from the start, which keeps small differences exact far out.

use glam::DVec2;

use super::{DesignLimits, RouteEnd, RouteRequest};
use crate::Land;

/// What a metre of road is worth, at an earthwork weight of 1.
const EARTH_M3_PER_M: f64 = 50.0;
/// The run of an embankment for each metre that it rises, in estimates of volume.
const BATTER: f64 = 1.5;
/// How high a road would stand over the sea. A bridge does; other road does where the land does.
const FREEBOARD_M: f64 = 2.0;
/// What a metre of bridge costs beyond a metre of road.
pub const BRIDGE_COST: f64 = 5.0;
/// What the bends add to a metre of road that winds up a slope.
const WINDING_COST: f64 = 0.8;
/// The share of the largest grade that the search uses. Easing the bends shortens a road, and
/// vertical curves lose some height.
const SEARCH_GRADE: f64 = 0.94;
/// Easing a bend's ends tightens its middle.
const SEARCH_RADIUS: f64 = 1.28;
/// So that an end on the region's edge counts as inside.
const EDGE_TOLERANCE_M: f64 = 1e-3;

/// An end with its height known.
#[derive(Clone, Copy)]
pub struct ResolvedEnd {
    pub position_m: DVec2,
    pub height_m: f64,
    pub heading: Option<DVec2>,
    pub grade: Option<f64>,
}

pub struct CostModel {
    pub limits: DesignLimits,
    pub effort: f64,
    /// The true position of the start.
    pub origin_m: DVec2,
    pub ends: [ResolvedEnd; 2],
    /// Widens the search's margins, after a route that could not be finished.
    pub caution: f64,
    /// The length of one arc of the search.
    pub step_m: f64,
    /// The distance between the stations of the finished line.
    pub station_m: f64,
    /// The corners of a box that holds the region and lies in the world.
    pub bounds_m: [DVec2; 2],
    sea_level_m: f64,
    /// A point on each edge of the region, and its inward normal.
    edges: Vec<(DVec2, DVec2)>,
}

impl CostModel {
    pub fn new(land: &dyn Land, request: &RouteRequest) -> Self {
        let origin_m = request.from.position_m;
        let terminal = |end: &RouteEnd| ResolvedEnd {
            position_m: end.position_m - origin_m,
            height_m: (end.height_m).unwrap_or_else(|| land.height_m(end.position_m)),
            heading: end.heading.map(DVec2::normalize),
            grade: end.grade,
        };
        let mut limits = request.limits;
        // Any tighter, and the inner edge would fold.
        let widest_m = limits.width_m * (1.0 + limits.widening);
        limits.min_radius_m = limits.min_radius_m.max(0.75 * widest_m);

        let corners_m: Vec<_> = request.region_m.iter().map(|&at| at - origin_m).collect();
        let sides_m = (corners_m.iter().zip(corners_m.iter().cycle().skip(1)))
            .map(|(&from_m, &to_m)| (from_m, to_m - from_m));
        let area_m2: f64 = (sides_m.clone().map(|(at_m, side_m)| at_m.perp_dot(side_m))).sum();
        let edges = sides_m.filter_map(|(at_m, side_m)| {
            Some((at_m, side_m.perp().try_normalize()? * area_m2.signum()))
        });
        let mut bounds_m = [-1.0, 1.0].map(|side| side * land.reach_m() - origin_m);
        if !corners_m.is_empty() {
            let extreme = |pick: fn(DVec2, DVec2) -> DVec2| {
                corners_m.iter().copied().fold(corners_m[0], pick)
            };
            bounds_m[0] = bounds_m[0].max(extreme(DVec2::min));
            bounds_m[1] = bounds_m[1].min(extreme(DVec2::max));
        }
        Self {
            limits,
            effort: request.effort,
            origin_m,
            ends: [&request.from, &request.to].map(terminal),
            caution: 0.0,
            step_m: 9.0 * limits.min_radius_m.max(10.0).sqrt(),
            station_m: (limits.min_radius_m / 3.0).clamp(2.5, 6.0),
            bounds_m,
            sea_level_m: land.sea_level_m().unwrap_or(f64::NEG_INFINITY),
            edges: edges.collect(),
        }
    }

    /// The length of the straight at each end.
    pub fn lead_m(&self) -> f64 {
        2.5 * self.station_m
    }

    pub fn least_distance_m(&self) -> f64 {
        3.0 * self.lead_m()
    }

    /// How far a point is inside the world and the region.
    pub fn room_m(&self, point_m: DVec2) -> f64 {
        let [low_m, high_m] = self.bounds_m;
        let in_box_m = (point_m - low_m).min(high_m - point_m).min_element();
        let inside_m = |&(at_m, inward): &(DVec2, DVec2)| inward.dot(point_m - at_m);
        self.edges.iter().map(inside_m).fold(in_box_m, lesser) + EDGE_TOLERANCE_M
    }

    pub fn is_wet(&self, ground_m: f64) -> bool {
        ground_m < self.sea_level_m
    }

    /// The height at which a road would need the least work.
    pub fn rest_height_m(&self, ground_m: f64) -> f64 {
        if self.is_wet(ground_m) {
            self.sea_level_m + FREEBOARD_M
        } else {
            ground_m
        }
    }

    /// The lowest and highest that the road may be, using `share` of the cut and fill allowed.
    pub fn heights_m(&self, ground_m: f64, share: f64) -> [f64; 2] {
        let (cut_m, fill_m) = (self.limits.max_cut_m, self.limits.max_fill_m);
        if self.is_wet(ground_m) {
            let top_m = self.sea_level_m + greater(fill_m, FREEBOARD_M) * share;
            return [self.sea_level_m + lesser(fill_m, FREEBOARD_M) / 2.0, top_m];
        }
        let dry_m = lesser(ground_m, self.sea_level_m + FREEBOARD_M / 4.0);
        [
            greater(ground_m - cut_m * share, dry_m),
            ground_m + fill_m * share,
        ]
    }

    /// The share of the cut and fill that the search uses.
    pub fn search_depth_share(&self) -> f64 {
        0.85 - 0.1 * self.caution
    }

    pub fn search_grade(&self) -> f64 {
        self.limits.max_grade * (SEARCH_GRADE - 0.03 * self.caution)
    }

    pub fn search_radius_m(&self) -> f64 {
        self.limits.min_radius_m * (SEARCH_RADIUS + 0.05 * self.caution)
    }

    /// The share of the grade left in a bend, whose inner lane is shorter and so steeper.
    pub fn grade_share(&self, curvature_per_m: f64) -> f64 {
        1.0 - curvature_per_m.abs() * self.limits.width_m / 4.0
    }

    /// The area of a cut or fill `depth_m` deep, on ground that slopes across the road.
    pub fn earth_m2(&self, depth_m: f64, side_slope: f64) -> f64 {
        let width_m = self.limits.width_m + self.limits.verge_m;
        let bench_m2 = width_m * width_m / 4.0 * side_slope * (1.0 + side_slope * side_slope);
        depth_m * (width_m + BATTER * depth_m) + bench_m2
    }

    /// What a metre of that costs. The depth has a price even when earth is free, since a road
    /// that stays near the ground has the most ways on.
    pub fn earth_cost(&self, depth_m: f64, side_slope: f64) -> f64 {
        let weight = greater(self.limits.earthwork_weight, 0.02);
        self.earth_m2(depth_m, side_slope) * weight * (1.0 / EARTH_M3_PER_M)
    }

    /// What a metre of road costs where it winds up ground of this slope, hairpins and all.
    pub fn climbing_cost(&self, slope: f64) -> f64 {
        1.0 + WINDING_COST + self.earth_cost(3.0 * slope, slope)
    }

    /// How far apart the centre lines of two legs must be, with one `rise_m` above the other.
    pub fn clearance_m(&self, rise_m: f64) -> f64 {
        let limits = &self.limits;
        // Any higher, and natural ground lies between the one's fill and the other's cut.
        let bank_m = lesser(rise_m.abs(), limits.max_cut_m + limits.max_fill_m);
        limits.width_m * (1.0 + limits.widening)
            + 2.0 * limits.verge_m
            + bank_m / limits.embankment_slope
    }
}

/// Whether two places, this far apart along the road and across country, are on different legs.
/// Half a circle is 1.57 times its diameter.
pub fn has_doubled_back(along_m: f64, apart_m: f64) -> bool {
    along_m > 1.6 * apart_m + 1.0
}

/// `f64::min` spends most of its time on NaN.
pub fn lesser(one: f64, other: f64) -> f64 {
    if one < other { one } else { other }
}

pub fn greater(one: f64, other: f64) -> f64 {
    if one > other { one } else { other }
}
