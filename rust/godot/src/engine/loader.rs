//! Makes a .mr file a resource, as a .gd file is one, and keeps it up to date in the editor.
//!
//! An import plugin would keep a converted copy, and Godot would not know to make it again when a
//! file that the script imports is edited. A loader reads the files themselves, so nothing is stale.

use std::collections::BTreeSet;

use godot::classes::{FileAccess, IResourceFormatLoader, ResourceLoader};
use godot::global::Error;
use godot::prelude::*;
use parking_lot::Mutex;

use super::EngineSimDefinition;
use super::script_files::{EXTENSION, is_script};

struct LoaderState {
    /// Godot keeps it alive while it is registered.
    loader: Option<InstanceId>,
    /// The definitions that have read a script in the editor.
    watched: BTreeSet<InstanceId>,
}

static LOADER: Mutex<LoaderState> = Mutex::new(LoaderState {
    loader: None,
    watched: BTreeSet::new(),
});

/// Teaches `load` to read scripts.
pub fn register() {
    let loader = EngineSimScriptLoader::new_gd();
    ResourceLoader::singleton().add_resource_format_loader(&loader);
    LOADER.lock().loader = Some(loader.instance_id());
}

pub(super) fn unregister() {
    let id = LOADER.lock().loader.take();
    if let Some(Ok(loader)) = id.map(Gd::<EngineSimScriptLoader>::try_from_instance_id) {
        ResourceLoader::singleton().remove_resource_format_loader(&loader);
    }
}

pub(super) fn watch(definition: &Gd<EngineSimDefinition>) {
    LOADER.lock().watched.insert(definition.instance_id());
}

/// Reloads each definition in the editor whose files have changed.
pub fn reload_all() {
    let mut definitions = Vec::new();
    LOADER.lock().watched.retain(|&id| {
        let found = Gd::<EngineSimDefinition>::try_from_instance_id(id);
        found.map(|definition| definitions.push(definition)).is_ok()
    });
    for mut definition in definitions {
        definition.bind_mut().follow_files();
    }
}

/// Loads a .mr file as an EngineSimDefinition.
#[derive(GodotClass)]
#[class(init, tool, internal, base = ResourceFormatLoader)]
struct EngineSimScriptLoader;

#[godot_api]
impl IResourceFormatLoader for EngineSimScriptLoader {
    fn get_recognized_extensions(&self) -> PackedStringArray {
        [EXTENSION.into()].into()
    }

    fn handles_type(&self, class: StringName) -> bool {
        class == "Resource" || class == EngineSimDefinition::class_id().to_string_name()
    }

    fn get_resource_type(&self, path: GString) -> GString {
        if is_script(&path) {
            EngineSimDefinition::class_id().to_gstring()
        } else {
            GString::new()
        }
    }

    fn load(&self, path: GString, _original: GString, _threads: bool, _cache: i32) -> Variant {
        if !FileAccess::file_exists(&path) {
            return Error::ERR_FILE_NOT_FOUND.to_variant();
        }
        // A broken script still gives a definition, or every scene that uses it would fail to open.
        EngineSimDefinition::for_loader(path).to_variant()
    }
}
