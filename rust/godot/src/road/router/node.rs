//! The router's properties and methods.

use backroads_base::InvalidValue;
use backroads_road::alignment::{DesignLimits, EFFORTS, EndFit, RouteEnd, RouteRequest};
use glam::DVec2;
use godot::global::Error;
use godot::init::is_editor_hint;

use super::route::{RoadGeneratorRoute as Route, RouteFailure};
use super::search::{RunningSearch, routable};
use crate::convert::IntoCore;
use crate::road::RoadGenerator;
use crate::support::prelude::*;
use crate::support::properties::Choice;
use crate::world;

impl Choice for EndFit {
    const OPTIONS: &[Self] = &[Self::Place, Self::Heading, Self::Pose];
}

class! {
    /// Finds a road from one place to another over a [QuadTreeTerrain], and lays it in a
    /// [RoadGenerator] as ordinary way points.
    ///
    /// Make it a child of a road that has a [member RoadGenerator.terrain], set [member start]
    /// and [member goal], and press Find Route or call [method find_route]. The road goes round
    /// water, gets hairpins on steep ground, and moves as little earth as its length is worth.
    /// The search runs on workers, and the same settings always give the same road.
    pub struct RoadGeneratorRouter: Node {
        road_link: NodeLink,
        start_link: NodeLink,
        goal_link: NodeLink,
        start_end_fit: EndFit,
        goal_end_fit: EndFit,
        limits: DesignLimits,
        search: Option<RunningSearch>,
    }
    properties(check: check_limits) {
        /// The road to lay, whose terrain, width, shoulders, verge and slopes the route suits.
        /// While it is empty, the parent is used.
        #[export]
        road: Option<Gd<RoadGenerator>> => road_link;
        /// Any node that marks where the road starts, such as a [Marker3D] or another road's
        /// last way point.
        #[export]
        start: Option<Gd<Node3D>> => start_link;
        /// Any node that marks where the road ends, up to 100 km away.
        #[export]
        goal: Option<Gd<Node3D>> => goal_link;
        /// How much of [member start] the road meets: one of the `FIT_` constants.
        #[export(enum = (Place, Heading, Pose))]
        start_fit: i64 => start_end_fit;
        /// How much of [member goal] the road meets: one of the `FIT_` constants.
        #[export(enum = (Place, Heading, Pose))]
        goal_fit: i64 => goal_end_fit;

        #[export_group(name = "Limits")]
        /// The steepest climb or descent, as rise over run: 0.06 for a highway, 0.1 for a
        /// mountain pass, 0.2 for a track. Lower values give longer roads with more hairpins.
        #[export(range = (0.005, 0.5, 0.005))]
        max_grade: f64 => limits.max_grade;
        /// The tightest bend of the centre line, in metres: 12 m for hairpins, 400 m for a highway.
        /// It is never under three quarters of the road's width in a bend.
        #[export(range = (5.0, 2000.0, 0.5, exp, suffix = "m"))]
        min_radius: f64 => limits.min_radius_m;
        /// The tightest crest or dip, in metres. A car takes off from a crest of 300 m at 195 km/h.
        /// Raise it for a faster road, at the price of more earthwork.
        #[export(range = (20.0, 20000.0, 1.0, exp, suffix = "m"))]
        min_vertical_radius: f64 => limits.min_vertical_radius_m;
        /// The deepest that the centre line may lie below the ground, in metres. Hairpins on a
        /// steep hillside need about as much as [member min_radius].
        #[export(range = (0.5, 500.0, 0.5, exp, suffix = "m"))]
        max_cut: f64 => limits.max_cut_m;
        /// The highest that the centre line may stand above the ground, in metres. Lower it for a
        /// road that keeps nearer the ground.
        #[export(range = (0.5, 500.0, 0.5, exp, suffix = "m"))]
        max_fill: f64 => limits.max_fill_m;
        /// The longest bridge over water, in metres. It must be about 30 m more than the water is
        /// wide. At 0 the road always goes round.
        #[export(range = (0.0, 10000.0, 1.0, exp, suffix = "m"))]
        max_bridge_length: f64 => limits.max_bridge_m;

        #[export_group(name = "Style")]
        /// How much earthwork counts against length. At 1, a metre more of road is worth 50 m³
        /// less. Lower it for a more direct road, and raise it for one that hugs the ground.
        #[export(range = (0.0, 10.0, 0.05))]
        earthwork_weight: f64 => limits.earthwork_weight;
        /// The bank that tight bends approach. A bend of 120 m radius has half of it.
        #[export(range = (0.0, 20.0, 0.1, suffix = "°"))]
        max_bank_degrees: f64 = DesignLimits::default().max_bank_rad.to_degrees().round(), in 0.0..=20.0;
        /// The share of its width by which the road may widen in tight bends. Raise it if long
        /// vehicles cut the hairpins.
        #[export(range = (0.0, 1.0, 0.01))]
        widening: f64 => limits.widening;
        /// Scales how much the search tries before it settles or gives up. Raise it where a
        /// route that should exist is not found, and lower it for a quicker answer.
        #[export(range = (0.1, 10.0, 0.1))]
        effort: f64 = 1.0, in EFFORTS;
    }
    hidden {
        unnamed_links: VarDictionary, get copied_links::paths, set copied_links::restore;
    }
    members {
        /// The road ends on the ground under or over the node, facing any way.
        #[constant]
        const FIT_PLACE: i64 = 0;
        /// It also runs along the node's +Z, seen from above.
        #[constant]
        const FIT_HEADING: i64 = 1;
        /// It also takes the node's height and pitch, to carry on from another road.
        #[constant]
        const FIT_POSE: i64 = 2;

        /// The search has come further. [param progress] runs from 0 to 1.
        #[signal]
        pub fn progressed(progress: f64);
        /// A search has ended, for whatever reason. It follows that route's own
        /// [signal RoadGeneratorRoute.finished].
        #[signal]
        fn finished(route: Gd<Route>);
    }
}

impl Lifecycle for RoadGeneratorRouter {
    const SCHEDULE: Schedule = schedule::FRAMES;
    const RUNS_IN_EDITOR: bool = true;

    fn warnings(&self) -> Vec<String> {
        let has_one_end = self.get_start().is_some() != self.get_goal().is_some();
        let lone_end = has_one_end.then_some("it has one end: set both `start` and `goal`");
        let problem = routable(self.get_active_road()).err().or(lone_end);
        Vec::from_iter(problem.map(|problem| format!("No route can be found, since {problem}.")))
    }

    fn on_frame(&mut self) {
        self.follow_search();
        if is_editor_hint() {
            // They depend on other nodes, which do not say when they change.
            self.show_warnings("set-up", &self.warnings());
        } else if self.search.is_none() {
            self.base_mut().set_process_internal(false);
        }
    }

    fn on_exit(&mut self) {
        self.abandon(Route::STATUS_INTERRUPTED, "the router left the scene");
    }
}

#[godot_api(secondary)]
impl RoadGeneratorRouter {
    /// Starts a search from [member start] to [member goal], in place of any that is under way.
    /// Await the result's [signal RoadGeneratorRoute.finished]. If a route is found and [param lay]
    /// is true, it has replaced the road's way points by then. Otherwise nothing has changed.
    #[func]
    fn find_route(&mut self, #[opt(default = true)] lay: bool) -> Gd<Route> {
        let end = |node: Option<Gd<Node3D>>, fit| {
            let node = node.filter(|node| node.is_inside_tree())?;
            let mut pose = node.get_global_transform().into_core();
            pose.translation += world::origin_m(&node);
            Some(RouteEnd::fitting(pose, fit))
        };
        let ends = [
            end(self.get_start(), self.start_end_fit),
            end(self.get_goal(), self.goal_end_fit),
        ];
        self.begin(ends, lay)
    }

    /// As [method find_route], between two places on the ground in true world coordinates.
    #[func]
    fn find_route_between(
        &mut self,
        from_x: f64,
        from_z: f64,
        to_x: f64,
        to_z: f64,
        #[opt(default = true)] lay: bool,
    ) -> Gd<Route> {
        let ends_m = [DVec2::new(from_x, from_z), DVec2::new(to_x, to_z)];
        self.begin(ends_m.map(|at_m| Some(RouteEnd::at(at_m))), lay)
    }

    /// Ends the search that is under way, if any, with
    /// [constant RoadGeneratorRoute.STATUS_CANCELED].
    #[func]
    fn cancel(&mut self) {
        self.abandon(Route::STATUS_CANCELED, "the search was cancelled");
    }

    /// The route that is being searched for, or `null`.
    #[func]
    fn get_pending_route(&self) -> Option<Gd<Route>> {
        self.search.as_ref().map(|search| search.route.clone())
    }

    /// The road that is laid: [member road], or else the parent.
    #[func]
    fn get_active_road(&self) -> Option<Gd<RoadGenerator>> {
        self.road_link.or_parent_of(&self.base())
    }
}

impl RoadGeneratorRouter {
    fn check_limits(&self) -> Result<(), InvalidValue> {
        self.limits.check()
    }

    fn begin(&mut self, ends: [Option<RouteEnd>; 2], lays: bool) -> Gd<Route> {
        self.abandon(Route::STATUS_CANCELED, "a later request took its place");
        let route = Route::searching();
        match self.start_search(&route, ends, lays) {
            Ok(search) => {
                self.search = Some(search);
                self.base_mut().set_process_internal(true);
            }
            Err(failure) => {
                if failure.status == Route::STATUS_INVALID {
                    self.error(&failure.message);
                }
                self.finish(route.clone(), Some(failure));
            }
        }
        route
    }

    fn start_search(
        &self,
        route: &Gd<Route>,
        ends: [Option<RouteEnd>; 2],
        lays: bool,
    ) -> Result<RunningSearch, RouteFailure> {
        let invalid = |problem| RouteFailure::new(Route::STATUS_INVALID, problem);
        if !self.base().is_inside_tree() {
            return Err(invalid("add the router to the scene tree first"));
        }
        let (road, land) = routable(self.get_active_road()).map_err(invalid)?;
        let [Some(from), Some(to)] = ends else {
            return Err(invalid("set `start` and `goal` to nodes in the scene"));
        };
        let (fields, slopes) = (road.bind(), road.bind().slope_profile());
        let verge_m = slopes.verge_m + fields.get_shoulder_width();
        let steepest_deg = slopes.cut_slope_deg.max(slopes.fill_slope_deg);
        let limits = (self.limits).for_road(fields.get_width(), verge_m, steepest_deg);
        let mut request = RouteRequest::new(from, to, limits);
        request.limits.max_bank_rad = self.max_bank_degrees.to_radians();
        request.effort = self.effort;
        request.check(&land)?;
        Ok(RunningSearch::start(route, &road, land, request, lays))
    }

    fn follow_search(&mut self) {
        let Some(mut search) = self.search.take() else {
            return;
        };
        let outcome = search.poll();
        if let Some(share) = search.take_progress() {
            signal::emit_later(&self.base(), "progressed", vslice![share]);
        }
        match outcome {
            Ok(None) => self.search = Some(search),
            Err(failure) => self.finish(search.route, Some(failure)),
            Ok(Some(_)) if !search.lays => self.finish(search.route, None),
            // New way points run users' code, which may call this node.
            Ok(road) => self.run_locked(|router| {
                let code = router.with_user_code(|_| Route::lay(search.route.clone(), road));
                let failure = RouteFailure::interrupted("the road took no way points");
                router.finish(search.route, (code != Error::OK).then_some(failure));
            }),
        }
    }

    fn abandon(&mut self, status: i64, reason: &str) {
        if let Some(search) = self.search.take() {
            self.finish(search.route, Some(RouteFailure::new(status, reason)));
        }
    }

    /// The signals come later, so that a caller has had time to await them, and the road to build.
    /// The queued argument keeps the route alive until then, even if this node goes.
    fn finish(&self, mut route: Gd<Route>, failure: Option<RouteFailure>) {
        if let Some(failure) = failure {
            route.bind_mut().fail(failure);
        }
        signal::emit_later(&route, "finished", vslice![route]);
        signal::emit_later(&self.base(), "finished", vslice![route]);
    }
}
