//! Runs a search on the pool without holding up its other work.

use std::sync::Arc;

use backroads_jobs::Task;
use backroads_road::alignment::{
    FoundRoute, RouteError, RouteRequest, RouteSearch, SearchProgress,
};

use crate::terrain::UncutTerrain;

/// Dropping it stops the search.
pub struct Job(Task<Result<FoundRoute, RouteError>>);

impl Job {
    pub fn start(site: UncutTerrain, request: RouteRequest, progress: Arc<SearchProgress>) -> Self {
        let mut search = RouteSearch::new(site, request, progress);
        Self(Task::sliced(move || search.advance()))
    }

    /// The outcome, once there is one.
    pub fn poll(&mut self) -> Option<Result<FoundRoute, RouteError>> {
        // With no job and no result, the worker has panicked, and said so.
        (self.0.poll()).or_else(|| self.0.is_idle().then_some(Err(RouteError::Cancelled)))
    }
}
