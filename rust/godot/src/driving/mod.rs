//! What a player drives with: controls and a chase camera.

mod bindings;
mod camera;
mod input;
mod level_rays;
