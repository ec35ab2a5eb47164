//! The router: finds a road's way points on the workers.

mod node;
mod route;
mod search;
