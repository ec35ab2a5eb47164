//! Starts, follows and ends a router's searches.

use backroads_road::alignment::{FoundRoute, RouteEnd, RouteRequest};
use glam::{DVec2, Vec3Swizzles};
use godot::global::Error;
use godot::prelude::*;

use super::job::Job;
use super::node::{Fit, RoadGeneratorRouter};
use super::route::{RoadGeneratorRoute as Route, Setback};
use crate::compat::free_guard;
use crate::convert::IntoCore;
use crate::origin;
use crate::road::{RoadGenerator, locked};
use crate::support::{report, signal};
use crate::terrain::UncutTerrain;

/// Stands in for a road's default width, on which no car fits.
const TWO_LANES_M: f64 = 7.0;

/// A search under way.
pub struct Pending {
    route: Gd<Route>,
    job: Job,
    road: InstanceId,
    site: UncutTerrain,
    lays: bool,
    reported: f64,
}

#[godot_api(secondary)]
impl RoadGeneratorRouter {
    /// Starts a search from [member start] to [member goal], in place of any that is under way.
    /// Await the result's [signal RoadGeneratorRoute.finished]. If a route is found and [param lay]
    /// is true, it has replaced the road's way points by then. Otherwise nothing has changed.
    #[func]
    fn find_route(&mut self, #[opt(default = true)] lay: bool) -> Gd<Route> {
        let fits = [self.settings.start_fit, self.settings.goal_fit];
        let ends = [0, 1].map(|index| {
            let node = self.end_links[index].get::<Node3D>();
            Some(end_at(
                &node.filter(|node| node.is_inside_tree())?,
                fits[index],
            ))
        });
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
        self.pending.as_ref().map(|pending| pending.route.clone())
    }

    /// The road that is laid: [member road], or else the parent.
    #[func]
    fn get_active_road(&self) -> Option<Gd<RoadGenerator>> {
        self.road_link.or_parent_of(&self.base())
    }

    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    pub(super) fn get_setup_warnings(&self) -> PackedStringArray {
        let [has_start, has_goal] = [0, 1].map(|end| self.end_links[end].get::<Node>().is_some());
        let lone_end =
            (has_start != has_goal).then_some("it has one end: set both `start` and `goal`");
        let problem = setting(self.get_active_road()).err().or(lone_end);
        let sentence = |problem| GString::from(&format!("No route can be found, since {problem}."));
        problem.into_iter().map(sentence).collect()
    }
}

impl RoadGeneratorRouter {
    fn begin(&mut self, ends: [Option<RouteEnd>; 2], lays: bool) -> Gd<Route> {
        self.abandon(Route::STATUS_CANCELED, "a later request took its place");
        let route = Route::searching();
        match self.request(ends) {
            Ok((road, site, request)) => {
                self.pending = Some(Pending {
                    job: Job::start(site.clone(), request, route.bind().tracker.clone()),
                    route: route.clone(),
                    road: road.instance_id(),
                    site,
                    lays,
                    reported: 0.0,
                });
                self.base_mut().set_process_internal(true);
            }
            Err(setback) => {
                if setback.status == Route::STATUS_INVALID {
                    report::error(&self.to_gd(), &setback.message);
                }
                self.fail(route.clone(), setback);
            }
        }
        route
    }

    fn request(
        &self,
        ends: [Option<RouteEnd>; 2],
    ) -> Result<(Gd<RoadGenerator>, UncutTerrain, RouteRequest), Setback> {
        let invalid = |problem| Setback::new(Route::STATUS_INVALID, problem);
        if !self.base().is_inside_tree() {
            return Err(invalid("add the router to the scene tree first"));
        }
        let (road, site) = setting(self.get_active_road()).map_err(invalid)?;
        let [Some(from), Some(to)] = ends else {
            return Err(invalid("set `start` and `goal` to nodes in the scene"));
        };
        let mut request = RouteRequest::new(from, to, self.settings.limits);
        request.effort = self.settings.effort;
        let (limits, fields) = (&mut request.limits, road.bind());
        let profile = fields.profile();
        let width_m = Some(fields.get_width()).filter(|&width_m| width_m != 1.0);
        limits.width_m = width_m.unwrap_or(TWO_LANES_M);
        limits.verge_m = profile.verge_m + fields.get_shoulder_width();
        let steepest_deg = profile.cut_slope_deg.max(profile.fill_slope_deg);
        // Unlike `tan`, this is the same on every platform.
        let slope = DVec2::from_angle(steepest_deg.to_radians());
        limits.embankment_slope = slope.y / slope.x;
        drop(fields);
        request.check(&site)?;
        Ok((road, site, request))
    }

    pub(super) fn follow_search(&mut self) {
        let Some(mut pending) = self.pending.take() else {
            return;
        };
        let road = match pending.road() {
            Ok(road) => road,
            Err(problem) => {
                return self.fail(
                    pending.route,
                    Setback::new(Route::STATUS_INTERRUPTED, problem),
                );
            }
        };
        let outcome = pending.job.poll();
        let share = pending.route.bind().tracker.share();
        if share > std::mem::replace(&mut pending.reported, share) {
            signal::emit_later(&self.base(), "progressed", vslice![share]);
        }
        match outcome {
            None => self.pending = Some(pending),
            Some(Ok(found)) => self.succeed(pending.route, found, pending.lays.then_some(road)),
            Some(Err(failure)) => self.fail(pending.route, failure.into()),
        }
    }

    pub(super) fn interrupt(&mut self) {
        self.abandon(Route::STATUS_INTERRUPTED, "the router left the scene");
    }

    fn abandon(&mut self, status: i64, reason: &str) {
        if let Some(pending) = self.pending.take() {
            self.fail(pending.route, Setback::new(status, reason));
        }
    }

    fn succeed(
        &mut self,
        mut route: Gd<Route>,
        found: FoundRoute,
        road: Option<Gd<RoadGenerator>>,
    ) {
        route.bind_mut().succeed(found);
        // New way points run users' code, which may call this node.
        let mut laid = route.clone();
        locked::run(&mut free_guard::open(self), move || {
            if road.is_some() && Route::lay(laid.clone(), road) != Error::OK {
                let setback =
                    Setback::new(Route::STATUS_INTERRUPTED, "the road took no way points");
                laid.bind_mut().fail(setback);
            }
        });
        self.announce(route);
    }

    fn fail(&mut self, mut route: Gd<Route>, setback: Setback) {
        route.bind_mut().fail(setback);
        self.announce(route);
    }

    /// Later, so that a caller has had time to await it, and the road to build. The queued
    /// argument keeps the route alive until then, even if this node goes.
    fn announce(&self, route: Gd<Route>) {
        signal::emit_later(&route, "finished", vslice![route]);
        signal::emit_later(&self.base(), "finished", vslice![route]);
    }
}

impl Pending {
    /// Its road, while the search still stands for it.
    fn road(&self) -> Result<Gd<RoadGenerator>, &'static str> {
        let road = Gd::<RoadGenerator>::try_from_instance_id(self.road);
        let road = road.map_err(|_| "the road was freed")?;
        if road.bind().get_terrain().is_none() {
            return Err("the road's terrain was freed or taken away");
        }
        let (road, site) = setting(Some(road))?;
        (site == self.site)
            .then_some(road)
            .ok_or("the ground changed during the search")
    }
}

/// A road that can be routed, with its ground.
fn setting(
    road: Option<Gd<RoadGenerator>>,
) -> Result<(Gd<RoadGenerator>, UncutTerrain), &'static str> {
    let mut road = road.ok_or("there is no road: set `road`, or put the router under one")?;
    let terrain = road.bind().get_terrain();
    let mut terrain = terrain.ok_or("the road has no terrain: set its `terrain`")?;
    let problem = road.bind_mut().routing_problem();
    let site = terrain.bind_mut().uncut();
    problem.map_or(Ok((road, site)), Err)
}

fn end_at(node: &Gd<Node3D>, fit: Fit) -> RouteEnd {
    let pose = node.get_global_transform().into_core();
    let (at_m, forward) = (origin::position_m(node) + pose.translation, pose.z_axis);
    RouteEnd {
        position_m: at_m.xz(),
        height_m: (fit == Fit::Pose).then_some(at_m.y),
        heading: (fit != Fit::Place).then_some(forward.xz()),
        grade: (fit == Fit::Pose).then(|| forward.y / forward.xz().length()),
    }
}
