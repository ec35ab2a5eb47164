use std::f64::consts::{FRAC_PI_2, PI};

use backroads_traffic::*;
use glam::DVec3;

use crate::world::*;

#[test]
fn a_queue_settles_at_the_following_time_whether_simulated_or_not() {
    let mut world = TestWorld::of_arcs(&[(3000.0, 0.0)]);
    world.add_body(DVec3::new(-1.75, 0.0, 500.0), 0.0, 10.0);
    for index in 1..=6 {
        world.add_in_lane(500.0 - 70.0 * index as f64, 22.0);
        world.cars[index].car.is_puppet = index % 2 == 0;
    }
    world.run(90.0, |_| ());
    for pair in world.cars.windows(2) {
        assert_within(
            gap_m(&pair[0].car.motion, &pair[1].car.motion),
            19.5..21.0,
            "5 m and 1.5 s",
        );
    }
    world.cars[0].car.motion.velocity_m_s = DVec3::ZERO;
    world.run(40.0, |_| ());
    assert_within(
        world.least_gap_m,
        3.5..5.5,
        "the least gap after a dead stop",
    );
    assert!(
        world.cars[1..]
            .iter()
            .all(|model| model.events.is_empty() && model.speed_m_s() == 0.0)
    );
}

#[test]
fn it_stops_for_a_car_that_is_parked_round_a_bend() {
    let mut world = TestWorld::of_arcs(&[(200.0, 0.0), (94.0, 1.0 / 30.0), (100.0, 0.0)]);
    world.add_body(DVec3::new(30.0, 0.0, 231.75), FRAC_PI_2, 0.0);
    world.add_in_lane(10.0, 22.0);
    world.run(60.0, |_| ());
    assert_within(world.least_gap_m, 3.5..6.0, "the gap");
    assert_eq!(world.cars[1].driver().state(), DriverState::Waiting);
}

#[test]
fn oncoming_cars_flyovers_and_ghosts_are_no_obstacle() {
    let course = [
        (100.0, 0.0),
        (60.0, 1.0 / 20.0),
        (40.0, -1.0 / 15.0),
        (200.0, 0.0),
    ];
    let [mut alone, mut busy] = [0, 1].map(|_| TestWorld::of_arcs(&course));
    alone.add_in_lane(10.0, 15.0);
    busy.add_in_lane(10.0, 15.0);
    busy.add_body(DVec3::new(-1.75, 6.0, 70.0), FRAC_PI_2, 0.0);
    for point_m in arcs(&course).into_iter().skip(70).step_by(15) {
        let place = WayPosition {
            is_reversed: true,
            ..busy.traffic.network.nearest(None, point_m).unwrap().0
        };
        let motion = SpawnPoint {
            road: 1,
            place,
            lane: Lane::default(),
        }
        .motion(&busy.traffic.network, &OUTLINE, 6.0);
        busy.add(DVec3::ZERO, 0.0, 0.0).is_reversed = true;
        busy.cars.last_mut().unwrap().car.motion = motion;
    }
    alone.run(22.0, |_| ());
    busy.run(22.0, |_| ());
    assert_eq!(alone.cars[0].position_m(), busy.cars[0].position_m());

    let mut world = TestWorld::of_arcs(&[(400.0, 0.0)]);
    world.add_in_lane(10.0, 22.0);
    world.cars[0].car.outline.mask = 2;
    world.add_body(DVec3::new(-1.75, 0.0, 100.0), 0.0, 0.0);
    world.run(8.0, |world| assert!(world.cars[0].speed_m_s() > 21.0));
}

#[test]
fn it_stops_for_a_car_that_comes_at_it_in_its_own_lane() {
    let mut world = TestWorld::of_arcs(&[(600.0, 0.0)]);
    world.add_in_lane(10.0, 22.0);
    world.add_body(DVec3::new(-1.75, 0.0, 260.0), PI, 10.0);
    world.run(11.0, |_| ());
    assert!(world.cars[0].speed_m_s() < 1.0 && world.least_gap_m > 0.0);
}

#[test]
fn it_misses_a_car_that_crosses_the_road() {
    for start_m in (20..60).step_by(4) {
        let mut world = TestWorld::of_arcs(&[(600.0, 0.0)]);
        world.add_in_lane(10.0, 22.0);
        world.add_body(DVec3::new(-f64::from(start_m), 0.0, 120.0), FRAC_PI_2, 8.0);
        world.run(15.0, |_| ());
        assert_within(world.least_gap_m, 0.3..f64::INFINITY, "the gap");
        assert!(world.cars[0].position_m().z > 150.0);
    }
}

#[test]
fn it_steers_out_from_behind_a_parked_car_once_the_other_lane_is_clear() {
    let mut world = TestWorld::of_arcs(&[(600.0, 0.0)]);
    world.add_in_lane(60.0, 10.0);
    world.add_body(DVec3::new(-1.75, 0.0, 120.0), 0.0, 0.0);
    world.run(20.0, |_| ());
    world.add_body(DVec3::new(1.75, 0.0, 70.0), 0.0, 15.0);
    world.cars[0].driver().settings.lane.index = 1;
    world.run(2.0, |world| assert_eq!(world.cars[0].speed_m_s(), 0.0));
    world.run(15.0, |_| ());
    assert!(world.cars[0].position_m().z > 160.0);
    assert_within(world.least_gap_m, 0.3..2.0, "the gap");
}
