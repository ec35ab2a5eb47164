//! One search on the workers, for as long as its road and ground stay as they were.

use backroads_jobs::Task;
use backroads_road::alignment::{FoundRoute, RouteError, RouteRequest, RouteSearch};
use godot::prelude::*;

use super::route::{RoadGeneratorRoute, RouteFailure};
use crate::road::RoadGenerator;
use crate::terrain::UncutTerrain;

/// Dropping it stops the search.
pub struct RunningSearch {
    pub route: Gd<RoadGeneratorRoute>,
    task: Task<Result<FoundRoute, RouteError>>,
    road: InstanceId,
    land: UncutTerrain,
    pub lays: bool,
    reported_share: f64,
}

impl RunningSearch {
    pub fn start(
        route: &Gd<RoadGeneratorRoute>,
        road: &Gd<RoadGenerator>,
        land: UncutTerrain,
        request: RouteRequest,
        lays: bool,
    ) -> Self {
        let mut search = RouteSearch::new(land.clone(), request, route.bind().tracker.clone());
        Self {
            route: route.clone(),
            task: Task::sliced(move || search.advance()),
            road: road.instance_id(),
            land,
            lays,
            reported_share: 0.0,
        }
    }

    /// Its road, once a route is found.
    pub fn poll(&mut self) -> Result<Option<Gd<RoadGenerator>>, RouteFailure> {
        let road = self.road().map_err(RouteFailure::interrupted)?;
        match self.task.poll() {
            Some(found) => self.route.bind_mut().succeed(found?),
            // The worker has panicked, and said so.
            None if self.task.is_idle() => {
                return Err(RouteFailure::interrupted("the search failed"));
            }
            None => return Ok(None),
        }
        Ok(Some(road))
    }

    /// How far it has come, if that is further than when last asked.
    pub fn take_progress(&mut self) -> Option<f64> {
        let share = self.route.bind().tracker.share();
        (share > std::mem::replace(&mut self.reported_share, share)).then_some(share)
    }

    fn road(&self) -> Result<Gd<RoadGenerator>, &'static str> {
        let road = Gd::<RoadGenerator>::try_from_instance_id(self.road);
        let road = road.map_err(|_| "the road was freed")?;
        if road.bind().get_terrain().is_none() {
            return Err("the road's terrain was freed or taken away");
        }
        let (road, land) = routable(Some(road))?;
        ((land == self.land).then_some(road)).ok_or("the ground changed during the search")
    }
}

/// A road that can be routed, with its ground.
pub fn routable(
    road: Option<Gd<RoadGenerator>>,
) -> Result<(Gd<RoadGenerator>, UncutTerrain), &'static str> {
    let mut road = road.ok_or("there is no road: set `road`, or put the router under one")?;
    let terrain = road.bind().get_terrain();
    let mut terrain = terrain.ok_or("the road has no terrain: set its `terrain`")?;
    let problem = road.bind_mut().routing_problem();
    let land = terrain.bind_mut().uncut();
    problem.map_or(Ok((road, land)), Err)
}
