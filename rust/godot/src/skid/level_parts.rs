//! Finds the part of a level that a shared mark goes with.

use std::iter::once;

use backroads_skid::marks::ScriptPoint;
use godot::classes::{
    CharacterBody3D, CollisionObject3D, PhysicsRayQueryParameters3D, RigidBody3D, Viewport,
};
use godot::prelude::*;

use crate::compat::physics_thread;
use crate::convert::IntoGodot;
use crate::support::tree::ancestors;

/// These make and free their colliders as a player moves, and their marks stay.
const GENERATORS: [&str; 3] = ["QuadTreeTerrain", "RoadGenerator", "RoadGeneratorJunction"];
/// How far from a script's point its ground may be.
const GROUND_REACH_M: f32 = 0.5;

/// The body that `node` rides in.
pub fn carrier_of(node: &Node) -> Option<Gd<Node>> {
    ancestors(node).find(|node| {
        match_class! { node.clone(),
            _ @ RigidBody3D => true,
            _ @ CharacterBody3D => true,
            _ => false,
        }
    })
}

/// The number of the part that holds `collider`. With none it is the one that holds the car.
pub fn find(collider: Option<Gd<Node3D>>, ribbon: &Gd<Node3D>) -> i64 {
    let beside_car = || carrier_of(ribbon)?.get_parent();
    let part = collider.map(|it| part_of(it.upcast())).or_else(beside_car);
    let id = part.map_or(ribbon.instance_id(), |part| part.instance_id());
    id.to_i64()
}

/// A collider is often swapped while what is drawn stays, so its marks go with its parent, unless
/// it is a scene by itself.
fn part_of(collider: Gd<Node>) -> Gd<Node> {
    let is_generator = |node: &Gd<Node>| GENERATORS.iter().any(|&class| node.is_class(class));
    let generator = (once(collider.clone()).chain(ancestors(&collider))).find(is_generator);
    let is_whole = !collider.get_scene_file_path().is_empty();
    let parent = (collider.get_parent()).filter(|it| it.clone().try_cast::<Viewport>().is_err());
    (generator.or(parent.filter(|_| !is_whole))).unwrap_or(collider)
}

/// The collider under a point that a script has given, where physics can be asked.
pub fn collider_at(ribbon: &Node3D, point: ScriptPoint) -> Option<Gd<Node3D>> {
    if !physics_thread::allows_queries() {
        return None;
    }
    let (position, reach) = (
        point.position_m.into_godot(),
        point.normal.into_godot() * GROUND_REACH_M,
    );
    let mut ray = PhysicsRayQueryParameters3D::create(position + reach, position - reach)?;
    let car = carrier_of(ribbon)?.try_cast::<CollisionObject3D>();
    ray.set_exclude(&array![car.ok()?.get_rid()]);
    let mut space = ribbon.get_world_3d()?.get_direct_space_state()?;
    space.intersect_ray(&ray).get("collider")?.try_to().ok()
}
