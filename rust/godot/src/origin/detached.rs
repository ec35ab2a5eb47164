//! Nodes that have left the tree and may return, such as those of a pool.
//!
//! Each shift moves them too. So a script reads a position that is right, and one that it sets is
//! in the scene as it is then.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use backroads_base::WorldPosition;
use glam::{DAffine3, DVec3};
use godot::classes::{AnimationMixer, Viewport, World3D};
use godot::prelude::*;

use super::local_moves::{self, LocalMoves};
use super::placements::{self, Placements};
use super::platforms;
use super::rechecks::{Rechecks, is_same_place};
use super::reentry::Reentry;
use super::scene_scan::{Branches, SceneScan};
use crate::convert::{IntoCore, IntoGodot};

/// Most nodes leave the tree to be freed, and are forgotten once this many more have left.
const MIN_PURGE_COUNT: usize = 1024;

#[derive(Clone, Default)]
pub struct Detached(Rc<RefCell<Records>>);

#[derive(Default)]
struct Records {
    /// Each node's last parent and viewport.
    exits: HashMap<InstanceId, [InstanceId; 2]>,
    purge_count: usize,
    landings: HashMap<InstanceId, Reentry>,
}

/// A node and all under it, before any script has heard of a shift.
pub struct DetachedBranch {
    root: Gd<Node>,
    last_parent: InstanceId,
    pub survey: SceneScan,
    mixers: Rc<[Gd<AnimationMixer>]>,
    movers: Vec<Mover>,
    /// If a script moves one of these, it has moved the whole branch.
    containers: Vec<(Gd<Node3D>, Vector3)>,
}

/// Where a branch left the tree.
struct Exit {
    parent_id: InstanceId,
    /// None once it has been freed.
    parent: Option<Gd<Node>>,
    space: DAffine3,
}

struct Mover {
    node: Gd<Node3D>,
    position: Vector3,
    space: DAffine3,
    true_m: WorldPosition,
}

impl Detached {
    pub fn note_removed(&self, node: &Gd<Node>) {
        let (Some(parent), Some(viewport)) = (node.get_parent(), node.get_viewport()) else {
            return;
        };
        let records = &mut *self.0.borrow_mut();
        let exit = [
            parent.instance_id_unchecked(),
            viewport.instance_id_unchecked(),
        ];
        records.exits.insert(node.instance_id_unchecked(), exit);
        if records.exits.len() > records.purge_count + MIN_PURGE_COUNT {
            records.exits.retain(|id, _| id.lookup_validity());
            records.purge_count = 2 * records.exits.len();
        }
    }

    pub fn note_added(&self, node: &Gd<Node>, origin: &Gd<Node>, world: &Gd<World3D>) {
        let id = node.instance_id_unchecked();
        let landing = {
            let mut records = self.0.borrow_mut();
            records.exits.remove(&id);
            records.landings.remove(&id)
        };
        if let Some(landing) = landing {
            landing.settle(Some(origin), world);
        }
    }

    /// Call before anything moves.
    pub fn branches(
        &self,
        origin: &Gd<Node>,
        world: &Gd<World3D>,
        (placements, origin_m): (&Placements, WorldPosition),
    ) -> Vec<DetachedBranch> {
        let records = &mut *self.0.borrow_mut();
        records.exits.retain(|id, _| id.lookup_validity());
        records.landings.retain(|id, _| id.lookup_validity());
        let mut walks = Branches::new(Some(origin), world);
        // The nodes of a pool have all left the same parent.
        let mut exits = HashMap::new();
        let mut branches = Vec::new();
        for (&id, &exit) in &records.exits {
            let Ok(root) = Gd::<Node>::try_from_instance_id(id) else {
                continue;
            };
            // A pool may keep its nodes under one that has never been in the tree.
            let is_root = (root.get_parent())
                .is_none_or(|holder| !records.exits.contains_key(&holder.instance_id_unchecked()));
            if is_root
                && !root.is_inside_tree()
                && let Some(exit) = exits.entry(exit).or_insert_with(|| Exit::of(exit, world))
            {
                let survey = walks.survey(&root, exit.parent.as_ref());
                branches.push(DetachedBranch::new(
                    root,
                    survey,
                    exit,
                    (placements, origin_m),
                ));
            }
        }
        branches
    }

    /// Moves a branch's nodes, but for those that a script has moved meanwhile.
    pub fn carry(
        &self,
        origin: &Gd<Node>,
        branch: &DetachedBranch,
        to_m: WorldPosition,
        rechecks: Option<&Rechecks>,
    ) {
        let is_at = |node: &Gd<Node3D>, position| {
            node.is_instance_valid() && node.get_position() == position
        };
        let is_loose = |node: &Gd<Node3D>| {
            (node.get_world_3d())
                .is_some_and(|world| SceneScan::moves_alone(Some(origin), &world, node))
        };
        let is_whole = (branch.containers.iter()).all(|(node, at)| is_at(node, *at));
        for mover in &branch.movers {
            let id = mover.node.instance_id_unchecked();
            let earlier = self.0.borrow_mut().landings.remove(&id);
            let at_m = mover.true_m - to_m;
            let carried = mover.space.inverse().transform_point3(at_m).into_godot();
            if !(is_whole && is_at(&mover.node, mover.position) && carried.is_finite())
                || (mover.node.is_inside_tree() && !is_loose(&mover.node))
            {
                continue;
            }
            platforms::set_position(&mover.node, carried);
            placements::expect(&mover.node, at_m.into_godot(), mover.true_m);
            let earlier = earlier.filter(|it| it.carried == mover.position);
            let landing = Reentry {
                node: mover.node.clone(),
                own: earlier.map_or(mover.position, |it| it.own),
                carried,
                last_parent: branch.last_parent_of(&mover.node),
                mixers: branch.mixers.clone(),
            };
            // A handler may have put it back.
            if !mover.node.is_inside_tree() {
                self.0.borrow_mut().landings.insert(id, landing);
            }
            let Some(rechecks) = rechecks else { continue };
            let (node, by_m) = (mover.node.clone(), mover.step_m(carried));
            rechecks.add(move || {
                if node.is_instance_valid() && is_same_place(node.get_position(), carried, by_m) {
                    platforms::set_position(&node, carried);
                }
            });
        }
    }
}

impl Exit {
    /// None if it is in another world.
    fn of([parent, viewport]: [InstanceId; 2], world: &Gd<World3D>) -> Option<Self> {
        let viewport = Gd::<Viewport>::try_from_instance_id(viewport).ok()?;
        let node = Gd::<Node>::try_from_instance_id(parent).ok();
        let spatial = node.clone().and_then(|it| it.try_cast::<Node3D>().ok());
        (viewport.find_world_3d().as_ref() == Some(world)).then(|| Self {
            parent_id: parent,
            parent: node,
            space: spatial.map_or(DAffine3::IDENTITY, |it| {
                local_moves::pose_of(&it, DAffine3::IDENTITY)
            }),
        })
    }
}

impl DetachedBranch {
    fn new(
        root: Gd<Node>,
        survey: SceneScan,
        exit: &Exit,
        (placements, origin_m): (&Placements, WorldPosition),
    ) -> Self {
        let mover = |node: &Gd<Node3D>| {
            let (position, space) = (node.get_position(), local_moves::space_of(node, exit.space));
            let at = space.transform_point3(position.into_core()).into_godot();
            Mover {
                node: node.clone(),
                position,
                space,
                true_m: placements.recall_m(node, at, origin_m),
            }
        };
        let containers = survey.containers.iter();
        Self {
            mixers: survey.mixers.as_slice().into(),
            movers: survey.movers.iter().map(mover).collect(),
            containers: containers
                .map(|it| (it.clone(), it.get_position()))
                .collect(),
            root,
            last_parent: exit.parent_id,
            survey,
        }
    }

    pub fn add_to(&self, moves: &mut LocalMoves) {
        for mover in self.movers.iter().filter(|it| it.node.is_instance_valid()) {
            moves.add_detached(&mover.node, mover.space, self.last_parent_of(&mover.node));
        }
    }

    fn last_parent_of(&self, node: &Gd<Node3D>) -> Option<InstanceId> {
        let is_root = node.instance_id_unchecked() == self.root.instance_id_unchecked();
        is_root.then_some(self.last_parent)
    }
}

impl Mover {
    fn step_m(&self, to: Vector3) -> DVec3 {
        to.into_core() - self.position.into_core()
    }
}
