//! Settles a node that was moved while it was out of the tree, as it enters.
//!
//! Only then is it known whether its position is one in the scene, and whether a script has made up
//! for the shifts too.

use std::collections::HashMap;

use backroads_origin::{LocalMoves, ReentryVerdict};

use super::animation::KeyMoves;
use super::prelude::*;
use super::scene_scan::ShiftedWorld;
use super::spaces;

pub type CarriedNode = backroads_origin::CarriedNode<InstanceId>;

/// A world's slot for those that have entered in this frame.
#[derive(Default)]
struct RecentEntries(HashMap<InstanceId, CarriedNode>);

/// Call as the node enters.
pub fn settle(carried: CarriedNode, place: &ShiftedWorld) {
    if check(&carried, place) {
        settle_later(carried, place);
    }
}

/// A script may also place the node, or its parent, just after `add_child`.
pub fn settle_later(carried: CarriedNode, place: &ShiftedWorld) {
    let recent = world::slot::<RecentEntries>(&place.world);
    let (id, place) = (carried.id, place.clone());
    recent.borrow_mut().0.insert(id, carried);
    let check_again = Callable::from_fn("settle_after_shift", move |_| {
        let carried = recent.borrow_mut().0.remove(&id);
        carried.inspect(|carried| _ = check(carried, &place));
    });
    check_again.call_deferred(&[]);
}

/// Call before `node` is teleported. If it has just entered, it is being placed, and what is under
/// it must be where it was relative to it.
pub fn take_back_under(node: &Gd<Node3D>) {
    let Some(world) = world::of(node) else { return };
    let is_under = |id| ids::in_tree::<Node>(id).is_some_and(|it| node.is_ancestor_of(&it));
    let recent = world::slot::<RecentEntries>(&world);
    let under: Vec<_> = (recent.borrow_mut().0.extract_if(|&id, _| is_under(id))).collect();
    for (id, carried) in under {
        if ids::local_position_m(id) == Some(carried.carried_m) {
            take_back(&carried);
        }
    }
}

/// Returns whether the node is still where it was carried to.
fn check(carried: &CarriedNode, place: &ShiftedWorld) -> bool {
    let Some(node) = ids::in_tree::<Node3D>(carried.id) else {
        return false;
    };
    let parent = node.get_parent().map(|parent| parent.instance_id());
    let is_mover = || place.is_mover(&node);
    let verdict = carried.judge(node.get_position().into_core(), parent, is_mover);
    match verdict {
        ReentryVerdict::RelativeToParent => take_back(carried),
        ReentryVerdict::MovedTwice => ids::set_local_position(carried.id, carried.carried_m),
        ReentryVerdict::Carried | ReentryVerdict::Placed => {}
    }
    verdict == ReentryVerdict::Carried
}

fn take_back(carried: &CarriedNode) {
    ids::set_local_position(carried.id, carried.own_m);
    if let Some(node) = ids::node(carried.id) {
        let space = spaces::space_of(&node, DAffine3::IDENTITY);
        let moves = LocalMoves::new(space.matrix3 * -carried.by_m(), [carried.id]);
        KeyMoves::carry_now(&carried.mixers, &moves);
    }
}
