//! Makes a .mr file a resource, as a .gd file is one.
//!
//! An import plugin would keep a converted copy, and Godot would not know to make it again when a
//! file that the script imports is edited. A loader reads the files themselves, so nothing is stale.

use std::cell::RefCell;

use godot::classes::{IResourceFormatLoader, ResourceLoader};
use godot::prelude::*;

use super::definition::EngineSimDefinition;

const EXTENSION: &str = "mr";

thread_local! {
    static LOADER: RefCell<Option<Gd<EngineSimScriptLoader>>> = const { RefCell::new(None) };
}

/// Teaches `load` to read scripts.
pub fn register() {
    let loader = EngineSimScriptLoader::new_gd();
    ResourceLoader::singleton().add_resource_format_loader(&loader);
    LOADER.set(Some(loader));
}

pub fn unregister() {
    if let Some(loader) = LOADER.take() {
        ResourceLoader::singleton().remove_resource_format_loader(&loader);
    }
}

pub fn is_script(path: &GString) -> bool {
    path.get_extension().to_lower() == EXTENSION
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
        if !godot::classes::FileAccess::file_exists(&path) {
            return godot::global::Error::ERR_FILE_NOT_FOUND.to_variant();
        }
        // A broken script still gives a definition, or every scene that uses it would fail to open.
        EngineSimDefinition::for_loader(path).to_variant()
    }
}
