//! A script's files, as Godot's file system and a saved definition hold them.

use std::collections::BTreeMap;
use std::io;

use backroads_engine_script::{EngineScript, Files, LoadError, find_in_any_case};
use godot::classes::file_access::ModeFlags;
use godot::classes::{DirAccess, FileAccess, ResourceUid};
use godot::prelude::*;

/// Files' bytes, by path.
pub type Snapshot = BTreeMap<String, Vec<u8>>;

/// Godot's file system, with a note of each file that was asked for.
#[derive(Clone, Default)]
pub struct Reading {
    /// The limit that each was read under, and its bytes unless it could not be read.
    files: BTreeMap<String, (usize, Option<Vec<u8>>)>,
    /// What each path that a script wrote was found as.
    spellings: BTreeMap<String, Option<String>>,
}

impl Files for Reading {
    fn read(&mut self, path: &str, most_bytes: usize) -> io::Result<Vec<u8>> {
        let bytes = read(path, most_bytes);
        let note = (most_bytes, bytes.as_ref().ok().cloned());
        self.files.insert(path.into(), note);
        bytes
    }

    fn find(&mut self, path: &str) -> Option<String> {
        let spelling = self.spellings.entry(path.into());
        spelling.or_insert_with(|| find(path)).clone()
    }
}

impl Reading {
    /// Whether a file has been edited, added or removed since.
    pub fn is_stale(&self) -> bool {
        let mut files = self.files.iter();
        files.any(|(path, (most_bytes, bytes))| read(path, *most_bytes).ok() != *bytes)
            || (self.spellings.iter()).any(|(path, found)| find(path) != *found)
    }

    pub fn snapshot(&self) -> Snapshot {
        let files = self.files.iter();
        (files.filter_map(|(path, (_, bytes))| Some((path.clone(), bytes.clone()?)))).collect()
    }
}

fn find(path: &str) -> Option<String> {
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

fn read(path: &str, most_bytes: usize) -> io::Result<Vec<u8>> {
    if !FileAccess::file_exists(path) {
        return Err(io::ErrorKind::NotFound.into());
    }
    let mut file = FileAccess::open(path, ModeFlags::READ)
        .ok_or_else(|| io::Error::other(format!("{:?}", FileAccess::get_open_error())))?;
    let length = file.get_length().min(most_bytes as u64);
    Ok(file.get_buffer(length as i64).to_vec())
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

pub fn load(files: &mut dyn Files, path: &str, node: &str) -> Result<EngineScript, LoadError> {
    backroads_engine_script::load_node(files, path, Some(node).filter(|node| !node.is_empty()))
}

/// A script that once loaded, with all that it read.
pub struct Embedded {
    pub path: String,
    pub node: String,
    pub files: Snapshot,
}

impl Embedded {
    pub fn load(&mut self) -> Option<EngineScript> {
        load(&mut self.files, &self.path, &self.node).ok()
    }

    pub fn to_dictionary(&self) -> VarDictionary {
        let mut files = VarDictionary::new();
        for (path, bytes) in &self.files {
            files.set(path.as_str(), &PackedByteArray::from(bytes.as_slice()));
        }
        vdict! { "path" => self.path.as_str(), "node" => self.node.as_str(), "files" => &files }
    }

    pub fn from_dictionary(dictionary: &VarDictionary) -> Option<Self> {
        let files: VarDictionary = dictionary.get("files")?.try_to().ok()?;
        let files = files.iter_shared().map(|(path, bytes)| {
            Some((
                path.to_string(),
                bytes.try_to::<PackedByteArray>().ok()?.to_vec(),
            ))
        });
        Some(Self {
            path: dictionary.get("path")?.to_string(),
            node: dictionary.get("node")?.to_string(),
            files: files.collect::<Option<_>>()?,
        })
    }
}
