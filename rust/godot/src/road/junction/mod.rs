//! Junctions between roads.

mod create;
mod generated_nodes;
mod node;
mod queries;
mod rebuild;

pub(super) use create::create_along;
pub use node::RoadGeneratorJunction;
