//! The patches that exist, and the static bodies that hold them.

use std::collections::BTreeMap;

use glam::{DVec2, Vec3Swizzles};

use super::{ColliderBody, ColliderEdit, ColliderShape, PatchKey, PhysicsEngine};
use crate::{ChunkKey, HeightGrid, TerrainSnapshot};

/// Under Jolt, the patches in a square of chunks this many levels up share a body.
const SHARED_LEVELS: usize = 2;

type Edits = Vec<(ColliderBody, ColliderEdit)>;

pub struct PatchSet {
    engine: PhysicsEngine,
    grids: BTreeMap<PatchKey, HeightGrid>,
    bodies: BTreeMap<ColliderBody, PatchBody>,
}

struct PatchBody {
    /// That of its first patch.
    centre_m: DVec2,
    patch_count: usize,
}

impl PatchSet {
    pub fn new(engine: PhysicsEngine) -> Self {
        Self {
            engine,
            grids: BTreeMap::new(),
            bodies: BTreeMap::new(),
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = PatchKey> {
        self.grids.keys().copied()
    }

    pub fn keys_in(&self, chunk: ChunkKey) -> impl Iterator<Item = PatchKey> {
        (self.grids.range(PatchKey::all_of(chunk))).map(|(&key, _)| key)
    }

    pub fn grid(&self, key: PatchKey) -> Option<&HeightGrid> {
        self.grids.get(&key)
    }

    /// Builds those of `keys` that are missing, in one edit for each body.
    pub fn add(&mut self, mut keys: Vec<PatchKey>, snapshot: &TerrainSnapshot, edits: &mut Edits) {
        keys.retain(|key| !self.grids.contains_key(key));
        for (body, keys) in self.by_body(keys) {
            let mut pieces = Vec::new();
            for key in keys {
                let shape = ColliderShape::of_patch(&snapshot.ground, &snapshot.layout, key);
                let holder = self.bodies.entry(body).or_insert(PatchBody {
                    centre_m: shape.centre_m,
                    patch_count: 0,
                });
                holder.patch_count += 1;
                let own = self.engine.pieces(&shape, holder.centre_m).into_iter();
                pieces.extend(own.map(|piece| (Some(key), piece)));
                self.grids.insert(key, shape.grid);
            }
            let position_m = self.bodies[&body].centre_m.extend(0.0).xzy();
            edits.push((body, ColliderEdit::Add { position_m, pieces }));
        }
    }

    /// Removes those of `keys` that exist, and the bodies that this empties.
    pub fn remove(&mut self, mut keys: Vec<PatchKey>, edits: &mut Edits) {
        keys.retain(|key| self.grids.remove(key).is_some());
        for (body, keys) in self.by_body(keys) {
            match self.bodies.get_mut(&body) {
                Some(holder) if holder.patch_count > keys.len() => {
                    holder.patch_count -= keys.len();
                    edits.push((body, ColliderEdit::Remove(keys)));
                }
                _ => {
                    self.bodies.remove(&body);
                    edits.push((body, ColliderEdit::Free));
                }
            }
        }
    }

    fn by_body(&self, keys: Vec<PatchKey>) -> BTreeMap<ColliderBody, Vec<PatchKey>> {
        let mut bodies = BTreeMap::<_, Vec<_>>::new();
        for key in keys {
            bodies.entry(self.body_of(key)).or_default().push(key);
        }
        bodies
    }

    /// Jolt allows 10,240 bodies by default, so patches share them. Under Godot Physics each has
    /// its own, since a change of a body's shapes wakes everything that lies on it.
    fn body_of(&self, key: PatchKey) -> ColliderBody {
        if self.engine == PhysicsEngine::GodotPhysics {
            return ColliderBody::Patches(key);
        }
        let chunk = (0..SHARED_LEVELS).fold(key.chunk, |chunk, _| chunk.parent().unwrap_or(chunk));
        ColliderBody::Patches(*PatchKey::all_of(chunk).start())
    }
}
