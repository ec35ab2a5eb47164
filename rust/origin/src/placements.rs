//! The exact true positions of the nodes that a shift has placed.

use backroads_base::WorldPosition;
use glam::{DVec3, Vec3};

use crate::{NodeId, NodeMap};

/// Where each node was put, and its exact true position. A node that is still there at the next
/// shift is placed from the latter, so a house survives a trip to 4,900 km and back.
pub struct Placements<Id>(NodeMap<Id, ExactPlace>);

struct ExactPlace {
    origin_m: WorldPosition,
    scene_m: Vec3,
    true_m: WorldPosition,
}

impl<Id: NodeId> Placements<Id> {
    /// `is_alive` tells whether a node still exists.
    pub fn new(is_alive: fn(Id) -> bool) -> Self {
        Self(NodeMap::new(is_alive))
    }

    /// Notes that `scene_m` stands for `true_m` while the origin is at `origin_m`.
    pub fn note(
        &mut self,
        node: Id,
        scene_m: DVec3,
        true_m: WorldPosition,
        origin_m: WorldPosition,
    ) {
        let scene_m = scene_m.as_vec3();
        self.0.insert(
            node,
            ExactPlace {
                origin_m,
                scene_m,
                true_m,
            },
        );
    }

    /// The true position of a node that is now at `scene_m`.
    pub fn true_position_m(
        &self,
        node: Id,
        scene_m: DVec3,
        origin_m: WorldPosition,
    ) -> WorldPosition {
        let scene_m = scene_m.as_vec3();
        let rough_m = origin_m + scene_m.as_dvec3();
        let place = self.0.get(node).filter(|place| place.origin_m == origin_m);
        // A lift that moves on one axis stays exact on the others.
        place.map_or(rough_m, |place| {
            DVec3::select(place.scene_m.cmpeq(scene_m), place.true_m, rough_m)
        })
    }
}
