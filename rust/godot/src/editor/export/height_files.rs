//! Finds the height files for an exported game. Godot alone would leave out those that it does not
//! import, and pack only its own 8-bit or compressed conversion of an image.

use std::collections::{BTreeSet, HashSet};

use godot::classes::{FileAccess, ResourceLoader, Script};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::named_files;
use crate::terrain::layers::{QuadTreeTerrainHeightMap, resolved};

const CLASS_NAME: &str = "QuadTreeTerrainHeightMap";
const HEIGHT_EXTENSIONS: [&str; 3] = ["hgt", "r16", "r32"];
/// These hold heights only in a script that also names the class.
const SHARED_EXTENSIONS: [&str; 3] = ["raw", "exr", "png"];

/// The project's height files that the scene, resource or script at `path` names.
pub fn named_by(path: &GString) -> Vec<GString> {
    let is_there = |file: &GString| {
        let exists = FileAccess::file_exists(file);
        if !exists {
            godot_warn!("{CLASS_NAME}: \"{path}\" names \"{file}\", which is not there to export");
        }
        exists
    };
    (HeightFileSearch::of_file(path).iter())
        .map(|named| resolved(&named.into()))
        .filter(|file| !file.begins_with("user://") && is_there(file) && file.begins_with("res://"))
        .collect()
}

/// Finds the height files that one scene, resource or script names.
#[derive(Default)]
struct HeightFileSearch {
    seen: HashSet<InstanceId>,
    paths: BTreeSet<String>,
}

impl HeightFileSearch {
    fn of_file(path: &GString) -> BTreeSet<String> {
        let mut search = Self::default();
        let text = || FileAccess::get_file_as_string(path).to_string();
        match path.get_extension().to_lower().to_string().as_str() {
            "gd" | "cs" => search.read_code(&text()),
            // Loading is slow, and most files hold no height map.
            "tscn" | "tres" if !text().contains(CLASS_NAME) => {}
            "tscn" | "tres" | "scn" | "res" => {
                if let Some(resource) = ResourceLoader::singleton().load(path) {
                    search.visit_resource(&resource);
                }
            }
            _ => {}
        }
        search.paths
    }

    fn read_code(&mut self, code: &str) {
        let names_class = code.contains(CLASS_NAME);
        for file in named_files::quoted_in(code) {
            let extension = file.get_extension().to_lower().to_string();
            if HEIGHT_EXTENSIONS.contains(&extension.as_str())
                || (names_class && SHARED_EXTENSIONS.contains(&extension.as_str()))
            {
                self.paths.insert(file.to_string());
            }
        }
    }

    fn visit_resource(&mut self, resource: &Gd<Resource>) {
        if !self.seen.insert(resource.instance_id()) {
            return;
        }
        match_class! { resource.clone(),
            map @ QuadTreeTerrainHeightMap => {
                let path = map.bind().get_file_path().to_string();
                self.paths.extend((!path.is_empty()).then_some(path));
            },
            script @ Script => self.read_code(&script.get_source_code().to_string()),
            _ => for property in resource.get_property_list().iter_shared() {
                if property.at("usage").to::<PropertyUsageFlags>().is_set(PropertyUsageFlags::STORAGE) {
                    self.visit(&resource.get(&property.at("name").to_string()));
                }
            },
        }
    }

    fn visit(&mut self, value: &Variant) {
        if let Ok(array) = value.try_to::<AnyArray>() {
            array.iter_shared().for_each(|item| self.visit(&item));
        } else if let Ok(dictionary) = value.try_to::<AnyDictionary>() {
            (dictionary.iter_shared()).for_each(|(_, item)| self.visit(&item));
        } else if let Ok(resource) = value.try_to::<Gd<Resource>>() {
            // One with a file of its own has its own turn.
            if resource.is_built_in() {
                self.visit_resource(&resource);
            }
        }
    }
}
