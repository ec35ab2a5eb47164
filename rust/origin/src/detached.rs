//! The books on nodes that are moved while they are out of the tree.

use std::rc::Rc;

use backroads_base::WorldPosition;
use glam::{DAffine3, DVec3};

use crate::rechecks::is_moved_by;
use crate::{NodeId, NodeMap};

/// Where a node left the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TreeExit<Id> {
    /// Its last parent.
    pub parent: Id,
    /// Its last viewport, which tells its world.
    pub viewport: Id,
}

/// The nodes that have left the tree and may return, such as those of a pool.
pub struct DetachedNodes<Id> {
    exits: NodeMap<Id, TreeExit<Id>>,
    carried: NodeMap<Id, CarriedNode<Id>>,
}

impl<Id: NodeId> DetachedNodes<Id> {
    /// `is_alive` tells whether a node still exists. Most leave the tree to be freed.
    pub fn new(is_alive: fn(Id) -> bool) -> Self {
        Self {
            exits: NodeMap::new(is_alive),
            carried: NodeMap::new(is_alive),
        }
    }

    /// Call for each node that leaves the tree.
    pub fn note_exit(&mut self, node: Id, exit: TreeExit<Id>) {
        self.exits.insert(node, exit);
    }

    /// Call for each node that enters. Returns what shifts did to it while it was out.
    pub fn note_entry(&mut self, node: Id) -> Option<CarriedNode<Id>> {
        self.exits.remove(node);
        self.carried.remove(node)
    }

    /// Call for a node that a shift has moved while it is out.
    pub fn note_carried(&mut self, mut node: CarriedNode<Id>) {
        let earlier = self.carried.get(node.id);
        if let Some(earlier) = earlier.filter(|it| it.carried_m == node.own_m) {
            node.own_m = earlier.own_m;
        }
        self.carried.insert(node.id, node);
    }

    /// Call for a node that a script has moved in place of a shift.
    pub fn note_placed(&mut self, node: Id) {
        self.carried.remove(node);
    }

    /// The top node of each branch that has left. It may have a parent, since a pool may keep its
    /// nodes under one that has never been in the tree.
    pub fn roots(&mut self, parent_of: impl Fn(Id) -> Option<Id>) -> Vec<(Id, TreeExit<Id>)> {
        self.exits.purge();
        self.carried.purge();
        let is_root = |node| parent_of(node).is_none_or(|it| self.exits.get(it).is_none());
        let roots = self.exits.iter().filter(|&(node, _)| is_root(node));
        roots.map(|(node, &exit)| (node, exit)).collect()
    }
}

/// The place of a node that is out of the tree, and so has no global position.
#[derive(Clone, Copy)]
pub struct LoosePosition {
    /// Its own position.
    pub local_m: DVec3,
    /// From the space of that to the scene.
    pub space: DAffine3,
    /// Its true position.
    pub true_m: WorldPosition,
}

impl LoosePosition {
    /// `true_m` gives the true position that the node's scene position stands for.
    pub fn new(
        local_m: DVec3,
        space: DAffine3,
        true_m: impl FnOnce(DVec3) -> WorldPosition,
    ) -> Self {
        Self {
            local_m,
            space,
            true_m: true_m(space.transform_point3(local_m)),
        }
    }

    /// The record of a move from here. See [`CarriedNode`]'s fields.
    pub fn carried<Id>(
        &self,
        id: Id,
        carried_m: DVec3,
        last_parent: Option<Id>,
        mixers: &Rc<[Id]>,
    ) -> CarriedNode<Id> {
        CarriedNode {
            id,
            own_m: self.local_m,
            carried_m,
            last_parent,
            mixers: mixers.clone(),
        }
    }

    /// The 32-bit position that keeps its true one under a new origin. A flat space has none.
    pub fn under_origin_m(&self, origin_m: WorldPosition) -> Option<DVec3> {
        let local_m = self
            .space
            .inverse()
            .transform_point3(self.true_m - origin_m);
        Some(local_m.as_vec3().as_dvec3()).filter(|it| it.is_finite())
    }
}

/// What shifts have done to a node's own position since a script last set it.
pub struct CarriedNode<Id> {
    /// The node.
    pub id: Id,
    /// The position that the script set.
    pub own_m: DVec3,
    /// The position that the shifts made of that.
    pub carried_m: DVec3,
    /// Under this parent the carried position is right, whatever has become of the parent.
    pub last_parent: Option<Id>,
    /// The mixers whose keys for it were moved along.
    pub mixers: Rc<[Id]>,
}

/// What to do with a carried node as it enters the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReentryVerdict {
    /// It is where it was carried to, and that is right.
    Carried,
    /// Its position is relative to a parent that has moved, so it must get its own back.
    RelativeToParent,
    /// A script has made up for the shifts too, so it must get the carried one back.
    MovedTwice,
    /// A script has given it a new position.
    Placed,
}

impl<Id: NodeId> CarriedNode<Id> {
    /// How far its position was moved.
    pub fn by_m(&self) -> DVec3 {
        self.carried_m - self.own_m
    }

    /// `is_mover` tells whether a shift would change its position under its present `parent`.
    pub fn judge(
        &self,
        local_m: DVec3,
        parent: Option<Id>,
        is_mover: impl FnOnce() -> bool,
    ) -> ReentryVerdict {
        if is_moved_by(local_m, self.carried_m, DVec3::ZERO) {
            if parent == self.last_parent || is_mover() {
                ReentryVerdict::Carried
            } else {
                ReentryVerdict::RelativeToParent
            }
        } else if is_moved_by(local_m, self.carried_m, self.by_m()) {
            ReentryVerdict::MovedTwice
        } else {
            ReentryVerdict::Placed
        }
    }
}
