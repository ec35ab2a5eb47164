//! What is built in each tick, and when the target is put on the road.

use backroads_road::endless::{EndlessSettings, EndlessStreamer};
use backroads_road::{BuildStage, Land, Road};
use glam::{DAffine3, DVec2, DVec3};

const REACH_M: f64 = 1000.0;

/// Level ground at a height.
#[derive(Clone, PartialEq)]
struct Plateau(f64);

impl Land for Plateau {
    fn sample(&self, _: &[DVec2], _: f64, heights_m: &mut [f64]) {
        heights_m.fill(self.0);
    }

    fn reach_m(&self) -> f64 {
        20_000.0
    }
}

/// A settled road, and the place on it of its target.
fn settled() -> (EndlessStreamer<Plateau>, DVec3) {
    let mut streamer = EndlessStreamer::default();
    streamer.set_settings(EndlessSettings::default(), Road::default().settings());
    streamer.set_land(Some(Plateau(0.0)));
    let target_m = streamer.point_at(0.0).unwrap().position_m + DVec3::Y;
    while streamer.advance(Some(target_m), REACH_M).is_some() {}
    assert!(streamer.is_settled);
    (streamer, target_m)
}

#[test]
fn a_calm_drive_builds_each_piece_over_four_ticks_and_a_jump_at_once() {
    use BuildStage::{Cutting, Meshes, Rest, Walls};
    let (mut streamer, mut target_m) = settled();
    let mut stages = Vec::new();
    for step in 1..=1000 {
        let ahead_m = streamer.point_at(f64::from(step)).unwrap().position_m;
        target_m = target_m.move_towards(ahead_m, 2.0);
        if let Some(update) = streamer.advance(Some(target_m), REACH_M) {
            assert_eq!(update.points.is_some(), update.stage == Meshes);
            assert_eq!(streamer.is_settled, update.stage == Rest);
            stages.push(update.stage);
        }
    }
    assert!(stages.len() >= 8);
    assert!(
        stages
            .chunks(4)
            .all(|it| [Meshes, Cutting, Walls, Rest].starts_with(it))
    );

    let far_m = streamer.point_at(9000.0).unwrap().position_m;
    let update = streamer.advance(Some(far_m), REACH_M).unwrap();
    assert_eq!(update.stage, Rest);
    assert!(
        update
            .points
            .unwrap()
            .iter()
            .any(|it| it.position_m == far_m)
    );
}

#[test]
fn new_land_replaces_the_whole_road_in_one_tick_and_tells_of_the_target_once() {
    let (mut streamer, target_m) = settled();
    assert!(streamer.check_target().is_none());
    streamer.set_land(Some(Plateau(50.0)));
    let update = streamer.advance(Some(target_m), REACH_M).unwrap();
    assert_eq!(update.stage, BuildStage::Rest);
    assert!(streamer.advance(Some(target_m), REACH_M).is_none());

    let off_road = streamer.check_target().unwrap();
    assert!(off_road.was_on_road);
    assert!(streamer.check_target().is_none());
    // A vehicle faces -Z, and the right lane of a 7 m road is 1.75 m toward -X.
    let pose = streamer.place_target(&off_road.nearest, 2, 0.5);
    let in_road = streamer.true_pose(&off_road.nearest).inverse() * pose;
    assert!((in_road.translation).abs_diff_eq(DVec3::new(-1.75, 0.5, 0.0), 1e-9));
    assert!(in_road.z_axis.abs_diff_eq(-DVec3::Z, 1e-9));
}

#[test]
fn an_origin_shift_keeps_the_plan_and_a_move_out_of_the_world_ends_the_road() {
    let (mut streamer, target_m) = settled();
    let origin_m = DVec3::new(8192.0, 0.0, 0.0);
    streamer.set_pose(
        DAffine3::from_translation(DVec3::X * 5e-4 - origin_m),
        origin_m,
    );
    assert!(streamer.advance(Some(target_m), REACH_M).is_none());
    assert!(!streamer.misses_world() && !streamer.is_askew());

    streamer.set_pose(DAffine3::from_translation(DVec3::X * 1e6), DVec3::ZERO);
    assert!(streamer.advance(Some(target_m), REACH_M).is_none());
    assert!(streamer.misses_world());
}
