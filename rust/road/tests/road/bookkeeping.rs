//! What a caller keeps from one edit to the next: its nodes, its pose, and its schedule.

use std::collections::BTreeSet;
use std::sync::Arc;

use backroads_road::{
    BuildScope, BuildStage, PoseTracker, RebuildSchedule, Road, SPANS_PER_STRETCH, Stretch,
    StretchMap, WayPointIndex,
};
use glam::{DAffine3, DVec3};

use crate::support::*;

type Addresses = StretchMap<&'static str, *const Stretch>;

/// Returns how many values were made, and how many dropped.
fn follow(map: &mut Addresses, road: &Road, material: &'static str) -> (usize, usize) {
    let (dropped, mut made) = (map.diff(road, material).len(), 0);
    map.fill(|stretch, _| {
        made += 1;
        stretch
    });
    assert!(map.is_current(road, &material));
    let stretches = road.built_stretches().iter().map(Arc::as_ptr);
    assert!(map.values().copied().eq(stretches), "each is its stretch's");
    (made, dropped)
}

#[test]
fn a_stretch_map_makes_again_only_what_an_edit_touches() {
    let mut points = circle(900.0, 40 * SPANS_PER_STRETCH);
    let (mut road, mut map) = (through(&points, 2, CURVED), Addresses::default());
    assert_eq!(follow(&mut map, &road, "asphalt"), (40, 0));
    assert_eq!(follow(&mut map, &road, "asphalt"), (0, 0));

    let middle = 20 * SPANS_PER_STRETCH + SPANS_PER_STRETCH / 2;
    points[middle].position_m.y += 1.0;
    road.move_way_point(middle, points[middle]);
    assert!(!map.is_current(&road, &"asphalt"));
    assert_eq!(follow(&mut map, &road, "asphalt"), (1, 1));

    // Every stretch changes its place in the row, and the new first one gets a cap.
    road.set_way_points(points[3 * SPANS_PER_STRETCH..].to_vec(), CURVED);
    assert_eq!(follow(&mut map, &road, "asphalt"), (1, 4));
    road.set_way_points(points, CURVED);
    assert_eq!(follow(&mut map, &road, "asphalt"), (4, 1));
}

#[test]
fn a_stretch_map_makes_everything_again_for_other_inputs_or_another_shape() {
    let points = circle(200.0, 5 * SPANS_PER_STRETCH);
    let (mut road, mut map) = (through(&points, 2, CURVED), Addresses::default());
    follow(&mut map, &road, "asphalt");
    assert_eq!(follow(&mut map, &road, "concrete"), (5, 5));
    map.outdate();
    assert_eq!(follow(&mut map, &road, "concrete"), (5, 5));
    let mut thicker = road.settings().clone();
    thicker.thickness_m = 2.0;
    road.set_settings(thicker).unwrap();
    assert_eq!(follow(&mut map, &road, "concrete"), (5, 5));
}

#[test]
fn a_true_position_survives_shifts_that_round_the_nodes_own() {
    let true_m = DVec3::new(0.123, 4.567, 8.901).as_vec3().as_dvec3();
    let node_pose = |at_m: DVec3| DAffine3::from_translation(at_m.as_vec3().as_dvec3());
    let mut tracker = PoseTracker::default();
    assert!(tracker.follow(node_pose(true_m), DVec3::ZERO));
    assert!(!tracker.follow(node_pose(true_m), DVec3::ZERO));
    assert!(tracker.take_move());
    let mut origin_m = DVec3::ZERO;
    for _ in 0..100 {
        origin_m += DVec3::new(10_240.0, 0.0, -4096.0);
        assert!(tracker.follow(node_pose(true_m - origin_m), origin_m));
        assert_near(tracker.true_pose().translation, true_m, 1e-9);
        assert!(!tracker.take_move());
    }
    // A real move is not mistaken for rounding.
    tracker.follow(node_pose(DVec3::ZERO), origin_m);
    assert_eq!(tracker.true_pose().translation, origin_m);
    assert!(tracker.take_move());
}

#[test]
fn few_moved_way_points_are_read_alone_unless_one_is_listed_twice() {
    let mut index = WayPointIndex::default();
    (100..200).for_each(|id| index.push(id));
    let places = |index: &WayPointIndex<u64>, moved: BTreeSet<u64>| {
        index.places_of(&moved).map(Vec::from_iter)
    };
    assert_eq!(places(&index, [7, 105].into()), Some(vec![(5, 105)]));
    assert_eq!(places(&index, (100..150).collect()), None);
    index.push(105);
    assert_eq!(places(&index, [105].into()), None);
    assert_eq!(places(&index, [].into()), Some(vec![]));
}

#[test]
fn the_editors_collider_waits_for_a_pause_and_the_end_of_a_drag() {
    let mut schedule = RebuildSchedule::default();
    assert_eq!(schedule.take_scope(false), BuildScope::Everything);
    assert_eq!(schedule.take_scope(true), BuildScope::Earthworks);
    schedule.note_build(true, false);
    assert!(!schedule.wait(60.0, false), "one slow frame is no pause");
    assert!((0..100).all(|_| !schedule.wait(0.1, true)));
    assert!(schedule.wait(0.1, false));
    schedule.waive_wait();
    assert_eq!(schedule.take_scope(true), BuildScope::Everything);
    assert_eq!(schedule.take_scope(true), BuildScope::Earthworks);
}

#[test]
fn a_build_in_stages_is_announced_once_and_at_its_end() {
    let mut schedule = RebuildSchedule::default();
    schedule.stage = BuildStage::Meshes;
    assert_eq!(schedule.take_scope(false), BuildScope::Meshes);
    schedule.note_build(true, false);
    assert!(!schedule.take_news());
    // Its endless node has stopped, so the road finishes by itself.
    assert!((0..30).any(|_| schedule.wait(1.0 / 60.0, false)));
    assert!(schedule.take_news());
    assert!(!schedule.take_news());
}
