//! What belongs to one `World3D`: its origin, and a slot for each feature.

mod context;
mod origin;

use godot::classes::World3D;
use godot::prelude::*;

pub use self::context::{shut_down, slot};
pub use self::origin::{origin_m, origin_of_m, publish_origin};

/// The world that any kind of node is in. A 3D node has the quicker [`of`].
pub fn around(node: &Node) -> Option<Gd<World3D>> {
    node.get_viewport()?.find_world_3d()
}

/// The world of `node`, if it is in the tree.
pub fn of(node: &Node3D) -> Option<Gd<World3D>> {
    node.is_inside_tree().then(|| node.get_world_3d()).flatten()
}
