//! Finds the bodies and cameras that a shift leaves far from a parent that it moves.
//!
//! A position is stored relative to the parent. A car that has left its level 5,000 km behind
//! would move in steps of 0.5 m, however near it is to the scene's zero.

use std::iter::successors;

use glam::DVec3;

use crate::{NodeId, NodeKind, Scene, ShiftRole, Teleport};

/// Past this, a position relative to a parent steps by a millimetre.
pub const PARENT_DISTANCE_M: f64 = 8192.0;
/// Nobody sees the steps of a node that is further than this from the target.
const SEEN_DISTANCE_M: f64 = 2048.0;

/// A shift that has yet to happen.
pub struct PrecisionCheck<'a, Id> {
    /// What the origin follows.
    pub target: Option<Id>,
    /// What travels in the shift.
    pub teleport: &'a Teleport<Id>,
    /// Reads a node's scene position.
    pub position_m: &'a dyn Fn(Id) -> DVec3,
    /// Reads whether a rigid body is frozen.
    pub is_frozen: &'a dyn Fn(Id) -> bool,
}

impl<Id: NodeId> PrecisionCheck<'_, Id> {
    /// The bodies, the teleported nodes and the nodes that carry a camera or the target, that will
    /// be far from their parents.
    pub fn far_from_parent(&self, scene: &Scene<Id>) -> Vec<Id> {
        let is_carried = |&index: &usize| scene.standing(index).role == ShiftRole::Carried;
        let is_far = |&index: &usize| {
            let distance_m = |parent| self.distance_after_m(scene.id(index), scene.id(parent));
            scene.kind(index) != NodeKind::PathFollower
                && (scene.parent(index)).is_some_and(|it| distance_m(it) > PARENT_DISTANCE_M)
        };
        let travellers = scene.indices().filter(is_carried).flat_map(|index| {
            let carriers = successors(Some(index), |&it| scene.carrier(it));
            (carriers.take(self.generations(scene, index))).take_while(is_carried)
        });
        travellers.filter(is_far).map(|it| scene.id(it)).collect()
    }

    /// Whether a node will be near enough to the target for its steps to show.
    pub fn is_seen(&self, node: Id) -> bool {
        (self.target).is_some_and(|it| self.distance_after_m(node, it) <= SEEN_DISTANCE_M)
    }

    /// How many of a node and its carriers may travel on their own.
    fn generations(&self, scene: &Scene<Id>, index: usize) -> usize {
        let node = scene.id(index);
        let is_teleported = self.teleport.is_leader(node);
        match scene.kind(index) {
            NodeKind::Joint => 0,
            NodeKind::Camera => usize::MAX,
            // A frozen one may be animated, relative to its parent.
            NodeKind::RigidBody => usize::from(is_teleported || !(self.is_frozen)(node)),
            NodeKind::CharacterBody => 1,
            _ if self.target == Some(node) => usize::MAX,
            _ => usize::from(is_teleported),
        }
    }

    fn distance_after_m(&self, a: Id, b: Id) -> f64 {
        let after_m = |node| (self.position_m)(node) + self.teleport.travel_m(node);
        after_m(a).distance(after_m(b))
    }
}
