use std::fmt::Display;
use std::sync::Arc;

use backroads_road::alignment::{FoundRoute, RouteError, RouteSummary, SEGMENTS, SearchProgress};
use backroads_road::{ShapeWarning, SurveyPoint};
use glam::{DAffine3, DVec3};
use godot::global::Error;
use godot::prelude::*;

use crate::road::quick::Replacement;
use crate::road::{RoadGenerator, locked};
use crate::support::report;

/// One search by a [RoadGeneratorRouter], and its result.
///
/// [signal finished] always comes once, and never before the call that made the route returns. So
/// `await router.find_route().finished` gives the route, whose [member status] and
/// [member message] say how it went.
///
/// The measurements are of the centre line as built, and are 0 until a route is found.
#[derive(GodotClass)]
#[class(no_init, tool, base = RefCounted)]
pub struct RoadGeneratorRoute {
    /// How it stands: one of the `STATUS_` constants.
    #[var(no_set)]
    status: i64,
    /// Why there is no route and what to try, or else empty.
    #[var(no_set)]
    message: GString,
    /// From 0 to 1. It never falls, and is 1 only once the search has found a route.
    #[var(get, no_set)]
    progress: PhantomVar<f64>,
    /// The length in metres.
    #[var(get, no_set)]
    length: PhantomVar<f64>,
    /// The steepest climb or descent, as rise over run.
    #[var(get, no_set)]
    steepest_grade: PhantomVar<f64>,
    /// The radius of the tightest bend, in metres.
    #[var(get, no_set)]
    tightest_radius: PhantomVar<f64>,
    /// The deepest cut, in metres.
    #[var(get, no_set)]
    deepest_cut: PhantomVar<f64>,
    /// The highest fill, in metres. Bridges do not count.
    #[var(get, no_set)]
    highest_fill: PhantomVar<f64>,
    /// The length of all bridges together, in metres.
    #[var(get, no_set)]
    bridge_length: PhantomVar<f64>,
    /// An estimate of the cut and fill together, in cubic metres, for comparing routes. It
    /// leaves out the bench that a hillside needs.
    #[var(get, no_set)]
    earthwork: PhantomVar<f64>,

    pub(super) tracker: Arc<SearchProgress>,
    found: Option<Arc<FoundRoute>>,
    base: Base<RefCounted>,
}

#[godot_api]
impl RoadGeneratorRoute {
    /// A route was found.
    #[constant]
    pub const STATUS_FOUND: i64 = 0;
    /// The search is under way.
    #[constant]
    pub const STATUS_SEARCHING: i64 = 1;
    /// The search found no way that keeps to the limits.
    #[constant]
    pub const STATUS_NO_ROUTE: i64 = 2;
    /// An end is in water.
    #[constant]
    pub const STATUS_END_IN_WATER: i64 = 3;
    /// An end is outside the terrain.
    #[constant]
    pub const STATUS_END_OUTSIDE_WORLD: i64 = 4;
    /// The ends are too near each other, too far apart, or too far above or below the ground.
    #[constant]
    pub const STATUS_BAD_ENDS: i64 = 5;
    /// The router is not set up, or a number is not finite. This is logged as an error too.
    #[constant]
    pub const STATUS_INVALID: i64 = 6;
    /// It was cancelled, or replaced by a later request.
    #[constant]
    pub const STATUS_CANCELED: i64 = 7;
    /// The router, the road or the terrain went away, or the ground changed, during the search.
    #[constant]
    pub const STATUS_INTERRUPTED: i64 = 8;

    /// The search has ended, for whatever reason. `route` is this object.
    #[signal]
    fn finished(route: Gd<RoadGeneratorRoute>);

    /// Replaces the way points of `road` with this route's, at the same place in the world. It
    /// turns on [member RoadGenerator.use_curve], and raises [member RoadGenerator.segments] to
    /// 8. A failure logs the cause and changes nothing.
    #[func(gd_self)]
    pub fn lay(this: Gd<Self>, road: Option<Gd<RoadGenerator>>) -> Error {
        let found = this.bind().found.clone();
        let (Some(found), Some(mut road)) = (found, road) else {
            report::error(&this, "`lay` needs a route that was found, and a road");
            return Error::ERR_INVALID_PARAMETER;
        };
        let problem = road.bind_mut().routing_problem();
        if let Some(problem) = problem {
            report::error(&this, problem);
            return Error::ERR_UNAVAILABLE;
        } else if !road.bind_mut().takes_way_points() {
            return Error::ERR_BUSY;
        }
        let planned = road.bind_mut().plan_route(&found.points);
        let Ok(replacement) = planned.inspect_err(|problem| report::error(&this, problem)) else {
            return Error::ERR_PARAMETER_RANGE_ERROR;
        };
        locked::run(&mut road.clone(), move || {
            road.bind_mut().replace_way_points(&replacement)
        });
        Error::OK
    }

    #[func]
    fn get_progress(&self) -> f64 {
        self.tracker.share()
    }

    #[func]
    fn get_length(&self) -> f64 {
        self.measured(|summary| summary.length_m)
    }

    #[func]
    fn get_steepest_grade(&self) -> f64 {
        self.measured(|summary| summary.max_grade)
    }

    #[func]
    fn get_tightest_radius(&self) -> f64 {
        self.measured(|summary| summary.min_radius_m)
    }

    #[func]
    fn get_deepest_cut(&self) -> f64 {
        self.measured(|summary| summary.max_cut_m)
    }

    #[func]
    fn get_highest_fill(&self) -> f64 {
        self.measured(|summary| summary.max_fill_m)
    }

    #[func]
    fn get_bridge_length(&self) -> f64 {
        self.measured(|summary| summary.bridge_m)
    }

    #[func]
    fn get_earthwork(&self) -> f64 {
        self.measured(|summary| summary.earthwork_m3)
    }
}

impl RoadGeneratorRoute {
    pub(super) fn searching() -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            status: Self::STATUS_SEARCHING,
            message: GString::new(),
            progress: PhantomVar::default(),
            length: PhantomVar::default(),
            steepest_grade: PhantomVar::default(),
            tightest_radius: PhantomVar::default(),
            deepest_cut: PhantomVar::default(),
            highest_fill: PhantomVar::default(),
            bridge_length: PhantomVar::default(),
            earthwork: PhantomVar::default(),
            tracker: Arc::default(),
            found: None,
            base,
        })
    }

    pub(super) fn succeed(&mut self, found: FoundRoute) {
        (self.status, self.found) = (Self::STATUS_FOUND, Some(Arc::new(found)));
    }

    pub(super) fn fail(&mut self, setback: Setback) {
        (self.status, self.message) = (setback.status, GString::from(&setback.message));
    }

    fn measured(&self, pick: impl Fn(&RouteSummary) -> f64) -> f64 {
        self.found
            .as_ref()
            .map_or(0.0, |found| pick(&found.summary))
    }
}

/// Why a search ends with no route.
pub struct Setback {
    pub status: i64,
    pub message: String,
}

impl Setback {
    pub fn new(status: i64, message: impl Display) -> Self {
        let message = message.to_string();
        Self { status, message }
    }
}

impl From<RouteError> for Setback {
    fn from(failure: RouteError) -> Self {
        use RoadGeneratorRoute as Route;
        let status = match failure {
            RouteError::Invalid(_) => Route::STATUS_INVALID,
            RouteError::OutsideWorld(_) | RouteError::OutsideRegion(_) => {
                Route::STATUS_END_OUTSIDE_WORLD
            }
            RouteError::InWater(_) => Route::STATUS_END_IN_WATER,
            RouteError::OffGround(..) | RouteError::TooNear(..) | RouteError::TooFar(_) => {
                Route::STATUS_BAD_ENDS
            }
            RouteError::CutOff | RouteError::NoRoute { .. } => Route::STATUS_NO_ROUTE,
            RouteError::Cancelled => Route::STATUS_CANCELED,
        };
        Self::new(status, failure)
    }
}

impl RoadGenerator {
    /// What keeps a route from being laid in it.
    pub(super) fn routing_problem(&mut self) -> Option<&'static str> {
        let axes = self.true_pose().matrix3;
        let is_upright = axes.y_axis.abs_diff_eq(DVec3::Y, 1e-6)
            && (axes.x_axis.length() - 1.0).abs() < 1e-5
            && axes
                .x_axis
                .cross(axes.y_axis)
                .abs_diff_eq(axes.z_axis, 1e-5);
        if let Some(problem) = self.way_point_problem() {
            Some(problem)
        } else if !is_upright {
            Some(
                "the road's node is tilted or scaled: reset its scale, and its rotation in X and Z",
            )
        } else {
            None
        }
    }

    fn true_pose(&mut self) -> DAffine3 {
        self.follow_transform();
        self.built.placement.true_pose()
    }

    fn plan_route(&mut self, points: &[SurveyPoint]) -> Result<Replacement, ShapeWarning> {
        let to_road = self.true_pose().inverse();
        let points = points.iter().map(|point| SurveyPoint {
            position_m: to_road.transform_point3(point.position_m),
            ..*point
        });
        let segments = self.get_segments().max(SEGMENTS as i64);
        self.plan_way_points(&points.collect::<Vec<_>>(), false, [segments])
    }
}
