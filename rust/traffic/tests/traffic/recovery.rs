use backroads_traffic::*;
use glam::DVec3;

use crate::world::*;

#[test]
fn it_turns_round_from_any_heading_without_leaving_the_road() {
    for degrees in (80..=280).step_by(20) {
        let mut world = TestWorld::of_arcs(&[(2000.0, 0.0)]);
        let x_m = if degrees == 180 { 1.75 } else { 0.0 };
        world.add(
            DVec3::new(x_m, 0.0, 100.0),
            f64::from(degrees).to_radians(),
            0.0,
        );
        world.run(45.0, |world| {
            let motion = world.cars[0].car.motion;
            for hub_m in [-1.3, 1.3]
                .into_iter()
                .flat_map(|z_m| [-0.8, 0.8].map(|x_m| DVec3::new(x_m, 0.0, z_m)))
            {
                assert!(
                    (motion.position_m + motion.rotation * hub_m).x.abs() < LANE_M,
                    "from {degrees}°: {motion:.2?}"
                );
            }
        });
        let model = &world.cars[0];
        assert!(model.position_m().z > 200.0, "from {degrees}°");
        assert_eq!(
            (
                model.count(|events| events.is_stuck),
                model.count(|events| events.has_recovered)
            ),
            (1, 1)
        );
    }
}

#[test]
fn it_backs_off_and_finds_a_way_round_what_it_cannot_see() {
    let mut world = TestWorld::of_arcs(&[(2000.0, 0.0)]);
    world.is_solid = |at_m| at_m.x < 0.0 && (100.0..101.0).contains(&at_m.z);
    world.add_in_lane(80.0, 5.0).reset_delay_s = 0.0;
    let mut has_reversed = false;
    world.run(60.0, |world| {
        has_reversed |= world.cars[0].speed_m_s() < -1.0
    });
    let model = &world.cars[0];
    assert!(
        has_reversed && model.position_m().z > 200.0 && (model.position_m().x + 1.75).abs() < 0.1
    );
    assert_eq!(
        (
            model.count(|events| events.is_stuck),
            model.count(|events| events.has_recovered)
        ),
        (1, 1)
    );
}

#[test]
fn at_a_wall_it_asks_to_be_put_beyond_it_only_if_allowed() {
    for (delay_s, requests) in [(20.0, 1), (0.0, 0)] {
        let mut world = TestWorld::of_arcs(&[(2000.0, 0.0)]);
        world.is_solid = |at_m| (100.0..101.0).contains(&at_m.z);
        world.add_in_lane(80.0, 5.0).reset_delay_s = delay_s;
        world.run(35.0, |_| ());
        let car = world.cars[0].car;
        assert_eq!(world.cars[0].count(|events| events.wants_reset), requests);
        let point =
            (world.cars[0].driver.as_ref().unwrap()).reset_point(&world.traffic.network, &car);
        assert_within(point.unwrap().place.distance_m, 100.0..106.0, "the place");
    }
}

#[test]
fn two_drivers_nose_to_nose_sort_themselves_out() {
    let mut world = TestWorld::of_arcs(&[(2000.0, 0.0)]);
    world.add(DVec3::new(-0.3, 0.0, 1000.0), 0.0, 0.0);
    world
        .add(DVec3::new(0.3, 0.0, 1005.0), std::f64::consts::PI, 0.0)
        .is_reversed = true;
    world.run(40.0, |_| ());
    assert!(world.cars[0].position_m().z > 1100.0 && world.cars[1].position_m().z < 900.0);
    assert!(world.least_gap_m > 0.0);
}

#[test]
fn from_a_field_it_drives_back_but_from_far_off_it_waits() {
    let mut world = TestWorld::of_arcs(&[(2000.0, 0.0)]);
    world.add(DVec3::new(-40.0, 0.0, 100.0), 0.0, 0.0);
    world.add(DVec3::new(200.0, 0.0, 100.0), 0.0, 0.0);
    world.run(30.0, |_| ());
    assert_within(
        world.cars[0].position_m().x,
        -1.85..-1.65,
        "its place across",
    );
    assert_eq!(world.cars[1].driver().state(), DriverState::Stranded);
    assert_eq!(world.cars[1].count(|events| events.wants_reset), 1);
}
