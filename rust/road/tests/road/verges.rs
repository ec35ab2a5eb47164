//! Shoulders, kerbs and guard rails on the inside of tight bends.

use std::sync::Arc;

use backroads_road::{Road, RoadMesh, RoadPart, ShapeWarning, WayPoint};
use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

#[derive(Clone, Copy, Debug)]
struct Bend {
    radius_m: f64,
    turn_degrees: f64,
    width_m: f64,
    bank_degrees: f64,
    segments: i64,
}

#[derive(Clone, Copy, Debug)]
struct Verge {
    shoulder_m: f64,
    has_kerbs: bool,
    has_rails: bool,
}

const BARE: Verge = Verge {
    shoulder_m: 0.0,
    has_kerbs: false,
    has_rails: false,
};
const WIDE: Verge = Verge {
    shoulder_m: 5.0,
    has_kerbs: true,
    has_rails: true,
};
const HAIRPIN: Bend = Bend {
    radius_m: 6.0,
    turn_degrees: 180.0,
    width_m: 7.0,
    bank_degrees: 0.0,
    segments: 4,
};

/// 60 m of straight, the bend in four arcs, and 60 m more.
fn way_points(bend: Bend) -> Vec<WayPoint> {
    let sign = bend.turn_degrees.signum();
    let on_arc = |share: f64, along_m: f64| {
        let turn = DQuat::from_rotation_y(share * bend.turn_degrees.to_radians());
        WayPoint {
            position_m: (DVec3::X - turn * DVec3::X) * bend.radius_m * sign
                + turn * DVec3::Z * along_m,
            rotation: turn * DQuat::from_rotation_z(-sign * bend.bank_degrees.to_radians()),
            scale: bend.width_m,
            ..facing(0.0, 0.0, 0.0, 0.0)
        }
    };
    let before = (-6..0).map(|step| on_arc(0.0, 10.0 * f64::from(step)));
    let arcs = (0..=4).map(|step| on_arc(f64::from(step) / 4.0, 0.0));
    let after = (1..=6).map(|step| on_arc(1.0, 10.0 * f64::from(step)));
    before.chain(arcs).chain(after).collect()
}

fn lay(bend: Bend, verge: Verge, uses_way_points: bool) -> Road {
    let mut road = road(|road| {
        (road.width_m, road.end_width_m) = (bend.width_m, bend.width_m);
        road.course.length_m = bend.radius_m * bend.turn_degrees.abs().to_radians();
        road.course.bend_degrees.y = bend.turn_degrees;
        road.course.segments = bend.segments * if uses_way_points { 1 } else { 4 };
        road.shoulder_width_m = verge.shoulder_m;
        (road.use_kerbs, road.use_guard_rails) = (verge.has_kerbs, verge.has_rails);
    });
    if uses_way_points {
        road.set_way_points(way_points(bend), CURVED);
    }
    road
}

/// The top edge of each upright face of the guard rails' collider, where it is above `ground_m`.
fn barrier_tops_m(solid: &RoadMesh, ground_m: impl Fn(DVec3) -> f64) -> Vec<[DVec3; 2]> {
    let mut tops_m = Vec::new();
    for piece in &solid.pieces {
        let rails = piece
            .surfaces
            .iter()
            .filter(|it| it.part == RoadPart::GuardRail);
        let corners_m = rails.flat_map(|rail| rail.collider_m());
        let corners_m: Vec<_> = corners_m.map(|it| it.as_dvec3() + piece.anchor_m).collect();
        for &[a, b, c, _, _, d] in corners_m.as_chunks().0 {
            let mut face_m = [a, b, c, d];
            face_m.sort_by(|one, other| other.y.total_cmp(&one.y));
            tops_m.push([face_m[0], face_m[1]]);
        }
    }
    tops_m.retain(|top_m| top_m.iter().all(|&at_m| at_m.y > ground_m(at_m) + 0.9));
    tops_m
}

fn cross([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> bool {
    let parts = |a: DVec2, b: DVec2, c: DVec2, d: DVec2| {
        let way = (b - a).normalize();
        let [one_m, other_m] = [c, d].map(|end| way.perp_dot(end - a));
        one_m * other_m < 0.0 && one_m.abs().min(other_m.abs()) > 1e-3
    };
    parts(a, b, c, d) && parts(c, d, a, b)
}

fn check(bend: Bend, verge: Verge, uses_way_points: bool) -> Result<(), TestCaseError> {
    let (road, bare) = (
        lay(bend, verge, uses_way_points),
        lay(bend, BARE, uses_way_points).build(),
    );
    let solid = road.build();
    let lanes = triangles_of(&solid, RoadPart::Main);
    let is_roomy = 0.97 * bend.radius_m > bend.width_m / 2.0 + 0.02;
    let bare_lanes = triangles_of(&bare, RoadPart::Main);
    prop_assert_eq!(lanes.len(), bare_lanes.len());
    for (own_m, bare_m) in lanes.as_flattened().iter().zip(bare_lanes.as_flattened()) {
        prop_assert!(
            own_m.distance(*bare_m) < if is_roomy { 1e-5 } else { 0.02 },
            "{own_m} {bare_m}"
        );
    }
    prop_assert!(is_closed(&solid));
    if bend.radius_m > bend.width_m / 2.0 + 0.7 {
        prop_assert_eq!(&solid.warnings, &[]);
    }
    for part in [RoadPart::Main, RoadPart::Shoulder] {
        prop_assert!(
            triangles_of(&solid, part)
                .into_iter()
                .all(|it| front(it).y > 0.0),
            "{part:?}"
        );
    }

    if !is_roomy && bend.bank_degrees != 0.0 {
        // The lanes of the two legs cut through each other.
        return Ok(());
    }

    // Nothing stands in the lanes. With no shoulder, a rail's beam overhangs them by 9 cm.
    let path = road.path();
    let overhang_m = (0.09 - verge.shoulder_m).max(0.0) + 0.01;
    let barriers = solid.pieces.iter().flat_map(|piece| {
        let fittings = piece
            .surfaces
            .iter()
            .filter(|it| matches!(it.part, RoadPart::Kerb | RoadPart::GuardRail));
        let corners_m = fittings.flat_map(|it| it.collider_m().chain(it.mesh.positions_m.clone()));
        corners_m.map(|it| it.as_dvec3() + piece.anchor_m)
    });
    let sag_m = 1.0 - (bend.turn_degrees.to_radians() / 8.0 / bend.segments as f64).cos();
    for at_m in barriers {
        let ring = path.nearest(at_m).ring;
        let local_m = ring.pose().inverse().transform_point3(at_m);
        let lane_m = bend.width_m / 2.0 * (1.0 - 2.0 * sag_m) - overhang_m;
        let is_clear = local_m.y < 0.02 || local_m.xz().length() > lane_m;
        prop_assert!(is_clear, "{at_m} stands at {local_m}");
    }
    let tops_m = barrier_tops_m(&solid, |at_m| {
        let ring = path.nearest(at_m).ring;
        ring.place_m(DVec2::X * (ring.rotation * DVec3::X).dot(at_m - ring.position_m))
            .y
    });
    let tops_m: Vec<_> = tops_m
        .iter()
        .map(|top_m| top_m.map(Vec3Swizzles::xz))
        .collect();
    for (index, &one_m) in tops_m.iter().enumerate() {
        let knot_m = tops_m[..index]
            .iter()
            .find(|&&other_m| cross(one_m, other_m));
        prop_assert!(knot_m.is_none(), "{one_m:?} crosses {knot_m:?}");
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: if std::env::var_os("BACKROADS_LONG").is_some() { 5000 } else { 250 },
        rng_seed: RngSeed::Fixed(17),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_verge_takes_nothing_from_the_lanes_and_its_rails_never_cross(
        (width_m, spare_m, segments) in (3.0..14.0, prop_oneof![-1.0..1.0, 0.0..12.0], 2..9_i64),
        (turn_degrees, is_left) in (prop_oneof![20.0..180.0, Just(180.0)], any::<bool>()),
        bank_degrees in prop_oneof![Just(0.0), -8.0..15.0],
        shoulder_m in prop_oneof![Just(0.0), 0.1..3.0, 0.1..10.0],
        (has_kerbs, has_rails, uses_way_points) in any::<(bool, bool, bool)>(),
    ) {
        let bend = Bend {
            radius_m: f64::max(width_m / 2.0 + spare_m, 1.0),
            turn_degrees: if is_left { turn_degrees } else { -turn_degrees },
            width_m,
            bank_degrees,
            segments,
        };
        check(bend, Verge { shoulder_m, has_kerbs, has_rails }, uses_way_points)?;
    }
}

#[test]
fn the_outer_shoulder_stays_whole_and_the_inner_keeps_what_fits() {
    let solid = lay(HAIRPIN, WIDE, true).build();
    let [least_m, greatest_m] = bounds_m(&triangles_of(&solid, RoadPart::Shoulder));
    assert_close(least_m.x, -8.5, 1e-4);
    assert_close(greatest_m.z, 14.5, 1e-3);
    // The lanes are 5 m apart, of which the two kerbs and the gap between the rails take 2.
    assert_close(height_m(&solid, 4.8, -30.0), 0.0, 1e-6);
    let rails = triangles_of(&solid, RoadPart::GuardRail);
    let is_inner_rail = |at_m: &&DVec3| (3.5..8.5).contains(&at_m.x) && at_m.y > 0.7;
    assert!(rails.as_flattened().iter().filter(is_inner_rail).count() > 100);
}

#[test]
fn a_tight_lap_keeps_its_lanes_and_has_no_seam() {
    let mut lap = lay(HAIRPIN, WIDE, false);
    lap.set_way_points(circle(6.0, 20), LAP);
    let solid = lap.build();
    assert!(is_closed(&solid) && solid.warnings == [] as [ShapeWarning; 0]);
    for at_m in triangles_of(&solid, RoadPart::Main).as_flattened() {
        assert_close((at_m.distance(DVec3::X * 6.0) - 6.0).abs(), 4.0, 1e-3);
    }
}

#[test]
fn an_edit_near_a_tight_bend_rebuilds_only_its_own_stretches() {
    let mut points = way_points(Bend {
        turn_degrees: 90.0,
        ..HAIRPIN
    });
    let last = points[points.len() - 1];
    points.extend((1..60).map(|step| WayPoint {
        position_m: last.position_m + DVec3::X * 10.0 * f64::from(step),
        ..last
    }));
    let mut road = lay(HAIRPIN, WIDE, true);
    road.set_way_points(points.clone(), CURVED);
    for index in [28, 60, 28] {
        let before = road.built_stretches().to_vec();
        points[index].position_m.z += 1.0;
        road.move_way_point(index, points[index]);
        let pairs = before.iter().zip(road.built_stretches());
        assert_eq!(pairs.filter(|(old, new)| !Arc::ptr_eq(old, new)).count(), 1);
    }
}

#[test]
fn an_edited_road_is_narrowed_as_a_new_one_is() {
    // 2 km of road that is tight all along.
    let place_m = |at: f64| DVec3::new(9.0 * (0.5 * at).sin(), 0.0, 3.5 * at);
    for options in [CURVED, LAP] {
        let mut points: Vec<_> = (0..400).map(|at| free(place_m(at.into()))).collect();
        let [mut edited, mut new] = [(); 2].map(|()| lay(HAIRPIN, WIDE, true));
        edited.set_way_points(points.clone(), options);
        for index in [200, 3, 399, 207] {
            points[index].position_m.x += 1.5;
            edited.move_way_point(index, points[index]);
        }
        new.set_way_points(points, options);
        for (edited, new) in edited.built_stretches().iter().zip(new.built_stretches()) {
            for (edited, new) in edited.rings().iter().zip(new.rings()) {
                for (edited, new) in edited.insets.iter().zip(new.insets) {
                    assert_close(edited.loss_m.into(), new.loss_m.into(), 1e-4);
                    assert_eq!(edited.sunk_share, new.sunk_share);
                }
            }
        }
    }
}
