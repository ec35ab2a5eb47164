//! Packs the files that our resources read by themselves into an exported game.

use std::collections::HashSet;

use godot::classes::{
    EditorExportPlatform, EditorExportPlugin, EditorPlugin, FileAccess, IEditorExportPlugin,
    IEditorPlugin,
};
use godot::prelude::*;

use crate::{engine, terrain};

/// Godot starts a native plugin by itself.
#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct BackroadsExportPlugin {
    exporter: Option<Gd<BackroadsExporter>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for BackroadsExportPlugin {
    fn enter_tree(&mut self) {
        let exporter = BackroadsExporter::new_gd();
        self.base_mut().add_export_plugin(&exporter);
        self.exporter = Some(exporter);
    }

    fn exit_tree(&mut self) {
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorExportPlugin)]
struct BackroadsExporter {
    /// The files packed as they are, by us or by Godot. An Android package may not hold one twice.
    packed_paths: HashSet<GString>,
    base: Base<EditorExportPlugin>,
}

impl BackroadsExporter {
    fn pack(&mut self, path: &GString, bytes: impl FnOnce() -> PackedByteArray) {
        if self.packed_paths.insert(path.clone()) {
            self.base_mut().add_file(path, &bytes(), false);
        }
    }
}

#[godot_api]
impl IEditorExportPlugin for BackroadsExporter {
    /// Plugins run in the order of their names, and none sees a script after "GDScript" has.
    fn get_name(&self) -> GString {
        "Backroads".into()
    }

    fn supports_platform(&self, _platform: Option<Gd<EditorExportPlatform>>) -> bool {
        true
    }

    fn export_begin(&mut self, _: PackedStringArray, _debug: bool, _path: GString, _flags: u32) {
        self.packed_paths.clear();
    }

    fn export_file(&mut self, path: GString, class: GString, _features: PackedStringArray) {
        if let Some(files) = engine::import::files_to_export(&path) {
            for (file, bytes) in files {
                self.pack(&GString::from(&file), || bytes.into());
            }
            self.base_mut().skip();
        } else if !class.is_empty() {
            for file in terrain::height_files_to_export(&path) {
                self.pack(&file, || FileAccess::get_file_as_bytes(&file));
            }
        } else if !self.packed_paths.insert(path) {
            self.base_mut().skip();
        }
    }

    // gdext requires these three, which Godot calls only on a plugin that asks to customise.
    fn customize_resource(&mut self, _: Gd<Resource>, _path: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}
