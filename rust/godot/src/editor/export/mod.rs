//! Packs the addon, and the files that our classes read by themselves, into an exported game.

mod addon;
mod height_files;
mod named_files;

use std::collections::HashSet;

use backroads_engine_script::FileLog;
use godot::classes::editor_export_platform::ExportMessageType;
use godot::classes::{EditorExportPlatform, EditorExportPlugin, FileAccess, IEditorExportPlugin};
use godot::prelude::*;

use self::addon::{Autoloads, EXTENSION_PATH};
use crate::engine::script_files::{GodotFiles, is_script};

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorExportPlugin)]
pub struct BackroadsExporter {
    /// The files packed as they are, by us or by Godot. An Android package may not hold one twice.
    packed_paths: HashSet<GString>,
    engine_paths: HashSet<GString>,
    autoloads: Option<Autoloads>,
    /// The resources that Godot has chosen.
    chosen_paths: Vec<GString>,
    base: Base<EditorExportPlugin>,
}

impl BackroadsExporter {
    fn pack(&mut self, path: &GString, bytes: impl FnOnce() -> PackedByteArray) {
        if self.packed_paths.insert(path.clone()) {
            self.base_mut().add_file(path, &bytes(), false);
        }
    }

    /// Packs an engine script with all that it reads. Godot alone would pack no import that the
    /// preset leaves out, and only its own conversion of a WAV. Returns false for any other file.
    fn pack_engine(&mut self, path: &GString) -> bool {
        if !is_script(path) {
            return false;
        }
        if !self.engine_paths.insert(path.clone()) {
            return true;
        }
        let mut log = FileLog::default();
        if let Err(error) = log.load(&mut GodotFiles, &path.to_string(), "")
            && !error.is_parts_only
        {
            godot_error!("EngineSimDefinition: exporting a script with an error: {error}");
        }
        for (file, bytes) in log.contents() {
            self.pack(&GString::from(&file), || bytes.into());
        }
        true
    }

    /// The user has left the extension out, or it has no library for this platform.
    fn report_missing_extension(&self, chosen_paths: &[GString]) {
        if !chosen_paths.iter().any(|path| *path == EXTENSION_PATH)
            && let Some(user) = chosen_paths.iter().find(|path| addon::is_used_by(path))
            && let Some(mut platform) = self.base().get_export_platform()
        {
            let message = format!(
                "This game cannot run, since \"{user}\" uses Backroads and \"{EXTENSION_PATH}\" is \
                 not in the export. Exclude neither that file nor its folder, and check that it \
                 lists a library for this platform."
            );
            platform.add_message(ExportMessageType::ERROR, "Backroads", &message);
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

    fn export_begin(&mut self, features: PackedStringArray, _debug: bool, _: GString, _: u32) {
        self.packed_paths.clear();
        self.engine_paths.clear();
        self.autoloads = None;
        self.autoloads = Autoloads::for_platform(&features);
    }

    fn export_end(&mut self) {
        self.autoloads = None;
        let chosen_paths = std::mem::take(&mut self.chosen_paths);
        self.report_missing_extension(&chosen_paths);
    }

    fn export_file(&mut self, path: GString, class: GString, _features: PackedStringArray) {
        self.autoloads = None;
        self.chosen_paths.push(path.clone());
        if self.pack_engine(&path) {
            self.base_mut().skip();
        } else if !class.is_empty() {
            let heights = height_files::named_by(&path);
            for file in heights
                .into_iter()
                .chain(named_files::engines_and_roads(&path))
            {
                if !self.pack_engine(&file) {
                    self.pack(&file, || FileAccess::get_file_as_bytes(&file));
                }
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
