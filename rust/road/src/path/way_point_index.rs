//! Which of a caller's objects stands for which way point.

use std::collections::BTreeSet;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Past this many, reading all way points again is quicker than moving each.
const MAX_MOVED: usize = 16;

/// The ids of the way points in use, in order. One may be there twice.
pub struct WayPointIndex<Id> {
    ids: Vec<Id>,
    places: FxHashMap<Id, usize>,
}

impl<Id> Default for WayPointIndex<Id> {
    fn default() -> Self {
        Self {
            ids: Vec::new(),
            places: FxHashMap::default(),
        }
    }
}

impl<Id: Copy + Eq + Hash> WayPointIndex<Id> {
    /// Adds one at the end.
    pub fn push(&mut self, id: Id) {
        self.places.insert(id, self.ids.len());
        self.ids.push(id);
    }

    /// First to last.
    pub fn ids(&self) -> &[Id] {
        &self.ids
    }

    /// The place of each of `moved` that is in use, or `None` where all should be read again.
    pub fn places_of(&self, moved: &BTreeSet<Id>) -> Option<impl Iterator<Item = (usize, Id)>> {
        let has_repeats = self.places.len() < self.ids.len();
        let is_few = moved.len() <= if has_repeats { 0 } else { MAX_MOVED };
        is_few.then(|| (moved.iter()).filter_map(|id| Some((*self.places.get(id)?, *id))))
    }
}
