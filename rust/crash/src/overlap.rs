//! How two convex shapes overlap, by Minkowski portal refinement (G. Snethen, "XenoCollide").
//!
//! The shapes overlap if the set of differences of their points holds zero. A ray from the middle
//! of that set through zero leaves it by some face, and a triangle round the ray, the portal, is
//! moved outward until it lies in that face.

use glam::{DAffine3, DVec3};

use crate::{ConvexShape, Penetration};

const MOST_STEPS: usize = 32;
const PRECISION_M: f64 = 1e-4;
/// Keeps the ray off the edges and corners of shapes that are lined up exactly.
const ASKEW_M: DVec3 = DVec3::new(1.3e-5, 0.7e-5, 1.9e-5);

#[derive(Clone, Copy)]
pub(crate) struct PlacedShape<'a>(pub &'a ConvexShape, pub DAffine3);

impl PlacedShape<'_> {
    fn support_m(&self, direction: DVec3) -> DVec3 {
        let Self(shape, pose) = self;
        pose.transform_point3(shape.support_m(pose.matrix3.transpose() * direction))
    }

    fn middle_m(&self) -> DVec3 {
        self.1.transform_point3(self.0.middle_m)
    }
}

/// A point of one shape less a point of the other, and the place midway between the two.
#[derive(Clone, Copy)]
struct MinkowskiVertex {
    apart_m: DVec3,
    between_m: DVec3,
}

/// The penetration's normal points toward `one`.
pub(crate) fn overlap(one: PlacedShape, other: PlacedShape, margin_m: f64) -> Option<Penetration> {
    // Nothing, if the direction parts the shapes.
    let furthest = |direction: DVec3| {
        let direction = direction.try_normalize()?;
        let (own_m, others_m) = (one.support_m(direction), other.support_m(-direction));
        let apart_m = own_m - others_m + direction * margin_m;
        (apart_m.dot(direction) > 0.0).then_some(MinkowskiVertex {
            apart_m,
            between_m: own_m.midpoint(others_m),
        })
    };
    let middle_m = one.middle_m() - other.middle_m() + ASKEW_M;
    let mut portal = first_portal(middle_m, furthest)?;
    let mut outward = DVec3::ZERO;
    for _ in 0..MOST_STEPS {
        let [a_m, b_m, c_m] = portal.map(|corner| corner.apart_m);
        outward = (b_m - a_m).cross(c_m - a_m).try_normalize()?;
        let next = furthest(outward)?;
        if (next.apart_m - a_m).dot(outward) < PRECISION_M {
            break;
        }
        let parting = next.apart_m.cross(middle_m);
        let dropped = match [a_m, b_m, c_m].map(|corner_m| corner_m.dot(parting) > 0.0) {
            [true, true, _] | [false, _, false] => 0,
            [false, _, true] => 1,
            [true, false, _] => 2,
        };
        portal[dropped] = next;
    }
    let weight = |index: usize| {
        let [b_m, c_m] = [1, 2].map(|step| portal[(index + step) % 3].apart_m);
        b_m.cross(c_m).dot(middle_m).abs()
    };
    let weighted_m = (0..3).map(|index| portal[index].between_m * weight(index));
    let point_m = weighted_m.sum::<DVec3>() / (0..3).map(weight).sum::<f64>();
    let depth_m = portal[0].apart_m.dot(outward);
    (depth_m > 0.0 && point_m.is_finite()).then_some(Penetration {
        point_m,
        normal: -outward,
        depth_m: depth_m - margin_m,
    })
}

/// Three corners of the set that the ray passes between.
fn first_portal(
    middle_m: DVec3,
    furthest: impl Fn(DVec3) -> Option<MinkowskiVertex>,
) -> Option<[MinkowskiVertex; 3]> {
    let facing =
        |a: MinkowskiVertex, b: MinkowskiVertex| (a.apart_m - middle_m).cross(b.apart_m - middle_m);
    let mut a = furthest(-middle_m)?;
    let mut b = furthest(a.apart_m.cross(middle_m))?;
    if facing(a, b).dot(middle_m) > 0.0 {
        (a, b) = (b, a);
    }
    for _ in 0..MOST_STEPS {
        let c = furthest(facing(a, b))?;
        if a.apart_m.cross(c.apart_m).dot(middle_m) < 0.0 {
            b = c;
        } else if c.apart_m.cross(b.apart_m).dot(middle_m) < 0.0 {
            a = c;
        } else {
            return Some([a, b, c]);
        }
    }
    None
}
