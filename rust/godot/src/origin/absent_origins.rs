//! The origin that a node's place is measured from, even while its level is out of the tree.

use std::collections::BTreeSet;

use godot::classes::{Engine, World3D};
use parking_lot::Mutex;

use super::node::FloatingOrigin;
use super::prelude::*;

/// The origins that have been out of the tree with a place of their own.
static ABSENT: Mutex<BTreeSet<InstanceId>> = Mutex::new(BTreeSet::new());

/// Call as an origin leaves the tree, or is loaded.
pub fn note(origin: InstanceId) {
    let mut ids = ABSENT.lock();
    ids.retain(|id| id.lookup_validity());
    ids.insert(origin);
}

/// The true position of the scene's zero for `node`. Out of the tree, and with no origin in its
/// level, that is `last_world`'s, or else the main viewport's.
pub fn level_origin_m(node: &Gd<Node3D>, last_world: Option<Gd<World3D>>) -> WorldPosition {
    if let Some(origin) = absent_origin(&node.clone().upcast()) {
        return origin.bind().origin_m;
    }
    if node.is_inside_tree() {
        return world::origin_m(node);
    }
    let main_world = || {
        let tree = Engine::singleton().get_main_loop()?.try_cast::<SceneTree>();
        tree.ok()?.get_root()?.find_world_3d()
    };
    let world = last_world.or_else(main_world);
    world.as_ref().map(world::origin_of_m).unwrap_or_default()
}

/// That of its level, if it is out of the tree, has yet to enter, or has just left.
fn absent_origin(node: &Gd<Node>) -> Option<Gd<FloatingOrigin>> {
    let level_of = |node: &Gd<Node>| {
        let above = tree::ancestors(node).take_while(|it| !it.is_class("Viewport"));
        above.last().unwrap_or_else(|| node.clone())
    };
    let absent = ABSENT.lock();
    let mut origins = absent.iter().filter_map(|&id| ids::node::<Node>(id));
    let origin = origins.find(|it| !it.is_inside_tree() && level_of(it) == level_of(node));
    origin.map(Gd::cast)
}
