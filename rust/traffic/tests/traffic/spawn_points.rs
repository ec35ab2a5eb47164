use backroads_traffic::*;
use glam::DVec3;

use crate::world::*;

#[test]
fn the_spawn_point_suits_the_heading_and_the_side_of_the_road() {
    let mut world = TestWorld::of_arcs(&[(200.0, 0.0)]);
    for (heading_rad, keeps_left, x_m, z) in [
        (0.9, false, -1.75, 1.0),
        (2.2, false, 1.75, -1.0),
        (0.9, true, 1.75, 1.0),
    ] {
        let lost = world
            .add_body(DVec3::new(20.0, -3.0, 70.0), heading_rad, 0.0)
            .car
            .motion;
        let network = &world.traffic.network;
        let motion = SpawnPoint::nearest(network, None, &lost, keeps_left)
            .unwrap()
            .motion(network, &OUTLINE, 0.0);
        assert!(
            motion
                .position_m
                .abs_diff_eq(DVec3::new(x_m, 0.0, 70.0), 1e-9)
        );
        assert!(motion.forward().abs_diff_eq(DVec3::Z * z, 1e-9) && motion.up().y > 0.999_999);
    }
}

#[test]
fn cars_that_start_in_free_spawn_points_never_touch_or_leave_their_lanes() {
    for seed in 0..4 {
        let mut world = TestWorld::of_arcs(&[
            (300.0, 0.0),
            (60.0, 1.0 / 20.0),
            (100.0, 0.0),
            (80.0, -1.0 / 40.0),
            (300.0, 0.0),
        ]);
        let (mut area, mut rng) = (SpawnArea::default(), fastrand::Rng::with_seed(seed));
        area.gather(&world.traffic.network, &[0], DVec3::Z * 200.0, 1000.0);
        assert_within(area.length_m(), 839.9..840.1, "the road in range");
        for draw in 0..300 {
            let (network, most_m_s) = (&world.traffic.network, 10.0 + 15.0 * rng.f64());
            let Some(point) = area.draw(network, &mut rng, draw % 2 == 0, false) else {
                continue;
            };
            let speed_m_s = point.safe_speed_m_s(network, most_m_s);
            if point.is_free(&world.traffic, 0, &OUTLINE, speed_m_s) {
                let motion = point.motion(network, &OUTLINE, speed_m_s);
                let settings = world.add(DVec3::ZERO, 0.0, 0.0);
                (settings.is_reversed, settings.max_speed_m_s) =
                    (point.place.is_reversed, most_m_s);
                let car = &mut world.cars.last_mut().unwrap().car;
                car.motion = motion;
                world
                    .traffic
                    .obstacles
                    .put(Obstacle::new(car.id, &OUTLINE, &motion));
            }
        }
        assert!(world.cars.len() > 25);
        world.run(15.0, |world| {
            assert!(
                world
                    .cars
                    .iter_mut()
                    .all(|model| model.driver().lateral_error_m().abs() < 0.5)
            )
        });
        assert_within(world.least_gap_m, 0.8..2.0, "the least gap");
    }
}

#[test]
fn the_obstacle_grid_finds_what_a_search_of_all_bodies_does() {
    let (mut rng, mut world) = (fastrand::Rng::with_seed(1), TrafficWorld::default());
    let mut point = || DVec3::new(rng.f64() - 0.5, 0.0, rng.f64() - 0.5) * 900.0 + DVec3::X * 4.9e6;
    let bodies: Vec<_> = (0..300)
        .map(|id| {
            Obstacle::new(
                id,
                &OUTLINE,
                &RigidMotion {
                    position_m: point(),
                    ..RigidMotion::default()
                },
            )
        })
        .collect();
    world.begin_tick(bodies.iter().copied(), DT_S);
    assert_no_alloc::assert_no_alloc(|| world.begin_tick(bodies.iter().copied(), DT_S));
    for radius_m in [5.0, 64.0, 200.0, 2000.0] {
        let centre_m = point();
        let mut found: Vec<_> = world
            .obstacles
            .near(centre_m, radius_m)
            .map(|body| body.id)
            .collect();
        found.sort_unstable();
        let near = bodies
            .iter()
            .filter(|body| body.centre_m.distance(centre_m) <= radius_m);
        assert_eq!(found, near.map(|body| body.id).collect::<Vec<_>>());
    }
}

#[test]
fn cars_that_are_put_back_at_one_place_queue_up_clear_of_scenery() {
    let mut world = TestWorld::of_arcs(&[(60.0, 0.0)]);
    let lost = world
        .add_body(DVec3::new(9.0, 0.0, 30.0), 0.0, 0.0)
        .car
        .motion;
    let point = SpawnPoint::for_return(&world.traffic.network, None, &lost, false, None).unwrap();
    let is_clear = |motion: &RigidMotion| (motion.position_m.z - 30.0).abs() > 3.0;
    let mut put = |id| (world.traffic).take_place_near(point, (id, &OUTLINE), false, is_clear);
    let motions: Vec<_> = (0..).map_while(|id| put(id).ok()).collect();
    assert!(motions.len() >= 6 && motions[..6].iter().all(is_clear));
    assert_eq!(put(99), Err(ReturnError::NoRoom));
    for (index, one) in motions.iter().enumerate() {
        assert!(motions[..index].iter().all(|other| gap_m(one, other) > 1.9));
    }
}

#[test]
fn a_car_is_put_back_in_its_drivers_lane_only_on_that_drivers_road() {
    let mut world = TestWorld::of_arcs(&[(200.0, 0.0)]);
    let mut lost = world.add_body(DVec3::Z * 70.0, 0.0, 0.0).car.motion;
    let network = &world.traffic.network;
    for (road, is_reversed) in [(1, true), (2, false)] {
        let driver = DriverSettings {
            road: Some(road),
            is_reversed: true,
            ..DriverSettings::default()
        };
        let point = SpawnPoint::for_return(network, None, &lost, true, Some(&driver)).unwrap();
        assert_eq!(
            (point.place.is_reversed, point.lane.keeps_left),
            (is_reversed, false)
        );
    }
    let error = |road, lost: &_| SpawnPoint::for_return(network, road, lost, false, None).err();
    assert_eq!(error(Some(2), &lost), Some(ReturnError::NoRoad));
    lost.position_m.x = f64::NAN;
    assert_eq!(error(None, &lost), Some(ReturnError::NotFinite));
}

#[test]
fn the_registry_measures_bodies_by_turns_and_forgets_those_that_go() {
    let (mut registry, mut measured) = (ObstacleRegistry::default(), [0; 3]);
    for tick in 1..=128 {
        let present = [0, 1, 2].into_iter().filter(|&id| id != 2 || tick < 10);
        registry.update(tick, present.map(|id| (id, id)), |id| {
            measured[id as usize] += 1;
            Some(((), Some(OUTLINE)))
        });
        let is_driven = |body: Obstacle| body.is_driven;
        let obstacles = || registry.obstacles(|()| Some(RigidMotion::default()));
        assert_eq!(obstacles().count(), if tick < 10 { 3 } else { 2 });
        assert_eq!(obstacles().any(is_driven), (2..=100).contains(&tick));
        if tick < 100 {
            assert_eq!(registry.mark_driven(0), Some(OUTLINE));
        }
    }
    assert_eq!(measured, [3, 3, 1]);
}
