//! Keeps a project's first `godot --headless --import` from crashing as it exits.
//!
//! On finding a new extension, the editor reloads its help on a thread, which ends by queuing a call
//! for the main thread. A headless editor can quit first, and then makes that call on help that it
//! has freed: <https://github.com/godotengine/godot/issues/111048>.

use godot::classes::{DisplayServer, EditorInterface};
use godot::prelude::*;

/// Call it as a native plugin gets ready, which is just after that thread has started.
pub fn wait_for_help() {
    if DisplayServer::singleton().get_name() != "headless" {
        return;
    }
    // The inspector looks up the help of what it shows, and so joins that thread.
    let Some(mut inspector) = EditorInterface::singleton().get_inspector() else {
        return;
    };
    let (shown, stand_in) = (inspector.get_edited_object(), Resource::new_gd());
    inspector.edit(&stand_in);
    inspector.edit(shown.as_ref());
}
