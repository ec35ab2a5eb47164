//! The crashes of a fleet: keeps fast hulls from passing through things, and tells of their blows.
//!
//! In each tick a [`CrashResolver`] watches every vehicle, at little cost. The few that may hit
//! something are then swept, and given the impulses with which the physics engine's step only just
//! brings them into contact. That engine is reached through a [`CrashWorld`].

mod impacts;
mod monitor;
mod participant;
mod peers;
mod resolver;
mod sweep;
mod upright;
mod world;

pub use impacts::ReportedContact;
pub use monitor::CrashMonitor;
pub use resolver::{CrashOutcome, CrashResolver, WatchedVehicle};
pub use upright::upright_pose;
pub use world::{
    BodyReading, CrashWorld, HullShapes, Obstacle, QueryFilter, QueryHit, VehicleReading,
};
