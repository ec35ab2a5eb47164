//! The bodies that the terrain looks after.

use backroads_base::WorldPosition;
use backroads_terrain::Mover;
use glam::Vec3Swizzles;
use godot::classes::{CharacterBody3D, CollisionObject3D, RigidBody3D};
use godot::prelude::*;

use super::colliders::Colliders;
use super::{BODY_GROUP, QuadTreeTerrain};
use crate::convert::{IntoCore, IntoGodot};
use crate::report;

/// Room under a rescued body's shapes, where a ray-cast vehicle has its wheels.
const CLEARANCE_M: f32 = 0.5;

#[godot_api(secondary)]
impl QuadTreeTerrain {
    /// Keeps the ground solid round [param body], wherever the cameras are. The same as adding it
    /// to the group [code]backroads_terrain_bodies[/code].
    #[func]
    fn add_body(&self, body: Option<Gd<Node3D>>) {
        if let Some(mut body) = report::required(&self.to_gd(), "body", body) {
            body.add_to_group(BODY_GROUP);
        }
    }

    /// Undoes [method add_body].
    #[func]
    fn remove_body(&self, body: Option<Gd<Node3D>>) {
        if let Some(mut body) = report::required(&self.to_gd(), "body", body) {
            body.remove_from_group(BODY_GROUP);
        }
    }
}

/// The members of the group that are in the terrain's world.
pub fn bodies(terrain: &Node3D) -> Vec<Gd<Node3D>> {
    let world = terrain.get_world_3d();
    let members = terrain.get_tree().get_nodes_in_group(BODY_GROUP);
    members
        .iter_shared()
        .filter_map(|node| node.try_cast::<Node3D>().ok())
        .filter(|body| body.get_world_3d() == world)
        .collect()
}

pub fn mover(node: &Gd<Node3D>, origin_m: WorldPosition) -> Mover {
    let velocity_m_s = match_class! { node.clone(),
        body @ RigidBody3D => body.get_linear_velocity(),
        body @ CharacterBody3D => body.get_velocity(),
        _ => Vector3::ZERO,
    };
    Mover {
        position_m: (origin_m + node.get_global_position().into_core()).xz(),
        velocity_m_s: velocity_m_s.into_core().xz(),
    }
}

/// Puts a moving body back on the ground if it is more than `depth_m` under it, and says so.
pub fn rescue(
    node: &Gd<Node3D>,
    ground: &Colliders,
    origin_m: WorldPosition,
    depth_m: f64,
) -> bool {
    let position_m = origin_m + node.get_global_position().into_core();
    let surface = ground.surface_at(position_m.xz());
    let Some((height_m, normal)) = surface.filter(|(at_m, _)| at_m - position_m.y > depth_m) else {
        return false;
    };
    let normal = normal.into_godot();
    let along_ground = |velocity: Vector3| velocity - normal * velocity.dot(normal).min(0.0);
    let mut body: Gd<CollisionObject3D> = match_class! { node.clone(),
        mut body @ RigidBody3D => {
            if body.is_freeze_enabled() {
                return false;
            }
            let velocity_m_s = along_ground(body.get_linear_velocity());
            body.set_linear_velocity(velocity_m_s);
            body.set_sleeping(false);
            body.upcast()
        },
        mut body @ CharacterBody3D => {
            let velocity_m_s = along_ground(body.get_velocity());
            body.set_velocity(velocity_m_s);
            body.upcast()
        },
        _ => return false,
    };
    let mut position = body.get_global_position();
    position.y =
        (height_m - origin_m.y) as f32 + (reach_m(&body, -normal) + CLEARANCE_M) / normal.y;
    body.set_global_position(position);
    body.force_update_transform();
    body.reset_physics_interpolation();
    true
}

/// How far a body's shapes reach from its origin in a direction.
fn reach_m(body: &Gd<CollisionObject3D>, direction: Vector3) -> f32 {
    let mut reach_m = 0.0f32;
    for &owner in body.get_shape_owners().as_slice() {
        let owner = owner as u32;
        let turned = Transform3D::new(body.get_global_basis(), Vector3::ZERO);
        let placed = turned * body.shape_owner_get_transform(owner);
        for index in 0..body.shape_owner_get_shape_count(owner) {
            let shape = body.shape_owner_get_shape(owner, index);
            if let Some(outline) = shape.and_then(|shape| shape.get_debug_mesh()) {
                let corner = outline
                    .get_aabb()
                    .get_support(placed.basis.transposed() * direction);
                reach_m = reach_m.max((placed * corner).dot(direction));
            }
        }
    }
    reach_m
}
