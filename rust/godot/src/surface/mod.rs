//! Where wheels meet the ground: from a collider to its surface.

mod collider;
mod label;
mod resource;

pub use backroads_base::ColliderMotion;
pub use collider::{Collider, forget_colliders, tick};
pub use label::SurfaceLabel;
pub use resource::RaycastVehicleSurface;

/// The metadata of a collider that names its surface.
pub const SURFACE_METADATA: &str = "backroads_surface";
/// The group of the bodies that a terrain keeps whole chunks under. Every vehicle joins it.
pub const BODY_GROUP: &str = "backroads_terrain_bodies";
