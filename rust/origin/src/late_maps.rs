//! Navigation maps that still show the scene as it was before a shift. A map is rebuilt on a
//! thread, some ticks after its regions have moved.

use std::collections::HashMap;
use std::hash::Hash;

use backroads_base::WorldPosition;
use glam::DVec3;

use crate::OriginChange;

/// For this long after a shift, a map that has changed may still have some regions to move.
const SETTLING_TICKS: u64 = 60;

/// The maps that may lag behind the origin.
pub struct LateMaps<Map> {
    maps: HashMap<Map, LateMap>,
    settled_tick: u64,
}

/// One map, as the last shift found it.
#[derive(Clone, Copy)]
pub struct LateMap {
    /// How often it had been built. None if there was no such map.
    pub iteration: Option<i64>,
    /// From the scene to the map as it was built.
    pub lag_m: DVec3,
    built_at_m: WorldPosition,
}

impl<Map> Default for LateMaps<Map> {
    fn default() -> Self {
        Self {
            maps: HashMap::new(),
            settled_tick: 0,
        }
    }
}

impl<Map: Copy + Eq + Hash> LateMaps<Map> {
    /// Call at a shift, with the map of each region that moves.
    pub fn note_shift(
        &mut self,
        change: OriginChange,
        tick: u64,
        maps: impl IntoIterator<Item = Map>,
        iteration_of: impl Fn(Map) -> Option<i64>,
    ) {
        let earlier = std::mem::take(&mut self.maps);
        self.settled_tick = tick + SETTLING_TICKS;
        for map in maps {
            self.maps.entry(map).or_insert_with(|| {
                let iteration = iteration_of(map);
                let unchanged = earlier.get(&map).filter(|it| it.iteration == iteration);
                let built_at_m = unchanged.map_or(change.from_m, |it| it.built_at_m);
                LateMap {
                    iteration,
                    lag_m: change.to_m - built_at_m,
                    built_at_m,
                }
            });
        }
    }

    /// Forgets the maps that have caught up, or are gone.
    pub fn forget_settled(&mut self, tick: u64, iteration_of: impl Fn(Map) -> Option<i64>) {
        if tick >= self.settled_tick {
            (self.maps)
                .retain(|&map, it| it.iteration.is_some() && iteration_of(map) == it.iteration);
        }
    }

    /// A map that may lag.
    pub fn get(&self, map: Map) -> Option<LateMap> {
        self.maps.get(&map).copied()
    }

    /// Whether none may.
    pub fn is_empty(&self) -> bool {
        self.maps.is_empty()
    }
}
