//! Errors and warnings that say which node or resource they are about.

use std::fmt::Display;

use godot::prelude::*;

/// Prints an error such as ``RoadGenerator "/root/Main/Road": `length` is 0, but ...``.
pub fn error<T: Inherits<Object>>(source: &Gd<T>, message: impl Display) {
    godot_error!("{}: {message}", describe(source.clone().upcast()));
}

/// Prints a warning in the same form as [`error`].
pub fn warning<T: Inherits<Object>>(source: &Gd<T>, message: impl Display) {
    godot_warn!("{}: {message}", describe(source.clone().upcast()));
}

fn describe(object: Gd<Object>) -> String {
    let class = object.get_class();
    let name = match_class! { object,
        node @ Node => path_of(&node),
        resource @ Resource => resource.get_path().to_string(),
        _ => String::new(),
    };
    if name.is_empty() {
        class.to_string()
    } else {
        format!("{class} \"{name}\"")
    }
}

/// In the editor, the whole path would lead through the editor's own nodes.
fn path_of(node: &Gd<Node>) -> String {
    if !node.is_inside_tree() {
        return node.get_name().to_string();
    }
    let scene = node.get_tree().get_edited_scene_root();
    let holder = scene.and_then(|scene| scene.get_parent());
    match holder.filter(|holder| holder.is_ancestor_of(node)) {
        Some(holder) => holder.get_path_to(node).to_string(),
        None => node.get_path().to_string(),
    }
}
