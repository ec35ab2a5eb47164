//! A script's files, as Godot's file system and a saved definition hold them.

use std::io;

use backroads_engine_script::{EmbeddedScript, Files, find_in_any_case};
use godot::classes::file_access::ModeFlags;
use godot::classes::{DirAccess, FileAccess, ResourceUid};
use godot::prelude::*;

pub const EXTENSION: &str = "mr";

pub fn is_script(path: &GString) -> bool {
    path.get_extension().to_lower() == EXTENSION
}

/// Godot's file system.
pub struct GodotFiles;

impl Files for GodotFiles {
    fn read(&mut self, path: &str, most_bytes: usize) -> io::Result<Vec<u8>> {
        if !FileAccess::file_exists(path) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let mut file = FileAccess::open(path, ModeFlags::READ)
            .ok_or_else(|| io::Error::other(format!("{:?}", FileAccess::get_open_error())))?;
        let length = file.get_length().min(most_bytes as u64);
        Ok(file.get_buffer(length as i64).to_vec())
    }

    fn find(&mut self, path: &str) -> Option<String> {
        if FileAccess::file_exists(path) {
            return Some(path.into());
        }
        find_in_any_case(path, |folder| {
            let Some(mut folder) = DirAccess::open(folder) else {
                return Vec::new();
            };
            folder.set_include_hidden(true);
            let lists = [folder.get_directories(), folder.get_files()];
            (lists.iter().flat_map(PackedStringArray::as_slice))
                .map(GString::to_string)
                .collect()
        })
    }
}

/// The path as the loader wants it. The inspector's file picker gives a `uid://`.
pub fn resolve(path: &GString) -> String {
    let uids = ResourceUid::singleton();
    let uid = uids.text_to_id(path);
    if uids.has_id(uid) {
        uids.get_id_path(uid).to_string()
    } else if path.is_relative_path() {
        GString::from("res://")
            .path_join(path)
            .simplify_path()
            .to_string()
    } else {
        path.simplify_path().to_string()
    }
}

pub fn to_dictionary(script: &EmbeddedScript) -> VarDictionary {
    let mut files = VarDictionary::new();
    for (path, bytes) in &script.files {
        files.set(path.as_str(), &PackedByteArray::from(bytes.as_slice()));
    }
    vdict! { "path" => script.path.as_str(), "node" => script.node.as_str(), "files" => &files }
}

pub fn from_dictionary(dictionary: &VarDictionary) -> Option<EmbeddedScript> {
    let files: VarDictionary = dictionary.get("files")?.try_to().ok()?;
    let files = files.iter_shared().map(|(path, bytes)| {
        let bytes = bytes.try_to::<PackedByteArray>().ok()?;
        Some((path.to_string(), bytes.to_vec()))
    });
    Some(EmbeddedScript {
        path: dictionary.get("path")?.to_string(),
        node: dictionary.get("node")?.to_string(),
        files: files.collect::<Option<_>>()?,
    })
}
