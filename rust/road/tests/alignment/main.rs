//! Routes, built as roads and measured.

mod audit;
mod failures;
mod lands;
mod routes;
mod slices;

use backroads_road::Land;
use backroads_road::alignment::{
    self, DesignLimits, FoundRoute, RouteEnd, RouteError, RouteRequest, SearchProgress,
};

fn request(from_m: [f64; 2], to_m: [f64; 2]) -> RouteRequest {
    RouteRequest::new(
        RouteEnd::at(from_m.into()),
        RouteEnd::at(to_m.into()),
        DesignLimits::default(),
    )
}

fn find(land: &dyn Land, request: &RouteRequest) -> Result<FoundRoute, RouteError> {
    alignment::find(land, request, &SearchProgress::default())
}
