//! The simulated engine's nodes and resources.

mod definition;
pub mod loader;
mod player;
pub mod script_files;
mod view;

use std::sync::LazyLock;

use backroads_engine_script::ScriptCache;

pub use self::definition::EngineSimDefinition;
pub use self::view::EngineSimDynoPlot;

/// What equal definitions share. They are loaded on any thread, and belong to no world.
static CACHE: LazyLock<ScriptCache> = LazyLock::new(ScriptCache::default);

/// Call it once the scene has gone.
pub fn shut_down() {
    loader::unregister();
    player::sound_thread::shut_down();
}
