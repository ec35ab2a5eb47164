//! Puts nodes at true positions, and remembers those exactly.

use std::cell::RefCell;

use backroads_origin::Placements;

use super::prelude::*;
use super::reentry::CarriedNode;
use crate::compat::shift::platforms;

thread_local! {
    /// They go with the nodes, which may be in any world or in none.
    static PLACEMENTS: RefCell<Placements<InstanceId>> =
        RefCell::new(Placements::new(InstanceId::lookup_validity));
}

/// The true position of a node that is in the tree.
pub fn true_position_m(node: &Gd<Node3D>, origin_m: WorldPosition) -> WorldPosition {
    let scene_m = node.get_global_position().into_core();
    recall_m(node.instance_id_unchecked(), scene_m, origin_m)
}

/// The true position of a node that is at `scene_m`.
pub fn recall_m(node: InstanceId, scene_m: DVec3, origin_m: WorldPosition) -> WorldPosition {
    PLACEMENTS.with_borrow(|it| it.true_position_m(node, scene_m, origin_m))
}

/// Places a node that is in the tree.
pub fn place(node: &mut Gd<Node3D>, true_m: WorldPosition, origin_m: WorldPosition) {
    node.set_global_position((true_m - origin_m).into_godot());
    let scene_m = node.get_global_position().into_core();
    PLACEMENTS.with_borrow_mut(|it| it.note(node.instance_id(), scene_m, true_m, origin_m));
}

/// Places one that may not be.
pub fn place_carried(node: &Gd<Node3D>, to: &CarriedNode, origin_m: WorldPosition) {
    platforms::set_position(node, to.carried_m.into_godot());
    PLACEMENTS.with_borrow_mut(|it| it.note(to.id, to.true_m - origin_m, to.true_m, origin_m));
}
