//! What can be asked of a path.

use glam::{DQuat, DVec3};

use crate::support::*;

#[test]
fn a_circle_gives_its_distance_offset_and_curvature() {
    let road = through(&circle(100.0, 40), 32, LAP);
    let path = road.path();
    for angle_rad in [0.1, 1.0, 3.0, 6.2] {
        let inside_m = DVec3::X * 100.0 - DQuat::from_rotation_y(angle_rad) * DVec3::X * 97.0;
        let nearest = path.nearest(inside_m + DVec3::Y * 2.0);
        assert_close(nearest.distance_m, 100.0 * angle_rad, 0.01);
        assert_close(nearest.sideways_m, 3.0, 1e-3);
        assert_close(path.curvature_at_per_m(nearest.distance_m), 0.01, 1e-6);
    }
    for laps in [-1.0, 3.0] {
        let wrapped = path.ring_at(50.0 + laps * path.length_m());
        assert_near(wrapped.position_m, path.ring_at(50.0).position_m, 1e-9);
    }
}

#[test]
fn a_right_turn_curves_negatively_and_a_crest_not_at_all() {
    for (bend_degrees, curvature_per_m) in [(DVec3::NEG_Y, -1.0 / 20.0), (DVec3::X, 0.0)] {
        let road = road(|road| {
            (road.course.length_m, road.course.segments) = (20.0, 8);
            road.course.bend_degrees = bend_degrees * 1_f64.to_degrees();
        });
        assert_close(road.path().curvature_at_per_m(7.0), curvature_per_m, 1e-9);
    }
}

#[test]
fn the_nearest_point_is_that_of_a_search_of_every_segment_after_an_edit_too() {
    let mut road = through(&winding(75), 3, CURVED);
    for edited_x_m in [0.0, 120.0] {
        road.move_way_point(30, free(DVec3::new(edited_x_m, 0.0, 600.0)));
        let rings_m: Vec<_> = road.path().rings().map(|ring| ring.position_m).collect();
        for step in (0..400).map(f64::from) {
            let point_m = DVec3::new(
                150.0 * (1.7 * step).sin(),
                20.0 * step.cos(),
                4.0 * step - 50.0,
            );
            let gaps_m = rings_m.windows(2).map(|pair| {
                let (way, length_m) = (pair[1] - pair[0]).normalize_and_length();
                point_m.distance(pair[0] + way * (point_m - pair[0]).dot(way).clamp(0.0, length_m))
            });
            let nearest = road.path().nearest(point_m);
            assert_close(
                nearest.ring.position_m.distance(point_m),
                gaps_m.reduce(f64::min).unwrap(),
                1e-9,
            );
            assert_near(
                road.path().ring_at(nearest.distance_m).position_m,
                nearest.ring.position_m,
                1e-9,
            );
        }
    }
}
