//! The floating origin.

mod aftermath;
mod animation;
mod detached;
mod doppler;
mod frame;
mod joints;
mod landing;
mod loading;
mod moves;
mod navigation;
mod node;
mod particles;
mod physics;
mod placements;
mod platforms;
mod players;
mod rechecks;
mod registry;
mod shift;
mod soft_bodies;
mod stamp;
mod strays;
mod survey;
mod teleport;
mod tree_watch;
mod tweens;

use godot::prelude::*;

pub use frame::frame_m;
pub use moves::{pose_of, space_of};
pub use node::{teleport, world_of};
pub use registry::{NOTIFICATION_SHIFTED, listen, origin_of_m, position_m};
pub use survey::{CONTAINER_GROUP, SELF_PLACED_GROUP};

/// A listener's script may have freed or removed any node.
fn is_present<T: Inherits<Node>>(node: &Gd<T>) -> bool {
    node.is_instance_valid() && node.upcast_ref::<Node>().is_inside_tree()
}
