//! Our nodes ask the physics server and add children, which a sub-thread process group may not.

use godot::classes::node::ProcessThreadGroup;
use godot::classes::notify::NodeNotification;
use godot::init::is_main_thread;
use godot::obj::WithBaseField;
use godot::prelude::*;
use parking_lot::Mutex;

use crate::support::{report, tree};

const PROBLEM: &str = "It does nothing in a sub-thread process group. Move it out, or set the \
    group's `process_thread_group` to Inherit.";

/// Whether `what` is a frame or a tick on another thread, which the node must skip. It says so once.
pub fn refuses<T>(node: &T, what: impl Into<i32>) -> bool
where
    T: WithBaseField<Base: Inherits<Node>>,
{
    static TOLD: Mutex<Vec<InstanceId>> = Mutex::new(Vec::new());
    let is_beat = matches!(
        NodeNotification::from(what.into()),
        NodeNotification::INTERNAL_PROCESS | NodeNotification::INTERNAL_PHYSICS_PROCESS
    );
    if !is_beat || is_main_thread() {
        return false;
    }
    let node = node.base().clone().upcast::<Node>();
    let mut told = TOLD.lock();
    if !told.contains(&node.instance_id()) {
        told.retain(|id| id.lookup_validity());
        told.push(node.instance_id());
        report::error(&node, PROBLEM);
    }
    true
}

/// Whether the node is in such a group.
pub fn holds(node: &Gd<Node>) -> bool {
    let above = tree::ancestors(node).map(|node| node.get_process_thread_group());
    let mut groups = std::iter::once(node.get_process_thread_group()).chain(above);
    groups.find(|&it| it != ProcessThreadGroup::INHERIT) == Some(ProcessThreadGroup::SUB_THREAD)
}

/// `warnings`, with one more for a node in such a group.
pub fn warned<T>(node: &T, mut warnings: PackedStringArray) -> PackedStringArray
where
    T: WithBaseField<Base: Inherits<Node>>,
{
    if holds(&node.base().clone().upcast()) {
        warnings.push(PROBLEM);
    }
    warnings
}
