//! The simulated engine's nodes and resources.

pub mod definition;
pub mod import;
pub mod player;
pub mod view;
mod voicing;
mod wav;
