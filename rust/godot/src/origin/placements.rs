//! Puts nodes at true positions, and remembers those exactly.

use std::cell::RefCell;

use backroads_base::WorldPosition;
use backroads_origin::{LoosePosition, Placements};
use glam::DVec3;
use godot::prelude::*;

use crate::compat::shift::platforms;
use crate::convert::{IntoCore, IntoGodot};

thread_local! {
    /// They go with the nodes, which may be in any world or in none.
    static PLACEMENTS: RefCell<Placements<InstanceId>> =
        RefCell::new(Placements::new(InstanceId::lookup_validity));
}

/// The true position of a node that is in the tree.
pub fn true_position_m(node: &Gd<Node3D>, origin_m: WorldPosition) -> WorldPosition {
    recall_m(
        node.instance_id_unchecked(),
        node.get_global_position().into_core(),
        origin_m,
    )
}

/// The true position of a node that is at `scene_m`.
pub fn recall_m(node: InstanceId, scene_m: DVec3, origin_m: WorldPosition) -> WorldPosition {
    PLACEMENTS.with_borrow(|it| it.true_position_m(node, scene_m, origin_m))
}

/// Places a node that is in the tree.
pub fn place(node: &mut Gd<Node3D>, true_m: WorldPosition, origin_m: WorldPosition) {
    node.set_global_position((true_m - origin_m).into_godot());
    let (id, scene_m) = (
        node.instance_id_unchecked(),
        node.get_global_position().into_core(),
    );
    PLACEMENTS.with_borrow_mut(|it| it.note(id, scene_m, true_m, origin_m));
}

/// Places one that may not be. Returns its new `position`.
pub fn place_loose(node: &Gd<Node3D>, at: LoosePosition, origin_m: WorldPosition) -> Option<DVec3> {
    let (id, local_m) = (node.instance_id_unchecked(), at.under_origin_m(origin_m)?);
    platforms::set_position(node, local_m.into_godot());
    PLACEMENTS.with_borrow_mut(|it| it.note(id, at.true_m - origin_m, at.true_m, origin_m));
    Some(local_m)
}
