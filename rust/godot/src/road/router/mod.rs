//! The router: finds a road's way points on the workers.

mod job;
mod node;
mod requests;
mod route;
