//! Tyre marks, and the reading of tyres that the effects share.

pub mod contacts;
mod level_parts;
mod look;
mod mark_buffer;
mod moving_ground;
mod page_meshes;
mod palette;
mod ribbon;
mod shared_buffer;
pub mod tracked_vehicle;
mod vehicle_body_3d;
