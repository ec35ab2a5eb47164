//! A pool of model cars round a target that has a camera.

use backroads_traffic::*;
use glam::DVec3;

use crate::world::*;

/// Where a car waits while it is off the road.
const PARKED_M: DVec3 = DVec3::new(1e5, 0.0, 0.0);

/// A car's handle is its index in the world.
struct Scene {
    world: TestWorld,
    spawner: Spawner<usize>,
    count: usize,
    /// The camera is there too, and sees all that is further along +Z.
    target_m: DVec3,
    /// Each order, with how far ahead of the target its car then was.
    log: Vec<(usize, SpawnOrder, f64)>,
}

impl Scene {
    fn new(length_m: f64, count: usize, seed: u64) -> Self {
        let ends_m = [DVec3::ZERO, DVec3::Z * length_m];
        let mut spawner = Spawner::default();
        spawner.seed = seed;
        Self {
            world: TestWorld::new(vec![way_through(1, TWO_WAY, ends_m)], &[]),
            spawner,
            count,
            target_m: DVec3::new(10.0, 0.0, 0.5 * length_m),
            log: Vec::new(),
        }
    }

    fn run(&mut self, seconds: f64, speed_m_s: f64) {
        for _ in 0..(seconds / DT_S).round() as usize {
            self.target_m.z += speed_m_s * DT_S;
            if let Some(round) = self.spawner.advance(self.target_m, DT_S, false) {
                self.play(&round);
            }
            self.world.run(DT_S, |_| ());
        }
    }

    fn play(&mut self, round: &SpawnRound) {
        for _ in 0..self.spawner.cars_to_make(self.count) {
            let index = self.world.cars.len();
            self.world.add(PARKED_M * (1 + index) as f64, 0.0, 0.0).road = None;
            (self.spawner).add(index, self.world.cars[index].car.id, OUTLINE);
        }
        let visibility = Visibility {
            views: &[ViewFrustum {
                eye_m: self.target_m,
                planes: vec![(DVec3::NEG_Z, -self.target_m.z)],
            }],
            is_blocked: &|_, _| false,
        };
        let status = |&index: &usize| {
            let model = &self.world.cars[index];
            let driver = model.driver.as_ref().unwrap();
            CarStatus::new(model.position_m(), model.car.is_puppet, driver, true)
        };
        let first = |_: &_, _: &_, motions: &[_]| (!motions.is_empty()).then_some(0);
        let roads = (&mut self.world.traffic, 1);
        for (index, order) in (self.spawner).run_round(round, roads, &visibility, status, first) {
            let model = &mut self.world.cars[index];
            match order {
                SpawnOrder::Restyle(style) => style.apply(&mut model.driver().settings),
                SpawnOrder::SetPuppet(is_puppet) => model.car.is_puppet = is_puppet,
                SpawnOrder::Place(placement) => {
                    (model.car.motion, model.car.is_puppet) =
                        (placement.motion, placement.is_puppet);
                    model.driver().start_from(placement.point);
                    placement.style.apply(&mut model.driver().settings);
                }
                SpawnOrder::Remove => {
                    model.car.motion.position_m = PARKED_M * (1 + index) as f64;
                    model.driver().settings.road = None;
                }
            }
            (self.log).push((index, order, model.position_m().z - self.target_m.z));
        }
    }

    /// How far ahead of the target each car has appeared since the last call.
    fn take_placements(&mut self) -> Vec<f64> {
        let placed = (self.log.drain(..)).filter(|it| matches!(it.1, SpawnOrder::Place(_)));
        placed.map(|it| it.2).collect()
    }
}

#[test]
fn at_the_start_and_after_a_jump_all_are_placed_at_once_and_half_go_each_way() {
    let mut scene = Scene::new(20_000.0, 12, 1);
    for _ in 0..2 {
        scene.run(DT_S, 0.0);
        let placed_m = scene.take_placements();
        assert_eq!(placed_m.len(), 12);
        assert!(
            placed_m
                .iter()
                .all(|at_m| (38.0..500.0).contains(&at_m.abs()))
        );
        let is_reversed = |model: &&ModelCar| model.car.motion.forward().z < 0.0;
        assert_eq!(scene.world.cars.iter().filter(is_reversed).count(), 6);
        scene.target_m.z += 3000.0;
    }
}

#[test]
fn behind_a_moving_target_cars_are_used_again_out_of_view_or_at_the_rim() {
    for seed in 0..4 {
        let mut scene = Scene::new(20_000.0, 10, seed);
        scene.run(DT_S, 0.0);
        scene.take_placements();
        scene.run(60.0, 30.0);
        let placed_m = scene.take_placements();
        // Each of the five oncoming cars crosses the range in about 20 s.
        assert!(placed_m.len() >= 10);
        assert!(
            placed_m.iter().all(|at_m| !(0.0..424.0).contains(at_m)),
            "{placed_m:.0?}"
        );
        assert!(scene.world.least_gap_m > 0.8);
    }
}

#[test]
fn a_car_is_simulated_within_the_far_distance_and_a_puppet_a_quarter_beyond() {
    let mut scene = Scene::new(20_000.0, 10, 2);
    scene.run(60.0, 0.0);
    let mut counts = [0; 2];
    for (_, order, ahead_m) in &scene.log {
        if let SpawnOrder::SetPuppet(is_puppet) = *order {
            let range_m = if is_puppet { 124.0..128.0 } else { 96.0..100.0 };
            assert_within(ahead_m.abs(), range_m, "the distance at a switch");
            counts[usize::from(is_puppet)] += 1;
        }
    }
    assert!(counts[0] > 5 && counts[1] > 5);
}

#[test]
fn new_settings_reach_each_driver_once() {
    let mut scene = Scene::new(20_000.0, 5, 3);
    scene.run(0.5, 0.0);
    scene.spawner.settings.max_speed_m_s = 8.0;
    scene.run(0.5, 0.0);
    let restyled = (scene.log.iter()).filter(|it| matches!(it.1, SpawnOrder::Restyle(_)));
    assert_eq!(restyled.count(), 5);
    for model in &mut scene.world.cars {
        assert_within(
            model.driver().settings.max_speed_m_s,
            7.999..8.001,
            "its speed",
        );
    }
}

#[test]
fn on_a_short_road_the_rest_wait_and_are_the_first_to_be_given_up() {
    let mut scene = Scene::new(200.0, 30, 4);
    scene.spawner.settings.max_speed_m_s = 0.0;
    scene.run(2.0, 0.0);
    assert!(!scene.spawner.lacks_room());
    scene.run(5.0, 0.0);
    assert!(scene.spawner.lacks_room() && scene.world.least_gap_m > 0.8);
    let placed = scene.take_placements().len();
    let given_up = scene.spawner.trim(placed, |_| 0.0);
    assert_eq!(given_up.len(), 30 - placed);
    assert!(
        given_up
            .iter()
            .all(|&it| scene.world.cars[it].position_m().x > 1e4)
    );
}

#[test]
fn the_seed_decides_the_places() {
    let places_m = |seed| {
        let mut scene = Scene::new(20_000.0, 6, seed);
        scene.run(DT_S, 0.0);
        scene.take_placements()
    };
    assert_eq!(places_m(7), places_m(7));
    assert_ne!(places_m(7), places_m(8));
}
