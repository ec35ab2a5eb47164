//! The road generator.

mod custom;
mod earthworks;
mod endless;
mod generator;
mod grounding;
mod import;
mod inbox;
mod junction;
mod layer;
mod locked;
mod look;
mod piece;
mod placement;
mod properties;
mod queries;
mod quick;
mod rebuild;
mod roster;
mod router;
mod values;
mod vehicle_placement;
mod vertex_group;
mod warnings;
mod way_point;

pub use generator::RoadGenerator;
pub use junction::RoadGeneratorJunction;
pub use vehicle_placement::VehiclePlacement;
