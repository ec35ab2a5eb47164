//! Ribbons that ride in cars share one board for each world, which a hidden node keeps. So they
//! have one budget, and their marks outlive them.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::node::InternalMode;
use godot::classes::notify::NodeNotification;
use godot::classes::object::ConnectFlags;
use godot::classes::{CharacterBody3D, RigidBody3D, World3D};
use godot::prelude::*;

use super::LATE_PRIORITY;
use super::mark_buffer::{MarkBuffer, MarkBufferRef, MarkBufferSettings};
use crate::origin;
use crate::support::node_link::NodeLink;
use crate::support::thread_group;
use crate::support::tree::ancestors;

thread_local! {
    static BOARDS: RefCell<Vec<Weak<RefCell<MarkBuffer>>>> = const { RefCell::new(Vec::new()) };
}

/// The body that `node` rides in.
pub fn carrier_of(node: &Node) -> Option<Gd<Node>> {
    ancestors(node).find(|node| {
        match_class! { node.clone(),
            _ @ RigidBody3D => true,
            _ @ CharacterBody3D => true,
            _ => false,
        }
    })
}

/// The board that carried ribbons share in `world`. `budget` is for a new one.
pub fn join(world: Gd<World3D>, budget: usize, settings: &MarkBufferSettings) -> MarkBufferRef {
    BOARDS.with_borrow_mut(|boards| {
        boards.retain(|board| board.strong_count() > 0);
        let living = boards.iter().filter_map(Weak::upgrade);
        let mut here = living.filter(|board| board.borrow().world() == Some(&world));
        if let Some(board) = here.find(is_in_use) {
            board.borrow_mut().apply(settings);
            return board;
        }
        let board = MarkBuffer::new(budget, settings);
        board.borrow_mut().show_in(Some(world));
        boards.push(Rc::downgrade(&board));
        board
    })
}

/// A new level does not inherit the budget of one that has just gone.
fn is_in_use(board: &MarkBufferRef) -> bool {
    let mut board = board.borrow_mut();
    if !board.has_ribbons() {
        board.drop_lost_parts();
    }
    board.has_ribbons() || board.marks.point_count() > 0
}

/// Whether a shared board has marks and no keeper.
pub fn is_wanted(board: &MarkBuffer) -> bool {
    let is_at_work = |keeper: Gd<Node>| keeper.is_inside_tree();
    board.marks.point_count() > 0 && !board.keeper.get().is_some_and(is_at_work)
}

/// Makes a keeper for a shared board. It goes under the root, which outlasts every part of a level.
pub fn appoint(board: &MarkBufferRef, tree: &SceneTree) {
    let Some(mut root) = tree.get_root() else {
        return;
    };
    let keeper = Gd::from_init_fn(|base| SkidMarkRibbonKeeper {
        board: Some(Rc::clone(board)),
        base,
    });
    board.borrow_mut().keeper = NodeLink::to(Some(keeper.clone()));
    (root.add_child_ex(&keeper).internal(InternalMode::BACK)).done();
}

/// Keeps and draws the marks of the ribbons inside cars, while there are any marks or ribbons.
#[derive(GodotClass)]
#[class(init, tool, internal, base = Node)]
struct SkidMarkRibbonKeeper {
    board: Option<MarkBufferRef>,
    base: Base<Node>,
}

#[godot_api]
impl INode for SkidMarkRibbonKeeper {
    fn on_notification(&mut self, what: NodeNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        let Some(board) = self.board.clone() else {
            return;
        };
        match what {
            NodeNotification::ENTER_TREE => {
                let mut node = self.base_mut();
                origin::listen(&mut node);
                node.set_process_internal(true);
                node.set_process_priority(LATE_PRIORITY + 1);
            }
            NodeNotification::INTERNAL_PROCESS => {
                self.watch_new_parts(&mut board.borrow_mut());
                let dt_s = self.base().get_process_delta_time();
                board.borrow_mut().advance(dt_s);
                self.retire_if_idle();
            }
            NodeNotification::Unknown(origin::NOTIFICATION_SHIFTED) => {
                board.borrow_mut().follow_origin();
            }
            _ => {}
        }
    }
}

#[godot_api]
impl SkidMarkRibbonKeeper {
    #[func]
    fn _on_part_exited(&mut self) {
        if let Some(board) = &self.board {
            board.borrow_mut().drop_lost_parts();
        }
        self.retire_if_idle();
    }
}

impl SkidMarkRibbonKeeper {
    /// The call is deferred, since a part that only changes its parent is back by then.
    fn watch_new_parts(&self, board: &mut MarkBuffer) {
        let new = board.parts.take_new();
        if new.is_empty() {
            return;
        }
        let on_exit = self.base().callable("_on_part_exited");
        for mut part in new.into_iter().filter(Gd::is_instance_valid) {
            if !part.is_connected("tree_exited", &on_exit) {
                part.connect_flags("tree_exited", &on_exit, ConnectFlags::DEFERRED);
            }
        }
        board.drop_lost_parts();
    }

    fn retire_if_idle(&mut self) {
        let is_idle = |board: &mut MarkBufferRef| {
            let board = board.borrow();
            !board.has_ribbons() && board.marks.point_count() == 0
        };
        if self.board.take_if(is_idle).is_some() {
            self.base_mut().queue_free();
        }
    }
}
