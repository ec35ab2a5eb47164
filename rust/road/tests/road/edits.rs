//! An edit rebuilds its neighbourhood alone, and gives what a fresh build would.

use std::sync::Arc;

use backroads_road::{Road, RoadPath, SPANS_PER_STRETCH, WayPoint};
use glam::DVec3;

use crate::support::*;

fn new_stretches(road: &Road, before: &RoadPath) -> usize {
    let is_new = |stretch: &&Arc<_>| {
        !before
            .stretches()
            .iter()
            .any(|old| Arc::ptr_eq(old, stretch))
    };
    road.path().stretches().iter().filter(is_new).count()
}

#[test]
fn moving_any_of_1400_way_points_replaces_two_stretches_at_most() {
    let mut points = circle(1100.0, 1400);
    let mut road = through(&points, 2, LAP);
    for (index, point) in points.iter_mut().enumerate() {
        let before = road.path().clone();
        point.position_m.y += 0.5;
        road.move_way_point(index, *point);
        assert!((1..=2).contains(&new_stretches(&road, &before)));
    }
}

#[test]
fn any_edit_gives_the_triangles_of_a_fresh_build() {
    for (segments, options) in [(1, LAP), (3, LAP), (1, CURVED), (2, STRAIGHT)] {
        let mut points = circle(90.0, 18);
        points[11].starts_section = !options.is_closed;
        let mut road = through(&points, segments, options);
        for index in 0..points.len() {
            let (old, next) = (points[index], points[(index + 1) % points.len()]);
            let shifted = WayPoint {
                position_m: old.position_m + DVec3::new(2.0, 1.0, -3.0),
                scale: 6.0,
                ..old
            };
            let cut = WayPoint {
                starts_section: !old.starts_section,
                ..old
            };
            for edited in [
                shifted,
                free(next.position_m),
                old,
                free(DVec3::NAN),
                cut,
                shifted,
            ] {
                points[index] = edited;
                road.move_way_point(index, edited);
                assert!(road.build() == through(&points, segments, options).build());
            }
        }
    }
}

#[test]
fn a_road_laid_ahead_and_dropped_behind_keeps_its_middle() {
    let points = winding(200);
    let mut road = through(&points[..161], 4, CURVED);
    let before = road.path().clone();
    road.set_way_points(
        points[SPANS_PER_STRETCH..161 + SPANS_PER_STRETCH].to_vec(),
        CURVED,
    );
    // The new stretch, the old last one, which loses its cap, and the first, which gains one.
    assert_eq!(new_stretches(&road, &before), 3);
}
