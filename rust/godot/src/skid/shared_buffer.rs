//! Ribbons that ride in cars share one buffer for each world, which a hidden node keeps. So they
//! have one budget, and their marks outlive them.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::World3D;
use godot::classes::node::InternalMode;
use godot::classes::object::ConnectFlags;

use super::mark_buffer::{MarkBuffer, MarkBufferRef, MarkBufferSettings};
use crate::convert::node_of;
use crate::support::prelude::*;
use crate::world;

/// A world's slot. The ribbons and the keeper own the buffer, which holds the world.
type SharedBufferSlot = Weak<RefCell<MarkBuffer>>;

/// The buffer that carried ribbons share in `world`, with `settings` applied.
pub fn join(world: Gd<World3D>, settings: &MarkBufferSettings) -> MarkBufferRef {
    let slot = world::slot::<SharedBufferSlot>(&world);
    if let Some(buffer) = slot.borrow().upgrade().filter(is_in_use) {
        buffer.borrow_mut().apply(settings);
        return buffer;
    }
    let buffer = MarkBuffer::new(settings);
    buffer.borrow_mut().show_in(Some(world));
    slot.replace(Rc::downgrade(&buffer));
    buffer
}

/// A new level does not inherit the budget of one that has just gone.
fn is_in_use(buffer: &MarkBufferRef) -> bool {
    let mut buffer = buffer.borrow_mut();
    if !buffer.store.has_ribbons() {
        buffer.drop_lost_parts();
    }
    !buffer.store.is_idle()
}

/// Whether a shared buffer has marks and no keeper.
pub fn needs_keeper(buffer: &MarkBuffer) -> bool {
    let is_at_work = |keeper: Gd<Node>| keeper.is_inside_tree();
    buffer.store.ring.point_count() > 0 && !buffer.keeper.get().is_some_and(is_at_work)
}

/// The keeper goes under the root, which outlasts every part of a level.
pub fn add_keeper(buffer: MarkBufferRef, ribbon: &Node) {
    let root = ribbon
        .is_inside_tree()
        .then(|| ribbon.get_tree().get_root());
    if let Some(mut root) = root.flatten() {
        let mut keeper = SkidMarkRibbonKeeper::new_alloc();
        buffer.borrow_mut().keeper = NodeLink::to(Some(keeper.clone()));
        keeper.bind_mut().buffer = Some(buffer);
        (root.add_child_ex(&keeper).internal(InternalMode::BACK)).done();
    }
}

class! {
    /// Keeps and draws the marks of the ribbons inside cars, while there are any marks or ribbons.
    pub struct SkidMarkRibbonKeeper: Node as internal {
        buffer: Option<MarkBufferRef>,
    }
    members {
        #[func]
        fn _on_part_exited(&mut self) {
            if let Some(buffer) = &self.buffer {
                buffer.borrow_mut().drop_lost_parts();
            }
            self.retire_if_idle();
        }
    }
}

impl Lifecycle for SkidMarkRibbonKeeper {
    const SCHEDULE: Schedule = schedule::SHARED_MARKS;
    const FOLLOWS_ORIGIN: bool = true;

    fn on_frame(&mut self) {
        if let Some(buffer) = &self.buffer {
            let mut buffer = buffer.borrow_mut();
            self.watch_new_parts(&mut buffer);
            buffer.advance(self.base().get_process_delta_time());
        }
        self.retire_if_idle();
    }

    fn on_shift(&mut self) {
        if let Some(buffer) = &self.buffer {
            buffer.borrow_mut().follow_origin();
        }
    }
}

impl SkidMarkRibbonKeeper {
    /// The call is deferred, since a part that only changes its parent is back by then.
    fn watch_new_parts(&self, buffer: &mut MarkBuffer) {
        let new = buffer.store.parts.take_new();
        if new.is_empty() {
            return;
        }
        let on_exit = self.base().callable("_on_part_exited");
        for mut part in new.into_iter().filter_map(node_of::<Node>) {
            if !part.is_connected("tree_exited", &on_exit) {
                part.connect_flags("tree_exited", &on_exit, ConnectFlags::DEFERRED);
            }
        }
        buffer.drop_lost_parts();
    }

    fn retire_if_idle(&mut self) {
        let idle = self.buffer.take_if(|it| it.borrow().store.is_idle());
        if idle.is_some() {
            self.base_mut().queue_free();
        }
    }
}
