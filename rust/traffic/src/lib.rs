//! Drivers that follow lanes, and where to put cars on a road.
//!
//! [`Streets`] holds what drivers share: the roads, the bodies on them, and who may cross each
//! junction. Each tick a [`Driver`] turns that and its [`Car`] into an [`Action`]. Positions are
//! true ones, so an origin shift changes nothing here. A car faces −Z, and sideways is to the left.

mod car;
mod driver;
mod placing;
mod streets;

pub use car::{Build, Car, Gearbox, Inputs, Motion, Steering};
pub use driver::{Action, Activity, Driver, Fault, News, Wishes};
pub use placing::{Berth, Catchment};
pub use streets::{
    Body, Crowd, Hull, JunctionSite, Key, Knot, Lane, Mouth, Network, Paving, Place, Streets, Way,
};

/// The pull that drivers plan for. It acts along −Y.
const GRAVITY_M_S2: f64 = 9.8;
