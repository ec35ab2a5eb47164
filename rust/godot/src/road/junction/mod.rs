//! Junctions between roads.

mod create;
mod footing;
mod node;
mod queries;
mod rebuild;
mod ties;
mod tile;

pub use node::RoadGeneratorJunction;
