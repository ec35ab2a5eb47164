//! Moves the nodes that have left the tree and may return, such as those of a pool.
//!
//! So a script reads a position that is right, and one that it sets is in the scene as it is then.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use backroads_origin::{DetachedNodes, LocalMoves, LoosePosition, Rechecks, ShiftRole, TreeExit};
use glam::{DAffine3, DVec3};
use godot::classes::{Viewport, World3D};
use godot::prelude::*;

use super::scene_scan::Scene;
use super::shift::Shift;
use super::{ids, placements, reentry, spaces};
use crate::convert::IntoCore;

/// An origin's books, which its connections to the tree write in too.
pub type Detached = Rc<RefCell<DetachedNodes<InstanceId>>>;

/// A node and all under it, before any script has heard of a shift.
pub struct DetachedBranch {
    pub scene: Scene,
    root: InstanceId,
    last_parent: InstanceId,
    movers: Vec<(InstanceId, LoosePosition)>,
    /// If a script moves one of these, it has moved the whole branch.
    containers: Vec<(InstanceId, Option<DVec3>)>,
}

/// The branches that have left the shift's world. Call before anything moves.
pub fn branches(shift: &Shift) -> Vec<DetachedBranch> {
    let parent_of = |id| Some(ids::node::<Node>(id)?.get_parent()?.instance_id_unchecked());
    let roots = shift.detached.borrow_mut().roots(parent_of);
    // The nodes of a pool have all left the same parent.
    let (mut scanner, mut spaces) = (shift.place.scanner(), HashMap::new());
    let branches = roots.into_iter().filter_map(|(id, exit)| {
        let root = ids::node::<Node>(id).filter(|it| !it.is_inside_tree())?;
        let outer = (*spaces
            .entry(exit)
            .or_insert_with(|| space_left(exit, &shift.place.world)))?;
        let scene = scanner.scan(root, ids::node(exit.parent));
        let mover = |id| {
            let node = ids::node::<Node3D>(id)?;
            let (local_m, space) = (
                node.get_position().into_core(),
                spaces::space_of(&node, outer),
            );
            let true_m = |scene_m| placements::recall_m(id, scene_m, shift.change.from_m);
            Some((id, LoosePosition::new(local_m, space, true_m)))
        };
        let containers = scene.with_role(ShiftRole::Container);
        Some(DetachedBranch {
            root: id,
            last_parent: exit.parent,
            movers: scene
                .with_role(ShiftRole::Mover)
                .filter_map(mover)
                .collect(),
            containers: containers
                .map(|it| (it, ids::local_position_m(it)))
                .collect(),
            scene,
        })
    });
    branches.collect()
}

/// The pose of the parent that a branch has left. None if that was in another world.
fn space_left(exit: TreeExit<InstanceId>, world: &Gd<World3D>) -> Option<DAffine3> {
    let viewport = ids::node::<Viewport>(exit.viewport)?;
    let pose = ids::node(exit.parent).map(|it| spaces::pose_of(&it, DAffine3::IDENTITY));
    (viewport.find_world_3d().as_ref() == Some(world)).then(|| pose.unwrap_or_default())
}

impl DetachedBranch {
    pub fn add_to(&self, moves: &mut LocalMoves<InstanceId>) {
        for &(id, at) in &self.movers {
            moves.add_detached(id, at.space);
            if let Some(root) = (id == self.root).then(|| ids::node::<Node>(id)).flatten() {
                moves.add_orphan(id, self.last_parent, root.get_name().to_string());
            }
        }
    }

    /// Moves its nodes, but for those that a script has moved meanwhile.
    pub fn carry(self, shift: &Shift, mut rechecks: Option<&mut Rechecks>) {
        let is_whole =
            (self.containers.iter()).all(|&(id, at_m)| ids::local_position_m(id) == at_m);
        let mixers: Rc<[_]> = self.scene.mixers().collect();
        for (id, at) in self.movers {
            let Some(node) = ids::node::<Node3D>(id) else {
                continue;
            };
            // A handler may have put it back.
            let is_back = node.is_inside_tree();
            let is_ours = is_whole
                && node.get_position().into_core() == at.local_m
                && (!is_back || shift.place.is_mover(&node));
            let carry = || placements::place_loose(&node, at, shift.change.to_m);
            let Some(carried_m) = is_ours.then(carry).flatten() else {
                shift.detached.borrow_mut().note_placed(id);
                continue;
            };
            if !is_back {
                let last_parent = (id == self.root).then_some(self.last_parent);
                let carried = at.carried(id, carried_m, last_parent, &mixers);
                shift.detached.borrow_mut().note_carried(carried);
            }
            if let Some(rechecks) = &mut rechecks {
                let read = move || ids::local_position_m(id);
                let restore = move || reentry::set_position(id, carried_m);
                rechecks.add(carried_m, carried_m - at.local_m, read, restore);
            }
        }
    }
}
