//! The edits that replace a road's way points, worked out before anything changes.

use glam::{DAffine3, DVec3};

use crate::alignment::SEGMENTS;
use crate::import::{CentreLine, smooth_segments};
use crate::{Road, ShapeWarning, SurveyPoint, WayPoint};

/// The width of a road that is laid for cars: its own, unless that is the default, on which none fits.
pub fn drivable_width_m(width_m: f64) -> f64 {
    const TWO_LANES_M: f64 = 7.0;
    if width_m == 1.0 { TWO_LANES_M } else { width_m }
}

/// Way points that a road is known to build whole, with curves through them.
#[derive(Clone, Debug)]
pub struct WayPointPlan {
    /// In the road's space.
    pub points: Vec<WayPoint>,
    /// Whether the last leads back to the first.
    pub is_closed: bool,
    /// From each to the next.
    pub segments: i64,
}

impl Road {
    /// A way point for each cross-section, which with one segment each give the same shape.
    pub fn way_points_at_rings(&self) -> Result<Vec<WayPoint>, &'static str> {
        if !self.settings().algorithm.is_swept() {
            return Err("Corner and Custom Script take no way points");
        } else if self.follows_way_points() {
            return Err("it already follows way points");
        }
        let points = self.path().rings().map(|ring| WayPoint {
            position_m: ring.position_m,
            rotation: ring.rotation,
            scale: ring.scale,
            auto_heading: false,
            starts_section: false,
            is_bridge: false,
        });
        Ok(points.collect())
    }

    /// The plan for an imported `line` and what the user should know of it, or why there is none.
    /// Those texts name `source`. `width_m` and `segments` are the road's own, kept where they can be.
    pub fn plan_import(
        &self,
        line: &CentreLine,
        source: &str,
        width_m: f64,
        segments: i64,
    ) -> Result<(WayPointPlan, Vec<String>), String> {
        let points = line.survey(drivable_width_m(width_m));
        let smooth = smooth_segments(&points);
        let wanted = if segments == 1 { smooth } else { segments };
        // A road at the limit takes a long time to build, so a long one gets what its bends need.
        let fewer = (1..=smooth.min(wanted - 1)).rev();
        let plan = self
            .plan_way_points(&points, line.is_closed, [wanted].into_iter().chain(fewer))
            .map_err(|problem| format!("{source}, with {} points: {problem}", points.len()))?;
        let mut notes = line.assumptions.clone();
        notes.extend(line.outliers.summary());
        if plan.segments < segments {
            notes.push(format!(
                "`segments` was lowered from {segments} to {}, so that the whole road fits in 16 \
                 million vertices",
                plan.segments
            ));
        }
        let notes = notes.iter().map(|note| format!("{source}: {note}"));
        Ok((plan, notes.collect()))
    }

    /// The plan for a route's true `points`, in a road that has `true_pose` and `segments`.
    pub fn plan_route(
        &self,
        points: &[SurveyPoint],
        true_pose: DAffine3,
        segments: i64,
    ) -> Result<WayPointPlan, ShapeWarning> {
        let to_road = true_pose.inverse();
        let points = points.iter().map(|point| SurveyPoint {
            position_m: to_road.transform_point3(point.position_m),
            ..*point
        });
        let segments = segments.max(SEGMENTS as i64);
        self.plan_way_points(&points.collect::<Vec<_>>(), false, [segments])
    }

    /// It takes the first of `segments` with which every point would be built.
    fn plan_way_points(
        &self,
        points: &[SurveyPoint],
        is_closed: bool,
        segments: impl IntoIterator<Item = i64>,
    ) -> Result<WayPointPlan, ShapeWarning> {
        let mut points = WayPoint::from_survey(points, is_closed);
        if !self.settings().algorithm.is_slab() {
            // A road's width would multiply a rail or a tube.
            points.iter_mut().for_each(|point| point.scale = 1.0);
        }
        let mut problem = ShapeWarning::TooLarge;
        for segments in segments {
            match self.check_way_points(&points, is_closed, segments) {
                Ok(()) => {
                    return Ok(WayPointPlan {
                        points,
                        is_closed,
                        segments,
                    });
                }
                Err(warning) => problem = warning,
            }
        }
        Err(problem)
    }
}

/// Whether a road with this pose is only turned about Y, so that a route keeps its grades in it.
pub fn is_upright(pose: DAffine3) -> bool {
    let (x_axis, y_axis) = (pose.x_axis, pose.y_axis);
    y_axis.abs_diff_eq(DVec3::Y, 1e-6)
        && (x_axis.length() - 1.0).abs() < 1e-5
        && x_axis.cross(y_axis).abs_diff_eq(pose.z_axis, 1e-5)
}
