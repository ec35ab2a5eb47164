//! A vehicle's collision shapes.

use std::f64::consts::TAU;

use glam::{DAffine3, DMat3, DVec3};

use crate::Penetration;
use crate::overlap::{PlacedShape, overlap};

/// A convex collision shape, by its sizes. Those with an axis stand along Y.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum ShapePrimitive {
    Cuboid { size_m: DVec3 },
    Points(Vec<DVec3>),
    Sphere { radius_m: f64 },
    Capsule { radius_m: f64, half_axis_m: f64 },
    Cylinder { radius_m: f64, height_m: f64 },
}

impl ShapePrimitive {
    /// Its corners. A round shape has none.
    pub fn corners_m(self) -> Vec<DVec3> {
        match self {
            Self::Cuboid { size_m } => {
                let (pose, half_m) = (DAffine3::IDENTITY, size_m / 2.0);
                OrientedBox { pose, half_m }.corners_m().into()
            }
            Self::Points(points_m) => points_m,
            _ => Vec::new(),
        }
    }

    /// The shape at `pose`, unless it has no volume.
    pub fn placed(self, pose: DAffine3) -> Option<ConvexShape> {
        let (mut points_m, radius_m) = match self {
            Self::Cuboid { size_m } if size_m.min_element() > 0.0 => (self.corners_m(), 0.0),
            Self::Points(points_m) if points_m.len() > 3 => (points_m, 0.0),
            Self::Sphere { radius_m } if radius_m > 0.0 => (vec![DVec3::ZERO], radius_m),
            Self::Capsule {
                radius_m,
                half_axis_m,
            } if radius_m > 0.0 => {
                let end_m = DVec3::Y * half_axis_m;
                (vec![end_m, -end_m], radius_m)
            }
            Self::Cylinder { radius_m, height_m } if radius_m.min(height_m) > 0.0 => {
                (rims_m(radius_m, height_m), 0.0)
            }
            _ => return None,
        };
        for point_m in &mut points_m {
            *point_m = pose.transform_point3(*point_m);
        }
        ConvexShape::new(points_m, radius_m * pose.matrix3.x_axis.length())
    }
}

fn rims_m(radius_m: f64, height_m: f64) -> Vec<DVec3> {
    const SIDE_COUNT: u32 = 16;
    let side_m = |side: u32| {
        let (sine, cosine) = (TAU * f64::from(side) / f64::from(SIDE_COUNT)).sin_cos();
        [-0.5, 0.5].map(|end| DVec3::new(radius_m * cosine, height_m * end, radius_m * sine))
    };
    (0..SIDE_COUNT).flat_map(side_m).collect()
}

/// All that is within `radius_m` of the convex hull of some points.
#[derive(Clone, Debug, PartialEq)]
pub struct ConvexShape {
    points_m: Vec<DVec3>,
    radius_m: f64,
    pub(crate) middle_m: DVec3,
}

impl ConvexShape {
    /// Nothing, if there is no point or a number is not finite.
    pub fn new(points_m: Vec<DVec3>, radius_m: f64) -> Option<Self> {
        let middle_m = points_m.iter().sum::<DVec3>() / points_m.len() as f64;
        (middle_m.is_finite() && radius_m.is_finite()).then_some(Self {
            points_m,
            radius_m,
            middle_m,
        })
    }

    /// Its furthest point along a unit vector.
    pub(crate) fn support_m(&self, direction: DVec3) -> DVec3 {
        let further = |best_m: DVec3, point_m: &DVec3| match (*point_m - best_m).dot(direction) {
            lead_m if lead_m > 0.0 => *point_m,
            _ => best_m,
        };
        self.points_m.iter().fold(self.points_m[0], further) + direction * self.radius_m
    }
}

/// A box with any orientation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OrientedBox {
    /// Its middle and its axes.
    pub pose: DAffine3,
    /// Half of its size.
    pub half_m: DVec3,
}

impl OrientedBox {
    /// Its eight corners.
    pub fn corners_m(&self) -> [DVec3; 8] {
        std::array::from_fn(|corner| {
            let sides = [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 });
            self.pose.transform_point3(self.half_m * DVec3::from(sides))
        })
    }

    /// False only if the two are more than `margin_m` apart.
    pub(crate) fn is_near(&self, other: &Self, margin_m: f64) -> bool {
        [(self, other), (other, self)]
            .into_iter()
            .all(|(one, other)| {
                let axes = one.pose.matrix3;
                let apart_m = axes.transpose() * (other.pose.translation - one.pose.translation);
                (apart_m.abs() - one.half_m - other.half_along_m(axes)).max_element() <= margin_m
            })
    }

    /// Half of its extent along each of the columns of `axes`.
    pub(crate) fn half_along_m(&self, axes: DMat3) -> DVec3 {
        (axes.transpose() * self.pose.matrix3).abs() * self.half_m
    }
}

/// A body's convex shapes, in its own frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CollisionHull {
    /// One for each shape.
    pub parts: Vec<ConvexShape>,
}

impl CollisionHull {
    /// The least box round it that has the body's axes, unless it is empty.
    pub fn bounds(&self) -> Option<OrientedBox> {
        let furthest_m = |sign: f64| {
            DVec3::from(DVec3::AXES.map(|axis| {
                let reaches_m = self.parts.iter().map(|part| part.support_m(axis * sign));
                reaches_m.fold(f64::MIN, |most_m, at_m| most_m.max(at_m.dot(axis) * sign))
            }))
        };
        let (low_m, high_m) = (-furthest_m(-1.0), furthest_m(1.0));
        (!self.parts.is_empty()).then(|| OrientedBox {
            pose: DAffine3::from_translation(low_m.midpoint(high_m)),
            half_m: (high_m - low_m) / 2.0,
        })
    }

    /// Where each of its parts, at `pose`, comes within `margin_m` of each of `other`'s.
    pub fn penetrations<'a>(
        &'a self,
        pose: DAffine3,
        other: &'a Self,
        other_pose: DAffine3,
        margin_m: f64,
    ) -> impl Iterator<Item = Penetration> + 'a {
        self.parts.iter().flat_map(move |part| {
            other.parts.iter().filter_map(move |other_part| {
                overlap(
                    PlacedShape(part, pose),
                    PlacedShape(other_part, other_pose),
                    margin_m,
                )
            })
        })
    }
}
