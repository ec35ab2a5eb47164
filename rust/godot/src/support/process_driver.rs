//! Ticks and frames that a user's `set_process(false)` or `set_physics_process(false)` cannot stop.
//!
//! Most of our nodes use Godot's internal processing for that. A camera, a sound player and a
//! synchronizer switch theirs on and off themselves, so they have this hidden child.

use godot::classes::node::InternalMode;
use godot::classes::notify::NodeNotification;
use godot::obj::WithBaseField;
use godot::prelude::*;

use crate::compat::free_guard;
use crate::support::thread_group;

/// A node that a process driver runs, at the node's own priorities.
pub trait Paced: WithBaseField<Base: Inherits<Node>> + Inherits<Node> {
    const WANTS_FRAMES: bool = false;

    fn on_tick(&mut self);

    fn on_frame(&mut self) {}
}

/// Call it as the node enters the tree.
pub fn start<T: Paced>(node: &mut T) {
    let mut base = node.base_mut();
    let parent: &mut Node = base.upcast_mut();
    let children = parent.get_children_ex().include_internal(true).done();
    let is_driver = |child: Gd<Node>| child.try_cast::<BackroadsProcessDriver>().is_ok();
    if children.iter_shared().any(is_driver) {
        return;
    }
    let beat = beat::<T>;
    let mut driver = Gd::from_init_fn(|base| BackroadsProcessDriver { beat, base });
    driver.set_physics_process_internal(true);
    driver.set_process_internal(T::WANTS_FRAMES);
    copy_priorities(parent, driver.upcast_mut());
    (parent.add_child_ex(&driver).internal(InternalMode::BACK)).done();
}

fn beat<T: Paced>(parent: Gd<Node>, is_tick: bool) {
    match parent.try_cast::<T>() {
        Ok(mut node) if is_tick => node.bind_mut().on_tick(),
        Ok(mut node) => node.bind_mut().on_frame(),
        Err(_) => {}
    }
}

fn copy_priorities(from: &Node, to: &mut Node) {
    to.set_physics_process_priority(from.get_physics_process_priority());
    to.set_process_priority(from.get_process_priority());
}

#[derive(GodotClass)]
#[class(no_init, internal, base = Node)]
struct BackroadsProcessDriver {
    beat: fn(Gd<Node>, bool),
    base: Base<Node>,
}

#[godot_api]
impl INode for BackroadsProcessDriver {
    fn on_notification(&mut self, what: NodeNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        free_guard::notice(self, what);
        let is_tick = match what {
            NodeNotification::INTERNAL_PHYSICS_PROCESS => true,
            NodeNotification::INTERNAL_PROCESS => false,
            _ => return,
        };
        let beat = self.beat;
        let mut node = free_guard::open(self);
        if let Some(parent) = node.get_parent() {
            copy_priorities(&parent, &mut node);
            beat(parent, is_tick);
        }
    }
}
