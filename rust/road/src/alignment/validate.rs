//! Builds a route's centre line as a road would, and measures it against the limits.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::cost_model::{CostModel, has_doubled_back};
use super::height_cache::HeightCache;
use super::horizontal::{HorizontalAlignment, curvature_per_m};
use super::progress::WorkBudget;
use crate::path::ring::running_totals;
use crate::{Road, SurveyPoint, WayPoint, WayPointOptions};

/// The segments in each span with which a route is measured, and should be built.
pub const SEGMENTS: usize = 8;

/// Spans built in one go.
const BATCH: usize = 32;
/// Crests and dips are measured over twice this: a car does not feel shorter ones as such.
const VERTICAL_CHORD_M: f64 = 4.0;
/// The share of each limit that the rings may use, so that it holds between them too.
const SHARE: f64 = 0.995;
const RADIUS_SHARE: f64 = 0.95;

/// Measurements of a route's centre line, as built.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RouteSummary {
    /// Its true length.
    pub length_m: f64,
    /// The steepest rise or fall for each level metre.
    pub max_grade: f64,
    /// The tightest bend.
    pub min_radius_m: f64,
    /// The deepest cut.
    pub max_cut_m: f64,
    /// The highest fill, bridges apart.
    pub max_fill_m: f64,
    /// The length of all bridges together.
    pub bridge_m: f64,
    /// An estimate of the cut and fill together, as if the ground were level from side to side.
    pub earthwork_m3: f64,
}

/// Gives the measurements, or else the spans that break a limit.
pub async fn measure(
    points: &[SurveyPoint],
    ground: &HeightCache<'_>,
    costs: &CostModel,
    budget: &mut WorkBudget<'_>,
) -> Result<RouteSummary, Vec<usize>> {
    let limits = &costs.limits;
    let rings_m = build(points, budget).await;
    let ground_m = ground
        .survey_m(rings_m.len(), |at| rings_m[at].xz(), 0.0, budget)
        .await;
    let runs_m = rings_m
        .windows(2)
        .map(|pair| (pair[1] - pair[0]).xz().length());
    let distances_m = running_totals(runs_m);
    let mut summary = RouteSummary {
        length_m: 0.0,
        max_grade: 0.0,
        min_radius_m: f64::INFINITY,
        max_cut_m: 0.0,
        max_fill_m: 0.0,
        bridge_m: 0.0,
        earthwork_m3: 0.0,
    };
    let (mut faults, mut bridge_m) = (Vec::new(), 0.0);
    for (index, &at_m) in rings_m.iter().enumerate().skip(1) {
        let (span, before_m) = ((index - 1) / SEGMENTS, rings_m[index - 1]);
        let (length_m, is_bridge) = (at_m.distance(before_m), points[span].is_bridge);
        let grade = (at_m.y - before_m.y).abs() / (distances_m[index] - distances_m[index - 1]);
        let radius_m = rings_m.get(index + 1).map_or(f64::INFINITY, |after_m| {
            1.0 / curvature_per_m([before_m.xz(), at_m.xz(), after_m.xz()]).abs()
        });
        let is_wet = costs.is_wet(ground_m[index]);
        let cut_m = if is_wet {
            0.0
        } else {
            ground_m[index] - at_m.y
        };
        bridge_m = if is_bridge { bridge_m + length_m } else { 0.0 };
        // The goal is where it was asked to be, though that may be right at a limit.
        let depth_share = if index + 1 == rings_m.len() {
            1.0
        } else {
            SHARE
        };
        let is_sound = grade <= limits.max_grade * SHARE
            && radius_m * RADIUS_SHARE >= limits.min_radius_m
            && vertical_curvature_per_m(&rings_m, &distances_m, index).abs()
                <= RADIUS_SHARE / limits.min_vertical_radius_m
            && (-limits.max_fill_m..=limits.max_cut_m).contains(&(cut_m / depth_share))
            && (is_bridge || !is_wet)
            && bridge_m <= limits.max_bridge_m
            && costs.room_m(at_m.xz()) >= 0.0;
        if !is_sound {
            faults.push(span);
        }
        summary.length_m += length_m;
        summary.max_grade = summary.max_grade.max(grade);
        summary.min_radius_m = summary.min_radius_m.min(radius_m);
        if is_bridge {
            summary.bridge_m += length_m;
        } else {
            summary.max_cut_m = summary.max_cut_m.max(cut_m);
            summary.max_fill_m = summary.max_fill_m.max(-cut_m);
            summary.earthwork_m3 += costs.earth_m2(cut_m.abs(), 0.0) * length_m;
        }
        if index % 64 == 0 {
            budget.spend(32).await;
        }
    }
    if faults.is_empty() {
        Ok(summary)
    } else {
        Err(faults)
    }
}

/// The places of the rings. Each batch has a point more at each end, to give it its headings.
async fn build(points: &[SurveyPoint], budget: &mut WorkBudget<'_>) -> Vec<DVec3> {
    let mut settings = Road::default().settings().clone();
    settings.course.segments = SEGMENTS as i64;
    let mut road = Road::new(settings).expect("the settings are valid");
    let options = WayPointOptions {
        use_curve: true,
        is_closed: false,
    };
    let mut rings_m = vec![points[0].position_m];
    for first in (0..points.len() - 1).step_by(BATCH) {
        let (before, end) = (first.min(1), (first + BATCH + 2).min(points.len()));
        road.set_way_points(
            WayPoint::from_survey(&points[first - before..end], false),
            options,
        );
        let rings = road.path().rings().skip(1 + before * SEGMENTS);
        rings_m.extend(rings.take(BATCH * SEGMENTS).map(|ring| ring.position_m));
        budget.spend(2 * BATCH * SEGMENTS).await;
    }
    rings_m
}

fn vertical_curvature_per_m(rings_m: &[DVec3], distances_m: &[f64], index: usize) -> f64 {
    let is_far =
        |&other: &usize| (distances_m[other] - distances_m[index]).abs() >= VERTICAL_CHORD_M;
    let before = (0..index).rev().find(is_far);
    before
        .zip((index..rings_m.len()).find(is_far))
        .map_or(0.0, |(before, after)| {
            curvature_per_m(
                [before, index, after].map(|at| DVec2::new(distances_m[at], rings_m[at].y)),
            )
        })
}

/// Two stations on different legs that are too near for the embankment between them.
pub struct ClearanceConflict {
    pub lower: usize,
    pub upper: usize,
    /// How much further apart they would have to be.
    pub shortfall_m: f64,
}

pub async fn crowding(
    plan: &HorizontalAlignment,
    heights_m: &[f64],
    costs: &CostModel,
    budget: &mut WorkBudget<'_>,
) -> Vec<ClearanceConflict> {
    // The road between two stations may come a little nearer than they do.
    let margin_m = 0.1 * costs.station_m + 0.1;
    let reach_m = costs.clearance_m(f64::INFINITY) + margin_m;
    let mut cells: FxHashMap<IVec2, Vec<usize>> = FxHashMap::default();
    let mut found = Vec::new();
    for (index, &at_m) in plan.points_m.iter().enumerate() {
        let cell = (at_m / reach_m).floor().as_ivec2();
        let near =
            (0..9).filter_map(|step| cells.get(&(cell + IVec2::new(step % 3, step / 3) - 1)));
        let mut checked = 0;
        for &other in near.flatten() {
            checked += 1;
            let apart_m = at_m.distance_squared(plan.points_m[other]).sqrt();
            let rise_m = heights_m[index] - heights_m[other];
            let shortfall_m = costs.clearance_m(rise_m) + margin_m - apart_m;
            let along_m = plan.distances_m[index] - plan.distances_m[other];
            if shortfall_m > 0.0 && has_doubled_back(along_m, apart_m) {
                let (lower, upper) = if rise_m > 0.0 {
                    (other, index)
                } else {
                    (index, other)
                };
                found.push(ClearanceConflict {
                    lower,
                    upper,
                    shortfall_m,
                });
            }
        }
        cells.entry(cell).or_default().push(index);
        budget.spend(1 + checked / 32).await;
    }
    found
}
