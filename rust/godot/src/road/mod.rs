//! Roads, their junctions, and the nodes that find or lay a road's way points.

mod earthworks;
mod endless;
mod generator;
mod junction;
mod materials;
mod output;
mod registry;
mod router;
mod vertex_group;
mod way_point;

pub use generator::{RoadGenerator, VehiclePlacement};
use godot::prelude::InstanceId;
pub use junction::RoadGeneratorJunction;
pub use registry::RoadRegistry;

/// What may have changed since a road or a junction last looked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RoadChange {
    Settings,
    /// Which way points there are, or how they are joined.
    WayPointList,
    /// One of a road's way points, or for a junction, any road.
    Node(InstanceId),
    /// The terrain under it.
    Ground,
}
