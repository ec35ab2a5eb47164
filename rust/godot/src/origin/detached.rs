//! Moves the nodes that have left the tree and may return, such as those of a pool.
//!
//! So a script reads a position that is right, and one that it sets is in the scene as it is then.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use backroads_origin::{DetachedNodes, LoosePosition, Rechecks, TreeExit};
use godot::classes::{Viewport, World3D};

use super::prelude::*;
use super::shift::Shift;
use super::{placements, spaces};

/// An origin's books, which its connections to the tree write in too.
pub type Detached = Rc<RefCell<DetachedNodes<InstanceId>>>;
pub type DetachedBranch = backroads_origin::DetachedBranch<InstanceId>;

/// The branches that have left the shift's world. Call before anything moves.
pub fn branches(shift: &Shift) -> Vec<DetachedBranch> {
    let parent_of = |id| Some(ids::node::<Node>(id)?.get_parent()?.instance_id_unchecked());
    let roots = shift.detached.borrow_mut().roots(parent_of);
    // The nodes of a pool have all left the same parent.
    let (mut scanner, mut spaces) = (shift.place.scanner(), HashMap::new());
    let branch = |(root, exit)| {
        let root = ids::node::<Node>(root).filter(|it| !it.is_inside_tree())?;
        let space = spaces.entry(exit);
        let outer = (*space.or_insert_with(|| space_left(exit, &shift.place.world)))?;
        let locate = |id| {
            let node = ids::node::<Node3D>(id)?;
            let space = spaces::space_of(&node, outer);
            let true_m = |scene_m| placements::recall_m(id, scene_m, shift.change.from_m);
            let local_m = node.get_position().into_core();
            Some(LoosePosition::new(local_m, space, true_m))
        };
        let (scene, local_m) = (scanner.scan(root, Some(exit.parent)), ids::local_position_m);
        Some(DetachedBranch::new(scene, exit.parent, locate, local_m))
    };
    roots.into_iter().filter_map(branch).collect()
}

/// The pose of the parent that a branch has left. None if that was in another world.
fn space_left(exit: TreeExit<InstanceId>, world: &Gd<World3D>) -> Option<DAffine3> {
    let viewport = ids::node::<Viewport>(exit.viewport)?;
    let pose = ids::node(exit.parent).map(|it| spaces::pose_of(&it, DAffine3::IDENTITY));
    (viewport.find_world_3d().as_ref() == Some(world)).then(|| pose.unwrap_or_default())
}

/// Moves a branch's nodes, but for those that a script has moved meanwhile.
pub fn carry(branch: &DetachedBranch, shift: &Shift, mut rechecks: Option<&mut Rechecks>) {
    let to_m = shift.change.to_m;
    let nodes = (shift.detached.borrow_mut()).carry(branch, to_m, ids::local_position_m);
    for carried in nodes {
        let (id, right_m) = (carried.id, carried.carried_m);
        let Some(node) = ids::node::<Node3D>(id) else {
            continue;
        };
        // A handler may have put it back.
        if node.is_inside_tree() {
            shift.detached.borrow_mut().note_entry(id);
            if !shift.place.is_mover(&node) {
                continue;
            }
        }
        placements::place_carried(&node, &carried, to_m);
        if let Some(rechecks) = &mut rechecks {
            let read = move || ids::local_position_m(id);
            let restore = move || ids::set_local_position(id, right_m);
            rechecks.add(right_m, carried.by_m(), read, restore);
        }
    }
}
