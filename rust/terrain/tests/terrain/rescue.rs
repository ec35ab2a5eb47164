//! Where a rescued body is put.

use backroads_base::Bounds;
use backroads_terrain::collision::{GroundPoint, Lift};
use glam::{BVec3, DMat3, DVec3, EulerRot};
use proptest::prelude::*;

use crate::cases;

fn vector(reach: f64) -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(-reach..reach).prop_map(DVec3::from)
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn a_lifted_box_is_just_clear_of_any_slope_and_no_longer_moves_into_it(
        tilt in vector(1.5), turn_rad in vector(3.2), from_m in vector(3.0), to_m in vector(3.0),
        velocity_m_s in vector(50.0), height_m in -100.0..30.0f64,
    ) {
        let normal = tilt.with_y(1.0).normalize();
        let ground = GroundPoint { height_m: 40.0, normal };
        let basis = DMat3::from_euler(EulerRot::XYZ, turn_rad.x, turn_rad.y, turn_rad.z);
        let bounds_m = Bounds::of_segment(from_m, to_m);
        // The gap under the lowest corner, once `anchor_m` in the body is lifted from `height_m`.
        let gap_m = |lift: Lift, anchor_m: DVec3| {
            let corners_m = (0..8).map(|bits| {
                let is_far = BVec3::from([1, 2, 4].map(|bit| bits & bit != 0));
                basis * (DVec3::select(is_far, from_m, to_m) - anchor_m)
            });
            let up_m = DVec3::Y * (height_m + lift.by_m - ground.height_m);
            corners_m.map(|at_m| (at_m + up_m).dot(normal)).fold(f64::INFINITY, f64::min)
        };

        let lift = Lift::of_shapes(ground, height_m, basis, bounds_m);
        prop_assert!((1e-3..0.501).contains(&gap_m(lift, bounds_m.centre_m())));
        let by_origin = Lift::of_origin(ground, height_m, basis, Some(bounds_m));
        prop_assert!(gap_m(by_origin, DVec3::ZERO) > 1e-3);
        prop_assert!(height_m + by_origin.by_m > ground.height_m);

        let after_m_s = lift.velocity_after_m_s(velocity_m_s);
        prop_assert!(after_m_s.dot(normal) > -1e-9);
        prop_assert!((after_m_s - velocity_m_s).cross(normal).length() < 1e-9);
    }
}
