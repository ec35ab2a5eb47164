//! Has a debug Godot refuse to free a node that is adding or removing children. Godot itself
//! survives no `free()` of any parent then, so a [free guard](crate::compat::free_guard) is not enough.

use std::cell::RefCell;

use godot::prelude::*;

/// The notification that a class must answer with [`resume`].
pub const RESUME: i32 = 0x0B4C_0621;

thread_local! {
    static WAITING: RefCell<Vec<Box<dyn FnOnce()>>> = const { RefCell::new(Vec::new()) };
}

/// Runs `work` inside `Object.call`, during which Godot refuses a script's `free()` of `node` with
/// an error. Any borrow of the node must be given up with `base_mut`.
pub fn run(node: &mut Object, work: impl FnOnce() + 'static) {
    WAITING.with_borrow_mut(|waiting| waiting.push(Box::new(work)));
    node.call("notification", vslice![RESUME]);
}

/// Does the work of the [`run`] that sent the notification, with `node` free to be borrowed.
pub fn resume(node: &mut impl godot::obj::WithBaseField) {
    let _unbound = crate::compat::free_guard::open(node);
    if let Some(work) = WAITING.with_borrow_mut(Vec::pop) {
        work();
    }
}
