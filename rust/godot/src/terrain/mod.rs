//! The terrain's node and resources.

mod bodies;
mod body;
pub(crate) mod cameras;
mod chunk;
mod colliders;
mod collision;
pub(crate) mod layers;
mod look;
mod node;
mod patches;
mod rescue;
mod roads;
mod settings;
mod site;
mod snapshot;
mod solid;
mod streamer;
mod works;

use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::prelude::*;
pub use node::QuadTreeTerrain;
pub use site::UncutTerrain;
pub use works::CorridorHandle;

/// Adds a generated node, which is never saved, and which the terrain places in the scene itself.
fn adopt(terrain: &mut Gd<Node3D>, mut part: Gd<Node3D>) {
    part.set_as_top_level(true);
    part.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
    part.add_to_group(crate::origin::SELF_PLACED_GROUP);
    terrain
        .add_child_ex(&part)
        .internal(InternalMode::BACK)
        .done();
}
