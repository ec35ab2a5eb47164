//! Every capped solid is closed and faces outward, whatever its settings.

use backroads_road::{Algorithm, Road, RoadSettings, ShapeWarning, WayPoint, WayPointOptions};
use glam::{DQuat, DVec2, DVec3};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::*;

const CAPPED: &[Algorithm] = &[
    Algorithm::Road,
    Algorithm::Corner,
    Algorithm::WoodBoard,
    Algorithm::Rail,
    Algorithm::Tube,
];

prop_compose! {
    fn any_settings()(
        algorithm in select(CAPPED),
        (length_m, segments) in (10.0..900.0, 12..48_i64),
        bend_degrees in (-60.0..60.0, -180.0..180.0, -45.0..45.0),
        shear in (-0.2..0.2, -0.2..0.2),
        widths_m in (0.5..14.0, 0.5..14.0),
        depth in 0.05..0.95,
        hollows in prop::option::of((-0.9..0.9, -0.9..0.9)),
        (shoulder_m, use_kerbs, use_guard_rails) in (prop::option::of(0.2..3.0), any::<bool>(), any::<bool>()),
        (sides, turn_degrees, slice_degrees) in (3..24_i64, -180.0..180.0, prop::option::of(20.0..340.0)),
        (rails, open_edges) in (1..4, 0..16_u32),
    ) -> RoadSettings {
        settings(algorithm, |road| {
            (road.course.length_m, road.course.segments) = (length_m, segments);
            road.course.bend_degrees = bend_degrees.into();
            road.course.end_offset_m = shear.0 * length_m;
            road.course.end_height_m = shear.1 * length_m;
            (road.width_m, road.end_width_m) = widths_m;
            (road.size_m, road.open_edges) = (widths_m.0, open_edges);
            (road.radius_m, road.end_radius_m) = (road.width_m / 4.0, road.end_width_m / 4.0);
            road.thickness_m = depth * road.radius_m.min(road.end_radius_m);
            let (start, end) = hollows.unwrap_or_default();
            (road.concave_m, road.end_concave_m) = (start * road.thickness_m, end * road.thickness_m);
            road.shoulder_width_m = shoulder_m.unwrap_or_default();
            (road.use_kerbs, road.use_guard_rails) = (use_kerbs, use_guard_rails);
            (road.rotation_segments, road.rotation_offset_degrees) = (sides, turn_degrees);
            road.slice_degrees = DVec2::new(0.0, slice_degrees.unwrap_or(360.0)) + turn_degrees.round();
            road.offsets_m = (0..rails).map(|rail| DVec2::X * f64::from(rail) * road.width_m).collect();
        })
    }
}

prop_compose! {
    /// Points that stray from a circle, with any bank.
    fn any_way_points()(strays in vec((-6.0..6.0, -3.0..3.0, -0.3..0.3, 0.7..1.5), 5..20)) -> Vec<WayPoint> {
        let points = circle(12.0 * strays.len() as f64, strays.len()).into_iter().zip(strays);
        let strayed = points.map(|(point, (x_m, y_m, roll_rad, scale))| WayPoint {
            rotation: DQuat::from_rotation_z(roll_rad),
            scale,
            ..free(point.position_m + DVec3::new(x_m, y_m, 0.0))
        });
        strayed.collect()
    }
}

fn check_solid(road: &Road) -> Result<(), TestCaseError> {
    let solid = road.build();
    prop_assume!(!solid.warnings.contains(&ShapeWarning::DoublesBack));
    prop_assert!(is_closed(&solid));
    prop_assert!(volume_m3(&solid) > 0.0);
    let is_pinched = solid.warnings.contains(&ShapeWarning::Pinched);
    for surface in solid.pieces.iter().flat_map(|piece| &piece.surfaces) {
        let mesh = &surface.mesh;
        for (normal, tangent) in mesh.normals.iter().zip(&surface.tangents) {
            prop_assert!(normal.is_normalized() && tangent.truncate().is_normalized());
            prop_assert!(normal.dot(tangent.truncate()).abs() < 1e-5);
        }
        for (corners, indices) in mesh.triangles().zip(mesh.indices.chunks(3)) {
            let front = front(corners.map(|corner| corner.as_dvec3()));
            prop_assert!(front.length() > 1e-9);
            let normal = mesh.normals[indices[0] as usize].as_dvec3();
            prop_assert!(is_pinched || front.dot(normal) > 0.0, "{:?}", surface.part);
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_capped_solid_is_closed_and_faces_outward(settings in any_settings()) {
        check_solid(&Road::new(settings).unwrap())?;
    }

    #[test]
    fn so_is_every_one_through_way_points(
        mut settings in any_settings(),
        mut points in any_way_points(),
        (segments, use_curve, is_closed) in (1..7_i64, any::<bool>(), any::<bool>()),
    ) {
        settings.course.segments = segments;
        if settings.algorithm.is_slab() {
            points.iter_mut().for_each(|point| point.scale *= settings.width_m);
        }
        let mut road = Road::new(settings).unwrap();
        road.set_way_points(points, WayPointOptions { use_curve, is_closed });
        check_solid(&road)?;
    }
}
