//! What a player drives with: controls and a chase camera.

mod bindings;
mod camera;
mod chase;
mod framing;
mod horizon;
mod input;
mod obstacles;
