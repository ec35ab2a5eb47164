//! Drivers, traffic, and putting a car back on the road.

mod bodies;
mod driven_vehicle;
mod driver;
mod junctions;
mod map;
mod node;
mod placement;
mod pool;
mod roads;
mod visibility;

use backroads_traffic::EntityId;
use godot::prelude::*;

fn id_of<T: GodotClass>(node: &Gd<T>) -> EntityId {
    node.instance_id_unchecked().to_i64()
}

/// The node that an id names, unless it has been freed.
fn node_of<T: GodotClass>(id: EntityId) -> Option<Gd<T>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(id)?).ok()
}
