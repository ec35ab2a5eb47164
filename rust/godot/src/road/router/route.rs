//! One search and its result, as a script sees them.

use std::fmt::Display;
use std::sync::Arc;

use backroads_road::SurveyPoint;
use backroads_road::alignment::{FoundRoute, RouteError, SearchProgress};
use godot::global::Error;
use godot::prelude::*;

use crate::road::RoadGenerator;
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
    #[var(no_set)]
    length: f64,
    /// The steepest climb or descent, as rise over run.
    #[var(no_set)]
    steepest_grade: f64,
    /// The radius of the tightest bend, in metres.
    #[var(no_set)]
    tightest_radius: f64,
    /// The deepest cut, in metres.
    #[var(no_set)]
    deepest_cut: f64,
    /// The highest fill, in metres. Bridges do not count.
    #[var(no_set)]
    highest_fill: f64,
    /// The length of all bridges together, in metres.
    #[var(no_set)]
    bridge_length: f64,
    /// An estimate of the cut and fill together, in cubic metres, for comparing routes. It
    /// leaves out the bench that a hillside needs.
    #[var(no_set)]
    earthwork: f64,

    pub(super) tracker: Arc<SearchProgress>,
    points: Option<Arc<[SurveyPoint]>>,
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
        let points = this.bind().points.clone();
        let (Some(points), Some(mut road)) = (points, road) else {
            report::error(&this, "`lay` needs a route that was found, and a road");
            return Error::ERR_INVALID_PARAMETER;
        };
        road.bind_mut().lay_route(&points)
    }

    #[func]
    fn get_progress(&self) -> f64 {
        self.tracker.share()
    }
}

impl RoadGeneratorRoute {
    pub(super) fn searching() -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            status: Self::STATUS_SEARCHING,
            message: GString::new(),
            progress: PhantomVar::default(),
            length: 0.0,
            steepest_grade: 0.0,
            tightest_radius: 0.0,
            deepest_cut: 0.0,
            highest_fill: 0.0,
            bridge_length: 0.0,
            earthwork: 0.0,
            tracker: Arc::default(),
            points: None,
            base,
        })
    }

    pub(super) fn succeed(&mut self, FoundRoute { points, summary }: FoundRoute) {
        (self.status, self.points) = (Self::STATUS_FOUND, Some(points.into()));
        self.length = summary.length_m;
        self.steepest_grade = summary.max_grade;
        self.tightest_radius = summary.min_radius_m;
        self.deepest_cut = summary.max_cut_m;
        self.highest_fill = summary.max_fill_m;
        self.bridge_length = summary.bridge_m;
        self.earthwork = summary.earthwork_m3;
    }

    pub(super) fn fail(&mut self, failure: RouteFailure) {
        (self.status, self.message) = (failure.status, GString::from(&failure.message));
    }
}

/// Why a search ends with no route.
pub struct RouteFailure {
    pub status: i64,
    pub message: String,
}

impl RouteFailure {
    pub fn new(status: i64, message: impl Display) -> Self {
        let message = message.to_string();
        Self { status, message }
    }

    pub fn interrupted(message: &str) -> Self {
        Self::new(RoadGeneratorRoute::STATUS_INTERRUPTED, message)
    }
}

impl From<RouteError> for RouteFailure {
    fn from(error: RouteError) -> Self {
        use RoadGeneratorRoute as Route;
        use RouteError::*;
        let status = match error {
            Invalid(_) => Route::STATUS_INVALID,
            OutsideWorld(_) | OutsideRegion(_) => Route::STATUS_END_OUTSIDE_WORLD,
            InWater(_) => Route::STATUS_END_IN_WATER,
            OffGround(..) | TooNear(..) | TooFar(_) => Route::STATUS_BAD_ENDS,
            CutOff | NoRoute { .. } => Route::STATUS_NO_ROUTE,
        };
        Self::new(status, error)
    }
}
