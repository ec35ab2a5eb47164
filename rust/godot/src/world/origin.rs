//! One 64-bit origin for each world. Unlike a slot, it can be read on any thread.

use std::collections::BTreeMap;

use backroads_base::WorldPosition;
use godot::classes::World3D;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use parking_lot::Mutex;

use crate::support::lifecycle::{NOTIFICATION_SHIFTED, ORIGIN_LISTENERS};

static ORIGINS: Mutex<BTreeMap<InstanceId, WorldPosition>> = Mutex::new(BTreeMap::new());

/// The true position of the scene's zero in `node`'s world. Zero with no `FloatingOrigin`.
pub fn origin_m(node: &Node3D) -> WorldPosition {
    (super::of(node).as_ref().map(origin_of_m)).unwrap_or_default()
}

/// The true position of the scene's zero in `world`.
pub fn origin_of_m(world: &Gd<World3D>) -> WorldPosition {
    (ORIGINS.lock().get(&world.instance_id()).copied()).unwrap_or_default()
}

/// Records a world's origin and tells the listeners. Hold no `bind` on a listener meanwhile.
pub fn publish_origin(tree: &mut SceneTree, world: &Gd<World3D>, origin_m: WorldPosition) {
    if origin_m == WorldPosition::ZERO {
        ORIGINS.lock().remove(&world.instance_id());
    } else {
        ORIGINS.lock().insert(world.instance_id(), origin_m);
    }
    let shifted = NodeNotification::Unknown(NOTIFICATION_SHIFTED);
    tree.notify_group(ORIGIN_LISTENERS, shifted);
}
