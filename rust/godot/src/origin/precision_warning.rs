//! Cures, or warns of, the nodes that a shift leaves far from their parents. `top_level` is the
//! cure, but it changes what a node's `position` means, so it is set only if the user asks.

use backroads_origin::{PARENT_DISTANCE_M, PrecisionCheck};
use godot::classes::RigidBody3D;

use super::prelude::*;
use super::scene_scan::CONTAINER_GROUP;
use super::shift::Shift;

/// Call before anything moves. Returns whether it has changed the tree.
pub fn check(shift: &Shift) -> bool {
    let check = PrecisionCheck {
        target: shift.target.as_ref().map(Gd::instance_id),
        teleport: &shift.teleport,
        position_m: &|id| ids::position_m(id).unwrap_or_default(),
        is_frozen: &|id| ids::node::<RigidBody3D>(id).is_some_and(|it| it.is_freeze_enabled()),
    };
    let far = check.far_from_parent(&shift.scene);
    if shift.origin.bind().auto_top_level {
        let nodes = far.iter().copied().filter_map(ids::in_tree::<Node3D>);
        nodes.for_each(|mut node| node.set_as_top_level(true));
        return !far.is_empty();
    }
    for node in far.into_iter().filter(|&node| check.is_seen(node)) {
        let message = format!(
            "\"{}\" is over {PARENT_DISTANCE_M} m from its parent, so it moves in steps of a \
             millimetre or more. Add the parent to the group `{CONTAINER_GROUP}`, or set the \
             node's `top_level`, or switch on `auto_top_level`",
            ids::path(node)
        );
        shift.origin.bind().warn_once(node, message);
    }
    false
}
