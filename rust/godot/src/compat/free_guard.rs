//! Keeps a node's memory while it runs a user's code, which may free it or an ancestor.
//!
//! Godot would go on in freed memory, and gdext would end the game. So a node that is freed while
//! it is held cancels that. It still leaves its parent and loses its children at once, and is
//! freed at the end of the frame.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

use godot::classes::notify::ObjectNotification;
use godot::obj::{BaseMut, WithBaseField};
use godot::prelude::*;

/// Asks a node to do the work of [`run_locked`].
const NOTIFICATION_RESUME: i32 = 0x0B4C_0620;

#[derive(Default)]
struct Guarded {
    held: Vec<InstanceId>,
    locked_work: Vec<Box<dyn FnOnce()>>,
}

thread_local! {
    static GUARDED: RefCell<Guarded> = RefCell::default();
}

/// While this lasts, the node does, if its class calls [`notice`].
pub struct Hold(InstanceId);

impl Hold {
    pub fn new(node: InstanceId) -> Self {
        GUARDED.with_borrow_mut(|it| it.held.push(node));
        Self(node)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        GUARDED.with_borrow_mut(|Guarded { held, .. }| {
            let index = held.iter().rposition(|&node| node == self.0);
            index.map(|index| held.remove(index))
        });
    }
}

/// How many nodes of the class `T` are running a user's code, one within another.
pub fn held_count<T: GodotClass>() -> usize {
    let mut held = GUARDED.with_borrow(|it| it.held.clone());
    held.sort();
    held.dedup();
    held.retain(|&id| Gd::<T>::try_from_instance_id(id).is_ok());
    held.len()
}

/// A held node whose borrow is given up. Afterwards it may be out of the tree.
pub struct Open<'a, T: WithBaseField> {
    base: BaseMut<'a, T>,
    _hold: Hold,
}

/// `base_mut`, for work in which scripts may call the node back or free it.
pub fn open<T: WithBaseField>(node: &mut T) -> Open<'_, T> {
    let base = node.base_mut();
    Open {
        _hold: Hold::new(base.instance_id_unchecked()),
        base,
    }
}

impl<T: WithBaseField> Deref for Open<'_, T> {
    type Target = Gd<T::Base>;

    fn deref(&self) -> &Self::Target {
        &self.base
    }
}

impl<T: WithBaseField> DerefMut for Open<'_, T> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.base
    }
}

/// A class that is ever held passes each notification here. Returns whether it put off a free.
pub fn notice<T>(node: &mut T, what: impl Into<i32>) -> bool
where
    T: WithBaseField<Base: Inherits<Node>>,
{
    let what = what.into();
    if what == NOTIFICATION_RESUME
        && let Some(work) = GUARDED.with_borrow_mut(|it| it.locked_work.pop())
    {
        let _unbound = open(node);
        work();
    }
    let is_spared = what == i32::from(ObjectNotification::PREDELETE)
        && GUARDED.with_borrow(|it| it.held.contains(&node.base().instance_id_unchecked()));
    if is_spared {
        put_off_free(node.base_mut().upcast_mut());
    }
    is_spared
}

/// Turns the free that is under way into a `queue_free`.
pub fn put_off_free(node: &mut Node) {
    node.cancel_free();
    node.queue_free();
}

/// For `work` that adds or removes children, during which Godot survives no `free()` of a parent,
/// so that a hold is not enough. It runs inside `Object.call`, where a debug Godot refuses to free
/// `node`. That must be one of our classes, and not borrowed.
pub fn run_locked(node: &mut Object, work: impl FnOnce() + 'static) {
    GUARDED.with_borrow_mut(|it| it.locked_work.push(Box::new(work)));
    node.call("notification", vslice![NOTIFICATION_RESUME]);
}
