//! A node that was moved while it was out of the tree, as it enters.
//!
//! Only then is it known whether its position is one in the scene, and whether a script has made up
//! for the shifts too.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine3, DVec3};
use godot::classes::{AnimationMixer, World3D};
use godot::prelude::*;

use super::animation::KeyMoves;
use super::local_moves::LocalMoves;
use super::platforms::set_position;
use super::rechecks::{Rechecks, is_same_place};
use super::scene_scan::SceneScan;
use super::{is_present, local_moves};
use crate::convert::IntoCore;

thread_local! {
    /// Those that have entered in this frame.
    static RECENT: RefCell<HashMap<InstanceId, Reentry>> = RefCell::default();
}

/// Call before `node` is teleported. If it has just entered, it is being placed, and what is under
/// it must be where it was relative to it.
pub fn take_back_under(node: &Gd<Node3D>) {
    let is_under =
        |_: &InstanceId, it: &mut Reentry| is_present(&it.node) && node.is_ancestor_of(&it.node);
    let landings: Vec<_> = RECENT.with_borrow_mut(|recent| recent.extract_if(is_under).collect());
    for (_, landing) in landings {
        if is_present(&landing.node) && landing.node.get_position() == landing.carried {
            landing.take_back();
        }
    }
}

/// What shifts have done to a node's `position` since a script last set it.
pub struct Reentry {
    pub node: Gd<Node3D>,
    pub own: Vector3,
    pub carried: Vector3,
    /// Under this parent the carried position is right, whatever has become of the parent.
    pub last_parent: Option<InstanceId>,
    /// The mixers whose keys for it were moved along.
    pub mixers: Rc<[Gd<AnimationMixer>]>,
}

impl Reentry {
    /// Call as the node enters. A script may also place it, or its parent, just after `add_child`.
    pub fn settle(self, origin: Option<&Gd<Node>>, world: &Gd<World3D>) {
        if self.check(origin, world) {
            self.check_later(origin, world);
        }
    }

    pub fn check_later(self, origin: Option<&Gd<Node>>, world: &Gd<World3D>) {
        let (id, origin, world) = (self.node.instance_id(), origin.cloned(), world.clone());
        RECENT.with_borrow_mut(|recent| recent.insert(id, self));
        let check_again = Callable::from_fn("settle_after_shift", move |_| {
            if let Some(landing) = RECENT.with_borrow_mut(|recent| recent.remove(&id)) {
                landing.check(origin.as_ref().filter(|it| is_present(it)), &world);
            }
        });
        check_again.call_deferred(&[]);
    }

    /// Returns whether the node is still where it was carried to.
    fn check(&self, origin: Option<&Gd<Node>>, world: &Gd<World3D>) -> bool {
        if !is_present(&self.node) {
            return false;
        }
        let (position, by_m) = (self.node.get_position(), self.by_m());
        if is_same_place(position, self.carried, DVec3::ZERO) {
            let parent = self.node.get_parent().map(|parent| parent.instance_id());
            if parent == self.last_parent || SceneScan::moves_alone(origin, world, &self.node) {
                return true;
            }
            self.take_back();
        } else if is_same_place(position, self.carried, by_m) {
            set_position(&self.node, self.carried);
        }
        false
    }

    fn by_m(&self) -> DVec3 {
        self.carried.into_core() - self.own.into_core()
    }

    fn take_back(&self) {
        set_position(&self.node, self.own);
        let space = local_moves::space_of(&self.node, DAffine3::IDENTITY);
        let mut moves = LocalMoves::new(space.matrix3 * -self.by_m());
        moves.add(std::slice::from_ref(&self.node), 1.0);
        for keys in KeyMoves::of(&self.mixers, &moves) {
            keys.carry(&Rechecks::default());
        }
    }
}
