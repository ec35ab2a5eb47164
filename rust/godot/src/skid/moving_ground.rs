//! Ground that moves, and carries its marks.

use glam::DAffine3;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{
    AnimatableBody3D, CharacterBody3D, PathFollow3D, PhysicsBody3D, PhysicsServer3D, RigidBody3D,
};
use godot::prelude::*;

use crate::convert::{node_of, unscaled};
use crate::support::tree::ancestors;

/// Other ground that moves is put in this group.
const MOVING_GROUP: &str = "backroads_moving_ground";

/// Whether marks should lie in a collider's frame. Those on still ground lie in the world's, so
/// they outlast a terrain's tiles and share their meshes.
pub fn may_move(collider: &Gd<Node3D>) -> bool {
    let group = StringName::from(MOVING_GROUP);
    let mut holders = std::iter::once(collider.clone().upcast()).chain(ancestors(collider));
    holders.any(|node: Gd<Node>| {
        match_class! { node.clone(),
            _ @ AnimatableBody3D => true,
            _ @ RigidBody3D => true,
            _ @ CharacterBody3D => true,
            _ @ PathFollow3D => true,
            _ => node.is_in_group(&group),
        }
    })
}

/// Where a ground is in the scene.
pub fn pose(ground: i64) -> Option<DAffine3> {
    let node = node_of::<Node3D>(ground).filter(|node| node.is_inside_tree())?;
    unscaled(node.get_global_transform())
}

/// Where rays find it in this tick. A script may have moved the node on already.
pub fn physical_pose(ground: i64) -> Option<DAffine3> {
    let Some(body) = node_of::<PhysicsBody3D>(ground) else {
        return pose(ground);
    };
    let state = PhysicsServer3D::singleton().body_get_state(body.get_rid(), BodyState::TRANSFORM);
    unscaled(state.try_to().ok()?)
}

/// Where it is drawn in this frame, if it is.
pub fn drawn_pose(mut node: Gd<Node3D>) -> Option<DAffine3> {
    let is_drawn = node.is_inside_tree() && node.is_visible_in_tree();
    unscaled(is_drawn.then(|| node.get_global_transform_interpolated())?)
}
