//! World positions, mesh data, input checks and the traits where the domains meet.

mod bounds;
mod box_tree;
pub mod check;
mod ground;
pub mod handling;
mod mesh;
pub mod random;
mod rigid_motion;
mod spatial;
pub mod streams;
mod surface;
mod torque;
pub mod units;

pub use bounds::Bounds;
pub use box_tree::{BoxTree, BoxTreeWalk};
pub use check::InvalidValue;
pub use ground::{Foundation, Land};
pub use mesh::MeshData;
pub use rigid_motion::RigidMotion;
pub use spatial::Spatial;
pub use surface::{ColliderMotion, SurfaceKind, SurfaceProperties};
pub use torque::{
    BundledGearbox, CrankDemand, CrankOutput, DamagedSource, SavedSource, TorqueSource,
};

/// A true position in metres. Unlike a position in the scene, it survives an origin shift.
pub type WorldPosition = glam::DVec3;
