//! What the drivers of one world share: roads, obstacles and junction reservations.

mod junction_layout;
mod network;
mod obstacle_registry;
mod obstacles;
mod reservations;
mod way;

pub use junction_layout::{JunctionLayout, JunctionMouth};
pub(crate) use network::WayLink;
pub use network::{RoadGraph, WayPosition};
pub use obstacle_registry::ObstacleRegistry;
pub(crate) use obstacles::HEADROOM_M;
pub use obstacles::{BodyOutline, Obstacle, ObstacleGrid};
pub(crate) use reservations::{JunctionMovement, Reservations};
pub(crate) use way::CentreLinePoint;
pub use way::{Lane, Way, WayAttributes, WaySection};

/// The caller's id for a road, a junction or a body.
pub type EntityId = i64;

/// The roads of one world, and everything on them.
#[derive(Debug, Default)]
pub struct TrafficWorld {
    /// The roads and how they join.
    pub network: RoadGraph,
    /// The bodies that drivers keep clear of.
    pub obstacles: ObstacleGrid,
    pub(crate) reservations: Reservations,
}

impl TrafficWorld {
    /// Starts a tick, with where every body now is. It allocates only when there are more bodies
    /// than ever before.
    pub fn begin_tick(&mut self, bodies: impl IntoIterator<Item = Obstacle>, dt_s: f64) {
        self.obstacles.fill(bodies);
        self.reservations.age(dt_s, self.obstacles.len());
    }
}
