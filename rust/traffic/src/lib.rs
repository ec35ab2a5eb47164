//! Drivers that follow lanes, and where to put cars on a road.
//!
//! [`TrafficWorld`] holds what drivers share: the roads, the bodies on them, and who may cross each
//! junction. Each tick a [`Driver`] turns that and its [`DrivenCar`] into a [`DriverCommand`].
//! Positions are true ones, so an origin shift changes nothing here. A car faces −Z, and sideways
//! is to the left.

mod car;
mod driver;
mod spawn_point;
mod world;

pub use backroads_base::RigidMotion;
pub use car::{DrivenCar, DriverInputs, GearboxState, Handling, SteeringModel};
pub use driver::{Driver, DriverCommand, DriverEvents, DriverFault, DriverSettings, DriverState};
pub use spawn_point::{SpawnArea, SpawnPoint};
pub use world::{
    BodyOutline, EntityId, JunctionLayout, JunctionMouth, Lane, Obstacle, ObstacleGrid, RoadGraph,
    TrafficWorld, Way, WayAttributes, WayPosition, WaySection,
};

/// The pull that drivers plan for. It acts along −Y.
const GRAVITY_M_S2: f64 = 9.8;
