//! Drivers, traffic, and putting a car back on the road.

mod bodies;
mod car;
mod driver;
mod events;
mod junctions;
mod map;
mod node;
mod pool;
mod returning;
mod roads;
mod sight;

use backroads_traffic::EntityId;
use godot::prelude::*;

fn key_of<T: GodotClass>(node: &Gd<T>) -> EntityId {
    node.instance_id_unchecked().to_i64()
}

/// The node that a key names, unless it has been freed.
fn node_of<T: GodotClass>(key: EntityId) -> Option<Gd<T>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(key)?).ok()
}
