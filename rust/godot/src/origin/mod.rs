//! The floating origin.

mod doppler;
mod joints;
mod node;
mod particles;
mod physics;
mod placements;
mod registry;
mod shift;
mod soft_bodies;
mod strays;
mod survey;
mod teleport;

use godot::prelude::*;

pub use node::teleport;
pub use registry::{NOTIFICATION_SHIFTED, listen, position_m};
pub use survey::{CONTAINER_GROUP, SELF_PLACED_GROUP};

/// A listener's script may have freed or removed any node.
fn is_present<T: Inherits<Node>>(node: &Gd<T>) -> bool {
    node.is_instance_valid() && node.upcast_ref::<Node>().is_inside_tree()
}
