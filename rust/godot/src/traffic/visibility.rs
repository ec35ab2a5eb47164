//! Reads what a world's cameras can see.

use backroads_base::WorldPosition;
use backroads_traffic::ViewFrustum;
use godot::classes::{PhysicsRayQueryParameters3D, StaticBody3D};
use godot::prelude::*;

use crate::convert::{IntoCore, IntoGodot};
use crate::support::tree;

pub fn views(node: &Node3D, origin_m: WorldPosition) -> Vec<ViewFrustum> {
    let plane_of = |plane: Plane| {
        let normal = plane.normal.into_core();
        (normal, f64::from(plane.d) + normal.dot(origin_m))
    };
    let views = tree::viewports(node).into_iter().filter_map(|viewport| {
        let camera = viewport.get_camera_3d()?;
        let eye_m = origin_m + camera.get_global_position().into_core();
        eye_m.is_finite().then(|| ViewFrustum {
            eye_m,
            planes: camera.get_frustum().iter_shared().map(plane_of).collect(),
        })
    });
    views.collect()
}

/// A test of whether a ray between two true positions first meets a static body.
pub fn ray_test(
    node: &Node3D,
    origin_m: WorldPosition,
) -> impl Fn(WorldPosition, WorldPosition) -> bool {
    let space = node
        .get_world_3d()
        .and_then(|it| it.get_direct_space_state());
    move |from_m, to_m| {
        let [from, to] = [from_m, to_m].map(|end_m| (end_m - origin_m).into_godot());
        let ray = PhysicsRayQueryParameters3D::create(from, to);
        space.clone().zip(ray).is_some_and(|(mut space, ray)| {
            let collider = space.intersect_ray(&ray).get("collider");
            collider.is_some_and(|collider| collider.try_to::<Gd<StaticBody3D>>().is_ok())
        })
    }
}
