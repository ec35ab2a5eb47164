//! The floating origin: reads the scene for `backroads_origin`, and moves what that says.

mod absent_origins;
mod after_shift;
mod animation;
mod detached;
mod far_players;
mod ids;
mod navigation;
mod node;
mod origin_metadata;
mod placements;
mod precision_warning;
mod reentry;
mod registry;
mod saved_scenes;
mod scene_scan;
mod shift;
mod soft_bodies;
mod spaces;
mod teleport;
mod tree_watch;
mod tween_warning;

pub use absent_origins::level_origin_m;
pub use node::{teleport, world_of};
pub use registry::{NOTIFICATION_SHIFTED, listen, origin_of_m, position_m};
pub use scene_scan::CONTAINER_GROUP;
pub use spaces::{pose_of, space_of};

pub use crate::support::generated::SELF_PLACED_GROUP;
