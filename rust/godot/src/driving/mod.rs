//! What a player drives with: controls and a chase camera.

mod bindings;
mod camera;
mod chase;
mod framing;
mod input;
mod obstacles;
