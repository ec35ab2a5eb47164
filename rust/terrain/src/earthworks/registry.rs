//! The corridors of every road on a terrain. A road publishes here with no borrow of the terrain.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::{Corridor, Earthworks};
use crate::{Ground, Region};

struct CorridorOwner {
    corridors: Vec<Arc<Corridor>>,
    /// Where the ground has changed since it last asked.
    changes: Vec<Region>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
struct RegistryState {
    owners: BTreeMap<u64, CorridorOwner>,
    next_id: u64,
    /// Made by the first query after an edit.
    whole: Option<Earthworks>,
}

/// The terrain's own end. Dropping it wakes every owner.
#[derive(Default)]
pub struct CorridorRegistry {
    state: Arc<Mutex<RegistryState>>,
    /// The ground that the owners last heard of.
    announced: Ground,
}

/// One road's or junction's right to cut a terrain. Dropping it gives the old ground back.
pub struct CorridorHandle {
    state: Weak<Mutex<RegistryState>>,
    id: u64,
}

impl CorridorRegistry {
    /// Adds an owner. `wake` is called when the ground near its corridors has changed.
    pub fn register(&self, wake: impl Fn() + Send + Sync + 'static) -> CorridorHandle {
        let mut state = self.state.lock();
        state.next_id += 1;
        let id = state.next_id;
        let owner = CorridorOwner {
            corridors: Vec::new(),
            changes: Vec::new(),
            wake: Arc::new(wake),
        };
        state.owners.insert(id, owner);
        CorridorHandle {
            state: Arc::downgrade(&self.state),
            id,
        }
    }

    /// Every corridor. It is the same one until an owner publishes or goes.
    pub fn earthworks(&self) -> Earthworks {
        let RegistryState { owners, whole, .. } = &mut *self.state.lock();
        let corridors = owners.values().flat_map(|it| &it.corridors).cloned();
        (whole.get_or_insert_with(|| Earthworks::new(corridors.collect()))).clone()
    }

    /// Wakes the owners whose ground has changed since the last call.
    pub fn announce(&mut self, ground: &Ground) {
        let changes = ground.all_changes_from(&self.announced);
        self.announced = ground.clone();
        if changes.is_empty() {
            return;
        }
        let mut wakes = Vec::new();
        for owner in self.state.lock().owners.values_mut() {
            let footprints = owner.corridors.iter().map(|corridor| corridor.footprint());
            let footprint = footprints.fold(Region::NOWHERE, Region::union);
            let near: Vec<_> = changes.iter().filter(|at| at.overlaps(footprint)).collect();
            if !near.is_empty() {
                // An owner that never asks must not pile them up.
                let unread = owner.changes.drain(..).reduce(Region::union);
                owner.changes = near.into_iter().copied().chain(unread).collect();
                wakes.push(owner.wake.clone());
            }
        }
        wakes.iter().for_each(|wake| wake());
    }
}

impl Drop for CorridorRegistry {
    fn drop(&mut self) {
        let owners = std::mem::take(&mut self.state.lock().owners);
        owners.values().for_each(|owner| (owner.wake)());
    }
}

impl CorridorHandle {
    /// Replaces its corridors. Keep the `Arc` of each that stays, so that it is not compared.
    pub fn publish(&self, corridors: Vec<Arc<Corridor>>) {
        self.edit(|state| {
            state.owners.get_mut(&self.id)?.corridors = corridors;
            state.whole.take()
        });
    }

    /// Where the ground near its corridors has changed since the last call.
    pub fn take_changes(&self) -> Vec<Region> {
        let take = |state: &mut RegistryState| {
            Some(std::mem::take(&mut state.owners.get_mut(&self.id)?.changes))
        };
        self.edit(take).unwrap_or_default()
    }

    fn edit<T>(&self, change: impl FnOnce(&mut RegistryState) -> Option<T>) -> Option<T> {
        change(&mut self.state.upgrade()?.lock())
    }
}

impl Drop for CorridorHandle {
    fn drop(&mut self) {
        self.edit(|state| {
            state.whole = None;
            state.owners.remove(&self.id)
        });
    }
}
