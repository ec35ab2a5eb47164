//! Which colliders exist, and when each is built.
//!
//! Which collider arrives in which tick depends on the bodies alone. Workers only compute heights
//! ahead of time; where they are late, the calling thread computes the same ones.

use std::collections::{BTreeMap, BTreeSet};

use backroads_base::WorldPosition;
use backroads_jobs::Task;
use glam::{DVec2, Vec3Swizzles};

use super::collider_shape::OVERLAP_QUADS;
use super::patch_set::PatchSet;
use super::{
    ColliderPiece, ColliderPlan, ColliderShape, CollisionTick, GroundPoint, PatchKey, PatchPlan,
};
use crate::{ChunkKey, HeightGrid, Region, TerrainSnapshot};

const PREFETCH_COUNT: usize = 2;
/// Godot Physics searches a larger height map in blocks, and loses one long ray in fifty that way.
const GODOT_PHYSICS_QUADS: usize = 15;

/// Whose limits the colliders must suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PhysicsEngine {
    /// Godot's own.
    GodotPhysics,
    /// Jolt Physics.
    Jolt,
}

impl PhysicsEngine {
    /// The parts of `shape`, for a body at `body_m`.
    pub(super) fn pieces(self, shape: &ColliderShape, body_m: DVec2) -> Vec<ColliderPiece> {
        let most_quads = match self {
            Self::GodotPhysics => GODOT_PHYSICS_QUADS,
            Self::Jolt => usize::MAX,
        };
        let mut pieces = Vec::from_iter(shape.pieces(most_quads));
        pieces.iter_mut().for_each(|piece| piece.centre_m -= body_m);
        pieces
    }
}

/// One static body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColliderBody {
    /// A whole chunk.
    Tile(ChunkKey),
    /// One patch, or those that share a body with it.
    Patches(PatchKey),
}

/// What the caller must do to a static body.
#[derive(Debug, PartialEq)]
pub enum ColliderEdit {
    /// Give it these shapes, making it first if it is new.
    Add {
        /// The body's true position.
        position_m: WorldPosition,
        /// Each with its centre measured from the body, and with its patch unless it is a tile's.
        pieces: Vec<(Option<PatchKey>, ColliderPiece)>,
    },
    /// Take away the shapes of these patches.
    Remove(Vec<PatchKey>),
    /// Free it.
    Free,
}

/// The colliders as plain data. The caller keeps the physics engine's in step, by
/// [`ColliderSet::take_edits`].
pub struct ColliderSet {
    engine: PhysicsEngine,
    plan: ColliderPlan,
    /// What the colliders are built from.
    snapshot: TerrainSnapshot,
    tiles: BTreeMap<ChunkKey, HeightGrid>,
    /// The tiles near a focus. The others stay for as long as a body lies on them.
    followed: BTreeSet<ChunkKey>,
    prefetched: BTreeMap<ChunkKey, Task<ColliderShape>>,
    patches: PatchSet,
    /// The chunks whose tiles or claims have changed, and whose patches have yet to follow.
    unsettled: BTreeSet<ChunkKey>,
    edits: Vec<(ColliderBody, ColliderEdit)>,
}

impl ColliderSet {
    /// One with no colliders.
    pub fn new(engine: PhysicsEngine) -> Self {
        Self {
            engine,
            plan: ColliderPlan::default(),
            snapshot: TerrainSnapshot::default(),
            tiles: BTreeMap::new(),
            followed: BTreeSet::new(),
            prefetched: BTreeMap::new(),
            patches: PatchSet::new(engine),
            unsettled: BTreeSet::new(),
            edits: Vec::new(),
        }
    }

    /// Drops the colliders that `snapshot` outdates, and returns where bodies would feel a change.
    /// Call [`ColliderSet::update`] in the same tick.
    pub fn follow_edits(&mut self, snapshot: &TerrainSnapshot) -> Vec<Region> {
        let changes = snapshot.triangle_changes_from(&self.snapshot);
        self.snapshot = snapshot.clone();
        if changes.is_empty() {
            return changes;
        }
        let layout = snapshot.layout;
        // At the world's edge a collider has both overlaps on one side.
        let overlap_m = 2.0 * OVERLAP_QUADS as f64 * layout.smallest_quad_m();
        let is_outdated =
            |region: Region| (changes.iter()).any(|at| at.overlaps(region.grown(overlap_m)));
        (self.prefetched).retain(|&key, _| !is_outdated(layout.region(key)));
        let tiles = self.tiles.keys().copied();
        let tiles = Vec::from_iter(tiles.filter(|&key| is_outdated(layout.region(key))));
        tiles.into_iter().for_each(|key| self.drop_tile(key));
        let patches = self.patches.keys();
        let patches = Vec::from_iter(patches.filter(|key| is_outdated(key.region(&layout))));
        self.unsettled.extend(patches.iter().map(|key| key.chunk));
        self.patches.remove(patches, &mut self.edits);
        changes
    }

    /// Call it when the next update's claims are not those of the last.
    pub fn forget_claims(&mut self) {
        let patched = self.patches.keys().map(|key| key.chunk);
        (self.unsettled).extend(patched.chain(self.tiles.keys().copied()));
    }

    /// Follows the foci and the claims for one tick. A tile near a focus is built again if its body
    /// `is_lost`.
    pub fn update(
        &mut self,
        tick: &CollisionTick,
        claims: &mut PatchPlan,
        is_lost: impl Fn(ColliderBody) -> bool,
    ) {
        let layout = tick.snapshot.layout;
        (self.plan).update(&layout, tick.foci, tick.radius_m, tick.duration_s);
        self.prefetched.retain(|&key, _| self.plan.keeps(key));
        let followed = self.followed.iter().copied();
        let lost = Vec::from_iter(followed.filter(|&key| is_lost(ColliderBody::Tile(key))));
        lost.into_iter().for_each(|key| self.drop_tile(key));
        let left_behind = self.followed.extract_if(.., |&key| !self.plan.keeps(key));
        self.unsettled.extend(left_behind);
        self.build_tiles();
        self.unsettled.extend(claims.take_changed());
        self.settle(claims);
    }

    /// What has changed since the last call, in order.
    pub fn take_edits(&mut self) -> Vec<(ColliderBody, ColliderEdit)> {
        std::mem::take(&mut self.edits)
    }

    /// The number of chunks that are solid, in whole or in part.
    pub fn chunk_count(&self) -> usize {
        let patched = BTreeSet::from_iter(self.patches.keys().map(|key| key.chunk));
        self.tiles.len() + patched.len()
    }

    /// The collider's surface at a point, if there is one.
    pub fn ground_at(&self, point_m: DVec2) -> Option<GroundPoint> {
        let key = PatchKey::at(&self.snapshot.layout, point_m)?;
        let grid = (self.tiles.get(&key.chunk)).or_else(|| self.patches.grid(key))?;
        let (height_m, normal) = grid.surface_at(point_m);
        let normal = normal.as_dvec3();
        Some(GroundPoint { height_m, normal })
    }

    /// The same, if it is more than `depth_m` above `position_m`.
    pub fn ground_over(&self, position_m: WorldPosition, depth_m: f64) -> Option<GroundPoint> {
        let ground = self.ground_at(position_m.xz());
        ground.filter(|ground| ground.height_m - position_m.y > depth_m)
    }

    /// Every urgent tile, or else one, once a worker has had a tick for it.
    fn build_tiles(&mut self) {
        let is_missing = |(key, _): &(ChunkKey, bool)| !self.tiles.contains_key(key);
        let missing: Vec<_> = self.plan.wanted().filter(is_missing).collect();
        let urgent_count = missing.iter().filter(|(_, is_urgent)| *is_urgent).count();
        let is_prefetched = |(key, _): &(ChunkKey, bool)| self.prefetched.contains_key(key);
        let due_count = urgent_count.max(missing.first().is_some_and(is_prefetched).into());
        for &(key, _) in &missing[..due_count] {
            self.add_tile(key);
        }
        for &(key, _) in missing[due_count..].iter().take(PREFETCH_COUNT) {
            self.prefetched.entry(key).or_insert_with(|| {
                let snapshot = self.snapshot.clone();
                Task::spawn(move || tile_shape(&snapshot, key))
            });
        }
    }

    /// Gives each unsettled chunk its tile or its claimed patches, never both.
    fn settle(&mut self, claims: &PatchPlan) {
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
        self.patches.remove(unwanted, &mut self.edits);
        self.patches.add(wanted, &self.snapshot, &mut self.edits);
    }

    fn add_tile(&mut self, key: ChunkKey) {
        let prefetched = self.prefetched.remove(&key).and_then(|mut it| it.poll());
        let shape = prefetched.unwrap_or_else(|| tile_shape(&self.snapshot, key));
        let pieces = self.engine.pieces(&shape, shape.centre_m).into_iter();
        let edit = ColliderEdit::Add {
            position_m: shape.centre_m.extend(0.0).xzy(),
            pieces: pieces.map(|piece| (None, piece)).collect(),
        };
        self.edits.push((ColliderBody::Tile(key), edit));
        self.tiles.insert(key, shape.grid);
        self.unsettled.insert(key);
    }

    fn drop_tile(&mut self, key: ChunkKey) {
        if self.tiles.remove(&key).is_some() {
            (self.edits).push((ColliderBody::Tile(key), ColliderEdit::Free));
            self.followed.remove(&key);
            self.unsettled.insert(key);
        }
    }
}

fn tile_shape(snapshot: &TerrainSnapshot, key: ChunkKey) -> ColliderShape {
    ColliderShape::of_chunk(&snapshot.ground, &snapshot.layout, key)
}
