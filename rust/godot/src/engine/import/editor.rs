//! What scripts need of the editor. Godot starts a native plugin by itself.

use godot::classes::{EditorInterface, EditorPlugin, IEditorPlugin};
use godot::prelude::*;

use crate::engine::definition::{self, script};

/// Reloads engines whose files are edited.
#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct EngineSimScriptPlugin {
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for EngineSimScriptPlugin {
    fn enter_tree(&mut self) {
        self.watch_files(true);
    }

    fn exit_tree(&mut self) {
        self.watch_files(false);
    }
}

#[godot_api]
impl EngineSimScriptPlugin {
    #[func(gd_self)]
    fn _on_sources_changed(_this: Gd<Self>, _exist: bool) {
        definition::reload_all();
    }
}

impl EngineSimScriptPlugin {
    /// The editor sends this signal after every scan, as when its window regains the focus.
    fn watch_files(&self, is_on: bool) {
        let Some(mut files) = EditorInterface::singleton().get_resource_filesystem() else {
            return;
        };
        let handler = self.base().callable("_on_sources_changed");
        if is_on {
            files.connect("sources_changed", &handler);
        } else {
            files.disconnect("sources_changed", &handler);
        }
    }
}

/// If `path` is a script, it and all that it reads. Godot alone would pack no import that the
/// preset leaves out, and only its own conversion of a WAV.
pub fn files_to_export(path: &GString) -> Option<Vec<(String, Vec<u8>)>> {
    if !super::is_script(path) {
        return None;
    }
    let mut reading = script::Reading::default();
    if let Err(error) = script::load(&mut reading, &path.to_string(), "")
        && !error.is_parts_only
    {
        godot_error!("EngineSimDefinition: exporting a script with an error: {error}");
    }
    Some(reading.snapshot().into_iter().collect())
}
