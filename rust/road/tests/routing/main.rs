//! Routes, built as roads and measured.

mod audit;
mod failures;
mod lands;
mod routes;
mod slices;

use backroads_road::Land;
use backroads_road::routing::{self, End, Failure, Found, Limits, Progress, Request};

fn request(from_m: [f64; 2], to_m: [f64; 2]) -> Request {
    Request::new(
        End::at(from_m.into()),
        End::at(to_m.into()),
        Limits::default(),
    )
}

fn find(land: &dyn Land, request: &Request) -> Result<Found, Failure> {
    routing::find(land, request, &Progress::default())
}
