//! The roads that cut a terrain. They publish here with no borrow of it.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use backroads_terrain::earthworks::{Corridor, Earthworks};
use backroads_terrain::{Ground, Region};
use parking_lot::Mutex;

type Wake = Arc<dyn Fn() + Send + Sync>;

struct Plot {
    corridors: Vec<Arc<Corridor>>,
    /// Where the ground has changed since its owner last asked.
    changes: Vec<Region>,
    wake: Wake,
}

#[derive(Default)]
struct Shared {
    plots: BTreeMap<u64, Plot>,
    next_id: u64,
    /// Made by the first query after an edit.
    whole: Option<Earthworks>,
}

/// A terrain's own end.
#[derive(Default)]
pub struct CorridorRegistry {
    shared: Arc<Mutex<Shared>>,
    /// The ground that the owners last heard of.
    told: Arc<Ground>,
}

/// One node's right to cut a terrain. Dropping it gives the old ground back.
pub struct CorridorHandle {
    shared: Weak<Mutex<Shared>>,
    id: u64,
}

impl CorridorRegistry {
    pub fn corridor_handle(&self, wake: impl Fn() + Send + Sync + 'static) -> CorridorHandle {
        let mut shared = self.shared.lock();
        shared.next_id += 1;
        let id = shared.next_id;
        let plot = Plot {
            corridors: Vec::new(),
            changes: Vec::new(),
            wake: Arc::new(wake),
        };
        shared.plots.insert(id, plot);
        CorridorHandle {
            shared: Arc::downgrade(&self.shared),
            id,
        }
    }

    pub fn earthworks(&self) -> Earthworks {
        let Shared { plots, whole, .. } = &mut *self.shared.lock();
        let corridors = plots.values().flat_map(|plot| &plot.corridors).cloned();
        (whole.get_or_insert_with(|| Earthworks::new(corridors.collect()))).clone()
    }

    /// Wakes the owners whose ground has changed since the last call.
    pub fn tell(&mut self, ground: &Arc<Ground>) {
        let changes = ground.all_changes_from(&self.told);
        self.told = ground.clone();
        if changes.is_empty() {
            return;
        }
        let mut wakes = Vec::new();
        for plot in self.shared.lock().plots.values_mut() {
            let footprints = plot.corridors.iter().map(|corridor| corridor.footprint());
            let footprint = footprints.fold(Region::NOWHERE, Region::union);
            let near: Vec<_> = changes.iter().filter(|at| at.overlaps(footprint)).collect();
            if !near.is_empty() {
                // An owner that never asks must not pile them up.
                let unread = plot.changes.drain(..).reduce(Region::union);
                plot.changes = near.into_iter().copied().chain(unread).collect();
                wakes.push(plot.wake.clone());
            }
        }
        wakes.iter().for_each(|wake| wake());
    }
}

impl Drop for CorridorRegistry {
    fn drop(&mut self) {
        let plots = std::mem::take(&mut self.shared.lock().plots);
        plots.values().for_each(|plot| (plot.wake)());
    }
}

impl CorridorHandle {
    /// Replaces its corridors. Keep the `Arc` of each that stays, so that it is not compared.
    pub fn publish(&self, corridors: Vec<Arc<Corridor>>) {
        self.edit(|shared| {
            shared.plots.get_mut(&self.id)?.corridors = corridors;
            shared.whole.take()
        });
    }

    /// Where the ground near its corridors has changed since the last call.
    pub fn take_changes(&self) -> Vec<Region> {
        let take = |shared: &mut Shared| {
            Some(std::mem::take(&mut shared.plots.get_mut(&self.id)?.changes))
        };
        self.edit(take).unwrap_or_default()
    }

    fn edit<T>(&self, change: impl FnOnce(&mut Shared) -> Option<T>) -> Option<T> {
        change(&mut self.shared.upgrade()?.lock())
    }
}

impl Drop for CorridorHandle {
    fn drop(&mut self) {
        self.edit(|shared| {
            shared.whole = None;
            shared.plots.remove(&self.id)
        });
    }
}
