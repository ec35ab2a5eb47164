use backroads_traffic::*;
use glam::DVec3;

use crate::world::*;

const SETBACK_M: f64 = 9.5;

/// Road 1 along +Z has priority over road 2 along +X, which at a T ends on it.
fn meeting(is_t: bool) -> TestWorld {
    let far_m = if is_t { DVec3::ZERO } else { DVec3::X * 400.0 };
    let ways = vec![
        way_through(1, TWO_WAY, [DVec3::Z * -400.0, DVec3::Z * 400.0]),
        way_through(2, TWO_WAY, [DVec3::X * -400.0, far_m]),
    ];
    let arms = [
        (1, DVec3::NEG_Z),
        (1, DVec3::Z),
        (2, DVec3::NEG_X),
        (2, DVec3::X),
    ];
    let mouths = arms[..4 - usize::from(is_t)]
        .iter()
        .map(|&(road, outward)| JunctionMouth {
            road,
            position_m: outward * SETBACK_M,
            is_outbound: outward.element_sum() > 0.0,
            has_priority: road == 1,
        });
    let mouths: Vec<_> = mouths.collect();
    let line_m = |from: &JunctionMouth, to: &JunctionMouth| {
        (0..=16)
            .map(|step| f64::from(step) / 16.0)
            .map(|t| from.position_m * (1.0 - t).powi(2) + to.position_m * t * t)
            .collect()
    };
    let lines_m = mouths
        .iter()
        .flat_map(|from| mouths.iter().map(|to| line_m(from, to)))
        .collect();
    TestWorld::new(
        ways,
        &[JunctionLayout {
            id: 9,
            mouths,
            lines_m,
        }],
    )
}

/// A car `back_m` from the middle, which heads for it along +Z after `quarters` left turns.
fn approach(world: &mut TestWorld, quarters: usize, back_m: f64) -> &mut DriverSettings {
    let heading_rad = quarters as f64 * std::f64::consts::FRAC_PI_2;
    let position_m = DVec3::new(-1.75, 0.0, -back_m).rotate_y(heading_rad);
    let settings = world.add(position_m, heading_rad, 12.0);
    (settings.road, settings.is_reversed) = (Some(1 + quarters as EntityId % 2), quarters >= 2);
    settings
}

#[test]
fn the_seed_chooses_the_way_on_from_a_t() {
    let side = |seed: u64| {
        let mut world = meeting(true);
        approach(&mut world, 1, 80.0);
        world.cars[0].driver().reseed(seed);
        world.run(20.0, |_| ());
        let (at_m, settings) = (world.cars[0].position_m(), world.cars[0].driver().settings);
        assert_eq!(
            (settings.road, settings.is_reversed),
            (Some(1), at_m.z < 0.0)
        );
        assert_within(at_m.x * at_m.z.signum(), -1.85..-1.65, "its place across");
        at_m.z > 0.0
    };
    let sides: Vec<_> = (0..10).map(side).collect();
    assert!(sides.contains(&true) && sides.contains(&false));
    assert_eq!(sides, (0..10).map(side).collect::<Vec<_>>());
}

#[test]
fn a_choice_can_be_changed_when_the_junction_is_announced() {
    let mut world = meeting(true);
    approach(&mut world, 0, 200.0);
    world.run(25.0, |world| {
        if world.cars[0]
            .events
            .pop()
            .is_some_and(|events| events.junction_ahead == Some(9))
        {
            let (driver, network) = (
                world.cars[0].driver.as_mut().unwrap(),
                &world.traffic.network,
            );
            assert_eq!(driver.choices(network).collect::<Vec<_>>(), [1, 2]);
            assert_eq!(driver.next_road(network), Some(1));
            assert!(!driver.choose(network, 5) && driver.choose(network, 2));
        }
    });
    assert!(world.cars[0].position_m().x < -40.0);
}

#[test]
fn the_major_road_does_not_slow_for_the_minor_one() {
    let mut world = meeting(false);
    approach(&mut world, 0, 150.0).max_speed_m_s = 12.0;
    approach(&mut world, 1, 125.0).max_speed_m_s = 12.0;
    world.run(25.0, |world| assert!(world.cars[0].speed_m_s() > 11.5));
    assert!(world.cars[1].position_m().x > 20.0 && world.least_gap_m > 1.0);
}

#[test]
fn queues_from_every_side_all_get_across_untouched() {
    for seed in 0..12 {
        let (mut world, mut rng) = (meeting(false), fastrand::Rng::with_seed(seed));
        for index in 0..16 {
            approach(
                &mut world,
                index % 4,
                60.0 + 35.0 * (index / 4) as f64 + 8.0 * rng.f64(),
            )
            .turn_chance = 0.6;
            world.cars[index].driver().reseed(rng.u64(..));
            world.cars[index].car.is_puppet = rng.bool();
        }
        let ways: Vec<_> = world
            .cars
            .iter()
            .map(|model| model.car.motion.forward())
            .collect();
        world.run(100.0, |_| ());
        assert_within(world.least_gap_m, 0.3..5.0, "the least gap");
        for (model, way) in world.cars.iter().zip(ways) {
            assert!(
                model.position_m().length() > 30.0 && model.position_m().dot(way) > -5.0,
                "seed {seed}"
            );
            assert_eq!(model.count(|events| events.is_stuck), 0);
        }
    }
}

#[test]
fn it_waits_for_a_player_who_does_not_give_way() {
    for back_m in (100..260).step_by(10) {
        let mut world = meeting(false);
        approach(&mut world, 1, 80.0);
        world.add_body(DVec3::new(-1.75, 0.0, -f64::from(back_m)), 0.0, 22.0);
        world.run(25.0, |_| ());
        assert!(world.cars[0].position_m().x > 20.0);
        assert_within(world.least_gap_m, 2.0..f64::INFINITY, "the gap");
    }
}

#[test]
fn a_car_that_vanishes_in_the_junction_does_not_block_it() {
    let mut world = meeting(false);
    approach(&mut world, 0, 100.0);
    approach(&mut world, 1, 60.0);
    world.run(5.0, |_| ());
    world.cars.remove(0);
    world.run(10.0, |_| ());
    assert!(world.cars[0].position_m().x > 20.0);
}
