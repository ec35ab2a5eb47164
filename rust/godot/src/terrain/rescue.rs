//! Puts bodies back on the ground, and tells which have left it for good.

use backroads_base::WorldPosition;
use backroads_terrain::{BodySample, FallEvent};
use glam::Vec3Swizzles;
use godot::classes::PhysicsRayQueryParameters3D;
use godot::prelude::*;

use super::body::Body;
use super::colliders::{Colliders, Tick};
use crate::convert::{IntoCore, IntoGodot};
use crate::support::tree::is_leaving;

/// Room under a rescued body's shapes, where a ray-cast vehicle has its wheels.
const CLEARANCE_M: f32 = 0.5;
/// How far under a falling body a floor is looked for.
const FLOOR_SEARCH_M: f32 = 10_000.0;
/// A ray from a body passes this many of its own parts at most.
const OWN_PART_COUNT: usize = 8;

/// Something that has happened to a body in this tick.
pub struct Incident {
    pub id: InstanceId,
    pub body: Body,
    pub state: BodySample,
    pub mishap: FallEvent,
}

/// Puts a member of the group back on the ground if its origin is more than `depth_m` under it.
/// Returns whether it did.
pub fn rescue_member(node: &Gd<Node3D>, ground: &Colliders, tick: &Tick, depth_m: f64) -> bool {
    let position_m = tick.origin_m + node.get_global_position().into_core();
    let surface = ground.surface_at(position_m.xz());
    let Some((height_m, normal)) = surface.filter(|(at_m, _)| at_m - position_m.y > depth_m) else {
        return false;
    };
    let body = Body::of(node.clone().upcast()).filter(|body| !body.is_soft() && !is_leaving(node));
    let Some(mut body) = body else {
        return false;
    };
    if body.is_held() || (body.mask() | body.wheel_mask()) & tick.settings.layer == 0 {
        return false;
    }
    let normal = normal.into_godot();
    let room_m = body.bounds_m().map_or(CLEARANCE_M, |bounds_m| {
        let basis = node.get_global_basis();
        let middle_m = (basis * bounds_m.center()).dot(normal);
        (room_m(bounds_m, basis, normal) - middle_m).max(clearance_m(bounds_m))
    });
    body.lift((height_m - position_m.y) as f32 + room_m / normal.y, normal);
    true
}

impl Incident {
    /// Puts the body on the ground, unless a script has just disabled its shapes to let it sink.
    /// Returns whether it did.
    pub fn rescue(&mut self, ground: &Colliders) -> bool {
        let position_m = self.state.position_m;
        let surface = ground.surface_at(position_m.xz());
        let Some(((height_m, normal), bounds_m)) = surface.zip(self.body.bounds_m()) else {
            return false;
        };
        let normal = normal.into_godot();
        let room_m = room_m(bounds_m, self.body.node.get_global_basis(), normal);
        let by_m = (height_m - position_m.y) as f32 + room_m / normal.y;
        self.state.position_m.y += f64::from(by_m);
        self.body.lift(by_m, normal);
        true
    }

    /// Whether the game has put something below the body: a cave's floor, or an area that waits
    /// for what falls.
    pub fn has_floor(&self, origin_m: WorldPosition) -> bool {
        let node = &self.body.node;
        let from = (self.state.position_m - origin_m).into_godot();
        let space = node
            .get_world_3d()
            .and_then(|it| it.get_direct_space_state());
        let query =
            PhysicsRayQueryParameters3D::create(from, from + Vector3::DOWN * FLOOR_SEARCH_M);
        let Some((mut space, mut query)) = space.zip(query) else {
            return true;
        };
        query.set_collide_with_areas(true);
        let mut passed = Array::<Rid>::new();
        for _ in 0..OWN_PART_COUNT {
            let hit = space.intersect_ray(&query);
            let Some(rid) = hit.get("rid") else {
                return false;
            };
            let collider = hit
                .get("collider")
                .and_then(|it| it.try_to::<Gd<Node>>().ok());
            let is_own = |it: Gd<Node>| it.instance_id() == self.id || node.is_ancestor_of(&it);
            if !collider.is_some_and(is_own) {
                break;
            }
            passed.push(rid.to::<Rid>());
            query.set_exclude(&passed);
        }
        true
    }
}

/// How far along the ground's normal the middle of a body's shapes must be from it.
fn room_m(bounds_m: Aabb, basis: Basis, normal: Vector3) -> f32 {
    (basis.transposed() * normal).abs().dot(bounds_m.size / 2.0) + clearance_m(bounds_m)
}

/// A small body gets less, or its drop would take it through the ground again.
fn clearance_m(bounds_m: Aabb) -> f32 {
    CLEARANCE_M.min(bounds_m.size.length() / 4.0)
}
