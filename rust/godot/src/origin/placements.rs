//! The exact true positions of the nodes that a shift has placed.

use std::collections::HashMap;

use backroads_base::WorldPosition;
use godot::prelude::*;

use crate::convert::{IntoCore, IntoGodot};

/// Where each node was put, and its exact true position. A node that is still there at the next
/// shift is placed from the latter, so a house survives a trip to 4,900 km and back.
#[derive(Default)]
pub struct Placements(HashMap<InstanceId, (Vector3, WorldPosition)>);

impl Placements {
    pub fn true_position_m(&self, node: &Gd<Node3D>, origin_m: WorldPosition) -> WorldPosition {
        let position = node.get_global_position();
        match self.0.get(&node.instance_id()) {
            Some(&(placed, true_m)) if placed == position => true_m,
            _ => origin_m + position.into_core(),
        }
    }

    pub fn place(&mut self, node: &mut Gd<Node3D>, true_m: WorldPosition, origin_m: WorldPosition) {
        node.set_global_position((true_m - origin_m).into_godot());
        let placed = node.get_global_position();
        self.0.insert(node.instance_id(), (placed, true_m));
    }
}
