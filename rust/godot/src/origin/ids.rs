//! From the ids that the core crate keeps back to nodes. A script that runs in a shift may free or
//! remove any node, so each is looked up only as it is used.

use glam::DVec3;
use godot::prelude::*;

use crate::compat::shift::platforms;
use crate::convert::{IntoCore, IntoGodot};

/// The node, if it still exists.
pub fn node<T: GodotClass>(id: InstanceId) -> Option<Gd<T>> {
    Gd::try_from_instance_id(id).ok()
}

/// The node, if it is still in the tree.
pub fn in_tree<T: Inherits<Node>>(id: InstanceId) -> Option<Gd<T>> {
    node::<T>(id).filter(|it| it.upcast_ref::<Node>().is_inside_tree())
}

/// The global position of a node that is still in the tree.
pub fn position_m(id: InstanceId) -> Option<DVec3> {
    Some(in_tree::<Node3D>(id)?.get_global_position().into_core())
}

/// A node's own position, in the tree or out of it.
pub fn local_position_m(id: InstanceId) -> Option<DVec3> {
    Some(node::<Node3D>(id)?.get_position().into_core())
}

pub fn set_local_position(id: InstanceId, local_m: DVec3) {
    node(id).inspect(|node| platforms::set_position(node, local_m.into_godot()));
}

/// What a warning calls a node.
pub fn path(id: InstanceId) -> String {
    in_tree::<Node>(id)
        .map(|it| it.get_path().to_string())
        .unwrap_or_default()
}
