//! How a definition reads its script, and what it tells the user of that.

use godot::classes::{FileAccess, ResourceLoader};
use godot::init::is_editor_hint;

use super::EngineSimDefinition;
use crate::engine::loader;
use crate::engine::script_files::{GodotFiles, is_script, resolve};
use crate::support::changes;
use crate::support::prelude::*;
use crate::support::properties::SetResult;

#[derive(Clone, Copy, PartialEq)]
enum Logging {
    On,
    /// A file of parts is no engine, but nothing is wrong with looking at it.
    UnlessPartsOnly,
    Off,
}

#[godot_api(secondary)]
impl EngineSimDefinition {
    /// Reads a `.mr` script, with its imports and WAV files, from a `res://`, `user://` or absolute
    /// path. It never returns null: look at [member error].
    #[func]
    fn from_file(path: GString) -> Gd<Self> {
        Self::reading(path, Logging::On)
    }

    /// Reads the script again if it, or a file that it uses, has changed. The editor does this by
    /// itself.
    #[func]
    fn reload(&mut self) {
        if self.engine.is_stale(&mut GodotFiles) {
            self.read_again();
        }
    }

    /// The paths of the scripts and WAV files that the engine came from, its own script first.
    #[func]
    fn get_source_files(&self) -> PackedStringArray {
        let paths = self
            .engine
            .loaded()
            .into_iter()
            .flat_map(|it| &it.script.files);
        paths.map(GString::from).collect()
    }
}

impl EngineSimDefinition {
    /// The definition that `load` gives.
    pub fn for_loader(path: GString) -> Gd<Self> {
        let logging = if !is_editor_hint() {
            Logging::On
        } else if ResourceLoader::singleton().has_cached(&path) {
            // The editor is about to copy this one into the one in use, which will do the telling.
            Logging::Off
        } else {
            Logging::UnlessPartsOnly
        };
        Self::reading(path, logging)
    }

    /// Catches up with what was done to its files in the editor.
    pub fn follow_files(&mut self) {
        let own_path = self.base().get_path();
        if is_script(&own_path) && own_path != self.file_path {
            self.file_path = own_path;
            self.read_again();
        } else if FileAccess::file_exists(&resolve(&self.file_path)) {
            // The undo history keeps the definitions of deleted scripts alive.
            self.reload();
        }
    }

    /// The same path again is a reload, which announces itself.
    pub(super) fn change_path(&mut self, path: GString) -> SetResult {
        if path == self.file_path && !path.is_empty() {
            self.reload();
            return Ok(false);
        }
        self.file_path = path;
        if self.file_path.is_empty() {
            self.engine.clear_script();
            self.base_mut().notify_property_list_changed();
        } else {
            self.read_script(Logging::On);
        }
        Ok(true)
    }

    pub(super) fn follow_engine_node(&mut self) {
        if self.engine.is_scripted() {
            self.read_script(Logging::On);
        }
    }

    fn reading(path: GString, logging: Logging) -> Gd<Self> {
        let mut definition = Self::new_gd();
        definition.bind_mut().file_path = path;
        definition.bind_mut().read_script(logging);
        definition
    }

    fn read_again(&mut self) {
        if self.engine.loaded().is_none() && is_editor_hint() {
            self.read_script(Logging::UnlessPartsOnly);
        } else {
            self.read_script(Logging::On);
        }
        changes::announce(self);
    }

    fn read_script(&mut self, logging: Logging) {
        let (path, node) = (resolve(&self.file_path), self.engine_node.to_string());
        match (
            self.engine.read_script(&mut GodotFiles, &path, &node),
            logging,
        ) {
            (_, Logging::Off) => {}
            (Ok(warnings), _) => warnings.iter().for_each(|warning| self.warn(warning)),
            (Err(error), Logging::UnlessPartsOnly) if error.is_parts_only => {}
            (Err(error), _) => self.error(error),
        }
        if is_editor_hint() {
            loader::watch(&self.to_gd());
        }
        self.base_mut().notify_property_list_changed();
    }
}
