//! Reads a body's collision shapes.

use godot::classes::{
    BoxShape3D, CapsuleShape3D, CollisionObject3D, ConcavePolygonShape3D, ConvexPolygonShape3D,
    CylinderShape3D, HeightMapShape3D, SeparationRayShape3D, Shape3D, SphereShape3D,
};
use godot::prelude::*;

/// Each shape that is not disabled, with its pose in the body.
pub fn enabled(body: &CollisionObject3D) -> impl Iterator<Item = (Gd<Shape3D>, Transform3D)> {
    let owners = body.get_shape_owners().to_vec().into_iter();
    let owners = owners.map(|owner| owner as u32);
    let owners = owners.filter(|&owner| !body.is_shape_owner_disabled(owner));
    owners.flat_map(move |owner| {
        let pose = body.shape_owner_get_transform(owner);
        (0..body.shape_owner_get_shape_count(owner))
            .filter_map(move |index| Some((body.shape_owner_get_shape(owner, index)?, pose)))
    })
}

/// The box round the enabled shapes, in the body's own space. `None` if there is no finite one.
pub fn bounds_m(body: &CollisionObject3D) -> Option<Aabb> {
    let boxes_m = enabled(body).filter_map(|(shape, pose)| Some(pose * shape_bounds_m(shape)?));
    bounds_of(boxes_m.flat_map(|box_m| [box_m.position, box_m.end()]))
}

/// From its sizes, since its debug mesh is slow to make.
fn shape_bounds_m(shape: Gd<Shape3D>) -> Option<Aabb> {
    let upright = |radius_m: f32, height_m| Vector3::new(2.0 * radius_m, height_m, 2.0 * radius_m);
    let size_m = match_class! { shape,
        shape @ BoxShape3D => shape.get_size(),
        shape @ SphereShape3D => Vector3::splat(2.0 * shape.get_radius()),
        shape @ CapsuleShape3D => upright(shape.get_radius(), shape.get_height()),
        shape @ CylinderShape3D => upright(shape.get_radius(), shape.get_height()),
        shape @ ConvexPolygonShape3D => return bounds_of(shape.get_points().to_vec()),
        shape @ ConcavePolygonShape3D => return bounds_of(shape.get_faces().to_vec()),
        ray @ SeparationRayShape3D => {
            return bounds_of([Vector3::ZERO, Vector3::BACK * ray.get_length()]);
        },
        map @ HeightMapShape3D => {
            let half = Vector2i::new(map.get_map_width() - 1, map.get_map_depth() - 1);
            let half_m = half.to_vector2() / 2.0;
            return bounds_of([
                Vector3::new(-half_m.x, map.get_min_height(), -half_m.y),
                Vector3::new(half_m.x, map.get_max_height(), half_m.y),
            ]);
        },
        _ => Vector3::ZERO,
    };
    bounds_of([size_m / -2.0, size_m / 2.0])
}

fn bounds_of(points_m: impl IntoIterator<Item = Vector3>) -> Option<Aabb> {
    let (low_m, high_m) = (points_m.into_iter().map(|point_m| (point_m, point_m)))
        .reduce(|a, b| (a.0.coord_min(b.0), a.1.coord_max(b.1)))?;
    Some(Aabb::new(low_m, high_m - low_m)).filter(|bounds_m| bounds_m.is_finite())
}
