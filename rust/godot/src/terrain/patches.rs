//! The small colliders under the bodies that have no solid chunk.

use std::collections::{BTreeMap, BTreeSet};

use backroads_terrain::{ChunkKey, ColliderShape, HeightGrid, PatchKey};
use godot::prelude::*;

use super::colliders::Tick;
use super::solid::{Solid, is_jolt};

/// Under Jolt, the patches in a square of chunks this many levels up share a body.
const SHARED_LEVELS: usize = 2;

struct Patch {
    grid: HeightGrid,
    shape_owners: Vec<u32>,
}

struct Holder {
    solid: Solid,
    patch_count: usize,
}

#[derive(Default)]
pub struct Patches {
    patches: BTreeMap<PatchKey, Patch>,
    holders: BTreeMap<PatchKey, Holder>,
}

impl Patches {
    pub fn keys(&self) -> impl Iterator<Item = PatchKey> {
        self.patches.keys().copied()
    }

    pub fn keys_in(&self, chunk: ChunkKey) -> impl Iterator<Item = PatchKey> {
        (self.patches.range(PatchKey::all_of(chunk))).map(|(&key, _)| key)
    }

    pub fn grid(&self, key: PatchKey) -> Option<&HeightGrid> {
        self.patches.get(&key).map(|patch| &patch.grid)
    }

    pub fn solids(&mut self) -> impl Iterator<Item = &mut Solid> {
        self.holders.values_mut().map(|holder| &mut holder.solid)
    }

    /// Builds those of `keys` that are missing.
    pub fn add(&mut self, terrain: &mut Gd<Node3D>, keys: Vec<PatchKey>, tick: &Tick) {
        let (ground, layout) = (&tick.snapshot.ground, &tick.snapshot.layout);
        let mut used = BTreeSet::new();
        for key in keys {
            if self.patches.contains_key(&key) {
                continue;
            }
            let shape = ColliderShape::of_patch(ground, layout, key);
            let holder_key = holder_key(key);
            let holder = self.holders.entry(holder_key).or_insert_with(|| Holder {
                solid: Solid::new(terrain, shape.centre_m, &tick.settings),
                patch_count: 0,
            });
            if !holder.solid.is_lost() {
                holder.patch_count += 1;
                let patch = Patch {
                    shape_owners: holder.solid.add_shape(terrain, &shape),
                    grid: shape.grid,
                };
                self.patches.insert(key, patch);
                used.insert(holder_key);
            }
        }
        for key in used {
            if let Some(holder) = self.holders.get_mut(&key) {
                holder.solid.attach(terrain, tick.origin_m);
            }
        }
    }

    /// Removes those of `keys` that exist.
    pub fn remove(&mut self, keys: Vec<PatchKey>) {
        let mut removed = BTreeMap::<PatchKey, Vec<Patch>>::new();
        for key in keys {
            (removed.entry(holder_key(key)).or_default()).extend(self.patches.remove(&key));
        }
        for (key, patches) in removed {
            let Some(mut holder) = self.holders.remove(&key) else {
                continue;
            };
            holder.patch_count -= patches.len();
            if holder.patch_count == 0 {
                holder.solid.free();
            } else {
                (patches.iter()).for_each(|patch| holder.solid.remove_shape(&patch.shape_owners));
                self.holders.insert(key, holder);
            }
        }
    }
}

/// Jolt allows 10,240 bodies by default, so patches share them. Under Godot Physics each has its
/// own, since a change of a body's shapes wakes everything that lies on it.
fn holder_key(key: PatchKey) -> PatchKey {
    if !is_jolt() {
        return key;
    }
    let chunk = (0..SHARED_LEVELS).fold(key.chunk, |chunk, _| chunk.parent().unwrap_or(chunk));
    *PatchKey::all_of(chunk).start()
}
