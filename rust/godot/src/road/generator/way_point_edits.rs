//! The ways in which a road's way points are made, replaced and draped.

use std::fmt::Display;

use backroads_road::import::{self, CentreLine, CurvePoint, ImportError};
use backroads_road::{DrapeError, SurveyPoint, WayPoint, WayPointPlan, is_upright};
use godot::classes::file_access::ModeFlags;
use godot::classes::{Curve3D, FileAccess};
use godot::global::Error;

use super::RoadGenerator;
use crate::convert::IntoCore;
use crate::road::endless::RoadGeneratorEndless;
use crate::road::way_point::RoadGeneratorWayPoint;
use crate::support::generated;
use crate::support::prelude::*;

#[godot_api(secondary)]
impl RoadGenerator {
    /// Adds a way point at each cross-section, with its posture and width, and sets
    /// [member segments] to 1, so that the shape stays and can then be edited point by point.
    #[func]
    pub fn create_way_points(&mut self) {
        match self.model().way_points_at_rings() {
            Err(problem) => self.warn(problem),
            Ok(points) if self.takes_way_points() => {
                self.add_way_points(&points);
                self.set_segments(1);
                self.set_closed_path(false);
            }
            Ok(_) => {}
        }
    }

    /// Replaces the way points with those of a GPX file, or of a CSV file with columns such as
    /// `x,y,height,width`, `lat,lon` or `left_x,left_y,right_x,right_y`. East is +X and north is -Z.
    /// A lap sets [member closed_path]. A recording's bad fixes and heights are dropped: see
    /// [method get_import_outliers].
    ///
    /// With no widths in the file, the road takes [member width], or 7 m while that is 1.
    /// [member segments] is raised to suit the bends, while it is 1, and lowered if the road would
    /// be too large to build. A failure logs the line and the cause, and changes nothing. A file
    /// may hold 64 MB and 250,000 points.
    #[func]
    pub fn import_way_points(&mut self, path: GString) -> Error {
        let source = format!("\"{path}\"");
        let Some(mut file) = FileAccess::open(&path, ModeFlags::READ) else {
            let code = FileAccess::get_open_error();
            let cure = "check the path, and that an export includes the file as it is";
            return self.refuse(code, format!("{source} cannot be opened: {cure}"));
        };
        let length = file.get_length();
        let line = import::check_file_size(length)
            .and_then(|()| import::from_file(file.get_buffer(length as i64).as_slice()));
        self.import(line, &source, Error::ERR_PARSE_ERROR)
    }

    /// Replaces the way points with enough to follow [param curve], which is in this node's space.
    /// Its tilt becomes banking. The rest is as in [method import_way_points].
    #[func]
    pub fn import_curve(&mut self, curve: Option<Gd<Curve3D>>) -> Error {
        let Some(curve) = curve else {
            return self.refuse(Error::ERR_INVALID_PARAMETER, "`curve` is null");
        };
        let points = (0..curve.get_point_count()).map(|index| CurvePoint {
            position_m: curve.get_point_position(index).into_core(),
            in_m: curve.get_point_in(index).into_core(),
            out_m: curve.get_point_out(index).into_core(),
            tilt_rad: curve.get_point_tilt(index).into(),
        });
        let line = import::from_curve(&points.collect::<Vec<_>>(), curve.is_closed());
        self.import(line, "the curve", Error::ERR_INVALID_DATA)
    }

    /// How many readings the last import that worked did not believe. `fixes` were in the wrong
    /// place and were left out, `heights` were corrected, and `steep_heights` were cut or filled
    /// to a grade of 40%. All are 0 for a clean file, and the scene does not save them.
    #[func]
    pub fn get_import_outliers(&self) -> VarDictionary {
        vdict! {
            "fixes" => self.outliers.fixes as i64,
            "heights" => self.outliers.heights as i64,
            "steep_heights" => self.outliers.steep_heights as i64,
        }
    }

    /// Moves each way point up or down, and pitches it, so that the road follows the uncut ground
    /// of [member terrain] within [member drape_max_grade] and [member drape_vertical_radius]. The
    /// road follows only as closely as its way points lie: 20 to 50 m apart suits hills. One that
    /// has none gets them from [method create_way_points] first.
    #[func]
    pub fn drape(&mut self) -> Error {
        let Some(mut terrain) = self.get_terrain() else {
            let problem = "set `terrain` before calling `drape`";
            return self.refuse(Error::ERR_UNCONFIGURED, problem);
        };
        if self.excerpt.is_some() {
            let problem = "an endless road follows the ground by itself, and cannot be draped";
            return self.refuse(Error::ERR_UNAVAILABLE, problem);
        }
        if self.algorithm().is_swept() && !self.model().has_way_points() {
            self.create_way_points();
        }
        let (pose, grading, land) = (self.true_pose(), self.grading, terrain.bind_mut().uncut());
        match self.model().draped(&land, pose, grading) {
            Ok(points) => {
                self.way_point_list.place(&self.base(), &points);
                Error::OK
            }
            Err(error @ DrapeError::NoWayPoints) => self.refuse(Error::ERR_UNCONFIGURED, error),
            Err(error) => self.refuse(Error::ERR_INVALID_DATA, error),
        }
    }
}

impl RoadGenerator {
    /// What keeps a route from being laid in it.
    pub fn routing_problem(&mut self) -> Option<&'static str> {
        let tilted =
            "the road's node is tilted or scaled: reset its scale, and its rotation in X and Z";
        (self.way_point_problem()).or_else(|| (!is_upright(self.true_pose())).then_some(tilted))
    }

    /// Replaces the way points with a route's true `points`. A failure logs the cause.
    pub fn lay_route(&mut self, points: &[SurveyPoint]) -> Error {
        if let Some(problem) = self.routing_problem() {
            return self.refuse(Error::ERR_UNAVAILABLE, problem);
        } else if !self.takes_way_points() {
            return Error::ERR_BUSY;
        }
        let (pose, segments) = (self.true_pose(), self.get_segments());
        match self.model().plan_route(points, pose, segments) {
            Ok(plan) => self.run_locked(move |road| road.replace_way_points(&plan)),
            Err(problem) => return self.refuse(Error::ERR_PARAMETER_RANGE_ERROR, problem),
        }
        Error::OK
    }

    fn import(
        &mut self,
        line: Result<CentreLine, ImportError>,
        source: &str,
        code: Error,
    ) -> Error {
        if let Some(problem) = self.way_point_problem() {
            return self.refuse(Error::ERR_UNAVAILABLE, problem);
        }
        let line = match line {
            Ok(line) => line,
            Err(error) => return self.refuse(code, error.describe(source)),
        };
        if !self.takes_way_points() {
            return Error::ERR_BUSY;
        }
        let (width_m, segments) = (self.get_width(), self.get_segments());
        match self.model().plan_import(&line, source, width_m, segments) {
            Ok((plan, notes)) => {
                notes.iter().for_each(|note| self.warn(note));
                self.outliers = line.outliers;
                self.replace_way_points(&plan);
                Error::OK
            }
            Err(problem) => self.refuse(Error::ERR_PARAMETER_RANGE_ERROR, problem),
        }
    }

    fn refuse(&self, code: Error, problem: impl Display) -> Error {
        self.error(problem);
        code
    }

    /// Why it would not follow way points, whichever they were.
    fn way_point_problem(&self) -> Option<&'static str> {
        let endless = tree::children_of::<RoadGeneratorEndless>(&self.base());
        if !self.algorithm().is_swept() {
            Some("the road's algorithm takes no way points: choose another")
        } else if endless.iter().any(|it| !it.is_queued_for_deletion()) {
            Some("the road is endless, and ignores way points: use another road")
        } else {
            None
        }
    }

    /// Whether way points can be added now. If not, it says when.
    fn takes_way_points(&mut self) -> bool {
        let is_able = tree::takes_children(&mut self.base_mut());
        if !is_able {
            self.error("add way points from its own `_ready`, or later");
        }
        is_able
    }

    /// Frees the way points among its children, and follows curves through new ones.
    fn replace_way_points(&mut self, plan: &WayPointPlan) {
        self.remove_way_points();
        self.add_way_points(&plan.points);
        self.set_use_curve(true);
        self.set_closed_path(plan.is_closed);
        self.set_segments(plan.segments);
    }

    pub(super) fn remove_way_points(&mut self) {
        self.with_user_code(|road| {
            let children = tree::children_of::<RoadGeneratorWayPoint>(road).into_iter();
            children.rev().map(Gd::upcast).for_each(generated::discard);
        });
    }

    /// Adds `points` as children, and follows them and no others.
    pub(super) fn add_way_points(&mut self, points: &[WayPoint]) {
        let has_others = !tree::children_of::<RoadGeneratorWayPoint>(&self.base()).is_empty();
        let nodes = Vec::from_iter(points.iter().map(RoadGeneratorWayPoint::from_point));
        self.with_user_code(|road| {
            // Godot neither saves nor copies a node that an instance of a scene owns.
            let may_own = road.get_scene_file_path().is_empty() || tree::is_edited_root(road);
            let owner = road.get_owner().or(may_own.then(|| road.clone().upcast()));
            for (index, mut node) in nodes.iter().cloned().enumerate() {
                node.set_name(&format!("WayPoint{index}"));
                road.add_child_ex(&node).force_readable_name(true).done();
                node.set_owner(owner.as_ref());
            }
        });
        self.set_auto_collect(!has_others);
        if has_others {
            self.set_way_points(nodes.into_iter().map(Some).collect());
        }
    }
}

/// Call as `road` is packed. One that made way points before it had an owner owns them itself, and
/// its level would be saved without them.
pub fn hand_way_points_to_owner(road: &Gd<Node3D>) {
    let is_instance = !road.get_scene_file_path().is_empty();
    let Some(owner) = road.get_owner().filter(|_| !is_instance) else {
        return;
    };
    for mut point in tree::children_of::<RoadGeneratorWayPoint>(road) {
        if point.get_owner() == Some(road.clone().upcast()) {
            point.set_owner(&owner);
        }
    }
}
