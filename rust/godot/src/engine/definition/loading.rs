//! A definition that comes from a script.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use backroads_engine::EngineModel;
use backroads_engine_script::EngineScript;
use godot::classes::{Engine, FileAccess, ResourceLoader};
use godot::prelude::*;
use parking_lot::{Mutex, MutexGuard};

use super::EngineSimDefinition;
use super::script::{self, Reading};
use super::sharing::GoodScript;
use crate::engine::import;
use crate::support::report;

#[derive(Default)]
pub struct Loaded {
    /// What the latest attempt read.
    reading: Reading,
    /// Why that attempt failed.
    pub error: String,
    /// The last script that loaded, and its files.
    pub good: Option<Arc<GoodScript>>,
    /// That script's engine, or else the one that was described before any script was asked for.
    pub model: Option<Arc<EngineModel>>,
}

impl Loaded {
    pub fn is_stale(&self) -> bool {
        self.reading.is_stale()
    }

    fn keep(&mut self, good: Arc<GoodScript>) {
        self.model = Some(Arc::clone(&good.script.model));
        self.good = Some(good);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Logging {
    On,
    /// A file of parts is no engine, but nothing is wrong with looking at it.
    UnlessPartsOnly,
    Off,
}

impl EngineSimDefinition {
    pub(super) fn reading(path: GString, logging: Logging) -> Gd<Self> {
        let mut definition = Self::new_gd();
        definition.bind_mut().file_path = path;
        definition.bind_mut().read_script(logging);
        definition
    }

    /// The definition that `load` gives.
    pub fn for_loader(path: GString) -> Gd<Self> {
        let logging = if !Engine::singleton().is_editor_hint() {
            Logging::On
        } else if ResourceLoader::singleton().has_cached(&path) {
            // The editor is about to copy this one into the one in use, which will do the telling.
            Logging::Off
        } else {
            Logging::UnlessPartsOnly
        };
        Self::reading(path, logging)
    }

    pub(super) fn logging_of_reload(&self) -> Logging {
        if self.good_script().is_none() && Engine::singleton().is_editor_hint() {
            Logging::UnlessPartsOnly
        } else {
            Logging::On
        }
    }

    /// Catches up with what was done to its files in the editor.
    fn follow_files(&mut self) {
        let own_path = self.base().get_path();
        if import::is_script(&own_path) && own_path != self.file_path {
            self.file_path = own_path;
            self.read_script(self.logging_of_reload());
        } else if FileAccess::file_exists(&script::resolve(&self.file_path)) {
            // The undo history keeps the definitions of deleted scripts alive.
            self.reload();
        }
    }

    pub(super) fn good_script(&self) -> Option<&EngineScript> {
        Some(&self.loaded.as_ref()?.good.as_ref()?.script)
    }

    pub(super) fn read_script(&mut self, logging: Logging) {
        let (path, node) = (
            script::resolve(&self.file_path),
            self.engine_node.to_string(),
        );
        let mut loaded = self.loaded.take().unwrap_or_else(|| Loaded {
            model: self.described.model_in_use(),
            ..Loaded::default()
        });
        let restored = self.restored.take();
        loaded.reading = Reading::default();
        loaded.error.clear();
        let this = self.to_gd();
        match GoodScript::load(&mut loaded.reading, path, node) {
            Ok(good) => {
                for warning in good
                    .script
                    .warnings
                    .iter()
                    .filter(|_| logging != Logging::Off)
                {
                    report::warning(&this, warning);
                }
                loaded.keep(good);
            }
            Err(error) => {
                let saved = restored.and_then(GoodScript::from_saved);
                // A saved definition is meant to outlive its file.
                let is_expected = saved.is_some() && error.diagnostic.location.is_none();
                if let Some(good) = saved {
                    loaded.keep(good);
                }
                if !is_expected {
                    loaded.error = error.to_string();
                }
                let is_quiet = logging == Logging::Off
                    || (logging == Logging::UnlessPartsOnly && error.is_parts_only);
                if !is_expected && !is_quiet {
                    report::error(&this, error);
                }
            }
        }
        self.loaded = Some(loaded);
        if Engine::singleton().is_editor_hint() {
            watched().insert(this.instance_id());
        }
        self.announce_source();
    }

    pub(super) fn announce_source(&mut self) {
        self.base_mut().notify_property_list_changed();
        self.base_mut().emit_changed();
    }
}

/// The definitions that have read a script in the editor.
fn watched() -> MutexGuard<'static, HashSet<InstanceId>> {
    static WATCHED: LazyLock<Mutex<HashSet<InstanceId>>> = LazyLock::new(Mutex::default);
    WATCHED.lock()
}

/// Reloads each definition in the editor whose files have changed.
pub fn reload_all() {
    let mut definitions = Vec::new();
    watched().retain(|&id| {
        let found = Gd::<EngineSimDefinition>::try_from_instance_id(id);
        found.map(|definition| definitions.push(definition)).is_ok()
    });
    for mut definition in definitions {
        definition.bind_mut().follow_files();
    }
}
