//! Junctions, measured on the triangles that they and their roads build.

mod model;
mod support;

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use backroads_road::junction::JunctionError;
use backroads_road::{Road, WayPointOptions};
use glam::{DVec2, DVec3, Vec3Swizzles};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use support::{Kind, PLAIN, Scene, height_m, join, lay, layout, road, spoke, way_points};

const COUNTRY: Kind = Kind {
    width_m: 6.5,
    crown_m: 0.06,
    shoulder_m: 1.0,
    ..PLAIN
};

fn through() -> Road {
    spoke(0.0, -100.0, PLAIN)
}

fn area_m2(scene: &Scene) -> f64 {
    let areas_m2 = scene.tops.iter().map(|[a, b, c]| (c - a).cross(b - a).y);
    areas_m2.sum::<f64>() / 2.0
}

fn climb_degrees(step_m: DVec3) -> f64 {
    step_m.normalize().y.abs().asin().to_degrees()
}

#[test]
fn a_crossroads_is_its_roads_and_four_fillets() {
    let scene = join(&mut [through(), spoke(90.0, -100.0, PLAIN)], DVec3::ZERO).unwrap();
    assert_eq!(scene.junction.layout.arms.len(), 4);
    // A square of 20 m less a circle of the corners' radius, and a lip under each road.
    let expected_m2 = 20.0 * 20.0 - PI * 36.0 + 4.0 * 8.0 * 0.08;
    assert!(
        (area_m2(&scene) - expected_m2).abs() < 0.5,
        "{}",
        area_m2(&scene)
    );
    assert_eq!(height_m(&scene.road_tops, DVec2::new(0.0, 9.9)), None);
    assert!(scene.worst_step_m() < 1e-6);
}

#[test]
fn a_side_road_may_stop_short_of_the_middle_or_run_past_it() {
    for from_m in [12.0, 4.0, 0.0, -4.0, -7.0] {
        let scene = join(&mut [through(), spoke(90.0, from_m, PLAIN)], DVec3::ONE).unwrap();
        assert_eq!(scene.junction.layout.arms.len(), 3, "from {from_m} m");
        assert!(scene.worst_step_m() < 1e-6);
        for x_m in -8..30 {
            let at_m = DVec2::new(f64::from(x_m) + 0.5, 0.3);
            assert_eq!(scene.ground_m(at_m).is_finite(), x_m >= -4, "at {at_m}");
        }
    }
}

#[test]
fn a_major_road_keeps_its_shape_past_a_steep_side_road() {
    let banked = Kind {
        roll_rad: 0.06,
        ..COUNTRY
    };
    let major = road(
        &[[-20.0, -6.0, -80.0], [0.0; 3], [-20.0, 7.0, 80.0]],
        banked,
    );
    let whole = major.build().pieces.remove(0).surfaces.remove(0).mesh;
    let whole: Vec<_> = whole
        .triangles()
        .map(|at| at.map(|at| at.as_dvec3()))
        .collect();
    let side = road(&[[0.0; 3], [80.0, -8.0, 10.0]], COUNTRY);
    let scene = join(&mut [side, major], DVec3::ZERO).unwrap();
    assert!(scene.worst_step_m() < 1e-3);
    for (x_m, z_m) in (-2..=2).flat_map(|x_m| (-8..=8).map(move |z_m| (x_m, z_m))) {
        let at_m = DVec2::new(x_m.into(), z_m.into());
        let change_m = scene.ground_m(at_m) - height_m(&whole, at_m).unwrap();
        assert!(change_m.abs() < 0.01, "{change_m} m at {at_m}");
    }
}

#[test]
fn a_fork_of_which_one_arm_climbs_and_one_falls_has_no_steep_face() {
    for (degrees, width_m) in [(30.0_f64, 5.0), (30.0, 14.0), (45.0, 8.0), (60.0, 8.0)] {
        let kind = Kind { width_m, ..COUNTRY };
        let (x, z) = degrees.to_radians().sin_cos();
        let falling = || road(&[[0.0; 3], [200.0 * x, -20.0, 200.0 * z]], kind);
        let climbing =
            |from_m: f64| road(&[[0.0, from_m / 10.0, from_m], [0.0, 20.0, 200.0]], kind);
        let stem = spoke(190.0, 0.0, kind);
        for mut roads in [
            vec![climbing(-200.0), falling()],
            vec![climbing(0.0), falling(), stem],
        ] {
            let scene = join(&mut roads, DVec3::ZERO).unwrap();
            assert!(scene.worst_step_m() < 1e-3);
            let lanes = scene.junction.lanes();
            for [a, b, c] in lanes.surfaces[0].mesh.triangles() {
                let tilt_degrees = 90.0 - climb_degrees((c - a).cross(b - a).into());
                assert!(
                    tilt_degrees < 20.0,
                    "{tilt_degrees}° at {a}: {degrees}°, {width_m} m"
                );
            }
        }
    }
}

#[test]
fn it_finds_where_listed_roads_meet_from_anywhere() {
    let winding = [[0.0, 0.0, -900.0], [300.0, 9.0, 0.0], [0.0, 0.0, 900.0]];
    let side = [[900.0, 0.0, 500.0], [500.0, 5.0, 0.0], [300.0, 9.0, 0.0]];
    let found = layout(&[road(&winding, PLAIN), road(&side, PLAIN)], DVec3::ZERO).unwrap();
    let centre_m = found.anchor_m + found.centre_m;
    assert!(
        centre_m.distance(DVec3::new(300.0, 9.0, 0.0)) < 0.1,
        "{centre_m}"
    );
}

#[test]
fn a_lap_is_joined_across_its_seam_and_a_road_to_itself() {
    let circle = (0..12).map(|step| DVec2::from_angle(TAU * f64::from(step) / 12.0) * 80.0);
    let circle: Vec<_> = circle
        .map(|at_m| DVec3::new(at_m.x - 80.0, 0.0, at_m.y))
        .collect();
    for z_m in [-3.0, 0.0, 3.0] {
        let side = road(&[[0.0, 0.0, z_m], [90.0, 0.0, z_m]], COUNTRY);
        let scene = join(&mut [lay(&circle, COUNTRY, true), side], DVec3::ZERO).unwrap();
        assert_eq!(scene.junction.layout.arms.len(), 3);
        assert!(scene.worst_step_m() < 1e-3);
        assert_eq!(height_m(&scene.road_tops, DVec2::new(0.0, -z_m)), None);
    }
    let places = [
        (0, -80),
        (0, 0),
        (0, 40),
        (40, 80),
        (80, 40),
        (40, 0),
        (0, 0),
    ];
    let lasso = places.map(|(x_m, z_m)| [x_m.into(), 0.0, z_m.into()]);
    let scene = join(&mut [road(&lasso, COUNTRY)], DVec3::ZERO).unwrap();
    assert_eq!(scene.junction.layout.arms.len(), 3);
    assert!(scene.worst_step_m() < 1e-3);
}

#[test]
fn it_is_as_exact_at_4900_km() {
    let far = |[x, y, z]: [f64; 3]| [x + 4.9e6 + 0.3, y + 700.0, z - 4.9e6];
    let major = [[0.0, -5.0, -90.0], [0.0, 5.0, 90.0]].map(far);
    let minor = [[-90.0, 2.0, 20.0], [90.0, -2.0, -20.0]].map(far);
    let mut roads = [road(&major, COUNTRY), road(&minor, PLAIN)];
    let scene = join(&mut roads, far([0.0; 3]).into()).unwrap();
    assert!(scene.worst_step_m() < 3e-4, "{}", scene.worst_step_m());
}

#[test]
fn an_edit_far_up_the_road_leaves_the_cut_stretch_alone() {
    let mut places_m: Vec<_> = (-30..4)
        .map(|step| DVec3::Z * 40.0 * f64::from(step))
        .collect();
    let mut roads = [lay(&places_m, PLAIN, false), spoke(90.0, 0.0, PLAIN)];
    let before = join(&mut roads, DVec3::ZERO).unwrap().junction.layout;
    let stretches = roads[0].built_stretches().to_vec();
    places_m[1].x = 17.0;
    let options = WayPointOptions {
        use_curve: true,
        is_closed: false,
    };
    roads[0].set_way_points(way_points(&places_m, PLAIN, false), options);
    assert!(
        join(&mut roads, DVec3::ZERO)
            .unwrap()
            .junction
            .layout
            .matches(&before)
    );
    let pairs = stretches.iter().zip(roads[0].built_stretches());
    assert_eq!(pairs.filter(|(old, new)| !Arc::ptr_eq(old, new)).count(), 1);
}

#[test]
fn each_bad_set_up_has_its_fault() {
    let fault = |roads: &mut [Road]| join(roads, DVec3::ZERO).err();
    assert_eq!(fault(&mut []), Some(JunctionError::TooFewArms(0)));
    assert_eq!(fault(&mut [through()]), Some(JunctionError::TooFewArms(2)));
    assert_eq!(
        fault(&mut [through(), spoke(90.0, 60.0, PLAIN)]),
        Some(JunctionError::OutOfReach(1))
    );
    let flyover = road(&[[-90.0, 6.0, 0.0], [90.0, 6.0, 0.0]], PLAIN);
    assert!(matches!(
        fault(&mut [through(), flyover]),
        Some(JunctionError::OutOfReach(_))
    ));
    for degrees in [0.0, 8.0] {
        let outcome = fault(&mut [through(), spoke(degrees, 0.0, PLAIN)]);
        assert!(
            matches!(outcome, Some(JunctionError::Overlap(..))),
            "{outcome:?}"
        );
    }
    let short = road(&[[0.0; 3], [5.0, 0.0, 12.0]], PLAIN);
    assert_eq!(
        fault(&mut [through(), short]),
        Some(JunctionError::TooShort(1))
    );
    let cliff = road(&[[0.0; 3], [50.0, 60.0, 0.0]], PLAIN);
    assert_eq!(
        fault(&mut [through(), cliff]),
        Some(JunctionError::Steep(1))
    );
    let mut many: Vec<_> = (0..13)
        .map(|arm| spoke(27.0 * f64::from(arm), 0.0, PLAIN))
        .collect();
    assert_eq!(fault(&mut many), Some(JunctionError::TooManyArms));
}

fn kinds() -> impl Strategy<Value = Kind> {
    let shoulders_m = prop_oneof![Just(0.0), 0.3..2.5];
    (4.0..14.0, -0.06..0.06, 0.0..0.1, shoulders_m, any::<bool>()).prop_map(
        |(width_m, roll_rad, crown_m, shoulder_m, has_kerbs)| Kind {
            width_m,
            roll_rad,
            crown_m,
            shoulder_m,
            has_kerbs,
        },
    )
}

/// Three to six arms, 30° or more apart, that bend, climb and end near the middle.
fn stars() -> impl Strategy<Value = Vec<([[f64; 3]; 3], Kind)>> {
    let arm = (0.05..1.0_f64, -0.1..0.1_f64, -0.1..0.1, -2.0..9.0, kinds());
    (prop::collection::vec(arm, 3..=6), any::<bool>()).prop_map(|(arms, is_through)| {
        let spare_rad = TAU - arms.len() as f64 * PI / 6.0;
        let total: f64 = arms.iter().map(|arm| arm.0).sum();
        let mut bearing_rad = 0.0_f64;
        let mut roads = Vec::new();
        for (number, (share, bend_rad, grade, from_m, kind)) in arms.into_iter().enumerate() {
            bearing_rad += PI / 6.0 + spare_rad * share / total;
            let mut places_m = [from_m, 70.0, 140.0].map(|out_m: f64| {
                let (x, z) = (bearing_rad + bend_rad * out_m / 140.0).sin_cos();
                [x * out_m, grade * out_m, z * out_m]
            });
            if is_through == (number % 2 == 0) {
                places_m.reverse();
            }
            roads.push((places_m, kind));
        }
        roads
    })
}

/// A road that bends through the middle, and one or two others that end on it or cross it.
fn branches() -> impl Strategy<Value = Vec<([[f64; 3]; 3], Kind)>> {
    let side = (0.6..2.5_f64, -0.1..0.1, any::<bool>(), kinds());
    (-40.0..40.0, -0.1..0.1, kinds(), side).prop_map(|(bow_m, grade, kind, side)| {
        let major =
            [-1.0, 0.0, 1.0].map(|way: f64| [bow_m * way * way, 120.0 * grade * way, 120.0 * way]);
        let (x, z) = side.0.sin_cos();
        let outs_m = if side.2 {
            [-120.0, 0.0, 120.0]
        } else {
            [0.0, 60.0, 120.0]
        };
        let minor = outs_m.map(|out_m| [x * out_m, side.1 * out_m, z * out_m]);
        vec![(major, kind), (minor, side.3)]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: if std::env::var_os("BACKROADS_LONG").is_some() { 2000 } else { 80 },
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_sensible_roads_join_with_no_step_and_can_be_crossed(
        given in prop_oneof![stars(), branches()],
    ) {
        let mut roads: Vec<_> = given.iter().map(|(places_m, kind)| road(places_m, *kind)).collect();
        let scene = join(&mut roads, DVec3::ZERO);
        prop_assert!(scene.is_ok(), "{:?}", scene.err());
        let scene = scene.unwrap();
        prop_assert!(scene.worst_step_m() < 1e-3, "a step of {} m", scene.worst_step_m());
        let (pieces, paint) = (support::pieces(&scene.junction), scene.junction.paint());
        for surface in pieces.iter().flat_map(|piece| &piece.surfaces).chain([&paint]) {
            prop_assert!(surface.mesh.normals.iter().all(|normal| normal.is_normalized()));
        }
        let arms = &scene.junction.layout.arms;
        for pair in (0..arms.len()).flat_map(|from| (0..arms.len()).map(move |to| [from, to])) {
            let lefts_m = pair.map(|arm| arms[arm].lane_offset_m(0));
            let way_m = scene.junction.crossing_m(pair, lefts_m);
            for at_m in &way_m[1..way_m.len() - 1] {
                let error_m = scene.ground_m(at_m.xz()) - at_m.y;
                prop_assert!(error_m.abs() < 1e-3, "{pair:?} is {error_m} m off at {at_m}");
            }
            for ends_m in way_m.windows(2) {
                let step_m = ends_m[1] - ends_m[0];
                prop_assert!(climb_degrees(step_m) < 20.0, "{pair:?} climbs {step_m}");
            }
        }
    }
}
