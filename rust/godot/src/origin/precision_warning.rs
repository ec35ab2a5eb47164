//! Cures, or warns of, the nodes that a shift leaves far from their parents. `top_level` is the
//! cure, but it changes what a node's `position` means, so it is set only if the user asks.

use backroads_origin::{PARENT_DISTANCE_M, PrecisionCheck};
use godot::classes::RigidBody3D;

use super::ids;
use super::scene_scan::CONTAINER_GROUP;
use super::shift::Shift;
use crate::support::prelude::*;

/// Call before anything moves. Returns whether it has changed the tree.
pub fn check(shift: &Shift) -> bool {
    let origin = shift.origin.bind();
    let check = PrecisionCheck {
        target: origin.followed_node().map(|it| it.instance_id()),
        teleport: &shift.teleport,
        position_m: &|id| ids::position_m(id).unwrap_or_default(),
        is_frozen: &|id| ids::node::<RigidBody3D>(id).is_some_and(|it| it.is_freeze_enabled()),
    };
    let far = check.far_from_parent(&shift.scene);
    let nodes = far.iter().filter_map(|&id| ids::in_tree::<Node3D>(id));
    if origin.auto_top_level {
        drop(origin);
        nodes.for_each(|mut node| node.set_as_top_level(true));
        return !far.is_empty();
    }
    for node in nodes.filter(|node| check.is_seen(node.instance_id())) {
        let message = format!(
            "\"{}\" is over {PARENT_DISTANCE_M} m from its parent, so it moves in steps of a \
             millimetre or more. Add the parent to the group `{CONTAINER_GROUP}`, or set the \
             node's `top_level`, or switch on `auto_top_level`",
            node.get_path()
        );
        origin.warn_once(node.instance_id(), message);
    }
    false
}
