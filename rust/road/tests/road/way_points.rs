//! Roads through way points.

use std::f64::consts::{FRAC_PI_2, TAU};

use backroads_road::{Algorithm, Ring, Road, RoadPart, ShapeWarning, SurveyPoint, WayPoint};
use glam::{DQuat, DVec3};

use crate::support::*;

fn rings(road: &Road) -> Vec<Ring> {
    road.path().rings().copied().collect()
}

fn quarter_turn() -> [WayPoint; 2] {
    [facing(0.0, 0.0, 0.0, 0.0), facing(10.0, 0.0, 10.0, 90.0)]
}

#[test]
fn the_middle_of_a_quarter_turn_lies_on_its_chord_or_its_circle() {
    let middle_m = |options| rings(&through(&quarter_turn(), 2, options))[1].position_m;
    assert_near(middle_m(STRAIGHT), DVec3::new(5.0, 0.0, 5.0), 1e-5);
    assert_near(middle_m(CURVED), DVec3::new(2.928932, 0.0, 7.071068), 1e-5);
}

#[test]
fn segments_are_even_along_a_lopsided_curve() {
    let points = [facing(0.0, 0.0, 0.0, 0.0), facing(15.0, 3.0, 60.0, 80.0)];
    let road = through(&points, 200, CURVED);
    for pair in rings(&road).windows(2) {
        let share = pair[0].position_m.distance(pair[1].position_m) / road.path().length_m();
        assert_close(share * 200.0, 1.0, 1e-3);
    }
}

#[test]
fn a_turn_that_drops_ends_level_and_a_roll_is_met_exactly() {
    let [start, mut end] = quarter_turn();
    end.position_m.y = -1.0;
    let level = rings(&through(&[start, end], 16, CURVED));
    assert_near(level[16].rotation * DVec3::Y, DVec3::Y, 1e-12);
    for ring in level {
        assert!((ring.rotation * DVec3::X).y.abs() < 1.5_f64.to_radians());
    }
    end.position_m.y = 0.0;
    end.rotation *= DQuat::from_rotation_z(20_f64.to_radians());
    for (index, ring) in rings(&through(&[start, end], 4, CURVED)).iter().enumerate() {
        assert_close(
            (ring.rotation * DVec3::X).y.asin().to_degrees(),
            5.0 * index as f64,
            1e-9,
        );
    }
}

#[test]
fn the_top_of_a_loop_faces_its_centre_all_the_way_round() {
    let centre_m = DVec3::Y * 12.0;
    for auto_heading in [false, true] {
        let points = [0.0, 1.0, 2.0, 3.0].map(|quarter| {
            let rotation = DQuat::from_rotation_x(-quarter * FRAC_PI_2);
            WayPoint {
                rotation,
                auto_heading,
                ..free(centre_m - rotation * centre_m)
            }
        });
        let road = through(&points, 16, LAP);
        for ring in rings(&road) {
            assert_near(
                ring.rotation * DVec3::Y,
                (centre_m - ring.position_m) / 12.0,
                2e-3,
            );
        }
        assert!(road.build().warnings.is_empty());
    }
}

#[test]
fn a_lap_has_no_caps_no_crack_and_whole_textures() {
    let road = through(&circle(300.0, 21), 6, LAP);
    let built = road.build();
    assert_close(road.path().length_m(), TAU * 300.0, 0.3);
    assert_eq!(triangles(&built).len(), 21 * 6 * 8);
    assert!(built.pieces.len() > 2 && is_closed(&built) && built.warnings.is_empty());
    for piece in &built.pieces {
        let uvs = &piece.surfaces[0].mesh.uvs;
        assert_eq!((uvs[0].y, uvs[uvs.len() - 1].y.fract()), (0.0, 0.0));
    }
}

#[test]
fn a_lap_whose_hollow_changes_still_meets_its_start() {
    let mut road = road(|road| (road.concave_m, road.end_concave_m) = (0.3, -0.1));
    road.set_way_points(circle(50.0, 24), LAP);
    let built = road.build();
    assert!(is_closed(&built));
    assert_close(height_m(&built, 100.0, 0.0), 0.1, 1e-4);
}

#[test]
fn headings_from_unevenly_spaced_neighbours_follow_their_circle() {
    let mut points = circle(50.0, 36);
    let mut index = 0..;
    points.retain(|_| index.next().unwrap() % 3 != 1);
    for ring in rings(&through(&points, 4, LAP)) {
        assert_close(ring.position_m.distance(DVec3::X * 50.0), 50.0, 1e-4);
    }
}

#[test]
fn a_short_kink_does_not_bow_the_straight_before_it() {
    let points = [DVec3::ZERO, DVec3::Z * 500.0, DVec3::new(3.0, 0.0, 505.0)].map(free);
    let straight = &rings(&through(&points, 20, CURVED))[..20];
    assert!(straight.iter().all(|ring| ring.position_m.x.abs() < 0.5));
}

#[test]
fn a_surveyed_bank_holds_whichever_way_the_road_heads() {
    let survey = circle(40.0, 12)
        .into_iter()
        .enumerate()
        .map(|(index, point)| SurveyPoint {
            position_m: point.position_m + DVec3::Y * 3.0 * index as f64,
            width_m: 6.0,
            roll_rad: 0.2,
            starts_section: false,
            is_bridge: false,
        });
    let points = WayPoint::from_survey(&survey.collect::<Vec<_>>(), false);
    for (ring, point) in rings(&through(&points, 1, CURVED)).iter().zip(&points) {
        let [left, up] = [DVec3::X, DVec3::Y].map(|axis| ring.rotation * axis);
        assert_close(left.y.atan2(up.y), 0.2, 1e-9);
        assert_near(ring.forward(), point.rotation * DVec3::Z, 1e-7);
    }
}

#[test]
fn scale_is_a_slabs_width_and_a_factor_on_a_tube() {
    let points = [facing(0.0, 0.0, 0.0, 0.0), facing(0.0, 0.0, 10.0, 0.0)];
    for (algorithm, least_m) in [
        (Algorithm::Road, DVec3::new(-4.0, -1.0, 0.0)),
        (Algorithm::WoodBoard, DVec3::new(-4.0, -1.0, 0.0)),
        (Algorithm::Tube, DVec3::new(-4.0, -4.0, 0.0)),
        (Algorithm::Rail, DVec3::new(-3.52, -0.48, 0.0)),
    ] {
        let mut road = Road::new(settings(algorithm, |_| {})).unwrap();
        road.set_way_points(points.to_vec(), STRAIGHT);
        assert_near(bounds_m(&triangles(&road.build()))[0], least_m, 1e-5);
        assert_close(road.width_at_m(5.0), -2.0 * least_m.x, 1e-9);
    }
}

#[test]
fn sections_are_capped_apart_and_their_gap_has_no_length() {
    let mut points = [0.0, 10.0, 50.0, 70.0].map(|z_m| facing(0.0, 0.0, z_m, 0.0));
    points[2].starts_section = true;
    let road = through(&points, 1, STRAIGHT);
    assert_close(road.path().length_m(), 30.0, 1e-9);
    assert_near(road.path().ring_at(15.0).position_m, DVec3::Z * 55.0, 1e-9);
    assert_eq!(rings(&road).len(), 4);
    assert!(is_closed(&road.build()));
    assert_close(volume_m3(&road.build()), 240.0, 1e-4);
}

#[test]
fn a_bend_of_three_metres_on_a_road_of_eight_is_pinched_and_no_triangle_flips() {
    let built = through(&circle(3.0, 20), 2, LAP).build();
    assert_eq!(built.warnings, [ShapeWarning::Pinched]);
    assert!(
        triangles_of(&built, RoadPart::Main)
            .into_iter()
            .all(|corners| front(corners).y > 0.0)
    );
    assert!(is_closed(&built));
}

#[test]
fn a_road_at_5000_km_has_the_shape_that_it_has_at_home() {
    let away_m = DVec3::new(5e6 + 0.123, 0.0, -5e6);
    let moved = |point: WayPoint| free(point.position_m + away_m);
    let far: Vec<_> = winding(40).into_iter().map(moved).collect();
    let [home, far] = [winding(40), far].map(|points| through(&points, 4, CURVED).build());
    assert!(is_closed(&far));
    for (home_m, far_m) in triangles(&home)
        .concat()
        .into_iter()
        .zip(triangles(&far).concat())
    {
        assert_near(far_m - away_m, home_m, 2.5e-4);
    }
}

#[test]
fn unusable_way_points_are_named_and_left_out() {
    let [start, end] = quarter_turn();
    let lost = free(DVec3::NAN);
    let flat = WayPoint {
        scale: 0.0,
        ..free(DVec3::ONE)
    };
    let chord_m = 200_f64.sqrt();
    for (points, warnings, length_m) in [
        (vec![start], vec![ShapeWarning::TooFewWayPoints], 4.0),
        (
            vec![start, start],
            vec![
                ShapeWarning::RepeatedWayPoint(1),
                ShapeWarning::TooFewWayPoints,
            ],
            4.0,
        ),
        (
            vec![start, end, end],
            vec![ShapeWarning::RepeatedWayPoint(2)],
            chord_m,
        ),
        (
            vec![start, lost, end],
            vec![ShapeWarning::BadWayPoint(1)],
            chord_m,
        ),
        (
            vec![flat, start, end],
            vec![ShapeWarning::BadWayPoint(0)],
            chord_m,
        ),
    ] {
        let road = through(&points, 1, STRAIGHT);
        assert_eq!(road.build().warnings, warnings);
        assert_close(road.path().length_m(), length_m, 1e-9);
    }
}

#[test]
fn a_road_too_large_for_memory_is_refused() {
    assert_eq!(
        through(&winding(10_000), 256, CURVED).warnings(),
        [ShapeWarning::TooLarge]
    );
    let ends = [DVec3::Z * -1.5e7, DVec3::Z * 1.5e7].map(free);
    assert_eq!(
        through(&ends, 1, STRAIGHT).warnings(),
        [ShapeWarning::TooLarge]
    );
}

#[test]
fn posts_count_toward_the_limit_with_way_points_or_without() {
    // Two posts of 24 vertices every 4 m pass 16 million at 1,333 km.
    let mut railed = road(|settings| settings.use_guard_rails = true);
    let ends = [DVec3::ZERO, DVec3::Z * 1.2e6].map(free);
    railed.set_way_points(ends.to_vec(), STRAIGHT);
    assert_eq!(railed.warnings(), []);
    railed.move_way_point(1, free(DVec3::Z * 1.4e6));
    assert_eq!(railed.warnings(), [ShapeWarning::TooLarge]);

    let steep = road(|settings| {
        settings.use_guard_rails = true;
        (settings.course.length_m, settings.course.end_height_m) = (1e6, 1e6);
    });
    assert_eq!(steep.build().warnings, [ShapeWarning::CourseTooLarge]);
    assert_close(steep.path().length_m(), 4.0, 1e-9);
}
