//! Gets the addon itself into an exported game.
//!
//! An export of selected files takes those, the autoloads, and what they depend on. No scene
//! depends on an extension, and Godot does not follow what a script loads. A plugin can add files,
//! but not a line to Godot's list of extensions. So while Godot chooses the files, the addon's are
//! autoloads.

use godot::classes::{ConfigFile, DirAccess, FileAccess, ProjectSettings, ResourceLoader};
use godot::global::Error;
use godot::prelude::*;

const FOLDER: &str = "res://addons/backroads/";
pub const EXTENSION_PATH: &str = "res://addons/backroads/backroads.gdextension";
/// What a game may load by path or class name. It is a small share of the library's size.
const GAME_FOLDERS: [&str; 4] = ["engines", "overlay", "presets", "shaders"];
/// A file that holds one of these needs the addon.
const SIGNS_OF_USE: [&str; 8] = [
    FOLDER,
    "EngineSim",
    "FloatingOrigin",
    "QuadTreeTerrain",
    "RaycastVehicle",
    "RoadGenerator",
    "SkidMarkRibbon",
    "SkinnedMeshSampler",
];

/// Project settings that last as long as this does, and are never saved.
pub struct Autoloads(Vec<String>);

impl Autoloads {
    /// None for a platform that has no library: that game may well not use the addon.
    pub fn for_platform(features: &PackedStringArray) -> Option<Self> {
        has_library(features).then(|| {
            let mut paths = vec![EXTENSION_PATH.to_owned()];
            for folder in GAME_FOLDERS {
                list_resources(&format!("{FOLDER}{folder}"), &mut paths);
            }
            let mut settings = ProjectSettings::singleton();
            let add = |(index, path): (usize, String)| {
                let (name, path) = (
                    format!("autoload/BackroadsExport{index}"),
                    path.to_variant(),
                );
                settings.set_setting(&name, &path);
                // Godot saves no setting that has its initial value, even if a plugin asks now.
                settings.set_initial_value(&name, &path);
                name
            };
            Self(paths.into_iter().enumerate().map(add).collect())
        })
    }
}

impl Drop for Autoloads {
    fn drop(&mut self) {
        for name in &self.0 {
            ProjectSettings::singleton().set_setting(name, &Variant::nil());
        }
    }
}

fn has_library(features: &PackedStringArray) -> bool {
    let mut config = ConfigFile::new_gd();
    let fits = |key: &GString| (key.to_string().split('.')).all(|tag| features.contains(tag));
    config.load(EXTENSION_PATH) == Error::OK
        && (config.get_section_keys("libraries").as_slice().iter()).any(fits)
}

fn list_resources(folder: &str, paths: &mut Vec<String>) {
    if !DirAccess::dir_exists_absolute(folder) {
        return;
    }
    let files = DirAccess::get_files_at(folder);
    let files = files.as_slice().iter().map(|it| format!("{folder}/{it}"));
    paths.extend(files.filter(|path| ResourceLoader::singleton().exists(path)));
    for inner in DirAccess::get_directories_at(folder).as_slice() {
        list_resources(&format!("{folder}/{inner}"), paths);
    }
}

/// Whether a scene, resource or script of the user's names a class or a file of the addon.
pub fn is_used_by(path: &GString) -> bool {
    let extension = path.get_extension().to_lower().to_string();
    if path.begins_with(FOLDER)
        || !["gd", "cs", "tscn", "tres", "scn", "res"].contains(&&*extension)
    {
        return false;
    }
    let bytes = FileAccess::get_file_as_bytes(path);
    let text = String::from_utf8_lossy(bytes.as_slice());
    SIGNS_OF_USE.iter().any(|sign| text.contains(sign))
}
