//! The floating origin: reads the scene for `backroads_origin`, and moves what that says.

mod absent_origins;
mod animation;
mod detached;
mod far_players;
mod follow_ups;
mod ids;
mod navigation;
mod node;
mod origin_metadata;
mod placements;
mod precision_warning;
mod reentry;
mod saved_scenes;
mod scene_scan;
mod shift;
mod soft_bodies;
mod spaces;
mod teleport_plan;
mod tree_watch;
mod tween_warning;

pub use absent_origins::level_origin_m;
pub use node::teleport;
pub use scene_scan::CONTAINER_GROUP;
pub use spaces::{pose_of, space_of};

/// What nearly every file here needs.
mod prelude {
    pub use backroads_base::WorldPosition;
    pub use glam::{DAffine3, DVec3};

    pub(super) use super::ids;
    pub use crate::convert::{IntoCore, IntoGodot};
    pub use crate::support::prelude::*;
    pub(super) use crate::world;

    /// A point that is moved in 64 bits, and rounded once.
    pub fn shifted(point: Vector3, by_m: DVec3) -> Vector3 {
        (point.into_core() + by_m).into_godot()
    }
}
