//! The quick functions' way points, and the corridor that a script is given.

use backroads_road::import::{CentreLine, CentrePoint};
use backroads_road::{Road, SurveyPoint, WayPoint, is_upright};
use glam::{DAffine3, DQuat, DVec3};

use crate::support::*;

fn line(places_m: impl Iterator<Item = DVec3>) -> CentreLine {
    let points = places_m.map(|position_m| CentrePoint {
        position_m,
        width_m: None,
        roll_rad: 0.0,
        starts_section: false,
    });
    CentreLine {
        points: points.collect(),
        is_closed: false,
        assumptions: Vec::new(),
        outliers: Default::default(),
    }
}

#[test]
fn way_points_at_the_rings_keep_the_shape() {
    let bent = road(|it| {
        (it.course.length_m, it.course.segments) = (80.0, 12);
        (it.course.bend_degrees.y, it.end_width_m) = (70.0, 5.0);
    });
    let copy = through(&bent.way_points_at_rings().unwrap(), 1, STRAIGHT);
    assert_eq!(copy.path().rings().count(), 13);
    for (ring, original) in copy.path().rings().zip(bent.path().rings()) {
        assert_near(ring.position_m, original.position_m, 1e-9);
        assert_close(ring.scale, original.scale, 1e-9);
    }
    assert!(copy.way_points_at_rings().is_err());
}

#[test]
fn an_import_gets_a_drivable_width_and_the_segments_that_fit() {
    let bends = line(circle(200.0, 12).iter().map(|it| it.position_m));
    let (plan, notes) = Road::default()
        .plan_import(&bends, "a.csv", 1.0, 1)
        .unwrap();
    assert!(plan.points.iter().all(|point| point.scale == 7.0));
    assert!(plan.segments >= 6, "5° for each, of 30° at each point");
    assert!(notes.is_empty());

    let long = line((0..20_000).map(|step| DVec3::Z * 10.0 * f64::from(step)));
    let (plan, notes) = Road::default()
        .plan_import(&long, "a.csv", 5.0, 256)
        .unwrap();
    assert_eq!((plan.segments, plan.points[0].scale), (1, 5.0));
    assert!(notes[0].contains("lowered from 256 to 1"));
}

#[test]
fn a_route_is_laid_at_its_true_place_in_a_turned_road() {
    let turn = DQuat::from_rotation_y(2.0);
    let pose = DAffine3::from_rotation_translation(turn, DVec3::new(1e6, 30.0, -2e5));
    let places_m = (0..5).map(|step| pose.translation + DVec3::X * 40.0 * f64::from(step));
    let points: Vec<SurveyPoint> = line(places_m).survey(7.0);
    let plan = Road::default().plan_route(&points, pose, 1).unwrap();
    for (laid, found) in plan.points.iter().zip(&points) {
        assert_near(
            pose.transform_point3(laid.position_m),
            found.position_m,
            1e-6,
        );
    }
    assert!(is_upright(pose));
    assert!(!is_upright(pose * DAffine3::from_rotation_x(0.01)));
    assert!(!is_upright(
        pose * DAffine3::from_scale(DVec3::new(1.0, 1.0, -1.0))
    ));
}

#[test]
fn a_node_under_a_turned_parent_moves_to_its_way_point() {
    let parent =
        DAffine3::from_rotation_translation(DQuat::from_rotation_y(1.0), DVec3::splat(9.0));
    let (pose, target) = (
        facing(1.0, 2.0, 3.0, 20.0).pose(),
        facing(5.0, -4.0, 0.0, 75.0),
    );
    let moved = WayPoint::from_pose(parent * pose).moved_pose(&target, pose, parent);
    assert!((parent * moved).abs_diff_eq(target.pose(), 1e-9));
}

#[test]
fn a_bridge_breaks_the_corridor_into_two_strips_as_wide_as_the_road() {
    let mut points =
        Vec::from_iter((0..6).map(|step| facing(0.0, 0.0, 30.0 * f64::from(step), 0.0)));
    points[2].is_bridge = true;
    let strips_m = through(&points, 1, STRAIGHT).corridor_m(DAffine3::IDENTITY);
    let ends_m = strips_m.iter().map(|it| [it[0].z, it[it.len() - 1].z]);
    assert_eq!(Vec::from_iter(ends_m), [[0.0, 60.0], [90.0, 150.0]]);
    for pair_m in strips_m.concat().chunks(2) {
        assert_close(pair_m[1].x - pair_m[0].x, 8.0, 1e-9);
    }
}
