//! Hides an origin shift from the parts of Godot that keep global positions of their own.

pub mod animation_player;
pub mod bodies;
pub mod doppler;
pub mod joints;
pub mod navigation;
pub mod particles;
pub mod platforms;
pub mod tween_probe;

use backroads_origin::StepCount;
use godot::classes::Engine;
use godot::prelude::*;

/// Godot's physics ticks and frames so far.
pub fn step_count() -> StepCount {
    let engine = Engine::singleton();
    StepCount {
        ticks: engine.get_physics_frames(),
        frames: engine.get_process_frames(),
    }
}

/// An object's metadata, if it is there and is a `T`. Godot logs an error for one that is missing.
pub fn meta<T: FromGodot>(object: &Object, name: &str) -> Option<T> {
    let value = object.has_meta(name).then(|| object.get_meta(name));
    value?.try_to().ok()
}
