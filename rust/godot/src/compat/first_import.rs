//! Keeps a project's first `godot --headless --import` from crashing as it exits.
//!
//! On finding a new extension, the editor reloads its help on a thread, which ends by queuing a call
//! for the main thread. A headless editor can quit first, and then makes that call on help that it
//! has freed: <https://github.com/godotengine/godot/issues/111048>.

use godot::classes::{DisplayServer, EditorInterface, EditorPlugin, IEditorPlugin};
use godot::prelude::*;

/// Godot starts a native plugin by itself, just after it has started that thread.
#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct BackroadsFirstImportPlugin {
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for BackroadsFirstImportPlugin {
    fn ready(&mut self) {
        if DisplayServer::singleton().get_name() == "headless" {
            wait_for_help();
        }
    }
}

/// The inspector looks up the help of what it shows, and so joins that thread.
fn wait_for_help() {
    let Some(mut inspector) = EditorInterface::singleton().get_inspector() else {
        return;
    };
    let (shown, stand_in) = (inspector.get_edited_object(), Resource::new_gd());
    inspector.edit(&stand_in);
    inspector.edit(shown.as_ref());
}
