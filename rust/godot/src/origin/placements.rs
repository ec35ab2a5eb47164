//! The exact true positions of the nodes that a shift has placed.

use std::cell::RefCell;
use std::collections::HashMap;

use backroads_base::WorldPosition;
use godot::prelude::*;

use crate::convert::{IntoCore, IntoGodot};

thread_local! {
    /// The same for nodes that were moved out of the tree, which no one origin has to hand.
    static EXPECTED: RefCell<Placements> = RefCell::default();
}

/// Notes that a node will enter the tree at the global `position`.
pub fn expect(node: &Gd<Node3D>, position: Vector3, true_m: WorldPosition) {
    EXPECTED.with_borrow_mut(|Placements(expected)| {
        // With no `FloatingOrigin` no shift comes to clear them.
        if expected.len() == expected.capacity() {
            expected.retain(|id, _| id.lookup_validity());
            expected.reserve(expected.len());
        }
        expected.insert(node.instance_id(), (position, true_m));
    });
}

/// Call once a shift has placed the nodes in the tree.
pub fn forget_arrived() {
    let is_away = |id| Gd::<Node>::try_from_instance_id(id).is_ok_and(|it| !it.is_inside_tree());
    EXPECTED.with_borrow_mut(|it| it.0.retain(|&id, _| is_away(id)));
}

/// Where each node was put, and its exact true position. A node that is still there at the next
/// shift is placed from the latter, so a house survives a trip to 4,900 km and back.
#[derive(Default)]
pub struct Placements(HashMap<InstanceId, (Vector3, WorldPosition)>);

impl Placements {
    pub fn true_position_m(&self, node: &Gd<Node3D>, origin_m: WorldPosition) -> WorldPosition {
        self.recall_m(node, node.get_global_position(), origin_m)
    }

    /// The true position of a node that is at the global `position`.
    pub fn recall_m(
        &self,
        node: &Gd<Node3D>,
        position: Vector3,
        origin_m: WorldPosition,
    ) -> WorldPosition {
        let id = node.instance_id();
        let is_current = |&(placed, true_m): &(Vector3, WorldPosition)| {
            (true_m - origin_m).into_godot() == placed
        };
        let expected = || EXPECTED.with_borrow(|it| it.0.get(&id).copied().filter(is_current));
        let rough_m = origin_m + position.into_core();
        // A lift that moves on one axis stays exact on the others.
        (self.0.get(&id).copied().or_else(expected)).map_or(rough_m, |(placed, true_m)| {
            let is_still = placed.into_core().cmpeq(position.into_core());
            WorldPosition::select(is_still, true_m, rough_m)
        })
    }

    pub fn place(&mut self, node: &mut Gd<Node3D>, true_m: WorldPosition, origin_m: WorldPosition) {
        node.set_global_position((true_m - origin_m).into_godot());
        let placed = node.get_global_position();
        self.0.insert(node.instance_id(), (placed, true_m));
    }
}
