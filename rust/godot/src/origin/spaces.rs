//! The poses of nodes that may be out of the tree, where Godot gives no global transform.

use super::prelude::*;

/// The space of a node's `position`. A branch that has no parent is taken to be in `outer`.
pub fn space_of(node: &Gd<Node3D>, outer: DAffine3) -> DAffine3 {
    match node.get_parent().map(Gd::try_cast::<Node3D>) {
        _ if node.is_set_as_top_level() => DAffine3::IDENTITY,
        Some(Ok(parent)) => pose_of(&parent, outer),
        Some(Err(_)) => DAffine3::IDENTITY,
        None => outer,
    }
}

pub fn pose_of(node: &Gd<Node3D>, outer: DAffine3) -> DAffine3 {
    if node.is_inside_tree() {
        return node.get_global_transform().into_core();
    }
    space_of(node, outer) * node.get_transform().into_core()
}
