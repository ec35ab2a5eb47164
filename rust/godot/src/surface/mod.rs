//! Where wheels meet the ground: from a collider to its surface.

mod collider;
mod label;
mod resource;

use backroads_base::SurfaceKind;

pub use backroads_base::ColliderMotion;
pub use collider::{Collider, forget_colliders, tick};
pub use label::SurfaceLabel;
pub use resource::RaycastVehicleSurface;

/// The metadata of a collider that names its surface.
pub const SURFACE_METADATA: &str = "backroads_surface";
/// The group of the bodies that a terrain keeps whole chunks under. Every vehicle joins it.
pub const BODY_GROUP: &str = "backroads_terrain_bodies";

/// Refuses a property's value unless it names a built-in surface.
pub fn check_name(property: &str, name: &str) -> Result<(), String> {
    let names = || SurfaceKind::ALL.map(SurfaceKind::name).join(", ");
    (SurfaceKind::from_name(name).map(drop)).ok_or_else(|| {
        format!(
            "`{property}` is \"{name}\", but it must be one of: {}",
            names()
        )
    })
}
