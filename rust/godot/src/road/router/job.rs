//! Runs a search on the pool without holding up its other work.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use backroads_road::alignment::{
    FoundRoute, RouteError, RouteRequest, RouteSearch, SearchProgress,
};

use crate::support::task::Errand;
use crate::terrain::Site;

/// How long a worker keeps a search before the main thread must hand it out again. So a search
/// that nobody follows any more stops by itself.
const SHIFT: Duration = Duration::from_millis(60);

thread_local! {
    /// Whether this worker is in the middle of a shift, and has let another job in.
    static IS_YIELDING: Cell<bool> = const { Cell::new(false) };
}

enum Shift {
    Unfinished(RouteSearch),
    Finished(Result<FoundRoute, RouteError>),
}

/// Dropping it stops the search.
pub struct Job {
    progress: Arc<SearchProgress>,
    errand: Errand<Shift>,
}

impl Job {
    pub fn start(site: Site, request: RouteRequest, progress: Arc<SearchProgress>) -> Self {
        let search = RouteSearch::new(site, request, progress.clone());
        let mut errand = Errand::default();
        errand.start(|| work(search));
        Self { progress, errand }
    }

    /// Keeps it going. Call it each frame, until it gives the outcome.
    pub fn poll(&mut self) -> Option<Result<FoundRoute, RouteError>> {
        match self.errand.collect() {
            Some(Shift::Finished(outcome)) => return Some(outcome),
            Some(Shift::Unfinished(search)) => self.errand.start(|| work(search)),
            // The worker has panicked, and said so.
            None if self.errand.is_idle() => return Some(Err(RouteError::Cancelled)),
            None => {}
        }
        None
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

/// Between slices, every job that is waiting goes first. A search that is let in that way gets
/// one slice and lets none in itself, or many searches would pile up on one stack.
fn work(mut search: RouteSearch) -> Shift {
    let (start, is_guest) = (Instant::now(), IS_YIELDING.get());
    loop {
        if let Some(outcome) = search.advance() {
            return Shift::Finished(outcome);
        } else if is_guest || start.elapsed() > SHIFT {
            return Shift::Unfinished(search);
        }
        IS_YIELDING.set(true);
        while rayon::yield_now() == Some(rayon::Yield::Executed) {}
        IS_YIELDING.set(false);
    }
}
