//! Finds a road from one place to another.
//!
//! 1. A coarse map of the cost to the goal, which knows nothing of bends (`guide`).
//! 2. A search through arcs of any heading, led by that map and held to every limit (`explore`).
//! 3. The arcs are eased into one another (`plan`), and given the best heights (`profile`).
//! 4. The road is built from its way points and measured (`inspect`). Where it breaks a limit,
//!    step 3 is done again more closely, and failing that the search avoids the place.
//!
//! The same request gives the same bits on any platform: the route comes from IEEE 754
//! arithmetic and `libm` alone, and every bound on work is a count, never a time. The steps are
//! `async` only so that a [`Search`] can stop between slices.

mod arc;
pub(crate) mod banded;
mod explore;
mod failure;
mod finish;
mod ground;
mod guide;
mod inspect;
mod pace;
mod plan;
mod profile;
mod request;
mod rules;
mod spacing;
mod stride;
mod trail;

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

pub use failure::{Failure, Which};
pub use inspect::{SEGMENTS, Summary};
pub use pace::Progress;
pub use request::{EFFORTS, End, Limits, MAX_DISTANCE_M, Request};

use crate::{Land, SurveyPoint};
use explore::Explorer;
use ground::Ground;
use guide::Guide;
use pace::Pace;
use rules::Rules;

const ATTEMPTS: u32 = 5;
/// How many of them may end without reaching the goal. Those cost the most.
const DEAD_ENDS: u32 = 2;

/// A road that keeps to its limits, when it is built with curves through its points.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// In true coordinates, from the start to the goal. The first and last spans are straight,
    /// so two routes that share an end with a heading and a grade join smoothly.
    pub points: Vec<SurveyPoint>,
    /// What was measured on it.
    pub summary: Summary,
}

/// Finds a route on the calling thread. [`Search`] does the same in slices.
pub fn find(land: &dyn Land, request: &Request, progress: &Progress) -> Result<Found, Failure> {
    let mut work = std::pin::pin!(route(land, request, progress));
    loop {
        if let Some(outcome) = advance(work.as_mut(), progress) {
            return outcome;
        }
    }
}

/// A search in progress, which any thread may carry on.
pub struct Search {
    work: Pin<Box<dyn Future<Output = Result<Found, Failure>> + Send>>,
    progress: Arc<Progress>,
}

impl Search {
    /// Does no work yet.
    pub fn new(
        land: impl Land + Send + 'static,
        request: Request,
        progress: Arc<Progress>,
    ) -> Self {
        let shared = progress.clone();
        let work = Box::pin(async move { route(&land, &request, &shared).await });
        Self { work, progress }
    }

    /// Works for well under a millisecond as a rule. Once it gives an outcome, drop the search.
    pub fn advance(&mut self) -> Option<Result<Found, Failure>> {
        advance(self.work.as_mut(), &self.progress)
    }
}

fn advance(
    work: Pin<&mut (impl Future<Output = Result<Found, Failure>> + ?Sized)>,
    progress: &Progress,
) -> Option<Result<Found, Failure>> {
    if progress.is_cancelled() {
        return Some(Err(Failure::Cancelled));
    }
    match work.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => Some(outcome),
        Poll::Pending => None,
    }
}

async fn route(land: &dyn Land, request: &Request, progress: &Progress) -> Result<Found, Failure> {
    request.check(land)?;
    let mut rules = Rules::new(land, request);
    let mut ground = Ground::new(land, rules.origin_m);
    let mut pace = Pace::new(progress);
    let (mut trouble_m, mut dead_ends) = (Vec::new(), 0);
    for attempt in 0..ATTEMPTS {
        pace.begin_attempt();
        let Some(guide) = Guide::new(&ground, &rules, &trouble_m, dead_ends, &mut pace).await
        else {
            dead_ends += 1;
            if dead_ends == DEAD_ENDS {
                return Err(Failure::CutOff);
            }
            continue;
        };
        let explorer = Explorer::new(&mut ground, &rules, &guide, dead_ends);
        match explorer.run(&mut pace).await {
            Ok(line) => match finish::finish(&ground, &rules, &line, &mut pace).await {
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
        rules.caution = f64::from(attempt + 1 - dead_ends);
    }
    let near_m = rules.origin_m + trouble_m.last().copied().unwrap_or_default();
    Err(Failure::NoRoute { near_m })
}
