//! The edits that keep a physics engine's colliders in step.

use std::collections::{BTreeMap, BTreeSet};

use backroads_terrain::collision::{
    ColliderBody, ColliderEdit, ColliderFocus, ColliderPiece, ColliderSet, PatchClaim, PatchKey,
    PatchPlan, PhysicsEngine,
};
use backroads_terrain::{ChunkLayout, Region, TerrainSnapshot};
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::{TICK_S, plain_with, spread, tick_of};

const ENGINES: [PhysicsEngine; 2] = [PhysicsEngine::GodotPhysics, PhysicsEngine::Jolt];

/// A set, and the static bodies that its edits have made.
struct Space {
    colliders: ColliderSet,
    claims: PatchPlan,
    bodies: BTreeMap<ColliderBody, Vec<(Option<PatchKey>, ColliderPiece)>>,
}

impl Space {
    fn new(engine: PhysicsEngine) -> Self {
        Self {
            colliders: ColliderSet::new(engine),
            claims: PatchPlan::new(ChunkLayout::default()),
            bodies: BTreeMap::new(),
        }
    }

    fn claim(&mut self, claim: &mut PatchClaim, at_m: DVec2) {
        (self.claims).claim(claim, Region::around(at_m, DVec2::splat(2.0)));
    }

    /// Returns the bodies that were edited.
    fn step(&mut self, snapshot: &TerrainSnapshot, foci: &[ColliderFocus]) -> Vec<ColliderBody> {
        self.colliders.follow_edits(snapshot);
        let is_lost = |body| !self.bodies.contains_key(&body);
        (self.colliders).update(&tick_of(snapshot, foci), &mut self.claims, is_lost);
        let mut edited = Vec::new();
        for (body, edit) in self.colliders.take_edits() {
            edited.push(body);
            match edit {
                ColliderEdit::Add {
                    position_m,
                    mut pieces,
                } => {
                    (pieces.iter_mut()).for_each(|(_, piece)| piece.centre_m += position_m.xz());
                    self.bodies.entry(body).or_default().extend(pieces);
                }
                ColliderEdit::Remove(keys) => {
                    let pieces = self.bodies.get_mut(&body).unwrap();
                    pieces.retain(|(key, _)| !keys.contains(&key.unwrap()));
                    assert!(!pieces.is_empty(), "an empty body is left");
                }
                ColliderEdit::Free => _ = self.bodies.remove(&body),
            }
        }
        let patches = self.bodies.values().flatten().filter_map(|(key, _)| *key);
        for chunk in BTreeSet::from_iter(patches.map(|key| key.chunk)) {
            assert!(!self.bodies.contains_key(&ColliderBody::Tile(chunk)));
        }
        edited
    }

    /// The highest of the shapes' vertices that are nearest to a point.
    fn height_m(&self, point_m: DVec2) -> Option<f32> {
        let height_m = |(_, piece): &(_, ColliderPiece)| {
            let last = (piece.side - 1) as f64;
            let at = ((point_m - piece.centre_m) / f64::from(piece.scale_m) + last / 2.0).round();
            let index = at.y as usize * piece.side + at.x as usize;
            (at.min_element() >= 0.0 && at.max_element() <= last)
                .then(|| (piece.heights[index] * piece.scale_m).round())
        };
        (self.bodies.values().flatten().filter_map(height_m)).reduce(f32::max)
    }
}

fn still_at(position_m: DVec2) -> [ColliderFocus; 1] {
    [ColliderFocus {
        position_m,
        velocity_m_s: DVec2::ZERO,
    }]
}

#[test]
fn a_fast_car_and_the_crates_that_it_passes_always_have_ground_and_leave_none() {
    let snapshot = plain_with(&[]);
    let drive = |engine| {
        let (mut space, mut history) = (Space::new(engine), Vec::new());
        let mut crates = Vec::from_iter(spread(20, 900.0).map(|at_m| (at_m, Default::default())));
        (crates.iter_mut()).for_each(|(at_m, claim)| space.claim(claim, *at_m));
        let velocity_m_s = DVec2::new(300.0, 120.0);
        for tick in -100..100 {
            let position_m = velocity_m_s * TICK_S * f64::from(tick);
            let car = ColliderFocus {
                position_m,
                velocity_m_s,
            };
            history.push(space.step(&snapshot, &[car]));
            for at_m in crates.iter().map(|it| it.0).chain([position_m]) {
                assert_eq!(space.height_m(at_m), Some(0.0));
                assert!(space.colliders.ground_at(at_m).is_some());
            }
        }
        (crates.iter_mut()).for_each(|(_, claim)| space.claims.claim(claim, Region::NOWHERE));
        space.step(&snapshot, &[]);
        assert_eq!((space.bodies.len(), space.colliders.chunk_count()), (0, 0));
        history
    };
    for engine in ENGINES {
        assert_eq!(drive(engine), drive(engine), "workers' timing shows");
    }
}

#[test]
fn an_edit_replaces_the_colliders_near_it_in_the_same_tick_and_no_others() {
    let (car_m, crate_m) = (DVec2::splat(70.0), DVec2::splat(3000.0));
    for engine in ENGINES {
        let mut space = Space::new(engine);
        space.claim(&mut PatchClaim::default(), crate_m);
        for _ in 0..40 {
            space.step(&plain_with(&[]), &still_at(car_m));
        }
        let mut discs_m = vec![DVec3::splat(9e3)];
        assert_eq!(space.step(&plain_with(&discs_m), &still_at(car_m)), []);
        for at_m in [car_m, crate_m] {
            discs_m.push(DVec3::new(at_m.x, 6.0, at_m.y));
            let edited = space.step(&plain_with(&discs_m), &still_at(car_m));
            assert_eq!(space.height_m(at_m), Some(6.0));
            let is_tile = |body: &ColliderBody| matches!(body, ColliderBody::Tile(_));
            assert!(edited.iter().all(|body| is_tile(body) == (at_m == car_m)));
        }
    }
}

#[test]
fn a_tile_whose_body_was_freed_is_built_again() {
    let mut space = Space::new(PhysicsEngine::Jolt);
    for _ in 0..2 {
        space.bodies.clear();
        space.step(&plain_with(&[]), &still_at(DVec2::ONE));
        assert_eq!(space.height_m(DVec2::ONE), Some(0.0));
    }
}

#[test]
fn patches_share_bodies_under_jolt_alone() {
    let [own_count, shared_count] = ENGINES.map(|engine| {
        let mut space = Space::new(engine);
        spread(100, 1000.0).for_each(|at_m| space.claim(&mut PatchClaim::default(), at_m));
        space.step(&plain_with(&[]), &[]);
        space.bodies.len()
    });
    assert!(own_count >= 100, "{own_count}");
    assert_eq!(shared_count, 4);
}
