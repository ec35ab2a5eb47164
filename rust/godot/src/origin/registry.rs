//! One 64-bit origin per `World3D`, and the notification that it has moved.

use std::collections::HashMap;
use std::sync::LazyLock;

use backroads_base::WorldPosition;
use godot::classes::World3D;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use parking_lot::{Mutex, MutexGuard};

/// Sent to listeners once the scene's nodes have moved. It reaches listeners in every world, so
/// each compares [`position_m`] with the origin that it last saw.
pub const NOTIFICATION_SHIFTED: i32 = 0x0B4C_0001;

pub(super) const LISTENERS: &str = "_backroads_origin_listeners";
/// Past this a 64-bit position is itself coarser than a tenth of a millimetre.
pub(super) const POSITION_LIMIT_M: f64 = 1e12;

fn origins() -> MutexGuard<'static, HashMap<InstanceId, WorldPosition>> {
    static ORIGINS: LazyLock<Mutex<HashMap<InstanceId, WorldPosition>>> =
        LazyLock::new(Mutex::default);
    ORIGINS.lock()
}

/// The true position of the scene's zero in `node`'s world. Zero with no `FloatingOrigin`.
pub fn position_m(node: &Node3D) -> WorldPosition {
    let world = node.is_inside_tree().then(|| node.get_world_3d()).flatten();
    world.as_ref().map(origin_of_m).unwrap_or_default()
}

/// The true position of the scene's zero in `world`.
pub fn origin_of_m(world: &Gd<World3D>) -> WorldPosition {
    (origins().get(&world.instance_id()).copied()).unwrap_or_default()
}

pub(super) fn is_in_range(position_m: WorldPosition) -> bool {
    position_m.is_finite() && position_m.abs().max_element() <= POSITION_LIMIT_M
}

/// Has `node` receive [`NOTIFICATION_SHIFTED`] whenever it is in the tree.
pub fn listen(node: &mut Node) {
    node.add_to_group(LISTENERS);
}

/// Records a world's origin and tells the listeners. Hold no `bind` on a listener meanwhile.
pub(super) fn publish(tree: &mut SceneTree, world: &Gd<World3D>, position_m: WorldPosition) {
    if position_m == WorldPosition::ZERO {
        origins().remove(&world.instance_id());
    } else {
        origins().insert(world.instance_id(), position_m);
    }
    tree.notify_group(LISTENERS, NodeNotification::Unknown(NOTIFICATION_SHIFTED));
}
