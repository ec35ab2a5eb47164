//! Reads a body's collision shapes.

use std::f64::consts::TAU;

use backroads_crash::{CollisionHull, ConvexShape, OrientedBox};
use glam::{DAffine3, DVec3};
use godot::classes::{
    BoxShape3D, CapsuleShape3D, ConvexPolygonShape3D, CylinderShape3D, RigidBody3D, Shape3D,
    SphereShape3D,
};
use godot::prelude::*;

use crate::convert::IntoCore;
use crate::vehicle::is_placeable;

const CYLINDER_SIDES: u32 = 16;

/// Those that are solid and convex.
#[derive(Default)]
pub struct Shell {
    /// Each with its place in the body, for Godot's queries.
    pub shapes: Vec<(Rid, DAffine3)>,
    /// The same, for tests between two vehicles.
    pub hull: CollisionHull,
}

impl Shell {
    pub fn read(body: &RigidBody3D) -> Self {
        let mut shell = Self::default();
        for &owner in body.get_shape_owners().as_slice() {
            let owner = owner as u32;
            let pose = body.shape_owner_get_transform(owner);
            if body.is_shape_owner_disabled(owner) || !is_placeable(pose) {
                continue;
            }
            let shapes = (0..body.shape_owner_get_shape_count(owner))
                .filter_map(|index| body.shape_owner_get_shape(owner, index));
            for shape in shapes {
                if let Some(part) = convex(shape.clone(), pose.into_core()) {
                    shell.shapes.push((shape.get_rid(), pose.into_core()));
                    shell.hull.parts.push(part);
                }
            }
        }
        shell
    }
}

fn convex(shape: Gd<Shape3D>, pose: DAffine3) -> Option<ConvexShape> {
    let (mut points_m, radius_m): (Vec<DVec3>, f32) = match_class! { shape,
        shape @ BoxShape3D => {
            let half_m = shape.get_size().into_core() / 2.0;
            let block = OrientedBox { half_m, ..OrientedBox::default() };
            (Some(block).filter(|_| half_m.min_element() > 0.0)?.corners_m().into(), 0.0)
        },
        shape @ ConvexPolygonShape3D => {
            let points = Some(shape.get_points()).filter(|points| points.len() > 3)?;
            (points.as_slice().iter().map(|point| point.into_core()).collect(), 0.0)
        },
        shape @ SphereShape3D => (vec![DVec3::ZERO], Some(shape.get_radius()).filter(|&it| it > 0.0)?),
        shape @ CapsuleShape3D => {
            let radius_m = Some(shape.get_radius()).filter(|&it| it > 0.0)?;
            let end_m = DVec3::Y * f64::from(shape.get_height() / 2.0 - radius_m);
            (vec![end_m, -end_m], radius_m)
        },
        shape @ CylinderShape3D => {
            (rims_m(shape.get_radius().into(), shape.get_height().into())?, 0.0)
        },
        _ => return None,
    };
    for point_m in &mut points_m {
        *point_m = pose.transform_point3(*point_m);
    }
    ConvexShape::new(points_m, f64::from(radius_m) * pose.matrix3.x_axis.length())
}

fn rims_m(radius_m: f64, height_m: f64) -> Option<Vec<DVec3>> {
    let side_m = |side: u32| {
        let (sine, cosine) = (TAU * f64::from(side) / f64::from(CYLINDER_SIDES)).sin_cos();
        [-0.5, 0.5].map(|end| DVec3::new(radius_m * cosine, height_m * end, radius_m * sine))
    };
    (radius_m.min(height_m) > 0.0).then(|| (0..CYLINDER_SIDES).flat_map(side_m).collect())
}
