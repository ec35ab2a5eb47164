//! The floating origin.

mod absent_origins;
mod after_shift;
mod animation;
mod detached;
mod doppler;
mod far_players;
mod joints;
mod local_moves;
mod navigation;
mod node;
mod origin_metadata;
mod particles;
mod physics;
mod placements;
mod platforms;
mod precision_warning;
mod rechecks;
mod reentry;
mod registry;
mod saved_scenes;
mod scene_scan;
mod shift;
mod soft_bodies;
mod teleport;
mod tree_watch;
mod tween_warning;

use godot::prelude::*;

pub use absent_origins::level_origin_m;
pub use local_moves::{pose_of, space_of};
pub use node::{teleport, world_of};
pub use registry::{NOTIFICATION_SHIFTED, listen, origin_of_m, position_m};
pub use scene_scan::{CONTAINER_GROUP, SELF_PLACED_GROUP};

/// A listener's script may have freed or removed any node.
fn is_present<T: Inherits<Node>>(node: &Gd<T>) -> bool {
    node.is_instance_valid() && node.upcast_ref::<Node>().is_inside_tree()
}
