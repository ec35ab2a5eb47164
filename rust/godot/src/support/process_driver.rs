//! A hidden node that calls a function in each tick and frame, for what cannot use internal
//! processing of its own.

use std::rc::Rc;

use godot::classes::node::InternalMode;
use godot::classes::notify::NodeNotification;
use godot::init::is_main_thread;
use godot::prelude::*;

use super::schedule::Schedule;
use crate::compat::free_guard;

#[derive(Clone, Copy, PartialEq)]
pub enum Beat {
    Tick,
    Frame,
}

/// A node that runs `work` once it is in the tree. `work` may run scripts, and free that node.
pub fn new(schedule: Schedule, work: impl Fn(&mut Gd<Node>, Beat) + 'static) -> Gd<Node> {
    let work = Rc::new(work);
    let mut node = Gd::from_init_fn(|base| BackroadsProcessDriver { work, base }).upcast::<Node>();
    schedule.set_priorities(&mut node);
    schedule.start_processing(&mut node);
    node
}

/// Gives `parent` one such child, which follows the parent's priorities and passes it to `work`.
pub(super) fn attach(parent: &mut Node, schedule: Schedule, work: fn(Gd<Node>, Beat)) {
    let children = parent.get_children_ex().include_internal(true).done();
    let is_driver = |child: Gd<Node>| child.try_cast::<BackroadsProcessDriver>().is_ok();
    if children.iter_shared().any(is_driver) {
        return;
    }
    let mut driver = new(schedule, move |driver, beat| {
        if let Some(parent) = driver.get_parent() {
            if is_main_thread() {
                copy_priorities(&parent, driver);
            }
            work(parent, beat);
        }
    });
    copy_priorities(parent, &mut driver);
    (parent.add_child_ex(&driver).internal(InternalMode::BACK)).done();
}

fn copy_priorities(from: &Node, to: &mut Node) {
    to.set_physics_process_priority(from.get_physics_process_priority());
    to.set_process_priority(from.get_process_priority());
}

type Work = dyn Fn(&mut Gd<Node>, Beat);

#[derive(GodotClass)]
#[class(no_init, internal, base = Node)]
struct BackroadsProcessDriver {
    work: Rc<Work>,
    base: Base<Node>,
}

#[godot_api]
impl INode for BackroadsProcessDriver {
    fn on_notification(&mut self, what: NodeNotification) {
        free_guard::notice(self, what);
        let beat = match what {
            NodeNotification::INTERNAL_PHYSICS_PROCESS => Beat::Tick,
            NodeNotification::INTERNAL_PROCESS => Beat::Frame,
            _ => return,
        };
        let work = self.work.clone();
        work(&mut free_guard::open(self), beat);
    }
}
