//! The books on nodes that are moved while they are out of the tree.

use std::rc::Rc;

use backroads_base::WorldPosition;
use glam::{DAffine3, DVec3};

use crate::rechecks::is_moved_by;
use crate::{LocalMoves, NodeId, NodeMap, Scene, ShiftRole};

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

    /// What a shift to `origin_m` does to a branch, whose nodes are now at `local_m`. It leaves
    /// alone those that a script has moved meanwhile.
    pub fn carry(
        &mut self,
        branch: &DetachedBranch<Id>,
        origin_m: WorldPosition,
        local_m: impl Fn(Id) -> Option<DVec3>,
    ) -> Vec<CarriedNode<Id>> {
        let is_whole = (branch.containers.iter()).all(|&(id, at_m)| local_m(id) == at_m);
        let mixers = branch.scene.mixers().collect();
        let carry = |&(id, at): &(Id, LoosePosition)| {
            let earlier = self
                .carried
                .remove(id)
                .filter(|it| it.carried_m == at.local_m);
            let is_ours = is_whole && local_m(id) == Some(at.local_m);
            let mut node = at.carry(id, origin_m, &mixers).filter(|_| is_ours)?;
            node.last_parent = (id == branch.root).then_some(branch.last_parent);
            let own_m = earlier.map_or(node.own_m, |it| it.own_m);
            self.carried.insert(
                id,
                CarriedNode {
                    own_m,
                    ..node.clone()
                },
            );
            Some(node)
        };
        branch.movers.iter().filter_map(carry).collect()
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

/// A node that has left the tree and all under it, before any script has heard of a shift.
pub struct DetachedBranch<Id> {
    /// Its nodes.
    pub scene: Scene<Id>,
    root: Id,
    last_parent: Id,
    movers: Vec<(Id, LoosePosition)>,
    /// If a script moves one of these, it has moved the whole branch.
    containers: Vec<(Id, Option<DVec3>)>,
}

impl<Id: NodeId> DetachedBranch<Id> {
    /// `scene` must not be empty. `locate` reads a mover's place, and `local_m` a node's position.
    pub fn new(
        scene: Scene<Id>,
        last_parent: Id,
        locate: impl Fn(Id) -> Option<LoosePosition>,
        local_m: impl Fn(Id) -> Option<DVec3>,
    ) -> Self {
        let movers = scene.with_role(ShiftRole::Mover);
        let containers = scene.with_role(ShiftRole::Container);
        Self {
            root: scene.id(0),
            last_parent,
            movers: movers.filter_map(|it| Some((it, locate(it)?))).collect(),
            containers: containers.map(|it| (it, local_m(it))).collect(),
            scene,
        }
    }

    /// Adds its movers to `moves`. An animation may still find its root by `name`.
    pub fn add_to(&self, moves: &mut LocalMoves<Id>, name: impl Fn(Id) -> Option<String>) {
        for &(id, at) in &self.movers {
            moves.add_detached(id, at.space);
            if let Some(name) = (id == self.root).then(|| name(id)).flatten() {
                moves.add_orphan(id, self.last_parent, name);
            }
        }
    }
}

/// The place of a node that is out of the tree, and so has no global position.
#[derive(Clone, Copy)]
pub struct LoosePosition {
    /// Its own position.
    local_m: DVec3,
    /// From the space of that to the scene.
    space: DAffine3,
    true_m: WorldPosition,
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

    /// The move that keeps its true position under a new origin. A flat space allows none.
    pub fn carry<Id>(
        &self,
        id: Id,
        origin_m: WorldPosition,
        mixers: &Rc<[Id]>,
    ) -> Option<CarriedNode<Id>> {
        let exact_m = self
            .space
            .inverse()
            .transform_point3(self.true_m - origin_m);
        let carried_m = exact_m.as_vec3().as_dvec3();
        carried_m.is_finite().then(|| CarriedNode {
            id,
            own_m: self.local_m,
            carried_m,
            true_m: self.true_m,
            last_parent: None,
            mixers: mixers.clone(),
        })
    }
}

/// What shifts have done to a node's own position since a script last set it.
#[derive(Clone)]
pub struct CarriedNode<Id> {
    /// The node.
    pub id: Id,
    /// The position that the script set.
    pub own_m: DVec3,
    /// The position that the shifts made of that.
    pub carried_m: DVec3,
    /// The true position that both stand for.
    pub true_m: WorldPosition,
    /// Under this parent the carried position is right, whatever has become of the parent.
    last_parent: Option<Id>,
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
