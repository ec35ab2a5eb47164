//! Drivers that follow lanes, and where to put cars on a road.
//!
//! [`TrafficWorld`] holds what drivers share: the roads, the bodies on them, and who may cross each
//! junction. Each tick a [`Driver`] turns that and its [`DrivenCar`] into a [`DriverCommand`].
//! Positions are true ones, so an origin shift changes nothing here. A car faces −Z, and sideways
//! is to the left. A [`Spawner`] keeps a pool of cars round a target.

mod car;
mod driver;
mod returning;
mod spawn_point;
mod spawner;
mod world;

pub use backroads_base::RigidMotion;
pub use backroads_base::handling::{GearboxState, Handling, SteeringModel};
pub use car::{DrivenCar, DriverInputs};
pub use driver::{Driver, DriverCommand, DriverEvents, DriverFault, DriverSettings, DriverState};
pub use returning::ReturnError;
pub use spawn_point::{SpawnArea, SpawnPoint};
pub use spawner::{
    CarPlacement, CarStatus, DrivingStyle, SpawnOrder, SpawnRound, SpawnSettings, Spawner,
    ViewFrustum, Visibility,
};
pub use world::{
    BodyOutline, EntityId, JunctionLayout, JunctionMouth, Lane, Obstacle, ObstacleGrid,
    ObstacleRegistry, RoadGraph, TrafficWorld, Way, WayAttributes, WayPosition, WaySection,
};

/// The pull that drivers plan for. It acts along −Y.
const GRAVITY_M_S2: f64 = backroads_base::handling::NOMINAL_GRAVITY_M_S2;
