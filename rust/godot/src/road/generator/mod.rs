//! The road's node.

mod custom_script;
mod editing;
mod generated_nodes;
mod node;
mod per_algorithm;
mod queries;
mod rebuild;
mod way_point_edits;
mod way_point_list;

pub use editing::VehiclePlacement;
pub use node::RoadGenerator;
