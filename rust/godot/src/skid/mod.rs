//! Tyre marks, and the reading of tyres that the effects share.

pub mod contacts;
mod level_parts;
mod look;
mod mark_buffer;
mod moving_ground;
pub mod page_meshes;
mod palette;
mod ribbon;
pub mod settings;
mod shared_buffer;
pub mod tracked_vehicle;
mod vehicle_body_3d;

/// After the vehicles and scripts of the same tick or frame.
pub const LATE_PRIORITY: i32 = 1000;
