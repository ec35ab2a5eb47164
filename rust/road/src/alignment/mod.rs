//! Finds the alignment of a road from one place to another.
//!
//! 1. A coarse map of the cost to the goal, which knows nothing of bends (`cost_map`).
//! 2. A search through arcs of any heading, led by that map and within the limits (`beam_search`).
//! 3. The arcs are eased into one another (`horizontal`), and given the best heights (`vertical`).
//! 4. The road is built from its way points and measured (`validate`). Where it breaks a limit,
//!    step 3 is done again more closely, and failing that the search avoids the place.
//!
//! The same request gives the same bits on any platform: the route comes from IEEE 754
//! arithmetic and `libm` alone, and every bound on work is a count, never a time. The steps are
//! `async` only so that a [`RouteSearch`] can stop between slices.

mod arc;
pub(crate) mod banded;
mod beam_search;
mod cost_map;
mod cost_model;
mod error;
mod height_cache;
mod horizontal;
mod progress;
mod refine;
mod request;
mod sampled_arc;
mod search_tree;
mod validate;
mod vertical;
mod way_points;

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

pub use error::{RouteError, WhichEnd};
pub use progress::SearchProgress;
pub use request::{DesignLimits, EFFORTS, EndFit, MAX_DISTANCE_M, RouteEnd, RouteRequest};
pub use validate::{RouteSummary, SEGMENTS};

use crate::{Land, SurveyPoint};
use beam_search::BeamSearch;
use cost_map::CostMap;
use cost_model::CostModel;
use height_cache::HeightCache;
use progress::WorkBudget;

const ATTEMPTS: u32 = 5;
/// How many of them may end without reaching the goal. Those cost the most.
const DEAD_ENDS: u32 = 2;

/// A road that keeps to its limits, when it is built with curves through its points.
#[derive(Clone, Debug, PartialEq)]
pub struct FoundRoute {
    /// In true coordinates, from the start to the goal. The first and last spans are straight,
    /// so two routes that share an end with a heading and a grade join smoothly.
    pub points: Vec<SurveyPoint>,
    /// What was measured on it.
    pub summary: RouteSummary,
}

/// Finds a route on the calling thread. [`RouteSearch`] does the same in slices.
pub fn find(
    land: &dyn Land,
    request: &RouteRequest,
    progress: &SearchProgress,
) -> Result<FoundRoute, RouteError> {
    let mut work = std::pin::pin!(route(land, request, progress));
    loop {
        if let Some(outcome) = advance(work.as_mut()) {
            return outcome;
        }
    }
}

/// A search in progress, which any thread may carry on. Dropping it ends it.
pub struct RouteSearch {
    work: Pin<Box<dyn Future<Output = Result<FoundRoute, RouteError>> + Send>>,
}

impl RouteSearch {
    /// Does no work yet.
    pub fn new(
        land: impl Land + Send + 'static,
        request: RouteRequest,
        progress: Arc<SearchProgress>,
    ) -> Self {
        let work = Box::pin(async move { route(&land, &request, &progress).await });
        Self { work }
    }

    /// Works for well under a millisecond as a rule. Once it gives an outcome, drop the search.
    pub fn advance(&mut self) -> Option<Result<FoundRoute, RouteError>> {
        advance(self.work.as_mut())
    }
}

fn advance(
    work: Pin<&mut (impl Future<Output = Result<FoundRoute, RouteError>> + ?Sized)>,
) -> Option<Result<FoundRoute, RouteError>> {
    match work.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => Some(outcome),
        Poll::Pending => None,
    }
}

async fn route(
    land: &dyn Land,
    request: &RouteRequest,
    progress: &SearchProgress,
) -> Result<FoundRoute, RouteError> {
    request.check(land)?;
    let mut costs = CostModel::new(land, request);
    let mut ground = HeightCache::new(land, costs.origin_m);
    let mut budget = WorkBudget::new(progress);
    let (mut trouble_m, mut dead_ends) = (Vec::new(), 0);
    for attempt in 0..ATTEMPTS {
        budget.begin_attempt();
        let Some(cost_map) =
            CostMap::new(&ground, &costs, &trouble_m, dead_ends, &mut budget).await
        else {
            dead_ends += 1;
            if dead_ends == DEAD_ENDS {
                return Err(RouteError::CutOff);
            }
            continue;
        };
        let search = BeamSearch::new(&mut ground, &costs, &cost_map, dead_ends);
        match search.run(&mut budget).await {
            Ok(line) => match refine::refine(&ground, &costs, &line, &mut budget).await {
                Ok(found) => {
                    progress.reach(1.0);
                    return Ok(found);
                }
                Err(places_m) => trouble_m.extend(places_m),
            },
            Err(nearest_m) => {
                trouble_m.push(nearest_m);
                dead_ends += 1;
            }
        }
        if dead_ends == DEAD_ENDS {
            break;
        }
        costs.caution = f64::from(attempt + 1 - dead_ends);
    }
    let near_m = costs.origin_m + trouble_m.last().copied().unwrap_or_default();
    Err(RouteError::NoRoute { near_m })
}
