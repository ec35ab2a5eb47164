//! The Backroads nodes: binds the simulation crates to Godot.

mod built_in_material;
mod collection;
mod convert;
mod copied_links;
mod driving;
mod effects;
mod engine;
mod errand;
mod export;
mod first_import;
mod last_mix;
mod lineage;
mod local_copies;
mod metronome;
mod network;
mod node_link;
mod origin;
mod physics_thread;
mod pool;
mod report;
mod reprieve;
mod road;
mod saved_surface;
mod signal;
mod skid;
mod skin;
mod terrain;
#[cfg(feature = "test-hooks")]
mod test_hooks;
mod thread_group;
mod traffic;
mod vehicle;
mod wav;

use godot::prelude::*;

struct Backroads;

// SAFETY: every thread that the library starts is joined before it unloads.
#[gdextension(entry_symbol = backroads_init)]
unsafe impl ExtensionLibrary for Backroads {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            engine::import::register();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            engine::import::unregister();
            engine::player::shut_down();
            last_mix::wait();
            pool::shut_down();
        }
    }
}
