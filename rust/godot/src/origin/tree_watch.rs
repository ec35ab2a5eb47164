//! Hears of the nodes that enter and leave the tree between shifts.

use std::cell::RefCell;

use backroads_base::WorldPosition;
use godot::classes::{Joint3D, VehicleBody3D, World3D};
use godot::prelude::*;

use super::detached::Detached;
use super::origin_metadata::Stamper;
use super::{far_players, joints};

/// Connections to the scene tree.
pub struct TreeWatch([(&'static str, Callable); 2]);

impl TreeWatch {
    pub fn start(origin: &Gd<Node>, world: &Gd<World3D>, detached: &Detached) -> Self {
        let mut tree = origin.get_tree();
        let (returning, leaving) = (detached.clone(), detached.clone());
        let (origin, world) = (origin.clone(), world.clone());
        let stamper = RefCell::new(Stamper::new([WorldPosition::ZERO; 2]));
        let on_added = of_node(move |node| {
            note_special(&node);
            // New metadata sends a signal, whose handler may add a node.
            if let Ok(mut stamper) = stamper.try_borrow_mut() {
                stamper.note_added(&node, &world);
            }
            returning.note_added(&node, &origin, &world);
        });
        let on_removed = of_node(move |node| leaving.note_removed(&node));
        let watch = Self([("node_added", on_added), ("node_removed", on_removed)]);
        for (signal, callable) in &watch.0 {
            tree.connect(*signal, callable);
        }
        if let Some(root) = tree.get_root() {
            for class in ["Joint3D", "VehicleBody3D"] {
                let nodes = root.find_children_ex("*").type_(class).owned(false).done();
                nodes.iter_shared().for_each(|node| note_special(&node));
            }
        }
        watch
    }

    pub fn stop(self, tree: &mut SceneTree) {
        for (signal, callable) in &self.0 {
            tree.disconnect(*signal, callable);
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
        car @ VehicleBody3D => far_players::note_stock_car(car),
    }
}
