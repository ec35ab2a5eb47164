//! Junctions through their roads' edits, and what a road knows of them.

use backroads_road::Road;
use backroads_road::junction::{
    JunctionError, JunctionModel, JunctionRoad, JunctionSettings, Lines, Markings, Openings, sites,
};
use glam::{DAffine3, DVec3};

use crate::support::{PLAIN, road};

fn offered(roads: &[Road]) -> Vec<JunctionRoad> {
    let markings = Markings {
        lane_count: 2,
        lines: Lines::DashedCentre,
    };
    let offer = |road| JunctionRoad::new(road, DAffine3::IDENTITY, markings);
    roads.iter().map(offer).collect()
}

fn main_road(from_m: f64) -> Road {
    road(&[[0.0, 0.0, from_m], [0.0, 0.0, 400.0]], PLAIN)
}

fn side_road(y_m: f64, z_m: f64) -> Road {
    road(&[[-80.0, y_m, z_m], [80.0, y_m, z_m]], PLAIN)
}

/// The main road has the id 1.
fn join(model: &mut JunctionModel<u64>, roads: [Road; 2], z_m: f64) -> Result<(), JunctionError> {
    let settings = JunctionSettings::default();
    model.join(vec![1, 2], &offered(&roads), DVec3::Z * z_m, &settings)
}

#[test]
fn a_junction_is_built_again_only_when_its_shape_changes() {
    let mut model = JunctionModel::default();
    join(&mut model, [main_road(0.0), side_road(0.0, 200.0)], 200.0).unwrap();
    let (revision, distance_m) = (model.revision(), model.arms()[0].distance_m);
    assert!(model.is_at(DVec3::Z * 205.0, 15.0));
    assert!(!model.is_at(DVec3::new(0.0, 8.0, 200.0), 15.0), "a flyover");

    join(
        &mut model,
        [main_road(-400.0), side_road(0.0, 200.0)],
        200.0,
    )
    .unwrap();
    assert_eq!(model.revision(), revision);
    assert!((model.arms()[0].distance_m - distance_m - 400.0).abs() < 1e-6);

    let error = join(
        &mut model,
        [main_road(0.0), side_road(0.0, 200.0)],
        f64::NAN,
    );
    assert_eq!(error, Err(JunctionError::Nowhere));
    assert!(model.revision() > revision && model.arms().is_empty());
    model.clear();
    assert_eq!(
        Vec::from_iter(model.openings(9)),
        [(1, vec![]), (2, vec![])]
    );
}

#[test]
fn a_road_knows_its_next_junction_each_way_and_which_overlap() {
    let (mut openings, road) = (Openings::default(), main_road(0.0));
    let mut open = |junction: u64, z_m: f64| {
        let mut model = JunctionModel::default();
        join(&mut model, [main_road(0.0), side_road(0.0, z_m)], z_m).unwrap();
        for (road, wanted) in model.openings(junction) {
            assert!(openings.replace(road, junction, wanted.clone()));
            assert!(!openings.replace(road, junction, wanted));
        }
    };
    open(10, 100.0);
    open(20, 300.0);
    open(30, 315.0);
    let next = |distance_m, is_reverse| {
        let next = openings.next(1, road.path(), distance_m, is_reverse);
        next.map(|(opening, ahead_m)| (opening.junction, ahead_m.round()))
    };
    // A mouth is half a road of 8 m and a corner of 6 m from the middle.
    assert_eq!(next(150.0, false), Some((20, 140.0)));
    assert_eq!(next(150.0, true), Some((10, 40.0)));
    assert_eq!(next(50.0, true), None);
    assert_eq!(openings.overlap(1, road.path(), 10), None);
    assert_eq!(openings.overlap(1, road.path(), 20), Some(30));
}

#[test]
fn a_road_needs_a_junction_at_each_crossing_and_none_at_a_flyover() {
    let beside = road(&[[12.0, 0.0, 340.0], [12.0, 0.0, 400.0]], PLAIN);
    let (flyover, crossing) = (side_road(9.0, 100.0), side_road(0.0, 200.0));
    let roads = offered(&[main_road(0.0), flyover, crossing, beside]);
    let found = sites(&roads[0], &roads);
    assert_eq!(found.len(), 1);
    assert!(found[0].0.abs_diff_eq(DVec3::Z * 200.0, 1e-3));
    assert_eq!(found[0].1, [0, 2]);
}
