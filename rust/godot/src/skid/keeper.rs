//! Ribbons that ride in cars share one board for each world, which a node in the level keeps. So
//! they have one budget, and their marks outlive them.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{CharacterBody3D, RigidBody3D, Viewport, World3D};
use godot::prelude::*;

use super::LATE_PRIORITY;
use super::board::{Board, BoardSettings, SharedBoard};
use crate::lineage::ancestors;
use crate::node_link::NodeLink;
use crate::{origin, thread_group};

thread_local! {
    static BOARDS: RefCell<Vec<Weak<RefCell<Board>>>> = const { RefCell::new(Vec::new()) };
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
pub fn join(world: Gd<World3D>, budget: usize, settings: &BoardSettings) -> SharedBoard {
    BOARDS.with_borrow_mut(|boards| {
        boards.retain(|board| board.strong_count() > 0);
        let mut living = boards.iter().filter_map(Weak::upgrade);
        if let Some(board) = living.find(|board| board.borrow().world() == Some(&world)) {
            board.borrow_mut().apply(settings);
            return board;
        }
        let board = Board::new(budget, settings);
        board.borrow_mut().show_in(Some(world));
        boards.push(Rc::downgrade(&board));
        board
    })
}

/// Whether a shared board has marks and no keeper.
pub fn is_wanted(board: &Board) -> bool {
    let is_at_work = |keeper: Gd<Node>| keeper.is_inside_tree();
    board.marks.point_count() > 0 && !board.keeper.get().is_some_and(is_at_work)
}

/// Makes a keeper for a shared board. It goes in the level, which is taken to be the nearest node
/// that holds both the car and the `ground` that it has marked.
pub fn appoint(board: &SharedBoard, ribbon: &Gd<Node>, ground: Option<Gd<Node3D>>) {
    let is_level = |node: &Gd<Node>| {
        node.clone().try_cast::<Viewport>().is_ok()
            || ground.as_ref().is_none_or(|it| node.is_ancestor_of(it))
    };
    let Some(mut level) = carrier_of(ribbon).and_then(|car| ancestors(&car).find(is_level)) else {
        return;
    };
    let keeper = Gd::from_init_fn(|base| SkidMarkRibbonKeeper {
        board: Some(Rc::clone(board)),
        base,
    });
    board.borrow_mut().keeper = NodeLink::to(Some(keeper.clone()));
    (level.add_child_ex(&keeper).internal(InternalMode::BACK)).done();
}

/// Keeps and draws the marks of the ribbons inside cars, for as long as the level lasts.
#[derive(GodotClass)]
#[class(init, internal, base = Node3D)]
struct SkidMarkRibbonKeeper {
    board: Option<SharedBoard>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SkidMarkRibbonKeeper {
    fn on_notification(&mut self, what: Node3DNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        let Some(board) = self.board.clone() else {
            return;
        };
        match what {
            Node3DNotification::ENTER_TREE => {
                let mut node = self.base_mut();
                origin::listen(&mut node);
                node.set_process_internal(true);
                node.set_process_priority(LATE_PRIORITY + 1);
            }
            Node3DNotification::EXIT_WORLD => {
                board.borrow_mut().clear();
                board.borrow_mut().keeper = NodeLink::default();
                self.board = None;
                self.base_mut().queue_free();
            }
            Node3DNotification::INTERNAL_PROCESS => {
                let dt_s = self.base().get_process_delta_time();
                board.borrow_mut().advance(dt_s);
            }
            Node3DNotification::Unknown(origin::NOTIFICATION_SHIFTED) => {
                board.borrow_mut().follow_origin(&self.base());
            }
            _ => {}
        }
    }
}
