//! Decides which nodes go along with a teleported one.

use std::collections::{HashMap, HashSet};

use backroads_base::WorldPosition;
use glam::DVec3;

use crate::{NodeId, NodeKind, Scene, ShiftRole};

/// A camera that names no vehicle watches no body that is further than this.
const WATCHING_DISTANCE_M: f64 = 500.0;

/// Nodes that travel together, and keep their places relative to each other. The default takes none.
pub struct Teleport<Id> {
    from_m: WorldPosition,
    to_m: WorldPosition,
    /// The teleported node, what is jointed to it, and the target's rig. None is under another.
    leaders: Vec<Id>,
    /// The leaders and all under them.
    taken: HashSet<Id>,
}

impl<Id> Default for Teleport<Id> {
    fn default() -> Self {
        Self {
            from_m: DVec3::ZERO,
            to_m: DVec3::ZERO,
            leaders: Vec::new(),
            taken: HashSet::new(),
        }
    }
}

impl<Id: NodeId> Teleport<Id> {
    /// Whether a node goes along.
    pub fn takes(&self, node: Id) -> bool {
        self.taken.contains(&node)
    }

    /// How far a node's true position moves.
    pub fn travel_m(&self, node: Id) -> DVec3 {
        if self.takes(node) {
            self.to_m - self.from_m
        } else {
            DVec3::ZERO
        }
    }

    /// The true position that a node which goes along from `true_m` arrives at.
    pub fn arrival_m(&self, true_m: WorldPosition) -> WorldPosition {
        self.to_m + (true_m - self.from_m)
    }

    /// Whatever must be placed: the leaders, and then what is under one but does not follow it.
    pub fn placed_nodes(&self, scene: &Scene<Id>) -> Vec<Id> {
        let movers = scene.with_role(ShiftRole::Mover);
        let loose = movers.filter(|&node| self.takes(node) && !self.is_leader(node));
        self.leaders.iter().copied().chain(loose).collect()
    }

    pub(crate) fn is_leader(&self, node: Id) -> bool {
        self.leaders.contains(&node)
    }
}

/// Gathers the nodes of a [`Teleport`]. It ignores those that are not in its scene.
pub struct TeleportPlanner<'a, Id> {
    scene: &'a Scene<Id>,
    indices: HashMap<Id, usize>,
    leaders: Vec<usize>,
}

impl<'a, Id: NodeId> TeleportPlanner<'a, Id> {
    /// Takes `node`, and whatever a chain of joints ties to it. `bodies_of` gives a joint's ends.
    pub fn new(scene: &'a Scene<Id>, node: Id, bodies_of: impl Fn(Id) -> Vec<Id>) -> Self {
        let indices = scene.indices().map(|it| (scene.id(it), it)).collect();
        let mut planner = Self {
            scene,
            indices,
            leaders: Vec::new(),
        };
        planner.take(node);
        let joints = scene.moved(|kind| kind == NodeKind::Joint);
        let mut joints: Vec<_> = joints.map(|joint| (joint, bodies_of(joint))).collect();
        while let Some(tied) =
            (joints.iter()).position(|(_, ends)| ends.iter().any(|&end| planner.takes(end)))
        {
            let (joint, ends) = joints.swap_remove(tied);
            ends.into_iter()
                .chain([joint])
                .for_each(|it| planner.take(it));
        }
        planner
    }

    /// Whether a node goes along, so far.
    pub fn takes(&self, node: Id) -> bool {
        let Some(&index) = self.indices.get(&node) else {
            return false;
        };
        self.scene
            .lineage(index)
            .any(|it| self.leaders.contains(&it))
    }

    /// Whether the rigid or character body nearest to `target` is near, and goes.
    pub fn takes_body_near(
        &self,
        target: Id,
        true_position_m: impl Fn(Id) -> WorldPosition,
    ) -> bool {
        let (target_m, holder) = (true_position_m(target), self.indices.get(&target).copied());
        let is_under_target = |body: &Id| {
            (self.scene.lineage(self.indices[body]).skip(1)).any(|it| Some(it) == holder)
        };
        (self.scene)
            .moved(|kind| matches!(kind, NodeKind::RigidBody | NodeKind::CharacterBody))
            .filter(|body| !is_under_target(body))
            .map(|body| (true_position_m(body).distance(target_m), body))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .is_some_and(|(distance_m, body)| distance_m <= WATCHING_DISTANCE_M && self.takes(body))
    }

    /// Takes `target` with the pivots and spring arms that it hangs from, unless it is, or rides
    /// on, a body that stays: one car does not take another along.
    pub fn take_rig(&mut self, target: Id) {
        let (scene, Some(&(mut rig))) = (self.scene, self.indices.get(&target)) else {
            return;
        };
        let is_above_leader =
            |index| (self.leaders.iter()).any(|&it| it != index && scene.holds(index, it));
        if (scene.lineage(rig)).any(|it| scene.kind(it).is_body() && !is_above_leader(it)) {
            return;
        }
        while let Some(parent) = scene.carrier(rig).filter(|&it| self.is_pivot_of(it, rig)) {
            rig = parent;
        }
        self.take(scene.id(rig));
    }

    /// The teleport that takes the true position `from_m` to `to_m`.
    pub fn finish(self, from_m: WorldPosition, to_m: WorldPosition) -> Teleport<Id> {
        let scene = self.scene;
        let mut goes = vec![false; scene.indices().len()];
        self.leaders.iter().for_each(|&leader| goes[leader] = true);
        for index in scene.indices() {
            goes[index] |= scene.parent(index).is_some_and(|parent| goes[parent]);
        }
        let taken = scene.indices().filter(|&it| goes[it]);
        Teleport {
            from_m,
            to_m,
            leaders: self.leaders.iter().map(|&it| scene.id(it)).collect(),
            taken: taken.map(|it| scene.id(it)).collect(),
        }
    }

    fn take(&mut self, node: Id) {
        if let Some(&index) = self.indices.get(&node).filter(|_| !self.takes(node)) {
            self.leaders.retain(|&it| !self.scene.holds(index, it));
            self.leaders.push(index);
        }
    }

    /// A parent that is seen, or that holds anything but fittings, is scenery.
    fn is_pivot_of(&self, parent: usize, rig: usize) -> bool {
        use NodeKind::*;
        let scene = self.scene;
        let is_scenery = |index: usize| {
            let kind = scene.kind(index);
            kind.is_3d()
                && !matches!(kind, Camera | Listener | Cast)
                && scene.holds(parent, index)
                && !scene.holds(rig, index)
        };
        match scene.kind(parent) {
            _ if !scene.standing(parent).is_moved() => false,
            // An arm places its children, so none can leave it.
            SpringArm => true,
            Joint | SoftBody | Particles | Visual => false,
            kind => !kind.collides() && !(parent + 1..scene.indices().end).any(is_scenery),
        }
    }
}
