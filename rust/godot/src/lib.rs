//! The Backroads nodes: binds the simulation crates to Godot.

mod compat;
mod convert;
mod driving;
mod editor;
mod engine;
mod origin;
mod replication;
mod road;
mod skid;
mod skin;
mod support;
mod surface;
mod terrain;
#[cfg(feature = "test-hooks")]
mod test_hooks;
mod traffic;
mod tyre_effects;
mod vehicle;
mod world;

use godot::prelude::*;

struct Backroads;

// SAFETY: every thread that the library starts is joined before it unloads.
#[gdextension(entry_symbol = backroads_init)]
unsafe impl ExtensionLibrary for Backroads {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            engine::loader::register();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            engine::shut_down();
            world::shut_down();
            compat::audio_shutdown::wait();
            backroads_jobs::shut_down();
        }
    }
}
