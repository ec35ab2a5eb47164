use backroads_traffic::*;
use glam::DVec3;

use crate::world::*;

#[test]
fn it_takes_a_bend_at_the_speed_that_its_share_of_the_grip_allows() {
    for (grip, grip_use) in [(1.0, 0.4), (1.0, 0.8), (0.3, 0.4)] {
        let course = arcs(&[(300.0, 0.0), (200.0, 1.0 / 40.0), (50.0, 0.0)]);
        let mut world = TestWorld::new(
            vec![way_through(1, WayAttributes { grip, ..TWO_WAY }, course)],
            &[],
        );
        world.add_in_lane(10.0, 15.0).grip_use = grip_use;
        let mut in_bend_m_s = Vec::new();
        world.run(50.0, |world| {
            let (at_m, speed_m_s) = (world.cars[0].position_m(), world.cars[0].speed_m_s());
            if at_m.z > 310.0 {
                assert!((at_m.distance(DVec3::new(40.0, 0.0, 300.0)) - 41.75).abs() < 0.5);
                in_bend_m_s.push(speed_m_s);
            }
        });
        let expected_m_s = (grip * grip_use * 9.8 * 41.75).sqrt();
        for speed_m_s in [in_bend_m_s[0], in_bend_m_s[in_bend_m_s.len() - 1]] {
            assert_within(speed_m_s / expected_m_s, 0.93..1.03, "the share of √(μgr)");
        }
    }
}

#[test]
fn it_keeps_half_its_weight_on_its_wheels_over_a_crest() {
    // Up at 10%, over a crest of 60 m radius, and down.
    let height_m = |z_m: f64| {
        if z_m.abs() < 6.0 {
            -z_m * z_m / 120.0
        } else {
            0.3 - 0.1 * z_m.abs()
        }
    };
    let points_m = (-150..100)
        .map(|step| 2.0 * f64::from(step))
        .map(|z_m| DVec3::new(0.0, height_m(z_m), z_m));
    let mut world = TestWorld::new(vec![way_through(1, TWO_WAY, points_m)], &[]);
    world
        .add(DVec3::new(-1.75, height_m(-280.0), -280.0), 0.0, 25.0)
        .max_speed_m_s = 30.0;
    world.cars[0].car.is_puppet = true;
    let mut on_top_m_s = 0.0;
    world.run(16.0, |world| {
        if world.cars[0].position_m().z.abs() < 1.0 {
            on_top_m_s = world.cars[0].speed_m_s();
        }
    });
    assert_within(
        on_top_m_s / (0.5 * 9.8 * 60.0_f64).sqrt(),
        0.9..1.08,
        "the share of √(gr/2)",
    );
}

#[test]
fn long_straight_pieces_are_not_taken_for_sharp_bends() {
    let points_m = arcs(&[(1500.0, 1.0 / 500.0)]).into_iter().step_by(20);
    let mut world = TestWorld::new(vec![way_through(1, TWO_WAY, points_m)], &[]);
    world.add_in_lane(5.0, 22.0);
    world.run(45.0, |world| assert!(world.cars[0].speed_m_s() > 21.0));
}

#[test]
fn it_stops_once_with_its_nose_short_of_the_end() {
    let mut world = TestWorld::of_arcs(&[(300.0, 0.0)]);
    world.add_in_lane(10.0, 22.0);
    world.run(40.0, |_| ());
    assert_within(
        300.0 - world.cars[0].position_m().z - OUTLINE.half_length_m,
        1.0..2.5,
        "the gap",
    );
    assert_eq!(world.cars[0].count(|events| events.has_arrived), 1);
    assert_eq!(world.cars[0].speed_m_s(), 0.0);
}

#[test]
fn it_stays_on_its_own_leg_when_pushed_nearer_to_another() {
    let course = arcs(&[
        (150.0, 0.0),
        (22.0, std::f64::consts::PI / 22.0),
        (150.0, 0.0),
    ]);
    let mut world = TestWorld::new(vec![way_through(1, TWO_WAY, course)], &[]);
    world.add_in_lane(20.0, 5.0).max_speed_m_s = 8.0;
    world.run(1.0, |_| ());
    world.run(0.5, |world| world.cars[0].car.motion.position_m.x += 0.45);
    assert!(
        world.cars[0].position_m().x > 10.0,
        "it is on the other leg, 14 m over"
    );
    world.run(11.0, |world| {
        assert!(world.cars[0].car.motion.forward().z > 0.5)
    });
    assert_within(
        world.cars[0].position_m().x,
        -1.95..-1.55,
        "its place across",
    );
}

#[test]
fn it_carries_on_over_roads_that_meet_end_to_end() {
    let line = |from_m: f64, to_m: f64| [DVec3::Z * from_m, DVec3::Z * to_m];
    let wide = WayAttributes {
        lane_count: 4,
        ..TWO_WAY
    };
    let ways = vec![
        way_through(1, TWO_WAY, line(0.0, 100.0)),
        way_through(2, wide, line(200.0, 100.0)),
        way_through(3, TWO_WAY, line(203.0, 300.0)),
    ];
    let mut world = TestWorld::new(ways, &[]);
    world.add_in_lane(10.0, 10.0);
    world.run(30.0, |_| ());
    let settings = world.cars[0].driver().settings;
    assert_eq!((settings.road, settings.is_reversed), (Some(2), true));
    assert!(
        world.cars[0]
            .position_m()
            .distance(DVec3::new(-5.25, 0.0, 196.0))
            < 1.0,
        "a gap is an end"
    );
}

#[test]
fn a_road_that_grows_and_loses_its_start_changes_nothing() {
    let course = arcs(&[(300.0, 0.004), (300.0, -0.01), (400.0, 0.006), (400.0, 0.0)]);
    for is_puppet in [false, true] {
        let [mut whole, mut growing] = [0, 1].map(|_| {
            let mut world = TestWorld::new(vec![way_through(1, TWO_WAY, course.clone())], &[]);
            world.add_in_lane(10.0, 15.0);
            world.cars[0].car.is_puppet = is_puppet;
            world
        });
        for _ in 0..80 {
            let at_m = growing.cars[0].position_m();
            let near_m = course
                .iter()
                .copied()
                .filter(|point_m| point_m.distance(at_m) < 280.0);
            growing
                .traffic
                .network
                .rebuild(vec![way_through(1, TWO_WAY, near_m)], &[]);
            whole.run(0.5, |_| ());
            growing.run(0.5, |_| ());
        }
        assert_within(
            whole.cars[0]
                .position_m()
                .distance(growing.cars[0].position_m()),
            0.0..0.5,
            "the difference",
        );
    }
}

#[test]
fn a_change_of_lane_is_gentle_and_does_not_overshoot() {
    for is_puppet in [false, true] {
        let mut world = TestWorld::of_arcs(&[(800.0, 0.0)]);
        world.add_in_lane(10.0, 22.0);
        world.cars[0].car.is_puppet = is_puppet;
        world.run(3.0, |_| ());
        world.cars[0].driver().settings.lane.index = 1;
        world.run(8.0, |world| {
            let motion = world.cars[0].car.motion;
            assert!((motion.spin_rad_s.y * motion.speed_m_s()).abs() < 2.0);
            assert!((-1.8..1.85).contains(&motion.position_m.x));
        });
        assert_within(world.cars[0].position_m().x, 1.7..1.8, "its place across");
        assert_eq!(world.cars[0].count(|events| events.has_changed_lane), 1);
    }
}

#[test]
fn with_no_road_or_no_such_lane_it_stops_in_its_lane_and_can_go_on() {
    for fault in [DriverFault::NoRoad, DriverFault::NoLane(2)] {
        let mut world = TestWorld::of_arcs(&[(500.0, 0.01)]);
        world.add_in_lane(1.0, 15.0);
        world.run(5.0, |_| ());
        let settings = world.cars[0].driver().settings;
        match fault {
            DriverFault::NoRoad => world.cars[0].driver().settings.road = Some(7),
            DriverFault::NoLane(_) => world.cars[0].driver().settings.lane.index = 2,
        }
        world.run(12.0, |_| ());
        assert_eq!(
            (world.cars[0].driver().fault(), world.cars[0].speed_m_s()),
            (Some(fault), 0.0)
        );
        assert_within(
            world.cars[0].position_m().distance(DVec3::X * 100.0),
            101.5..102.0,
            "the radius",
        );
        world.cars[0].driver().settings = settings;
        world.run(4.0, |_| ());
        assert!(world.cars[0].speed_m_s() > 5.0);
    }
}

#[test]
fn no_road_or_start_gives_nan_and_nan_stops_the_car() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..150 {
        let size_m = 10.0_f64.powf(4.0 * rng.f64() - 1.0);
        let count = rng.usize(2..12);
        let mut point = || DVec3::new(rng.f64(), 0.3 * rng.f64(), rng.f64()) * size_m;
        let points_m: Vec<_> = (0..count).map(|_| point()).collect();
        let start_m = point();
        let mut world = TestWorld::new(vec![way_through(1, TWO_WAY, points_m)], &[]);
        world
            .add(start_m, 7.0 * rng.f64(), 30.0 * rng.f64())
            .is_reversed = rng.bool();
        world.cars[0].car.is_puppet = rng.bool();
        world.run(3.0, |world| assert!(world.cars[0].car.motion.is_finite()));
        let model = &mut world.cars[0];
        (model.car.is_puppet, model.car.motion.velocity_m_s.x) = (false, f64::NAN);
        let action = model
            .driver
            .as_mut()
            .unwrap()
            .step(&mut world.traffic, &model.car, DT_S);
        assert!(matches!(
            action,
            DriverCommand::Controls(DriverInputs {
                throttle: 0.0,
                handbrake: 1.0,
                ..
            })
        ));
    }
}

#[test]
fn a_car_that_was_vastly_far_away_drives_on_when_it_is_back() {
    for far_m in [1e20, -1e20, 3e38, -3e38] {
        let points_m = vec![DVec3::ZERO, DVec3::Z * 500.0];
        let mut world = TestWorld::new(vec![way_through(1, TWO_WAY, points_m)], &[]);
        world.add(DVec3::Z * 100.0, 0.0, 10.0);
        world.run(1.0, |_| ());
        let model = &mut world.cars[0];
        let home = model.car.motion;
        for _ in 0..30 {
            model.car.motion.position_m = DVec3::splat(far_m);
            let driver = model.driver.as_mut().unwrap();
            driver.step(&mut world.traffic, &model.car, DT_S);
        }
        model.car.motion = home;
        world.run(2.0, |_| ());
        assert_eq!(world.cars[0].driver().fault(), None, "from {far_m} m");
    }
}

#[test]
fn a_search_of_any_radius_finds_every_body_within_it() {
    let points_m = vec![DVec3::ZERO, DVec3::Z * 500.0];
    let mut world = TestWorld::new(vec![way_through(1, TWO_WAY, points_m)], &[]);
    let places_m = [-900.0, -40.0, 0.0, 35.0, 7000.0];
    for x_m in places_m {
        world.add(DVec3::X * x_m, 0.0, 0.0);
    }
    world.run(2.0 * DT_S, |_| ());
    for radius_m in [10.0, 50.0, 1000.0, 1e38, f64::INFINITY] {
        let within = places_m.iter().filter(|x_m| x_m.abs() < radius_m);
        let found = world.traffic.obstacles.near(DVec3::ZERO, radius_m);
        assert_eq!(found.count(), within.count(), "within {radius_m} m");
    }
}
