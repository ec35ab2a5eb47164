//! Hears of the nodes that enter and leave the tree between shifts.

use std::cell::RefCell;

use backroads_origin::TreeExit;
use godot::classes::{Joint3D, VehicleBody3D};

use super::detached::Detached;
use super::origin_metadata::Stamper;
use super::prelude::*;
use super::scene_scan::ShiftedWorld;
use super::{far_players, reentry};
use crate::compat::shift::joints;

/// Connections to the scene tree, which end when this is dropped.
pub struct TreeWatch {
    tree: Gd<SceneTree>,
    connections: [(&'static str, Callable); 2],
}

impl TreeWatch {
    pub fn start(mut tree: Gd<SceneTree>, place: ShiftedWorld, detached: &Detached) -> Self {
        let (returning, leaving) = (detached.clone(), detached.clone());
        let stamper = RefCell::new(Stamper::new(Default::default()));
        let on_added = of_node(move |node| {
            note_special(&node);
            // New metadata sends a signal, whose handler may add a node.
            if let Ok(mut stamper) = stamper.try_borrow_mut() {
                stamper.note_added(&node, &place.world);
            }
            let id = node.instance_id_unchecked();
            let carried = returning.borrow_mut().note_entry(id);
            if let Some(carried) = carried {
                reentry::settle(carried, &place);
            }
        });
        let on_removed = of_node(move |node| {
            let id = node.instance_id_unchecked();
            let parent = node.get_parent().map(|it| it.instance_id_unchecked());
            let viewport = node.get_viewport().map(|it| it.instance_id_unchecked());
            if let (Some(parent), Some(viewport)) = (parent, viewport) {
                (leaving.borrow_mut()).note_exit(id, TreeExit { parent, viewport });
            }
        });
        let connections = [("node_added", on_added), ("node_removed", on_removed)];
        for (signal, callable) in &connections {
            tree.connect(*signal, callable);
        }
        if let Some(root) = tree.get_root() {
            for class in ["Joint3D", "VehicleBody3D"] {
                let nodes = root.find_children_ex("*").type_(class).owned(false).done();
                nodes.iter_shared().for_each(|node| note_special(&node));
            }
        }
        Self { tree, connections }
    }
}

impl Drop for TreeWatch {
    fn drop(&mut self) {
        for (signal, callable) in &self.connections {
            self.tree.disconnect(*signal, callable);
        }
    }
}

fn of_node(handler: impl Fn(Gd<Node>) + 'static) -> Callable {
    Callable::from_fn("watch_tree", move |arguments| {
        if let Some(Ok(node)) = arguments.first().map(|node| node.try_to()) {
            handler(node);
        }
    })
}

fn note_special(node: &Gd<Node>) {
    match_class! { node.clone(),
        joint @ Joint3D => joints::note_later(joint),
        mut car @ VehicleBody3D => car.add_to_group(far_players::STOCK_CARS),
    }
}
