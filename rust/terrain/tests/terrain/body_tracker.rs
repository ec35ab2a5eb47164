//! Which bodies are looked at, and which are found to have lost the ground.

use backroads_base::Bounds;
use backroads_terrain::TerrainSnapshot;
use backroads_terrain::collision::{
    BodyKind, BodyMode, BodyReading, BodyTracker, ColliderSet, FallEvent, PhysicsEngine,
};
use glam::{DAffine3, DVec3, Vec3Swizzles};

use crate::{TICK_S, plain_with, spread, tick_of};

/// A cube of 1 m that nothing stops. It sleeps while it has no velocity.
#[derive(Default)]
struct Cube {
    position_m: DVec3,
    velocity_m_s: DVec3,
    is_frozen: bool,
    is_gone: bool,
    read_count: usize,
    measure_count: usize,
    wake_count: usize,
}

struct Yard {
    snapshot: TerrainSnapshot,
    tracker: BodyTracker<usize>,
    colliders: ColliderSet,
    cubes: Vec<Cube>,
}

impl Yard {
    fn new(places_m: impl IntoIterator<Item = DVec3>) -> Self {
        let snapshot = plain_with(&[]);
        let mut yard = Self {
            tracker: BodyTracker::new(snapshot.layout),
            colliders: ColliderSet::new(PhysicsEngine::Jolt),
            cubes: Vec::new(),
            snapshot,
        };
        yard.colliders.follow_edits(&yard.snapshot);
        for (index, position_m) in places_m.into_iter().enumerate() {
            yard.tracker.add(index as u64, || index);
            yard.cubes.push(Cube {
                position_m,
                ..Cube::default()
            });
        }
        yard
    }

    fn run(&mut self, tick_count: usize) -> Vec<FallEvent> {
        (0..tick_count).flat_map(|_| self.step()).collect()
    }

    fn step(&mut self) -> Vec<FallEvent> {
        let (tick, cubes) = (tick_of(&self.snapshot, &[]), &mut self.cubes);
        (cubes.iter_mut()).for_each(|cube| cube.position_m += cube.velocity_m_s * TICK_S);
        let changes = self.colliders.follow_edits(&self.snapshot);
        (self.tracker).wake_in(&changes, |&mut at| cubes[at].wake_count += 1);
        (self.tracker).check_some(|&at| !cubes[at].is_gone, |&at| cubes[at].position_m);
        self.tracker.look(&tick, |&mut at, memory| {
            let cube = &mut cubes[at];
            cube.read_count += 1;
            cube.measure_count += usize::from(memory.bounds_m.is_none());
            let solid = BodyMode::Solid {
                velocity_m_s: cube.velocity_m_s,
                bounds_m: Some(Bounds::of_segment(DVec3::splat(-0.5), DVec3::splat(0.5))),
            };
            (!cube.is_gone).then_some(BodyReading {
                kind: BodyKind::Rigid,
                pose: DAffine3::from_translation(cube.position_m),
                mode: if cube.is_frozen {
                    BodyMode::Held
                } else {
                    solid
                },
                is_at_rest: cube.velocity_m_s == DVec3::ZERO,
            })
        });
        (self.colliders).update(&tick, &mut self.tracker.claims, |_| false);
        let incidents = self.tracker.incidents(&self.colliders, &tick);
        incidents.iter().map(|it| it.event).collect()
    }

    fn has_ground(&self, index: usize) -> bool {
        let point_m = self.cubes[index].position_m.xz();
        self.colliders.ground_at(point_m).is_some()
    }
}

#[test]
fn sleepers_are_not_read_yet_one_that_is_moved_in_silence_has_ground_within_16_ticks() {
    let mut yard = Yard::new(spread(2000, 200.0).map(|at_m| at_m.extend(0.5).xzy()));
    yard.run(40);
    assert!(yard.cubes.iter().all(|cube| cube.read_count == 2));
    for index in [0, 777, 1999] {
        yard.cubes[index].position_m.x = 1e3 * (index + 1) as f64;
        assert!(!yard.has_ground(index));
        yard.run(16);
        assert!(yard.has_ground(index));
    }
    yard.cubes.iter_mut().for_each(|cube| cube.is_gone = true);
    // The rest of this round, and one more.
    yard.run(32);
    assert_eq!(yard.colliders.chunk_count(), 0);
}

#[test]
fn a_moving_body_has_ground_in_every_tick_and_is_measured_about_once_a_second() {
    let mut yard = Yard::new([DVec3::Y]);
    yard.cubes[0].velocity_m_s = DVec3::new(200.0, 0.0, -90.0);
    for _ in 0..300 {
        assert_eq!(yard.step(), []);
        assert!(yard.has_ground(0));
    }
    assert_eq!(yard.cubes[0].measure_count, 5);
}

#[test]
fn a_body_that_is_frozen_keeps_its_ground_until_it_is_carried_off() {
    let mut yard = Yard::new([DVec3::Y]);
    yard.step();
    yard.cubes[0].is_frozen = true;
    yard.run(3);
    assert!(yard.has_ground(0));
    yard.cubes[0].position_m.x += 1.0;
    yard.step();
    assert_eq!(yard.colliders.chunk_count(), 0);
}

#[test]
fn ground_that_rises_wakes_and_buries_the_body_on_it_and_no_other() {
    let mut yard = Yard::new([DVec3::Y, DVec3::new(500.0, 1.0, 0.0)]);
    yard.run(3);
    yard.snapshot = plain_with(&[DVec3::Y * 9.0]);
    assert_eq!(yard.run(3), [FallEvent::Sank]);
    assert_eq!([0, 1].map(|at| yard.cubes[at].wake_count), [1, 0]);
}

#[test]
fn a_body_that_falls_through_is_told_from_one_that_was_put_under_or_outside() {
    let (down_m_s, edge_m) = (DVec3::NEG_Y * 10.0, DVec3::X * 5e6);
    // In 40 ticks each travels 6.7 m.
    for (from_m, velocity_m_s, expected) in [
        (DVec3::Y * 4.0, down_m_s, vec![FallEvent::Sank]),
        (DVec3::NEG_Y * 20.0, DVec3::X * 10.0, vec![]),
        (DVec3::NEG_Y * 20.0, down_m_s, vec![FallEvent::FallsUnder]),
        (edge_m - DVec3::X, DVec3::X * 10.0, vec![FallEvent::Left]),
        (edge_m * 1.1, down_m_s, vec![FallEvent::FallsOutside]),
    ] {
        let mut yard = Yard::new([from_m]);
        yard.cubes[0].velocity_m_s = velocity_m_s;
        assert_eq!(yard.run(40), expected, "from {from_m}");
    }

    let mut yard = Yard::new([DVec3::Y]);
    yard.run(3);
    yard.cubes[0].position_m.y = -20.0;
    assert_eq!(yard.run(3), [], "a teleport into a cave");
}
