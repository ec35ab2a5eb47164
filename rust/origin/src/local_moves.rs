//! How far a shift moves each node's own position, which an animation's keys must follow.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};

use crate::{NodeId, OriginChange, Scene, ShiftRole, Teleport};

/// The nodes that move one by one, and do not just follow a parent.
pub struct LocalMoves<Id> {
    /// How far everything moves in the scene.
    scene_move_m: DVec3,
    nodes: HashMap<Id, LocalMove>,
    /// Those that have no parent now, by their last parents and their names.
    orphans: HashMap<(Id, String), Id>,
}

enum LocalMove {
    InTree,
    /// With the space of its position, which the tree cannot tell.
    Detached(DAffine3),
    /// A fixed node under a moving parent goes the other way.
    PutBack,
}

impl<Id: NodeId> LocalMoves<Id> {
    /// `movers` each move by `scene_move_m` in the scene.
    pub fn new(scene_move_m: DVec3, movers: impl IntoIterator<Item = Id>) -> Self {
        let nodes = movers.into_iter().map(|it| (it, LocalMove::InTree));
        Self {
            scene_move_m,
            nodes: nodes.collect(),
            orphans: HashMap::new(),
        }
    }

    /// The moves of a whole scene. A node whose parent is teleported keeps its own position.
    pub fn of_scene(change: OriginChange, scene: &Scene<Id>, teleport: &Teleport<Id>) -> Self {
        let rides = |index| (scene.carrier(index)).is_some_and(|it| teleport.takes(scene.id(it)));
        let is_mover =
            |&index: &usize| scene.standing(index).role == ShiftRole::Mover && !rides(index);
        let movers = scene.indices().filter(is_mover).map(|it| scene.id(it));
        let mut moves = Self::new(change.scene_move_m(), movers);
        let fixed = scene.with_role(ShiftRole::PutBack);
        moves.nodes.extend(fixed.map(|it| (it, LocalMove::PutBack)));
        moves
    }

    /// Adds a node that is out of the tree, and whose position is in `space`.
    pub(crate) fn add_detached(&mut self, node: Id, space: DAffine3) {
        self.nodes.insert(node, LocalMove::Detached(space));
    }

    /// Notes the parent that a node has left, and its name there.
    pub(crate) fn add_orphan(&mut self, node: Id, parent: Id, name: String) {
        self.orphans.insert((parent, name), node);
    }

    /// The node that was `parent`'s child of this name.
    pub fn orphan(&self, parent: Id, name: &str) -> Option<Id> {
        self.orphans.get(&(parent, name.to_owned())).copied()
    }

    /// How far a node's own position moves. `space` reads the space of that from the tree.
    pub fn local_m(&self, node: Id, space: impl FnOnce() -> DAffine3) -> Option<DVec3> {
        let (space, by_m) = match *self.nodes.get(&node)? {
            LocalMove::InTree => (space(), self.scene_move_m),
            LocalMove::Detached(space) => (space, self.scene_move_m),
            LocalMove::PutBack => (space(), -self.scene_move_m),
        };
        Some(space.matrix3.inverse() * by_m).filter(|by_m| by_m.is_finite())
    }

    /// How far a node's global position moves, given the node and then each one that carries it.
    pub fn global_m(&self, carriers: impl IntoIterator<Item = Id>) -> Option<DVec3> {
        match carriers.into_iter().find_map(|it| self.nodes.get(&it))? {
            LocalMove::PutBack => None,
            _ => Some(self.scene_move_m),
        }
    }
}
