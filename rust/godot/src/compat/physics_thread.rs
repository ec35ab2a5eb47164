//! What must be minded when physics has a thread of its own.

use godot::classes::{Engine, PhysicsServer3D, ProjectSettings};
use godot::prelude::*;

fn exists() -> bool {
    let settings = ProjectSettings::singleton();
    (settings.get_setting_with_override("physics/3d/run_on_separate_thread")).booleanize()
}

/// That thread answers queries only inside a tick.
pub fn allows_queries() -> bool {
    Engine::singleton().is_in_physics_frame() || !exists()
}

/// Has the game wait for the last physics step as it quits. Godot hangs if that step outlasts the
/// scene, and new colliders make a step long. Call as a node that makes colliders enters the tree.
pub fn wait_at_quit(node: &Node) {
    const WAITING: &str = "_backroads_waits_for_physics";
    let root = node.get_tree().get_root();
    let Some(mut root) = root.filter(|root| !root.is_in_group(WAITING) && exists()) else {
        return;
    };
    root.add_to_group(WAITING);
    // Any read waits for the thread.
    let wait = root.linked_callable("wait_for_physics", |_| {
        let mut server = PhysicsServer3D::singleton();
        let shape = server.sphere_shape_create();
        server.shape_get_type(shape);
        server.free_rid(shape);
    });
    root.connect("tree_exiting", &wait);
}
