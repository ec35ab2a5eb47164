//! Files that a script or scene names by a path in quotes, which is no dependency to Godot.

use godot::classes::{FileAccess, ResourceUid};
use godot::prelude::*;

/// Each `res://` or `uid://` text in quotes that is a file of the project, as a `res://` path. That
/// leaves out a pattern such as `res://%s.hgt`.
pub fn quoted_in(code: &str) -> impl Iterator<Item = GString> {
    let resolved = |text: &str| {
        if !text.starts_with("uid://") {
            return text.starts_with("res://").then(|| text.into());
        }
        let ids = ResourceUid::singleton();
        let id = ids.text_to_id(text);
        ids.has_id(id).then(|| ids.get_id_path(id))
    };
    // The quotes of a script inside a scene are escaped.
    let texts = code.split(['"', '\'', '\\']).filter_map(resolved);
    texts.filter(|path: &GString| FileAccess::file_exists(path))
}

/// The engine scripts and centre lines that the script, scene or resource at `path` names.
pub fn engines_and_roads(path: &GString) -> Vec<GString> {
    let extension_of = |path: &GString| path.get_extension().to_lower().to_string();
    if !["gd", "cs", "tscn", "tres"].contains(&&*extension_of(path)) {
        return Vec::new();
    }
    let code = FileAccess::get_file_as_string(path).to_string();
    let is_ours = |file: &GString| match &*extension_of(file) {
        "mr" | "gpx" => true,
        "csv" => code.contains("import_way_points") || code.contains("ImportWayPoints"),
        _ => false,
    };
    quoted_in(&code).filter(is_ours).collect()
}
