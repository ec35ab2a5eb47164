//! An edit to a road, or to its ground, redoes only the earthworks near it.

use std::sync::Arc;

use backroads_base::Foundation;
use backroads_earthworks::RoadEarthworks;
use backroads_road::{Road, SPANS_PER_STRETCH, WayPoint, WayPointOptions};
use backroads_terrain::Region;
use backroads_terrain::earthworks::SlopeProfile;
use glam::{DAffine3, DVec2, DVec3};

const STRETCHES: usize = 10;

struct Level(f64);

impl Foundation for Level {
    fn sample(&self, _: &[DVec2], heights_m: &mut [f64]) {
        heights_m.fill(self.0);
    }

    fn has_road_below(&self, _: DVec3, _: f64) -> bool {
        false
    }
}

fn way_point(number: usize, height_m: f64, is_bridge: bool) -> WayPoint {
    let position_m = DVec3::new(0.0, height_m, 10.0 * number as f64);
    WayPoint {
        is_bridge,
        scale: 8.0,
        ..WayPoint::from_pose(DAffine3::from_translation(position_m))
    }
}

fn laid(is_bridge: bool) -> (Road, RoadEarthworks<()>) {
    let numbers = 0..=STRETCHES * SPANS_PER_STRETCH;
    let points = numbers.map(|number| way_point(number, 0.0, is_bridge));
    let (mut road, mut earthworks) = (Road::default(), RoadEarthworks::default());
    road.set_way_points(points.collect(), WayPointOptions::default());
    assert_eq!(lay_out(&mut earthworks, &road, 0.0), Some(0));
    (road, earthworks)
}

/// How many pieces went, if any changed.
fn lay_out(earthworks: &mut RoadEarthworks<()>, road: &Road, x_m: f64) -> Option<usize> {
    let pose = DAffine3::from_translation(DVec3::X * x_m);
    let dropped = earthworks.lay_out(road, pose, SlopeProfile::default());
    dropped.map(|pieces| pieces.len())
}

/// How many pieces were built again.
fn stand_on(earthworks: &mut RoadEarthworks<()>, height_m: f64, changed: &[Region]) -> usize {
    let mut count = 0;
    earthworks.update_supports(changed, || Level(height_m), |_, _| count += 1);
    count
}

#[test]
fn moving_a_way_point_replaces_one_corridor_and_its_walls() {
    let (mut road, mut earthworks) = laid(false);
    assert_eq!(stand_on(&mut earthworks, -3.0, &[]), STRETCHES);
    let (before, number) = (earthworks.corridors(), 4 * SPANS_PER_STRETCH + 5);
    road.move_way_point(number, way_point(number, 0.5, false));
    assert_eq!(lay_out(&mut earthworks, &road, 0.0), Some(1));
    let after = earthworks.corridors();
    let kept = before.iter().zip(&after).filter(|(a, b)| Arc::ptr_eq(a, b));
    assert_eq!(kept.count(), STRETCHES - 1);
    assert_eq!(stand_on(&mut earthworks, -3.0, &[]), 1);
}

#[test]
fn rounding_is_no_move_but_does_not_add_up_unseen() {
    let (road, mut earthworks) = laid(false);
    assert_eq!(lay_out(&mut earthworks, &road, 6e-5), None);
    assert_eq!(lay_out(&mut earthworks, &road, 12e-5), Some(STRETCHES));
}

#[test]
fn supports_follow_only_the_ground_that_has_changed() {
    let (_, mut earthworks) = laid(true);
    stand_on(&mut earthworks, -20.0, &[]);
    assert_eq!(stand_on(&mut earthworks, -20.0, &[Region::EVERYWHERE]), 0);
    assert_eq!(earthworks.warning(), None);
    let hill = Region::around(DVec2::new(0.0, 40.0), DVec2::ONE);
    assert_eq!(stand_on(&mut earthworks, 5.0, &[hill]), 1);
    assert!(
        earthworks
            .warning()
            .unwrap()
            .contains("above a bridge's deck")
    );
}
