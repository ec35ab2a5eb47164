//! Soft bodies, whose points are in the world's space while their nodes stay at zero.

use godot::classes::mesh::ArrayType;
use godot::classes::soft_body_3d::DisableMode;
use godot::classes::{PhysicsServer3D, SoftBody3D};
use godot::obj::IndexEnum;

use super::prelude::*;

/// Moves each point. Moving the whole body would stop it, and under Godot Physics would take its
/// present stretch for its shape at rest.
pub fn translate(body: &mut Gd<SoftBody3D>, by_m: Vector3) {
    let (mut server, rid) = (PhysicsServer3D::singleton(), body.get_physics_rid());
    // All are read first, since several vertices may share a point.
    for (index, point) in (0..).zip(points(body)) {
        server.soft_body_move_point(rid, index, point + by_m);
    }
}

/// Where a simulated soft body is in the scene: the mean of its points. None for any other node.
pub fn middle_m(node: &Gd<Node3D>) -> Option<DVec3> {
    let points = points(&mut node.clone().try_cast().ok()?);
    let sum_m: DVec3 = points.iter().map(|point| point.into_core()).sum();
    (!points.is_empty()).then(|| sum_m / points.len() as f64)
}

fn points(body: &mut Gd<SoftBody3D>) -> Vec<Vector3> {
    let mesh = body.get_mesh().filter(|mesh| mesh.get_surface_count() > 0);
    let Some(mesh) = mesh.filter(|_| is_simulated(body)) else {
        return Vec::new();
    };
    // One that is new in this frame has yet to give its place to its points.
    body.force_update_transform();
    let vertices = mesh.surface_get_arrays(0).at(ArrayType::VERTEX.to_index());
    let vertices: PackedVector3Array = vertices.try_to().unwrap_or_default();
    let (server, rid) = (PhysicsServer3D::singleton(), body.get_physics_rid());
    let point = |index| server.soft_body_get_point_global_position(rid, index);
    (0..vertices.len() as i32).map(point).collect()
}

fn is_simulated(body: &Gd<SoftBody3D>) -> bool {
    body.get_disable_mode() == DisableMode::KEEP_ACTIVE || !tree::is_disabled(body)
}
