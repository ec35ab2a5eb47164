//! Tyre marks, and the reading of tyres that the effects share.

mod board;
pub mod drawing;
mod grounds;
mod keeper;
mod look;
mod palette;
mod parts;
mod ribbon;
pub mod settings;
mod stock;
pub mod subject;
pub mod tyres;

/// After the vehicles and scripts of the same tick or frame.
pub const LATE_PRIORITY: i32 = 1000;
