//! Height-map colliders: whole chunks round the cameras and the group's bodies, and patches under
//! every other body.
//!
//! Which collider arrives in which tick depends on the bodies alone. Workers only compute heights
//! ahead of time; where they are late, the main thread computes the same ones.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use backroads_base::WorldPosition;
use backroads_jobs::Priority;
use backroads_terrain::{
    ChunkKey, ColliderFocus, ColliderPlan, ColliderShape, HeightGrid, OVERLAP_QUADS, PatchKey,
    PatchPlan, Region,
};
use glam::{DVec2, DVec3};
use godot::prelude::*;

use super::patches::Patches;
use super::snapshot::Snapshot;
use super::solid::{ColliderSettings, Solid};

const PREFETCH_COUNT: usize = 2;

/// What one tick's update needs.
pub struct Tick<'a> {
    pub snapshot: &'a Snapshot,
    pub settings: ColliderSettings,
    pub movers: &'a [ColliderFocus],
    pub radius_m: f64,
    pub duration_s: f64,
    pub origin_m: WorldPosition,
}

struct Tile {
    solid: Solid,
    grid: HeightGrid,
}

#[derive(Default)]
pub struct Colliders {
    plan: ColliderPlan,
    /// What the tiles are built from.
    snapshot: Snapshot,
    settings: ColliderSettings,
    origin_m: WorldPosition,
    tiles: BTreeMap<ChunkKey, Tile>,
    /// The tiles near a mover. The others stay for as long as a body lies on them.
    followed: BTreeSet<ChunkKey>,
    prefetched: BTreeMap<ChunkKey, Arc<OnceLock<ColliderShape>>>,
    patches: Patches,
    /// The chunks whose tiles or claims have changed, and whose patches have yet to follow.
    unsettled: BTreeSet<ChunkKey>,
}

impl Colliders {
    /// Takes the tick's settings, and drops the colliders that they outdate. Returns where bodies
    /// would feel a change. Call [`Colliders::update`] in the same tick.
    pub fn follow_settings(&mut self, tick: &Tick) -> Vec<Region> {
        self.follow_origin(tick.origin_m);
        let layout = tick.snapshot.layout;
        let quad_m = layout.quad_m(layout.max_depth());
        let changes = if layout == self.snapshot.layout {
            // A road presses down the corners of the triangles that it crosses.
            let changes = tick.snapshot.ground.all_changes_from(&self.snapshot.ground);
            changes.iter().map(|at| at.grown(2.0 * quad_m)).collect()
        } else {
            vec![Region::EVERYWHERE]
        };
        self.snapshot = tick.snapshot.clone();
        if !changes.is_empty() {
            // At the world's edge a collider has both overlaps on one side.
            let overlap_m = 2.0 * OVERLAP_QUADS as f64 * quad_m;
            let is_outdated =
                |region: Region| (changes.iter()).any(|at| at.overlaps(region.grown(overlap_m)));
            self.prefetched
                .retain(|&key, _| !is_outdated(layout.region(key)));
            let tiles = self.tiles.keys().copied();
            let tiles = Vec::from_iter(tiles.filter(|&key| is_outdated(layout.region(key))));
            tiles.into_iter().for_each(|key| self.drop_tile(key));
            let patches = self.patches.keys();
            let patches = Vec::from_iter(patches.filter(|key| is_outdated(key.region(&layout))));
            self.unsettled.extend(patches.iter().map(|key| key.chunk));
            self.patches.remove(patches);
        }
        if self.settings == tick.settings {
            return changes;
        }
        self.settings = tick.settings.clone();
        self.solids()
            .for_each(|solid| solid.configure(&tick.settings));
        vec![Region::EVERYWHERE]
    }

    /// Call it when the next update's claims are not those of the last.
    pub fn forget_claims(&mut self) {
        let patches = self.patches.keys().map(|key| key.chunk);
        self.unsettled
            .extend(patches.chain(self.tiles.keys().copied()));
    }

    pub fn update(&mut self, terrain: &mut Gd<Node3D>, tick: &Tick, claims: &mut PatchPlan) {
        let layout = tick.snapshot.layout;
        self.plan
            .update(&layout, tick.movers, tick.radius_m, tick.duration_s);
        self.prefetched.retain(|&key, _| self.plan.keeps(key));
        let is_lost = |key: &ChunkKey| self.tiles.get(key).is_some_and(|it| it.solid.is_lost());
        let lost = Vec::from_iter(self.followed.iter().copied().filter(is_lost));
        lost.into_iter().for_each(|key| self.drop_tile(key));
        let left_behind = self.followed.extract_if(.., |&key| !self.plan.keeps(key));
        self.unsettled.extend(left_behind);
        self.build_tiles(terrain, tick);
        self.unsettled.extend(claims.take_changed());
        self.settle(terrain, tick, claims);
    }

    pub fn follow_origin(&mut self, origin_m: WorldPosition) {
        if std::mem::replace(&mut self.origin_m, origin_m) != origin_m {
            self.solids().for_each(|solid| solid.place(origin_m));
        }
    }

    /// The number of chunks that are solid, in whole or in part.
    pub fn count(&self) -> usize {
        let patched = BTreeSet::from_iter(self.patches.keys().map(|key| key.chunk));
        self.tiles.len() + patched.len()
    }

    /// The true height and the normal of the collider at a point, if there is one.
    pub fn surface_at(&self, point_m: DVec2) -> Option<(f64, DVec3)> {
        let key = PatchKey::at(&self.snapshot.layout, point_m)?;
        let tile = self.tiles.get(&key.chunk).map(|tile| &tile.grid);
        let (height_m, normal) = tile.or_else(|| self.patches.grid(key))?.surface_at(point_m);
        Some((height_m, normal.as_dvec3()))
    }

    fn solids(&mut self) -> impl Iterator<Item = &mut Solid> {
        let tiles = self.tiles.values_mut().map(|tile| &mut tile.solid);
        tiles.chain(self.patches.solids())
    }

    /// Every urgent tile, or else one, once a worker has had a tick for it.
    fn build_tiles(&mut self, terrain: &mut Gd<Node3D>, tick: &Tick) {
        let is_missing = |(key, _): &(ChunkKey, bool)| !self.tiles.contains_key(key);
        let missing: Vec<_> = self.plan.wanted().filter(is_missing).collect();
        let urgent_count = missing.iter().filter(|(_, is_urgent)| *is_urgent).count();
        let is_prefetched = |(key, _): &(ChunkKey, bool)| self.prefetched.contains_key(key);
        let due_count = urgent_count.max(missing.first().is_some_and(is_prefetched).into());
        for &(key, _) in &missing[..due_count] {
            self.attach(terrain, key, tick);
        }
        for &(key, _) in missing[due_count..].iter().take(PREFETCH_COUNT) {
            self.prefetch(key);
        }
    }

    /// Gives each unsettled chunk its tile or its claimed patches, never both.
    fn settle(&mut self, terrain: &mut Gd<Node3D>, tick: &Tick, claims: &PatchPlan) {
        let (mut unwanted, mut wanted) = (Vec::new(), Vec::new());
        for chunk in std::mem::take(&mut self.unsettled) {
            let patches = self.patches.keys_in(chunk);
            if !self.tiles.contains_key(&chunk) {
                unwanted.extend(patches.filter(|&key| !claims.is_claimed(key)));
                wanted.extend(claims.claimed_in(chunk));
                continue;
            }
            unwanted.extend(patches);
            if self.plan.keeps(chunk) {
                self.followed.insert(chunk);
            } else if claims.claimed_in(chunk).next().is_none() {
                self.drop_tile(chunk);
            }
        }
        self.patches.remove(unwanted);
        self.patches.add(terrain, wanted, tick);
    }

    fn drop_tile(&mut self, key: ChunkKey) {
        if let Some(tile) = self.tiles.remove(&key) {
            tile.solid.free();
            self.followed.remove(&key);
            self.unsettled.insert(key);
        }
    }

    fn prefetch(&mut self, key: ChunkKey) {
        self.prefetched.entry(key).or_insert_with(|| {
            let slot = Arc::new(OnceLock::new());
            let (snapshot, result) = (self.snapshot.clone(), slot.clone());
            backroads_jobs::spawn(Priority::Background, move || {
                drop(result.set(shape(&snapshot, key)))
            });
            slot
        });
    }

    fn attach(&mut self, terrain: &mut Gd<Node3D>, key: ChunkKey, tick: &Tick) {
        let prefetched = self
            .prefetched
            .remove(&key)
            .and_then(|slot| slot.get().cloned());
        let shape = prefetched.unwrap_or_else(|| shape(&self.snapshot, key));
        let mut solid = Solid::new(terrain, shape.centre_m, &self.settings);
        solid.add_shape(terrain, &shape);
        solid.attach(terrain, tick.origin_m);
        let grid = shape.grid;
        self.tiles.insert(key, Tile { solid, grid });
        self.unsettled.insert(key);
    }
}

fn shape(snapshot: &Snapshot, key: ChunkKey) -> ColliderShape {
    ColliderShape::of_chunk(&snapshot.ground, &snapshot.layout, key)
}
